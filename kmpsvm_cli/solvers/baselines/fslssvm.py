"""FS-LSSVM (Suykens; Mall): a reduced LS-SVM on prototypes chosen for their entropy."""

from collections.abc import Sequence

import numpy as np
from scipy.linalg import solve_triangular
from scipy.linalg.lapack import dpstrf

from ...core.arrays import Floats, Indices
from ...core.kernels import Kernel
from ...core.path import KernelPath, RowModel, Stop, pooled_path
from ..ridge import nested_ridge
from .prototypes import entropy_prototypes

RANK_CUTOFF = 1e-10  # prototypes that the others explain to within this share get no weight
TILT = 0.1  # the last prototype is scaled down by this share while pivoting, and those before it by less


def nystrom_features(matrix: Floats, prototypes: Indices) -> tuple[Indices, Floats, Floats]:
    """The independent prototypes B, U with K_BB = U'U, and the features K_nB U^-1.

    K_BB is often numerically singular. Pivoted Cholesky finds its rank at a tenth of an eigendecomposition's cost.
    LAPACK lets rounding choose between equal pivots, so the prototypes are tilted in favour of the earlier ones.
    """
    tilt = np.linspace(1.0, 1.0 - TILT, len(prototypes))
    among = matrix[np.ix_(prototypes, prototypes)]
    among *= tilt
    among *= tilt[:, None]
    factor, order, rank, _ = dpstrf(among.T, tol=RANK_CUTOFF * among.diagonal().max(), overwrite_a=True)
    kept = order[:rank] - 1
    rows, triangle = prototypes[kept], np.triu(factor[:rank, :rank]) / tilt[kept]
    return rows, triangle, solve_triangular(triangle, matrix[rows], trans="T", check_finite=False).T


def reduced_lssvm(matrix: Floats, y: Floats, prototypes: Indices, C: float) -> RowModel:
    """Rows, weights and bias that minimise a'K_BB a + C |y - K_nB a - b|^2."""
    rows, triangle, features = nystrom_features(matrix, prototypes)
    coefficients, biases = nested_ridge(features, y, C, np.array([len(rows)]))
    return rows, solve_triangular(triangle, coefficients[:, 0], check_finite=False), biases[0]


def fit_fslssvm(X: Floats, y: Floats, kernel: Kernel, C: float, sizes: Sequence[int], seed: int) -> KernelPath:
    matrix = kernel.square(X)
    sets = list(entropy_prototypes(X, matrix, sizes, seed))
    models = [reduced_lssvm(matrix, y, prototypes, C) for prototypes in sets]
    return pooled_path(X, models, kernel, Stop.SIZE if len(sets[-1]) == sizes[-1] else Stop.ROWS)
