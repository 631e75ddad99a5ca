"""The grid of whole numbers on which positions and centres lie: as fine as it can be without any overflow."""

from dataclasses import dataclass

import numpy as np

from ...core.table_model import ModelError
from ..expansion import Expansion
from ..inputs import Number

INT16_MAX, UINT32_MAX, BYTE_MAX = 2**15 - 1, 2**32 - 1, 255
HALVINGS = 15  # A kernel value has this many bits, so it is 0 from here on.
MOST_BITS, FEWEST_BITS = 27, 3


@dataclass(frozen=True)
class Grid:
    """A sum of terms of 2^bits halves the kernel's value."""

    bits: int
    per_unit: float  # grid points in a kernel width
    reach: float  # A position further than this from every centre makes no difference. In kernel widths.

    def span(self, number: Number) -> tuple[float, float]:
        """The positions that matter."""
        least, most = number.centres.min() - self.reach, number.centres.max() + self.reach
        return float(np.clip(least, number.low, number.high)), float(np.clip(most, number.low, number.high))


def choose_grid(expansion: Expansion) -> Grid:
    kernel = expansion.kernel
    if not kernel.decays:
        raise ModelError("int8 needs a Gaussian or Laplacian kernel, whose values lie between 0 and 1; use float")
    if kernel.term != "square" and expansion.categories:
        raise ModelError("int8 takes categories only with the Gaussian kernel; use float")

    power = 0.5 if kernel.term == "square" else 1.0
    reach = max((HALVINGS * np.log(2)) ** power, 1.05 * np.sqrt(expansion.farthest or 0.0))
    for bits in range(MOST_BITS, FEWEST_BITS - 1, -1):
        grid = Grid(bits, (2**bits / np.log(2)) ** power, reach)
        # The margin is for rounding: a centre moves by up to a step, which is 1/255 of the range, and one point.
        differences = _largest_differences(expansion, grid) * grid.per_unit * 1.01 + 2
        if differences.max() <= INT16_MAX and np.sum(differences**2) <= UINT32_MAX - 2**bits:
            return grid
    raise ModelError("its vectors lie too many kernel widths apart for int8; use float")


def _largest_differences(expansion: Expansion, grid: Grid) -> np.ndarray:
    """For each input, the most that any position can differ from any centre, and any centre from another."""
    differences = []
    for number in expansion.numbers:
        (low, high), least, most = grid.span(number), number.centres.min(), number.centres.max()
        differences.append(max(high - least, most - low, most - least))
    return np.array(differences + [np.sqrt(category.sums("square").max()) for category in expansion.categories])


def to_bytes(points: np.ndarray) -> tuple[np.ndarray, int]:
    """Grid points from 0 up, as bytes and the step that they are multiplied by."""
    step = max(1, int(np.ceil(points.max() / BYTE_MAX)))
    return np.rint(points / step).astype(np.uint8), step
