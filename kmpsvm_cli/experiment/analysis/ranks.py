"""Ranks of methods over data sets, and tests of their differences (Demšar 2006; Benavoli, Corani and Mangili 2016).

Every function takes scores of shape (sets, methods), where higher is better and NaN is a method that failed.
"""

from dataclasses import dataclass
from itertools import combinations

import numpy as np
from scipy import stats

from ...core.arrays import Floats

# Equal counts of errors must tie, though their means were summed in another order and stored with 12 digits.
RELATIVE_TIE, ABSOLUTE_TIE = 1e-10, 1e-15


@dataclass(frozen=True)
class Comparison:
    first: int
    second: int
    wins: int  # of the first
    ties: int
    losses: int
    p_value: float
    p_holm: float
    ahead: int | None  # the one that the signed ranks favour, if the test decides


def ranks_in_each_set(scores: Floats) -> Floats:
    """Rank the methods in each set, as (sets, methods). The best has 1, failures come last, and ties share a rank."""
    return np.array([_ranks(-row, _tolerance(row)) for row in scores])


def friedman(ranks: Floats) -> tuple[float, float]:
    """Return the statistic and p-value of the test that all methods are alike. It needs three methods and two sets."""
    if ranks.shape[1] < 3 or len(ranks) < 2:
        return np.nan, np.nan
    if np.ptp(ranks) == 0:
        return 0.0, 1.0
    result = stats.friedmanchisquare(*ranks.T)
    return float(result.statistic), float(result.pvalue)


def compare_pairs(scores: Floats, level: float = 0.05, control: int | None = None) -> list[Comparison]:
    """Compare each pair once, or each other method with the `control`, by Wilcoxon's two-sided signed-rank test."""
    methods = range(scores.shape[1])
    if control is None:
        pairs = list(combinations(methods, 2))
    else:
        pairs = [(other, control) for other in methods if other != control]
    signed = [_signed_ranks(scores[:, first], scores[:, second]) for first, second in pairs]
    p_values = np.array([_exact_p_value(ranks) for ranks in signed])
    comparisons = []
    for (first, second), ranks, p_value, p_holm in zip(pairs, signed, p_values, holm(p_values), strict=True):
        wins, ties, losses = (int(np.sum(np.sign(ranks) == sign)) for sign in (1, 0, -1))
        favoured = first if ranks.sum() > 0 else second
        ahead = favoured if p_holm < level else None
        comparisons.append(Comparison(first, second, wins, ties, losses, p_value, p_holm, ahead))
    return comparisons


def holm(p_values: Floats) -> Floats:
    """Return the p-values, raised so that one level bounds the chance of any false finding among them all."""
    order = np.argsort(p_values, kind="stable")
    adjusted = np.empty(len(order))
    adjusted[order] = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return np.minimum(adjusted, 1)


def sets_needed(methods: int, level: float, control: bool = False) -> int:
    """Return the fewest sets with which a method that wins on all is told apart. Its p-value is then 2 / 2^sets."""
    pairs = methods - 1 if control else methods * (methods - 1) // 2
    return int(np.floor(np.log2(2 * pairs / level))) + 1


def _tolerance(scores: Floats) -> Floats:
    return RELATIVE_TIE * np.abs(np.nan_to_num(scores)) + ABSOLUTE_TIE


def _ranks(values: Floats, tolerance: Floats) -> Floats:
    """Rank values from 1 for the least, with NaN last. Neighbours within their tolerance tie, as do all NaN."""
    order = np.argsort(values)
    apart = np.diff(values[order]) > np.maximum(tolerance[order][1:], tolerance[order][:-1])
    apart |= np.diff(np.isnan(values[order]))
    levels = np.concatenate([[0], np.cumsum(apart)])
    counts = np.bincount(levels)
    ranks = np.empty(len(values))
    ranks[order] = (np.cumsum(counts) - (counts - 1) / 2)[levels]
    return ranks


def _signed_ranks(first: Floats, second: Floats) -> Floats:
    """Return the rank of each set's difference by its size, with its sign; 0 for a tie.

    To fail alone is the largest loss.
    """
    differences, tolerance = first - second, np.maximum(_tolerance(first), _tolerance(second))
    by_failure = np.isnan(second).astype(int) - np.isnan(first)
    signs = np.where(np.abs(differences) > tolerance, np.sign(differences), by_failure)
    if (decided := signs != 0).any():
        signs[decided] *= _ranks(np.abs(differences[decided]), tolerance[decided])
    return signs


def _exact_p_value(signed_ranks: Floats) -> float:
    """Return the share of all patterns of signs whose sum is as far from zero.

    SciPy only approximates this if ranks tie.
    """
    doubled = np.rint(2 * signed_ranks).astype(int)  # Shared ranks are halves.
    lesser = min(doubled[doubled > 0].sum(), -doubled[doubled < 0].sum())
    chances = np.zeros(lesser + 1)  # that the positive ranks sum to each value up to the lesser side's
    chances[0] = 1
    for rank in np.abs(doubled[doubled != 0]):
        chances[rank:] += chances[:-rank]
        chances /= 2
    return min(1.0, 2 * float(chances.sum()))
