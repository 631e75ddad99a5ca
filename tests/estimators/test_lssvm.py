from itertools import product

import numpy as np
import pytest
from export.programs import PREDICT, VALUE, ask
from samples import noisy_rings, plain_kernel
from sklearn.utils.estimator_checks import parametrize_with_checks

from kmpsvm_cli import (
    CompactKernelClassifier,
    KMPClassifier,
    LSSVMClassifier,
    LSSVMRegressor,
    SparseLSSVMClassifier,
    SparseLSSVMRegressor,
    load_model,
    save_model,
)
from kmpsvm_cli.core import memory
from kmpsvm_cli.evaluation.holdout import Holdout
from kmpsvm_cli.methods.fitted import EncodedRows, fit_model
from kmpsvm_cli.methods.method import Request
from kmpsvm_cli.methods.registry import METHODS

X, SIGNS = noisy_rings(70, n_features=3)
X_NEW = noisy_rings(30, 1, n_features=3)[0]
TARGETS = {
    "two classes": (SIGNS > 0).astype(int),
    "four classes": np.digitize(X[:, 0], [-0.8, -0.3, 0.7]),
    "numeric": 5 + np.sin(X[:, 0]) * X[:, 1],
}
SIZED = [name for name, method in METHODS.items() if method.sized and not method.tunes_itself]


@parametrize_with_checks(
    [LSSVMClassifier(0.5), LSSVMRegressor(C=4), SparseLSSVMClassifier(), SparseLSSVMRegressor("fvs-lssvm", gamma=0.02)]
)
def test_scikit_learns_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("name", SIZED)
@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize(("multiclass", "size"), [("chain", 2), ("chain", 10), ("shared", 10)])
def test_a_sparse_estimator_is_the_experiments_model_and_survives_saving(name, target, multiclass, size):
    y, numeric, options = TARGETS[target], target == "numeric", {"multiclass": multiclass}
    estimator = (SparseLSSVMRegressor if numeric else SparseLSSVMClassifier)(name, size, 0.25, 8, options)
    if numeric and name == "spsvm":
        with pytest.raises(ValueError, match="spsvm does not suit `task: regress`; it can only classify"):
            estimator.fit(X, y)
        return
    request = Request((size,), {"log2_lambda": -2, "log2_C": 3}, dict(METHODS[name].options(**options)), 0, numeric)
    fitted = fit_model(METHODS[name], EncodedRows(X, y, Holdout.of_rows(70)), request)
    wanted = fitted.outcome(EncodedRows(X_NEW, y[:30], Holdout.of_rows(30))).predicted[:, 0]
    np.testing.assert_allclose(estimator.fit(X, y).predict(X_NEW), wanted, atol=1e-9)
    assert fitted.n_used[0] <= len(set(estimator.support_)) == len(estimator.support_) <= size
    np.testing.assert_array_equal(estimator.support_vectors_, X[estimator.support_])
    save_model(estimator, "model.json")
    np.testing.assert_allclose(load_model("model.json").predict(X_NEW).astype(float), wanted, atol=1e-9)


def test_support_is_in_the_order_of_selection():
    pursuit = SparseLSSVMClassifier("kmp-sse", 9, options={"bias": "free"}).fit(X, SIGNS)
    assert list(pursuit.support_) == list(KMPClassifier(9, bias="free").fit(X, SIGNS).support_)
    for name in "p-lssvm", "spsvm", "nystroem", "pruned-lssvm", "fsa-lssvm", "fvs-lssvm":
        few, many = (SparseLSSVMClassifier(name, size, 0.01).fit(X, SIGNS).support_ for size in (3, 30))
        assert list(few) == list(many[:3]), name


def test_vectors_that_move_are_no_training_rows():
    estimator = SparseLSSVMClassifier("kmp-compact", 3).fit(X, SIGNS)
    assert (len(estimator.support_), len(estimator.support_vectors_)) == (0, 3)
    assert estimator.score(X, SIGNS) > 0.85
    save_model(estimator, "model.json")
    assert list(load_model("model.json").predict(X_NEW).astype(float)) == list(estimator.predict(X_NEW))


def plain_lssvm(X, y, gamma, C, X_new):
    system = np.pad(plain_kernel(X, X, gamma) + np.eye(len(X)) / C, (0, 1), constant_values=1.0)
    system[-1, -1] = 0
    *weights, bias = np.linalg.solve(system, np.append(y, 0))
    return plain_kernel(X_new, X, gamma) @ weights + bias


