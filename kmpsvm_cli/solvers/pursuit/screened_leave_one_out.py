"""The leave-one-out criterion on a large problem, where a few rows rule out nearly every candidate."""

import numpy as np
from numpy.typing import NDArray

from ...core.arrays import Floats, Indices, row_blocks
from ...core.ties import TIE
from ..compiled import compiled
from .remainders import BLOCK, Remainders
from .stored_kernel import UNIT

Singles = NDArray[np.float32]

ROUNDING = 1e-13  # above float64's error in a sum of products, as a share of the product of the two lengths
GROWTH = 8  # from one batch to the next
FEW_ROWS, MANY_ROWS = 0.08, 0.25  # the shares watched besides the wrong rows, while the bounds are tight or loose
MOST_WATCHED = 0.7  # as a share of the rows
MOST_MISSING = 0.002  # the share that may wait to be watched
MOST_COUNTED = 0.02  # Screening stops paying if it counts this share of the candidates at each step,
FREE_COUNTS = 5  # apart from this many counts of them all.
MOST_DRIFT = 1e-4  # the typical d at which the copies are made afresh


class ScreenedLeaveOneOut:
    """Picks as `LeaveOneOut` does, for the labels -1 and +1.

    Each candidate gets a lower bound on its errors. Those that could still win are counted on all rows in float64, and
    only those counts decide.
    """

    def __init__(self, remainders: Remainders) -> None:
        self.remainders, self.basis = remainders, remainders.basis
        self.bounds = ErrorBounds(remainders)
        self.counted: list[float] = []  # the share of the candidates, at each step

    @property
    def pays(self) -> bool:
        """Whether screening has saved work so far. It does not if many rows' slack is within rounding of zero."""
        return sum(self.counted) <= FREE_COUNTS + MOST_COUNTED * len(self.counted)

    def add_best(self) -> int | None:
        """Extend the basis by the best candidate and return it, or return None when all are dependent."""
        alive = np.flatnonzero(self.remainders.alive)
        if not len(alive):
            return None
        rounding = self._rounding(alive)
        bounds_are_loose = sum(self.counted[-10:]) > 0.25
        nearly_wrong = MANY_ROWS if bounds_are_loose else FEW_ROWS
        least_errors = self.bounds.least_errors(rounding, nearly_wrong)
        best, column = self._best(alive, least_errors, rounding)
        self.remainders.add(best, column)
        return best

    def _rounding(self, candidates: Indices) -> Floats:
        """Bound how far float64's rounding may have moved each candidate's g, or its change to any row's slack.

        A remainder's errors follow its first length, and a norm's follow that times its length when last computed.
        """
        remainders, norms = self.remainders, self.remainders.norms[candidates]
        shrinkage = np.sqrt(remainders.first_norms[candidates] / norms)
        g = np.sqrt(remainders.gains()[candidates])
        from_norm = np.sqrt(remainders.computed_norms[candidates] / norms) * (1 + g)
        return ROUNDING * shrinkage * (from_norm + np.sqrt(len(remainders.group)))

    def _best(self, candidates: Indices, least_errors: Floats, rounding: Floats) -> tuple[int, Floats | None]:
        """Count the most promising candidates' errors in growing batches, until no other could win or tie.

        Return the winner, with its remainder if that is at hand.
        """
        most_g = np.sqrt(self.remainders.gains()[candidates]) + rounding + TIE * self.basis.residual_norm
        errors, gains = np.full(len(candidates), np.inf), np.zeros(len(candidates))

        def count(places: Indices) -> None:
            for block in row_blocks(len(places), self.remainders.n_rows, BLOCK):
                part = places[block]
                errors[part], gains[part] = self._errors_and_gains(self.remainders.columns(candidates[part]))

        fewest = np.flatnonzero(least_errors == least_errors.min())
        first = fewest[np.argmax(most_g[fewest])]  # It rules out most of the others, which then need no sorting.
        column = self.remainders.column(candidates[first])
        errors[[first]], gains[[first]] = self._errors_and_gains(column[None])
        waiting, size = np.flatnonzero(np.isinf(errors) & (least_errors <= errors[first])), GROWTH
        while True:
            tied = np.flatnonzero(errors == errors.min())
            may_win = least_errors[waiting] < errors.min()
            may_tie = (least_errors[waiting] == errors.min()) & (most_g[waiting] ** 2 >= gains[tied].max())
            if not len(waiting := waiting[may_win | may_tie]):
                break
            waiting = waiting[np.lexsort((-most_g[waiting], least_errors[waiting]))]
            batch = np.sort(waiting[:size])  # Neighbours are read faster.
            waiting, size = waiting[size:], GROWTH * size
            self.remainders.threads.share(count, batch, 8 * self.remainders.n_rows)
        self.counted.append(np.isfinite(errors).mean())
        best = tied[self.basis.tied_for_best(gains[tied], TIE)[0]]
        return int(candidates[best]), column if best == first else None

    def _errors_and_gains(self, columns: Floats) -> tuple[Floats, Floats]:
        norms, correlations = np.einsum("ij,ij->i", columns, columns), columns @ self.basis.residual[0]
        slack = self.basis.slack()[: self.remainders.n_rows]  # The constraint row is never counted.
        return _count(columns, 1 / norms, correlations, self.basis.target[0], slack), correlations**2 / norms


