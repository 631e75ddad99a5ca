"""A quick guess at the whole path of the squared-error criterion."""

import numpy as np
from scipy.linalg.blas import dsyrk

from ...core.arrays import Floats, row_blocks
from ..ties import TIE
from .remainders import BLOCK, Remainders

PANEL = 128  # steps whose updates are applied together


def forecast_picks(remainders: Remainders, n_vectors: int) -> list[int]:
    """The pivots of a Cholesky factorisation of the remainders' Gram matrix, chosen by their gains.

    A step needs no pass over a matrix. But the Gram matrix has half the columns' digits, so late picks may be wrong.
    """
    basis, everyone = remainders.basis, np.arange(len(remainders.norms))
    rows = np.arange(len(basis.target))
    gram = np.zeros((len(everyone), len(everyone)), order="F")  # Only its upper triangle is kept.

    def add_squares(sign: float, vectors: Floats) -> None:
        with remainders.team.lent_to_blas():
            dsyrk(sign, vectors.T, 1.0, gram, overwrite_c=True)

    for block in row_blocks(len(rows), len(everyone), BLOCK):
        add_squares(1.0, remainders.at_rows(rows[block]))

    norms, correlations, alive = remainders.norms.copy(), remainders.correlations.copy(), everyone[remainders.alive]
    panel = np.empty((PANEL, len(everyone)))
    picks: list[int] = []
    while len(alive) and len(picks) < n_vectors:
        best = int(alive[basis.contenders(correlations[alive] ** 2 / norms[alive], TIE)[0]])
        pending, length = len(picks) % PANEL, np.sqrt(norms[best])
        picks.append(best)
        products = np.concatenate([gram[:best, best], gram[best, best:]]) - panel[:pending, best] @ panel[:pending]
        panel[pending] = products / length
        correlations -= panel[pending] * (correlations[best] / length)
        norms -= panel[pending] ** 2
        alive = alive[(alive != best) & (norms[alive] > remainders.dependent_below[alive])]
        if pending == PANEL - 1:
            add_squares(-1.0, panel)
    return picks
