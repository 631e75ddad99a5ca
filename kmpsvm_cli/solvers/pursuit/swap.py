"""Kernel matching pursuit with exchanges, known in subset regression as sequential replacement."""

import math
from collections.abc import Sequence

import numpy as np
from scipy.linalg import solve_triangular

from ...core.arrays import Floats, Indices
from ...core.kernels import Kernel
from ...core.path import KernelPath, RowModel, Stop, pooled_path
from ..candidates import TIE, candidate_rows
from ..compiled import ThreadTeam, compiled
from .basis import DEPENDENT, Basis, add_multiple
from .remainders import Remainders
from .squared_error import CLOSE, best_candidate

EXACT_FIT = 1e-12  # a residual under this share of the target is rounding, which no exchange should chase


def fit_kmp_swap(
    X: Floats,
    y: Floats,
    kernel: Kernel,
    sizes: Sequence[int],
    candidates: int | None = None,
    seed: int = 0,
    threshold: float = DEPENDENT,
) -> KernelPath:
    """KMP-SSE with a free bias, which after each new vector exchanges chosen rows while that lowers the squared error.

    Every size up to the largest is passed through, whichever are asked for. The arguments are those of `pursue`.
    """
    pool = candidate_rows(X, candidates, seed)
    largest = min(max(sizes), len(pool))
    basis = Basis(y, largest + 1)
    basis.add(np.ones(len(X)))
    with ThreadTeam() as threads:
        subset = _Subset(Remainders(X, pool, kernel, basis, threshold, threads))
        models = {}
        while len(subset.chosen) < largest and subset.remainders.alive.any():
            subset.grow()
            subset.exchange()
            if len(subset.chosen) in sizes:
                models[len(subset.chosen)] = subset.model(pool)
    last = subset.model(pool)
    stop = Stop.SIZE if len(subset.chosen) == max(sizes) else Stop.RANK
    return pooled_path(X, [models.get(size, last) for size in sizes], kernel, stop)


class _Subset:
    """The chosen candidates, and the QR factorisation of their columns after the bias column.

    Q is the basis, and R is `remainders.projections[:, pivots]`. Dropping a column rotates both.
    """

    def __init__(self, remainders: Remainders) -> None:
        self.remainders, self.basis = remainders, remainders.basis
        self.chosen = np.empty(0, dtype=np.intp)  # A replacement takes the place of the row that it replaces.
        self.pivots = np.empty(0, dtype=np.intp)  # the same candidates, in the order of R's columns
        self.noise = EXACT_FIT * float(np.linalg.norm(self.basis.target))

    def grow(self) -> None:
        best = best_candidate(self.remainders)
        self.remainders.add(best)
        self.chosen, self.pivots = np.append(self.chosen, best), np.append(self.pivots, best)

    def exchange(self) -> None:
        """Goes round the places in order, until each holds the best candidate given the others."""
        remainders, size = self.remainders, len(self.chosen)
        place, unchecked = 0, size - 1  # The row that came last is the best given the others.
        while unchecked and (length := self.basis.residual_norm) > self.noise:
            factors = (remainders.projections, self.basis.coordinates, self.pivots)
            state = (remainders.norms, remainders.correlations, remainders.dependent_below)
            passed = _first_contested(self.chosen, place, unchecked, *factors, *state, CLOSE * length)
            if passed == unchecked:
                return
            place = (place + passed) % size
            unchecked = size - 1 if self._replace(place) else unchecked - passed - 1
            place = (place + 1) % size

    def _replace(self, place: int) -> bool:
        """By the best candidate given the others, unless the row that is there ties with it."""
        remainders, basis, held = self.remainders, self.basis, self.chosen[place]
        _rotate_to_end(held, self.pivots, remainders.projections, basis.vectors, basis.coordinates)
        products, coordinates = remainders.projections[len(basis) - 1], basis.coordinates[-1].copy()
        vector = basis.vectors[-1].copy()
        basis.pop()
        remainders.norms += products**2
        remainders.correlations += coordinates[:, None] * products
        np.maximum(remainders.computed_norms, remainders.norms, out=remainders.computed_norms)
        remainders.alive = remainders.norms > remainders.dependent_below
        remainders.alive[self.pivots] = False

        # Its gain is measured on the new basis itself, so the error falls with every exchange, and they come to an end.
        if remainders.alive.any():
            best = best_candidate(remainders)
            column = basis.remainder(remainders.column(best))
            lead = np.linalg.norm(basis.residual @ column) / np.linalg.norm(column) - np.linalg.norm(coordinates)
            if lead > TIE * basis.residual_norm + self.noise:
                self.chosen[place] = self.pivots[-1] = best
                remainders.alive[held] = remainders.norms[held] > remainders.dependent_below[held]
                remainders.alive[best] = False
                basis.append(column / np.linalg.norm(column))
                remainders.follow()
                return True
        basis.append(vector)
        remainders.follow(products)
        return False

    def model(self, pool: Indices) -> RowModel:
        basis, projections = self.basis, self.remainders.projections[: len(self.basis), self.pivots]
        weights = solve_triangular(projections[1:], basis.coordinates[1:], check_finite=False)
        bias = (basis.coordinates[0] - projections[0] @ weights) / math.sqrt(self.remainders.n_rows)
        in_places = weights[np.argsort(self.pivots)][np.argsort(np.argsort(self.chosen))]
        return pool[self.chosen], in_places.reshape(-1, *basis.output_shape), bias.reshape(basis.output_shape)


