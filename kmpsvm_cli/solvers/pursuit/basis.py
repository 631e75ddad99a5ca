"""The least-squares fit that kernel matching pursuit grows one column at a time.

Let v be a column once it is orthogonal to the basis and of unit length, and g = v'(y - f). Taking it turns the fitted
values f into f + g v and the leverages h into h + v^2, and lowers the squared error by g^2, which is called its gain.
"""

import math

import numpy as np

from ...core.arrays import Floats, Indices
from ..compiled import compiled

DEPENDENT = 1e-9  # share of a column's squared norm at or under which it adds nothing to the basis
MARGIN_FLOOR = 1e-12  # left-out margins at or under this are errors: below it, rounding would decide
LEVERAGE_GAP = 1e-10  # a row whose leverage is this near to 1 cannot be predicted from the others
ORTHOGONAL = 3e-14  # a cosine this small cannot move a margin across that floor
LARGEST_TARGET = 1e100
LEADING = 32  # vectors that every new one is made orthogonal to twice
PROBES = 4


def refuse_overflow(squared_norms: Floats) -> None:
    if not np.isfinite(squared_norms).all():
        raise ValueError("the kernel's values overflow; scale the features, or lower gamma or the degree")


class Basis:
    """Holds orthonormal vectors that span the chosen columns, with the residual and leverages of the target's fit.

    The target is (rows,), or (rows, outputs) where several outputs share the columns.
    """

    def __init__(self, target: Floats, capacity: int) -> None:
        if np.abs(target).max() > LARGEST_TARGET:
            raise ValueError("the target's squares overflow; scale it down")
        self.output_shape, self.capacity, self.size = target.shape[1:], capacity, 0
        self.target = np.array(np.atleast_2d(target.T), dtype=float, order="C")  # (outputs, rows)
        self.residual = self.target.copy()
        self.leverage = np.zeros(len(target))
        self._coordinates = np.zeros((capacity, len(self.target)))
        self._storage = np.zeros((capacity + 8, len(target)))  # `_project_out` reads past the last vector.
        self._probes = np.zeros((PROBES, len(target)))
        self._signs = np.random.default_rng(0).choice([-1.0, 1.0], (capacity, PROBES))
        self._signs[:LEADING] = 0.0
        self._probes_hold = True  # They no longer do once the vectors have been rotated.

    def __len__(self) -> int:
        return self.size

    @property
    def vectors(self) -> Floats:
        return self._storage[: self.size]

    @property
    def coordinates(self) -> Floats:
        """The target's product with each vector, as (vectors, outputs)."""
        return self._coordinates[: self.size]

    @property
    def residual_norm(self) -> float:
        return math.sqrt(np.vdot(self.residual, self.residual))

    def remainder(self, column: Floats) -> Floats:
        """Return the column less its projection on the basis. Rounding leaves it not quite orthogonal."""
        return _project_out(self._storage, self.size, column)

    def add(self, column: Floats) -> None:
        """Extend the basis by a column's remainder, which is made orthogonal to the basis a second time."""
        self.append(self.orthonormalised(column))

    def orthonormalised(self, remainder: Floats) -> Floats:
        """Return the vector that `add` would make of this remainder."""
        if self._probes_hold:
            return _reorthogonalised(self._storage, self.size, self._probes, remainder)
        vector = self.remainder(remainder)
        return vector / np.linalg.norm(vector)

    def next_vectors(self, columns: Floats) -> Floats:
        """Return, up to their signs, the vectors that `add` would make of these columns, one after the other."""
        vectors = np.linalg.qr(columns.T).Q.T
        excess = vectors @ self.vectors.T
        vectors = vectors - excess @ self.vectors
        if np.sum(excess**2) > np.finfo(float).eps:  # Otherwise they are still orthonormal among themselves.
            vectors = np.linalg.qr(vectors.T).Q.T
        return vectors

    def append(self, vector: Floats) -> None:
        """Extend the basis by a unit vector that is orthogonal to it."""
        size = self.size
        self._storage[size] = vector
        fit = (self._coordinates[size], self.residual, self.leverage)
        _update_fit(self._storage[size], *fit, self._probes, self._signs[size])
        self.size += 1

    def pop(self) -> None:
        """Drop the last vector. The others may have been rotated among themselves, with their coordinates."""
        self.residual += self.coordinates[-1][:, None] * self.vectors[-1]
        self.leverage -= self.vectors[-1] ** 2
        self.vectors[-1] = 0.0
        self.size -= 1
        self._probes_hold = False

    def tied_for_best(self, gains: Floats, share: float) -> Indices:
        """Return the positions of the gains that tie with the largest, if errors are under `share` of their scale.

        A gain is the square of the residual's product with a unit column, whose error follows the residual's length.
        """
        return _near_largest_root(gains, share * self.residual_norm)

    def slack(self) -> Floats:
        """Return each row's y f - h, less the floor. A row is a leave-one-out error if this is not positive.

        That is because the left-out margin, the KMP paper's equation 19, equals (y f - h) / (1 - h).
        """
        y = self.target[0]
        return y * (y - self.residual[0]) - self.leverage - MARGIN_FLOOR

    def left_out_outputs(self, numeric: bool) -> Floats:
        """Return (f - h y) / (1 - h) on each leading part of the basis, as (rows, len(self)).

        Where only rounding would give it a sign, a class's output is made wrong, and a number's is made zero.
        """
        y, vectors = self.target[0, :, None], self.vectors.T
        leverage = np.cumsum(vectors**2, axis=1)
        from_others = np.cumsum(vectors * self.coordinates[:, 0], axis=1) - leverage * y
        outputs = from_others / np.maximum(1 - leverage, LEVERAGE_GAP)
        if numeric:
            return np.where(1 - leverage > LEVERAGE_GAP, outputs, 0.0)
        return np.where(np.abs(from_others) > MARGIN_FLOOR, outputs, -MARGIN_FLOOR * y)


