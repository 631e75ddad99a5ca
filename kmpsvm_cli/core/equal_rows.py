"""Finding the rows of an array that are equal."""

import numpy as np

from .arrays import Floats, Indices


def row_patterns(X: Floats) -> Indices:
    """Return a number for each row, which equal rows share. The numbers count from 0 in order of first appearance."""
    numbers: dict[bytes, int] = {}
    rows = X + 0.0  # This turns -0.0 into 0.0, which is equal to it but has other bytes.
    return np.array([numbers.setdefault(row.tobytes(), len(numbers)) for row in rows], dtype=np.intp)
