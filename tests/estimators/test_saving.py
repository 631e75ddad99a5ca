import inspect
import io

import numpy as np
import pandas as pd
import pytest
from samples import ROOT
from sklearn.datasets import load_iris
from sklearn.exceptions import NotFittedError

from kmpsvm_cli import CompactKernelClassifier, KMPClassifier, KMPRegressor, LqLSSVMClassifier, load_model, save_model
from kmpsvm_cli.core.kernels import KERNELS
from kmpsvm_cli.estimators import sklearn_private

FLOWERS, NUMBERS = load_iris(return_X_y=True, as_frame=True)
FLOWERS, NUMBERS = FLOWERS[30:], NUMBERS[30:]  # The first class is the smallest, so the chain's order is not 0, 1, 2.
SPECIES = NUMBERS.map({0: "setosa", 1: "versicolor", 2: "virginica"}).rename("species")


@pytest.mark.parametrize(
    "estimator", [*(KMPClassifier(5, kernel=name) for name in KERNELS), CompactKernelClassifier(3)]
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


def test_only_a_fitted_kernel_estimator_is_saved():
    with pytest.raises(NotFittedError):
        save_model(KMPClassifier(), "model.json")
    with pytest.raises(TypeError, match="kernel estimators"):
        save_model(LqLSSVMClassifier(), "model.json")


def test_scikit_learns_private_names_are_as_we_use_them():
    assert "ensure_non_negative" in inspect.signature(sklearn_private._check_sample_weight).parameters
    with pytest.raises(ValueError, match="'gamma' parameter"):
        KMPClassifier(gamma=0).fit([[0], [1]], [0, 1])
    with pytest.raises(ValueError, match="Negative"):
        sklearn_private.checked_weights([1, -1], np.ones((2, 1)))
    users = [file.name for file in (ROOT / "kmpsvm_cli").rglob("*.py") if "sklearn.utils._" in file.read_text("utf-8")]
    assert users == ["sklearn_private.py"]
