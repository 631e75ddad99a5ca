"""Every format follows the model where readings are awkward, and raises the alarms that `predict` does."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from export.models import as_given, fitted, readings, sample
from export.programs import PREDICT, UNFAMILIAR, ask, macro, multiplied, run_onnx
from projects import CASES

from kmpsvm_cli import KMPClassifier, load_model, save_model
from kmpsvm_cli.core.encoding import Encoding
from kmpsvm_cli.core.errors import ModelError
from kmpsvm_cli.export.agreement import compare, require_agreement
from kmpsvm_cli.export.expansion import expand
from kmpsvm_cli.export.probe_rows import ProbeRows, UserTable, users_rows

ENTRIES = ["float", "int8", "int8 from int16", "onnx"]


def exported_labels(export, model, rows, entry, *options):
    if entry == "onnx":
        export(model, *options, to="model.onnx")
        return run_onnx(rows)["label"]
    export(model, "--precision", entry.split()[0], *options)
    printed = ask(multiplied(rows), PREDICT.replace("(x)", "_q(x)")) if "int16" in entry else ask(rows, PREDICT)
    return np.array(model.classes)[printed[:, 0].astype(int)]


def test_an_offset_keeps_a_barometers_small_spread(kmpsvm, export):
    file = CASES / "files" / "barometer.csv"
    kmpsvm("fit", file, "--folds", 0, "--vectors", 4, "-o", "fitted.json")
    model, table = load_model("fitted.json"), pd.read_csv(file)
    assert np.mean(exported_labels(export, model, readings(model, table), ENTRIES[2]) != model.predict(table)) < 0.01
    assert macro("OFFSETS").tolist() == [101300, 0]
    assert '"pressure": number, offset 101300, multiplier 100' in Path("model.h").read_text()
    assert "changed in each predicted class: 'high floor' 0 of " in export(model, file, "--precision", "int8").stdout


@pytest.mark.parametrize("entry", ENTRIES)
@pytest.mark.parametrize("code", [-200.0, -999.9, 99999.0])
def test_a_code_for_no_reading_is_a_gap(export, entry, code):
    model, table = fitted([lambda z: 20 + 5 * z, as_given])
    first = model.columns[0].model_copy(update={"missing": code, "gaps": True})
    model = replace(model, encoding=Encoding([first, model.columns[1]]))
    coded, empty = (table.assign(x0=table["x0"].mask(table.index % 2 == 0, value)) for value in (code, np.nan))
    assert np.mean(exported_labels(export, model, coded.to_numpy(), entry) != model.predict(empty)) < 0.01
    if entry in ("float", "int8"):
        assert np.mean(ask(coded.to_numpy(), UNFAMILIAR)[:, 0] != model.unfamiliar(empty)) < 0.01


@pytest.mark.parametrize("entry", ENTRIES)
@pytest.mark.parametrize("threshold, positive", [(0.4, None), (0.35, "class 0"), (0, "class 0"), (1, "class 1")])
def test_a_threshold_raises_the_alarms_that_the_probabilities_do(export, entry, threshold, positive):
    model, table = sample("categories and gaps")
    options = ["--threshold", threshold, *(["--positive", positive] if positive else [])]
    raised = exported_labels(export, model, readings(model, table), entry, *options) == (positive or "class 1")
    wanted = model.predict_proba(table)[:, int(positive != "class 0")] >= threshold
    assert np.mean(wanted != (model.predict(table) == (positive or "class 1"))) > 0.05
    assert np.mean(raised != wanted) <= (0.005 if "int8" in entry else 0)


def test_export_says_which_class_the_threshold_is_for(export):
    printed = export(sample("categories and gaps")[0], "--threshold", 0.2).stdout
    assert "threshold: 'class 1' is given from a probability of 0.2 up" in printed


def test_a_threshold_that_cannot_be_met_is_refused(refusal):
    save_model(sample("plain")[0], "three.json")
    save_model(sample("categories and gaps")[0], "two.json")
    for arguments, cause in [
        (["three.json", "--threshold", 0.2], "two classes"),
        (["two.json", "--threshold", 20], "from 0 to 1"),
        (["two.json", "--positive", "class 0"], "--threshold"),
        (["two.json", "--threshold", 0.2, "--positive", "fault"], "the classes are"),
    ]:
        assert cause in refusal("export", *arguments, "-o", "model.h")


@pytest.mark.parametrize("classes", [2, 3])
def test_int8_keeps_the_labels_of_a_model_with_no_bias_far_from_its_vectors(export, classes):
    X = np.random.default_rng(0).standard_normal((700, 6))
    y = np.digitize(X[:, 0], [-0.4, 0.5][: classes - 1])
    save_model(KMPClassifier(10, gamma=4.0).fit(X[:200], y[:200]), "saved.json")
    model, rows = load_model("saved.json"), X[200:]
    assert np.mean(np.abs(model.outputs(rows)) < 1e-5) > 0.3
    assert np.mean(exported_labels(export, model, rows, "int8") != model.predict(rows)) < 0.02


@pytest.mark.parametrize("changed, margin, kept", [(10, 1, True), (30, 1, False), (30, 0.01, True), (200, 0.01, False)])
def test_a_few_labels_may_change_and_a_few_more_toss_ups(changed, margin, kept):
    outputs = np.resize([[margin], [-margin]], (1000, 1)).astype(float)
    given = np.where(np.arange(1000)[:, None] < changed, -outputs, outputs)
    found = compare(expand(sample("categories and gaps")[0]), ProbeRows(outputs, outputs, "rows"), given)
    assert (found.within_limits, found.change) == (kept, changed / 1000)
    assert found.by_class == {"class 0": (changed // 2, 500), "class 1": (changed // 2, 500)}


@pytest.mark.parametrize("labelled", [False, True])
def test_rows_of_one_class_do_not_vouch_for_the_others(labelled):
    model, table = sample("plain")
    expansion = expand(model)
    one_class = table[model.predict(table) == model.classes[0]].sample(200, replace=True, random_state=0)
    truth = np.full(200, model.classes[0], dtype=object) if labelled else None
    users = users_rows(expansion, UserTable(one_class, truth))

    def always_that_class(rows):
        return np.resize(users.outputs, (len(rows), users.outputs.shape[1]))

    with pytest.raises(ModelError, match=r"made-up rows.*every class"):
        require_agreement(expansion, users, always_that_class, "it is wrong", "mend it")
