"""The leave-one-out criterion of kernel matching pursuit, which has to look at every remaining column."""

import numpy as np

from ...core.arrays import Floats, Indices
from ...core.kernels import Kernel
from ..compiled import ThreadTeam, compiled
from ..ties import TIE
from .basis import LEVERAGE_GAP, Basis

STALE = 0.25  # shrinking past this factor refreshes a norm, as the margin floor needs nearly all of its digits


class LeaveOneOut:
    """Picks the candidate that leaves the fewest leave-one-out errors, and of those the least squared error.

    A unit column v, orthogonal to the basis, with g = v'(y - f), turns a row's slack y f - h into slack + g y v - v^2.
    Columns are kept orthogonal to the basis, and multiplied by y, which saves the loop one stream.

    For a numeric target the error is PRESS, the sum of ((r - g v) / (1 - h - v^2))^2, and a row's slack is 1 - h.
    """

    def __init__(
        self, X: Floats, rows: Indices, kernel: Kernel, basis: Basis, threshold: float, numeric: bool, team: ThreadTeam
    ) -> None:
        self.basis, self.team, self.n_rows, self.numeric = basis, team, len(X), numeric
        self.signs = np.ones(len(basis.target)) if numeric else np.where(basis.target < 0, -1.0, 1.0)
        # A copy of the first row holds the place of the constraint row, if there is one.
        self.columns = kernel.columns(np.vstack([X, X[: len(basis.target) - len(X)]]), rows)
        self.columns[:, len(X) :] = 1.0
        self.columns *= self.signs
        self.norms = np.einsum("ij,ij->i", self.columns, self.columns)
        self.dependent_below, self.stale_below = threshold * self.norms, STALE * self.norms
        self.correlations = np.einsum("ij,j->i", self.columns, self.signs * basis.target)
        self.errors = np.zeros(len(rows))
        self.alive = np.arange(len(rows))

    def take_best(self) -> tuple[int, Floats] | None:
        """The best candidate and its column made orthogonal to the basis, or None when all are dependent."""
        newest, coordinate = np.zeros(len(self.signs)), 0.0
        if len(self.basis):
            newest, coordinate = self.signs * self.basis.vectors[-1], self.basis.coordinates[-1]
        slack = 1 - self.basis.leverage if self.numeric else self.basis.slack()
        slack[self.n_rows :] = np.finfo(float).max  # The constraint row is never counted.
        fit = (newest, coordinate, self.signs * self.basis.residual, slack, self.numeric)
        state = (self.columns, self.norms, self.stale_below, self.correlations, self.errors)
        quartets = np.append(self.alive, np.full(-len(self.alive) % 4, -1)).reshape(-1, 4)
        self.team.share(lambda part: _deflate_and_count(part, *state, *fit), quartets, 4 * len(slack))

        self.alive = self.alive[self.norms[self.alive] > self.dependent_below[self.alive]]
        if not len(self.alive):
            return None
        tied = self.alive[self.errors[self.alive] <= self.errors[self.alive].min() * (1 + TIE)]
        best = int(tied[self.basis.contenders(self.correlations[tied] ** 2 / self.norms[tied], TIE)[0]])
        self.alive = self.alive[self.alive != best]
        return best, self.signs * self.columns[best]


@compiled
def _deflate_and_count(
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
    """Make candidates orthogonal to the newest basis vector and count their errors while they are in cache.

    Candidates come in fours, padded with -1, because memory serves four streams much faster than one. Every sum
    belongs to one candidate, so results do not depend on how the quartets are shared among threads.
    """
    for quartet in quartets:
        first = columns[quartet[0]]
        second = columns[max(quartet[1], quartet[0])]
        third = columns[max(quartet[2], quartet[0])]
        fourth = columns[max(quartet[3], quartet[0])]
        a = b = c = d = 0.0
        for i in range(len(newest)):
            a += first[i] * newest[i]
            b += second[i] * newest[i]
            c += third[i] * newest[i]
            d += fourth[i] * newest[i]
        for place, product in enumerate((a, b, c, d)):
            j = quartet[place]
            if j < 0:
                break
            column = columns[j]
            norm, correlation = norms[j] - product * product, correlations[j] - product * coordinate
            if norm < stale_below[j]:
                norm = correlation = 0.0
                for i in range(len(column)):
                    value = column[i] - product * newest[i]
                    norm += value * value
                    correlation += value * residual[i]
                stale_below[j] = STALE * norm
            norms[j], correlations[j] = norm, correlation
            linear, quadratic = correlation / norm, 1 / norm
            if numeric:
                press = 0.0
                for i in range(len(column)):
                    value = column[i] = column[i] - product * newest[i]
                    gap = slack[i] - quadratic * value * value
                    press += ((residual[i] - linear * value) / gap) ** 2 if gap > LEVERAGE_GAP else np.inf
                errors[j] = press
            else:
                count = 0
                for i in range(len(column)):
                    value = column[i] = column[i] - product * newest[i]
                    count += value * (quadratic * value - linear) >= slack[i]
                errors[j] = count