@pytest.mark.parametrize("numeric", [False, True])
@pytest.mark.parametrize(("gamma", "C"), [(None, None), (0.3, None), (None, 3.0), (0.3, 3.0)])
def test_tuning_takes_the_cell_that_literal_refits_do(numeric, gamma, C):
    rows, y, powers = X[:16], (TARGETS["numeric"] if numeric else SIGNS)[:16], 2.0 ** np.arange(-10, 11)

    def rank(cell):
        refits = [plain_lssvm(np.delete(rows, i, 0), np.delete(y, i), *cell, rows[[i]])[0] for i in range(16)]
        return 0 if numeric else np.sum(y * refits <= 0), np.sum((y - refits) ** 2)

    best = min(product([gamma] if gamma else powers, [C] if C else powers), key=rank)
    estimator = (LSSVMRegressor if numeric else LSSVMClassifier)(gamma, C).fit(rows, y)
    assert (estimator.gamma_, estimator.C_) == best
    outputs = estimator.predict(X_NEW) if numeric else estimator.decision_function(X_NEW)
    np.testing.assert_allclose(outputs, plain_lssvm(rows, y, *best, X_NEW), atol=1e-8)


@pytest.mark.parametrize("kernel", ["gaussian", "laplacian", "polynomial", "linear"])
def test_a_tuned_chain_keeps_each_row_once(kernel):
    estimator = LSSVMClassifier(kernel=kernel).fit(np.vstack([X, X[:5]]), np.resize(TARGETS["four classes"], 75))
    assert list(estimator.support_) == list(range(70))
    assert estimator.score(X, TARGETS["four classes"]) > 1.5 * np.bincount(TARGETS["four classes"]).max() / 70


@pytest.mark.parametrize(
    ("estimator", "target"),
    [
        (LSSVMClassifier(), "four classes"),
        (LSSVMRegressor(), "numeric"),
        (SparseLSSVMClassifier("fvs-lssvm", 8), "four classes"),
        (SparseLSSVMClassifier("spsvm", 2), "four classes"),
        (SparseLSSVMRegressor("l0-lssvm", 8), "numeric"),
        (SparseLSSVMRegressor("l0-lssvm", 8, C=1e-6), "numeric"),  # No vector survives.
    ],
)
def test_the_exported_c_predicts_alike(kmpsvm, estimator, target):
    save_model(estimator.fit(X, TARGETS[target]), "model.json")
    kmpsvm("export", "model.json", "-o", "model.h")
    found = ask(X_NEW, VALUE if target == "numeric" else PREDICT)[:, 0]
    np.testing.assert_allclose(found, estimator.predict(X_NEW), atol=1e-3)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"method": "fvs-lsvm"}, "unknown method 'fvs-lsvm'; did you mean 'fvs-lssvm'"),
        ({"method": "svm"}, "svm has no size; the choices are: kmp-sse"),
        ({"options": {"treshold": 1}}, "options: unknown key 'treshold'; did you mean 'threshold'"),
        ({"options": {"degree": 2}}, "options: the gaussian kernel has no degree"),
        ({"method": "pruned-lssvm", "options": {"criterion": "loo"}}, "options.criterion: .*'weight'"),
        ({"n_vectors": 0}, "'n_vectors' parameter of SparseLSSVMClassifier must be a whole number from 1"),
    ],
)
def test_mistakes_are_named(settings, message):
    with pytest.raises(ValueError, match=message):
        SparseLSSVMClassifier(**settings).fit(X, SIGNS)


@pytest.mark.parametrize("estimator", [LSSVMClassifier(), SparseLSSVMClassifier("pruned-lssvm")])
def test_a_fit_that_would_not_fit_in_memory_is_refused(estimator, monkeypatch):
    monkeypatch.setattr(memory, "available_bytes", lambda: 1000)
    with pytest.raises(MemoryError, match="fitting on 70 rows needs"):
        estimator.fit(X, SIGNS)


@pytest.mark.parametrize("kind", [LSSVMClassifier, LSSVMRegressor])
def test_copies_of_the_rows_do_not_change_what_tuning_chooses(kind):
    once, thrice = kind().fit(X, SIGNS), kind().fit(np.tile(X, (3, 1)), np.tile(SIGNS, 3))
    assert (thrice.gamma_, thrice.C_) == (once.gamma_, once.C_)


def test_a_method_that_tunes_itself_keeps_copies_together():
    rows, signs = np.tile(X, (3, 1)), np.tile(SIGNS, 3)
    sparse, compact = SparseLSSVMClassifier("kmp-compact", 4), CompactKernelClassifier(4)
    np.testing.assert_allclose(*(each.fit(rows, signs).decision_function(X_NEW) for each in (sparse, compact)))
