"""Noticing that rows are copies of each other, so that one would give the other's answer away."""

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from ..core.arrays import Floats, Indices
from ..core.equal_rows import row_patterns
from .stretches import FEW_VALUES


def coded(table: pd.DataFrame) -> Floats:
    """Return a matrix for comparing rows, in which categories are numbered as they appear and gaps take the median."""
    X = np.empty(table.shape)
    for j, (_, values) in enumerate(table.items()):
        if not pd.api.types.is_numeric_dtype(values):
            X[:, j] = pd.factorize(values, use_na_sentinel=False)[0]
        else:
            X[:, j] = values.fillna(values.median()).fillna(0.0) if values.hasnans else values
    return X


def copied_rows(X: Floats, labels: np.ndarray) -> Indices | None:
    """Return a number for each distinct row; or None if no two are equal, or if new rows would repeat them just as
    often.
    """
    patterns = row_patterns(X)
    counts = np.bincount(patterns)
    if len(counts) == len(X) or _equal_by_chance(X, labels, patterns):
        return None
    # A row that is far commoner than the others, such as a sensor's reading at rest, will come again.
    common = counts >= max(10 * np.median(counts), 0.05 * len(X))
    patterns = pd.factorize(np.where(common[patterns], len(X) + np.arange(len(X)), patterns))[0]
    return None if patterns.max() + 1 == len(X) else patterns


def _equal_by_chance(X: Floats, labels: np.ndarray, patterns: Indices) -> bool:
    """Return whether the columns have so few values that about this many pairs of rows would be equal anyway."""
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


def joined_by_copies(groups: Indices, copies: Indices | None) -> Indices:
    """Groups that share a row become one, unless rows recur so widely that little could be held out."""
    if copies is None:
        return groups
    offset = groups.max() + 1
    nodes = offset + copies.max() + 1
    links = coo_array((np.ones(len(groups)), (groups, offset + copies)), shape=(nodes, nodes))
    joined = np.unique(connected_components(links, directed=False)[1][groups], return_inverse=True)[1]
    largest = max(np.bincount(groups).max(), len(groups) / 4)
    return joined if np.bincount(joined).max() <= largest else groups
