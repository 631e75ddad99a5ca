"""L0 LS-SVM (Mall and Suykens): reweighted ridge fits that drive most prototypes' weights to zero.

Each round minimises |y - K_nB a - b|^2 + sum_j w_j a_j^2 / C on the FS-LSSVM's prototypes B, and then sets the
penalties to w_j = 1 / a_j^2. The first `a` is that of the LS-SVM on the prototypes alone. With a column of `y` for each
class, a prototype's weight is the norm of its weights, so all classes keep the same ones.
"""

from collections.abc import Callable, Sequence

import numpy as np

from ...core.arrays import Floats, Indices
from ...core.kernels import Kernel
from ...core.path import KernelPath, RowModel, Stop
from ..compiled import compiled
from ..ridge import ridge_of
from ..workspace import Workspace
from .fs_lssvm import pooled_prototypes
from .l0_ridge_fits import RidgeFits
from .lssvm import NOT_DEFINITE, weights_and_biases
from .reduced_lssvm import PooledColumns, paths_on_one_pool

ROUNDS = 50
TOLERANCE = 1e-4
KEPT_ABOVE = 1e-6
DEAD_BELOW = 1e-10  # each round squares a weight this small, so it cannot come back
TILT = 1e-6  # the first penalties rise by this share along the prototypes, so that of two equals the earlier survives


def fit_l0_lssvm(X: Floats, y: Floats, kernel: Kernel, Cs: Floats, sizes: Sequence[int], seed: int) -> list[KernelPath]:
    """Return a path for each C. A size counts the prototypes, and `n_used` counts those that survive."""
    pool = pooled_prototypes(X, y, kernel, sizes, seed)
    workspace = Workspace(len(pool.bases[-1]))
    lines: list[list[RowModel]] = [[] for _ in Cs]
    for basis in pool.bases:
        order = np.argsort(basis)  # Rising places are gathered faster.
        places = basis[order]
        tilt = np.linspace(1.0, 1.0 + TILT, len(basis))[order]
        ridge_fits = RidgeFits(pool, places, workspace)
        for C, line in zip(Cs, lines, strict=True):
            start = _lssvm_weights(pool, places, C, workspace)
            penalties = tilt / np.maximum(np.sum(start**2, axis=1), DEAD_BELOW**2)
            survivors, weights = reweighted_ridge(ridge_fits.solve, places, float(C), start, penalties)
            line.append(pool.model(survivors, weights.reshape(len(survivors), *y.shape[1:])))
    stop = Stop.SIZE if len(pool.bases[-1]) == sizes[-1] else Stop.ROWS
    return paths_on_one_pool(X, lines, kernel, [stop] * len(Cs))


def _lssvm_weights(pool: PooledColumns, places: Indices, C: float, workspace: Workspace) -> Floats:
    """Return the weights of the LS-SVM that is fitted to these prototypes alone, as (prototypes, outputs)."""
    ridge = np.full(len(places), ridge_of(C, pool.among.diagonal()[places].sum()))
    ones_and_targets = np.column_stack([np.ones(len(pool.rows)), pool.y[pool.rows]])
    solutions = workspace.solve(pool.among, places, ridge, ones_and_targets)
    if solutions is None:
        raise np.linalg.LinAlgError(NOT_DEFINITE)
    return weights_and_biases(solutions)[0]


def reweighted_ridge(
    solve: Callable[[Indices, Floats, Floats], Floats], places: Indices, C: float, weights: Floats, penalties: Floats
) -> tuple[Indices, Floats]:
    """Repeat the rounds until the weights settle, and return the surviving places and their weights."""
    enough, ridge = (TOLERANCE * len(places)) ** 2, penalties / C
    for _ in range(ROUNDS):
        places, weights, ridge, change = _survivors(places, weights, solve(places, ridge, weights), C)
        if not len(places) or change < enough:
            break
    kept = np.sum(weights**2, axis=1) > KEPT_ABOVE**2
    return places[kept], weights[kept]


@compiled
def _survivors(places: Indices, before: Floats, solution: Floats, C: float) -> tuple[Indices, Floats, Floats, float]:
    """Return the places that stay alive, their weights, their next ridge, and the squared change in all weights."""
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
