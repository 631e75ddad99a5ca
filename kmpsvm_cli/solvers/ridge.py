"""Ridge regression with a free bias on a fixed set of features F: the least |w|^2 + C |y - F w - b|^2.

`y` is one target, or a column for each class. The results then have a last axis for the class.
"""

import numpy as np
from scipy.linalg import cholesky, solve_triangular, svd

from ..core.arrays import Floats, Indices


def ridge_of(C: float | Floats, trace: float | Floats) -> Floats:
    """Return 1 / C, or more if rounding in a Gram matrix of this trace would drown it, as with an unbounded kernel."""
    return np.maximum(1 / C, 4 * np.finfo(float).eps * trace)


def prefixes(values: Floats, lengths: Indices) -> Floats:
    """Return a matrix whose column s has the first lengths[s] of the values, and zeros below them."""
    return np.einsum("i...,is->is...", values, np.arange(len(values))[:, None] < lengths)


def back_substitute(triangle: Floats, right_sides: Floats) -> Floats:
    """Solve an upper triangular system for right sides with any number of axes."""
    flat = right_sides.reshape(len(triangle), np.prod(right_sides.shape[1:], dtype=int))
    return solve_triangular(triangle, flat, check_finite=False).reshape(right_sides.shape)


def prefix_solutions(triangle: Floats, right_side: Floats, lengths: Indices) -> Floats:
    """Return a matrix whose column s solves the leading lengths[s] equations of an upper triangular system."""
    return back_substitute(triangle, prefixes(right_side, lengths))


def nested_cholesky(gram: Floats, C: float) -> Floats:
    """Return U with U'U = gram + I / C. No leading block of U depends on the rest of the matrix."""
    system = gram.copy()
    system[np.diag_indices_from(system)] += ridge_of(C, gram.diagonal().cumsum())
    return cholesky(system.T, lower=True, overwrite_a=True, check_finite=False).T


def nested_ridge(features: Floats, y: Floats, Cs: Floats, lengths: Indices) -> list[tuple[Floats, Floats]]:
    """For each C, return w (features, sizes) and b (sizes,), where size s has the leading lengths[s] features."""
    means = features.mean(axis=0)
    centred = features - means
    gram, moments = centred.T @ centred, centred.T @ y
    fits = []
    for C in Cs:
        triangle = nested_cholesky(gram, C)
        weights = prefix_solutions(triangle, solve_triangular(triangle, moments, trans="T"), lengths)
        fits.append((weights, y.mean(axis=0) - np.tensordot(means, weights, 1)))
    return fits


def ridge_loo_residuals(features: Floats, y: Floats, Cs: Floats) -> Floats:
    """Return the exact left-out residuals (y - f) / (1 - h), as (rows, len(Cs)).

    With the centred features U diag(s) W' and the shrinkage t = s^2 / (s^2 + 1/C), the fitted values are
    f = mean(y) + U (t * U'y), and the leverages are h = 1/n + U^2 t.
    """
    left, singular, _ = svd(features - features.mean(axis=0), full_matrices=False, lapack_driver="gesvd")
    shrinkage = singular[:, None] ** 2 / (singular[:, None] ** 2 + 1 / Cs)
    explained = np.tensordot(left, np.einsum("jc,j...->jc...", shrinkage, left.T @ y), 1)
    residuals = (y - y.mean(axis=0))[:, None] - explained
    leverages = 1 / len(y) + left**2 @ shrinkage
    return np.einsum("ic...,ic->ic...", residuals, 1 / (1 - leverages))
