"""Made-up rows on which to try an export, since a model file holds none of the training rows."""

from functools import lru_cache

import numpy as np

from ..core.arrays import Floats
from ..core.table_model import SLACK
from .expansion import Expansion
from .rows import Rows, made_up_rows

MOST_ROWS, FEWEST_ROWS, MOST_CELLS = 2000, 50, 2**21
NEAR = (0.1, 0.3, 0.6, 1.0)  # from the centres: shares of the training rows' distance, or else kernel widths
FAR = (0.05, 0.3, 1.0, 2.0, 4.0, 12.0)
LARGEST = 1e38  # that a float holds


@lru_cache(maxsize=2)
def likely_rows(expansion: Expansion, seed: int = 0) -> Rows:
    """Like the training rows, as far as the model tells: between the centres, in range, and whole where those were."""
    widths = _widths(expansion)
    if expansion.farthest:
        widths = [np.sqrt(expansion.farthest / SLACK / len(expansion.places))] * len(widths)
    readings = _scatter(expansion, widths, NEAR, 0.5, seed)
    for number in expansion.numbers:
        column = number.column
        values = np.clip(readings[:, number.place], *number.familiar)
        if column.low is not None:
            values = np.clip(values, column.low, column.high)
        readings[:, number.place] = np.rint(values) if column.whole else values
    return made_up_rows(expansion.source, readings)


def searching_rows(expansion: Expansion) -> Rows:
    """Near to and far from every centre, and a row of gaps. A float holds each reading exactly."""
    readings = _scatter(expansion, _widths(expansion), FAR if expansion.kernel.decays else NEAR, 0.0, 0)
    readings[0] = np.nan
    return made_up_rows(expansion.source, readings.astype(np.float32).astype(float))


def _scatter(expansion: Expansion, widths: list[float], radii: tuple[float, ...], blend: float, seed: int) -> Floats:
    """Each row starts at one centre, moves up to `blend` of the way to another, and takes a random step."""
    generator = np.random.default_rng(seed)
    count = int(np.clip(MOST_CELLS // expansion.n_inputs, FEWEST_ROWS, MOST_ROWS))
    own, other = generator.integers(len(expansion.weights), size=(2, count))
    shares = generator.uniform(0, blend, count)
    radius = generator.choice(radii, count)

    readings = np.zeros((count, expansion.n_inputs))
    for number, width in zip(expansion.numbers, widths, strict=True):
        between = number.centres[own] + shares * (number.centres[other] - number.centres[own])
        step = radius * width * generator.standard_normal(count)
        readings[:, number.place] = number.readings(between + step)
    for category in expansion.categories:
        distances = category.sums("square").T[own]
        noise = radius[:, None] * np.ptp(distances, axis=1, keepdims=True) * generator.gumbel(size=distances.shape)
        readings[:, category.place] = np.argmin(distances - noise, axis=1)
    return np.clip(readings, -LARGEST, LARGEST)


def _widths(expansion: Expansion) -> list[float]:
    """Each number's share of the kernel's width. A kernel of products has none, so the centres' spread stands in."""
    count = len(expansion.places)
    if expansion.kernel.decays:
        return [1 / count if expansion.kernel.term == "absolute" else count**-0.5] * len(expansion.numbers)
    return [float(number.centres.std() or np.abs(number.centres).max() or 1.0) for number in expansion.numbers]
