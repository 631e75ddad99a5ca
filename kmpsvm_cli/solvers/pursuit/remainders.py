"""What the basis leaves of each candidate's column, followed without ever changing the kernel matrix."""

import numpy as np

from ...core.arrays import Floats, Indices, row_blocks
from ...core.kernels import Kernel
from ..candidates import distinct_rows
from ..compiled import ThreadTeam
from .basis import Basis, refuse_overflow
from .stored_kernel import SampledColumns, SymmetricColumns

STALE = 1e-8  # a squared norm that has shrunk by this factor since it was last computed has lost half its digits
BLOCK = 2**19  # entries of remainders that are formed at once


class Remainders:
    """Each candidate's remaining squared norm, and its product with the residual.

    With p the newest basis vector and a = K p, the first falls by a_j^2, and the second by a_j (p'y).
    """

    def __init__(
        self, X: Floats, rows: Indices, kernel: Kernel, basis: Basis, threshold: float, team: ThreadTeam
    ) -> None:
        self.basis, self.team, self.n_rows = basis, team, len(X)
        distinct, group = distinct_rows(X)
        self.matrix: SymmetricColumns | SampledColumns
        if len(rows) == len(distinct):  # Storing equal rows once leaves a symmetric matrix.
            self.matrix, self.group = SymmetricColumns(X[rows], kernel, team), group
        else:
            self.matrix, self.group = SampledColumns(X, rows, kernel, team), np.arange(len(X))
        with np.errstate(over="ignore", invalid="ignore"):
            self.norms = self.matrix.squared_norms(np.bincount(self.group).astype(float))
        # Every column has 1 in the constraint row, if there is one. A copy of the first row holds its place.
        self.norms += len(basis.target) - len(X)
        self.group = np.pad(self.group, (0, len(basis.target) - len(X)))
        refuse_overflow(self.norms)
        self.first_norms, self.computed_norms = self.norms.copy(), self.norms.copy()
        self.dependent_below = threshold * self.norms
        self.alive = self.norms > self.dependent_below
        self.correlations = self.products(basis.target)
        self.projections = np.empty((basis.capacity, len(rows)))
        if len(basis):
            self.follow()

    def follow(self, products: Floats | None = None) -> None:
        """After the basis has grown. Its new vector's `products` may be known already."""
        if products is None:
            products = self.products(self.basis.vectors[-1])
        self.projections[len(self.basis) - 1] = products
        self.norms -= products**2
        self.correlations -= products * self.basis.coordinates[-1]
        if len(stale := (self.alive & (self.norms < STALE * self.computed_norms)).nonzero()[0]):
            self.recompute(stale)
        self.alive &= self.norms > self.dependent_below

    def recompute(self, candidates: Indices) -> None:
        for block in row_blocks(len(candidates), self.n_rows, BLOCK):
            own = candidates[block]
            columns = self.columns(own)
            self.norms[own] = self.computed_norms[own] = np.einsum("ij,ij->i", columns, columns)
            self.correlations[own] = columns @ self.basis.residual

    def gains(self, candidates: Indices) -> Floats:
        """How much each would lower the squared error."""
        return self.correlations[candidates] ** 2 / self.norms[candidates]

    def columns(self, candidates: Indices) -> Floats:
        """The remainders themselves, (candidates, rows of the least-squares problem)."""
        columns = self.matrix.entries(candidates, self.group)
        columns[:, self.n_rows :] = 1.0
        if len(candidates) == 1:
            return self.basis.remainder(columns[0])[None]
        if len(self.basis):
            columns -= self.projections[: len(self.basis), candidates].T @ self.basis.vectors
        return columns

    def at_rows(self, rows: Indices) -> Floats:
        """All the remainders at some of those rows, (rows, candidates)."""
        entries = self.matrix.entries(np.arange(len(self.norms)), self.group[rows]).T
        entries[rows >= self.n_rows] = 1.0
        return entries - self.basis.vectors[:, rows].T @ self.projections[: len(self.basis)]

    def products(self, vectors: Floats) -> Floats:
        """Every candidate's inner product with one vector, or with each of several rows."""
        on_rows = self._grouped(vectors) if vectors.ndim == 1 else np.column_stack([*map(self._grouped, vectors)])
        return (self.matrix.times(on_rows) + vectors[..., self.n_rows :].sum(axis=-1)).T

    def _grouped(self, vector: Floats) -> np.ndarray:
        return np.bincount(self.group[: self.n_rows], vector[: self.n_rows])
