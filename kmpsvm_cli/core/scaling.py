"""What a model does to its inputs before the kernel sees them, and how that is learnt from training rows."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from .arrays import Floats, Indices, row_blocks


@dataclass(frozen=True)
class Bend:
    """Straight lines through the points (knots, levels), and flat beyond the ends. Both are in the feature's units."""

    knots: Floats  # strictly increasing
    levels: Floats


@dataclass(frozen=True)
class Transform:
    """T(x) = (bend(clip(x, lows, highs)) - offsets) * factors. Clipping and bending are optional.

    A factor of 0 marks a feature that is not used: it gives 0, whatever it holds.
    """

    offsets: Floats  # (features,)
    factors: Floats  # (features,)
    limits: Floats | None = None  # (2, features): the lows, then the highs
    bends: Mapping[int, Bend] = field(default_factory=dict)  # by feature

    @classmethod
    def identity(cls, n_features: int) -> "Transform":
        return cls(np.zeros(n_features), np.ones(n_features))

    @property
    def used(self) -> Indices:
        return np.flatnonzero(self.factors)

    def rescaled(self, multipliers: Floats) -> "Transform":
        """Return this transform with each feature multiplied by a further number, which is 0 to drop it."""
        factors = self.factors * multipliers
        return replace(self, factors=factors, bends={j: bend for j, bend in self.bends.items() if factors[j]})

    def after_standardising(self, means: Floats, scales: Floats) -> "Transform":
        """Return the transform of x that gives what this one gives for (x - means) / scales."""
        limits = None if self.limits is None else means + scales * self.limits
        bends = {
            j: Bend(means[j] + scales[j] * bend.knots, means[j] + scales[j] * bend.levels)
            for j, bend in self.bends.items()
        }
        return Transform(means + scales * self.offsets, self.factors / scales, limits, bends)

    def apply(self, X: Floats) -> Floats:
        values = np.array(X, dtype=float) if self.limits is None else np.clip(X, *self.limits)
        for feature, bend in self.bends.items():
            values[:, feature] = np.interp(values[:, feature], bend.knots, bend.levels)
        values -= self.offsets
        values[..., self.factors == 0] = 0.0
        values *= self.factors
        return values


SAMPLE_ROWS = 20_000  # enough to find a feature's bulk
TAIL = 0.025  # the share at each end that lies outside the bulk
WILD = 3.0  # A value is wild this many bulk widths beyond the bulk: about 14 standard deviations, if it is normal.
HEADROOM = 0.25  # of the ordinary values' range, left for new rows
MANY_VALUES = 20


