"""Choosing the best of several values, so that rounding never decides.

The last digits of a kernel value or a sum depend on the processor. A method that chooses by them takes another row or
another setting, and ends with another model. So values that are nearly equal count as equal, and their order decides.
"""

import numpy as np

from .arrays import Floats

# Values tie when they are within this share of their scale. The processor still decides for a value that lies within
# rounding of that limit, so the share is far larger than rounding, which makes such values very rare.
TIE = 1e-9


def ties_with_largest(values: Floats, tolerance: float | None = None) -> np.ndarray:
    """Return whether each value ties with the largest.

    It does if it is within `tolerance` of it. By default that is the share `TIE` of the largest value's size.
    """
    largest = values.max()
    return values >= largest - (TIE * abs(largest) if tolerance is None else tolerance)


def first_largest(values: Floats, tolerance: float | None = None) -> int:
    """Return the lowest position among the values that tie with the largest."""
    return int(np.argmax(ties_with_largest(values, tolerance)))
