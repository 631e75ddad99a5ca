"""What every method returns: a path of models, one for each requested size."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

import numpy as np
from scipy.linalg import solve_triangular

from .kernel import Floats, Indices, gaussian_kernel, row_blocks

PREDICTION_ENTRIES = 2**20


class Stop(StrEnum):
    SIZE = "size reached"
    RANK = "no independent candidate left"
    ROWS = "no distinct row left"
    TRACE = "remaining trace within tolerance"
    CONVERGED = "converged"
    ROUNDS = "round limit reached"


@dataclass(frozen=True)
class KernelPath:
    """Expansions f_s(x) = sum_j weights[j, s] exp(-gamma |x - centres[j]|^2) + biases[s] over one pool of centres."""

    centres: Floats  # (pool, features)
    weights: Floats  # (pool, sizes)
    biases: Floats  # (sizes,)
    gamma: float
    stop: str = Stop.SIZE
    used: Indices | None = None  # (sizes,); by default each model's count of non-zero weights

    @property
    def n_used(self) -> Indices:
        return np.count_nonzero(self.weights, axis=0) if self.used is None else self.used

    def decisions(self, X: Floats) -> Floats:
        """Every model's value on every row, (len(X), sizes)."""
        values = np.empty((len(X), len(self.biases)))
        for rows in row_blocks(len(X), len(self.centres) + X.shape[1], PREDICTION_ENTRIES):
            values[rows] = gaussian_kernel(X[rows], self.centres, self.gamma) @ self.weights + self.biases
        return values


@dataclass(frozen=True)
class LinearPath:
    """Models f_s(x) = x'weights[:, s] + biases[s], whose size is the number of features that they keep."""

    weights: Floats  # (features, sizes)
    biases: Floats  # (sizes,)
    stop: str = Stop.CONVERGED

    @property
    def n_used(self) -> Indices:
        return np.count_nonzero(self.weights, axis=0)

    def decisions(self, X: Floats) -> Floats:
        return X @ self.weights + self.biases


def prefix_solutions(triangle: Floats, right_side: Floats, lengths: Indices) -> Floats:
    """Column s solves the leading lengths[s] equations of an upper triangular system, and is zero below them."""
    return solve_triangular(triangle, right_side[:, None] * (np.arange(len(right_side))[:, None] < lengths))


def pooled_path(X: Floats, models: Sequence[tuple[Indices, Floats, float]], gamma: float, stop: str) -> KernelPath:
    """One path from models given as (training rows, their weights, bias)."""
    pool = np.unique(np.concatenate([rows for rows, _, _ in models]))
    weights = np.zeros((len(pool), len(models)))
    for position, (rows, values, _) in enumerate(models):
        weights[np.searchsorted(pool, rows), position] = values
    biases = np.array([bias for _, _, bias in models])
    return KernelPath(X[pool], weights, biases, gamma, stop, np.array([len(rows) for rows, _, _ in models]))
