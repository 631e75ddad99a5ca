"""The squared-error criterion of kernel matching pursuit, at half a pass over the kernel matrix for each step."""

import numpy as np
from scipy.linalg.blas import dgemm, dgemv, dsymv

from ...core.arrays import Floats, Indices, row_blocks
from ...core.kernels import Kernel
from ..candidates import distinct_rows
from ..ties import TIE
from .basis import Basis

STALE = 1e-8  # a squared norm that has shrunk by this factor since it was last computed has lost half its digits
WORN = 1e-3  # and by this factor, too many to tell a tie
CLOSE = 1e-7  # the share to which gains can be trusted while their norms are worn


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
        self.dependent_below, self.computed_norms = threshold * self.norms, self.norms.copy()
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
        leaders = self._contenders(np.flatnonzero(self.alive), CLOSE)
        if len(leaders) > 1:
            self._recompute(leaders[self.norms[leaders] < WORN * self.computed_norms[leaders]])
        best = int(self._contenders(leaders, TIE)[0])
        self.alive[best] = False
        column = self._columns(np.array([best]))[0]
        if len(self.basis):
            column = dgemv(-1.0, self.basis.vectors.T, self.projections[best, : len(self.basis)], 1.0, column)
        return best, column

    def _contenders(self, candidates: Indices, share: float) -> Indices:
        return candidates[self.basis.contenders(self.correlations[candidates] ** 2 / self.norms[candidates], share)]

    def _follow_newest_vector(self) -> None:
        size = len(self.basis)
        products = self.projections[:, size - 1] = self._products(self.basis.vectors[-1])
        self.norms -= products**2
        self.correlations -= products * self.basis.coordinates[-1]
        self._recompute(np.flatnonzero(self.alive & (self.norms < STALE * self.computed_norms)))

    def _recompute(self, candidates: Indices) -> None:
        size = len(self.basis)
        for block in row_blocks(len(candidates), len(self.group), 2**20):
            rows = candidates[block]
            remainders = dgemm(-1.0, self.basis.vectors.T, self.projections[rows, :size].T, 1.0, self._columns(rows).T)
            self.norms[rows] = np.einsum("ij,ij->j", remainders, remainders)
            self.correlations[rows] = dgemv(1.0, remainders, self.basis.residual, trans=1)
            self.computed_norms[rows] = self.norms[rows]

    def _products(self, vector: Floats) -> Floats:
        """Every candidate's inner product with `vector`."""
        on_rows, on_constraint = np.bincount(self.group, vector[: len(self.group)]), vector[len(self.group) :].sum()
        if self.symmetric:
            return dsymv(1.0, self.matrix.T, on_rows, lower=1) + on_constraint
        return dgemv(1.0, self.matrix.T, on_rows, trans=1) + on_constraint

    def _columns(self, candidates: Indices) -> Floats:
        ones = np.ones((len(candidates), self.constraint_rows))
        return np.hstack([self.matrix[candidates].take(self.group, axis=1), ones])
