"""spSVM's Newton systems. From one to the next, only a few columns are added and a few rows come or go."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from scipy.linalg.blas import dsyrk, dtrsm, dtrsv
from scipy.linalg.lapack import dsysv

from ...core.arrays import Floats
from ..compiled import compiled
from ..workspace import Workspace, substitute

CORRECTED_FROM = 100  # a smaller system is factorised in less time than a correction takes
MOST_CHANGED = 0.6  # rows that a factor is corrected for, as a share of its size
LEAST_PIVOT = 1e-9  # as a share of the largest diagonal entry; below it, a correction would lose too many digits
NewtonStep = Callable[[Floats, Floats], Floats]  # from the weights and the fitted values


@dataclass
class Hessian:
    """Holds K_BI K_IB + K_BB / C for the leading columns of a basis B, where I is the active rows.

    The first column is the bias's.
    """

    y: Floats
    C: float
    columns: Floats  # of the whole basis, each stored as a row
    penalty: Floats  # K_BB of the whole basis
    workspace: Workspace
    upper: Floats  # only this triangle counts
    counted: np.ndarray  # the rows I

    def extend(self, length: int) -> None:
        """Grow to this many of the basis's columns."""
        known, columns = len(self.upper), self.columns[:length]
        upper = np.zeros((length, length))
        upper[:known, :known] = self.upper
        upper[:, known:] = columns @ (columns[known:] * self.counted).T + self.penalty[:length, known:length] / self.C
        self.upper = upper

    def leading(self, length: int) -> "Hessian":
        """Return a copy for this many of the leading columns."""
        return replace(self, upper=self.upper[:length, :length].copy())

    def step(self, weights: Floats, fitted: Floats) -> Floats:
        """Bring I up to date, and return Newton's step from these weights."""
        columns = self.columns[: len(self.upper)]
        active, slope = _downhill(self.y, self.C, columns, self.penalty, weights, fitted)
        for sign, rows in (1.0, active > self.counted), (-1.0, active < self.counted):
            if len(rows := rows.nonzero()[0]):
                block = columns.take(rows, axis=1)
                dsyrk(sign, block.T, 1.0, self.upper.T, trans=True, lower=True, overwrite_c=True)
        self.counted = active
        return substitute(self.factor(), slope)

    def factor(self) -> Floats:
        """Return the Cholesky factor, in the workspace, with the least damping that makes the Hessian definite."""
        places = np.arange(len(self.upper))
        damping = np.full(len(places), 1e-14 * max(self.upper.diagonal().max(), 1.0))
        while (factor := self.workspace.factor(self.upper, places, damping)) is None:
            damping *= 100
        return factor


@compiled
def _downhill(
    y: Floats, C: float, columns: Floats, penalty: Floats, weights: Floats, fitted: Floats
) -> tuple[np.ndarray, Floats]:
    """Return which rows are active, and the objective's downward slope divided by C."""
    active, residual = np.empty(len(y), dtype=np.bool_), np.empty(len(y))
    for i in range(len(y)):
        active[i] = y[i] * fitted[i] < 1
        residual[i] = y[i] - fitted[i] if active[i] else 0.0
    slope = np.dot(columns, residual)
    for j in range(len(weights)):
        slope[j] -= np.dot(penalty[j, : len(weights)], weights) / C
    return active, slope


class LeadingSystems:
    """Gives Newton steps for every leading part of a Hessian from its one factor L, and leaves the Hessian as it is.

    A leading part of L is that part's factor, and Woodbury's identity corrects it for the rows that came or went.
    """

    def __init__(self, hessian: Hessian) -> None:
        self._hessian, self._longest = hessian, 0
        if len(hessian.upper) > CORRECTED_FROM:
            self._factor = hessian.factor().copy(order="F")
            sound = self._factor.diagonal() ** 2 > LEAST_PIVOT * hessian.upper.diagonal().max()
            self._longest = len(sound) if sound.all() else int(sound.argmin())
            self._whitened = np.empty((len(hessian.counted), len(hessian.upper)))  # L^-1 K_Bi for each row i
            self._known = np.zeros(len(hessian.counted), dtype=bool)
            moments = hessian.columns[: len(self._factor)] @ (hessian.y * hessian.counted)
            self._moments = dtrsv(self._factor, moments, lower=True)

    def steps_for(self, length: int) -> NewtonStep:
        separate: Hessian | None = None

        def step(weights: Floats, fitted: Floats) -> Floats:
            nonlocal separate
            if CORRECTED_FROM < length <= self._longest:
                active = self._hessian.y * fitted < 1
                changed = np.flatnonzero(active != self._hessian.counted)
                if len(changed) <= MOST_CHANGED * length and active.any():
                    return self._minimum(length, changed, np.where(active[changed], 1.0, -1.0)) - weights
            separate = separate or self._hessian.leading(length)
            return separate.step(weights, fitted)

        return step

    def _minimum(self, length: int, changed: np.ndarray, signs: Floats) -> Floats:
        """Return the weights that a full step leads to, with these rows added to or taken from the counted ones."""
        new = changed[~self._known[changed]]
        if len(new):
            block = self._hessian.columns[: len(self._factor)].take(new, axis=1)
            self._whitened[new] = dtrsm(1.0, self._factor, block.T, side=1, lower=True, trans_a=True)
            self._known[new] = True
        padded = np.zeros(len(self._factor))
        padded[:length] = self._moments[:length]
        if len(changed):
            rows = self._whitened[changed, :length]
            system = dsyrk(1.0, rows.T, trans=True)
            system.T.flat[:: len(system) + 1] += signs
            errors = self._hessian.y[changed] - rows @ padded[:length]
            padded[:length] += dsysv(system, errors, lwork=32 * len(system), overwrite_a=True)[2] @ rows
        return dtrsv(self._factor, padded, lower=True, trans=True)[:length]
