"""Setting a stored table beside the one that a rerun gave, and how far a figure may move between processors."""

from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pandas as pd

from ...evaluation.metrics import METRICS
from ...storage.run_record import RunRecord

MEAN = 0.0002  # for a metric's mean over the realisations
LOOSER_MEANS = {"kmp-compact": 0.03}  # Its descent magnifies rounding.
ONE_REALIZATION = 5  # times that, since one test row weighs more there
GRID_SCORE = 0.01  # The grid's corners hold nearly singular fits. The chosen cell must still be the same.
ERROR_SHARE = 0.25  # of a standard error, beyond what a changed spread explains
ROUNDING = 1e-5  # for any other number, as a share of it
_NAMING = ["set", "method", "against", "setting", "realization", "n_sv", "n_sv_1", "n_sv_2", "criterion", "reason"]
_NAMING += ["feature"]


class Unverifiable(Exception):
    """The check cannot be made, which says nothing of whether the results are right."""


@dataclass
class Difference:
    """Between the stored and the new tables, for one method."""

    largest: float  # in any metric
    allowed: float
    agrees: bool = True  # in all its figures, the metrics or not


@dataclass
class Finding:
    """What checking one experiment or study found."""

    folder: Path
    scope: str = ""  # what was computed again
    methods: dict[str, Difference] = field(default_factory=dict)
    problems: list[str] = field(default_factory=list)  # Any of these fails the check.
    notes: list[str] = field(default_factory=list)
    obstacle: str | None = None  # why the check could not be made


def compare_table(name: str, stored: pd.DataFrame, found: pd.DataFrame, record: RunRecord, finding: Finding) -> None:
    """Adds each method's largest difference to the finding, and a problem for each column that is too far off."""
    keys = [column for column in _NAMING if column in stored and (name, column) != ("selected", "n_sv")]
    if name in ("grid", "variations", "failures"):
        keys += record.parameters
    stored, found = _indexed(stored, keys), _indexed(found, keys)
    for lone, what in (
        (stored[~stored.index.isin(found.index)], "has rows that the rerun lacks"),
        (found[~found.index.isin(stored.index)], "lacks rows that the rerun has"),
    ):
        if len(lone):
            _add_problem(f"{name}.csv {what}", lone, keys, "", finding)
    shared = stored.index.intersection(found.index)
    if shared.empty:
        return
    stored, found = stored.loc[shared], found.loc[shared]
    for column in stored.columns.difference(keys, sort=False):
        wrong = ~_agreeing(name, column, stored, found, record, finding)
        if wrong.any():
            old, new = (_shown(table.loc[wrong, column].iloc[0]) for table in (stored, found))
            values = f": {old} is stored, and the rerun gives {new}"
            _add_problem(f"{name}.csv differs in {column}", stored[wrong], keys, values, finding)


def _indexed(table: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
    """Rows with equal keys, such as a model's vectors, are told apart by their order."""
    names = pd.Series("", table.index, dtype=object)
    for key in keys:
        names += table[key].astype(object).map(_shown).astype(object) + "\0"
    return table.set_index(names + names.groupby(names).cumcount().astype(str).astype(object))


def _agreeing(
    name: str, column: str, stored: pd.DataFrame, found: pd.DataFrame, record: RunRecord, finding: Finding
) -> np.ndarray:
    """Tell for each row whether the two tables agree in this column, within what another processor explains."""
    old, new = stored[column], found[column]
    same = ((old == new) | (old.isna() & new.isna())).to_numpy()
    if not all(map(pd.api.types.is_any_real_numeric_dtype, (old, new))):
        return same
    gaps = (old - new).abs().fillna(np.inf).where(~same, 0.0)
    metric = _metric_in(column, record)
    if metric is None:
        scale = old.abs().max() if name in ("models", "points") else old.abs()
        return same | (gaps <= ROUNDING * scale).to_numpy()

    is_plausible = _has_plausible_error(stored, found, metric) if column == "standard_error" else True
    tolerances = _tolerances(name, stored, record)
    if METRICS[metric].in_target_units:  # It may move by a share of itself.
        gaps /= stored.get(f"mean_{metric}", old).abs().fillna(1.0).clip(lower=np.finfo(float).tiny)
    if name in ("summary", "spot_check") and column in (metric, f"mean_{metric}"):
        _note_largest(gaps.groupby(stored["method"]).max().to_dict(), tolerances, finding)
    return is_plausible & (gaps <= stored["method"].map(tolerances) + 1e-12).to_numpy()


def _metric_in(column: str, record: RunRecord) -> str | None:
    """Return the metric in whose units a column is, as accuracy is for `std_accuracy`, or None."""
    if column in ("score", "standard_error", "mean"):
        return record.metrics[0]
    return next((name for name in (column, column.partition("_")[2]) if name in record.metrics), None)


def _tolerances(name: str, table: pd.DataFrame, record: RunRecord) -> dict[str, float]:
    """Return how far each method's metrics may move in this table."""
    if name == "grid":
        return dict.fromkeys(record.methods, GRID_SCORE)
    is_of_single_models = "realization" in table or name == "models"
    factor = ONE_REALIZATION if is_of_single_models else 1
    return {label: factor * LOOSER_MEANS.get(method.method, MEAN) for label, method in record.methods.items()}


def _has_plausible_error(stored: pd.DataFrame, found: pd.DataFrame, metric: str) -> np.ndarray | bool:
    """Return whether each stored standard error is near the one found, allowing for any change in the spread.

    It needs this check, since a loose tolerance for means may exceed the error itself.
    """
    spread, old, new = f"std_{metric}", stored["standard_error"], found["standard_error"]
    if spread not in stored:
        return True
    explained = (stored[spread] - found[spread]).abs().fillna(0)
    return ~((old - new).abs() > explained + ERROR_SHARE * old + MEAN).to_numpy()


def _note_largest(gaps: dict[str, float], tolerances: dict[str, float], finding: Finding) -> None:
    """Record the largest difference. A sample's stands in for the summary's only if that is not computed again."""
    for label, gap in gaps.items():
        difference = finding.methods.setdefault(label, Difference(0.0, tolerances[label]))
        if difference.allowed == tolerances[label]:
            difference.largest = max(difference.largest, gap)


def _add_problem(what: str, rows: pd.DataFrame, keys: list[str], values: str, finding: Finding) -> None:
    first = ", ".join(f"{key} {_shown(rows[key].iloc[0])}" for key in keys if pd.notna(rows[key].iloc[0]))
    count = "1 row" if len(rows) == 1 else f"{len(rows):,} rows"
    place = f", {'at' if len(rows) == 1 else 'the first at'} {first}" if first else ""
    finding.problems.append(f"{what} ({count}{place}){values}")
    for label in set(rows.get("method", ())) & finding.methods.keys():
        finding.methods[label].agrees = False


def _shown(value: object) -> str:
    if pd.isna(value):
        return "nothing"
    return f"{value:.12g}" if isinstance(value, float) else str(value)
