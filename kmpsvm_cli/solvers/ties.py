"""Choices that rounding must not decide.

The last digits of a kernel value or a sum depend on the processor. A greedy method that chooses by them takes another
row, and ends with another model. So values that are nearly equal count as equal, and their order decides.
"""

import numpy as np

from ..core.arrays import Floats

# Values tie when they are within this share of their scale. It lies far above rounding, since a value that falls
# within rounding of the share's own edge is again decided by the processor.
TIE = 1e-9


def first_largest(values: Floats, tolerance: float | None = None) -> int:
    """The lowest position among the values that tie with the largest. By default the largest is their scale."""
    largest = values.max()
    return int(np.argmax(values >= largest - (TIE * abs(largest) if tolerance is None else tolerance)))
