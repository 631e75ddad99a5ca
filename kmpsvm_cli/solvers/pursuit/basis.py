"""The least-squares fit that kernel matching pursuit grows one column at a time."""

import math

import numpy as np

from ...core.arrays import Floats, Indices
from ..compiled import compiled

DEPENDENT = 1e-9  # share of a column's squared norm at or under which it adds nothing to the basis
MARGIN_FLOOR = 1e-12  # left-out margins at or under this are errors: below it, rounding would decide
LEVERAGE_GAP = 1e-10  # a row whose leverage is this near to 1 cannot be predicted from the others
ORTHOGONAL = 3e-14  # a cosine this small cannot move a margin across that floor
LEADING = 32
PROBES = 4


def refuse_overflow(squared_norms: Floats) -> None:
    if not np.isfinite(squared_norms).all():
        raise ValueError("the kernel's values overflow; scale the features, or lower gamma or the degree")


class Basis:
    """Orthonormal vectors that span the chosen columns, with the residual and leverages of the target's fit."""

    def __init__(self, target: Floats, capacity: int) -> None:
        self.target, self.capacity = target, capacity
        self.residual = target.copy()
        self.leverage = np.zeros(len(target))
        self.coordinates: list[float] = []  # of the target
        self._storage = np.zeros((capacity + 8, len(target)))  # `_project_out` reads past the last vector.
        self._probes = np.zeros((PROBES, len(target)))
        self._signs = np.random.default_rng(0).choice([-1.0, 1.0], (capacity, PROBES))
        self._signs[:LEADING] = 0.0

    def __len__(self) -> int:
        return len(self.coordinates)

    @property
    def vectors(self) -> Floats:
        return self._storage[: len(self)]

    def remainder(self, column: Floats) -> Floats:
        """The column made orthogonal to the basis, once."""
        return _project_out(self._storage, len(self), column)

    def add(self, column: Floats) -> None:
        """Extend the basis by a column that has been made orthogonal to it once; this is the second time.

        Most of what rounding left lies along the leading vectors. Sums of the others, with random signs, show whether
        it is worth a pass over them.
        """
        column = _project_out(self._storage, min(len(self), LEADING), column)
        if math.hypot(*(self._probes @ column).tolist()) > ORTHOGONAL * math.sqrt(PROBES * (column @ column)):
            column = self.remainder(column)
        self.append(column / math.sqrt(column @ column))

    def next_vectors(self, columns: Floats) -> Floats:
        """Up to their signs, the vectors that `add` would make of these columns, one after the other."""
        vectors = np.linalg.qr(columns.T).Q.T
        excess = vectors @ self.vectors.T
        vectors = vectors - excess @ self.vectors
        if np.sum(excess**2) > np.finfo(float).eps:  # Otherwise they are still orthonormal among themselves.
            vectors = np.linalg.qr(vectors.T).Q.T
        return vectors

    def append(self, vector: Floats) -> None:
        size, coordinate = len(self), float(vector @ self.residual)
        self._storage[size] = vector
        self.coordinates.append(coordinate)
        _follow(self._storage[size], coordinate, self.residual, self.leverage, self._probes, self._signs[size])

    def contenders(self, gains: Floats, share: float) -> Indices:
        """The positions of the gains that tie with the largest, given that errors are under `share` of their scale.

        A gain is the square of the residual's product with a unit column, whose error follows the residual's length.
        """
        products = np.sqrt(gains)
        return (products >= products.max() - share * math.sqrt(self.residual @ self.residual)).nonzero()[0]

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


@compiled
def _follow(
    vector: Floats, coordinate: float, residual: Floats, leverage: Floats, probes: Floats, signs: Floats
) -> None:
    for i in range(len(vector)):
        residual[i] -= coordinate * vector[i]
        leverage[i] += vector[i] ** 2
    for probe, sign in enumerate(signs):
        for i in range(len(vector)):
            probes[probe, i] += sign * vector[i]


@compiled
def _project_out(vectors: Floats, count: int, column: Floats) -> Floats:
    """Modified Gram-Schmidt in one pass over memory: four vectors are taken off while the next four are multiplied."""
    column = column.copy()
    p0 = p1 = p2 = p3 = 0.0
    for top in range(0, count + 4, 4):
        own0, own1, own2, own3 = vectors[top - 4], vectors[top - 3], vectors[top - 2], vectors[top - 1]
        next0, next1, next2, next3 = vectors[top], vectors[top + 1], vectors[top + 2], vectors[top + 3]
        a0 = a1 = a2 = a3 = 0.0
        for i in range(len(column)):
            value = column[i] = column[i] - (p0 * own0[i] + p1 * own1[i] + p2 * own2[i] + p3 * own3[i])
            a0, a1, a2, a3 = a0 + next0[i] * value, a1 + next1[i] * value, a2 + next2[i] * value, a3 + next3[i] * value
        p0, p1, p2, p3 = a0, a1, a2, a3
    return column
