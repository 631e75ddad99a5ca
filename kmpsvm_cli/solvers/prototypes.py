"""Prototypes of high quadratic Renyi entropy, -log(mean(K_BB)), for the fixed-size LS-SVMs."""

from collections.abc import Iterator, Sequence

import numpy as np

from .candidates import candidate_rows
from .compiled import compiled
from .kernel import Floats, Indices


def entropy_prototypes(X: Floats, kernel: Floats, sizes: Sequence[int], seed: int) -> Iterator[Indices]:
    """Distinct rows for each of the rising `sizes`. Each set starts from the one before, filled up at random."""
    generator = np.random.default_rng(seed)
    pool = candidate_rows(X)
    prototypes = pool[:0]
    for size in sizes:
        outsiders = generator.permutation(np.setdiff1d(pool, prototypes, assume_unique=True))
        missing = size - len(prototypes)
        prototypes = np.concatenate([prototypes, outsiders[:missing]])
        _swap_once_through(kernel, prototypes, outsiders[missing:])
        yield prototypes


@compiled
def _swap_once_through(kernel: Floats, prototypes: Indices, outsiders: Indices) -> None:
    """Try each outsider in place of the prototype with the largest row sum, and keep the swaps that lower sum(K_BB)."""
    sums = np.zeros(len(kernel))  # every row's sum over the prototypes, so that a try costs O(1)
    for row in prototypes:
        sums += kernel[row]
    worst = np.argmax(sums[prototypes])
    for row in outsiders:
        leaving = prototypes[worst]
        if sums[row] - kernel[leaving, row] + 1 < sums[leaving] * (1 - 1e-12):
            for i in range(len(sums)):
                sums[i] += kernel[row, i] - kernel[leaving, i]
            prototypes[worst] = row
            worst = np.argmax(sums[prototypes])
