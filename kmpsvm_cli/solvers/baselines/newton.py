"""spSVM's Newton systems. From one to the next, only a few columns are added and a few rows come or go."""

import numpy as np
from scipy.linalg.blas import dgemm, dtrsm, dtrsv
from scipy.linalg.lapack import dgesv, dposv

from ...core.arrays import Floats, Indices
from .systems import Workspace, substitute

BORDERED_FROM = 120  # a smaller system is factorised in less time than a border takes
WIDEST_BORDER = 1 / 24  # as a share of the factor's size


class NewtonSystem:
    """H = A A' + penalty, where A holds the leading `size` of `columns`, each stored as a row, on the active rows.

    The matrix and its factor are kept for the active rows of some earlier step. What has changed since is a border.
    """

    def __init__(self, columns: Floats) -> None:
        self.columns, self.size = columns, 0
        self._active = np.ones(columns.shape[1], dtype=bool)
        self._matrix = np.zeros((len(columns), len(columns)))  # only the upper triangle counts
        self._workspace = Workspace(len(columns))
        self._factor, self._damping = np.zeros((0, 0)), 0.0

    def extend(self, penalty: Floats) -> None:
        """Take in new columns. `penalty` is their part of that matrix, (new size, new columns)."""
        known, self.size = self.size, len(penalty)
        new = self.columns[known : self.size] * self._active
        self._matrix[: self.size, known : self.size] = self.columns[: self.size] @ new.T + penalty

    def step(self, active: np.ndarray, gradient: Floats) -> Floats:
        """H^-1 gradient, with the least damping that makes a numerically singular H definite."""
        changed, factorised = (active != self._active).nonzero()[0], len(self._factor)
        narrow = len(changed) + self.size - factorised <= WIDEST_BORDER * factorised
        if factorised >= BORDERED_FROM and narrow and active.any():
            step = self._bordered(changed, np.where(active[changed], 1.0, -1.0), gradient)
            if step is not None:
                return step
        self._factorise(active, changed)
        return substitute(self._factor, gradient)

    def _factorise(self, active: np.ndarray, changed: Indices) -> None:
        if len(changed):
            block = self.columns.take(changed, axis=1)
            signed = block[: self.size] * np.where(active[changed], 1.0, -1.0)
            dgemm(1.0, block.T, signed.T, 1.0, self._matrix[: self.size].T, trans_a=True, overwrite_c=True)
        self._active = active
        self._damping = 1e-14 * max(self._matrix.diagonal()[: self.size].max(), 1.0)
        places, ones = np.arange(self.size), np.ones(self.size)
        while (factor := self._workspace.factor(self._matrix, places, self._damping * ones)) is None:
            self._damping *= 100
        self._factor = factor

    def _bordered(self, changed: Indices, signs: Floats, gradient: Floats) -> Floats | None:
        """Woodbury's identity for the changed rows, then the new columns' Schur complement, if that is definite."""
        factor, old, count = self._factor, len(self._factor), len(changed)
        block, new = self.columns[: self.size].take(changed, axis=1), self._matrix[: self.size, old : self.size]
        # With u = signs * (block' step) as further unknowns, the order is: u, the new columns, the right side.
        border = np.column_stack([block[:old], new[:old], gradient[:old]])
        whitened = dtrsm(1.0, factor, border.T, side=1, lower=True, trans_a=True, overwrite_b=True)
        small = -whitened[:-1] @ whitened.T
        small[:count, :count] -= np.diag(signs)
        small[:count, count:-1] += block[old:].T
        small[count:] += np.column_stack([block[old:], new[old:], gradient[old:]])
        by_rows = dgesv(small[:count, :count], small[:count, count:])[2] if count else small[:0]
        schur = small[count:, count:] - small[count:, :count] @ by_rows
        new_steps = np.zeros(len(schur))
        if len(schur):
            _, new_steps, failed = dposv(schur[:, :-1] + self._damping * np.eye(len(schur)), schur[:, -1])
            if failed:
                return None
        others = np.concatenate([by_rows[:, -1] - by_rows[:, :-1] @ new_steps, new_steps])
        return np.append(dtrsv(factor, whitened[-1] - others @ whitened[:-1], lower=True, trans=True), new_steps)
