"""Kernel matching pursuit with exchanges, known in subset regression as sequential replacement.

This method is not in the KMP paper. Each exchange is a step of KMP-SSE, taken after one chosen column has been dropped.
"""

import math
from collections.abc import Sequence

import numpy as np
from scipy.linalg import solve_triangular

from ...core.arrays import Floats, Indices
from ...core.kernels import Kernel
from ...core.path import KernelPath, RowModel, Stop, pooled_path
from ...core.ties import TIE
from ..candidates import candidate_rows
from ..compiled import ThreadTeam, compiled
from .basis import DEPENDENT, Basis
from .exchange_screen import ExchangeScreen, positions_in
from .remainders import Remainders
from .squared_error import best_candidate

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
    """Run KMP-SSE with a free bias and, after each new vector, exchange chosen rows while that lowers the error.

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
    """Holds the chosen candidates, and the QR factorisation of their columns after the bias column.

    Q is the basis, and R is `remainders.projections[:, pivots]`. Dropping a column rotates both.
    """

    def __init__(self, remainders: Remainders) -> None:
        self.remainders, self.basis = remainders, remainders.basis
        self.chosen = np.empty(0, dtype=np.intp)  # A replacement takes the place of the row that it replaces.
        self.pivots = np.empty(0, dtype=np.intp)  # These are the same candidates, in the order of R's columns.
        self.noise = EXACT_FIT * float(np.linalg.norm(self.basis.target))
        self.screen = ExchangeScreen(remainders)

    def grow(self) -> None:
        best = best_candidate(self.remainders)
        self.remainders.add(best)
        self.chosen, self.pivots = np.append(self.chosen, best), np.append(self.pivots, best)
        self.screen.follow_addition(best)

    def exchange(self) -> None:
        """Go round the places in order, until each holds the best candidate given the others."""
        size = len(self.chosen)
        place, unchecked = 0, size - 1  # The row that came last is the best given the others.
        while unchecked and self.basis.residual_norm > self.noise:
            passed = self.screen.count_uncontested(self.chosen, place, unchecked)
            if passed == unchecked:
                return
            place = (place + passed) % size
            unchecked = size - 1 if self._replace(place) else unchecked - passed - 1
            place = (place + 1) % size

    def _replace(self, place: int) -> bool:
        """Put the best candidate given the others in this place, unless the row that is there ties with it."""
        remainders, basis, held = self.remainders, self.basis, self.chosen[place]
        _rotate_to_end(held, self.pivots, remainders.projections, basis.vectors, basis.coordinates)
        vector, products = basis.vectors[-1].copy(), remainders.projections[len(basis) - 1].copy()
        held_gain_root = np.linalg.norm(basis.coordinates[-1])
        remainders.drop_newest()
        remainders.alive[self.pivots] = False

        if remainders.alive.any():
            best = best_candidate(remainders)
            # Its gain is measured on the new basis itself, so the error falls with every exchange, and they must end.
            column = basis.orthonormalised(remainders.column(best))
            lead = np.linalg.norm(basis.residual @ column) - held_gain_root
            if lead > TIE * basis.residual_norm + self.noise:
                self.chosen[place] = self.pivots[-1] = best
                remainders.alive[held] = remainders.norms[held] > remainders.dependent_below[held]
                remainders.alive[best] = False
                basis.append(column)
                remainders.follow()
                self.screen.follow_exchange(place, self.chosen, self.pivots, held)
                return True
        basis.append(vector)
        remainders.follow(products)
        return False

    def model(self, pool: Indices) -> RowModel:
        basis, projections = self.basis, self.remainders.projections[: len(self.basis), self.pivots]
        weights = solve_triangular(projections[1:], basis.coordinates[1:], check_finite=False)
        bias = (basis.coordinates[0] - projections[0] @ weights) / math.sqrt(self.remainders.n_rows)
        in_places = weights[positions_in(self.pivots, self.chosen)]
        return pool[self.chosen], in_places.reshape(-1, *basis.output_shape), bias.reshape(basis.output_shape)


@compiled
def _position(pivots: Indices, candidate: int) -> int:
    position = 0
    while pivots[position] != candidate:
        position += 1
    return position


@compiled
def _rotate_to_end(candidate: int, pivots: Indices, projections: Floats, vectors: Floats, coordinates: Floats) -> None:
    """Make a candidate's column the last of R, by Givens rotations that keep R triangular."""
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
