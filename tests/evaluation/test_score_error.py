"""The error and the interval of one score, from one cross-validation or from an experiment's realisations."""

import numpy as np
import pytest
from scipy import stats
from score_errors import DESIGNS, coverage, linear

from kmpsvm_cli.evaluation.holdout import Holdout
from kmpsvm_cli.evaluation.metrics import METRICS, Outcome
from kmpsvm_cli.evaluation.resampling import Resampling
from kmpsvm_cli.evaluation.score_error import ScoreError, error_percentiles, wilson


def of_held_out(name, truth, predicted, groups):
    return ScoreError.of_held_out(Outcome(truth, predicted[:, None]), METRICS[name], groups)


def of_hits(right, groups):
    return of_held_out("accuracy", np.ones(len(right), dtype=int), right.astype(int), groups)


def of_experiment(hits, splits, groups):
    """`hits` has each split's answers on its test rows."""
    trained, tested = zip(*splits, strict=True)
    resampling = Resampling(tested, groups, most_units=groups.max() + 1, trained=trained)
    row_scores = [right[:, None] for right in hits]
    values = np.array([scores.mean(axis=0) for scores in row_scores])
    return resampling.score_error(resampling.estimates(values, row_scores, counted=True), METRICS["accuracy"])


def holds(error, truth):
    (low,), (high,) = error.interval()
    return low < truth < high


@pytest.mark.parametrize(("hits", "rows"), [(0, 7), (3, 10), (95, 100), (400, 400)])
def test_wilsons_interval_is_scipys(hits, rows):
    expected = stats.binomtest(hits, rows).proportion_ci(method="wilson")
    assert np.ravel(wilson(np.array([hits / rows]), np.array([rows]))) == pytest.approx(expected, abs=1e-5)


def test_a_test_file_has_the_binomial_error():
    right = np.arange(1000) % 5 > 0
    error = of_experiment([right], [(np.arange(1000, 1500), np.arange(1000))], np.arange(1500))
    assert error.standard_error == pytest.approx(np.sqrt(0.8 * 0.2 / 1000), rel=0.01)


@pytest.mark.parametrize("rows_a_group", [1, 10])
@pytest.mark.parametrize("n_folds", [2, 5, 10])
def test_an_experiment_and_one_cross_validation_give_one_error(n_folds, rows_a_group):
    random, groups = np.random.default_rng(n_folds), np.arange(200) // rows_a_group
    right = random.random(200) < random.beta(3, 1, 200)[groups]
    folds = Holdout("groups", groups, "").folds(np.zeros(200, dtype=int), n_folds, seed=0)
    of_run = of_experiment([right[test] for _, test in folds], folds, groups)
    assert of_run.standard_error == pytest.approx(of_hits(right, groups).standard_error, rel=1e-5)


def test_the_folds_in_which_the_mistakes_fall_do_not_change_the_error():
    rows = np.arange(180)
    folds = [(rows[rows // 36 != fold], rows[rows // 36 == fold]) for fold in range(5)]
    clustered, spread = rows >= 9, rows % 20 > 0
    errors = [of_experiment([right[test] for _, test in folds], folds, rows) for right in (clustered, spread)]
    assert errors[0].standard_error == pytest.approx(errors[1].standard_error)


def test_splits_whose_models_differ_widen_the_error():
    random, rows = np.random.default_rng(0), np.arange(5000)
    splits = [np.split(random.permutation(rows), [100]) for _ in range(10)]
    accuracies = np.linspace(0.7, 0.9, 10)
    error = of_experiment([random.random(4900) < accuracy for accuracy in accuracies], splits, rows)
    assert error.standard_error == pytest.approx(stats.sem(accuracies), rel=0.06)


def test_an_interval_counts_groups_and_never_has_no_width():
    right = np.arange(40) % 4 > 0
    of_copies = of_hits(np.repeat(right, 25), np.arange(1000) // 25)
    assert np.ravel(of_copies.interval()) == pytest.approx(
        np.ravel(of_hits(right, np.arange(40)).interval()), abs=0.005
    )
    perfect = of_hits(np.ones(1000, dtype=bool), np.arange(1000) // 100)
    (low,), (high,) = perfect.interval()
    assert perfect.score == 1 and low < 0.75 and high == 1 and perfect.standard_error > 0.05


def test_intervals_cover_the_truth():
    random, groups, covered = np.random.default_rng(0), np.arange(300) // 15, []
    for _ in range(300):
        share = of_hits(random.random(300) < random.beta(3, 1, 20)[groups], groups)
        truth = random.normal(size=300)
        predicted = truth + 0.5 * random.normal(size=20)[groups]
        r2, rmse = (of_held_out(name, truth, predicted, groups) for name in ("r2", "rmse"))
        reach = error_percentiles(random.uniform(-1, 1, 19), np.ones(19))[90 - 1]
        covered.append([holds(share, 0.75), holds(r2, 0.75), holds(rmse, 0.5), reach])
    assert np.mean(covered, axis=0) == pytest.approx([0.96, 0.95, 0.95, 0.9], abs=0.03)


def test_two_errors_cover_the_score_of_fitted_models_on_pure_noise():
    assert coverage(DESIGNS["5 folds of pure noise"], linear, range(400)) == pytest.approx([0.955, 0.955], abs=0.035)