class ErrorBounds:
    """A lower bound on every candidate's errors, from float32 copies of the rows that are wrong or nearly so.

    A row is an error when v (v - g) >= slack, where v is the candidate's unit remainder times y. It is counted only if
    that holds by a margin that covers all rounding, so the count is never above the true one. With u = 2^-24, and
    lengths as shares of the column's first length, the margin comes about as follows.

    - No entry of a remainder exceeds its length L, so storing one errs by at most u L.
    - A step takes a q from an entry, with |q| <= 1. Rounding a, q and their product errs by under 4 u |a|, and rounding
      the result by u (L + e), where e is the error so far. Doubling the u of L in both lines covers second orders.
    - So v is off by at most d = e / L, and v (v - g) by at most d (2 + d + |g|).
    - The test has at most eight roundings, of terms under (1 + d) (1 + d + |g|); a larger slack decides it alone.
    """

    def __init__(self, remainders: Remainders) -> None:
        self.remainders, self.basis, self.threads = remainders, remainders.basis, remainders.threads
        self.scales = np.where(remainders.alive, remainders.first_norms, np.inf) ** -0.5
        capacity = int(MOST_WATCHED * remainders.n_rows) // 4 * 4
        self.values = np.empty((capacity, len(self.scales)), dtype=np.float32)  # Only the part in use takes memory.
        self.rows = np.empty(0, dtype=np.intp)
        self.errors = np.zeros(len(self.scales))  # e, for each candidate's stored entries

    def least_errors(self, rounding: Floats, nearly_wrong: float) -> Floats:
        """Return a lower bound on each living candidate's errors. Call this exactly once before each step.

        Each candidate's float64 test may be off by its `rounding`. `nearly_wrong` is the share of rows to watch besides
        the wrong ones.
        """
        remainders, alive = self.remainders, self.remainders.alive
        lengths = np.sqrt(np.where(alive, remainders.norms, 0.0)) * self.scales
        if len(self.rows) and np.median(self.errors[alive] / lengths[alive]) > MOST_DRIFT:
            self.rows, self.errors = self.rows[:0], np.zeros(len(lengths))
        slack = self.basis.slack()[: remainders.n_rows]
        newest = self._choose_rows(slack, nearly_wrong)
        products = np.zeros(len(lengths))
        if newest.any():
            products = remainders.projections[len(self.basis) - 1] * self.scales
        self.errors += UNIT * (4 * np.abs(products) + 2 * (lengths + self.errors))

        drift, gain = self.errors[alive] / lengths[alive], np.sqrt(remainders.gains()[alive])
        correlations = remainders.correlations[0] * self.scales
        inverse_norms, margins = np.zeros((2, len(lengths)))
        inverse_norms[alive] = lengths[alive] ** -2.0
        margins[alive] = rounding + (drift + 16 * UNIT * (1 + drift)) * (2 + drift + gain)
        terms = slack[self.rows], products, correlations, inverse_norms, margins
        state = (self.values, newest, *(term.astype(np.float32) for term in terms))
        counts = [np.zeros(len(lengths))]
        tops = np.arange(0, len(self.rows), 4)
        self.threads.share(lambda part: counts.append(_deflate_and_count(part, *state)), tops, 4 * len(lengths))
        return np.sum(counts, axis=0)[alive]

    def _choose_rows(self, slack: Floats, nearly_wrong: float) -> Singles:
        """Watch the rows with the least slack, and return what each has yet to follow of the newest vector."""
        wrong, wanted = np.sum(slack <= 0), np.zeros(len(slack), dtype=bool)
        if wrong < len(self.values):  # A bound without all the wrong rows would rule out nothing.
            count = min(int(wrong + nearly_wrong * len(slack)) // 4 * 4, len(self.values))
            wanted[np.argpartition(slack, count)[:count]] = True
        missing = wanted.copy()
        missing[self.rows] = False
        most_changes = max(missing.sum(), len(self.rows) - wanted.sum())
        is_stale = most_changes > MOST_MISSING * len(slack) or np.any(slack[missing] <= 0)
        places = self._replace(wanted) if is_stale else self.rows[:0]
        newest = np.zeros(len(self.rows), dtype=np.float32)
        if len(self.basis):
            newest[:] = (self.basis.target[0] * self.basis.vectors[-1])[self.rows]
        newest[places] = 0.0
        return newest

    def _replace(self, wanted: NDArray[np.bool_]) -> Indices:
        """Watch the wanted rows, each in its old place if it can stay there. Return the places filled afresh."""
        rows = np.full(wanted.sum(), -1)
        before = self.rows[: len(rows)]
        rows[: len(before)] = np.where(wanted[before], before, -1)
        places = np.flatnonzero(rows < 0)
        rows[places] = np.setdiff1d(np.flatnonzero(wanted), rows)
        self.rows = rows

        def fill(part: Indices) -> None:
            for block in row_blocks(len(part), len(self.scales), BLOCK):
                new_rows = rows[part[block]]
                entries = self.remainders.at_rows(new_rows)
                entries *= self.scales
                entries *= self.basis.target[0, new_rows, None]
                self.values[part[block]] = entries

        self.threads.share(fill, places, len(self.scales))
        return places


@compiled
def _count(columns: Floats, inverse_norms: Floats, correlations: Floats, signs: Floats, slack: Floats) -> Floats:
    errors = np.empty(len(columns))
    for j in range(len(columns)):
        column, scale, count = columns[j], inverse_norms[j], 0
        for i in range(len(slack)):
            value = signs[i] * column[i]
            count += scale * value * (value - correlations[j]) >= slack[i]
        errors[j] = count
    return errors


@compiled
def _deflate_and_count(
    tops: Indices,
    values: Singles,
    newest: Singles,
    slack: Singles,
    products: Singles,
    correlations: Singles,
    inverse_norms: Singles,
    margins: Singles,
) -> Singles:
    """Take the newest vector's part out of the watched rows, and count each candidate's certain errors in them.

    It takes four rows from each of `tops`, since memory serves four streams much faster than one.
    """
    counts = np.zeros(len(products), dtype=np.float32)  # exact to 2^24, and as wide as the values, for vectorising
    one, zero = np.float32(1), np.float32(0)
    for top in tops:
        row0, row1, row2, row3 = values[top], values[top + 1], values[top + 2], values[top + 3]
        q0, q1, q2, q3 = newest[top], newest[top + 1], newest[top + 2], newest[top + 3]
        s0, s1, s2, s3 = slack[top], slack[top + 1], slack[top + 2], slack[top + 3]
        for j in range(len(counts)):
            a, g, scale, margin = products[j], correlations[j], inverse_norms[j], margins[j]
            v0, v1, v2, v3 = row0[j] - a * q0, row1[j] - a * q1, row2[j] - a * q2, row3[j] - a * q3
            row0[j], row1[j], row2[j], row3[j] = v0, v1, v2, v3
            count = one if scale * v0 * (v0 - g) - margin >= s0 else zero
            count += one if scale * v1 * (v1 - g) - margin >= s1 else zero
            count += one if scale * v2 * (v2 - g) - margin >= s2 else zero
            count += one if scale * v3 * (v3 - g) - margin >= s3 else zero
            counts[j] += count
    return counts
