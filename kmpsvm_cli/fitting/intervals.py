"""95% intervals for held-out scores. Rows of one group tend to be right or wrong together, and so count for less."""

from dataclasses import dataclass

import numpy as np
from scipy.special import stdtrit

from ..core.arrays import Floats, Indices

# The folds' models share most of their training rows, so their errors vary together. Without this allowance in the
# variance, intervals on simulated tables of a few dozen groups covered the truth only 87% of the time.
SHARED_TRAINING = 1.3
NORMAL_REACH = 1.96


@dataclass(frozen=True)
class Estimate:
    value: float
    standard_error: float
    low: float
    high: float


def share_estimate(right: np.ndarray, weights: Floats, groups: Indices | None) -> Estimate:
    """Wilson's interval, for the number of independent rows that would be as informative as these."""
    groups = np.arange(len(right)) if groups is None else groups
    shares = weights / weights.sum()
    value = float(np.average(right, weights=weights))
    effects, group_shares = shares * (right - value), np.bincount(groups, shares)
    # How much the groups widen the spread. One more error, shared by a whole group, decides it where there are few.
    of_rows, of_groups = shares @ shares, group_shares @ group_shares
    widening = (_variance(effects, groups) + of_groups / len(right)) / (effects @ effects + of_rows / len(right))
    rows = 1 / (SHARED_TRAINING * of_rows * np.clip(widening, 1, of_groups / of_rows))
    # It need never be wider than if each group were a single row.
    pull = min(_reach(group_shares) ** 2 / rows, NORMAL_REACH**2 * SHARED_TRAINING * of_groups)
    middle = (value + pull / 2) / (1 + pull)
    half = np.sqrt(pull * value * (1 - value) + pull**2 / 4) / (1 + pull)
    return Estimate(value, np.sqrt(middle * (1 - middle) / rows), max(0.0, middle - half), min(1.0, middle + half))


def r2_estimate(truth: Floats, predicted: Floats, weights: Floats, groups: Indices | None) -> Estimate:
    """The interval is symmetric in log(1 - R²), which keeps it below 1."""
    groups = np.arange(len(truth)) if groups is None else groups
    shares = weights / weights.sum()
    errors, deviations = (predicted - truth) ** 2, (truth - shares @ truth) ** 2
    error, variance = (max(shares @ squares, np.finfo(float).tiny) for squares in (errors, deviations))
    spread = np.sqrt(SHARED_TRAINING * _variance(shares * (errors / error - deviations / variance), groups))
    spread = max(spread, 1 / len(truth))
    unexplained, factor = error / variance, np.exp(min(5.0, _reach(np.bincount(groups, shares)) * spread))
    return Estimate(1 - unexplained, unexplained * spread, 1 - unexplained * factor, 1 - unexplained / factor)


def _variance(effects: Floats, groups: Indices) -> float:
    """Of a sum of effects that are independent between groups."""
    totals = np.bincount(groups, effects)
    return float(totals @ totals * len(totals) / max(1, len(totals) - 1))


def _reach(group_shares: np.ndarray) -> float:
    """Student's t, in place of 1.96, as few groups tell their own spread poorly."""
    return float(stdtrit(max(1.0, 1 / (group_shares @ group_shares) - 1), 0.975))


def error_percentiles(errors: Floats, weights: Floats) -> list[float]:
    """The absolute errors that a new row stays within 1%, 2%, ... of the time, as far as there are rows to tell."""
    order = np.argsort(np.abs(errors))
    covered = np.cumsum(weights[order]) / (weights.sum() + weights.mean())  # The new row counts as one more.
    places = np.searchsorted(covered, np.arange(1, 100) / 100 - 1e-12)
    return np.abs(errors)[order[places[places < len(errors)]]].tolist()
