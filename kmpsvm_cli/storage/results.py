"""The stored results of an experiment or a study. This is all that figures and reports know of them."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd

from ..core.errors import Damage, ResultsError
from . import consistency
from .fingerprints import fingerprint
from .migrations import migrated_reader
from .ownership import LOCAL_FILES, digest
from .run_record import RUN_FILE, RunRecord, parse_record, record_file
from .spreadsheet import checked_cells, csv_bytes, in_order, read_csv_cells

REMEDY = "restore the file, or delete it and run the experiment again"
_NEVER_SHOWN = ("sweep", "spot_check", "timings")
_OF_EVERY_SWEEP = ("summary", "stops", "parameters", "selected")
_OF_CLAIMS = ("claims", "trials")  # Their column `method` may list several, or none.


@dataclass(frozen=True)
class Results:
    folder: Path
    run: RunRecord
    sets: Mapping[str, "Results"] = field(default_factory=dict)  # a study's, by the names of their folders
    _tables: dict[str, pd.DataFrame] = field(default_factory=dict, init=False, repr=False, compare=False)

    def file(self, table: str) -> Path:
        return self.folder / f"{table}.csv"

    def has(self, name: str) -> bool:
        return name in self.run.table_names() and self.file(name).exists()

    def table(self, name: str) -> pd.DataFrame:
        """Return a table, which is empty if the run has none of this name. Only the summary must exist.

        A file is read once, in today's format whatever it was stored in. A damaged one raises ResultsError.
        """
        if name not in self._tables:
            with _naming(self.file(name)):
                self._tables[name] = self._read(name)
        return self._tables[name].copy()

    def tables(self) -> dict[str, pd.DataFrame]:
        return {name: self.table(name) for name in self.run.table_names()}

    def is_as_written(self, name: str) -> bool:
        """Tell whether a committed table has the hash that the record gives it."""
        return self.file(name).is_file() and digest(self.file(name).read_bytes()) == self.run.tables.get(name)

    def fingerprint(self) -> str:
        tables = [file for file in map(self.file, self.run.table_names()) if file.name not in LOCAL_FILES]
        files = [self.folder / self.run.file_name, *tables]
        return fingerprint(self.run, {file.name: file.read_bytes() for file in files if file.is_file()})

    def _read(self, name: str) -> pd.DataFrame:
        run, columns = self.run, self.run.columns(name)
        if self.sets and name in run.tables:
            self._check_study_table(name)
        has_parameters = set(run.parameters) <= set(columns)
        try:
            cells = migrated_reader(self._stored_cells, run.format_version)(name)
            table = checked_cells(cells, columns, untyped=run.further_parameters if has_parameters else [])
        except KeyError as column:
            raise Damage(f"it has no column {column}") from None
        if "method" in table and name not in _OF_CLAIMS and not self.sets:
            consistency.check_methods(table, run)
        table = in_order(name, table, list(run.methods))
        if name == "summary":
            consistency.check_summary(table, run, failed=set(self.table("failures")["method"]))
        return table.reset_index(drop=True)

    def _stored_cells(self, name: str) -> pd.DataFrame:
        if name == "summary" or self.has(name):
            return read_csv_cells(self.file(name))
        return pd.DataFrame(columns=self.run.columns(name), dtype=str)

    def _check_study_table(self, name: str) -> None:
        """Refuse a study's table unless it was made from its sets' results, as those are stored."""
        if not self.is_as_written(name):
            raise Damage("it is missing, or has been changed or cut short")
        if self._tables:
            return  # The sets were checked when the first table was read.
        for folder, results in self.sets.items():
            if results.fingerprint() != self.run.sets[folder]:
                fault = "these results have changed since they were ranked; run the study again"
                raise ResultsError(f"{results.folder}: {fault}")


@contextmanager
def _naming(file: Path) -> Iterator[None]:
    try:
        yield
    except Damage as damage:
        raise ResultsError(f"{file}: {damage}; {REMEDY}") from None


def inspect_tables(results: Results) -> list[str]:
    """Refuse tables that contradict each other, and return a warning for each that is sound but edited, or missing."""
    tables = {name: results.table(name) for name in results.run.table_names() if name not in _NEVER_SHOWN}
    _check_tables_agree(results)
    warnings = []
    for name, table in tables.items():
        if name not in results.run.tables or results.is_as_written(name):
            continue
        if not results.has(name):
            warnings.append(f"{name}.csv is missing, so what it held is not shown")
        # A table that was only saved in another form still has the same values.
        elif digest(table_bytes(name, table, results.run)) != results.run.tables[name]:
            warnings.append(f"{name}.csv has been edited since the run, so what is shown may not be its results")
    return warnings


def _check_tables_agree(results: Results) -> None:
    failed = set(results.table("failures")["method"])  # Any of their rows may be lacking.
    tables = {name: results.table(name) for name in _OF_EVERY_SWEEP if results.has(name)}
    tables = {name: table[~table["method"].isin(failed)] for name, table in tables.items()}
    for name, table in tables.items():
        with _naming(results.file(name)):
            consistency.check_sweeps(table, tables.values())
    if "selected" in tables:
        with _naming(results.file("selected")):
            consistency.check_selected(tables["selected"], tables["summary"])
    with _naming(results.file("claims")):
        consistency.check_claims(results.table("claims"), results.run)


def table_bytes(name: str, table: pd.DataFrame, run: RunRecord) -> bytes:
    return csv_bytes(table, run.columns(name))


def open_results(folder: Path) -> Results:
    """Open one experiment or study. Only the sets that a study lists count, whatever is left from earlier runs."""
    file = record_file(folder)
    if file is None:
        raise ResultsError(f"{folder}: no finished experiment here (no {RUN_FILE}); `kmpsvm run` makes one")
    try:
        run = parse_record(file)
    except Damage as cause:
        fault = f"damaged, or not written by kmpsvm ({cause}); move it away and run the config again"
        raise ResultsError(f"{file}: {fault}") from None
    present = {place.name for place in folder.glob("*/") if (place / RUN_FILE).exists()}
    if missing := [name for name in run.sets if name not in present]:
        raise ResultsError(f"{folder / missing[0]}: this set's results are missing; run the study again")
    return Results(folder, run, {name: open_results(folder / name) for name in run.sets})


def find_results(folder: Path) -> list[Results]:
    """Open the experiment or study in this folder, or else those in its subfolders."""
    subfolders = [] if record_file(folder) else sorted(filter(record_file, folder.glob("*/")))
    return [open_results(place) for place in subfolders or [folder]]


def experiments_of(found: Iterable[Results]) -> list[Results]:
    """Return the same results, with each study replaced by its sets."""
    experiments: list[Results] = []
    for results in found:
        experiments += results.sets.values() if results.sets else [results]
    return experiments
