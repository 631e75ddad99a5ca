"""FS-LSSVM (Suykens; Mall): a reduced LS-SVM on prototypes chosen for their entropy."""

from collections.abc import Sequence

import numpy as np
from scipy.linalg import solve_triangular
from scipy.linalg.lapack import dpstrf

from .kernel import Floats, Indices, kernel_matrix
from .path import KernelPath, Stop, pooled_path
from .prototypes import entropy_prototypes
from .ridge import nested_ridge

RANK_CUTOFF = 1e-10  # prototypes that the others explain to within this get no weight


def nystrom_features(kernel: Floats, prototypes: Indices) -> tuple[Indices, Floats, Floats]:
    """The independent prototypes B, U with K_BB = U'U, and the features K_nB U^-1.

    K_BB is often numerically singular. Pivoted Cholesky finds its rank at a tenth of an eigendecomposition's cost.
    """
    factor, order, rank, _ = dpstrf(kernel[np.ix_(prototypes, prototypes)].T, tol=RANK_CUTOFF, overwrite_a=True)
    rows, triangle = prototypes[order[:rank] - 1], np.triu(factor[:rank, :rank])
    return rows, triangle, solve_triangular(triangle, kernel[rows], trans="T", check_finite=False).T


def reduced_lssvm(kernel: Floats, y: Floats, prototypes: Indices, C: float) -> tuple[Indices, Floats, float]:
    """Rows, weights and bias that minimise a'K_BB a + C |y - K_nB a - b|^2."""
    rows, triangle, features = nystrom_features(kernel, prototypes)
    coefficients, biases = nested_ridge(features, y, C, np.array([len(rows)]))
    return rows, solve_triangular(triangle, coefficients[:, 0], check_finite=False), biases[0]


def fit_fslssvm(X: Floats, y: Floats, gamma: float, C: float, sizes: Sequence[int], seed: int) -> KernelPath:
    kernel = kernel_matrix(X, gamma)
    sets = list(entropy_prototypes(X, kernel, sizes, seed))
    models = [reduced_lssvm(kernel, y, prototypes, C) for prototypes in sets]
    return pooled_path(X, models, gamma, Stop.SIZE if len(sets[-1]) == sizes[-1] else Stop.ROWS)
