"""Finding the rows that depend on each other, and so must stay on one side of every fold."""

from dataclasses import dataclass, field
from enum import StrEnum

import numpy as np
import pandas as pd
from scipy.ndimage import maximum_filter1d
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from ..core.arrays import Floats, Indices
from .folds import Fold, make_folds
from .stretches import FEW_VALUES, cut_stretches, run_length

WIDEST_BUFFER = 0.02  # of the rows


class Scheme(StrEnum):
    ROWS = "rows"  # The rows are independent.
    COPIES = "copies"
    GROUPS = "groups"  # the user's
    STRETCHES = "stretches"


@dataclass(frozen=True)
class Grouping:
    scheme: Scheme
    groups: Indices | None = None  # (rows,) numbers from 0; None if every row stands alone
    buffer: int = 0  # Rows this near to a held-out stretch are not trained on.
    unbroken: list[int] = field(default_factory=list)  # the classes whose stretches all come from one run

    def folds(self, labels: np.ndarray, count: int, seed: int, numeric: bool) -> list[Fold]:
        """With groups, every row is held out once, so a training part may lack a class."""
        if self.groups is None or self.scheme != Scheme.STRETCHES:
            return make_folds(labels, count, seed, self.groups, numeric, hold_all=self.groups is not None)
        # Each fold takes the same unbroken part of every class, such as its second fifth.
        by_class = pd.Series(np.arange(len(labels))).groupby(np.zeros(len(labels)) if numeric else labels)
        progress = (by_class.cumcount() + 0.5) / by_class.transform("size")
        place = (progress.groupby(self.groups).transform("mean").to_numpy() * count).astype(int)
        held_out = (place == fold for fold in np.unique(place))
        sides = ((~maximum_filter1d(rows, 2 * self.buffer + 1), rows) for rows in held_out)
        return [(np.flatnonzero(training), np.flatnonzero(rows)) for training, rows in sides if training.any()]


def find_groups(X: Floats, labels: np.ndarray, given: np.ndarray | None = None, numeric: bool = False) -> Grouping:
    """X is unscaled and in the file's order. A category is best given as one column of codes."""
    copies = copied_rows(X, labels)
    if given is not None:
        return Grouping(Scheme.GROUPS, _with_copies(np.unique(given, return_inverse=True)[1], copies))
    classes = np.zeros(len(X), dtype=np.intp) if numeric else np.unique(labels, return_inverse=True)[1]
    if length := run_length(X, classes, labels if numeric else None):
        stretches = cut_stretches(X, classes)
        buffer = min(length, int(WIDEST_BUFFER * len(X)))
        return Grouping(Scheme.STRETCHES, _with_copies(stretches.numbers, copies), buffer, stretches.unbroken)
    return Grouping(Scheme.ROWS) if copies is None else Grouping(Scheme.COPIES, copies)


def copied_rows(X: Floats, labels: np.ndarray) -> Indices | None:
    """A number for each distinct row; or None if no two are equal, or if new rows would repeat them just as often."""
    patterns = pd.factorize(pd.util.hash_pandas_object(pd.DataFrame(X + 0.0), index=False))[0]  # -0.0 + 0.0 is 0.0.
    counts = np.bincount(patterns)
    if len(counts) == len(X) or _equal_by_chance(X, labels, patterns):
        return None
    # A row that is far commoner than the others, such as a sensor's reading at rest, will come again.
    common = counts >= max(10 * np.median(counts), 0.05 * len(X))
    patterns = pd.factorize(np.where(common[patterns], len(X) + np.arange(len(X)), patterns))[0]
    return None if patterns.max() + 1 == len(X) else patterns


def _equal_by_chance(X: Floats, labels: np.ndarray, patterns: Indices) -> bool:
    """Whether the columns have so few values that about this many pairs of rows would be equal anyway."""
    expected = len(X) * (len(X) - 1) / 2
    for values in X.T:
        shares = np.unique(values, return_counts=True)[1] / len(X)
        if len(shares) > FEW_VALUES:
            return False
        expected *= float(shares @ shares)
    counts = np.bincount(patterns)
    equal_pairs = counts @ (counts - 1) / 2
    if np.gcd.reduce(counts) > 1:  # The whole table was repeated, which does no harm only if it lists every case.
        return bool(equal_pairs <= expected)
    # Related columns make more pairs equal. Copies would agree on the label, so disagreement speaks for chance.
    disagreeing = pd.Series(labels).groupby(patterns).nunique().to_numpy()[counts > 1] > 1
    allowance = 5.0 if disagreeing.mean() > 0.25 else 1.5
    return bool(equal_pairs <= allowance * expected + 2 * np.sqrt(expected))


def _with_copies(groups: Indices, copies: Indices | None) -> Indices:
    """Groups that share a row become one, unless rows recur so widely that little could be held out."""
    if copies is None:
        return groups
    offset = groups.max() + 1
    nodes = offset + copies.max() + 1
    links = coo_array((np.ones(len(groups)), (groups, offset + copies)), shape=(nodes, nodes))
    joined = np.unique(connected_components(links, directed=False)[1][groups], return_inverse=True)[1]
    largest = max(np.bincount(groups).max(), len(groups) / 4)
    return joined if np.bincount(joined).max() <= largest else groups
