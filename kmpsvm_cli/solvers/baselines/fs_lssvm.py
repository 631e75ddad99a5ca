"""Reduced LS-SVMs on a fixed number of rows that are chosen without their labels.

FS-LSSVM (Suykens; Mall) takes prototypes of high quadratic Renyi entropy, -log(mean(K_BB)). Nystroem's method takes
rows at random.
"""

from collections.abc import Sequence
from functools import partial

import numpy as np

from ...core.arrays import Floats, Indices
from ...core.kernels import Kernel
from ...core.path import KernelPath, Stop
from ...core.ties import TIE
from ..candidates import candidate_rows
from ..compiled import compiled
from .reduced_lssvm import PooledColumns, paths_on_one_pool, reduced_lssvms


def fit_fs_lssvm(X: Floats, y: Floats, kernel: Kernel, Cs: Floats, sizes: Sequence[int], seed: int) -> list[KernelPath]:
    """Return a path for each C."""
    return _paths(X, pooled_prototypes(X, y, kernel, sizes, seed), kernel, Cs, sizes[-1])


def fit_nystroem(X: Floats, y: Floats, kernel: Kernel, Cs: Floats, sizes: Sequence[int], seed: int) -> list[KernelPath]:
    """Return a path for each C. Each size's basis holds that of the size before."""
    order = random_order(X, seed)
    pool = PooledColumns(partial(kernel.columns, X), y, [order[:size] for size in sizes])
    return _paths(X, pool, kernel, Cs, sizes[-1])


def _paths(X: Floats, pool: PooledColumns, kernel: Kernel, Cs: Floats, largest: int) -> list[KernelPath]:
    stop = Stop.SIZE if len(pool.bases[-1]) == largest else Stop.ROWS
    return paths_on_one_pool(X, reduced_lssvms(pool, kernel.diagonal(X).sum(), Cs), kernel, [stop] * len(Cs))


def random_order(X: Floats, seed: int) -> Indices:
    """Return the distinct rows in a seeded random order."""
    return np.random.default_rng(seed).permutation(candidate_rows(X))


def pooled_prototypes(X: Floats, y: Floats, kernel: Kernel, sizes: Sequence[int], seed: int) -> PooledColumns:
    """Return the kernel columns of every size's prototypes."""
    matrix = kernel.square(X)
    return PooledColumns(lambda rows: matrix[rows], y, entropy_prototypes(X, matrix, sizes, seed))


def entropy_prototypes(X: Floats, matrix: Floats, sizes: Sequence[int], seed: int) -> list[Indices]:
    """Return a set of distinct rows for each of the rising `sizes`.

    Each set starts from the one that has a row fewer, and a random row. Every size is passed through, so that a set
    does not depend on which others are asked for.
    """
    generator, candidates = np.random.default_rng(seed), candidate_rows(X)
    diagonal = matrix.diagonal().copy()
    prototypes = np.empty(min(sizes[-1], len(candidates)), dtype=np.intp)
    sums = np.zeros(len(X))  # Keeping every row's sum over the prototypes makes a try cost O(1).
    sets = [candidates[:0]]
    for size in range(1, len(prototypes) + 1):
        outsiders = _without(candidates, sets[-1], len(X))
        generator.shuffle(outsiders)
        prototypes[size - 1] = outsiders[0]
        sums += matrix[outsiders[0]]
        _swap_once_through(matrix, diagonal, sums, prototypes[:size], outsiders[1:])
        sets.append(prototypes[:size].copy())
    return [sets[min(size, len(candidates))] for size in sizes]


@compiled
def _without(rows: Indices, unwanted: Indices, n_rows: int) -> Indices:
    is_wanted = np.ones(n_rows, dtype=np.bool_)
    is_wanted[unwanted] = False
    return rows[is_wanted[rows]]


@compiled
def _swap_once_through(matrix: Floats, diagonal: Floats, sums: Floats, prototypes: Indices, outsiders: Indices) -> None:
    """Try each outsider in place of the prototype with the largest row sum, and keep the swaps that lower sum(K_BB)."""
    worst = _most_crowded(diagonal, sums, prototypes)
    for row in outsiders:
        leaving = prototypes[worst]
        # Half of the change in sum(K_BB) is this sum less that of the row that leaves.
        sum_after = sums[row] - matrix[leaving, row] + (diagonal[row] + diagonal[leaving]) / 2
        if sum_after < _lowest_tie(diagonal, sums, leaving):
            for i in range(len(sums)):
                sums[i] += matrix[row, i] - matrix[leaving, i]
            prototypes[worst] = row
            worst = _most_crowded(diagonal, sums, prototypes)


@compiled
def _most_crowded(diagonal: Floats, sums: Floats, prototypes: Indices) -> int:
    """Return the first of the prototypes with the largest row sum. Two that are near only to each other always tie."""
    prototype_sums = sums[prototypes]
    largest = prototypes[np.argmax(prototype_sums)]
    return int(np.argmax(prototype_sums >= _lowest_tie(diagonal, sums, largest)))


@compiled
def _lowest_tie(diagonal: Floats, sums: Floats, row: int) -> float:
    """Return the least sum that ties with this row's. The diagonal keeps the scale where the other terms cancel."""
    return sums[row] - TIE * (abs(sums[row]) + diagonal[row])
