"""The reduced LS-SVM, which minimises a'K_BB a + C |y - K_nB a - b|^2 on a basis B of training rows.

One call fits many bases that overlap, for many values of C. `y` is one target, or a column for each class.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property

import numpy as np
from scipy.linalg import solve_triangular
from scipy.linalg.blas import dsyrk, dtrsm
from scipy.linalg.lapack import dgeqrt, dpocon, dposv, dpstrf

from ...core.arrays import Floats, Indices
from ...core.kernels import Kernel
from ...core.path import KernelPath, RowModel, pooled_path
from ..ridge import ridge_of
from ..workspace import Workspace, substitute

RANK_CUTOFF = 1e-10  # rows that the others explain to within this share get no weight
TILT = 0.1  # the last row of a basis is scaled down by this share while pivoting, and those before it by less
WORST_CONDITION = 1e8  # of normal equations that are solved as they stand


class PooledColumns:
    """Holds the kernel columns of all the bases' rows. They are centred, which eliminates the free bias.

    `columns_of` gives the columns of some rows, each stored as a row. `bases` holds each basis as places in the pool.
    """

    def __init__(self, columns_of: Callable[[Indices], Floats], y: Floats, bases: Sequence[Indices]) -> None:
        listed = np.concatenate(bases)
        first_mentions = np.sort(np.unique(listed, return_index=True)[1])
        self.y, self.rows = y, listed[first_mentions]
        places = np.zeros(len(y), dtype=np.intp)
        places[self.rows] = np.arange(len(self.rows))
        self.bases = [places[rows] for rows in bases]
        self.columns = columns_of(self.rows)
        self.among = self.columns.take(self.rows, axis=1)  # the kernel matrix of the pool
        self.means, self._mean_y = self.columns.mean(axis=1), y.mean(axis=0)
        self.columns -= self.means[:, None]
        self.gram, self.moments = self.columns @ self.columns.T, self.columns @ y

    def model(self, places: Indices, weights: Floats) -> RowModel:
        """Return the model that has these weights at these places in the pool, with its bias."""
        return self.rows[places], weights, self._mean_y - self.means[places] @ weights

    @cached_property
    def triangle(self) -> Floats:
        """The square R of the QR factorisation of [columns, y]. Its columns are short, with the same inner products."""
        data = np.vstack([self.columns, self.y.T]).T
        factor = dgeqrt(min(32, *data.shape), data, overwrite_a=True)[0][: data.shape[1]]
        triangle = np.zeros((data.shape[1], data.shape[1]), order="F")
        triangle[: len(factor)] = np.triu(factor)
        return triangle


def independent_rows(among: Floats) -> tuple[Indices, Floats]:
    """Return the positions of a basis's independent rows, and a matrix whose lower triangle L has K_BB = L L' on them.

    K_BB is often numerically singular. Pivoted Cholesky finds its rank at a tenth of an eigendecomposition's cost.
    LAPACK lets rounding choose between equal pivots, so the rows are tilted in favour of the earlier ones. This
    overwrites `among`, of which only the upper triangle counts.
    """
    tilt = np.linspace(1.0, 1.0 - TILT, len(among))
    among *= tilt
    among *= tilt[:, None]
    factor, order, rank, _ = dpstrf(among.T, tol=RANK_CUTOFF * among.diagonal().max(), lower=True, overwrite_a=True)
    kept = order[:rank] - 1
    return kept, factor[:rank, :rank] / tilt[kept, None]


def nystroem_features(X: Floats, kernel: Kernel, basis: Indices) -> Floats:
    """Return K_nB L'^-1 for the basis's independent rows. The reduced LS-SVM is ridge regression on these."""
    columns = kernel.columns(X, basis)
    kept, factor = independent_rows(columns.take(basis, axis=1))
    return solve_triangular(factor, columns[kept], lower=True).T


def reduced_lssvms(pool: PooledColumns, trace: float, Cs: Floats) -> list[list[RowModel]]:
    """For each C, return a model on each of the pool's bases, which must grow. `trace` is the kernel matrix's."""
    workspace = Workspace(len(pool.bases[-1]))
    lines = [list(_by_normal_equations(pool, trace, C, workspace)) for C in Cs]
    for position, places in enumerate(pool.bases):
        unsolved = [number for number, line in enumerate(lines) if len(line) == position]
        if unsolved:
            models = _by_features(pool, places, np.take(Cs, unsolved), workspace)
            for number, model in zip(unsolved, models, strict=True):
                lines[number].append(model)
    return lines


def _by_normal_equations(pool: PooledColumns, trace: float, C: float, workspace: Workspace) -> Iterator[RowModel]:
    """Yield the models from (G + K_BB / C) a = moments, for as many of the bases as that is safe for.

    G = K_Bn K_nB, centred, is at most trace(K) K_BB. So the system's least eigenvalue, over trace(K) + 1/C, is a floor
    under every pivot of K_BB, and shows that no row would be dropped.
    """
    system = pool.gram + pool.among / C
    for places in map(np.sort, pool.bases):
        least_pivot = RANK_CUTOFF * pool.among.diagonal()[places].max() / (1 - TILT) ** 2
        to_keep_every_row = least_pivot * (trace + 1 / C)
        to_keep_digits = system.diagonal()[places].max() / WORST_CONDITION
        factor = workspace.factor(system, places)
        # dpocon estimates 1 / |inverse|_1, which is at most the least eigenvalue.
        if factor is None or dpocon(factor, 1.0, uplo="L")[0] <= max(to_keep_every_row, to_keep_digits):
            return
        yield pool.model(places, substitute(factor, pool.moments[places]))


def _by_features(pool: PooledColumns, places: Indices, Cs: Floats, workspace: Workspace) -> list[RowModel]:
    """Fit by ridge regression on Nystroem's features, which does not square the columns' condition number."""
    kept, factor = independent_rows(workspace.block(pool.among, places))
    places = places[kept]
    if not len(places):  # Under the linear kernel, a row of zeros spans nothing.
        return [pool.model(places, pool.moments[places]) for _ in Cs]
    triangle = pool.triangle[: places.max() + 1]  # Below that, these columns are zero.
    columns = triangle.T[places].T
    y = triangle[:, len(pool.rows) :].reshape(-1, *pool.y.shape[1:])
    features = dtrsm(1.0, factor, columns, side=1, lower=True, trans_a=True, overwrite_b=True)
    gram, moments = dsyrk(1.0, features, trans=True, lower=True), features.T @ y
    squares, in_order, models = gram.diagonal().copy(), np.argsort(places), []
    for C in Cs:
        np.fill_diagonal(gram, squares + ridge_of(C, squares.sum()))
        coefficients = dposv(gram, moments, lower=True)[1]
        weights = solve_triangular(factor, coefficients, lower=True, trans="T", check_finite=False)
        models.append(pool.model(places[in_order], weights[in_order]))
    return models


def paths_on_one_pool(
    X: Floats, lines: Sequence[Sequence[RowModel]], kernel: Kernel, stops: Sequence[str]
) -> list[KernelPath]:
    """Return a path for each line of models. They share one array of centres, so one kernel matrix scores them all."""
    whole = pooled_path(X, [model for line in lines for model in line], kernel, stops[0])
    parts = np.hsplit(whole.weights, len(lines)), np.split(whole.biases, len(lines)), np.split(whole.n_used, len(lines))
    return [
        KernelPath(whole.centres, weights, biases, kernel, stop, used, whole.rows)
        for weights, biases, used, stop in zip(*parts, stops, strict=True)
    ]
