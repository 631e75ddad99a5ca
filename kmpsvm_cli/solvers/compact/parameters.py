"""Training rows, and the parameters that are fitted to them."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ...core.arrays import Floats, Indices
from ...core.kernels import Gaussian

Singles = NDArray[np.float32]
KERNEL = Gaussian(1.0)
BLOCK_ROWS = 256  # A block and its kernel values stay in the processor's cache.
LANES = 16  # Blocks are padded to a multiple of this, so that vectorised loops have no remainder.
BIAS_ROWS = 50_000


@dataclass(frozen=True)
class WeightedRows:
    """Rows of a table as the descent takes them, each with its targets and its weight."""

    X: Floats  # (rows, features), scaled
    targets: Floats  # (rows, outputs): a standardised number, or each class's probability (of two, only the second's)
    weights: Floats  # (rows,)
    numeric: bool
    n_real: int | None = None  # If given, the rows after these are made up from them, and lie in their span.

    def __len__(self) -> int:
        return len(self.X)

    def take(self, rows: Indices) -> "WeightedRows":
        return WeightedRows(self.X[rows], self.targets[rows], self.weights[rows], self.numeric)

    def keep(self, features: Indices) -> "WeightedRows":
        return replace(self, X=self.X[:, features])

    def thinned(self, limit: int) -> "WeightedRows":
        """Return a fixed sample of at most `limit` rows, which weigh about as much as all."""
        if len(self) <= limit:
            return self
        rows = np.random.default_rng(0).choice(len(self), limit, replace=False)
        return WeightedRows(self.X[rows], self.targets[rows], self.weights[rows] * len(self) / limit, self.numeric)

    @cached_property
    def variances(self) -> Floats:
        return self.X.var(axis=0)

    def log_scale(self, sharpness: float) -> float:
        """Return the common log scale at which the features' variances add up to `sharpness`."""
        return float(np.log(sharpness / (self.variances.sum() or 1.0)) / 2)

    @cached_property
    def span(self) -> tuple[Floats, "WeightedRows"]:
        """Orthonormal axes that span the rows, as (axes, features), and the same rows in those coordinates."""
        axes = np.linalg.qr(self.X[: self.n_real].T).Q.T
        return axes, replace(self, X=self.X @ axes.T)

    @cached_property
    def blocks(self) -> tuple[Singles, Singles, Singles]:
        """X, targets and weights as (blocks, columns, rows of a block). The padding has no weight."""
        count = math.ceil(len(self) / BLOCK_ROWS)
        length = LANES * math.ceil(len(self) / (LANES * count))

        def cut(table: Floats) -> Singles:
            padded = np.zeros((count * length, table.shape[1]), np.float32)
            padded[: len(table)] = table
            return np.ascontiguousarray(padded.reshape(count, length, -1).transpose(0, 2, 1))

        return cut(self.X), cut(self.targets), cut(self.weights[:, None])


@dataclass(frozen=True)
class Parameters:
    """The parameters of f(x) = sum_j weights[j] exp(-|scales * (x - centres[j])|^2) + biases."""

    log_scales: Floats  # (features,)
    centres: Floats  # (vectors, features)
    weights: Floats  # (vectors, outputs)
    biases: Floats  # (outputs,)

    @property
    def scales(self) -> Floats:
        return np.exp(self.log_scales)

    def kernel(self, X: Floats) -> Floats:
        return KERNEL.training_matrix(X * self.scales, self.centres * self.scales)

    def outputs(self, X: Floats) -> Floats:
        return self.kernel(X) @ self.weights + self.biases

    def unbiased(self, rows: WeightedRows) -> "Parameters":
        """Shift the biases to a mean error of zero. A robust loss aims nearer to the median of skewed noise."""
        rows = rows.thinned(BIAS_ROWS)
        errors = rows.targets - self.outputs(rows.X)
        return replace(self, biases=self.biases + np.average(errors, axis=0, weights=rows.weights))

    def flat(self) -> Floats:
        return np.concatenate([self.log_scales, self.centres.ravel(), self.weights.ravel(), self.biases])

    def viewing(self, flat: Floats) -> "Parameters":
        """Return parameters of these shapes that share their memory with `flat`."""
        features, outputs = len(self.log_scales), len(self.biases)
        end = features + self.centres.size
        centres, weights = flat[features:end].reshape(-1, features), flat[end:-outputs].reshape(-1, outputs)
        return Parameters(flat[:features], centres, weights, flat[-outputs:])
