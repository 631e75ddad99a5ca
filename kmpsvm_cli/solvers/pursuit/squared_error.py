"""The squared-error criterion of kernel matching pursuit, at half a pass over the kernel matrix for each step."""

from collections import deque

import numpy as np

from ...core.arrays import Floats, Indices
from ..ties import TIE
from .forecast import PANEL, forecast_picks
from .remainders import Remainders

WORN = 1e-3  # a squared norm that has shrunk by this factor has lost too many digits to tell a tie
CLOSE = 1e-7  # the share to which gains can be trusted while their norms are worn


class SquaredError:
    """Picks the candidate that lowers the squared error most.

    A long path is forecast, so that its vectors can be prepared in panels, by products of whole matrices. The forecast
    decides nothing: it is dropped at the first step where another candidate is best.
    """

    def __init__(self, remainders: Remainders, n_vectors: int) -> None:
        self.remainders, self.basis = remainders, remainders.basis
        is_long = 2 * n_vectors >= len(remainders.norms)  # For a shorter one the Gram matrix is too dear.
        self.forecast = deque(forecast_picks(remainders, n_vectors) if is_long else [])
        self.prepared: deque[tuple[Floats, Floats]] = deque()

    def add_best(self) -> int | None:
        """Extends the basis by the best candidate and returns it, or None when all are dependent."""
        remainders = self.remainders
        alive = remainders.alive.nonzero()[0]
        if not len(alive):
            return None
        leaders = self._contenders(alive, CLOSE)
        if len(leaders) > 1:
            remainders.recompute(leaders[remainders.norms[leaders] < WORN * remainders.computed_norms[leaders]])
            leaders = self._contenders(leaders, TIE)
        best = int(leaders[0])
        remainders.alive[best] = False
        if self.forecast and self.forecast[0] == best:
            self._add_forecast_pick()
        else:
            self.forecast.clear()
            self.basis.add(remainders.columns(np.array([best]))[0])
            remainders.follow()
        return best

    def _contenders(self, candidates: Indices, share: float) -> Indices:
        return candidates[self.basis.contenders(self.remainders.gains(candidates), share)]

    def _add_forecast_pick(self) -> None:
        if not self.prepared:
            with self.remainders.team.lent_to_blas():
                vectors = self.basis.next_vectors(self.remainders.columns(np.array(self.forecast)[:PANEL]))
                self.prepared.extend(zip(vectors, self.remainders.products(vectors), strict=True))
        self.forecast.popleft()
        vector, products = self.prepared.popleft()
        self.basis.append(vector)
        self.remainders.follow(products)
