"""The LS-SVM with a bias, which is equation 7 of the KMP paper: (K + I/C) a + b = y and sum(a) = 0.

It is fitted on all rows or on the leading rows of an order, and its leave-one-out residuals have a closed form.
`y` is one target, or a column for each class. The results then have a last axis for the class.
"""

from collections.abc import Sequence

import numpy as np
from scipy.linalg import solve_triangular
from scipy.linalg.lapack import dposv

from ...core.arrays import Floats, Indices, row_blocks
from ...core.kernels import Kernel
from ...core.path import KernelPath, Stop
from ...core.ties import TIE
from ..candidates import distinct_rows
from ..ridge import back_substitute, nested_cholesky, prefixes, ridge_of
from .shifted_inverses import Inverses, shifted_inverses

SOUND_BITS = 41  # This many bits of the largest weight, or about 12 digits, are free of rounding errors.
NOT_DEFINITE = "the kernel matrix is not positive definite"


def solve_dual(matrix: Floats, y: Floats, C: float | Floats) -> tuple[Floats, Floats]:
    """Return the weights and the bias for this kernel matrix, which is overwritten. C may differ from row to row."""
    matrix.flat[:: len(y) + 1] += ridge_of(C, matrix.trace())
    _, solutions, failed = dposv(matrix.T, np.column_stack([np.ones(len(y)), y]), lower=True, overwrite_a=True)
    if failed:
        raise np.linalg.LinAlgError(NOT_DEFINITE)
    weights, biases = weights_and_biases(solutions)
    return weights.reshape(y.shape), biases.reshape(y.shape[1:])


def weights_and_biases(solutions: Floats) -> tuple[Floats, Floats]:
    """From the columns [w, u] = (K + I/C)^-1 [1, y], return a = u - b w and b = sum(u) / sum(w)."""
    sums = solutions.sum(axis=0)
    biases = sums[1:] / sums[0]
    return np.ascontiguousarray(solutions[:, 1:] - solutions[:, :1] * biases), biases


def _sums_by_group(values: Floats, group: Indices) -> Floats:
    sums = np.zeros((group.max() + 1, *values.shape[1:]))
    np.add.at(sums, group, values)
    return sums


def fit_lssvm(X: Floats, y: Floats, kernel: Kernel, Cs: Floats) -> list[KernelPath]:
    """Return a path for each C. Equal rows are one vector, with their mean target and with C times their number."""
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
    """For each size, fit the LS-SVM on that many leading rows of `order` alone. Equal rows become one vector."""
    lengths = np.minimum(sizes, len(order))
    triangle = nested_cholesky(matrix[np.ix_(order, order)], C)
    whitened = solve_triangular(triangle, np.column_stack([np.ones(len(order)), y[order]]), trans="T")
    ones, targets = whitened[:, :1], whitened[:, 1:]
    biases = (np.cumsum(ones * targets, axis=0) / np.cumsum(ones**2, axis=0))[lengths - 1]
    weights = back_substitute(triangle, prefixes(targets, lengths) - prefixes(ones, lengths) * biases)
    biases[np.abs(biases) < TIE * np.abs(y).max(axis=0)] = 0.0

    first, group = distinct_rows(X[order])
    rows, used = order[first], np.searchsorted(first, lengths)
    shape = len(sizes), *y.shape[1:]
    merged = _merged_weights(weights, group).reshape(-1, *shape)
    stop = Stop.SIZE if len(order) == sizes[-1] else Stop.ROWS
    return KernelPath(X[rows], merged, biases.reshape(shape), kernel, stop, used, rows)


def _merged_weights(weights: Floats, group: Indices) -> Floats:
    """Add up the weights of equal rows, and clear the sums of the digits that only rounding gave them."""
    merged, largest = _sums_by_group(weights, group), np.abs(weights).max(axis=0)
    # Copies with opposite labels can cancel to a model that is zero, to which only rounding would give a sign.
    merged[np.abs(merged) < TIE * largest] = 0.0
    # What is left keeps their rounding errors, which would decide a row that lies midway between two vectors.
    steps = np.ldexp(1.0, np.frexp(largest)[1] - SOUND_BITS)
    return np.rint(merged / steps) * steps


def lssvm_loo_residuals(X: Floats, y: Floats, kernel: Kernel, Cs: Floats) -> Floats:
    """Return y_i less the output of the model that is fitted without row i, as (rows, len(Cs)).

    With G = (K + I/C)^-1 and w = G 1, that residual is a_i / (G_ii - w_i^2 / sum(w)).
    """
    ones_and_targets = np.column_stack([np.ones(len(y)), y])
    ridges = ridge_of(Cs, kernel.diagonal(X).sum())
    diagonals, products = _kernel_inverses(X, kernel, ones_and_targets, ridges)
    w, u = products[:, :1], products[:, 1:]
    biases = u.sum(axis=0) / w.sum(axis=0)
    residuals = (u - biases * w) / (diagonals[:, None] - w**2 / w.sum(axis=0))
    return residuals.transpose(0, 2, 1).reshape(len(y), len(Cs), *y.shape[1:])


def _kernel_inverses(X: Floats, kernel: Kernel, vectors: Floats, ridges: Floats) -> Inverses:
    """Return the diagonal of G = (K + ridge I)^-1 and its product with `vectors`, storing equal rows only once.

    G divides whatever differs among equal rows by the ridge. On their means it acts as the inverse does for the matrix
    of the distinct rows, once each row and column of that is multiplied by the root of its number of copies.
    """
    first, group = distinct_rows(X)
    counts = np.bincount(group)[:, None]
    roots, means = np.sqrt(counts), _sums_by_group(vectors, group) / counts
    matrix = kernel.square(X[first])
    matrix *= roots.T
    matrix *= roots
    of_distinct = _inverses_with_lone_rows(matrix, roots * means, ridges)

    diagonals = (of_distinct.diagonals + (counts - 1) / ridges) / counts
    of_means = of_distinct.products / roots[:, None]
    of_differences = (vectors - means[group])[:, :, None] / ridges
    return Inverses(diagonals[group], of_means[group] + of_differences)


def _inverses_with_lone_rows(matrix: Floats, vectors: Floats, ridges: Floats) -> Inverses:
    """Leave out of the costly reduction the rows that a narrow kernel hardly links to any other. Overwrites `matrix`.

    A row is lone if the square of its links is lost in rounding. They then cannot change the inverse's diagonal, and
    one correction gives their whole effect on its products.
    """
    diagonal = np.maximum(matrix.diagonal(), 0.0)
    np.fill_diagonal(matrix, 0.0)
    links = np.concatenate([np.abs(matrix[rows]).sum(axis=1) for rows in row_blocks(*matrix.shape)])
    is_lone = links <= np.sqrt(np.finfo(float).eps * diagonal * np.minimum(diagonal, ridges.min()))
    lone, linked = np.flatnonzero(is_lone), np.flatnonzero(~is_lone)
    from_lone = matrix[lone]
    if len(lone):
        matrix = matrix[np.ix_(linked, linked)]
    np.fill_diagonal(matrix, diagonal[linked])

    diagonals = 1 / (diagonal[:, None] + ridges)
    right_sides = vectors[:, :, None]
    products = right_sides * diagonals[:, None]
    corrected = right_sides - np.tensordot(from_lone.T, products[lone], 1)
    diagonals[linked], products[linked] = shifted_inverses(matrix, corrected[linked], ridges)
    products[lone] = (right_sides[lone] - np.tensordot(from_lone, products, 1)) * diagonals[lone, None]
    return Inverses(diagonals, products)
