"""The leave-one-out criterion on a large problem, where a few rows rule out nearly every candidate."""

import numpy as np

from ...core.arrays import Floats, Indices, row_blocks
from ..compiled import compiled
from ..ties import TIE
from .remainders import BLOCK, Remainders
from .watched_rows import WatchedRows

ROUNDING = 1e-13  # above float64's error in a sum of products, as a share of the product of the two lengths
GROWTH = 8  # from one batch to the next
FEW_ROWS, MANY_ROWS = 0.08, 0.25  # the shares watched besides the wrong rows, while the bounds are tight or loose


class ScreenedLeaveOneOut:
    """Picks as `LeaveOneOut` does, for the labels -1 and +1.

    The candidates whose lower bound could still win are counted on all rows in float64, and only those counts decide.
    """

    def __init__(self, remainders: Remainders) -> None:
        self.remainders, self.basis = remainders, remainders.basis
        self.watched = WatchedRows(remainders)
        self.counted: list[float] = []  # the share of the candidates, at each step

    @property
    def pays(self) -> bool:
        """It does not where the bounds stay loose, as when a narrow kernel leaves many rows' slack within rounding."""
        return sum(self.counted) <= 5 + len(self.counted) / 50

    def add_best(self) -> int | None:
        """Extends the basis by the best candidate and returns it, or None when all are dependent."""
        alive = np.flatnonzero(self.remainders.alive)
        if not len(alive):
            return None
        doubts = self._doubts(alive)
        nearly_wrong = MANY_ROWS if sum(self.counted[-10:]) > 0.25 else FEW_ROWS
        best, column = self._best(alive, self.watched.least_errors(doubts, nearly_wrong), doubts)
        self.remainders.alive[best] = False
        self.basis.add(column)
        self.remainders.follow()
        return best

    def _doubts(self, candidates: Indices) -> Floats:
        """How far float64's own rounding may have moved each candidate's g, or its change to any row's slack.

        A remainder's errors follow its first length, and a norm's follow that times its length when last computed.
        """
        remainders, norms = self.remainders, self.remainders.norms[candidates]
        shrinkage = np.sqrt(remainders.first_norms[candidates] / norms)
        from_norm = np.sqrt(remainders.computed_norms[candidates] / norms) * (1 + np.sqrt(remainders.gains(candidates)))
        return ROUNDING * shrinkage * (from_norm + np.sqrt(len(self.basis.target)))

    def _best(self, candidates: Indices, least_errors: Floats, doubts: Floats) -> tuple[int, Floats]:
        """Counts the most promising candidates in growing batches, until no other could win or tie."""
        most_g = np.sqrt(self.remainders.gains(candidates)) + doubts + TIE * np.linalg.norm(self.basis.residual)
        errors, gains = np.full(len(candidates), np.inf), np.zeros(len(candidates))
        columns: dict[int, Floats] = {}  # of the small batches, which nearly always hold the best

        def count(places: Indices) -> None:
            for block in row_blocks(len(places), self.remainders.n_rows, BLOCK):
                own = places[block]
                formed = self.remainders.columns(candidates[own])
                errors[own], gains[own] = self._errors_and_gains(formed)
                if len(batch) <= GROWTH:
                    columns.update(zip(own, formed, strict=True))

        fewest = np.flatnonzero(least_errors == least_errors.min())
        first = fewest[np.argmax(most_g[fewest])]  # It rules out most of the others, which then need no sorting.
        waiting, size = np.append(first, np.delete(np.arange(len(candidates)), first)), 1
        while len(waiting):
            batch, waiting, size = np.sort(waiting[:size]), waiting[size:], GROWTH * size  # Neighbours are read faster.
            self.remainders.team.share(count, batch, 8 * self.remainders.n_rows)
            tied = np.flatnonzero(errors == errors.min())
            may_win = least_errors[waiting] < errors.min()
            may_tie = (least_errors[waiting] == errors.min()) & (most_g[waiting] ** 2 >= gains[tied].max())
            waiting = waiting[may_win | may_tie]
            waiting = waiting[np.lexsort((-most_g[waiting], least_errors[waiting]))]
        self.counted.append(np.isfinite(errors).mean())
        best = tied[self.basis.contenders(gains[tied], TIE)[0]]
        column = columns[best] if best in columns else self.remainders.columns(candidates[[best]])[0]
        return int(candidates[best]), column

    def _errors_and_gains(self, columns: Floats) -> tuple[Floats, Floats]:
        norms, correlations = np.einsum("ij,ij->i", columns, columns), columns @ self.basis.residual
        slack = self.basis.slack()[: self.remainders.n_rows]  # The constraint row is never counted.
        return _count(columns, 1 / norms, correlations, self.basis.target, slack), correlations**2 / norms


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
