"""Intervals from one cross-validation."""

import numpy as np
import pytest

from kmpsvm_cli.evaluation.estimate import Estimate, error_percentiles
from kmpsvm_cli.evaluation.metrics import METRICS, Outcome


def interval(name, truth, predicted, groups):
    estimate = Estimate.of_held_out(Outcome(truth, predicted[:, None]), METRICS[name], groups)
    (low,), (high,) = estimate.interval(METRICS[name].limits)
    return low, high, estimate


def of_hits(right, groups):
    return interval("accuracy", np.ones(len(right), dtype=int), right.astype(int), groups)


def test_an_interval_counts_groups_and_never_has_no_width():
    right = np.arange(40) % 4 > 0
    of_copies = of_hits(np.repeat(right, 25), np.arange(1000) // 25)
    assert of_copies[:2] == pytest.approx(of_hits(right, np.arange(40))[:2], abs=0.005)
    low, high, perfect = of_hits(np.ones(1000, dtype=bool), np.arange(1000) // 100)
    assert perfect.mean == 1 and low < 0.75 and high == 1 and perfect.error > 0.05


def test_intervals_cover_the_truth():
    random, groups, covered = np.random.default_rng(0), np.arange(300) // 15, []
    for _ in range(300):
        share = of_hits(random.random(300) < random.beta(3, 1, 20)[groups], groups)
        truth = random.normal(size=300)
        predicted = truth + 0.5 * random.normal(size=20)[groups]
        r2, rmse = (interval(name, truth, predicted, groups) for name in ("r2", "rmse"))
        reach = error_percentiles(random.uniform(-1, 1, 19), np.ones(19))[90 - 1]
        covered.append([share[0] < 0.75 < share[1], r2[0] < 0.75 < r2[1], rmse[0] < 0.5 < rmse[1], reach])
    assert np.mean(covered, axis=0) == pytest.approx([0.96, 0.95, 0.95, 0.9], abs=0.03)
