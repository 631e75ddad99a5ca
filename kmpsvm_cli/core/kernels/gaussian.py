"""The Gaussian kernel, which the paper uses."""

import numpy as np

from ..arrays import Floats
from .kernel import DecayingKernel


class Gaussian(DecayingKernel):
    """k(x, z) = exp(-gamma |x - z|^2)."""

    def exponents(self, X: Floats, Z: Floats) -> Floats:
        origin = Z.mean(axis=0) if len(Z) else 0.0  # Centring keeps the expanded square from cancelling.
        X, Z = X - origin, Z - origin
        left = np.column_stack([X, np.einsum("ij,ij->i", X, X), np.ones(len(X))])
        right = self.gamma * np.column_stack([2 * Z, -np.ones(len(Z)), -np.einsum("ij,ij->i", Z, Z)])
        return left @ right.T
