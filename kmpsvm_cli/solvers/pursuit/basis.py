"""The least-squares fit that kernel matching pursuit grows one column at a time."""

import numpy as np
from scipy.linalg.blas import ddot, dgemv

from ...core.arrays import Floats, Indices

DEPENDENT = 1e-9  # share of a column's squared norm at or under which it adds nothing to the basis
MARGIN_FLOOR = 1e-12  # left-out margins at or under this are errors: below it, rounding would decide
LEVERAGE_GAP = 1e-10  # a row whose leverage is this near to 1 cannot be predicted from the others


class Basis:
    """Orthonormal vectors that span the chosen columns, with the residual and leverages of the target's fit.

    All products use scipy's BLAS: numpy's has its own thread pool, and alternating between the two is slow.
    """

    def __init__(self, target: Floats, capacity: int) -> None:
        self.target, self.capacity = target, capacity
        self.residual = target.copy()
        self.leverage = np.zeros(len(target))
        self.coordinates: list[float] = []  # of the target
        self._storage = np.empty((capacity, len(target)))

    def __len__(self) -> int:
        return len(self.coordinates)

    @property
    def vectors(self) -> Floats:
        return self._storage[: len(self)]

    def add(self, column: Floats) -> None:
        """Extend the basis by a column that has been made orthogonal to it once; this is the second time."""
        if self.coordinates:
            column = dgemv(-1.0, self.vectors.T, dgemv(1.0, self.vectors.T, column, trans=1), 1.0, column)
        vector = self._storage[len(self)] = column / np.sqrt(ddot(column, column))
        self.coordinates.append(ddot(vector, self.residual))
        self.residual -= self.coordinates[-1] * vector
        self.leverage += vector**2

    def contenders(self, gains: Floats, share: float) -> Indices:
        """The positions of the gains that tie with the largest, given that errors are under `share` of their scale.

        A gain is the square of the residual's product with a unit column, whose error follows the residual's length.
        """
        products = np.sqrt(gains)
        return np.flatnonzero(products >= products.max() - share * np.sqrt(ddot(self.residual, self.residual)))

    def slack(self) -> Floats:
        """y f - h, less the floor. The left-out margin is (y f - h) / (1 - h), so a row is an error at slack <= 0."""
        return self.target * (self.target - self.residual) - self.leverage - MARGIN_FLOOR

    def left_out_outputs(self, numeric: bool) -> Floats:
        """(f - h y) / (1 - h) on each leading part of the basis, (rows, len(self)). What rounding decides is wrong."""
        y = self.target[:, None]
        leverage = np.cumsum(self.vectors.T**2, axis=1)
        from_others = np.cumsum(self.vectors.T * self.coordinates, axis=1) - leverage * y
        outputs = from_others / np.maximum(1 - leverage, LEVERAGE_GAP)
        if numeric:
            return np.where(1 - leverage > LEVERAGE_GAP, outputs, 0.0)
        return np.where(np.abs(from_others) > MARGIN_FLOOR, outputs, -MARGIN_FLOOR * y)
