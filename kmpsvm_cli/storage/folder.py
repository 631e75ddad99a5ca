"""Writing the record and the tables of an experiment or a study to its results folder."""

import os
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd

from .fingerprints import fingerprint, fingerprint_of_times
from .layout import ONLY_WITH_ROWS, STUDY_TABLES, TABLES
from .ownership import LOCAL_FILES, Ledger, digest
from .results import table_bytes
from .run_record import RUN_FILE, STUDY_FILE, RunRecord, read_record
from .writing import refuse_unwritable, route, set_aside

RESULTS_FILES = {RUN_FILE, STUDY_FILE, *(f"{name}.csv" for name in (*TABLES, *STUDY_TABLES))}
TIMES = "#seconds"  # After a folder's name in the ledger, this stands for its times.
Config = Mapping[str, Any]


@dataclass
class Changes:
    """What became of the files that were there, for the user to be told."""

    removed: list[Path] = field(default_factory=list)  # views of the results that were replaced
    kept: dict[Path, Path] = field(default_factory=dict)  # the new name of each file that was set aside

    def __add__(self, other: "Changes") -> "Changes":
        return Changes(self.removed + other.removed, self.kept | other.kept)


@dataclass(frozen=True)
class Destination:
    """The folder that an experiment or a study is about to write its results to."""

    folder: Path
    config_file: Path | None  # None for a config that was given in Python
    inputs: Sequence[Path]
    force: bool

    def check(self, names: Sequence[str], config: Config, data_hashes: Iterable[str] = ()) -> None:
        """Raise OSError unless these files may be written, and can be. Call this before the work."""
        ledger = open_ledger(self.folder, self.inputs)
        ledger.check(names, self.force)
        if not self.force and self._holds_another_experiment(ledger, config, set(data_hashes)):
            raise FileExistsError(
                f"{self.folder}: this folder holds the results of another experiment. Give "
                f"{self.config_file or 'the config'} a `name:` of its own, choose another folder with --out, or give "
                "--force to replace them"
            )
        to_be_removed = filter(ledger.owns, RESULTS_FILES.difference(names))
        refuse_unwritable([self.folder / name for name in to_be_removed])

    def write_results(self, tables: Mapping[str, pd.DataFrame], run: RunRecord) -> Changes:
        """Replace the results. A folder holds one experiment or one study, so whatever is left of either goes.

        The caller holds the folder's lock.
        """
        files = results_files(tables, run)
        ledger = open_ledger(self.folder, self.inputs)
        ledger.check(files, self.force)
        # Views go first, so that a kill never leaves one beside results that it does not show.
        fingerprints = fingerprint(run, files), fingerprint_of_times(run)
        removed = self._remove_stale_views(ledger, *fingerprints)
        for above in self.folder.parents[:2]:  # A report of several experiments lies one folder up, or two.
            with suppress(PermissionError):
                removed += self._remove_stale_views(Ledger(above, self.inputs), *fingerprints)
        kept = ledger.write(files, config=self._config_mark)
        ledger.remove(RESULTS_FILES - files.keys())
        if RUN_FILE not in files and read_record(self.folder / RUN_FILE):  # It would hide the study.
            kept[self.folder / RUN_FILE] = set_aside(self.folder / RUN_FILE)
        return Changes(removed, kept)

    @property
    def _config_mark(self) -> str:
        """A hash that stands for the config's file. It survives a move of the project, and spells out no path."""
        if self.config_file is None:
            return "python"
        file = self.config_file.resolve()
        return digest(os.fsencode(route(self.folder.resolve(), file) or file))[:16]

    def _holds_another_experiment(self, ledger: Ledger, config: Config, data_hashes: set[str]) -> bool:
        """Return whether a run would replace the results of another config.

        A config may change freely. Another may take its place only if it has the same data and all the methods.
        """
        stored = _stored_record(self.folder)
        if stored is None:
            return False
        records = [entry for entry in ledger.current_entries() if entry.name in (RUN_FILE, STUDY_FILE)]
        marks = {entry.config for entry in records if entry.config}
        is_same_file = self._config_mark in marks if marks else self._lies_where_it_was(stored, config)
        if self.config_file and is_same_file:
            return False
        if not _has_same_data(stored, config, data_hashes):
            return True
        is_known_to_be_another_config = bool(marks - {self._config_mark})
        loses_methods = bool(stored.config.methods.keys() - config["methods"].keys())
        return is_known_to_be_another_config and loses_methods

    def _lies_where_it_was(self, stored: RunRecord, config: Config) -> bool:
        """Return whether results with no ledger came from this config, by its folder and the names of its data."""
        if not (self.config_file and stored.origin.config_folder):
            return False
        is_same_folder = (self.folder / stored.origin.config_folder).resolve() == self.config_file.resolve().parent
        return is_same_folder and _data_sources(stored.config.as_given()) == _data_sources(config)

    def _remove_stale_views(self, ledger: Ledger, of_tables: str, of_times: str) -> list[Path]:
        place = self.folder.relative_to(ledger.folder).as_posix()
        return ledger.remove(ledger.stale_views({place: of_tables, place + TIMES: of_times}))


def results_files(tables: Mapping[str, pd.DataFrame], run: RunRecord) -> dict[str, bytes]:
    """Return the contents of a results folder by name. The record is given the hashes of the committed tables."""
    wanted = [name for name, table in tables.items() if len(table) or name not in ONLY_WITH_ROWS]
    texts = {name: table_bytes(name, tables[name], run) for name in wanted}
    hashes = {name: digest(text) for name, text in texts.items() if f"{name}.csv" not in LOCAL_FILES}
    files = {f"{name}.csv": text for name, text in texts.items()}
    return files | {run.file_name: run.model_copy(update={"tables": hashes}).to_bytes()}


def open_ledger(folder: Path, inputs: Iterable[Path] = ()) -> Ledger:
    """Open a results folder's ledger. Results that it lacks were copied without it, or are from release 0.1."""
    ledger = Ledger(folder, inputs)
    if _stored_record(folder) and ledger.entries.keys().isdisjoint({RUN_FILE, STUDY_FILE}):
        ledger.begun_late = True
    return ledger


def _stored_record(folder: Path) -> RunRecord | None:
    return read_record(folder / RUN_FILE) or read_record(folder / STUDY_FILE)


def _has_same_data(stored: RunRecord, config: Config, data_hashes: set[str]) -> bool:
    """Compare the files' hashes where the record has them, and otherwise the names of the data."""
    if any(stored.origin.data_files.values()):
        return set(stored.origin.data_files.values()) == data_hashes
    return _data_sources(stored.config.as_given()) <= _data_sources(config)


def _data_sources(config: Config) -> set[str]:
    """Return the names and paths of an experiment's or a study's data."""
    sources = config.get("datasets") or [config.get("dataset", {})]
    return {source.get("name") or source.get("path") for source in sources}