@compiled
def dot(first: Floats, second: Floats) -> float:
    """Multiply two vectors inside a compiled loop, where a call of BLAS would cost more than it saves."""
    total = 0.0
    for i in range(len(first)):
        total += first[i] * second[i]
    return total


@compiled
def add_multiple(total: Floats, factor: float, vector: Floats) -> None:
    for i in range(len(total)):
        total[i] += factor * vector[i]


@compiled
def _near_largest_root(squares: Floats, tolerance: float) -> Indices:
    least = max(math.sqrt(squares.max()) - tolerance, 0.0) ** 2
    return np.flatnonzero(squares >= min(least, squares.max()))


@compiled
def _update_fit(
    vector: Floats, coordinates: Floats, residual: Floats, leverage: Floats, probes: Floats, signs: Floats
) -> None:
    for output in range(len(residual)):
        coordinates[output] = dot(vector, residual[output])
        add_multiple(residual[output], -coordinates[output], vector)
    for i in range(len(vector)):
        leverage[i] += vector[i] ** 2
    for probe in range(len(signs)):
        add_multiple(probes[probe], signs[probe], vector)


@compiled
def _reorthogonalised(vectors: Floats, count: int, probes: Floats, column: Floats) -> Floats:
    """Make a remainder orthogonal to the vectors a second time, and of unit length.

    Most of what rounding left lies along the leading vectors. The probes, which are sums of the others with random
    signs, show whether it is worth a pass over those.
    """
    column = _project_out(vectors, min(count, LEADING), column)
    excess = 0.0
    for probe in range(PROBES):
        excess += dot(probes[probe], column) ** 2
    if excess > ORTHOGONAL**2 * PROBES * dot(column, column):
        column = _project_out(vectors, count, column)
    length = math.sqrt(dot(column, column))
    for i in range(len(column)):
        column[i] /= length
    return column


@compiled
def _project_out(vectors: Floats, count: int, column: Floats) -> Floats:
    """Apply modified Gram-Schmidt in one pass over memory, taking off four vectors while multiplying the next four."""
    column = column.copy()
    p0 = p1 = p2 = p3 = 0.0
    for top in range(0, count + 4, 4):
        last0, last1, last2, last3 = vectors[top - 4], vectors[top - 3], vectors[top - 2], vectors[top - 1]
        next0, next1, next2, next3 = vectors[top], vectors[top + 1], vectors[top + 2], vectors[top + 3]
        a0 = a1 = a2 = a3 = 0.0
        for i in range(len(column)):
            value = column[i] = column[i] - (p0 * last0[i] + p1 * last1[i] + p2 * last2[i] + p3 * last3[i])
            a0, a1, a2, a3 = a0 + next0[i] * value, a1 + next1[i] * value, a2 + next2[i] * value, a3 + next3[i] * value
        p0, p1, p2, p3 = a0, a1, a2, a3
    return column
