"""The leave-one-out criterion of kernel matching pursuit, which has to look at every remaining column."""

import numpy as np

from .basis import DEPENDENT, Basis, first_largest
from .compiled import Team, compiled
from .kernel import Floats, Indices, kernel_columns

STALE = 0.25  # shrinking past this factor refreshes a norm, as the margin floor needs nearly all of its digits


class LeaveOneOut:
    """Picks the candidate that leaves the fewest leave-one-out errors, and of those the least squared error.

    A unit column v, orthogonal to the basis, with g = v'(y - f), turns a row's slack y f - h into slack + g y v - v^2.
    Columns are kept orthogonal to the basis, and multiplied by y, which saves the loop one stream.
    """

    def __init__(self, X: Floats, rows: Indices, gamma: float, basis: Basis, team: Team) -> None:
        self.basis, self.team, self.n_rows = basis, team, len(X)
        self.signs = np.where(basis.target < 0, -1.0, 1.0)
        # A copy of the first row holds the place of the constraint row, if there is one.
        self.columns = kernel_columns(np.vstack([X, X[: len(basis.target) - len(X)]]), rows, gamma)
        self.columns[:, len(X) :] = 1.0
        self.columns *= self.signs
        self.norms = np.einsum("ij,ij->i", self.columns, self.columns)
        self.dependent_below, self.stale_below = DEPENDENT * self.norms, STALE * self.norms
        self.correlations = np.einsum("ij,j->i", self.columns, np.abs(basis.target))
        self.errors = np.zeros(len(rows), dtype=np.intp)
        self.alive = np.arange(len(rows))

    def take_best(self) -> tuple[int, Floats] | None:
        """The best candidate and its column made orthogonal to the basis, or None when all are dependent."""
        newest, coordinate = np.zeros(len(self.signs)), 0.0
        if len(self.basis):
            newest, coordinate = self.signs * self.basis.vectors[-1], self.basis.coordinates[-1]
        slack = self.basis.slack()
        slack[self.n_rows :] = np.finfo(float).max  # The constraint row is never counted.
        fit = (newest, coordinate, self.signs * self.basis.residual, slack)
        state = (self.columns, self.norms, self.stale_below, self.correlations, self.errors)
        quartets = np.append(self.alive, np.full(-len(self.alive) % 4, -1)).reshape(-1, 4)
        self.team.share(lambda part: _deflate_and_count(part, *state, *fit), quartets, 4 * len(slack))

        self.alive = self.alive[self.norms[self.alive] > self.dependent_below[self.alive]]
        if not len(self.alive):
            return None
        tied = self.alive[self.errors[self.alive] == self.errors[self.alive].min()]
        best = int(tied[first_largest(self.correlations[tied] ** 2 / self.norms[tied])])
        self.alive = self.alive[self.alive != best]
        return best, self.signs * self.columns[best]


@compiled
def _deflate_and_count(
    quartets: Indices,
    columns: Floats,
    norms: Floats,
    stale_below: Floats,
    correlations: Floats,
    errors: Indices,
    newest: Floats,
    coordinate: float,
    residual: Floats,
    slack: Floats,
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
            linear, quadratic, count = correlation / norm, 1 / norm, 0
            for i in range(len(column)):
                value = column[i] - product * newest[i]
                column[i] = value
                count += value * (quadratic * value - linear) >= slack[i]
            norms[j], correlations[j], errors[j] = norm, correlation, count
