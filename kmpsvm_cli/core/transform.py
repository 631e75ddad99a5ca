"""What a model does to its inputs before the kernel sees them."""

from dataclasses import dataclass

import numpy as np

from .arrays import Floats


@dataclass(frozen=True)
class Transform:
    """T(x) = (x - offsets) * factors. A factor of 0 marks a feature that is not used."""

    offsets: Floats  # (features,)
    factors: Floats  # (features,)

    @classmethod
    def identity(cls, n_features: int) -> "Transform":
        return cls(np.zeros(n_features), np.ones(n_features))

    def apply(self, X: Floats) -> Floats:
        scaled = X - self.offsets
        scaled *= self.factors
        return scaled
