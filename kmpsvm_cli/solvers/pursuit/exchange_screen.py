"""Finding the places where KMP-swap might gain by an exchange, without dropping each chosen column in turn.

Regress every candidate's column, and the target, on the chosen columns. Let c_p be the coefficients of the column in
place p, and s_p its entry on the diagonal of the inverse Gram matrix. Dropping that column would free a unit vector of
the basis's span, whose product with a candidate or the target is its c_p / sqrt(s_p). So checking a place costs one
row of coefficients, and an exchange changes all the rows by two outer products, as in stepwise regression.
"""

import math

import numpy as np
from scipy.linalg import solve_triangular

from ...core.arrays import Floats, Indices
from ..compiled import compiled, unsigned
from .remainders import Remainders

DOUBT = 1e-5  # A gain's root is taken to be uncertain by this share of the residual's length.
MOST_SHRINKAGE = 1e4  # An s_p that has fallen by this factor has lost too many digits, and all are computed afresh.


class ExchangeScreen:
    """Rules out places where no exchange can gain. It decides no exchange, so its rounding changes no pick."""

    def __init__(self, remainders: Remainders) -> None:
        self.remainders, self.basis, self.size = remainders, remainders.basis, 0
        self.n_candidates = len(remainders.norms)
        # A row has the coefficients of the candidates, and then those of the target's outputs.
        self.coefficients = np.zeros((self.basis.capacity, self.n_candidates + len(self.basis.target)))
        self.inverse_diagonal = np.zeros(self.basis.capacity)  # s
        self.peaks = np.zeros(self.basis.capacity)  # the largest that each s_p has been since it was computed

    def count_uncontested(self, chosen: Indices, start: int, count: int) -> int:
        """Go round `count` places from `start`, and stop at one where a candidate may do as well as its column."""
        remainders = self.remainders
        floors = remainders.dependent_below.copy()
        floors[chosen] = np.inf
        places, tolerance = (start + np.arange(count)) % self.size, DOUBT * self.basis.residual_norm
        candidates = remainders.norms, remainders.correlations, floors
        return _count_uncontested(places, self.coefficients, self.inverse_diagonal, *candidates, tolerance)

    def follow_addition(self, candidate: int) -> None:
        """Call this after the basis has taken a candidate into a new place."""
        self.size += 1
        self._update(self.size - 1, candidate, np.zeros(self.size), np.zeros(self.coefficients.shape[1]))

    def follow_exchange(self, place: int, chosen: Indices, pivots: Indices, dropped: int) -> None:
        """Call this after an exchange. `pivots` lists the chosen candidates in the order of the basis."""
        size, projections = self.size, self.remainders.projections
        # The columns that stay take over the dropped one's part, in the shares of its own regression on them.
        shares = _regression_on_earlier(projections, pivots, dropped)[positions_in(pivots, chosen)]
        self.inverse_diagonal[:size] -= shares**2 * self.inverse_diagonal[place]
        if np.any(self.peaks > MOST_SHRINKAGE * self.inverse_diagonal):
            self._recompute(chosen, pivots)
        else:
            self._update(place, chosen[place], shares, self.coefficients[place].copy())

    def _update(self, place: int, candidate: int, shares: Floats, dropped_row: Floats) -> None:
        """Add shares[p] times `dropped_row` to each row p, and then bring the basis's newest column into `place`."""
        size, newest = self.size, len(self.basis) - 1
        products = np.append(self.remainders.projections[newest], self.basis.coordinates[newest])
        length = products[candidate]  # of the candidate's remainder, before it joined
        new_row = products / length
        of_candidate = self.coefficients[:size, candidate] + shares * dropped_row[candidate]
        _add_two_outer_products(self.coefficients, shares, dropped_row, -of_candidate, new_row)
        self.inverse_diagonal[:size] += (of_candidate / length) ** 2
        self.coefficients[place], self.inverse_diagonal[place], self.peaks[place] = new_row, length**-2, 0.0
        np.maximum(self.peaks, self.inverse_diagonal, out=self.peaks)

    def _recompute(self, chosen: Indices, pivots: Indices) -> None:
        projections = self.remainders.projections[1 : len(self.basis)]
        inverse = solve_triangular(projections[:, pivots], np.eye(self.size), check_finite=False)
        inverse = inverse[positions_in(pivots, chosen)]
        self.coefficients[: self.size] = inverse @ np.hstack([projections, self.basis.coordinates[1:]])
        self.inverse_diagonal[: self.size] = self.peaks[: self.size] = np.sum(inverse**2, axis=1)


def positions_in(listed: Indices, wanted: Indices) -> Indices:
    """Return where each of the wanted numbers stands in the list."""
    order = np.argsort(listed)
    return order[np.searchsorted(listed, wanted, sorter=order)]


@compiled
def _regression_on_earlier(projections: Floats, pivots: Indices, candidate: int) -> Floats:
    """Regress a candidate on the chosen columns but the last, by back substitution in R."""
    weights = np.zeros(len(pivots))
    for k in range(len(pivots) - 2, -1, -1):
        row = projections[1 + k]  # Row 0 is the bias's.
        rest = row[candidate]
        for later in range(k + 1, len(pivots) - 1):
            rest -= row[unsigned(pivots[unsigned(later)])] * weights[unsigned(later)]
        weights[k] = rest / row[pivots[k]]
    return weights


@compiled
def _add_two_outer_products(matrix: Floats, left: Floats, top: Floats, other_left: Floats, other_top: Floats) -> None:
    for p in range(len(left)):
        row, factor, other_factor = matrix[p], left[p], other_left[p]
        for j in range(len(row)):
            row[j] += factor * top[j] + other_factor * other_top[j]


@compiled
def _count_uncontested(
    places: Indices,
    coefficients: Floats,
    inverse_diagonal: Floats,
    norms: Floats,
    correlations: Floats,
    floors: Floats,
    tolerance: float,
) -> int:
    """Suppose that the freed vector has the product b_j with candidate j, and t with the target.

    The candidate's squared norm would rise by b_j^2 and its correlation by b_j t, and the column's own gain is t^2.
    """
    squares = np.empty(len(norms))  # of the correlations, summed over the outputs
    for passed, place in enumerate(places):
        row, scale = coefficients[place], 1 / inverse_diagonal[place]
        squares[:], held_gain = 0.0, 0.0
        for output in range(len(correlations)):
            of_target = row[len(norms) + output]
            held_gain += scale * of_target**2
            for j in range(len(norms)):
                squares[j] += (correlations[output, j] + scale * of_target * row[j]) ** 2
        least_gain, rivals = max(math.sqrt(held_gain) - tolerance, 0.0) ** 2, 0
        for j in range(len(norms)):
            norm = norms[j] + scale * row[j] ** 2
            rivals += (norm > floors[j]) & (squares[j] >= least_gain * norm)
        if rivals:
            return passed
    return len(places)
