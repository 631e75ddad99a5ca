import io
import json
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from projects import write_rings
from samples import ROOT

from kmpsvm_cli import CompactKernelClassifier, load_model

QUICK = ("--vectors", 2, "--folds", 0, "-o", "model.json")
PUMPS = ROOT / "examples" / "pumps.csv"
MODEL = ROOT / "tests" / "formats" / "model-1" / "model.json"


def parsed(result):
    return pd.read_csv(io.StringIO(result.stdout), dtype={"prediction": str}, keep_default_na=False)


def test_the_saved_model_is_the_estimators(kmpsvm):
    kmpsvm("fit", write_rings(), *QUICK)
    rows = pd.read_csv("rings.csv")
    estimator = CompactKernelClassifier(2).fit(rows[["a", "b"]], rows["label"])
    np.testing.assert_allclose(load_model("model.json").predict_proba(rows), estimator.predict_proba(rows[["a", "b"]]))
    result = kmpsvm("predict", "model.json", "rings.csv", "--probabilities")
    assert list(parsed(result)) == ["prediction", "probability_in", "probability_out", "unfamiliar"]
    assert list(parsed(result)["prediction"]) == list(estimator.predict(rows[["a", "b"]]))
    assert f"accuracy: {estimator.score(rows[['a', 'b']], rows['label']):.4f}" in result.stderr


def test_the_estimate_is_at_chance_on_noise_that_the_model_memorises(kmpsvm):
    np.savez("noise.npz", X=np.random.default_rng(0).standard_normal((100, 60)), y=np.arange(100) % 2)
    printed = kmpsvm("fit", "noise.npz", "--vectors", 2, "--folds", 3, "-o", "model.json").stdout
    assert abs(float(re.search(r"cross-validated accuracy: (\S+)", printed)[1]) - 0.5) < 0.15


def test_columns_are_matched_by_name(kmpsvm, refusal):
    rows, wanted = pd.read_csv(PUMPS), kmpsvm("predict", MODEL, PUMPS).stdout
    rows.iloc[:, -2::-1].assign(extra=1).to_csv("reordered.csv", index=False, sep=";", decimal=",")
    result = kmpsvm("predict", MODEL, "reordered.csv")
    assert result.stdout == wanted and "accuracy" not in result.stderr
    rows.drop(columns="hours").to_csv("lacking.csv", index=False)
    assert "lacks: 'hours'" in refusal("predict", MODEL, "lacking.csv", "-o", "out.csv")


def test_a_new_category_is_predicted_with_a_note(kmpsvm):
    pd.read_csv(PUMPS).head(1).assign(site="moon").to_csv("new.csv", index=False)
    result = kmpsvm("predict", MODEL, "new.csv")
    assert len(parsed(result)) == 1 and "never saw: 'moon'" in result.stderr


@pytest.mark.parametrize("classes, shown", [(("-1", "+1"), {"-1", "+1"}), (("=1+1", "@a"), {"'=1+1", "'@a"})])
def test_only_text_that_a_spreadsheet_would_run_is_escaped(kmpsvm, classes, shown):
    kmpsvm("fit", write_rings(classes=classes), *QUICK)
    assert set(parsed(kmpsvm("predict", "model.json", "rings.csv"))["prediction"]) == shown


@pytest.mark.parametrize(
    "text, predicted",
    [
        ("a,b,label\n" + "1,7,x\n1,7,x\n1,7,y\n" * 4, "x" * 12),
        ("a,b,label\n" + "1.5,7,x\n2.5,7,y\n" * 4, "xy" * 4),
        ("a,label\n0.5,x\n1.5,y\n", "xy"),
        ("a,label\n0.1,x\n0.2,x\n0.3,x\n0.4,x\n9.5,y\n", "xxxx"),
    ],
    ids=["all rows equal", "a constant column", "two rows", "a class with one row"],
)
def test_degenerate_tables_give_a_usable_model(kmpsvm, text, predicted):
    Path("odd.csv").write_text(text)
    kmpsvm("fit", "odd.csv", "-o", "model.json", "--folds", 2)
    assert "".join(parsed(kmpsvm("predict", "model.json", "odd.csv"))["prediction"]).startswith(predicted)
    assert "bytes" in kmpsvm("export", "model.json", "-o", "model.h").stdout


def test_a_refusal_overwrites_nothing(refusal):
    write_rings()
    Path("model.json").write_text("an earlier model")
    assert "no column 'colour'" in refusal("fit", "rings.csv", "--target", "colour", "--force", *QUICK)
    assert "would be overwritten" in refusal("fit", "rings.csv", "-o", "rings.csv")
    assert "no folder" in refusal("fit", "rings.csv", "-o", "absent/model.json")


@pytest.mark.parametrize(
    "damage, cause",
    [
        (lambda text: text[: len(text) // 2], "cut short"),
        (lambda text: text.replace('"format_version": 1', '"format_version": 5'), "newer kmpsvm"),
        (lambda text: json.dumps(json.loads(text) | {"offsets": [0.0]}), "do not agree"),
        (lambda text: json.dumps(json.loads(text) | {"biases": [float("nan")]}), "damaged at biases"),
        (lambda text: "[]", "not a model file"),
    ],
)
def test_a_damaged_model_is_refused(refusal, damage, cause):
    Path("model.json").write_text(damage(MODEL.read_text()))
    assert cause in refusal("predict", "model.json", PUMPS)
    assert cause in refusal("export", "model.json", "-o", "model.h")
