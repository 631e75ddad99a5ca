"""The stored results of an experiment or a study. This is all that figures and reports know of them."""

import json
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd

from ..core.errors import Damage, ResultsError
from .migrations import migrated_reader
from .ownership import LOCAL_FILES, digest
from .run_record import RUN_FILE, RunRecord, parse_record, record_file
from .spreadsheet import checked_cells, csv_bytes, in_order, read_csv_cells, refuse_rows

REMEDY = "restore the file, or delete it and run the experiment again"
_SHOWN = {"name", "description", "overrides", "notes", "data", "methods", "config"}
_NEVER_SHOWN = ("sweep", "spot_check", "timings")
_OF_EVERY_SWEEP = ("summary", "stops", "parameters", "selected")


@dataclass(frozen=True)
class Results:
    folder: Path
    run: RunRecord
    sets: Mapping[str, "Results"] = field(default_factory=dict)  # a study's
    _tables: dict[str, pd.DataFrame] = field(default_factory=dict, init=False, repr=False, compare=False)

    def file(self, table: str) -> Path:
        return self.folder / f"{table}.csv"

    def has(self, name: str) -> bool:
        return name in self.run.table_names() and self.file(name).exists()

    def table(self, name: str) -> pd.DataFrame:
        """Empty if the run has no such table. Only the summary must exist. A file is read just once."""
        if name not in self._tables:
            try:
                self._tables[name] = self._read(name)
            except Damage as damage:
                raise ResultsError(f"{self.file(name)}: {damage}; {REMEDY}") from None
        return self._tables[name].copy()

    def tables(self) -> dict[str, pd.DataFrame]:
        return {name: self.table(name) for name in self.run.table_names()}

    def is_as_written(self, name: str) -> bool:
        """Whether a committed table has the hash that the record gives it."""
        return self.file(name).is_file() and digest(self.file(name).read_bytes()) == self.run.tables.get(name)

    def fingerprint(self) -> str:
        files = [self.folder / self.run.file_name, *map(self.file, self.run.table_names())]
        wanted = (file for file in files if file.is_file() and file.name not in LOCAL_FILES - {RUN_FILE})
        return fingerprint(self.run, {file.name: file.read_bytes() for file in wanted})

    def _read(self, name: str) -> pd.DataFrame:
        run, columns = self.run, self.run.columns(name)
        if name in run.tables and self.sets:
            self._check_ranked(name)
        free = run.own_parameters if set(run.parameters) <= set(columns) else []
        try:
            table = checked_cells(migrated_reader(self._cells, run.format_version)(name), columns, free)
        except KeyError as column:
            raise Damage(f"it has no column {column}") from None
        if "method" in table and name not in ("claims", "trials") and not self.sets:
            refuse_rows(~table["method"].isin(run.methods), f"its method is not among the methods in {RUN_FILE}")
        table = in_order(name, table, list(run.methods))
        if name == "summary":
            self._check_summary(table)
        return table.reset_index(drop=True)

    def _cells(self, name: str) -> pd.DataFrame:
        if name == "summary" or self.has(name):
            return read_csv_cells(self.file(name))
        return pd.DataFrame(columns=self.run.columns(name), dtype=str)

    def _check_ranked(self, name: str) -> None:
        """A study's table must be the one that was made from its sets' results, as those are stored."""
        if not self.is_as_written(name):
            raise Damage("it is missing, or has been changed or cut short")
        for folder, results in self.sets.items() if not self._tables else ():
            if results.fingerprint() != self.run.sets[folder]:
                fault = "these results have changed since they were ranked; run the study again"
                raise ResultsError(f"{results.folder}: {fault}")

    def _check_summary(self, summary: pd.DataFrame) -> None:
        methods, failed = self.run.methods, set(self.table("failures")["method"])
        if lacking := [label for label in methods if label not in {*summary["method"], *failed}]:
            raise Damage(f"it has no rows for {lacking[0]}, so it is cut short or rows were removed")
        for metric in self.run.metrics:
            spreads = [f"std_{metric}", "standard_error"] if metric == self.run.metrics[0] else [f"std_{metric}"]
            lone_spread = summary[f"mean_{metric}"].isna() & summary[spreads].notna().any(axis=1)
            refuse_rows(lone_spread, f"mean_{metric} is empty")
        for (label, setting), rows in summary.groupby(["method", "setting"]):
            sizes = methods[str(label)].sizes
            if len(rows) != (expected := max(len(sizes), 1)):
                raise Damage(f"it has {len(rows)} rows for {label}, {setting}, but {RUN_FILE} calls for {expected}")
            refuse_rows(~rows["n_sv"].fillna(0).isin(sizes or [0]), f"n_sv is empty, or not a size in {RUN_FILE}")
            if rows["mean_n_used"].notna().any() and label not in failed:
                refuse_rows(rows["mean_n_used"].isna(), "mean_n_used is empty")


