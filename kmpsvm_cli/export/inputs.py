"""What a model does with each of its inputs. A reading is a value as given; a position is what the kernel sees."""

from dataclasses import dataclass

import numpy as np

from ..core.arrays import Floats
from ..core.encoding import CategoryColumn, NumberColumn
from ..core.scaling import Transform
from ..core.table_model import ModelError
from .kernels import TERMS


@dataclass(frozen=True)
class Number:
    """Its position rises with its reading along straight segments, and is then clipped to [low, high].

    A reading belongs to the last segment that starts at or below it, or else to the first.
    """

    place: int  # among the model's inputs
    column: NumberColumn
    starts: Floats  # (segments,) readings
    levels: Floats  # (segments,) the positions there
    slopes: Floats  # (segments,)
    low: float  # infinite if the model does not clip
    high: float
    centres: Floats  # (vectors,) positions
    familiar: tuple[float, float]  # Readings outside this range are unfamiliar.

    @property
    def flat(self) -> bool:
        return not self.slopes.any()

    @property
    def fill(self) -> float:
        return float(self.positions(np.array(self.column.fill)))

    def segments_of(self, readings: Floats) -> np.ndarray:
        return np.searchsorted(self.starts[1:], readings, side="right")

    def positions(self, readings: Floats) -> Floats:
        k = self.segments_of(readings)
        return np.clip(self.levels[k] + (readings - self.starts[k]) * self.slopes[k], self.low, self.high)

    def readings(self, positions: Floats) -> Floats:
        """The inverse of `positions`, without the clipping."""
        if self.flat:
            return np.full(np.shape(positions), self.column.fill)
        k = np.searchsorted(self.levels[1:], positions, side="right")
        return self.starts[k] + (positions - self.levels[k]) / self.slopes[k]

    def segments(self, real: type[np.floating]) -> Floats:
        """(segments, 3): start, level and slope. Each level allows for its start's rounding, which may be large."""
        starts = self.starts.astype(real).astype(float)
        return np.column_stack([starts, self.levels + (starts - self.starts) * self.slopes, self.slopes])


@dataclass(frozen=True)
class Category:
    """Its reading is a level: the index of a category, or the number of categories for one never seen."""

    place: int
    column: CategoryColumn
    points: Floats  # (levels + 1, features) the positions of each level
    centres: Floats  # (vectors, features)

    @property
    def n_levels(self) -> int:
        return len(self.column.categories)

    @property
    def fill(self) -> int:
        return self.column.categories.index(self.column.fill)

    def levels_of(self, readings: np.ndarray) -> np.ndarray:
        known = (readings >= 0) & (readings < self.n_levels)
        return np.select([known, np.isfinite(readings)], [readings, self.n_levels], self.fill).astype(int)

    def sums(self, term: str) -> Floats:
        """(levels + 1, vectors): what each level adds to each vector's sum of terms."""
        return np.array([TERMS[term](point, self.centres).sum(axis=1) for point in self.points])


def number_input(
    place: int, column: NumberColumn, transform: Transform, feature: int, centres: Floats, margin: float
) -> Number:
    offset, factor = transform.offsets[feature], transform.factors[feature]
    if not factor:
        return flat_input(place, column, centres)
    if factor < 0:  # No kernel can tell if a feature and its centres both change sign.
        factor, centres = -factor, -centres

    least, most, familiar = -np.inf, np.inf, (-np.inf, np.inf)
    if transform.limits is not None:
        least, most = transform.limits[:, feature]
        familiar = (least - margin * (most - least), most + margin * (most - least))

    if bend := transform.bends.get(feature):
        if np.any(np.diff(bend.levels) <= 0):
            raise ModelError(f"the map of {column.name!r} does not rise everywhere, so it cannot be exported")
        starts, bent, slopes = bend.knots[:-1], bend.levels[:-1], np.diff(bend.levels) / np.diff(bend.knots)
        least, most = np.interp([least, most], bend.knots, bend.levels)
    else:
        starts = bent = np.clip([offset], least, most)
        slopes = np.ones(1)
    low, high = (least - offset) * factor, (most - offset) * factor
    return Number(place, column, starts, (bent - offset) * factor, slopes * factor, low, high, centres, familiar)


def flat_input(place: int, column: NumberColumn, centres: Floats) -> Number:
    """One whose position is always 0."""
    return Number(place, column, np.zeros(1), np.zeros(1), np.zeros(1), 0.0, 0.0, centres, (-np.inf, np.inf))
