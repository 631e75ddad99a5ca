"""The leave-one-out criterion of kernel matching pursuit, which counts errors by the KMP paper's equation 19.

It has to look at every entry of every remaining column at each step.
"""

import numpy as np

from ...core.arrays import Floats, Indices, row_blocks
from ...core.kernels import Kernel
from ...core.ties import TIE
from ..candidates import distinct_rows
from ..compiled import ThreadTeam, compiled
from .basis import LEVERAGE_GAP, MARGIN_FLOOR, Basis, add_multiple, dot, refuse_overflow

STALE = 0.25  # shrinking past this factor refreshes a norm, as the margin floor needs nearly all of its digits
RUN = 32  # quartets of candidates that a thread takes in a row


class LeaveOneOut:
    """Picks the candidate that leaves the fewest leave-one-out errors, and of those the least squared error.

    A unit column v, orthogonal to the basis, with g = v'(y - f), turns a row's slack y f - h into slack + g y v - v^2.
    Columns are kept orthogonal to the basis, and multiplied by y, which saves the loop one stream.

    For a numeric target the error is PRESS, the sum of ((r - g v) / (1 - h - v^2))^2, and a row's slack is 1 - h.
    With an output for each class, a row is an error unless its own class has the largest left-out output. Half of that
    class's lead over the next then stands in the place of y f.
    """

    def __init__(
        self,
        X: Floats,
        rows: Indices,
        kernel: Kernel,
        basis: Basis,
        threshold: float,
        numeric: bool,
        threads: ThreadTeam,
    ) -> None:
        self.basis, self.threads, self.n_rows, self.numeric = basis, threads, len(X), numeric
        self.shared, y = len(basis.target) > 1, basis.target[0]
        self.signs = np.ones(len(y)) if numeric or self.shared else np.where(y < 0, -1.0, 1.0)
        # A copy of the first row holds the place of the constraint row, if there is one.
        self.columns = kernel.columns(np.vstack([X, X[: len(y) - len(X)]]), rows)
        self.columns[:, len(X) :] = 1.0
        _equalise_copies(self.columns, X)
        self.norms = np.einsum("ij,ij->i", self.columns, self.columns)
        refuse_overflow(self.norms)
        self.dependent_below = threshold * self.norms
        if len(earlier := basis.vectors[:-1]):  # Each step deals with the newest vector.
            for block in row_blocks(len(rows), len(X), 2**20):
                self.columns[block] -= self.columns[block] @ earlier.T @ earlier
            self.norms = np.einsum("ij,ij->i", self.columns, self.columns)
        self.correlations = basis.target @ self.columns.T  # (outputs, candidates)
        self.columns *= self.signs
        self.stale_below = STALE * self.norms
        self.errors = np.zeros(len(rows))
        self.alive = np.arange(len(rows))

    def add_best(self) -> int | None:
        """Extend the basis by the best candidate and return it, or return None when all are dependent."""
        newest = self.signs * self.basis.vectors[-1] if len(self.basis) else np.zeros(len(self.signs))
        if self.shared:
            self._score_classes(newest)
        else:
            self._score_one_output(newest)
        self.alive = self.alive[self.norms[self.alive] > self.dependent_below[self.alive]]
        if not len(self.alive):
            return None
        errors = self.errors[self.alive]
        tied = self.alive[errors <= errors.min() * (1 + TIE)]
        if len(tied) > 1:
            gains = (self.correlations[:, tied] ** 2).sum(axis=0) / self.norms[tied]
            tied = tied[self.basis.tied_for_best(gains, TIE)]
        best = int(tied[0])
        self.alive = self.alive[self.alive != best]
        self.basis.add(self.signs * self.columns[best])
        return best

    def _score_one_output(self, newest: Floats) -> None:
        coordinate = self.basis.coordinates[-1, 0] if len(self.basis) else 0.0
        slack = 1 - self.basis.leverage if self.numeric else self.basis.slack()
        slack[self.n_rows :] = np.finfo(float).max  # The constraint row is never counted.
        fit = (newest, coordinate, self.signs * self.basis.residual[0], slack, self.numeric)
        state = (self.columns, self.norms, self.stale_below, self.correlations[0], self.errors)
        padding = -len(self.alive) % 4  # The last candidate is repeated to fill its quartet.
        quartets = self.alive.take(np.arange(len(self.alive) + padding), mode="clip").reshape(-1, 4)
        runs = np.arange(0, len(quartets), RUN)
        self.threads.share(lambda part: _score(part, quartets, *state, *fit), runs, RUN * 4 * len(slack))

    def _score_classes(self, newest: Floats) -> None:
        targets, residual = self.basis.target[:, : self.n_rows], self.basis.residual
        outputs, labels = targets - residual[:, : self.n_rows], targets.argmax(axis=0)
        rows = np.arange(self.n_rows)
        slacks = (outputs[labels, rows] - outputs) / 2 - self.basis.leverage[rows] - MARGIN_FLOOR
        slacks[labels, rows] = np.finfo(float).max
        state = (self.columns, self.norms, self.correlations, self.errors, newest, residual, labels, slacks)
        self.threads.share(lambda part: _score_classes(part, *state), self.alive, residual.size)


