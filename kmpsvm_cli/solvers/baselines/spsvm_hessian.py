"""spSVM's Newton systems. From one to the next, only a few columns are added and a few rows come or go."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from scipy.linalg.blas import dsyrk, dtrsm, dtrsv
from scipy.linalg.lapack import dgesv

from ...core.arrays import Floats
from ..ridge import Workspace, substitute

CORRECTED_FROM = 100  # a smaller system is factorised in less time than a correction takes
MOST_CHANGED = 0.6  # rows that a factor is corrected for, as a share of its size
LEAST_PIVOT = 1e-9  # as a share of the largest diagonal entry; below it, a correction would lose too many digits
NewtonStep = Callable[[np.ndarray, Floats], Floats]  # from the active rows and the downward slope


@dataclass
class Hessian:
    """K_BI K_IB + K_BB / C for the leading columns of a basis, the first of which is the bias's."""

    columns: Floats  # of the whole basis, each stored as a row
    penalty: Floats  # K_BB of the whole basis
    C: float
    workspace: Workspace
    upper: Floats  # only this triangle counts
    counted: np.ndarray  # the rows I

    def extend(self, length: int) -> None:
        known, columns = len(self.upper), self.columns[:length]
        upper = np.zeros((length, length))
        upper[:known, :known] = self.upper
        upper[:, known:] = columns @ (columns[known:] * self.counted).T + self.penalty[:length, known:length] / self.C
        self.upper = upper

    def leading(self, length: int) -> "Hessian":
        return replace(self, upper=self.upper[:length, :length].copy())

    def step(self, active: np.ndarray, slope: Floats) -> Floats:
        for sign, rows in (1.0, active > self.counted), (-1.0, active < self.counted):
            if rows.any():
                block = self.columns[: len(self.upper)].take(np.flatnonzero(rows), axis=1)
                dsyrk(sign, block.T, 1.0, self.upper.T, trans=True, lower=True, overwrite_c=True)
        self.counted = active
        return substitute(self.factor(), slope)

    def factor(self) -> Floats:
        """With the least damping that makes a numerically singular Hessian definite. The workspace holds it."""
        places = np.arange(len(self.upper))
        damping = np.full(len(places), 1e-14 * max(self.upper.diagonal().max(), 1.0))
        while (factor := self.workspace.factor(self.upper, places, damping)) is None:
            damping *= 100
        return factor


class LeadingSystems:
    """Newton steps for every leading part of a Hessian, which it leaves as it is, from the one factor L.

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

    def steps_for(self, length: int) -> NewtonStep:
        own: Hessian | None = None

        def step(active: np.ndarray, slope: Floats) -> Floats:
            nonlocal own
            changed = np.flatnonzero(active != self._hessian.counted)
            if CORRECTED_FROM < length <= self._longest and len(changed) <= MOST_CHANGED * length and active.any():
                return self._corrected(changed, np.where(active[changed], 1.0, -1.0), slope)
            own = own or self._hessian.leading(length)
            return own.step(active, slope)

        return step

    def _corrected(self, changed: np.ndarray, signs: Floats, slope: Floats) -> Floats:
        length, new = len(slope), changed[~self._known[changed]]
        if len(new):
            block = self._hessian.columns[: len(self._factor)].take(new, axis=1)
            self._whitened[new] = dtrsm(1.0, self._factor, block.T, side=1, lower=True, trans_a=True)
            self._known[new] = True
        padded = np.zeros(len(self._factor))
        padded[:length] = dtrsv(self._factor, np.concatenate([slope, padded[length:]]), lower=True)[:length]
        if len(changed):
            rows = self._whitened[changed, :length]
            padded[:length] -= dgesv(rows @ rows.T + np.diag(signs), rows @ padded[:length])[2] @ rows
        return dtrsv(self._factor, padded, lower=True, trans=True)[:length]
