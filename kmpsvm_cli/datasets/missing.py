"""Numbers that are no measurements: codes for no reading, which become gaps, and wild cells, which are pointed out."""

import math
import re

import numpy as np
import pandas as pd

from ..core.wild_values import MANY_LEVELS, absurd_rows, far_rows, unlearnable_rows
from .errors import refusal
from .numbers import parse_number
from .table import Table, number_as_text

# What loggers and forms write: rows of nines, and the ends of integer types.
_NINES = re.compile(r"-?9{2,}(\.9+|\.25)?")
_TYPE_ENDS = {2**15 - 1, 2**15, 2**16 - 1, 2**31 - 1, 2**31, 2**32 - 1}
REPEATED = 3  # rows
CLEARLY = 3.0  # standard errors
MOST_FAR_LABELS = 100  # More are a part of the data, and no slips.
MOST_WARNINGS = 3


def find_codes(columns: dict[str, np.ndarray], label: str, labels: np.ndarray, asked: str | None) -> dict[str, float]:
    """The code of each column of numbers that has one. `columns` holds the label too, if it is a quantity."""
    numeric = {name: values for name, values in columns.items() if values.dtype != object}
    if asked is not None:
        code = asked_code(asked)
        return {} if code is None else dict.fromkeys(numeric, code)
    codes = {name: code for name, values in numeric.items() if (code := _own_code(values)) is not None}
    for name, code in [*codes.items()]:
        is_lone_top = code > 0 and name != label and [*codes.values()].count(code) == 1
        if is_lone_top and _tells_the_label(numeric[name] == code, labels):
            del codes[name]
    # A logger has one code for all its channels, also for those that happened never to fail.
    for code in dict.fromkeys(codes.values()):
        codes |= {name: code for name, values in numeric.items() if name not in codes and _shares(values, code)}
    return codes


def asked_code(asked: str) -> float | None:
    if asked.lower() == "none":
        return None
    code = parse_number(asked, ".")
    if code is None or not math.isfinite(code):
        raise refusal("missing", "{--missing} takes a number or the word none, and this is {text!r}", text=asked)
    return code


def _own_code(values: np.ndarray) -> float | None:
    """The least or greatest value, if it is one that people choose for a code, and lies apart from the rest."""
    for code in (float(np.fmin.reduce(values)), float(np.fmax.reduce(values))):
        is_usual = bool(_NINES.fullmatch(number_as_text(code))) or abs(code) in _TYPE_ENDS
        if not is_usual and not (code < 0 and code.is_integer()):
            continue
        sample = _other_levels(values[:: 1 + len(values) // 1000], code)
        if len(sample) >= MANY_LEVELS and not _lies_apart(sample, code, True, is_usual):  # This usually settles it.
            continue
        is_repeated = bool(np.count_nonzero(values == code) >= REPEATED)
        if (is_repeated or (is_usual and abs(code) > 100)) and _lies_apart(values, code, is_repeated, is_usual):
            return code
    return None


def _lies_apart(values: np.ndarray, code: float, is_repeated: bool, is_usual: bool) -> bool:
    rest = _other_levels(values, code)
    if len(rest) < 2:
        return False
    gap, spread = max(rest[0] - code, code - rest[-1]), rest[-1] - rest[0]
    if len(rest) < MANY_LEVELS:
        return is_usual and gap > 5 * spread
    if code < 0 <= rest[0]:
        return bool(gap > 10 * np.median(np.diff(rest)))
    return bool(gap > (1 if is_repeated else 5) * spread)


def _shares(values: np.ndarray, code: float) -> bool:
    """Whether another column's code is one in this column too. A small one, such as -1, may be a reading here."""
    if abs(code) < 99:
        return False
    if not np.any(values == code):
        return _lies_apart(values, code, is_repeated=code < 0, is_usual=True)
    rest = _other_levels(values, code)
    return len(rest) < 2 or bool(max(rest[0] - code, code - rest[-1]) > 10 * np.median(np.diff(rest)))


def _other_levels(values: np.ndarray, code: float) -> np.ndarray:
    return np.unique(values[(values != code) & ~np.isnan(values)])


def _tells_the_label(marked: np.ndarray, labels: np.ndarray) -> bool:
    """As a top value does that stands for "this much or more"."""
    if (count := marked.sum()) < REPEATED:
        return False
    if labels.dtype.kind == "f":
        ranks = pd.Series(labels).rank(pct=True).fillna(0.5).to_numpy()
        among, overall, variance = ranks[marked].mean(), ranks.mean(), ranks.var()
    else:
        overall = np.bincount(labels) / len(labels)
        among, variance = np.bincount(labels[marked], minlength=len(overall)) / count, overall * (1 - overall)
    return bool(np.any((among - overall) ** 2 > CLEARLY**2 * variance * (1 / count - 1 / len(labels))))


def without_codes(table: Table, columns: dict[str, np.ndarray], codes: dict[str, float]) -> dict[str, np.ndarray]:
    """The columns, with gaps for their codes."""
    marked = {name: columns[name] == code for name, code in codes.items() if name in columns}
    marked = {name: rows for name, rows in marked.items() if rows.any()}
    for code in dict.fromkeys(codes[name] for name in marked):
        names = [name for name in marked if codes[name] == code]
        count = sum(int(marked[name].sum()) for name in names)
        wording = "{code} is taken as no reading, in {count:,} cells of {columns}"
        table.note("no-reading", wording, code=number_as_text(code), count=count, columns=names)
    return columns | {name: np.where(rows, np.nan, columns[name]) for name, rows in marked.items()}


def warn_of_wild_cells(table: Table, columns: dict[str, np.ndarray]) -> None:
    absurd = {name: absurd_rows(values) for name, values in columns.items() if values.dtype != object}
    found = {name: rows for name, rows in absurd.items() if len(rows)}
    for name, rows in [*found.items()][:MOST_WARNINGS]:
        ordinary = np.delete(columns[name], rows)
        table.warn(
            "wild-cell",
            "{place}: {value} lies far outside the rest of {column!r}, {low:g} to {high:g}; if it is no measurement, "
            "empty the cell, or give it to {--missing}",
            place=table.place(rows[0], name),
            column=name,
            value=number_as_text(float(columns[name][rows[0]])),
            low=float(np.nanmin(ordinary)),
            high=float(np.nanmax(ordinary)),
        )
    if more := [*found][MOST_WARNINGS:]:
        table.warn("wild-cells", "more columns have cells far from the rest: {columns}", columns=more)


def far_label_places(table: Table, label: str, values: np.ndarray) -> dict[int, str]:
    """Where each numeric label that stands well apart from the others is in the file, by its row."""
    rows = far_rows(values)
    return {int(row): table.place(row, label) for row in rows} if len(rows) <= MOST_FAR_LABELS else {}


def warn_of_unlearnable_labels(table: Table, label: str, values: np.ndarray) -> None:
    """Absurd labels are passed over here, since they are wild cells and have a warning as such."""
    for row in np.setdiff1d(unlearnable_rows(values), absurd_rows(values)):
        table.warn(
            "far-label",
            "{place}: {value} lies far from all the other labels, so kmp-compact does not learn from that row; "
            "correct it if it is mistyped",
            place=table.place(row, label),
            value=number_as_text(float(values[row])),
        )
