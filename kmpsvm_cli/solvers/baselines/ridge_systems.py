"""The L0 LS-SVM's ridge fits, each on fewer columns than the last, in the cheapest way that keeps their digits."""

from collections.abc import Callable

import numpy as np
from scipy.linalg.blas import dsymv
from scipy.linalg.lapack import dsysv, dtpqrt, dtrtrs

from ...core.arrays import Floats, Indices
from .systems import Workspace, refined, substitute

# Of two like prototypes, each round doubles the lead of the heavier, and so any rounding error in that lead too.
DROWNED = 1e-8  # a ridge this far under the Gram matrix's diagonal leaves the normal equations too few digits
COARSE_FROM = 700  # from this many unknowns, a factor in float32 saves more than refining its solution costs
PANEL = 8  # columns that a QR factorisation takes at a time


class RidgeSystems:
    """Solves (gram + diag(ridge)) a = moments on the columns that are still alive."""

    def __init__(
        self, gram: Floats, moments: Floats, triangle: Callable[[], Floats] | None, workspace: Workspace
    ) -> None:
        self.gram, self.moments, self.whole_triangle, self.workspace = gram, moments, triangle, workspace
        self._least_ridge = DROWNED * gram.diagonal().max()
        self._coarse_serves = True
        self._triangle: Floats | None = None
        self._triangle_columns = np.arange(len(gram))

    def solve(self, alive: Indices, ridge: Floats, previous: Floats) -> Floats:
        """The `previous` round's weights give each unknown its scale."""
        if self.whole_triangle and ridge.min() < self._least_ridge:
            wider = self.whole_triangle() if self._triangle is None else self._triangle
            self._triangle = narrowed(wider, np.searchsorted(self._triangle_columns, alive))
            self._triangle_columns = alive
            return _ridge_by_qr(self._triangle, ridge)
        if len(alive) >= COARSE_FROM and self._coarse_serves:
            if (solution := self._from_coarse_factor(alive, ridge, np.abs(previous))) is not None:
                return solution
            self._coarse_serves = False
        factor = self.workspace.factor(self.gram, alive, ridge)
        if factor is None:
            return dsysv(self.gram[np.ix_(alive, alive)] + np.diag(ridge), self.moments[alive])[2]
        return substitute(factor, self.moments[alive])

    def _from_coarse_factor(self, alive: Indices, ridge: Floats, scale: Floats) -> Floats | None:
        padded = np.zeros(len(self.gram))

        def residual(weights: Floats) -> Floats:
            padded[alive] = weights
            return (self.moments - dsymv(1.0, self.gram.T, padded, lower=True))[alive] - ridge * weights

        with np.errstate(all="ignore"):  # What overflows float32 fails to be refined.
            factor = self.workspace.factor(self.gram, alive, ridge, np.float32)
            return None if factor is None else refined(factor, self.moments[alive], residual, scale)


def narrowed(triangle: Floats, kept: Indices) -> Floats:
    """From the R of [A, y], that of [A[:, kept], y]. Only the rows of the other columns stick out of the triangle."""
    if len(kept) + 1 == len(triangle):
        return triangle
    stays = np.zeros(len(triangle), dtype=bool)
    stays[kept] = stays[-1] = True
    columns = triangle.T[stays]
    square, others = columns.compress(stays, axis=1).T, columns.compress(~stays, axis=1).T
    return dtpqrt(0, min(PANEL, len(square)), square, others, overwrite_a=True, overwrite_b=True)[0]


def _ridge_by_qr(triangle: Floats, ridge: Floats) -> Floats:
    """The least |A a - y|^2 + sum(ridge a^2), from the R of [A, y], without squaring A's condition number."""
    roots = np.diag(np.sqrt(np.append(ridge, 0.0))).T
    both = dtpqrt(len(triangle), min(PANEL, len(triangle)), roots, triangle, overwrite_a=True)[0]
    return dtrtrs(both[:, :-1], both[:-1, -1])[0]
