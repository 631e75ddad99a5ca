"""The Laplacian kernel."""

from scipy.spatial.distance import cdist

from ..arrays import Floats
from .kernel import DecayingKernel


class Laplacian(DecayingKernel):
    """k(x, z) = exp(-gamma sum_d |x_d - z_d|)."""

    def exponents(self, X: Floats, Z: Floats) -> Floats:
        distances = cdist(X, Z, "cityblock")
        distances *= -self.gamma
        return distances
