"""The squared-error criterion of kernel matching pursuit, at half a pass over the kernel matrix for each step."""

import numpy as np
from scipy.linalg.blas import dgemm, dgemv, dsymv

from ...core.arrays import Floats, Indices, row_blocks
from ...core.kernels import Kernel
from ..candidates import distinct_rows
from .basis import Basis, first_largest

STALE = 1e-8  # a squared norm that has shrunk by this factor since it was last computed has lost half its digits


class SquaredError:
    """Picks the candidate that lowers the squared error most.

    The kernel matrix never changes. With p the newest basis vector and a = K p, a candidate's remaining squared norm
    falls by a_j^2, and its product with the residual by a_j (p'y).
    """

    def __init__(self, X: Floats, rows: Indices, kernel: Kernel, basis: Basis, threshold: float) -> None:
        self.basis = basis
        distinct, group = distinct_rows(X)
        # When every distinct row is a candidate, storing equal rows once leaves a symmetric matrix.
        self.symmetric = len(rows) == len(distinct)
        self.matrix = kernel.square(X[rows]) if self.symmetric else kernel.columns(X, rows)
        self.group = group if self.symmetric else np.arange(len(X))
        self.constraint_rows = len(basis.target) - len(X)
        repeats = np.bincount(self.group).astype(float)
        self.norms = np.einsum("ij,ij,j->i", self.matrix, self.matrix, repeats) + self.constraint_rows
        self.dependent_below, self.stale_below = threshold * self.norms, STALE * self.norms
        self.correlations = self._products(basis.target)
        self.projections = np.empty((len(rows), basis.capacity), order="F")
        self.alive = np.ones(len(rows), dtype=bool)

    def take_best(self) -> tuple[int, Floats] | None:
        """The best candidate and its column made orthogonal to the basis, or None when all are dependent."""
        if len(self.basis):
            self._follow_newest_vector()
        self.alive &= self.norms > self.dependent_below
        if not self.alive.any():
            return None
        gains = np.divide(self.correlations**2, self.norms, out=np.full(len(self.norms), -1.0), where=self.alive)
        best = first_largest(gains)
        self.alive[best] = False
        column = self._columns(np.array([best]))[0]
        if len(self.basis):
            column = dgemv(-1.0, self.basis.vectors.T, self.projections[best, : len(self.basis)], 1.0, column)
        return best, column

    def _follow_newest_vector(self) -> None:
        size = len(self.basis)
        products = self.projections[:, size - 1] = self._products(self.basis.vectors[-1])
        self.norms -= products**2
        self.correlations -= products * self.basis.coordinates[-1]
        stale = np.flatnonzero(self.alive & (self.norms < self.stale_below))
        for block in row_blocks(len(stale), len(self.group), 2**20):
            rows = stale[block]
            remainders = dgemm(-1.0, self.basis.vectors.T, self.projections[rows, :size].T, 1.0, self._columns(rows).T)
            self.norms[rows] = np.einsum("ij,ij->j", remainders, remainders)
            self.correlations[rows] = dgemv(1.0, remainders, self.basis.residual, trans=1)
            self.stale_below[rows] = STALE * self.norms[rows]

    def _products(self, vector: Floats) -> Floats:
        """Every candidate's inner product with `vector`."""
        on_rows, on_constraint = np.bincount(self.group, vector[: len(self.group)]), vector[len(self.group) :].sum()
        if self.symmetric:
            return dsymv(1.0, self.matrix.T, on_rows, lower=1) + on_constraint
        return dgemv(1.0, self.matrix.T, on_rows, trans=1) + on_constraint

    def _columns(self, candidates: Indices) -> Floats:
        ones = np.ones((len(candidates), self.constraint_rows))
        return np.hstack([self.matrix[candidates].take(self.group, axis=1), ones])
