"""The full LS-SVM, with a bias, and its exact leave-one-out residuals."""

import numpy as np
from scipy.linalg import cho_factor, cho_solve

from ...core.arrays import Floats
from ...core.kernels import Kernel
from ...core.path import KernelPath
from ..ridge import ridge_of


def solve_dual(matrix: Floats, y: Floats, C: float) -> tuple[Floats, float]:
    """Weights and bias with (K + I/C) a + b = y and sum(a) = 0. Overwrites `matrix`."""
    matrix[np.diag_indices_from(matrix)] += ridge_of(C, matrix)
    factor = cho_factor(matrix.T, lower=True, overwrite_a=True, check_finite=False)
    from_labels, from_ones = cho_solve(factor, np.column_stack([y, np.ones(len(y))]), check_finite=False).T
    bias = from_labels.sum() / from_ones.sum()
    return from_labels - bias * from_ones, bias


def fit_lssvm(X: Floats, y: Floats, kernel: Kernel, C: float) -> KernelPath:
    weights, bias = solve_dual(kernel.square(X), y, C)
    return KernelPath(X, weights[:, None], np.array([bias]), kernel, used=np.array([len(X)]))


def lssvm_loo_residuals(matrix: Floats, y: Floats, Cs: Floats) -> Floats:
    """y_i less the prediction of the model fitted without row i, (rows, len(Cs)), from one eigendecomposition.

    With G = (K + I/C)^-1 and w = G 1, the residual is a_i / (G_ii - w_i^2 / sum(w)).
    """
    eigenvalues, vectors = np.linalg.eigh(matrix)
    inverse = 1 / (np.maximum(eigenvalues, 0)[:, None] + ridge_of(Cs, matrix))
    from_labels = vectors @ (inverse * (y @ vectors)[:, None])
    from_ones = vectors @ (inverse * vectors.sum(axis=0)[:, None])
    total = from_ones.sum(axis=0)
    weights = from_labels - from_labels.sum(axis=0) / total * from_ones
    return weights / (np.square(vectors, out=vectors) @ inverse - from_ones**2 / total)