def inspect_tables(results: Results) -> list[str]:
    """Refuses tables that contradict each other. Returns a warning for each that is sound, but edited or missing."""
    tables = {name: results.table(name) for name in results.run.table_names() if name not in _NEVER_SHOWN}
    _check_sweeps(results, {name: tables[name] for name in _OF_EVERY_SWEEP if results.has(name)})
    _check_claims(results, tables["claims"])
    warnings = []
    for name in (name for name in tables if name in results.run.tables and not results.is_as_written(name)):
        if not results.has(name):
            warnings.append(f"{name}.csv is missing, so what it held is not shown")
        # A table that was only saved in another form still has the same values.
        elif digest(table_bytes(name, tables[name], results.run)) != results.run.tables[name]:
            warnings.append(f"{name}.csv has been edited since the run, so what is shown may not be its results")
    return warnings


def _check_sweeps(results: Results, tables: dict[str, pd.DataFrame]) -> None:
    """Of a method that failed, any rows may be lacking."""
    failed = set(results.table("failures")["method"])
    tables = {name: table[~table["method"].isin(failed)] for name, table in tables.items()}
    sweeps = {name: set(zip(table["method"], table["setting"], strict=True)) for name, table in tables.items()}
    for name, own in sweeps.items():
        if lacking := sorted(set().union(*sweeps.values()) - own):
            fault = f"it has no rows for {', '.join(lacking[0])}, which another table has"
            raise ResultsError(f"{results.folder / name}.csv: {fault}; {REMEDY}")
    if "selected" in tables:
        counts = tables["summary"].groupby(["method", "setting"])["realizations"].max()
        if len(wrong := counts[tables["selected"].groupby(["method", "setting"]).size() != counts]):
            fault = f"it needs a row for each of the {wrong.iloc[0]} realisations in summary.csv"
            raise ResultsError(f"{results.folder / 'selected.csv'}: {fault}; {REMEDY}")


def _check_claims(results: Results, claims: pd.DataFrame) -> None:
    """A verdict that is added or removed would change the report's count."""
    made = Counter(claim.claim for claim in results.run.config.claims)
    skipped = [notice.facts.get("claim") for notice in results.run.notices("skipped-claim")]
    judged = Counter(claims["claim"])
    file = results.folder / "claims.csv"
    if extra := list(judged - made):
        raise ResultsError(f"{file}: the claim {extra[0]!r} is repeated, or is not in {RUN_FILE}; {REMEDY}")
    if lacking := [claim for claim in made - judged if claim not in skipped]:
        raise ResultsError(f"{file}: it has no verdict on the claim {lacking[0]!r}; {REMEDY}")


def table_bytes(name: str, table: pd.DataFrame, run: RunRecord) -> bytes:
    return csv_bytes(table, run.columns(name))


def fingerprint(run: RunRecord, files: Mapping[str, bytes]) -> str:
    """A hash of all that figures and reports show, which tells when they are out of date.

    It is taken from the files as they are stored, so no migration changes it. Times and hardware do not count, nor do
    the tables that a git clone lacks.
    """
    stored = json.loads(files[run.file_name])
    if run.sets:  # Its record has no times, and has the hashes of all its tables.
        return digest(json.dumps(stored, separators=(",", ":"), ensure_ascii=False).encode())[:16]
    tables = {name: digest(data) for name, data in files.items() if name not in LOCAL_FILES}
    shown = {key: stored[key] for key in _SHOWN}
    return digest(json.dumps([shown, tables], sort_keys=True).encode())[:16]


def fingerprint_of_times(run: RunRecord) -> str:
    """For the few views that show times, which change whenever a task is computed again."""
    return digest(json.dumps([run.seconds, run.hardware], sort_keys=True).encode())[:16]


def open_results(folder: Path) -> Results:
    """Of one experiment or study. Only the sets that a study lists count, whatever is left from earlier runs."""
    if not (file := record_file(folder)):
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
    """The experiment or study in this folder, or else those in the folders in it."""
    places = [] if record_file(folder) else sorted(filter(record_file, folder.glob("*/")))
    return [open_results(place) for place in places or [folder]]


def experiments_of(found: Iterable[Results]) -> list[Results]:
    """With its sets in place of each study."""
    return [each for results in found for each in results.sets.values() or [results]]