@compiled
def _first_contested(
    chosen: Indices,
    start: int,
    count: int,
    projections: Floats,
    coordinates: Floats,
    pivots: Indices,
    norms: Floats,
    correlations: Floats,
    dependent_below: Floats,
    tolerance: float,
) -> int:
    """How many of `count` places from `start` are passed before one where a candidate may do as well as its row.

    Dropping the row would free a unit vector u of the basis's span. With b = K u and c = u'y, each candidate's norm
    would rise by b_j^2 and its correlation by b_j c, and the row's own gain would be c^2.
    """
    freed, squares = np.empty(len(norms)), np.empty(len(norms))
    floors = dependent_below.copy()
    for pivot in pivots:
        floors[pivot] = np.inf
    for passed in range(count):
        column = _position(pivots, chosen[(start + passed) % len(chosen)])
        direction = _freed_direction(projections, pivots, column)
        _combine(direction, projections[1 + column : 1 + len(pivots)], freed)
        squares[:], own = 0.0, 0.0
        for output in range(len(correlations)):
            coordinate = 0.0
            for k in range(len(direction)):
                coordinate += direction[k] * coordinates[1 + column + k, output]
            own += coordinate**2
            for j in range(len(norms)):
                squares[j] += (correlations[output, j] + coordinate * freed[j]) ** 2
        least, rivals = max(math.sqrt(own) - tolerance, 0.0) ** 2, 0
        for j in range(len(norms)):
            norm = norms[j] + freed[j] ** 2
            rivals += (norm > floors[j]) & (squares[j] >= least * norm)
        if rivals:
            return passed
    return count


@compiled
def _position(pivots: Indices, candidate: int) -> int:
    position = 0
    while pivots[position] != candidate:
        position += 1
    return position


@compiled
def _freed_direction(projections: Floats, pivots: Indices, column: int) -> Floats:
    """The unit vector orthogonal to R's other columns: a row of R's inverse, from its diagonal on."""
    direction, square = np.zeros(len(pivots) - column), 0.0
    direction[0] = 1.0
    for k in range(len(direction)):
        row = projections[1 + column + k]
        direction[k] /= row[pivots[column + k]]
        square += direction[k] ** 2
        for later in range(k + 1, len(direction)):
            direction[later] -= direction[k] * row[pivots[column + later]]
    for k in range(len(direction)):
        direction[k] /= math.sqrt(square)
    return direction


@compiled
def _combine(weights: Floats, rows: Floats, total: Floats) -> None:
    """weights @ rows, four rows at a time."""
    total[:] = 0.0
    for k in range(len(rows) % 4):
        add_multiple(total, weights[k], rows[k])
    for k in range(len(rows) % 4, len(rows), 4):
        a, b, c, d = weights[k], weights[k + 1], weights[k + 2], weights[k + 3]
        first, second, third, fourth = rows[k], rows[k + 1], rows[k + 2], rows[k + 3]
        for j in range(len(total)):
            total[j] += a * first[j] + b * second[j] + c * third[j] + d * fourth[j]


@compiled
def _rotate_to_end(candidate: int, pivots: Indices, projections: Floats, vectors: Floats, coordinates: Floats) -> None:
    """Makes a candidate's column the last of R, by Givens rotations that keep R triangular."""
    for k in range(_position(pivots, candidate) + 1, len(pivots)):
        pivots[k - 1], pivots[k] = pivots[k], candidate
        upper, lower = projections[k, pivots[k - 1]], projections[k + 1, pivots[k - 1]]
        length = math.hypot(upper, lower)
        _rotate(projections[k], projections[k + 1], upper / length, lower / length)
        _rotate(vectors[k], vectors[k + 1], upper / length, lower / length)
        _rotate(coordinates[k], coordinates[k + 1], upper / length, lower / length)


@compiled
def _rotate(upper: Floats, lower: Floats, cosine: float, sine: float) -> None:
    for i in range(len(upper)):
        upper[i], lower[i] = cosine * upper[i] + sine * lower[i], cosine * lower[i] - sine * upper[i]
