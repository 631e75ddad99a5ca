"""What `predict` adds to its labels, with stored models."""

import io
import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from projects import CASES
from samples import ROOT
from sklearn.metrics import confusion_matrix, precision_score, recall_score

from kmpsvm_cli import KMPClassifier, KMPRegressor, save_model

PUMPS = ROOT / "examples" / "pumps.csv"
MODEL = ROOT / "tests" / "formats" / "model-2" / "model.json"


def predicted(kmpsvm, data, *options):
    result = kmpsvm("predict", MODEL, data, "--json", "report.json", *options)
    return pd.read_csv(io.StringIO(result.stdout)), json.loads(Path("report.json").read_text()), result.stderr


def test_the_scores_are_scikit_learns_even_with_dotted_and_unknown_labels(kmpsvm):
    rows, classes = pd.read_csv(PUMPS), ["ok", "service"]
    rows.loc[:9, "status"] = "scrapped"
    rows.assign(status=rows["status"] + ".").to_csv("dotted.csv", index=False)
    table, report, printed = predicted(kmpsvm, "dotted.csv", "--no-unfamiliar")
    pair = rows["status"], table["prediction"]
    assert list(table) == ["prediction"] and f"accuracy: {np.mean(pair[0] == pair[1]):.4f}" in printed
    assert report["confusion"] == confusion_matrix(*pair, labels=classes).tolist()
    for key, score in (("recall", recall_score), ("precision", precision_score)):
        assert list(report[key].values()) == pytest.approx(score(*pair, labels=classes, average=None))
        assert f"{report[key]['ok']:.3f}" in printed


@pytest.mark.parametrize("options, positive", [([], "service"), (["--positive", "ok"], "ok")])
def test_a_threshold_decides_by_the_positive_classs_probability(kmpsvm, options, positive):
    table, _, _ = predicted(kmpsvm, PUMPS, "--probabilities", "--threshold", 0.1, *options)
    assert (table["prediction"] == positive).equals(table[f"probability_{positive}"] >= 0.1)
    assert table[f"probability_{positive}"].between(0.1, 0.5).any()


def test_far_rows_and_new_categories_are_counted_and_marked(kmpsvm):
    rows = pd.read_csv(PUMPS).head(20)
    rows.loc[3, "temperature"], rows.loc[7, "seal"] = 65535, "cork"
    rows.to_csv("odd.csv", index=False)
    table, report, printed = predicted(kmpsvm, "odd.csv", "--unfamiliar")
    assert np.flatnonzero(table["unfamiliar"]).tolist() == [3, 7] and report["unfamiliar"] == 2
    assert "warning: unfamiliar rows" in printed and "2 of 20 (rows 4, 8)" in printed
    assert predicted(kmpsvm, PUMPS)[1]["warnings"] == []


def test_every_row_has_its_line_and_one_with_new_gaps_is_unfamiliar(kmpsvm):
    kmpsvm("fit", PUMPS, "--vectors", 2, "--folds", 0, "-o", "model.json")
    kmpsvm("predict", "model.json", CASES / "files" / "pumps-with-an-empty-row.csv", "-o", "out.csv")
    assert pd.read_csv("out.csv")["unfamiliar"].tolist() == [0, 1, 0, 0]
    rows = pd.read_csv(PUMPS).head(3)
    rows.loc[0, "vibration"] = rows.loc[2, "temperature"] = None  # Only the first had gaps in training.
    rows.to_csv("gaps.csv", index=False)
    kmpsvm("predict", "model.json", "gaps.csv", "-o", "out.csv")
    assert pd.read_csv("out.csv")["unfamiliar"].tolist() == [0, 0, 1]


def test_an_unused_input_may_hold_anything_or_be_absent(kmpsvm):
    rows, wanted = pd.read_csv(PUMPS), predicted(kmpsvm, PUMPS, "--probabilities", "--unfamiliar")[0]
    spoilt = rows.assign(hours=np.resize(["inf", "broken", "", "1e300"], len(rows)))
    spoilt.to_csv("spoilt.csv", index=False)
    spoilt.iloc[2:, 1:-1].to_csv("bare.csv", index=False, header=False)
    rows.drop(columns="hours").to_csv("absent.csv", index=False)
    for name, start in (("spoilt.csv", 0), ("absent.csv", 0), ("bare.csv", 2)):
        table = predicted(kmpsvm, name, "--probabilities", "--unfamiliar")[0]
        pd.testing.assert_frame_equal(table, wanted[start:].reset_index(drop=True))


@pytest.mark.parametrize(
    "model, options, cause",
    [
        (MODEL, ["--interval"], "predicts a number"),
        (MODEL, ["--threshold", "nan"], "from 0 to 1"),
        (MODEL, ["--threshold", 0.3, "--positive", "good"], "the classes are 'ok', 'service'"),
        (MODEL, ["--json", "rows.csv"], "would be overwritten"),
        (MODEL, ["--json", "out.csv", "-o", "out.csv"], "two outputs"),
        ("chain.json", ["--threshold", 0.3], "no probabilities"),
        ("number.json", ["--threshold", 0.3], "two classes"),
        ("number.json", ["--interval", 0.9], "held-out errors"),
        ("number.json", ["--interval", 100], "up to 99"),
        ("number.json", ["--json", "number.json"], "would be overwritten"),
    ],
)
def test_what_a_model_cannot_give_is_refused(refusal, model, options, cause):
    X = np.arange(8.0)[:, None]
    save_model(KMPClassifier(2, criterion="sse").fit(X, X[:, 0] > 3), "chain.json")
    save_model(KMPRegressor(2).fit(X, X[:, 0]), "number.json")
    Path("rows.csv").write_text("1\n2\n")
    assert cause in refusal("predict", model, "rows.csv", *options)


@pytest.mark.parametrize(
    "change, cause",
    [
        ({"classes": ["ok", "ok"]}, "no name may repeat"),
        ({"limits": [[0.0], [1.0]]}, "do not agree"),
        ({"bends": [{"feature": 99, "knots": [0, 1], "levels": [0, 1]}]}, "one of the features"),
        ({"bends": [{"feature": 3, "knots": [1, 1], "levels": [0, 1]}]}, "must increase"),
        ({"familiar": {"margin": -1}}, "familiar.margin"),
    ],
)
def test_a_model_that_contradicts_itself_is_refused(refusal, change, cause):
    Path("model.json").write_text(json.dumps(json.loads(MODEL.read_text()) | change))
    assert cause in refusal("predict", "model.json", PUMPS)


@pytest.mark.parametrize(
    "name, options", [("chain", ["--no-unfamiliar"]), ("regressor", ["--interval", "--unfamiliar"])]
)
def test_the_other_samples_of_version_2_predict_what_they_did(kmpsvm, name, options):
    printed = kmpsvm("predict", MODEL.with_name(f"{name}.json"), MODEL.with_name("rows.csv"), *options).stdout
    stored = pd.read_csv(MODEL.with_name(f"{name}-predicted.csv"))
    pd.testing.assert_frame_equal(pd.read_csv(io.StringIO(printed)), stored)
