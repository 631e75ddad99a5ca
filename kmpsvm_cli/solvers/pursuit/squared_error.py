"""The squared-error criterion of kernel matching pursuit, which is the KMP paper's equation 13.

That equation is the sum of squares that a candidate explains, so the largest wins, although the text says the smallest.
"""

from collections import deque

import numpy as np
from scipy.linalg.blas import dsyrk

from ...core.arrays import Floats, row_blocks
from ...core.ties import TIE
from .remainders import BLOCK, Remainders, gains_of

INEXACT = 1e-3  # a squared norm that has shrunk by this factor has lost too many digits to tell a tie
CLOSE = 1e-7  # the share to which gains can be trusted while their norms are inexact
FORECAST_UP_TO = 2  # candidates for each vector; with more, the forecast's Gram matrix is too dear
PANEL = 128  # steps of a forecast whose updates are applied together
RECHECKS_A_STEP = 4  # More than this cost what float32 saves.


def best_candidate(remainders: Remainders) -> int:
    """Return the first of the candidates that tie for the largest gain. Some candidate must be alive."""
    leaders = remainders.basis.tied_for_best(remainders.gains(), CLOSE)
    if len(leaders) > 1:
        is_inexact = remainders.norms[leaders] < INEXACT * remainders.computed_norms[leaders]
        remainders.recompute(leaders[is_inexact])
        leaders = leaders[remainders.basis.tied_for_best(remainders.gains()[leaders], TIE)]
    return int(leaders[0])


class SquaredError:
    """Picks the candidate that lowers the squared error most.

    A long path is forecast, so that its vectors can be prepared in panels, by products of whole matrices. The forecast
    decides nothing: it is dropped at the first step where another candidate is best.
    """

    def __init__(self, remainders: Remainders, n_vectors: int) -> None:
        self.remainders, self.basis = remainders, remainders.basis
        is_long = FORECAST_UP_TO * n_vectors >= len(remainders.norms) and not remainders.coarse
        self.forecast = deque(forecast_picks(remainders, n_vectors) if is_long else [])
        self.prepared: deque[tuple[Floats, Floats]] = deque()
        self.rechecks = 0

    def add_best(self) -> int | None:
        """Extend the basis by the best candidate and return it, or return None when all are dependent."""
        if self.remainders.coarse and (best := self._add_screened()) is not None:
            return best
        if not self.remainders.alive.any():
            return None
        best = best_candidate(self.remainders)
        if self.forecast and self.forecast[0] == best:
            self._add_forecast_pick()
        else:
            self.forecast.clear()
            self.remainders.add(best)
        return best

    def _add_screened(self) -> int | None:
        """Float32 rules out the candidates that cannot win or tie, and exact columns decide among the others.

        Where it leaves too many, or a dependent one, this adds nothing and turns to the exact matrix.
        """
        alive, length = np.flatnonzero(self.remainders.alive), self.basis.residual_norm
        gain_roots = np.sqrt(self.remainders.gains()[alive])
        errors = self.remainders.coarseness(alive) * length
        best_is_at_least = np.max(gain_roots - errors, initial=0.0)
        contenders = alive[gain_roots + errors >= best_is_at_least - TIE * length]
        self.rechecks += len(contenders)
        if not len(contenders) or self.rechecks > RECHECKS_A_STEP * (len(self.basis) + 10):
            self.remainders.refine()
            return None
        columns = np.array(list(self.remainders.threads.map(self.remainders.column, contenders)))
        norms = np.einsum("ij,ij->i", columns, columns)
        if np.any(norms <= self.remainders.dependent_below[contenders]):
            self.remainders.refine()
            return None
        gains = np.sum((self.basis.residual @ columns.T) ** 2, axis=0) / norms
        place = self.basis.tied_for_best(gains, TIE)[0]
        self.remainders.add(contenders[place], columns[place])
        return int(contenders[place])

    def _add_forecast_pick(self) -> None:
        if not self.prepared:
            with self.remainders.threads.lent_to_blas():
                vectors = self.basis.next_vectors(self.remainders.columns(np.array(self.forecast)[:PANEL]))
                self.prepared.extend(zip(vectors, self.remainders.products(vectors), strict=True))
        self.remainders.alive[self.forecast.popleft()] = False
        vector, products = self.prepared.popleft()
        self.basis.append(vector)
        self.remainders.follow(products)


def forecast_picks(remainders: Remainders, n_vectors: int) -> list[int]:
    """Return the pivots of a Cholesky factorisation of the remainders' Gram matrix, chosen by their gains.

    A step needs no pass over a matrix. But the Gram matrix has half the columns' digits, so late picks may be wrong.
    """
    n_candidates, rows = len(remainders.norms), np.arange(len(remainders.group))
    gram = np.zeros((n_candidates, n_candidates), order="F")  # Only its upper triangle is kept.

    def add_squares(sign: float, vectors: Floats) -> None:
        with remainders.threads.lent_to_blas():
            dsyrk(sign, vectors.T, 1.0, gram, overwrite_c=True)

    for block in row_blocks(len(rows), n_candidates, BLOCK):
        add_squares(1.0, remainders.at_rows(rows[block]))

    norms, correlations, alive = remainders.norms.copy(), remainders.correlations.copy(), remainders.alive.copy()
    panel = np.empty((PANEL, n_candidates))
    picks: list[int] = []
    while alive.any() and len(picks) < n_vectors:
        best = int(remainders.basis.tied_for_best(gains_of(correlations, norms, alive), TIE)[0])
        pending, length = len(picks) % PANEL, np.sqrt(norms[best])
        picks.append(best)
        gram_row = np.concatenate([gram[:best, best], gram[best, best:]])
        products = gram_row - panel[:pending, best] @ panel[:pending]
        panel[pending] = products / length
        correlations -= panel[pending] * (correlations[:, best, None] / length)
        norms -= panel[pending] ** 2
        alive[best] = False
        alive &= norms > remainders.dependent_below
        if pending == PANEL - 1:
            add_squares(-1.0, panel)
    return picks
