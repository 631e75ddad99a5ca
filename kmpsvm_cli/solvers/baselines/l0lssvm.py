"""L0 LS-SVM (Mall and Suykens): reweighted ridge fits that drive most prototypes' weights to zero."""

from collections.abc import Callable, Sequence
from functools import cache, partial

import numpy as np

from ...core.arrays import Floats, Indices
from ...core.kernels import Kernel
from ...core.path import KernelPath, RowModel, Stop
from ..compiled import compiled
from .lssvm import solve_dual
from .pooled import PooledColumns, paths_on_one_pool
from .prototypes import entropy_prototypes
from .ridge_systems import RidgeSystems, narrowed
from .systems import Workspace

ROUNDS = 50
TOLERANCE = 1e-4
KEPT_ABOVE = 1e-6
DEAD_BELOW = 1e-10  # each round squares a weight this small, so it cannot come back
TILT = 1e-6  # the first penalties rise by this share along the prototypes, so that of two equals the earlier survives


def reweighted_ridge(
    gram: Floats,
    moments: Floats,
    C: float,
    weights: Floats,
    penalties: Floats,
    triangle: Callable[[], Floats] | None = None,
    workspace: Workspace | None = None,
) -> Floats:
    """Repeat (gram + diag(penalties) / C) a = moments and penalties = 1 / a^2, from the given first values.

    Only the upper triangle of `gram` is read. `triangle` gives the R of the QR factorisation of [A, y], where
    gram = A'A and moments = A'y. It is called if the normal equations cannot be trusted.
    """
    systems = RidgeSystems(gram, moments, triangle, workspace or Workspace(len(gram)))
    count = len(weights)
    alive = np.arange(count)
    ridge = penalties / C
    for _ in range(ROUNDS):
        alive, weights, ridge, change = _survivors(alive, weights, systems.solve(alive, ridge, weights), float(C))
        if not len(alive) or change < (TOLERANCE * count) ** 2:
            break
    kept = np.zeros(count)
    kept[alive] = np.where(np.abs(weights) > KEPT_ABOVE, weights, 0.0)
    return kept


@compiled
def _survivors(alive: Indices, before: Floats, solution: Floats, C: float) -> tuple[Indices, Floats, Floats, float]:
    """The columns that stay alive, their weights and next ridge, and the squared change in all the weights."""
    places, weights, ridge = np.empty_like(alive), np.empty_like(solution), np.empty_like(solution)
    count, change = 0, 0.0
    for i, weight in enumerate(solution):
        change += (weight - before[i]) ** 2
        if abs(weight) > DEAD_BELOW:
            places[count], weights[count], ridge[count] = alive[i], weight, 1 / weight**2 / C
            count += 1
    return places[:count], weights[:count], ridge[:count], change


def fit_l0lssvm(X: Floats, y: Floats, kernel: Kernel, Cs: Floats, sizes: Sequence[int], seed: int) -> list[KernelPath]:
    """One path for each C, on the FS-LSSVM's prototypes. A size counts prototypes; `n_used` counts survivors."""
    matrix = kernel.square(X)
    sets = list(entropy_prototypes(X, matrix, sizes, seed))
    pool, largest = PooledColumns(matrix, y, sets), len(sets[-1])
    own_gram, workspace = Workspace(largest), Workspace(largest)

    def own_triangle(position: int, places: Indices) -> Floats:
        covered, triangle = pool.shortened(position)
        return narrowed(triangle, np.searchsorted(covered, places))

    def models(position: int) -> list[RowModel]:
        order = np.argsort(sets[position])  # Rising rows are gathered faster.
        rows, places = sets[position][order], pool.places[position][order]
        tilt = np.linspace(1.0, 1.0 + TILT, len(rows))[order]
        gram, triangle = own_gram.block(pool.gram, places), cache(partial(own_triangle, position, places))
        found: list[RowModel] = []
        for C in Cs:
            start = solve_dual(workspace.block(matrix, rows), y[rows], C)[0]
            penalties = tilt / np.maximum(np.abs(start), DEAD_BELOW) ** 2
            weights = reweighted_ridge(gram, pool.moments[places], C, start, penalties, triangle, workspace)
            found.append((rows[weights != 0], weights[weights != 0], pool.bias(places, weights)))
        return found

    stop = Stop.SIZE if largest == sizes[-1] else Stop.ROWS
    lines = list(zip(*map(models, range(len(sets))), strict=True))
    return paths_on_one_pool(X, lines, kernel, [stop] * len(lines))
