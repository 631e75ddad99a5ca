"""Prototypes of high quadratic Renyi entropy, -log(mean(K_BB)), for the fixed-size LS-SVMs."""

from collections.abc import Iterator, Sequence

import numpy as np

from ...core.arrays import Floats, Indices
from ..candidates import candidate_rows
from ..compiled import compiled
from ..ties import TIE


def entropy_prototypes(X: Floats, matrix: Floats, sizes: Sequence[int], seed: int) -> Iterator[Indices]:
    """Distinct rows for each of the rising `sizes`. Each set starts from the one before, filled up at random."""
    generator = np.random.default_rng(seed)
    pool = candidate_rows(X)
    prototypes = pool[:0]
    for size in sizes:
        outside = np.ones(len(X), dtype=bool)
        outside[prototypes] = False
        outsiders = generator.permutation(pool[outside[pool]])
        missing = size - len(prototypes)
        prototypes = np.concatenate([prototypes, outsiders[:missing]])
        _swap_once_through(matrix, prototypes, outsiders[missing:])
        yield prototypes


@compiled
def _swap_once_through(matrix: Floats, prototypes: Indices, outsiders: Indices) -> None:
    """Try each outsider in place of the prototype with the largest row sum, and keep the swaps that lower sum(K_BB)."""
    sums = np.zeros(len(matrix))  # every row's sum over the prototypes, so that a try costs O(1)
    for row in prototypes:
        sums += matrix[row]
    worst = _most_crowded(matrix, sums, prototypes)
    for row in outsiders:
        leaving = prototypes[worst]
        own_terms = (matrix[row, row] + matrix[leaving, leaving]) / 2
        if sums[row] - matrix[leaving, row] + own_terms < _lowest_tie(matrix, sums, leaving):
            for i in range(len(sums)):
                sums[i] += matrix[row, i] - matrix[leaving, i]
            prototypes[worst] = row
            worst = _most_crowded(matrix, sums, prototypes)


@compiled
def _most_crowded(matrix: Floats, sums: Floats, prototypes: Indices) -> int:
    """The first of the prototypes with the largest row sum. Two that are near only to each other always tie."""
    own_sums = sums[prototypes]
    return int(np.argmax(own_sums >= _lowest_tie(matrix, sums, prototypes[np.argmax(own_sums)])))


@compiled
def _lowest_tie(matrix: Floats, sums: Floats, row: int) -> float:
    """The least sum that ties with this row's. Its own term keeps the scale where the other terms cancel."""
    return sums[row] - TIE * (abs(sums[row]) + matrix[row, row])
