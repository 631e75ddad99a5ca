"""One model with a width for each feature: what kmp-compact fits, a model file holds and export writes."""

from dataclasses import dataclass

import numpy as np

from .kernel import Floats, row_blocks


@dataclass(frozen=True)
class Expansion:
    """f(x) = sum_j weights[j] exp(-|(x - offsets) * factors - centres[j]|^2) + biases."""

    offsets: Floats  # (features,)
    factors: Floats  # (features,)
    centres: Floats  # (vectors, features)
    weights: Floats  # (vectors, outputs)
    biases: Floats  # (outputs,)

    def outputs(self, X: Floats) -> Floats:
        """(len(X), outputs), computed in blocks that stay in cache."""
        values = np.empty((len(X), len(self.biases)))
        centre_norms = np.einsum("ij,ij->i", self.centres, self.centres)
        for rows in row_blocks(len(X), X.shape[1] + len(self.centres), 2**15):
            scaled = X[rows] - self.offsets
            scaled *= self.factors
            exponents = 2 * (scaled @ self.centres.T) - centre_norms - np.einsum("ij,ij->i", scaled, scaled)[:, None]
            values[rows] = np.exp(np.minimum(exponents, 0.0)) @ self.weights + self.biases
        return values
