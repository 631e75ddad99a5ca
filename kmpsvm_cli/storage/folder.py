"""Writing to a results folder: its tables, and the figures and reports that show them."""

import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from .errors import ResultsError
from .fingerprint import fingerprint, fingerprint_of_times, stored_fingerprint
from .layout import TABLES
from .ownership import LOCAL, SHARED, Ledger, digest, refuse_obstacles
from .results import Results, table_bytes
from .run_record import RUN_FILE, RunRecord
from .spreadsheet import csv_bytes
from .study import STUDY_FILE, STUDY_FILES, STUDY_TABLES, Study, StudyRecord
from .unlisted import recognise
from .writing import one_key_a_line, remove_abandoned

_SHOWS_TIMES = re.compile(r"figures/cost\b.*|REPORT\.html")  # The page holds a copy of the figure.
_TIMES = "#seconds"  # After a folder's name in the ledger, this stands for its times.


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
    return _replace(folder, files, {"": fingerprint(run, files), _TIMES: fingerprint_of_times(run)}, inputs)


def write_study(
    folder: Path, tables: Mapping[str, pd.DataFrame], record: StudyRecord, inputs: Iterable[Path] = ()
) -> list[Path]:
    """Like `write_results`, once the sets' own results are written."""
    texts = {name: csv_bytes(table, STUDY_TABLES[name]) for name, table in tables.items()}
    record = record.model_copy(update={"tables": {name: digest(text) for name, text in texts.items()}})
    files = {f"{name}.csv": text for name, text in texts.items()} | {STUDY_FILE: one_key_a_line(record.model_dump())}
    return _replace(folder, files, {"": record.fingerprint()}, inputs)


def _replace(
    folder: Path, files: Mapping[str, bytes], current: Mapping[str, str], inputs: Iterable[Path]
) -> list[Path]:
    """A folder holds one experiment or one study, so whatever is left of either goes.

    `current` holds the new fingerprints, each under what follows the folder's name in a ledger.
    """
    results_files = {RUN_FILE, *STUDY_FILES, *(f"{name}.csv" for name in TABLES)}
    ledger = open_ledger(folder, inputs)
    refuse_obstacles(ledger.obstacles(files))
    remove_abandoned(folder, "|".join(map(re.escape, sorted([*results_files, SHARED, LOCAL]))))
    # Views go first, so that a kill never leaves one beside results that it does not show.
    removed = _remove_outdated(ledger, folder, current) + _remove_outdated_above(folder, current)
    ledger.write(files)
    ledger.remove(results_files - files.keys())
    return removed


def write_views(all_views: Sequence[Views]) -> list[Path]:
    """Write all, or refuse and write none. Returns the earlier views that were removed as out of date."""
    refuse_obstacles(file for views in all_views for file in open_ledger(views.folder).obstacles(views.named()))
    removed = []
    for views in all_views:
        sources = {source.folder.relative_to(views.folder).as_posix(): source for source in views.sources}
        current = {place: _shown(source) for place, source in sources.items()}
        runs = {place: source.run for place, source in sources.items() if isinstance(source, Results)}
        times = {place + _TIMES: fingerprint_of_times(run) for place, run in runs.items()}
        ledger = open_ledger(views.folder)
        removed += ledger.remove(ledger.outdated(current | times))
        files = views.named()
        timed = {name: files.pop(name) for name in list(files) if _SHOWS_TIMES.fullmatch(name)}
        ledger.write(files, shows=current)
        ledger.write(timed, shows=current | times)
    written = {file for views in all_views for file in views.files}
    return [file for file in removed if file not in written]


def _shown(source: Results | Study) -> str:
    return source.record.fingerprint() if isinstance(source, Study) else stored_fingerprint(source)


def _remove_outdated(ledger: Ledger, folder: Path, current: Mapping[str, str]) -> list[Path]:
    place = folder.relative_to(ledger.folder).as_posix()
    return ledger.remove(ledger.outdated({place + part: shown for part, shown in current.items()}))


def _remove_outdated_above(folder: Path, current: Mapping[str, str]) -> list[Path]:
    """A report of several experiments lies one folder up, or two if they are grouped."""
    removed = []
    for above in folder.parents[:2]:
        with suppress(ResultsError, PermissionError):  # What cannot be read there is not this run's concern.
            removed += _remove_outdated(open_ledger(above), folder, current)
    return removed
