"""The full LS-SVM, with a bias, and its exact leave-one-out residuals."""

import numpy as np
from scipy.linalg.lapack import dposv

from ...core.arrays import Floats, row_blocks
from ...core.kernels import Kernel
from ...core.path import KernelPath
from ..candidates import distinct_rows
from ..ridge import ridge_of
from .shifted_inverses import Inverses, shifted_inverses


def solve_dual(matrix: Floats, y: Floats, C: float) -> tuple[Floats, float]:
    """Weights and bias with (K + I/C) a + b = y and sum(a) = 0. Overwrites `matrix`."""
    matrix.flat[:: len(y) + 1] += ridge_of(C, matrix)
    _, solutions, failed = dposv(matrix.T, np.array([y, np.ones(len(y))]).T, lower=True, overwrite_a=True)
    if failed:
        raise np.linalg.LinAlgError("the kernel matrix is not positive definite")
    from_labels, from_ones = solutions.T
    bias = from_labels.sum() / from_ones.sum()
    return from_labels - bias * from_ones, bias


def fit_lssvm(X: Floats, y: Floats, kernel: Kernel, C: float) -> KernelPath:
    weights, bias = solve_dual(kernel.square(X), y, C)
    return KernelPath(X, weights[:, None], np.array([bias]), kernel, used=np.array([len(X)]))


def lssvm_loo_residuals(X: Floats, y: Floats, kernel: Kernel, Cs: Floats) -> Floats:
    """y_i less the prediction of the model fitted without row i, (rows, len(Cs)), from one reduction of K.

    With G = (K + I/C)^-1 and w = G 1, the residual is a_i / (G_ii - w_i^2 / sum(w)). Equal rows are stored once: G
    multiplies what differs among them by C, and acts on their means as it does for K weighted by their numbers.
    """
    first, group = distinct_rows(X)
    counts = np.bincount(group)
    roots, means = np.sqrt(counts), np.bincount(group, y) / counts
    ridges = ridge_of(Cs, kernel.diagonal(X).sum(keepdims=True)[None])
    diagonals, products = _weighted_inverses(X[first], roots, kernel, np.array([roots * means, roots]), ridges)
    diagonals = ((diagonals + (counts[:, None] - 1) / ridges) / counts[:, None])[group]
    from_labels, from_ones = (products / roots[:, None])[:, group]
    from_labels += (y - means[group])[:, None] / ridges
    total = from_ones.sum(axis=0)
    weights = from_labels - from_labels.sum(axis=0) / total * from_ones
    return weights / (diagonals - from_ones**2 / total)


def _weighted_inverses(X: Floats, roots: Floats, kernel: Kernel, vectors: Floats, ridges: Floats) -> Inverses:
    """For the matrix roots_i K_ij roots_j. A narrow kernel leaves many rows alone, and those need only a division."""
    matrix = kernel.square(X)
    matrix *= roots
    matrix *= roots[:, None]
    own = matrix.diagonal().copy()
    np.fill_diagonal(matrix, 0.0)
    others = np.concatenate([np.abs(matrix[rows]).sum(axis=1) for rows in row_blocks(*matrix.shape)])
    np.fill_diagonal(matrix, own)
    linked = np.flatnonzero(others > np.finfo(float).eps * own)
    if len(linked) < len(X):
        matrix = matrix[np.ix_(linked, linked)]

    diagonals = 1 / (np.maximum(own, 0)[:, None] + ridges)
    products = vectors[:, :, None] * diagonals
    diagonals[linked], products[:, linked] = shifted_inverses(matrix, vectors[:, linked], ridges)
    return diagonals, products
