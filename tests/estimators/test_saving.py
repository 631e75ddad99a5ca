import io
import re

import numpy as np
import pandas as pd
import pytest
from samples import ROOT
from sklearn.datasets import load_iris
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, TunedThresholdClassifierCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, StandardScaler
from sklearn.svm import SVC

from kmpsvm_cli import (
    CompactKernelClassifier,
    CompactKernelRegressor,
    KMPClassifier,
    KMPRegressor,
    LqLSSVMClassifier,
    load_model,
    save_model,
)
from kmpsvm_cli.core.kernels import KERNELS

FLOWERS, NUMBERS = load_iris(return_X_y=True, as_frame=True)
FLOWERS, NUMBERS = FLOWERS[30:], NUMBERS[30:]  # The first class is the smallest, so the chain's order is not 0, 1, 2.
SPECIES = NUMBERS.map({0: "setosa", 1: "versicolor", 2: "virginica"}).rename("species")


@pytest.mark.parametrize(
    "estimator", [*(KMPClassifier(5, kernel=name) for name in KERNELS), CompactKernelClassifier(3), LqLSSVMClassifier()]
)
@pytest.mark.parametrize("first_row", [0, 20])
def test_predict_takes_a_saved_classifier(kmpsvm, estimator, first_row):
    save_model(estimator.fit(FLOWERS[first_row:], SPECIES[first_row:]), "model.json")
    FLOWERS.iloc[:, ::-1].assign(species=SPECIES).to_csv("rows.csv", index=False)
    printed = kmpsvm("predict", "model.json", "rows.csv")
    assert list(pd.read_csv(io.StringIO(printed.stdout))["prediction"]) == list(estimator.predict(FLOWERS))
    assert f"{estimator.score(FLOWERS, SPECIES):.4f}" in printed.stderr


@pytest.mark.parametrize("kernel", KERNELS)
def test_a_saved_regressor_predicts_as_it_did(kernel):
    X, y = FLOWERS.to_numpy()[:, :3], FLOWERS.to_numpy()[:, 3]
    estimator = KMPRegressor(5, "loo", kernel=kernel, gamma=np.float32(0.25), degree=np.int64(2)).fit(X, y)
    save_model(estimator, "model.json")
    np.testing.assert_allclose(load_model("model.json").predict(X), estimator.predict(X), atol=1e-9)


def test_a_chain_has_no_probabilities(refusal):
    save_model(KMPClassifier(5).fit(FLOWERS, SPECIES), "model.json")
    FLOWERS.to_csv("rows.csv", index=False)
    assert "no probabilities" in refusal("predict", "model.json", "rows.csv", "--probabilities")


def test_settings_changed_after_a_fit_do_not_touch_it():
    estimator = KMPClassifier(5).fit(FLOWERS, SPECIES)
    before = estimator.decision_function(FLOWERS)
    save_model(estimator.set_params(gamma=50.0, kernel="linear"), "model.json")
    np.testing.assert_array_equal(estimator.decision_function(FLOWERS), before)
    np.testing.assert_allclose(load_model("model.json").scores(FLOWERS), before)


@pytest.mark.parametrize(
    "estimator",
    [
        make_pipeline(StandardScaler(), KMPClassifier(5)),
        make_pipeline(StandardScaler(with_mean=False), "passthrough", KMPClassifier(5, kernel="polynomial")),
        make_pipeline(StandardScaler(with_std=False), LqLSSVMClassifier()),
        make_pipeline(StandardScaler(), GridSearchCV(KMPClassifier(5), {"gamma": [0.1, 9]}, cv=2)),
        GridSearchCV(make_pipeline(StandardScaler(), KMPClassifier(5)), {"kmpclassifier__gamma": [9, 0.1]}, cv=2),
    ],
)
def test_a_pipeline_or_search_is_saved_as_a_model_of_the_raw_rows(estimator):
    save_model(estimator.fit(FLOWERS, SPECIES), "model.json")
    model = load_model("model.json")
    assert (model.label, model.inputs, model.has_probabilities) == ("species", list(FLOWERS), False)
    np.testing.assert_allclose(model.scores(FLOWERS.iloc[:, ::-1]), estimator.decision_function(FLOWERS), atol=1e-7)


def test_a_scaler_joins_limits_bends_and_gaps():
    hidden = np.random.default_rng(0).standard_normal((400, 3))
    X = 50 + np.exp(2 * hidden)
    X[::9, 0] = np.nan
    pipeline = make_pipeline(StandardScaler(), CompactKernelRegressor(4)).fit(X[:200], hidden[:200].sum(axis=1))
    save_model(pipeline, "model.json")
    assert load_model("model.json").model.transform.bends
    np.testing.assert_allclose(load_model("model.json").predict(X), pipeline.predict(X), atol=1e-8)


@pytest.mark.parametrize(
    "estimator, error, cause",
    [
        (SVC(), TypeError, "not a SVC"),
        (make_pipeline(MinMaxScaler(), KMPClassifier(2)), TypeError, "not with a MinMaxScaler"),
        (GridSearchCV(KMPClassifier(2), {"gamma": [1]}, cv=2, refit=False), ValueError, "refit=True"),
    ],
)
def test_what_a_model_file_cannot_hold_is_refused(estimator, error, cause):
    with pytest.raises(error, match=cause):
        save_model(estimator.fit(FLOWERS, SPECIES), "model.json")
    with pytest.raises(NotFittedError):
        save_model(KMPClassifier(), "model.json")


def test_bad_parameters_and_weights_are_refused_without_private_imports():
    with pytest.raises(ValueError, match="'gamma' parameter"):
        KMPClassifier(gamma=0).fit(FLOWERS, SPECIES)
    with pytest.raises(ValueError, match="negative"):
        CompactKernelClassifier().fit([[0], [1]], [0, 1], sample_weight=[1, -1])
    sources = [file.read_text("utf-8") for file in (ROOT / "kmpsvm_cli" / "estimators").glob("*.py")]
    assert not re.search(r"from sklearn\S*\._|from sklearn.* import (.*, )?_", "\n".join(sources))


@pytest.mark.parametrize("estimator", [KMPClassifier(4), CompactKernelClassifier(2)], ids=["kmp", "compact"])
@pytest.mark.parametrize("names", [[0, 1], [7, 3]])
def test_a_table_whose_columns_are_integers_is_predicted_after_loading(estimator, names):
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(40, 2)), columns=names)
    labels = np.where(table[names[0]] > 0, "up", "down")
    save_model(estimator.fit(table, labels), "m.json")
    assert list(load_model("m.json").predict(table)) == list(estimator.predict(table))


def test_a_tuned_threshold_is_not_dropped_in_silence():
    X = np.random.default_rng(0).normal(size=(40, 2))
    tuned = TunedThresholdClassifierCV(KMPClassifier(4), cv=2).fit(X, X[:, 0] > 0)
    with pytest.raises(TypeError, match=r"save its `estimator_`.*--threshold"):
        save_model(tuned, "m.json")
