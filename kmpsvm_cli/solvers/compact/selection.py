"""KMP-SSE with a free bias for weighted rows and several outputs, improved by swapping one vector at a time."""

import numpy as np

from ...core.arrays import Floats, Indices, row_blocks
from ...core.kernels import Gaussian
from ..pursuit.basis import DEPENDENT
from ..ties import first_largest

ROUNDS = 3


def candidate_moments(
    X: Floats, targets: Floats, weights: Floats, pool: Indices, gamma: float
) -> tuple[Floats, Floats]:
    """The centred candidate columns' products with each other (pool, pool) and with the targets (pool, outputs)."""
    gram, moments, sums = np.zeros((len(pool), len(pool))), np.zeros((len(pool), targets.shape[1])), np.zeros(len(pool))
    centred = targets - np.average(targets, axis=0, weights=weights)
    for rows in row_blocks(len(X), len(pool), 2**19):
        roots = np.sqrt(weights[rows])
        columns = Gaussian(gamma).training_matrix(X[rows], X[pool]) * roots[:, None]
        gram += columns.T @ columns
        moments += columns.T @ (centred[rows] * roots[:, None])
        sums += roots @ columns
    return gram - np.outer(sums, sums) / weights.sum(), moments


def greedy_picks(gram: Floats, moments: Floats, size: int) -> list[int]:
    """Up to `size` candidates, each the one that lowers the squared error most."""
    picks: list[int] = []
    while len(picks) < size and (gains := _gains(gram, moments, picks)).max() > 0:
        picks.append(first_largest(gains))
    return picks


def swapped(gram: Floats, moments: Floats, picks: list[int]) -> list[int]:
    """Replace each pick in turn by the best candidate given the others, until none changes."""
    for _ in range(ROUNDS):
        before = picks
        for _ in before:
            leaving, *others = picks
            gains = _gains(gram, moments, others)
            picks = [*others, first_largest(gains) if gains.max() > gains[leaving] * (1 + 1e-9) else leaving]
        if picks == before:
            break
    return picks


def _gains(gram: Floats, moments: Floats, picks: list[int]) -> Floats:
    """How far each candidate would lower the squared error of the fit on `picks`; zero if it is dependent on them."""
    explained = np.linalg.solve(gram[np.ix_(picks, picks)], gram[picks])
    norms = gram.diagonal() - np.einsum("ij,ij->j", explained, gram[picks])
    drops = np.sum((moments - explained.T @ moments[picks]) ** 2, axis=1)
    independent = norms > DEPENDENT * np.maximum(gram.diagonal(), 1.0)
    independent[picks] = False
    return np.divide(drops, norms, out=np.zeros(len(norms)), where=independent)
