import pickle
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from samples import labelled, noisy_rings, plain_kernel
from sklearn.datasets import make_blobs
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

import kmpsvm_cli
from kmpsvm_cli import CompactKernelClassifier, CompactKernelRegressor, KMPClassifier, KMPRegressor, LqLSSVMClassifier


def folds_differ(estimator):
    reason = "repeated rows fall into other folds than a weighted row does"
    return {"check_sample_weight_equivalence_on_dense_data": reason} if "Compact" in type(estimator).__name__ else {}


@parametrize_with_checks(
    [
        KMPClassifier(),
        KMPClassifier(criterion="loo", bias="constrained"),
        KMPClassifier(kernel="laplacian", multiclass="shared"),
        KMPRegressor(),
        KMPRegressor(criterion="loo", gamma=0.02),
        KMPRegressor(kernel="linear"),
        CompactKernelClassifier(3),
        CompactKernelRegressor(3),
        LqLSSVMClassifier(),
    ],
    expected_failed_checks=folds_differ,
)
def test_scikit_learns_checks(estimator, check):
    check(estimator)


def test_the_public_names_are_the_promised_ones():
    promised = {"KMPClassifier", "CompactKernelClassifier", "LqLSSVMClassifier", "load_model", "Method", "KernelPath"}
    assert {getattr(kmpsvm_cli, name).__name__ for name in kmpsvm_cli.__all__} == promised | {
        "SharingOptions",
        "KMPRegressor",
        "LSSVMClassifier",
        "LSSVMRegressor",
        "SparseLSSVMClassifier",
        "SparseLSSVMRegressor",
        "CompactKernelRegressor",
        "KernelOptions",
        "save_model",
        "run_experiment",
        "load_results",
        "load_dataset",
    }


def test_kmp_is_least_squares_on_its_support():
    (X, y), (X_new, _) = noisy_rings(90), noisy_rings(20, seed=1)
    model = KMPClassifier(8, bias="free").fit(X, np.where(y > 0, "outer", "inner"))
    design, new = (
        np.pad(plain_kernel(Z, X[model.support_], 0.5), ((0, 0), (0, 1)), constant_values=1) for Z in (X, X_new)
    )
    np.testing.assert_allclose(model.decision_function(X_new), new @ np.linalg.lstsq(design, y)[0], atol=1e-8)
    assert list(KMPClassifier(3, bias="free").fit(X, y).support_) == list(model.support_[:3])


def test_shared_vectors_give_least_squares_for_each_class():
    X, y = make_blobs(90, centers=4, random_state=0)
    model = KMPClassifier(6, bias="free", multiclass="shared").fit(X, y)
    design = np.column_stack([plain_kernel(X, X[model.support_], 0.5), np.ones(90)])
    solution = np.linalg.lstsq(design, 2 * np.eye(4)[y] - 1)[0]
    np.testing.assert_allclose(np.vstack([model.dual_coef_.T, model.intercept_]), solution, atol=1e-9)
    np.testing.assert_allclose(model.decision_function(X), design @ solution, atol=1e-9)
    assert list(model.predict(X)) == list((design @ solution).argmax(axis=1))


def test_kmp_refuses_a_kernel_that_cannot_fit():
    with pytest.raises(MemoryError, match="candidates"):
        KMPClassifier().fit(*noisy_rings(2_000_000))


@pytest.mark.parametrize("model", [KMPClassifier(30), CompactKernelClassifier(30)], ids=["kmp", "compact"])
def test_prediction_works_in_blocks(model):
    model.fit(*noisy_rings(60))
    X, _ = noisy_rings(500_000)
    tracemalloc.start()
    predicted = model.predict(X)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8 * 30 * len(X) / 2 and np.array_equal(predicted[-50:], model.predict(X[-50:]))


def test_lq_selects_named_features_in_a_pipeline():
    X, y = labelled("lin60x20_train")
    pipeline = make_pipeline(LqLSSVMClassifier(rho=128), LogisticRegression()).fit(pd.DataFrame(X).add_prefix("x"), y)
    assert list(pipeline[0].get_feature_names_out()) == ["x0", "x3", "x7"]
    assert (pipeline[0].stop_reason_, pipeline[1].n_features_in_) == ("converged", 3)


