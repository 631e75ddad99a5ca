"""What a model does to its inputs before the kernel sees them."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from .arrays import Floats, Indices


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
        """Each feature times a further number, such as a learnt width, or 0 to drop it."""
        factors = self.factors * multipliers
        return replace(self, factors=factors, bends={j: bend for j, bend in self.bends.items() if factors[j]})

    def apply(self, X: Floats) -> Floats:
        values = np.array(X, dtype=float) if self.limits is None else np.clip(X, *self.limits)
        for feature, bend in self.bends.items():
            values[:, feature] = np.interp(values[:, feature], bend.knots, bend.levels)
        values -= self.offsets
        values[..., self.factors == 0] = 0.0
        values *= self.factors
        return values
