"""FS-LSSVM (Suykens; Mall): a reduced LS-SVM on prototypes chosen for their entropy."""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy.linalg import solve_triangular
from scipy.linalg.blas import dsyrk, dtrsm, dtrsv
from scipy.linalg.lapack import dpocon, dposv, dpstrf

from ...core.arrays import Floats, Indices
from ...core.kernels import Kernel
from ...core.path import KernelPath, RowModel, Stop, pooled_path
from ..ridge import nested_ridge, ridge_of
from .pooled import PooledColumns
from .prototypes import entropy_prototypes
from .systems import Workspace, substitute

RANK_CUTOFF = 1e-10  # prototypes that the others explain to within this share get no weight
TILT = 0.1  # the last prototype is scaled down by this share while pivoting, and those before it by less
WORST_CONDITION = 1e8  # of normal equations that are solved as they stand


def independent_prototypes(matrix: Floats, prototypes: Indices, workspace: Workspace) -> tuple[Indices, Floats]:
    """The positions of the independent prototypes B, and a matrix whose lower triangle is L, with K_BB = L L'.

    K_BB is often numerically singular. Pivoted Cholesky finds its rank at a tenth of an eigendecomposition's cost.
    LAPACK lets rounding choose between equal pivots, so the prototypes are tilted in favour of the earlier ones.
    """
    tilt = np.linspace(1.0, 1.0 - TILT, len(prototypes))
    among = workspace.block(matrix, prototypes)
    among *= tilt
    among *= tilt[:, None]
    factor, order, rank, _ = dpstrf(among.T, tol=RANK_CUTOFF * among.diagonal().max(), lower=True, overwrite_a=True)
    kept = order[:rank] - 1
    return kept, factor[:rank, :rank] / tilt[kept, None]


def nystrom_features(matrix: Floats, prototypes: Indices) -> tuple[Indices, Floats, Floats]:
    """The independent prototypes B, U with K_BB = U'U, and the features K_nB U^-1."""
    kept, factor = independent_prototypes(matrix, prototypes, Workspace(len(prototypes)))
    rows, triangle = prototypes[kept], np.triu(factor.T)
    return rows, triangle, dtrsm(1.0, triangle, matrix[rows].T, side=1, overwrite_b=True)


def reduced_lssvm(matrix: Floats, y: Floats, prototypes: Indices, C: float) -> RowModel:
    """Rows, weights and bias that minimise a'K_BB a + C |y - K_nB a - b|^2."""
    rows, triangle, features = nystrom_features(matrix, prototypes)
    coefficients, biases = nested_ridge(features, y, C, np.array([len(rows)]))
    return rows, solve_triangular(triangle, coefficients[:, 0], check_finite=False), biases[0]


def _by_normal_equations(matrix: Floats, pool: PooledColumns, C: float, workspace: Workspace) -> Iterator[RowModel]:
    """The same models from (G + K_BB / C) a = moments, for as many of the sets as that is safe for.

    G = K_Bn K_nB, centred, is at most trace(K) K_BB. So the system's least eigenvalue, over trace(K) + 1/C, is a floor
    under every pivot of K_BB, and shows that no prototype would be dropped.
    """
    system = pool.gram + matrix[np.ix_(pool.rows, pool.rows)] / C
    diagonal = matrix.diagonal()
    independent_above = RANK_CUTOFF * diagonal.max() * (diagonal.sum() + 1 / C) / (1 - TILT) ** 2
    for places in map(np.sort, pool.places):
        factor = workspace.factor(system, places)
        if factor is None:
            return
        least = dpocon(factor, 1.0, uplo="L")[0]  # 1 / |inverse|_1, which is at most the least eigenvalue
        if least <= max(independent_above, system.diagonal()[places].max() / WORST_CONDITION):
            return
        weights = substitute(factor, pool.moments[places])
        yield pool.rows[places], weights, pool.bias(places, weights)


def _by_features(matrix: Floats, pool: PooledColumns, position: int, C: float, workspace: Workspace) -> RowModel:
    """`reduced_lssvm` on shortened columns."""
    kept, factor = independent_prototypes(matrix, pool.rows[pool.places[position]], workspace)
    places = pool.places[position][kept]
    covered, triangle = pool.shortened(position)
    columns = triangle.T[np.searchsorted(covered, places)].T
    features = dtrsm(1.0, factor, columns, side=1, lower=True, trans_a=True, overwrite_b=True)
    gram = dsyrk(1.0, features, trans=True, lower=True)
    gram.T.ravel()[:: len(gram) + 1] += ridge_of(C, gram)
    coefficients = dposv(gram, triangle[:, -1] @ features, lower=True, overwrite_a=True)[1]
    weights = dtrsv(factor, coefficients, lower=True, trans=True)
    return pool.rows[places], weights, pool.bias(places, weights)


def fit_fslssvm(X: Floats, y: Floats, kernel: Kernel, C: float, sizes: Sequence[int], seed: int) -> KernelPath:
    matrix = kernel.square(X)
    sets = list(entropy_prototypes(X, matrix, sizes, seed))
    pool, workspace = PooledColumns(matrix, y, sets), Workspace(len(sets[-1]))
    models = list(_by_normal_equations(matrix, pool, C, workspace))
    models += [_by_features(matrix, pool, position, C, workspace) for position in range(len(models), len(sets))]
    return pooled_path(X, models, kernel, Stop.SIZE if len(sets[-1]) == sizes[-1] else Stop.ROWS)
