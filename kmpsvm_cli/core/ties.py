"""Choosing the best of several values, so that rounding never decides.

The last digits of a kernel value or a sum depend on the processor. A method that chooses by them takes another row or
another setting, and ends with another model. So values that are nearly equal count as equal, and their order decides.
"""

import numpy as np

from .arrays import Floats

# Values tie when they are within this share of their scale. It lies far above rounding, since a value that falls
# within rounding of the share's own edge is again decided by the processor.
TIE = 1e-9


def ties_with_largest(values: Floats, tolerance: float | None = None) -> np.ndarray:
    """Whether each value ties with the largest, by default by lying within `TIE` of it."""
    largest = values.max()
    return values >= largest - (TIE * abs(largest) if tolerance is None else tolerance)


def first_largest(values: Floats, tolerance: float | None = None) -> int:
    """The lowest position among the values that tie with the largest."""
    return int(np.argmax(ties_with_largest(values, tolerance)))
