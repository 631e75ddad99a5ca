"""L0 LS-SVM (Mall and Suykens): reweighted ridge fits that drive most prototypes' weights to zero."""

from collections.abc import Callable, Sequence

import numpy as np
from scipy.linalg import qr, solve_triangular
from scipy.linalg.lapack import dposv, dsysv, dtpqrt

from ...core.arrays import Floats
from ...core.kernels import Kernel
from ...core.path import KernelPath, RowModel, Stop, pooled_path
from .lssvm import solve_dual
from .prototypes import entropy_prototypes

ROUNDS = 50
TOLERANCE = 1e-4
KEPT_ABOVE = 1e-6
DEAD_BELOW = 1e-10  # each round squares a weight this small, so it cannot come back
# Of two like prototypes, each round doubles the lead of the heavier, and so any rounding error in that lead too.
DROWNED = 1e-8  # a ridge this far under the Gram matrix's diagonal leaves the normal equations too few digits
TILT = 1e-6  # the first penalties rise by this share along the prototypes, so that of two equals the earlier survives


def reweighted_ridge(
    gram: Floats,
    moments: Floats,
    C: float,
    weights: Floats,
    penalties: Floats,
    data: Callable[[], Floats] | None = None,
) -> Floats:
    """Repeat (gram + diag(penalties) / C) a = moments and penalties = 1 / a^2, from the given first values.

    `data` gives [A, y], where gram = A'A and moments = A'y. It is called if the normal equations cannot be trusted.
    """
    alive, triangle = np.arange(len(weights)), None
    for _ in range(ROUNDS):
        if data and penalties.min() / C < DROWNED * gram.diagonal().max():
            triangle = qr(data(), mode="r")[0][: len(weights) + 1] if triangle is None else triangle
            solution = _ridge_by_qr(triangle[:, [*alive, -1]], penalties / C)
        else:
            system = gram[np.ix_(alive, alive)]
            system[np.diag_indices_from(system)] += penalties / C
            _, solution, indefinite = dposv(system.T, moments[alive], lower=True)
            if indefinite:
                solution = dsysv(system, moments[alive])[2]
        previous, weights = weights, np.zeros(len(weights))
        weights[alive] = solution
        alive = alive[np.abs(solution) > DEAD_BELOW]
        if not len(alive) or np.linalg.norm(weights - previous) / len(weights) < TOLERANCE:
            break
        penalties = weights[alive] ** -2.0
    return np.where(np.abs(weights) > KEPT_ABOVE, weights, 0.0)


def _ridge_by_qr(data: Floats, ridge: Floats) -> Floats:
    """The least |A a - y|^2 + sum(ridge a^2), for data = [A, y], without squaring A's condition number."""
    triangle = dtpqrt(0, min(32, data.shape[1]), np.diag(np.sqrt(np.append(ridge, 0.0))), data)[0]
    return solve_triangular(triangle[:-1, :-1], triangle[:-1, -1], check_finite=False)


def fit_l0lssvm(X: Floats, y: Floats, kernel: Kernel, Cs: Floats, sizes: Sequence[int], seed: int) -> list[KernelPath]:
    """One path for each C, on the FS-LSSVM's prototypes. A size counts prototypes; `n_used` counts survivors."""
    matrix = kernel.square(X)
    sets = list(entropy_prototypes(X, matrix, sizes, seed))
    pool = np.unique(np.concatenate(sets))
    columns = matrix[pool]
    means = columns.mean(axis=1)
    columns -= means[:, None]  # Centring eliminates the free bias.
    gram, moments = columns @ columns.T, columns @ y

    def model(rows: np.ndarray, C: float) -> RowModel:
        places = np.searchsorted(pool, rows)
        start = solve_dual(matrix[np.ix_(rows, rows)], y[rows], C)[0]
        penalties = np.maximum(np.abs(start), DEAD_BELOW) ** -2.0 * np.linspace(1.0, 1.0 + TILT, len(rows))
        own = gram[np.ix_(places, places)], moments[places]
        weights = reweighted_ridge(*own, C, start, penalties, lambda: np.vstack([columns[places], y]).T)
        return rows[weights != 0], weights[weights != 0], y.mean() - means[places] @ weights

    stop = Stop.SIZE if len(sets[-1]) == sizes[-1] else Stop.ROWS
    return [pooled_path(X, [model(rows, C) for rows in sets], kernel, stop) for C in Cs]
