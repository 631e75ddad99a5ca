"""The L0 LS-SVM's ridge fits, each on fewer columns than the last, in the cheapest way that keeps their digits.

Of two like prototypes, each round doubles the lead of the heavier, and so any rounding error in that lead too.
"""

from collections.abc import Callable
from functools import cached_property

import numpy as np
from scipy.linalg.blas import dsymv, dtrmv
from scipy.linalg.lapack import dtpqrt, dtrtrs

from ...core.arrays import Floats, Indices
from ..workspace import Workspace, substitute
from .reduced_lssvm import PooledColumns

DROWNED = 1e-8  # a ridge this far under the Gram matrix's diagonal leaves the normal equations too few digits
COARSE_FROM = 700  # from this many unknowns, a factor in float32 saves more than refining its solution costs
DROWNED_REFINED_FROM = 60  # from this many, refining a drowned solution costs less than a QR factorisation
SETTLED = 1e-11  # refinement ends when the error that it leaves is this share of each unknown's scale
SLOWEST = 0.1  # it is given up unless each correction is under this share of the one before
PANEL = 8  # columns that a QR factorisation takes at a time


class RidgeFits:
    """Minimises |A a - y|^2 + sum(ridge a^2), where A is some of one basis's centred columns."""

    def __init__(self, pool: PooledColumns, basis: Indices, workspace: Workspace) -> None:
        self._pool, self._basis, self._workspace = pool, basis, workspace
        self._moments = pool.moments.reshape(len(pool.rows), -1)
        self._least_ridge = DROWNED * pool.gram.diagonal()[basis].max()
        self._latest: tuple[Indices, Floats] | None = None  # the last places that took a QR factorisation, and its R
        self._refinable = True  # until one refinement has failed

    def solve(self, places: Indices, ridge: Floats, previous: Floats) -> Floats:
        """Return the weights. `places` is the whole basis, or part of the last call's, whose weights are `previous`."""
        if len(places) == len(self._basis):
            self._latest, self._refinable = None, True
        drowned = ridge.min() < self._least_ridge
        refining_pays = len(places) >= (DROWNED_REFINED_FROM if drowned else COARSE_FROM)
        if self._refinable and refining_pays:
            if (solution := self._by_refinement(places, ridge, previous, drowned)) is not None:
                return solution
            self._refinable = False
        solution = None if drowned else self._workspace.solve(self._pool.gram, places, ridge, self._moments)
        return self._by_qr(places, ridge) if solution is None else solution

    def _by_refinement(self, places: Indices, ridge: Floats, previous: Floats, drowned: bool) -> Floats | None:
        """Correct the previous weights with a cheap factor, which needs few digits if the slope has them all."""
        dtype, slope_of = (np.float64, self._slope_by_triangle) if drowned else (np.float32, self._slope_by_gram)
        in_basis = np.searchsorted(self._basis, places)
        padded = np.zeros((previous.shape[1], len(self._basis)))

        def slope(weights: Floats) -> Floats:
            padded[:, in_basis] = weights.T
            slopes = [slope_of(row, output)[in_basis] for output, row in enumerate(padded)]
            return np.column_stack(slopes) - ridge[:, None] * weights

        with np.errstate(all="ignore"):  # What overflows float32 fails to be refined.
            factor = self._workspace.factor(self._pool.gram, places, ridge, dtype)
            return None if factor is None else refined(factor, slope, previous)

    def _slope_by_gram(self, weights: Floats, output: int) -> Floats:
        """Return A'(y - A a) on the whole basis, from A'A."""
        return self._moments[self._basis, output] - dsymv(1.0, self._gram.T, weights, lower=True)

    def _slope_by_triangle(self, weights: Floats, output: int) -> Floats:
        """Return A'(y - A a) on the whole basis, from the R of [A, y], which keeps digits that A'A loses."""
        combination = np.zeros(len(self._triangle))
        combination[: len(weights)], combination[len(weights) + output] = -weights, 1.0
        return dtrmv(self._triangle, dtrmv(self._triangle, combination), trans=True)

    def _by_qr(self, places: Indices, ridge: Floats) -> Floats:
        wider, triangle = self._latest or (self._basis, self._triangle)
        self._latest = places, _narrowed(triangle, np.searchsorted(wider, places), self._moments.shape[1])
        return _ridge_by_qr(self._latest[1], ridge)

    @cached_property
    def _gram(self) -> Floats:
        return Workspace(len(self._basis)).block(self._pool.gram, self._basis)

    @cached_property
    def _triangle(self) -> Floats:
        return _narrowed(self._pool.triangle, self._basis, self._moments.shape[1])


def refined(factor: Floats, slope: Callable[[Floats], Floats], start: Floats) -> Floats | None:
    """Find the weights with no slope by iterative refinement, or return None if its steps do not shrink quickly."""
    step = substitute(factor, slope(start))
    weights = start + step
    scale = (np.abs(weights) + np.abs(start)).max(axis=1, keepdims=True)
    before = np.max(np.abs(step) / scale)
    while True:
        step = substitute(factor, slope(weights))
        weights += step
        size = np.max(np.abs(step) / scale)
        if size * size <= SETTLED * before:  # Steps shrink at a steady rate, so the next would be size^2 / before.
            return weights
        if not size < SLOWEST * before:
            return None
        before = size


def _narrowed(triangle: Floats, kept: Indices, outputs: int) -> Floats:
    """From the R of [A, y], return that of [A[:, kept], y]. Only the other columns' rows stick out of the triangle."""
    if len(kept) + outputs == len(triangle):
        return triangle
    stays = np.zeros(len(triangle), dtype=bool)
    stays[kept] = stays[-outputs:] = True
    columns = triangle.T[stays]
    square, others = columns.compress(stays, axis=1).T, columns.compress(~stays, axis=1).T
    return dtpqrt(0, min(PANEL, len(square)), square, others, overwrite_a=True, overwrite_b=True)[0]


def _ridge_by_qr(triangle: Floats, ridge: Floats) -> Floats:
    """Minimise |A a - y|^2 + sum(ridge a^2) from the R of [A, y], without squaring A's condition number."""
    count = len(ridge)
    roots = np.zeros(triangle.shape, order="F")
    np.fill_diagonal(roots[:count], np.sqrt(ridge))
    both = dtpqrt(len(triangle), min(PANEL, len(triangle)), roots, triangle, overwrite_a=True)[0]
    return np.ascontiguousarray(dtrtrs(both[:, :count], both[:count, count:])[0])