def bulk(X: Floats) -> Floats:
    """Return the lows and the highs, as (2, features), of the range that holds most of each feature's values."""
    return np.array([_bulk(values) for values in X[:: 1 + len(X) // SAMPLE_ROWS].T]).T


def _bulk(values: Floats) -> tuple[float, float]:
    """Return the ends of one feature's bulk.

    Repeats count once, so that a mostly zero feature keeps its tail, and a frequent code such as -999 is still wild.
    """
    distinct, counts = np.unique(values, return_counts=True)
    if len(distinct) >= MANY_VALUES:
        trimmed = max(2, int(TAIL * len(distinct)))
        return distinct[trimmed], distinct[-1 - trimmed]
    commonest = distinct[counts.argmax()]
    others = np.sort(values[values != commonest])
    if not len(others):
        return commonest, commonest
    trimmed = max(min(2, len(others) // 8), int(TAIL * len(others)))
    return min(commonest, others[trimmed]), max(commonest, others[-1 - trimmed])


def clipping_limits(X: Floats) -> Floats:
    """Return the lows and the highs, as (2, features), a little beyond each feature's ordinary values.

    On a side that has wild values the limit lies further out, so that they stay distinct from the ordinary ones.
    """
    bulk_low, bulk_high = bulk(X)
    least, most = X.min(axis=0), X.max(axis=0)
    width = np.where(bulk_high > bulk_low, bulk_high - bulk_low, most - least)
    least_ordinary = X.min(axis=0, where=bulk_low - WILD * width <= X, initial=np.inf)
    most_ordinary = X.max(axis=0, where=bulk_high + WILD * width >= X, initial=-np.inf)
    headroom = HEADROOM * (most_ordinary - least_ordinary)
    room_for_wild = np.maximum(width / 2, headroom)
    below = np.where(least < least_ordinary, room_for_wild, headroom)
    above = np.where(most > most_ordinary, room_for_wild, headroom)
    return np.array([least_ordinary - below, most_ordinary + above])


KNOTS = 9
ROUNDING = 1e-13  # of a value: what a long sum, or printing 15 digits, can leave


def standard_scaling(X: Floats, weights: Floats | None = None) -> Transform:
    """Scale each feature to unit variance, except that one with two values gets unit range.

    Unit variance would put the rows of a rare category very far from all others. A constant column gets the factor 0.
    """
    shares = np.full(len(X), 1 / len(X)) if weights is None else weights / weights.sum()
    low, high, means = X.min(axis=0), X.max(axis=0), shares @ X
    unit = _per_range(low, high)
    variances, two_valued = np.zeros(X.shape[1]), np.ones(X.shape[1], dtype=bool)
    for rows in row_blocks(*X.shape):
        variances += shares[rows] @ ((X[rows] - means) * unit) ** 2  # in units of the range, so it cannot overflow
        two_valued &= ((X[rows] == low) | (X[rows] == high)).all(axis=0)
    return Transform(means, np.where(two_valued, unit, unit * _reciprocal(np.sqrt(variances))))


def robust_scaling(X: Floats, weights: Floats | None = None) -> Transform:
    """Clip the values and then scale them as standard, so that a few wild ones do no harm."""
    limits = clipping_limits(X)
    return replace(standard_scaling(np.clip(X, *limits), weights), limits=limits)


def quantile_scaling(X: Floats, weights: Floats | None = None, blend: float = 0.5) -> Transform:
    """Scale robustly, and also even out skewed features by mixing the share `blend` of its rank into each value."""
    limits = clipping_limits(X)
    sample = np.clip(X[:: 1 + len(X) // SAMPLE_ROWS], *limits)
    found = (_bend(np.sort(values), low, high, blend) for values, low, high in zip(sample.T, *limits, strict=True))
    bends = {feature: bend for feature, bend in enumerate(found) if bend}
    bent = replace(Transform.identity(X.shape[1]), limits=limits, bends=bends).apply(X)
    return replace(standard_scaling(bent, weights), limits=limits, bends=bends)


def _bend(ordered: Floats, low: float, high: float, blend: float) -> Bend | None:
    """Return the bend for one feature's sorted values, or None if it has only two.

    The outer knots are the clipping limits, so the map rises wherever values can lie.
    """
    if np.count_nonzero(np.diff(ordered)) < 2:
        return None
    inner = ordered[np.arange(1, KNOTS - 1) * len(ordered) // (KNOTS - 1)]
    knots = np.unique([low, *inner, high])
    ranks = (np.searchsorted(ordered, knots, "left") + np.searchsorted(ordered, knots, "right")) / (2 * len(ordered))
    spread = (high - low) * np.std((ordered - low) / (high - low))
    evened = ordered[len(ordered) // 2] + (ranks - 0.5) * np.sqrt(12) * spread  # Uniform ranks have variance 1/12.
    return Bend(knots, knots + blend * (evened - knots))


def range_scaling(X: Floats) -> Transform:
    """Scale each feature's range to [-1, 1]."""
    low, high = X.min(axis=0), X.max(axis=0)
    return Transform((low + high) / 2, 2 * _per_range(low, high))


SCALINGS: dict[str, Callable[[Floats], Transform]] = {"standard": standard_scaling, "range": range_scaling}


def _per_range(low: Floats, high: Floats) -> Floats:
    """Return 1 / (high - low), or 0 where only rounding makes them differ, lest that noise become a feature."""
    varies = high - low > ROUNDING * np.maximum(np.abs(low), np.abs(high))
    return np.where(varies, _reciprocal(high - low), 0.0)


def _reciprocal(spread: Floats) -> Floats:
    return np.divide(1.0, spread, out=np.zeros(len(spread)), where=spread > 1e-150)
