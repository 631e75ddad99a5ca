"""Which training rows may become vectors, and how to choose among those that tie.

The last digits of a kernel value or a sum depend on the processor. A greedy method that chooses by them takes another
row, and ends with another model. So values that are nearly equal count as equal, and their order decides.
"""

import numpy as np

from ..core.arrays import Floats, Indices

# Values tie when they are within this share of their scale. It lies far above rounding, since a value that falls
# within rounding of the share's own edge is again decided by the processor.
TIE = 1e-9


def distinct_rows(X: Floats) -> tuple[Indices, Indices]:
    """Return the first row of each group of equal rows, in order, and every row's position in that list."""
    positions: dict[bytes, int] = {}
    # Adding zero turns -0.0 into 0.0.
    group = np.array([positions.setdefault(row.tobytes(), len(positions)) for row in X + 0.0])
    return np.unique(group, return_index=True)[1], group


def candidate_rows(X: Floats, limit: int | None = None, seed: int = 0) -> Indices:
    """Return the distinct rows, or a seeded sample of `limit` of them. Equal rows would tie exactly."""
    rows = distinct_rows(X)[0]
    if limit is None or limit >= len(rows):
        return rows
    return np.sort(np.random.default_rng(seed).choice(rows, limit, replace=False))


def first_largest(values: Floats, tolerance: float | None = None) -> int:
    """Return the lowest position among the values that tie with the largest, by default within `TIE` of it."""
    largest = values.max()
    return int(np.argmax(values >= largest - (TIE * abs(largest) if tolerance is None else tolerance)))