def _equalise_copies(columns: Floats, X: Floats) -> None:
    """Give equal rows equal entries. The kernel's rounding would part them, and then decide their left-out errors."""
    distinct, group = distinct_rows(X)
    originals = distinct[group]
    copies = np.flatnonzero(originals != np.arange(len(X)))
    if len(copies):
        for block in row_blocks(len(columns), len(copies), 2**20):
            columns[block, copies] = columns[block, originals[copies]]


@compiled
def _score_classes(
    candidates: Indices,
    columns: Floats,
    norms: Floats,
    correlations: Floats,
    errors: Floats,
    newest: Floats,
    residual: Floats,
    labels: Indices,
    slacks: Floats,
) -> None:
    """Make candidates orthogonal to the newest basis vector, and count their errors among several classes.

    `slacks` has each row's slack against each class, as (classes, rows). The least of them decides.
    """
    weights, least = np.empty(len(slacks)), np.empty(len(labels))  # half the column's weight in each class's output
    for j in candidates:
        column = columns[j]
        add_multiple(column, -dot(column, newest), newest)
        norms[j] = dot(column, column)
        scale = 1 / norms[j]
        least[:] = np.inf
        for rival in range(len(slacks)):
            correlations[rival, j] = dot(column, residual[rival])
            weights[rival] = weight = correlations[rival, j] * scale / 2
            slack = slacks[rival]
            for i in range(len(least)):
                least[i] = min(least[i], slack[i] - weight * column[i])
        count = 0
        for i in range(len(least)):
            count += column[i] * (scale * column[i] - weights[labels[i]]) >= least[i]
        errors[j] = count


@compiled
def _score(
    runs: Indices,
    quartets: Indices,
    columns: Floats,
    norms: Floats,
    stale_below: Floats,
    correlations: Floats,
    errors: Floats,
    newest: Floats,
    coordinate: float,
    residual: Floats,
    slack: Floats,
    numeric: bool,
) -> None:
    """Make candidates orthogonal to the newest basis vector and find their errors while they are in cache.

    Candidates come in fours, the last padded with repeats, because memory serves four streams much faster than one.
    Runs do not depend on the number of threads, and so neither does any sum.
    """
    products = np.empty(4)
    inverse_norms = np.empty(len(norms))  # Unless they are stored, the compiler divides anew for every row.
    for start in runs:
        for position in range(start, min(start + RUN, len(quartets))):
            quartet = quartets[position]
            if numeric or position == start:
                _multiply(columns, quartet, newest, products)
            for place, j in enumerate(quartet):
                if place and j == quartet[place - 1]:
                    break
                norms[j] -= products[place] ** 2
                correlations[j] -= products[place] * coordinate
                if norms[j] < stale_below[j]:
                    norms[j], correlations[j] = _norm_and_correlation(columns[j], products[place], newest, residual)
                    stale_below[j] = STALE * norms[j]
                inverse_norms[j] = 1 / norms[j]
                if numeric:
                    terms = products[place], correlations[j] * inverse_norms[j], inverse_norms[j]
                    errors[j] = _deflate_and_press(columns[j], terms, newest, residual, slack)
            if not numeric:
                upcoming = quartets[(position + 1) % len(quartets)]
                _deflate_and_count(
                    columns, quartet, upcoming, products, inverse_norms, correlations, newest, slack, errors
                )


