"""Ranks of methods over data sets, and tests of their differences (Demšar 2006; Benavoli, Corani and Mangili 2016).

Every function takes scores of shape (sets, methods), where higher is better.
"""

from dataclasses import dataclass
from functools import lru_cache
from itertools import combinations

import numpy as np
from scipy import stats

from ...core.arrays import Floats

# Equal counts of errors must tie, though their means were summed in another order and stored with 12 digits.
RELATIVE_TIE, ABSOLUTE_TIE = 1e-10, 1e-15
ENUMERATED = 13  # With ties among up to this many sets, scipy's Wilcoxon test tries every pattern of signs.


@dataclass(frozen=True)
class Comparison:
    first: int
    second: int
    wins: int  # of the first
    ties: int
    losses: int
    p_value: float
    p_holm: float


def ranks_in_each_set(scores: Floats) -> Floats:
    """(sets, methods). The best has rank 1, and methods that tie share the mean of their ranks."""
    return np.array([_ranks(-row, _tolerance(row)) for row in scores])


def friedman(ranks: Floats) -> tuple[float, float]:
    """The statistic and p-value of the test that all methods are alike. It needs three methods and two sets."""
    if ranks.shape[1] < 3 or len(ranks) < 2:
        return np.nan, np.nan
    if np.ptp(ranks) == 0:
        return 0.0, 1.0
    result = stats.friedmanchisquare(*ranks.T)
    return float(result.statistic), float(result.pvalue)


def compare_pairs(scores: Floats) -> list[Comparison]:
    """Each pair once, by Wilcoxon's two-sided signed-rank test. Sets on which the two tie are left out of it."""
    pairs = list(combinations(range(scores.shape[1]), 2))
    signed = [_signed_ranks(scores[:, first], scores[:, second]) for first, second in pairs]
    p_values = np.array([_wilcoxon(tuple(np.sort(ranks))) for ranks in signed])
    return [
        Comparison(*pair, int(np.sum(ranks > 0)), int(np.sum(ranks == 0)), int(np.sum(ranks < 0)), p_value, p_holm)
        for pair, ranks, p_value, p_holm in zip(pairs, signed, p_values, holm(p_values), strict=True)
    ]


def holm(p_values: Floats) -> Floats:
    """The p-values, raised so that one level bounds the chance of any false finding among them all."""
    order = np.argsort(p_values, kind="stable")
    adjusted = np.empty(len(order))
    adjusted[order] = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return np.minimum(adjusted, 1)


def sets_needed(methods: int, level: float) -> int:
    """The fewest with which a method that wins on every set is told apart from another. Its p-value is 2 / 2^sets."""
    pairs = methods * (methods - 1) // 2
    return int(np.floor(np.log2(2 * pairs / level))) + 1


def _tolerance(scores: Floats) -> Floats:
    return RELATIVE_TIE * np.abs(scores) + ABSOLUTE_TIE


def _ranks(values: Floats, tolerance: Floats) -> Floats:
    """From 1 for the least. Neighbours within their tolerance tie."""
    order = np.argsort(values)
    apart = np.diff(values[order]) > np.maximum(tolerance[order][1:], tolerance[order][:-1])
    levels = np.concatenate([[0], np.cumsum(apart)])
    counts = np.bincount(levels)
    ranks = np.empty(len(values))
    ranks[order] = (np.cumsum(counts) - (counts - 1) / 2)[levels]
    return ranks


def _signed_ranks(first: Floats, second: Floats) -> Floats:
    """The rank of each set's difference by its size, with its sign; 0 for a tie."""
    differences, tolerance = first - second, np.maximum(_tolerance(first), _tolerance(second))
    decided = np.abs(differences) > tolerance
    signed = np.zeros(len(first))
    if decided.any():
        signed[decided] = np.sign(differences[decided]) * _ranks(np.abs(differences[decided]), tolerance[decided])
    return signed


@lru_cache(maxsize=4096)
def _wilcoxon(signed_ranks: tuple[float, ...]) -> float:
    ranks = np.array(signed_ranks)
    if not ranks.any():
        return 1.0
    if len(ranks) > ENUMERATED:
        return float(stats.wilcoxon(ranks).pvalue)
    # The same count as scipy's, which takes seconds for each pair.
    sums = np.zeros(1)
    for rank in ranks:
        sums = np.concatenate([sums - rank, sums + rank])
    return float(np.mean(np.abs(sums) >= abs(ranks.sum())))
