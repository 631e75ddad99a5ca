"""What a column holds, and how well other columns tell its values. Both help to say which column is the label."""

from enum import Enum, auto

import numpy as np
import pandas as pd

from ..core.columns import GAPS
from .classes import MAX_CLASSES, MOST_CLASSES_PER_ROW, class_key, most_classes
from .names import CLASSES, is_named
from .numbers import holds_numbers, is_whole, parse_number
from .table import Table, as_text

FEW_VALUES = 10  # Whole numbers with no more values are classes, as digits and grades are.
MOST_COMPARED = 60  # Of a wider table, only this many columns are compared.
SAMPLE_ROWS = 1000
NOTABLE = 0.15  # This share of a column's variance is a notable predictability.


class Holds(Enum):
    CLASSES = auto()
    QUANTITY = auto()
    EITHER = auto()  # Only the user can tell.
    NEITHER = auto()  # It has one value, or text that hardly repeats.


def holds(table: Table, name: str) -> Holds:
    """Return whether a column holds classes or a quantity. This is the one rule, however the column was chosen."""
    column = table.columns[name]
    if name in table.categorical or not holds_numbers(column[:SAMPLE_ROWS]):
        n_classes = len({class_key(text) for text in set(as_text(column))} - GAPS)
        return Holds.CLASSES if 2 <= n_classes <= most_classes(len(table)) else Holds.NEITHER
    if len(pd.unique(column[:SAMPLE_ROWS])) > 2 * MAX_CLASSES:
        return Holds.QUANTITY
    return _numbers_hold(table, name)


def _numbers_hold(table: Table, name: str) -> Holds:
    column = table.columns[name]
    cell_counts = pd.Series(column).value_counts()
    numbers = _parsed(table, cell_counts.index.to_numpy(column.dtype))
    counts = cell_counts.groupby(np.array(numbers, dtype=float)).sum()  # `1` and `1.0` are one value.
    values = counts.index.to_numpy()
    if len(values) <= 2:
        return Holds.CLASSES if len(cell_counts) >= 2 else Holds.NEITHER
    if not is_whole(values) or len(values) > min(MAX_CLASSES, MOST_CLASSES_PER_ROW * counts.sum()):
        return Holds.QUANTITY
    if len(values) <= FEW_VALUES:
        return Holds.CLASSES

    could_number_classes = values.min() >= -1 and values.max() <= 1.5 * len(values)
    if not could_number_classes:
        return Holds.QUANTITY
    are_balanced = counts.max() - counts.min() <= 1
    if are_balanced or (is_named(name, CLASSES) and not table.sparse):
        return Holds.CLASSES
    # A count or an age thins out towards its ends.
    is_level = values.min() in (0, 1) and counts.min() >= counts.mean() / 2
    return Holds.EITHER if is_level else Holds.QUANTITY


def predictability(table: Table, name: str, others: list[str]) -> float:
    """Return the share of a column's variance that a linear fit to the others explains, beyond chance.

    This is the adjusted R², on a sample of the rows and with about five rows or more for each of the other columns.
    """
    rows = np.random.default_rng(0).permutation(len(table))[:SAMPLE_ROWS]
    most_columns = min(MOST_COMPARED, 1 + len(rows) // 5)
    others = others[:: 1 + len(others) // most_columns]
    sample = Table({column: table.columns[column][rows] for column in (name, *others)}, decimal=table.decimal)
    X = np.hstack([np.ones((len(rows), 1)), *(_as_matrix(sample, other, as_classes=False) for other in others)])
    Y = _as_matrix(sample, name, as_classes=holds(table, name) is Holds.CLASSES)
    weights, _, rank, _ = np.linalg.lstsq(X, Y)
    if rank >= len(rows):
        return 0.0
    variance = Y.var(axis=0, ddof=1).sum()
    if not variance:
        return 0.0
    unexplained = np.sum((Y - X @ weights) ** 2) / (len(rows) - rank)
    return max(0.0, 1 - float(unexplained / variance))


def _as_matrix(table: Table, name: str, as_classes: bool) -> np.ndarray:
    """Return the ranks of a column of numbers, or else an indicator for each of its commonest values."""
    cells = pd.Series(table.columns[name])
    if as_classes or not holds_numbers(table.columns[name]):
        commonest = cells.value_counts().index[:FEW_VALUES].to_numpy()
        return (cells.to_numpy()[:, None] == commonest).astype(float)
    numbers = pd.Series(_parsed(table, table.columns[name]), dtype=float)
    return numbers.rank(pct=True).fillna(0.5).to_numpy()[:, None]


def _parsed(table: Table, cells: np.ndarray) -> list[float | None]:
    return [parse_number(text, table.decimal or ".") for text in as_text(cells)]
