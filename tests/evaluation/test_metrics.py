from dataclasses import replace
from functools import partial

import numpy as np
import pytest
from scipy.special import softmax
from sklearn import metrics as peer

from kmpsvm_cli.evaluation.metrics import METRICS, Outcome

PEERS = {
    "accuracy": peer.accuracy_score,
    "balanced_accuracy": peer.balanced_accuracy_score,
    "macro_f1": partial(peer.f1_score, average="macro"),
    "mcc": peer.matthews_corrcoef,
    "rmse": peer.root_mean_squared_error,
    "mae": peer.mean_absolute_error,
    "r2": peer.r2_score,
}


def outcome(name, rows, classes, seed):
    """Three models, of which the last always says the same."""
    generator = np.random.default_rng(seed)
    if METRICS[name].numeric:
        truth = 100 + generator.standard_normal(rows)
        return Outcome(
            truth, np.column_stack([truth[:, None] + generator.normal(0, 0.5, (rows, 2)), np.full(rows, 99)])
        )
    truth = np.minimum(generator.geometric(0.5, rows), classes) - 1
    scores = np.round(np.eye(classes)[truth][:, None] + generator.standard_normal((rows, 3, classes)), 1)
    scores[:, 2] = 0
    return Outcome(truth, scores.argmax(axis=2), softmax(scores, axis=2))


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("name", PEERS)
@pytest.mark.parametrize(("rows", "classes"), [(60, 2), (60, 4), (7, 6), (2, 2)])
def test_metrics_equal_scikit_learns(name, rows, classes):
    given = outcome(name, rows, classes, 0)
    given.truth[:2] = [0, 1]
    wanted = [PEERS[name](given.truth, column) for column in given.predicted.T]
    np.testing.assert_allclose(METRICS[name].values(given), wanted, atol=1e-12)
    np.testing.assert_allclose(METRICS[name].row_scores(given).mean(axis=0), wanted, atol=1e-9)


@pytest.mark.parametrize("name", ["balanced_accuracy", "macro_f1", "mcc", "auc", "r2"])
def test_rows_that_are_all_alike_get_no_stand_in_value(name):
    perfect = Outcome(np.zeros(5, dtype=int), np.zeros((5, 1), dtype=int), np.tile([1.0, 0.0], (5, 1, 1)))
    assert np.isnan(METRICS[name].values(perfect)).all() and np.isnan(METRICS[name].row_scores(perfect)).all()


def test_a_fold_suits_a_metric_only_if_it_means_the_same_there():
    assert [name for name, metric in METRICS.items() if metric.suits(np.array([1]), 2)] == ["accuracy", "mae"]
    assert METRICS["macro_f1"].suits(np.array([0, 1]), 2) and not METRICS["macro_f1"].suits(np.array([0, 1]), 3)


@pytest.mark.parametrize("classes", [2, 4])
def test_auc_equals_scikit_learns_with_ties(classes):
    given = outcome("auc", 80, classes, 0)
    columns = given.scores[:, :, 1].T if classes == 2 else given.scores.swapaxes(0, 1)
    wanted = [peer.roc_auc_score(given.truth, scores, multi_class="ovr") for scores in columns]
    np.testing.assert_allclose(METRICS["auc"].values(given), wanted)
    assert np.isnan(METRICS["auc"].values(Outcome(given.truth, given.predicted))).all()


@pytest.mark.parametrize("name", METRICS)
def test_the_spread_of_row_scores_is_the_metrics_spread_over_fresh_samples(name):
    samples = [outcome(name, 300, 3, seed) for seed in range(200)]
    spread = np.std([METRICS[name].values(sample)[0] for sample in samples])
    stated = np.mean([METRICS[name].row_scores(sample)[:, 0].std() for sample in samples[:20]]) / np.sqrt(300)
    assert stated == pytest.approx(spread, rel=0.15)


def test_the_best_follows_the_direction_and_ties_go_to_the_first():
    assert METRICS["accuracy"].best(np.array([np.nan, 0.1, 0.3, 0.1 + 0.2])) == 2
    assert METRICS["rmse"].best(np.array([3e-15, 1e-15, 2e-15])) == 1


@pytest.mark.parametrize("name", METRICS)
def test_a_row_of_weight_three_counts_as_three_rows(name):
    given, times = outcome(name, 60, 3, 0), np.arange(60) % 3 + 1
    rows = np.repeat(np.arange(60), times)
    repeated = Outcome(given.truth[rows], given.predicted[rows], None if given.scores is None else given.scores[rows])
    weighted = replace(given, weights=times / 7)
    np.testing.assert_allclose(METRICS[name].values(weighted), METRICS[name].values(repeated), atol=1e-9)
    np.testing.assert_allclose(METRICS[name].row_scores(weighted)[rows], METRICS[name].row_scores(repeated), atol=1e-5)
