"""Writing to a results folder: its tables, and the figures and reports that show them."""

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd

from .layout import ONLY_WITH_ROWS, STUDY_TABLES, TABLES
from .ownership import LOCAL_FILES, Ledger, digest
from .results import Results, fingerprint, fingerprint_of_times, table_bytes
from .run_record import RUN_FILE, STUDY_FILE, RunRecord, read_record
from .writing import route, set_aside

RESULTS_FILES = {RUN_FILE, STUDY_FILE, *(f"{name}.csv" for name in (*TABLES, *STUDY_TABLES))}
_SHOWS_TIMES = re.compile(r"figures/cost\b.*|REPORT\.html")  # The page holds a copy of the figure.
_TIMES = "#seconds"  # After a folder's name in the ledger, this stands for its times.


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

    def check(self, names: Sequence[str], config: Mapping[str, Any], data_hashes: Iterable[str] = ()) -> None:
        """Before the work. Raises FileExistsError unless these files may be written."""
        ledger = _open_ledger(self.folder, self.inputs)
        ledger.check(names, self.force)
        if not self.force and self._holds_another(ledger, config, set(data_hashes)):
            raise FileExistsError(
                f"{self.folder}: this folder holds the results of another experiment. Give "
                f"{self.config_file or 'the config'} a `name:` of its own, choose another folder with --out, or give "
                "--force to replace them"
            )

    def write_results(self, tables: Mapping[str, pd.DataFrame], run: RunRecord) -> Changes:
        """Replace the results, under the folder's lock. The record is stored with the hashes of the tables."""
        wanted = [name for name, table in tables.items() if len(table) or name not in ONLY_WITH_ROWS]
        texts = {name: table_bytes(name, tables[name], run) for name in wanted}
        hashes = {name: digest(text) for name, text in texts.items() if f"{name}.csv" not in LOCAL_FILES}
        files = {f"{name}.csv": text for name, text in texts.items()}
        files[run.file_name] = run.model_copy(update={"tables": hashes}).to_bytes()
        return self._replace(files, {"": fingerprint(run, files), _TIMES: fingerprint_of_times(run)})

    @property
    def _config_mark(self) -> str:
        """Stands for the config's file. It survives a move of the project, and spells out no path."""
        if self.config_file is None:
            return "python"
        file = self.config_file.resolve()
        return digest(os.fsencode(route(self.folder.resolve(), file) or file))[:16]

    def _holds_another(self, ledger: Ledger, config: Mapping[str, Any], data_hashes: set[str]) -> bool:
        """A config may change freely. Another may take its place only if it has all the same data and methods.

        Two configs that were given in Python cannot be told apart, so they count as one while their data is the same.
        """
        stored = _stored_record(self.folder)
        marks = {entry.config for entry in ledger.current_entries() if entry.name in (RUN_FILE, STUDY_FILE)} - {None}
        if stored is None or (self.config_file and self._config_mark in marks):
            return False
        origin, sources = stored.origin, _data_sources(stored.config.as_given())
        # With no ledger, the record tells the config's folder, though not its name.
        if not marks and origin.config_folder and self.config_file:
            was_here = (self.folder / origin.config_folder).resolve() == self.config_file.resolve().parent
            if was_here and sources == _data_sources(config):
                return False
        if any(origin.data_files.values()):
            same_data = set(origin.data_files.values()) == data_hashes
        else:
            same_data = sources <= _data_sources(config)
        loses_methods = stored.config.methods.keys() - config["methods"].keys()
        return not same_data or bool(marks - {self._config_mark} and loses_methods)

    def _replace(self, files: Mapping[str, bytes], current: Mapping[str, str]) -> Changes:
        """A folder holds one experiment or one study, so whatever is left of either goes.

        `current` holds the new fingerprints, each under what follows the folder's name in a ledger.
        """
        ledger = _open_ledger(self.folder, self.inputs)
        ledger.check(files, self.force)
        # Views go first, so that a kill never leaves one beside results that it does not show.
        removed = _remove_outdated(ledger, self.folder, current)
        for above in self.folder.parents[:2]:  # A report of several experiments lies one folder up, or two.
            with suppress(PermissionError):
                removed += _remove_outdated(Ledger(above, self.inputs), self.folder, current)
        kept = ledger.write(files, config=self._config_mark)
        ledger.remove(RESULTS_FILES - files.keys())
        if RUN_FILE not in files and read_record(self.folder / RUN_FILE):  # It would hide the study.
            kept[self.folder / RUN_FILE] = set_aside(self.folder / RUN_FILE)
        return Changes(removed, kept)


@dataclass(frozen=True)
class Views:
    """Files in or below a folder that are made from stored results, and must not outlive them."""

    folder: Path
    files: Mapping[Path, bytes]
    sources: Sequence[Results]  # in this folder or below it

    def named(self) -> dict[str, bytes]:
        return {file.relative_to(self.folder).as_posix(): data for file, data in self.files.items()}


def check_views(all_views: Sequence[Views], force: bool) -> None:
    for views in all_views:
        ledger = _open_ledger(views.folder)
        ledger.begun_late |= any(_open_ledger(source.folder).begun_late for source in views.sources)
        ledger.check(views.named(), force)


def write_views(all_views: Sequence[Views], force: bool) -> Changes:
    """Write all, or refuse and write none."""
    check_views(all_views, force)
    removed: list[Path] = []
    kept: dict[Path, Path] = {}
    for views in all_views:
        sources = {source.folder.relative_to(views.folder).as_posix(): source for source in views.sources}
        current = {place: source.fingerprint() for place, source in sources.items()}
        times = {place + _TIMES: fingerprint_of_times(source.run) for place, source in sources.items()}
        ledger = _open_ledger(views.folder)
        removed += ledger.remove(ledger.stale_views(current | times))
        files = views.named()
        timed = {name: files.pop(name) for name in list(files) if _SHOWS_TIMES.fullmatch(name)}
        kept |= ledger.write(files, shows=current) | ledger.write(timed, shows=current | times)
    written = {file for views in all_views for file in views.files}
    return Changes([file for file in removed if file not in written], kept)


def _open_ledger(folder: Path, inputs: Iterable[Path] = ()) -> Ledger:
    """Results that no ledger lists were copied without their dot files, or are from an earlier release."""
    ledger = Ledger(folder, inputs)
    if _stored_record(folder) and not ledger.entries.keys() & {RUN_FILE, STUDY_FILE}:
        ledger.begun_late = True
    return ledger


def _stored_record(folder: Path) -> RunRecord | None:
    return read_record(folder / RUN_FILE) or read_record(folder / STUDY_FILE)


def _data_sources(config: Mapping[str, Any]) -> set[str]:
    """The names and paths of an experiment's or a study's data."""
    sources = config.get("datasets") or [config.get("dataset", {})]
    return {source.get("name") or source.get("path") for source in sources}


def _remove_outdated(ledger: Ledger, folder: Path, current: Mapping[str, str]) -> list[Path]:
    place = folder.relative_to(ledger.folder).as_posix()
    return ledger.remove(ledger.stale_views({place + part: shown for part, shown in current.items()}))