def test_lq_warns_if_it_does_not_converge():
    with pytest.warns(ConvergenceWarning):
        model = LqLSSVMClassifier(max_iter=2).fit(*labelled("lin60x20_train"))
    assert (model.stop_reason_, model.n_iter_) == ("round limit reached", 2)


def test_compact_beats_greedy_selection_at_one_size():
    (X, y), test = noisy_rings(300, n_features=6), noisy_rings(3000, 1, n_features=6)
    greedy = max(KMPClassifier(2, bias="free", gamma=2.0**k).fit(X, y).score(*test) for k in range(-6, 2))
    assert CompactKernelClassifier(2).fit(X, y).score(*test) > greedy + 0.05


def test_compact_takes_a_small_size_where_one_is_enough():
    X, y = make_blobs(300, centers=[[0, 0], [4, 4], [0, 4], [4, 0]], cluster_std=0.7, random_state=0)
    assert CompactKernelClassifier().fit(X, y < 2).n_vectors_ in (2, 4)


def test_compact_shares_its_budget_among_classes():
    X, y = make_blobs(300, centers=8 * np.eye(5), n_features=5, random_state=0)
    model = CompactKernelClassifier(4).fit(X, y)
    assert model.n_vectors_ == 4 and model.score(X, y) > 0.98


def test_compact_is_deterministic_and_blind_to_units():
    X, y = noisy_rings(120)
    model, moved = CompactKernelClassifier(3).fit(X, y), 500 + X * [0.001, 30]
    assert pickle.dumps(CompactKernelClassifier(3).fit(X, y)) == pickle.dumps(model)
    np.testing.assert_allclose(
        CompactKernelClassifier(3).fit(moved, y).predict_proba(moved), model.predict_proba(X), atol=1e-6
    )


def overlapping(rows, share, seed):
    """Two unit Gaussians, with the true probability of the second."""
    generator = np.random.default_rng(seed)
    y = generator.random(rows) < share
    X = generator.standard_normal((rows, 2)) + np.outer(y, [2, 0])
    return X, y, 1 / (1 + (1 - share) / share * np.exp(2 - 2 * X[:, 0]))


@pytest.mark.parametrize("share", [0.5, 0.1])
def test_compact_probabilities_are_near_the_true_ones(share):
    X, _, truth = overlapping(3000, share, 1)
    model = CompactKernelClassifier(2).fit(*overlapping(1500, share, 0)[:2])
    assert np.abs(model.predict_proba(X)[:, 1] - truth).mean() < 0.03


def test_compact_weights_move_the_boundary():
    (X, y, _), rare = overlapping(600, 0.1, 0), overlapping(2000, 1 - 1e-9, 1)[0]
    plain, balanced = (CompactKernelClassifier(2, class_weight=kind).fit(X, y) for kind in (None, "balanced"))
    assert plain.predict(rare).mean() < 0.65 and balanced.predict(rare).mean() > 0.75
    by_class = CompactKernelClassifier(2, class_weight={False: 1, True: 9}).fit(X, y)
    by_row = CompactKernelClassifier(2).fit(X, y, sample_weight=np.where(y, 9, 1))
    np.testing.assert_allclose(by_class.predict_proba(X), by_row.predict_proba(X))


def test_compact_ignores_rows_of_no_weight():
    X, y = noisy_rings(100)
    weighted = CompactKernelClassifier(2).fit(X, y, sample_weight=np.arange(100) < 70)
    np.testing.assert_allclose(
        weighted.predict_proba(X), CompactKernelClassifier(2).fit(X[:70], y[:70]).predict_proba(X)
    )


@pytest.mark.parametrize("seed", range(8))
def test_compact_predicts_its_most_probable_class_on_tiny_lopsided_data(seed):
    generator = np.random.default_rng(seed)
    y = np.append([1, 2][: 1 + seed % 2], generator.choice(2, 1 + 3 * seed, p=[0.9, 0.1]))
    y[-1] = 0
    model, X = CompactKernelClassifier(2).fit(generator.standard_normal((len(y), 2)), y), 3 * noisy_rings(200)[0]
    np.testing.assert_allclose(model.predict_proba(X).sum(axis=1), 1)
    assert np.array_equal(model.predict(X), model.classes_[model.predict_proba(X).argmax(axis=1)])
