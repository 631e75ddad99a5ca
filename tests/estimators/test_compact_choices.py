"""What kmp-compact chooses for itself: inputs, size, scaling and how much to trust the data."""

import pickle

import numpy as np
import pytest
from sklearn.datasets import make_blobs, make_friedman1
from sklearn.metrics import r2_score
from sklearn.model_selection import GridSearchCV
from sklearn.svm import SVR
from threadpoolctl import threadpool_limits

from kmpsvm_cli import CompactKernelClassifier, CompactKernelRegressor
from kmpsvm_cli.core.problem import Regression
from kmpsvm_cli.methods.method import Request
from kmpsvm_cli.methods.registry import METHODS
from kmpsvm_cli.solvers.compact.fit import fit_compact


@pytest.fixture(scope="module")
def friedman():
    """Five of the 50 features matter."""
    X, y = make_friedman1(1500, 50, noise=1.0, random_state=1)
    return CompactKernelRegressor().fit(X[:500], y[:500]), X[500:], y[500:]


def test_useless_features_are_dropped_at_no_cost(friedman):
    model, X, y = friedman
    assert len(model.unused_features_) >= 40 and model.unused_features_.min() >= 5
    assert model.score(X, y) > 0.93  # The noise allows 0.96.


def test_only_unused_features_may_hold_anything(friedman):
    model, X, _ = friedman
    spoilt = X[:3].copy()
    spoilt[:, model.unused_features_] = [[np.nan], [np.inf], [1e300]]
    np.testing.assert_array_equal(model.predict(spoilt), model.predict(X[:3]))
    spoilt[0, 0] = np.inf
    with pytest.raises(ValueError, match="infinite"):
        model.predict(spoilt)


@pytest.mark.parametrize("unit", [1e-170, 1e3, 1e170])
def test_predictions_are_in_the_targets_units(unit):
    X, y = make_friedman1(80, 5, random_state=0)
    plain, moved = (CompactKernelRegressor(2).fit(X, target).predict(X) for target in (y, unit * (y + 100)))
    np.testing.assert_allclose(moved / unit - 100, plain, atol=1e-6)


def test_two_absurd_targets_do_no_harm():
    X, y = make_friedman1(100, 5, random_state=0)
    spoilt = CompactKernelRegressor(2).fit(X, np.append(y[:98], [65535, -9999]))
    np.testing.assert_allclose(spoilt.predict(X), CompactKernelRegressor(2).fit(X[:98], y[:98]).predict(X))


def small_noisy_table(seed, features, noise):
    """2,300 rows of correlated features. `noise` draws from a generator, and is added to a signal of variance 1."""
    random = np.random.default_rng(seed)
    X = random.normal(size=(2300, features)) @ (np.eye(features) + 0.4 * random.normal(size=(features, features)))
    X /= X.std(axis=0)
    signal = X @ random.normal(size=features) / features**0.5 + np.sin(1.5 * X[:, 0]) + np.tanh(X[:, 1]) * X[:, 2] / 2
    return X, signal / signal.std() + noise(random)


@pytest.mark.parametrize(
    ("features", "noise", "lead"),
    [
        pytest.param(6, lambda random: 0.37 * random.lognormal(size=2300), 0.0, id="skewed noise"),
        pytest.param(15, lambda random: 0.7 * random.normal(size=2300), 0.068, id="many features"),
    ],
)
def test_a_small_noisy_table_is_fitted_better_than_by_a_tuned_svr(features, noise, lead):
    svr = GridSearchCV(SVR(), {"C": [1, 10], "gamma": np.array([1 / 16, 1 / 4, 1]) / features}, cv=3)
    scores = []
    for seed in range(5):
        X, y = small_noisy_table(seed, features, noise)
        scores.append(
            [model.fit(X[:300], y[:300]).score(X[300:], y[300:]) for model in (CompactKernelRegressor(), svr)]
        )
    ours, theirs = np.mean(scores, axis=0)
    assert ours > theirs + lead  # One least-squares model, with no teacher, leads by -0.01 and 0.06.


def test_a_robust_loss_still_predicts_the_mean():
    X, y = small_noisy_table(0, 3, lambda random: random.lognormal(size=2300))  # Its median is 0.65 below its mean.
    predicted = CompactKernelRegressor(4).fit(X[:400], y[:400]).predict(X[:400])
    assert predicted.mean() == pytest.approx(y[:400].mean(), abs=0.05)


