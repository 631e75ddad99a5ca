"""What must be true of any stored table, so that an edit by hand gets a message and not a wrong figure."""

from collections.abc import Collection, Sequence

import numpy as np
import pandas as pd

from ..evaluation.metrics import METRICS
from .errors import Damage
from .table_cells import refuse_rows

LARGEST = 1e150  # Its square is still a number.
ROUNDING = 1e-9
_COUNTS = ("n_sv", "n_sv_1", "n_sv_2", "realizations", "times_chosen")
_AMOUNTS = ("n_used", "mean_n_used", "mean_size", "realization", "standard_error", "seconds", "gamma")
_NEVER_EMPTY = ("n_sv_1", "n_sv_2", "realizations", "times_chosen", "x1", "x2", "weight", "bias")
_CHOICES = {
    "setting": ["fixed", "tuned"],
    "verdict": ["holds", "does not hold", "inconclusive", "see benchmark", "not counted"],
}
# The columns that tell a table's rows apart, in the order that the rows have.
_KEYS = {
    "summary": ["method", "setting", "n_sv"],
    "sweep": ["method", "setting", "realization", "n_sv"],
    "selected": ["method", "setting", "realization"],
    "parameters": ["method", "setting", "realization", "n_sv"],
    "stops": ["method", "setting", "reason"],
    "pairs": ["method", "setting", "n_sv_1", "n_sv_2"],
}


def check_cells(table: pd.DataFrame, methods: Collection[str], own_parameters: Collection[str]) -> None:
    if "method" in table:
        refuse_rows(~table["method"].isin(methods), "which is not among the methods in run.json", table["method"])
    for name, column in table.drop(columns=list(own_parameters), errors="ignore").items():
        if name in _CHOICES:
            refuse_rows(~column.isin(_CHOICES[name]), f"but must be one of {', '.join(_CHOICES[name])}", column)
        elif pd.api.types.is_float_dtype(column):
            _check_numbers(str(name), column)
    for metric in METRICS:
        if f"mean_{metric}" in table:
            lone_spread = table[f"mean_{metric}"].isna() & table[f"std_{metric}"].notna()
            refuse_rows(lone_spread, f"mean_{metric} is empty")


def _check_numbers(name: str, column: pd.Series) -> None:
    if name in _NEVER_EMPTY:
        refuse_rows(column.isna(), f"{name} is empty")
    if name != "score":  # A cell of a grid may be too bad to score.
        refuse_rows(column.abs() > LARGEST, "which is infinite or too large", column)
    if name in _COUNTS:
        refuse_rows((column < 1) | (column % 1 > 0), "but must be a whole number from 1 up", column)
    elif name in _AMOUNTS or name.startswith("std_"):
        refuse_rows(column < 0, "but cannot be negative", column)
    elif metric := METRICS.get(name.removeprefix("mean_")):
        low, high = metric.limits
        outside = (column < low - ROUNDING) | (column > high + ROUNDING)
        refuse_rows(outside, f"but {metric.title} lies between {low:g} and {high:g}", column)


def in_order(name: str, table: pd.DataFrame, methods: Sequence[str]) -> pd.DataFrame:
    """As the run wrote it, however a spreadsheet has sorted it. A repeated row is refused."""
    if name not in _KEYS:
        return table
    refuse_rows(table.duplicated(_KEYS[name]), f"it repeats an earlier line's {', '.join(_KEYS[name])}")
    places = {label: place for place, label in enumerate(methods)}
    return table.loc[table.assign(method=table["method"].map(places)).sort_values(_KEYS[name]).index]


def check_summary(summary: pd.DataFrame, n_sizes: dict[str, int], first_metric: str) -> None:
    """`n_sizes` is the number of sizes swept, for each method."""
    if lacking := [label for label in n_sizes if label not in summary["method"].to_numpy()]:
        raise Damage(f"it has no rows for {lacking[0]}, so it is cut short or rows were removed")
    lone_error = summary[f"mean_{first_metric}"].isna() & summary["standard_error"].notna()
    refuse_rows(lone_error, f"mean_{first_metric} is empty")
    is_sized = summary["method"].map(n_sizes) > 0
    refuse_rows(is_sized & summary["n_sv"].isna(), "n_sv is empty")
    refuse_rows(~is_sized & summary["n_sv"].notna(), "but this method has no size", summary["n_sv"])
    for (label, setting), rows in summary.groupby(["method", "setting"]):
        if len(rows) != (expected := max(n_sizes[label], 1)):
            raise Damage(f"it has {len(rows)} rows for {label}, {setting}, but run.json calls for {expected}")
        if not np.isnan(rows["mean_n_used"]).all():
            refuse_rows(rows["mean_n_used"].isna(), "mean_n_used is empty")
