"""Intervals from one cross-validation, and errors from the realisations of an experiment."""

import numpy as np
import pandas as pd
import pytest

from kmpsvm_cli.evaluation.estimate import Estimate, error_percentiles
from kmpsvm_cli.evaluation.metrics import METRICS, Outcome
from kmpsvm_cli.evaluation.resampling import Resampling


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


@pytest.mark.parametrize("training_effect", [0, 1])
@pytest.mark.parametrize(("n", "m", "fixed_test_set"), [(20, 60, False), (60, 20, False), (60, 40, True)])
def test_the_error_is_the_documented_formula(n, m, fixed_test_set, training_effect):
    random, count = np.random.default_rng(0), 30
    orders = [random.permutation(80) for _ in range(count)]
    trained = [order[:n] for order in orders]
    tested = [np.arange(80, 80 + m) if fixed_test_set else order[n:] for order in orders]
    effects = random.normal(size=120)
    scores = [effects[rows] + training_effect * random.normal() for rows in tested]
    table = pd.concat([pd.Series(own, rows) for own, rows in zip(scores, tested, strict=True)], axis=1)
    d, e, w = table.mean(), table.mean(axis=1), np.var(scores, ddof=1)

    shared = np.mean([len(np.intersect1d(a, b)) / n for a in trained for b in trained if a is not b])
    s, test = shared / (1 - shared), e.var() / len(e)
    if fixed_test_set:
        expected = d.var() / count + test + s * d.var()
    else:
        train = min(s, 1) * max(0, d.var() - 1.5 * w / m * (1 - m / len(e)))
        expected = max(d.var() / count + (test**0.5 + train**0.5) ** 2, (1 + min(s, 1)) * test)
    sample = Resampling(tested, None, trained=trained)
    found = sample.estimates(d.to_numpy()[:, None], [own[:, None] for own in scores], counted=False)
    assert found.error**2 == pytest.approx(expected)
