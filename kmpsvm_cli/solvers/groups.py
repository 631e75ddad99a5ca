"""Finding the rows that depend on each other, and so must stay on one side of every fold."""

from dataclasses import dataclass
from enum import StrEnum

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from ..core.arrays import Floats, Indices

FEW_VALUES = 16  # in a column, for rows to be equal by chance


class Scheme(StrEnum):
    ROWS = "rows"  # The rows are independent.
    COPIES = "copies"
    GROUPS = "groups"  # the user's
    STRETCHES = "stretches"


@dataclass(frozen=True)
class Grouping:
    scheme: Scheme
    groups: Indices | None = None  # (rows,) numbers from 0; None if every row stands alone


def find_groups(X: Floats, labels: np.ndarray, given: np.ndarray | None = None, numeric: bool = False) -> Grouping:
    """X is unscaled, in the file's order, with each category as a code or as indicators."""
    if given is not None:
        return Grouping(Scheme.GROUPS, np.unique(given, return_inverse=True)[1])
    copies = copied_rows(X, labels)
    return Grouping(Scheme.ROWS) if copies is None else Grouping(Scheme.COPIES, copies)


def copied_rows(X: Floats, labels: np.ndarray) -> Indices | None:
    """A number for each distinct row; or None if no two are equal, or if new rows would repeat them just as often."""
    patterns = pd.factorize(pd.util.hash_pandas_object(pd.DataFrame(X + 0.0), index=False))[0]  # -0.0 + 0.0 is 0.0.
    if patterns.max() + 1 == len(X) or _equal_by_chance(X, labels, patterns):
        return None
    return patterns


def _equal_by_chance(X: Floats, labels: np.ndarray, patterns: Indices) -> bool:
    """Whether the columns have so few values that about this many pairs of rows would be equal anyway."""
    counts = np.bincount(patterns)
    if len(counts) == 1:
        return True
    if np.gcd.reduce(counts) > 1:
        return False
    expected = len(X) * (len(X) - 1) / 2
    for values in X.T:
        shares = np.unique(values, return_counts=True)[1] / len(X)
        if len(shares) > FEW_VALUES:
            return False
        expected *= float(shares @ shares)
    # Related columns make more pairs equal. Copies would agree on the label, so disagreement speaks for chance.
    disagreeing = pd.Series(labels).groupby(patterns).nunique().to_numpy()[counts > 1] > 1
    allowance = 5.0 if disagreeing.mean() > 0.25 else 1.5
    return bool(counts @ (counts - 1) / 2 <= allowance * expected + 2 * np.sqrt(expected))


def joined(first: Indices, second: Indices) -> Indices:
    """The smallest groups that keep both kinds of group whole."""
    offset = first.max() + 1
    nodes = offset + second.max() + 1
    links = coo_array((np.ones(len(first)), (first, offset + second)), shape=(nodes, nodes))
    return np.unique(connected_components(links, directed=False)[1][first], return_inverse=True)[1]
