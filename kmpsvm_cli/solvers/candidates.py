"""Which training rows may become vectors."""

import numpy as np

from ..core.arrays import Floats, Indices
from ..core.equal_rows import row_patterns


def distinct_rows(X: Floats) -> tuple[Indices, Indices]:
    """Return the first row of each group of equal rows, in order, and every row's position in that list."""
    group = row_patterns(X)
    return np.unique(group, return_index=True)[1], group


def candidate_rows(X: Floats, limit: int | None = None, seed: int = 0) -> Indices:
    """Return the distinct rows, or a seeded sample of `limit` of them. Equal rows would tie exactly."""
    rows = distinct_rows(X)[0]
    if limit is None or limit >= len(rows):
        return rows
    return np.sort(np.random.default_rng(seed).choice(rows, limit, replace=False))
