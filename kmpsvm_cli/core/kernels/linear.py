"""The linear kernel."""

from ..arrays import Floats
from .kernel import Kernel


class Linear(Kernel):
    """k(x, z) = x'z."""

    def matrix(self, X: Floats, Z: Floats) -> Floats:
        return X @ Z.T