@compiled
def _multiply(columns: Floats, quartet: Indices, vector: Floats, products: Floats) -> None:
    first, second, third, fourth = columns[quartet[0]], columns[quartet[1]], columns[quartet[2]], columns[quartet[3]]
    a = b = c = d = 0.0
    for i in range(len(vector)):
        a += first[i] * vector[i]
        b += second[i] * vector[i]
        c += third[i] * vector[i]
        d += fourth[i] * vector[i]
    products[0], products[1], products[2], products[3] = a, b, c, d


@compiled
def _norm_and_correlation(column: Floats, product: float, newest: Floats, residual: Floats) -> tuple[float, float]:
    norm = correlation = 0.0
    for i in range(len(column)):
        value = column[i] - product * newest[i]
        norm += value * value
        correlation += value * residual[i]
    return norm, correlation


@compiled
def _deflate_and_press(
    column: Floats, terms: tuple[float, float, float], newest: Floats, residual: Floats, slack: Floats
) -> float:
    """Take the newest vector's part out of a column, and return the PRESS that the column would leave."""
    product, linear, quadratic = terms
    press = 0.0
    for i in range(len(column)):
        value = column[i] = column[i] - product * newest[i]
        gap = slack[i] - quadratic * value * value
        press += ((residual[i] - linear * value) / gap) ** 2 if gap > LEVERAGE_GAP else np.inf
    return press


@compiled
def _deflate_and_count(
    columns: Floats,
    quartet: Indices,
    upcoming: Indices,
    products: Floats,
    inverse_norms: Floats,
    correlations: Floats,
    newest: Floats,
    slack: Floats,
    errors: Floats,
) -> None:
    """Take the newest vector's part out of a quartet's columns, and count the errors that each would leave.

    This also replaces `products` by the upcoming quartet's, so that the counting hides the wait for its memory.
    """
    j0, j1, j2, j3 = quartet[0], quartet[1], quartet[2], quartet[3]
    column0, column1, column2, column3 = columns[j0], columns[j1], columns[j2], columns[j3]
    next0, next1, next2, next3 = columns[upcoming[0]], columns[upcoming[1]], columns[upcoming[2]], columns[upcoming[3]]
    p0, p1, p2, p3 = products[0], products[1], products[2], products[3]
    g0, g1, g2, g3 = correlations[j0], correlations[j1], correlations[j2], correlations[j3]
    s0, s1, s2, s3 = inverse_norms[j0], inverse_norms[j1], inverse_norms[j2], inverse_norms[j3]
    a0 = a1 = a2 = a3 = 0.0
    e0 = e1 = e2 = e3 = 0
    for i in range(len(newest)):
        q, room = newest[i], slack[i]
        a0, a1, a2, a3 = a0 + next0[i] * q, a1 + next1[i] * q, a2 + next2[i] * q, a3 + next3[i] * q
        v0, v1, v2, v3 = column0[i] - p0 * q, column1[i] - p1 * q, column2[i] - p2 * q, column3[i] - p3 * q
        column0[i], column1[i], column2[i], column3[i] = v0, v1, v2, v3
        e0 += s0 * v0 * (v0 - g0) >= room
        e1 += s1 * v1 * (v1 - g1) >= room
        e2 += s2 * v2 * (v2 - g2) >= room
        e3 += s3 * v3 * (v3 - g3) >= room
    products[0], products[1], products[2], products[3] = a0, a1, a2, a3
    errors[j0], errors[j1], errors[j2], errors[j3] = e0, e1, e2, e3
