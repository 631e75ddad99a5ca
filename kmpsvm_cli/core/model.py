"""The one form of fitted model."""

from dataclasses import dataclass

import numpy as np

from .arrays import CACHED_ENTRIES, Floats, row_blocks
from .kernels import Kernel
from .transform import Transform

FEWEST_BLOCK_ROWS = 256  # Fewer would not repay the work that each block does on the centres.


@dataclass(frozen=True)
class Model:
    """f(x) = sum_j weights[j] k(T(x), centres[j]) + biases. A `Problem` says what the outputs mean."""

    kernel: Kernel
    centres: Floats  # (vectors, features), already transformed
    weights: Floats  # (vectors, outputs)
    biases: Floats  # (outputs,)
    transform: Transform

    @classmethod
    def plain(cls, kernel: Kernel, centres: Floats, weights: Floats, biases: Floats) -> "Model":
        """A model of X as given."""
        return cls(kernel, centres, weights, biases, Transform.identity(centres.shape[1]))

    def outputs(self, X: Floats) -> Floats:
        """(len(X), outputs), computed in blocks so that memory does not grow with rows times vectors."""
        values = np.empty((len(X), len(self.biases)))
        width = len(self.centres) + X.shape[1]
        for rows in row_blocks(len(X), width, max(CACHED_ENTRIES // 2, FEWEST_BLOCK_ROWS * width)):
            values[rows] = self.kernel.matrix(self.transform.apply(X[rows]), self.centres) @ self.weights + self.biases
        return values