@pytest.mark.parametrize("numeric", [False, True])
def test_the_model_at_one_size_does_not_depend_on_the_other_sizes(numeric):
    X, y = make_friedman1(80, 5, noise=2.0, random_state=0)
    labels = y if numeric else (y > np.median(y)).astype(int)
    alone, among = (
        METHODS["kmp-compact"].fit(X, labels, Request(sizes, {}, {}, seed=0, numeric=numeric))
        for sizes in ((3,), (2, 3, 5))
    )
    np.testing.assert_array_equal(alone.models[0].outputs(X), among.models[1].outputs(X))


def test_a_constant_target_is_predicted():
    X = np.random.default_rng(0).random((40, 2))
    np.testing.assert_allclose(CompactKernelRegressor().fit(X, np.full(40, 0.1)).predict(X + 1), 0.1)


def test_the_cap_counts_inputs_and_keeps_each_whole():
    random = np.random.default_rng(0)
    numbers, category = random.standard_normal((200, 3)), random.integers(3, size=200)
    X = np.hstack([numbers, np.eye(3)[category]])
    y = numbers @ [0.3, 2.0, 0.5] + 5 * (category == 1)
    model = fit_compact(X, y, Regression(), size=4, max_inputs=2, input_of=np.array([0, 1, 2, 3, 3, 3])).model
    assert list(model.transform.used) == [1, 3, 4, 5]


def test_the_size_curve_rises_to_the_chosen_size():
    X = np.random.default_rng(0).uniform(-1, 1, (400, 1))
    y = np.sin(9 * X[:, 0]) + np.random.default_rng(1).normal(0, 0.2, 400)
    model = CompactKernelRegressor(None).fit(X, y)
    scores = model.size_scores_
    assert list(scores)[:5] == [1, 2, 4, 8, 16] and model.n_vectors_ in (4, 8)
    assert scores[1] < 0.5 and scores[model.n_vectors_] == pytest.approx(0.93, abs=0.03)


@pytest.mark.parametrize(("fewest", "smallest"), [(3, 4), (16, 16), (20, 20)])
def test_no_size_under_the_fewest_is_tried(fewest, smallest):
    X, y = make_friedman1(60, 5, random_state=0)
    fit = fit_compact(X, y, Regression(), fewest=fewest)
    assert fit.curve[0].size == smallest <= len(fit.model.centres)


@pytest.mark.parametrize("seed", range(2))
def test_noise_gives_a_model_near_guessing(seed):
    X = np.random.default_rng(seed).standard_normal((1200, 9))
    X, y = X[:, 1:], X[:, 0]
    assert r2_score(y[200:], CompactKernelRegressor().fit(X[:200], y[:200]).predict(X[200:])) > -0.08
    chances = CompactKernelClassifier(16).fit(X[:200], y[:200] > 0).predict_proba(X[200:])
    assert np.abs(chances - 0.5).mean() < 0.1


@pytest.mark.parametrize("jitter", [0.0, 0.01])
def test_groups_and_copies_do_not_make_noise_look_learnable(jitter):
    random = np.random.default_rng(0)
    groups = np.repeat(np.arange(60), 4)
    X = random.standard_normal((60, 6))[groups] + jitter * random.standard_normal((240, 6))
    model = CompactKernelClassifier(16).fit(X, groups % 2, groups=groups if jitter else None)
    assert model.size_scores_[16] < 0.7


def test_skewed_features_are_evened_out_unless_that_is_forbidden():
    hidden = np.random.default_rng(0).standard_normal((1300, 3))
    X, y = np.exp(2 * hidden), hidden.sum(axis=1)
    bent, plain = (CompactKernelRegressor(4, quantiles=allowed).fit(X[:300], y[:300]) for allowed in (True, False))
    assert bent._model.transform.bends and not plain._model.transform.bends
    assert bent.score(X[300:], y[300:]) > plain.score(X[300:], y[300:]) + 0.02


def test_ten_classes_are_learnt_alike_on_any_number_of_threads():
    X, y = make_blobs(1800, 60, centers=10, cluster_std=14.0, random_state=0)
    models = []
    for threads in (1, 2):
        with threadpool_limits(threads):
            models.append(CompactKernelClassifier(12).fit(X[::3], y[::3]))
    assert pickle.dumps(models[0]) == pickle.dumps(models[1])
    assert models[0].score(X[1::3], y[1::3]) > 0.85
