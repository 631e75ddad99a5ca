"""Names for arrays, and working through them in blocks."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]

CACHED_ENTRIES = 2**17


def row_blocks(n_rows: int, width: int, entries: int = CACHED_ENTRIES) -> Iterator[slice]:
    """Return slices that cut an (n_rows, width) matrix into pieces of about `entries` numbers."""
    step = max(1, entries // max(1, width))
    return (slice(start, start + step) for start in range(0, n_rows, step))
