"""What the basis leaves of each candidate's column, followed without ever changing the kernel matrix."""

import numpy as np
from numpy.typing import NDArray

from ...core.arrays import Floats, Indices, row_blocks
from ...core.kernels import DecayingKernel, Kernel
from ..candidates import distinct_rows
from ..compiled import ThreadTeam, compiled
from .basis import DEPENDENT, Basis, add_multiple, refuse_overflow
from .stored_kernel import UNIT, SampledColumns, SymmetricColumns

STALE = 1e-8  # a squared norm that has shrunk by this factor since it was last computed has lost half its digits
BLOCK = 2**19  # entries of remainders that are formed at once


class Remainders:
    """Follows each candidate's remaining squared norm, and its correlation, which is its product with the residual.

    With p the newest basis vector and a = K p, the first falls by a_j^2, and the second by a_j (p'y).

    While `coarse`, they are those of K rounded to float32, which halves the bytes that a step reads. The basis is still
    made of exact columns, so however many steps are taken, a remainder is off by no more than its column's rounding.
    """

    def __init__(
        self,
        X: Floats,
        rows: Indices,
        kernel: Kernel,
        basis: Basis,
        threshold: float,
        threads: ThreadTeam,
        coarse: bool = False,
    ) -> None:
        self.basis, self.threshold, self.threads, self.n_rows = basis, threshold, threads, len(X)
        distinct, group = distinct_rows(X)
        # Other kernels' values may lie beyond float32's range, and smaller remainders under its rounding.
        suits_float32 = isinstance(kernel, DecayingKernel) and threshold >= DEPENDENT
        self.coarse = coarse and suits_float32 and len(rows) == len(distinct)
        self.matrix: SymmetricColumns | SampledColumns
        if len(rows) == len(distinct):  # Storing equal rows once leaves a symmetric matrix.
            self.matrix, self.group = SymmetricColumns(X[rows], kernel, threads, self.coarse), group
        else:
            self.matrix, self.group = SampledColumns(X, rows, kernel, threads), np.arange(len(X))
        self.repeats = np.bincount(self.group).astype(float)
        # Every column has 1 in the constraint row, if there is one. A copy of the first row holds its place.
        self.group = np.pad(self.group, (0, len(basis.leverage) - len(X)))
        self.projections = np.empty((basis.capacity, len(rows)))  # each basis vector's a
        self.alive = np.ones(len(rows), dtype=bool)
        self._start()

    def _start(self) -> None:
        with np.errstate(over="ignore", invalid="ignore"):
            self.first_norms = self.matrix.squared_norms(self.repeats) + (len(self.group) - self.n_rows)
        refuse_overflow(self.first_norms)
        self.computed_norms, self.dependent_below = self.first_norms.copy(), self.threshold * self.first_norms
        self.correlations = self.products(self.basis.residual)  # (outputs, candidates)
        if len(self.basis):
            self.projections[: len(self.basis)] = self.products(self.basis.vectors)
        self.norms = self.first_norms - np.sum(self.projections[: len(self.basis)] ** 2, axis=0)
        self._drop_dependent()

    def refine(self) -> None:
        """Turn from the coarse matrix to the exact one, for good."""
        self.coarse = self.matrix.coarse = False
        self._start()

    def add(self, best: int, column: Floats | None = None) -> None:
        """Extend the basis by a candidate, whose remainder may be given as `column`."""
        self.alive[best] = False
        self.basis.add(self.column(best) if column is None else column)
        self.follow()

    def follow(self, products: Floats | None = None) -> None:
        """Catch up after the basis has grown by a vector, whose `products` with the candidates may be given."""
        newest = len(self.basis) - 1
        self.projections[newest] = self.products(self.basis.vectors[newest:])[0] if products is None else products
        _downdate(self.projections[newest], self.basis.coordinates[newest], self.norms, self.correlations)
        self._drop_dependent()

    def drop_newest(self) -> None:
        """Take the newest vector out of the basis, and revive every candidate that is then independent."""
        products, coordinates = self.projections[len(self.basis) - 1], self.basis.coordinates[-1].copy()
        self.basis.pop()
        self.norms += products**2
        self.correlations += coordinates[:, None] * products
        np.maximum(self.computed_norms, self.norms, out=self.computed_norms)
        self.alive = self.norms > self.dependent_below

    def _drop_dependent(self) -> None:
        if self.coarse:  # A doubtful candidate stays, until its exact column is looked at.
            self.alive &= self.norms > (self.threshold**0.5 - 2 * UNIT) ** 2 * self.first_norms
            return
        is_stale = self.alive & (self.norms < STALE * self.computed_norms)
        if is_stale.any():
            self.recompute(np.flatnonzero(is_stale))
        self.alive &= self.norms > self.dependent_below

    def coarseness(self, candidates: Indices) -> Floats:
        """Return how far each remainder, at unit length, may lie from the exact one. Half covers float64's errors."""
        return 2 * UNIT * self.coarse * np.sqrt(self.first_norms[candidates] / self.norms[candidates])

    def recompute(self, candidates: Indices) -> None:
        """Take these candidates' norms and correlations afresh from their remainders."""
        for block in row_blocks(len(candidates), self.n_rows, BLOCK):
            batch = candidates[block]
            columns = self.columns(batch)
            self.norms[batch] = self.computed_norms[batch] = np.einsum("ij,ij->i", columns, columns)
            self.correlations[:, batch] = self.basis.residual @ columns.T

    def gains(self) -> Floats:
        """Return how much each candidate would lower the squared error, or -1 if it is chosen or dependent."""
        return gains_of(self.correlations, self.norms, self.alive)

    def column(self, candidate: int) -> Floats:
        """Return a candidate's remainder, over the rows of the least-squares problem."""
        column = self.matrix.entries(np.array([candidate]), self.group)[0]
        column[self.n_rows :] = 1.0
        return self.basis.remainder(column)

    def columns(self, candidates: Indices) -> Floats:
        """Return several remainders, as (candidates, rows). They are exact even while the matrix is coarse."""
        if len(candidates) == 1:  # BLAS would read the basis more slowly.
            return self.column(candidates[0])[None]
        columns, vectors = self.matrix.entries(candidates, self.group), self.basis.vectors
        columns[:, self.n_rows :] = 1.0
        if len(vectors):
            coordinates = columns @ vectors.T if self.coarse else self.projections[: len(vectors), candidates].T
            columns -= coordinates @ vectors
        return columns

    def at_rows(self, rows: Indices) -> Floats:
        """Return all the remainders at some rows of the least-squares problem, as (rows, candidates)."""
        entries = self.matrix.at_rows(self.group[rows])
        entries[rows >= self.n_rows] = 1.0
        if len(self.basis):
            entries -= self.basis.vectors[:, rows].T @ self.projections[: len(self.basis)]
        return entries

    def products(self, vectors: Floats) -> Floats:
        """Return each vector's inner product with every candidate's column, as (vectors, candidates)."""
        grouped = vectors[:, : self.n_rows]
        if len(self.repeats) < self.n_rows:
            grouped = np.array([np.bincount(self.group[: self.n_rows], vector) for vector in grouped])
        products = self.matrix.times(grouped)
        if vectors.shape[1] > self.n_rows:
            products += vectors[:, self.n_rows :]
        return products


@compiled
def _downdate(products: Floats, coordinates: Floats, norms: Floats, correlations: Floats) -> None:
    for output in range(len(coordinates)):
        add_multiple(correlations[output], -coordinates[output], products)
    for j in range(len(norms)):
        norms[j] -= products[j] ** 2


@compiled
def gains_of(correlations: Floats, norms: Floats, alive: NDArray[np.bool_]) -> Floats:
    gains = np.zeros(len(norms))
    for output in range(len(correlations)):
        for j in range(len(norms)):
            gains[j] += correlations[output, j] ** 2
    for j in range(len(norms)):
        gains[j] = gains[j] / norms[j] if alive[j] else -1.0
    return gains
