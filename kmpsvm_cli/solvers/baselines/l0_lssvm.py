"""L0 LS-SVM (Mall and Suykens): reweighted ridge fits that drive most prototypes' weights to zero.

With a column of `y` for each class, a prototype's weight is the norm of its weights, so all classes keep the same ones.
"""

from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np
from scipy.linalg.lapack import dtpqrt, dtrtrs

from ...core.arrays import Floats, Indices
from ...core.kernels import Kernel
from ...core.path import KernelPath, RowModel, Stop
from ..compiled import compiled
from ..ridge import Workspace, substitute
from .fs_lssvm import pooled_prototypes
from .lssvm import solve_dual
from .reduced_lssvm import PooledColumns, paths_on_one_pool

ROUNDS = 50
TOLERANCE = 1e-4
KEPT_ABOVE = 1e-6
DEAD_BELOW = 1e-10  # each round squares a weight this small, so it cannot come back
TILT = 1e-6  # the first penalties rise by this share along the prototypes, so that of two equals the earlier survives

# Of two like prototypes, each round doubles the lead of the heavier, and so any rounding error in that lead too.
DROWNED = 1e-8  # a ridge this far under the Gram matrix's diagonal leaves the normal equations too few digits
PANEL = 8  # columns that a QR factorisation takes at a time


def fit_l0_lssvm(X: Floats, y: Floats, kernel: Kernel, Cs: Floats, sizes: Sequence[int], seed: int) -> list[KernelPath]:
    """One path for each C, on the FS-LSSVM's prototypes. A size counts prototypes; `n_used` counts survivors."""
    pool = pooled_prototypes(X, y, kernel, sizes, seed)
    targets, workspace = y.reshape(len(y), -1), Workspace(len(pool.bases[-1]))
    lines: list[list[RowModel]] = [[] for _ in Cs]
    for basis in pool.bases:
        order = np.argsort(basis)  # Rising places are gathered faster.
        places, tilt = basis[order], np.linspace(1.0, 1.0 + TILT, len(basis))[order]
        ridge_fits = RidgeFits(pool, places, workspace)
        for C, line in zip(Cs, lines, strict=True):
            start = solve_dual(workspace.block(pool.among, places), targets[pool.rows[places]], C)[0]
            penalties = tilt / np.maximum(np.sum(start**2, axis=1), DEAD_BELOW**2)
            survivors, weights = reweighted_ridge(ridge_fits.solve, places, float(C), start, penalties)
            line.append(pool.model(survivors, weights.reshape(len(survivors), *y.shape[1:])))
    stop = Stop.SIZE if len(pool.bases[-1]) == sizes[-1] else Stop.ROWS
    return paths_on_one_pool(X, lines, kernel, [stop] * len(Cs))


def reweighted_ridge(
    solve: Callable[[Indices, Floats], Floats], places: Indices, C: float, weights: Floats, penalties: Floats
) -> tuple[Indices, Floats]:
    """Repeat the fit with the ridge penalties / C, and penalties = 1 / a^2. Gives the survivors and their weights."""
    enough, ridge = (TOLERANCE * len(places)) ** 2, penalties / C
    for _ in range(ROUNDS):
        places, weights, ridge, change = _survivors(places, weights, solve(places, ridge), C)
        if not len(places) or change < enough:
            break
    kept = np.sum(weights**2, axis=1) > KEPT_ABOVE**2
    return places[kept], weights[kept]


@compiled
def _survivors(places: Indices, before: Floats, solution: Floats, C: float) -> tuple[Indices, Floats, Floats, float]:
    """The columns that stay alive, their weights and next ridge, and the squared change in all the weights."""
    alive, weights, ridge = np.empty_like(places), np.empty_like(solution), np.empty(len(places))
    count, change = 0, 0.0
    for i in range(len(places)):
        square = 0.0
        for output in range(solution.shape[1]):
            weights[count, output] = solution[i, output]
            square += solution[i, output] ** 2
            change += (solution[i, output] - before[i, output]) ** 2
        if square > DEAD_BELOW**2:
            alive[count], ridge[count] = places[i], 1 / square / C
            count += 1
    return alive[:count], weights[:count], ridge[:count], change


class RidgeFits:
    """The least |A a - y|^2 + sum(ridge a^2), where A is some of one basis's centred columns."""

    def __init__(self, pool: PooledColumns, basis: Indices, workspace: Workspace) -> None:
        self._pool, self._basis, self._workspace = pool, basis, workspace
        self._moments = pool.moments.reshape(len(pool.rows), -1)
        self._least_ridge = DROWNED * pool.gram.diagonal()[basis].max()
        self._latest: tuple[Indices, Floats] | None = None  # the last places that took a QR factorisation, and its R

    def solve(self, places: Indices, ridge: Floats) -> Floats:
        """The `places` must be the whole basis, or among those of the call before."""
        if len(places) == len(self._basis):
            self._latest = None
        if ridge.min() >= self._least_ridge:
            factor = self._workspace.factor(self._pool.gram, places, ridge)
            if factor is not None:
                return substitute(factor, self._moments[places])
        wider, triangle = self._latest or (self._basis, self._triangle)
        self._latest = places, _narrowed(triangle, np.searchsorted(wider, places), self._moments.shape[1])
        return _ridge_by_qr(self._latest[1], ridge)

    @cached_property
    def _triangle(self) -> Floats:
        return _narrowed(self._pool.triangle, self._basis, self._moments.shape[1])


def _narrowed(triangle: Floats, kept: Indices, outputs: int) -> Floats:
    """From the R of [A, y], that of [A[:, kept], y]. Only the rows of the other columns stick out of the triangle."""
    if len(kept) + outputs == len(triangle):
        return triangle
    stays = np.zeros(len(triangle), dtype=bool)
    stays[kept] = stays[-outputs:] = True
    columns = triangle.T[stays]
    square, others = columns.compress(stays, axis=1).T, columns.compress(~stays, axis=1).T
    return dtpqrt(0, min(PANEL, len(square)), square, others, overwrite_a=True, overwrite_b=True)[0]


def _ridge_by_qr(triangle: Floats, ridge: Floats) -> Floats:
    """The least |A a - y|^2 + sum(ridge a^2), from the R of [A, y], without squaring A's condition number."""
    count = len(ridge)
    roots = np.zeros(triangle.shape, order="F")
    np.fill_diagonal(roots[:count], np.sqrt(ridge))
    both = dtpqrt(len(triangle), min(PANEL, len(triangle)), roots, triangle, overwrite_a=True)[0]
    return np.ascontiguousarray(dtrtrs(both[:, :count], both[:count, count:])[0])
