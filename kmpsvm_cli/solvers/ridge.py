"""Ridge regression with a free bias on a fixed set of features: the core of the reduced LS-SVMs."""

import numpy as np
from scipy.linalg import cholesky, solve_triangular, svd

from ..core.arrays import Floats, Indices


def ridge_of(C: float | Floats, gram: Floats) -> Floats:
    """1 / C, but not so small that the Gram matrix's rounding errors drown it, as an unbounded kernel's can."""
    return np.maximum(1 / C, 4 * np.finfo(float).eps * gram.trace())


def prefix_solutions(triangle: Floats, right_side: Floats, lengths: Indices) -> Floats:
    """Column s solves the leading lengths[s] equations of an upper triangular system, and is zero below them."""
    return solve_triangular(triangle, right_side[:, None] * (np.arange(len(right_side))[:, None] < lengths))


def nested_ridge(features: Floats, y: Floats, C: float, lengths: Indices) -> tuple[Floats, Floats]:
    """Minimise |w|^2 + C |y - F w - b|^2 on the first lengths[s] features: w (features, sizes) and b (sizes,)."""
    means = features.mean(axis=0)
    centred = features - means
    gram = centred.T @ centred
    gram[np.diag_indices_from(gram)] += ridge_of(C, gram)
    triangle = cholesky(gram, overwrite_a=True, check_finite=False)
    weights = prefix_solutions(triangle, solve_triangular(triangle, y @ centred, trans="T"), lengths)
    return weights, y.mean() - means @ weights


def ridge_loo_residuals(features: Floats, y: Floats, Cs: Floats) -> Floats:
    """Exact left-out residuals (y - f) / (1 - h) on these features, (rows, len(Cs)), from one thin SVD."""
    left, singular, _ = svd(features - features.mean(axis=0), full_matrices=False, lapack_driver="gesvd")
    shrinkage = singular[:, None] ** 2 / (singular[:, None] ** 2 + 1 / Cs)
    fitted = y.mean() + left @ (shrinkage * (y @ left)[:, None])
    return (y[:, None] - fitted) / (1 - 1 / len(y) - left**2 @ shrinkage)
