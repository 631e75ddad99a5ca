"""The LS-SVM, with a bias: on all rows, on the leading rows of an order, and its exact leave-one-out residuals.

`y` is one target, or a column for each class. The results then have a last axis for the class.
"""

from collections.abc import Sequence

import numpy as np
from scipy.linalg import solve_triangular
from scipy.linalg.lapack import dposv

from ...core.arrays import Floats, Indices, row_blocks
from ...core.kernels import Kernel
from ...core.path import KernelPath, Stop
from ..candidates import TIE, distinct_rows
from ..ridge import back_substitute, nested_cholesky, prefixes, ridge_of
from .shifted_inverses import Inverses, shifted_inverses

SOUND_BITS = 41  # of the largest weight, which is about 12 digits


def solve_dual(matrix: Floats, y: Floats, C: float | Floats) -> tuple[Floats, Floats]:
    """Weights and bias with (K + I/C) a + b = y and sum(a) = 0. Each row may have its own C. Overwrites `matrix`."""
    matrix.flat[:: len(y) + 1] += ridge_of(C, matrix.trace())
    _, solutions, failed = dposv(matrix.T, np.column_stack([np.ones(len(y)), y]), lower=True, overwrite_a=True)
    if failed:
        raise np.linalg.LinAlgError("the kernel matrix is not positive definite")
    sums = solutions.sum(axis=0)
    biases = sums[1:] / sums[0]
    weights = solutions[:, 1:] - solutions[:, :1] * biases
    return np.ascontiguousarray(weights).reshape(y.shape), biases.reshape(y.shape[1:])


def _sums_by_group(values: Floats, group: Indices) -> Floats:
    sums = np.zeros((group.max() + 1, *values.shape[1:]))
    np.add.at(sums, group, values)
    return sums


def fit_lssvm(X: Floats, y: Floats, kernel: Kernel, Cs: Floats) -> list[KernelPath]:
    """One path for each C. Equal rows are one vector, with their mean target and with C times their number."""
    rows, group = distinct_rows(X)
    centres, counts = X[rows], np.bincount(group)
    matrix, means = kernel.square(centres), (_sums_by_group(y, group).T / counts).T
    paths = []
    for C in Cs:
        weights, bias = solve_dual(matrix.copy() if len(Cs) > 1 else matrix, means, C * counts)
        paths.append(KernelPath(centres, weights[:, None], bias[None], kernel, used=np.array([len(rows)]), rows=rows))
    return paths


def nested_lssvms(
    X: Floats, y: Floats, matrix: Floats, order: Indices, kernel: Kernel, C: float, sizes: Sequence[int]
) -> KernelPath:
    """For each size, the LS-SVM on that many leading rows of `order` alone. Equal rows become one vector."""
    lengths = np.minimum(sizes, len(order))
    triangle = nested_cholesky(matrix[np.ix_(order, order)], C)
    whitened = solve_triangular(triangle, np.column_stack([np.ones(len(order)), y[order]]), trans="T")
    ones, targets = whitened[:, :1], whitened[:, 1:]
    biases = (np.cumsum(ones * targets, axis=0) / np.cumsum(ones**2, axis=0))[lengths - 1]
    weights = back_substitute(triangle, prefixes(targets, lengths) - prefixes(ones, lengths) * biases)

    first, group = distinct_rows(X[order])
    shape, rows = (len(sizes), *y.shape[1:]), order[first]
    merged, used = _sums_by_group(weights, group), np.searchsorted(first, lengths)
    # Copies with opposite labels can cancel to a model that is zero, to which only rounding would give a sign.
    largest = np.abs(weights).max(axis=0)
    merged[np.abs(merged) < TIE * largest] = 0.0
    # What is left keeps their rounding errors, which would decide a row that lies midway between two vectors.
    steps = np.ldexp(1.0, np.frexp(largest)[1] - SOUND_BITS)
    merged = np.rint(merged / steps) * steps
    biases[np.abs(biases) < TIE * np.abs(y).max(axis=0)] = 0.0
    stop = Stop.SIZE if len(order) == sizes[-1] else Stop.ROWS
    return KernelPath(X[rows], merged.reshape(-1, *shape), biases.reshape(shape), kernel, stop, used, rows)


def lssvm_loo_residuals(X: Floats, y: Floats, kernel: Kernel, Cs: Floats) -> Floats:
    """y_i less the prediction of the model fitted without row i, (rows, len(Cs)), from one reduction of K.

    With G = (K + I/C)^-1 and w = G 1, the residual is a_i / (G_ii - w_i^2 / sum(w)). Equal rows are stored once: G
    multiplies what differs among them by C, and acts on their means as it does for K weighted by their numbers.
    """
    first, group = distinct_rows(X)
    counts, targets = np.bincount(group), y.reshape(len(y), -1)
    roots, means = np.sqrt(counts), _sums_by_group(targets, group).T / counts
    ridges = ridge_of(Cs, kernel.diagonal(X).sum())
    diagonals, products = _weighted_inverses(X[first], roots, kernel, np.vstack([roots, roots * means]), ridges)
    diagonals = ((diagonals + (counts[:, None] - 1) / ridges) / counts[:, None])[group]
    products = (products / roots[:, None])[:, group]
    from_ones, from_labels = products[0], products[1:] + (targets.T - means[:, group])[:, :, None] / ridges
    total = from_ones.sum(axis=0)
    weights = from_labels - from_labels.sum(axis=1, keepdims=True) / total * from_ones
    residuals = weights / (diagonals - from_ones**2 / total)
    return np.moveaxis(residuals, 0, -1).reshape(len(y), len(Cs), *y.shape[1:])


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
