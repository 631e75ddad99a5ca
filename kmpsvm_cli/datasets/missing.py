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
REPEATED = 3  # A value counts as repeated from this many rows.
CLEARLY = 3.0  # A difference of this many standard errors is clear.
LEAST_LARGE_CODE = 99  # A smaller code, such as -1, may be a real value in another column.
MOST_FAR_LABELS = 100  # More are a part of the data, and no slips.
MOST_WARNINGS = 3


def find_codes(columns: dict[str, np.ndarray], label: str, labels: np.ndarray, asked: str | None) -> dict[str, float]:
    """Return the code for no reading of each column of numbers that has one.

    `columns` holds the label too, if it is a quantity. `asked` is the value of --missing.
    """
    numeric = {name: values for name, values in columns.items() if values.dtype != object}
    if asked is not None:
        code = asked_code(asked)
        return {} if code is None else dict.fromkeys(numeric, code)
    codes = {name: code for name, values in numeric.items() if (code := _code_of_column(values)) is not None}

    # A top value that only one column has may stand for "this much or more". It then tells something of the label.
    for name, code in list(codes.items()):
        is_lone_top = code > 0 and name != label and list(codes.values()).count(code) == 1
        if is_lone_top and _tells_the_label(numeric[name] == code, labels):
            del codes[name]

    # A logger has one code for all its channels, also for those that happened never to fail.
    for code in dict.fromkeys(codes.values()):
        codes |= {name: code for name, values in numeric.items() if name not in codes and _shares(values, code)}
    return codes


def asked_code(asked: str) -> float | None:
    """Return the number that --missing gives, or None if it says "none"."""
    if asked.lower() == "none":
        return None
    code = parse_number(asked, ".")
    if code is None or not math.isfinite(code):
        raise refusal("missing", "{--missing} takes a number or the word none, and this is {text!r}", text=asked)
    return code


def _code_of_column(values: np.ndarray) -> float | None:
    """Return the least or greatest value, if people choose such values for a code and it lies apart from the rest."""
    for code in (float(np.fmin.reduce(values)), float(np.fmax.reduce(values))):
        is_usual = bool(_NINES.fullmatch(number_as_text(code))) or abs(code) in _TYPE_ENDS
        is_negative_and_whole = code < 0 and code.is_integer()
        if not is_usual and not is_negative_and_whole:
            continue
        # A sample usually settles it.
        sample = _other_levels(values[:: 1 + len(values) // 1000], code)
        if len(sample) >= MANY_LEVELS and not _lies_apart(sample, code, is_repeated=True, is_usual=is_usual):
            continue
        is_repeated = bool(np.count_nonzero(values == code) >= REPEATED)
        is_plain_at_one_sight = is_usual and abs(code) > 100
        if (is_repeated or is_plain_at_one_sight) and _lies_apart(values, code, is_repeated, is_usual):
            return code
    return None


def _lies_apart(values: np.ndarray, code: float, is_repeated: bool, is_usual: bool) -> bool:
    """Return whether a code is far enough from the other values. One that is rare or unusual must lie further off."""
    levels = _other_levels(values, code)
    if len(levels) < 2:
        return False
    distance, spread = _distance(levels, code), levels[-1] - levels[0]
    if len(levels) < MANY_LEVELS:
        return is_usual and distance > 5 * spread
    is_the_only_negative = code < 0 <= levels[0]
    if is_the_only_negative:
        return _is_many_steps_away(levels, code)
    return bool(distance > (1 if is_repeated else 5) * spread)


def _distance(levels: np.ndarray, code: float) -> float:
    """Return how far a code lies outside these sorted levels. It is negative for a code between them."""
    return float(max(levels[0] - code, code - levels[-1]))


def _is_many_steps_away(levels: np.ndarray, code: float) -> bool:
    usual_step = np.median(np.diff(levels))
    return bool(_distance(levels, code) > 10 * usual_step)


def _shares(values: np.ndarray, code: float) -> bool:
    """Return whether another column's code is a code in this column too."""
    if abs(code) < LEAST_LARGE_CODE:
        return False
    if not np.any(values == code):
        return _lies_apart(values, code, is_repeated=code < 0, is_usual=True)
    levels = _other_levels(values, code)
    return len(levels) < 2 or _is_many_steps_away(levels, code)


def _other_levels(values: np.ndarray, code: float) -> np.ndarray:
    """Return the different values other than the code, in rising order."""
    return np.unique(values[(values != code) & ~np.isnan(values)])


def _tells_the_label(marked: np.ndarray, labels: np.ndarray) -> bool:
    """Return whether the marked rows' labels differ clearly from those of all rows.

    It compares each class's share, or a quantity's mean rank, by the error of a sample drawn without replacement.
    """
    count = marked.sum()
    if count < REPEATED:
        return False
    if labels.dtype.kind == "f":
        ranks = pd.Series(labels).rank(pct=True).fillna(0.5).to_numpy()
        among_marked, overall, variance = ranks[marked].mean(), ranks.mean(), ranks.var()
    else:
        overall = np.bincount(labels) / len(labels)
        among_marked = np.bincount(labels[marked], minlength=len(overall)) / count
        variance = overall * (1 - overall)
    squared_error = variance * (1 / count - 1 / len(labels))
    return bool(np.any((among_marked - overall) ** 2 > CLEARLY**2 * squared_error))


def without_codes(table: Table, columns: dict[str, np.ndarray], codes: dict[str, float]) -> dict[str, np.ndarray]:
    """Return the columns with gaps in the place of their codes, and note how many cells that changes."""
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
    """Return the place in the file of each numeric label that stands well apart from the others, by its row."""
    rows = far_rows(values)
    if len(rows) > MOST_FAR_LABELS:
        return {}
    return {int(row): table.place(row, label) for row in rows}


def warn_of_unlearnable_labels(table: Table, label: str, values: np.ndarray) -> None:
    """Warn of labels that kmp-compact will leave out. Absurd ones have a warning as wild cells already."""
    for row in np.setdiff1d(unlearnable_rows(values), absurd_rows(values)):
        table.warn(
            "far-label",
            "{place}: {value} lies far from all the other labels, so kmp-compact does not learn from that row; "
            "correct it if it is mistyped",
            place=table.place(row, label),
            value=number_as_text(float(values[row])),
        )
