"""Writing to a results folder: its tables, and the figures and reports that show them."""

import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from .errors import ResultsError
from .fingerprint import fingerprint, stored_fingerprint
from .model_file import one_key_a_line
from .ownership import LOCAL, SHARED, Ledger, digest, refuse_obstacles
from .results import RUN_FILE, TABLES, Results, RunRecord, csv_bytes, table_bytes
from .study import STUDY_FILE, STUDY_FILES, STUDY_TABLES, Study, StudyRecord
from .unlisted import recognise
from .writing import remove_abandoned


@dataclass(frozen=True)
class Views:
    """Files in or below a folder that are made from stored results, and must not outlive them."""

    folder: Path
    files: Mapping[Path, bytes]
    sources: Sequence[Results | Study]  # in this folder or below it

    def named(self) -> dict[str, bytes]:
        return {file.relative_to(self.folder).as_posix(): data for file, data in self.files.items()}


def open_ledger(folder: Path, inputs: Iterable[Path] = ()) -> Ledger:
    return Ledger(folder, recognise, inputs)


def write_results(
    folder: Path, tables: Mapping[str, pd.DataFrame], record: bytes, inputs: Iterable[Path] = ()
) -> list[Path]:
    """Replace an experiment's results, under its lock. Returns the views that were removed as out of date."""
    run = RunRecord.model_validate_json(record)
    files = {f"{name}.csv": table_bytes(name, table, run) for name, table in tables.items()} | {RUN_FILE: record}
    return _replace(folder, files, fingerprint(run, files), inputs)


def write_study(
    folder: Path, tables: Mapping[str, pd.DataFrame], record: StudyRecord, inputs: Iterable[Path] = ()
) -> list[Path]:
    """Like `write_results`, once the sets' own results are written."""
    texts = {name: csv_bytes(table, STUDY_TABLES[name]) for name, table in tables.items()}
    record = record.model_copy(update={"tables": {name: digest(text) for name, text in texts.items()}})
    files = {f"{name}.csv": text for name, text in texts.items()} | {STUDY_FILE: one_key_a_line(record.model_dump())}
    return _replace(folder, files, record.fingerprint(), inputs)


def _replace(folder: Path, files: Mapping[str, bytes], current: str, inputs: Iterable[Path]) -> list[Path]:
    """A folder holds one experiment or one study, so whatever is left of either goes."""
    results_files = {RUN_FILE, *STUDY_FILES, *(f"{name}.csv" for name in TABLES)}
    ledger = open_ledger(folder, inputs)
    refuse_obstacles(ledger.obstacles(files))
    remove_abandoned(folder, "|".join(map(re.escape, sorted([*results_files, SHARED, LOCAL]))))
    # Views go first, so that a kill never leaves one beside results that it does not show.
    removed = ledger.remove(ledger.outdated({".": current})) + _remove_outdated_above(folder, current)
    ledger.write(files)
    ledger.remove(results_files - files.keys())
    return removed


def write_views(all_views: Sequence[Views]) -> list[Path]:
    """Write all, or refuse and write none. Returns the earlier views that were removed as out of date."""
    refuse_obstacles(file for views in all_views for file in open_ledger(views.folder).obstacles(views.named()))
    removed = []
    for views in all_views:
        current = {source.folder.relative_to(views.folder).as_posix(): _shown(source) for source in views.sources}
        ledger = open_ledger(views.folder)
        removed += ledger.remove(ledger.outdated(current))
        ledger.write(views.named(), shows=current)
    written = {file for views in all_views for file in views.files}
    return [file for file in removed if file not in written]


def _shown(source: Results | Study) -> str:
    return source.record.fingerprint() if isinstance(source, Study) else stored_fingerprint(source)


def _remove_outdated_above(folder: Path, current: str) -> list[Path]:
    """A report of several experiments lies one folder up, or two if they are grouped."""
    removed = []
    for above in folder.parents[:2]:
        with suppress(ResultsError, PermissionError):  # What cannot be read there is not this run's concern.
            ledger = open_ledger(above)
            removed += ledger.remove(ledger.outdated({folder.relative_to(above).as_posix(): current}))
    return removed
