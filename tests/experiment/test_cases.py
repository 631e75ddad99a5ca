"""Experiments whose right result is known, from tests/cases/runs."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from projects import case, make_plan, table, write_config, write_rings
from sklearn.datasets import load_iris
from sklearn.linear_model import LinearRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import LeaveOneOut, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC


@pytest.fixture
def summary(kmpsvm):
    def run(name, *arguments):
        kmpsvm("run", case(name), *arguments)
        return table("summary", "results/case").set_index("method")

    return run


@pytest.mark.parametrize("name", ["copied-rows", "ordered-log"])
def test_noise_is_not_learnt_from_copies_or_neighbours(summary, name):
    assert summary(name)["mean_accuracy"].max() < 0.6
    assert table("grid", "results/case")["score"].max() < 0.7


def test_the_scheme_can_be_overruled(summary):
    assert summary("copied-rows", "--set", "split.scheme=rows").loc["lssvm", "mean_accuracy"] > 0.9


def test_testing_on_the_training_rows_stops(refusal):
    assert "test rows are also training rows" in refusal("run", case("tested-on-training-rows"))


def test_a_few_shared_rows_are_counted(kmpsvm):
    training, test = pd.read_csv(write_rings("train.csv")), pd.read_csv(write_rings("test.csv", seed=1))
    pd.concat([test, training[:3]]).to_csv("test.csv", index=False)
    result = kmpsvm("run", write_config(dataset={"path": "train.csv", "test": "test.csv"}, split={}))
    assert "3 of the 83 test rows have a copy among the training rows" in result.stderr


def test_a_column_that_varies_only_by_rounding_changes_nothing(kmpsvm):
    kmpsvm("run", case("nearly-constant-columns"))
    near, plain = (table("summary", next(Path("results").rglob(name)))["mean_accuracy"] for name in ("near", "plain"))
    assert near.tolist() == plain.tolist() == pytest.approx([0.887, 0.900], abs=1e-3)


def test_folds_that_lack_the_rare_class_get_no_stand_in(summary):
    found = summary("rare-class-folds")
    assert (found[["mean_auc", "mean_mcc", "mean_balanced_accuracy", "mean_macro_f1"]] == 1).all(axis=None)


def test_leave_one_out_errors_are_taken_over_all_rows(summary):
    data = pd.read_csv(case("leave-one-out-rmse").with_name("loo.csv"))
    X, y = data.iloc[:, :-1], data.iloc[:, -1]
    squares = (cross_val_predict(LinearRegression(), X, y, cv=LeaveOneOut()) - y) ** 2
    found = summary("leave-one-out-rmse").loc["ols"]
    assert found["mean_rmse"] == pytest.approx(np.sqrt(squares.mean())) == pytest.approx(1.288, abs=1e-3)
    assert found["mean_r2"] == pytest.approx(1 - squares.mean() / y.var(ddof=0))


def test_a_class_weight_goes_to_the_users_label(summary):
    assert summary("class-weight").loc["weighted", "mean_balanced_accuracy"] == pytest.approx(0.804, abs=1e-3)


def test_a_class_weight_may_name_a_word_but_not_an_unknown_class(kmpsvm, refusal):
    def config(weights):
        method = {"method": "sklearn.dummy:DummyClassifier"} if weights is None else {"class_weight": weights}
        methods = {"lr": {"method": "sklearn.linear_model:LogisticRegression"} | method}
        return write_config(dataset={"path": write_rings()}, grid=None, methods=methods, metrics=["balanced_accuracy"])

    kmpsvm("run", config({"in": 1e6}))
    assert (table("sweep")["balanced_accuracy"] == 0.5).all()
    assert "the data has no class 'inn'" in refusal("run", config({"inn": 2}))


def test_scores_for_pairs_of_classes_are_not_taken_for_the_classes(summary):
    plan, (X, y), areas = make_plan(case("pair-scores")), load_iris(return_X_y=True), []
    for realization in range(3):
        training, test = plan.splitter.rows(plan.dataset, realization)
        peer = make_pipeline(StandardScaler(), SVC()).fit(X[training], y[training])
        areas.append(roc_auc_score(np.eye(3)[y[test]], peer.decision_function(X[test])))
    assert np.mean(areas) > 0.99
    assert summary("pair-scores")["mean_auc"].tolist() == pytest.approx([np.mean(areas)] * 2, abs=1e-9)


def test_one_against_one_with_two_classes_has_an_auc(summary):
    assert summary("two-class-ovo-auc")["mean_auc"].tolist() == pytest.approx([0.795, 0.795], abs=1e-3)


def test_a_cell_that_fails_is_passed_over(summary):
    assert set(summary("grid-cell-fails").index) == {"knn", "lr"}
    failures = table("failures", "results/case")
    assert set(failures["n_neighbors"]) == {25} and set(failures["method"]) == {"knn"}
    assert set(table("parameters", "results/case")["n_neighbors"].dropna()) <= {1, 5}


def test_a_column_that_gives_a_named_label_away_is_named(kmpsvm):
    rows = pd.read_csv(write_rings())
    rows.assign(code=(rows["label"] == "in") * 7).to_csv("rings.csv", index=False)
    stderr = kmpsvm("run", write_config(dataset={"path": "rings.csv", "target": "label"})).stderr
    assert "warning: small: 'code' alone gives the label 'label' away" in stderr and "dataset.ignore" in stderr
