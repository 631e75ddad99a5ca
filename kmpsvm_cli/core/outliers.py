"""Where each feature's ordinary values end, so that a few wild ones cannot set its scale."""

import numpy as np

from .arrays import Floats

SAMPLE_ROWS = 20_000  # enough to find a feature's bulk
TAIL = 0.025  # the share at each end that lies outside the bulk
WILD = 3.0  # A value is wild this many bulk widths beyond the bulk: about 14 standard deviations, if it is normal.
HEADROOM = 0.25  # of the ordinary values' range, left for new rows
MANY_VALUES = 20


def bulk(X: Floats) -> Floats:
    """(2, features): the ends of the range that holds most of each feature's values."""
    return np.array([_bulk(values) for values in X[:: 1 + len(X) // SAMPLE_ROWS].T]).T


def _bulk(values: Floats) -> tuple[float, float]:
    """Repeats count once, so that a mostly zero feature keeps its tail, and a frequent code like -999 is still wild."""
    distinct, counts = np.unique(values, return_counts=True)
    if len(distinct) >= MANY_VALUES:
        trimmed = max(2, int(TAIL * len(distinct)))
        return distinct[trimmed], distinct[-1 - trimmed]
    commonest = distinct[counts.argmax()]
    others = np.sort(values[values != commonest])
    if not len(others):
        return commonest, commonest
    trimmed = max(min(2, len(others) // 8), int(TAIL * len(others)))
    return min(commonest, others[trimmed]), max(commonest, others[-1 - trimmed])


def clipping_limits(X: Floats) -> Floats:
    """(2, features): a little beyond the ordinary values. Wild ones land further out, to stay distinct."""
    (bulk_low, bulk_high), least, most = bulk(X), X.min(axis=0), X.max(axis=0)
    width = np.where(bulk_high > bulk_low, bulk_high - bulk_low, most - least)
    low = X.min(axis=0, where=bulk_low - WILD * width <= X, initial=np.inf)
    high = X.max(axis=0, where=bulk_high + WILD * width >= X, initial=-np.inf)
    headroom = HEADROOM * (high - low)
    below, above = (np.where(wild, np.maximum(width / 2, headroom), headroom) for wild in (least < low, most > high))
    return np.array([low - below, high + above])
