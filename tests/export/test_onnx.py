"""ONNX files are run by onnxruntime and compared with Python."""

import json
import sys
from pathlib import Path

import numpy as np
import onnx
import pytest
from export.models import NO_INT8, RECIPES, readings, sample, saved_estimator, stretched
from export.programs import run_onnx
from manual import blocks

from kmpsvm_cli import load_model, save_model


def assert_onnx_agrees(model, table, rows):
    onnx.checker.check_model("model.onnx", full_check=True)
    assert {node.domain for node in onnx.load("model.onnx").graph.node} == {""}
    results = run_onnx(rows)
    if model.classes:
        assert list(results.pop("label")) == list(model.predict(table))
    else:
        np.testing.assert_allclose(results.pop("value"), model.predict(table), rtol=1e-6, atol=1e-4)
    if model.has_probabilities:
        np.testing.assert_allclose(results.pop("probabilities"), model.predict_proba(table), atol=1e-4)
    assert not results


@pytest.mark.parametrize("name", RECIPES | NO_INT8)
def test_every_kind_of_model(export, name):
    model, table = sample(name)
    assert "in float" in export(model, to="model.onnx").stdout
    table = stretched(table)
    assert_onnx_agrees(model, table, readings(model, table))


@pytest.mark.parametrize("kernel", ["gaussian", "laplacian", "polynomial", "linear"])
@pytest.mark.parametrize("classes, options", [(0, ["--precision", "double"]), (2, []), (4, [])])
def test_what_save_model_writes(export, kernel, classes, options):
    model, table = saved_estimator(kernel, classes)
    export(model, *options, to="model.onnx")
    assert_onnx_agrees(model, table, table.to_numpy())


def test_double_is_taken_where_it_is_needed(export):
    model = load_model(Path(__file__).parent / "needs-double.json")
    assert "in double" in export(model, to="model.onnx").stdout
    rows = np.random.default_rng(0).standard_normal((200, 2)).astype(np.float32).astype(float)
    assert_onnx_agrees(model, rows, rows)


@pytest.mark.parametrize("precision", ["float", "double"])
def test_odd_readings_and_the_lists_in_the_file(export, precision):
    model, table = sample("unused inputs")
    export(model, "--precision", precision, to="model.onnx")
    rows = readings(model, table)
    rows[:, [1, 4]] = np.inf, np.nan
    rows[rows[:, 3] < 0, 3] = 1e30
    rows[np.isnan(rows[:, 3]), 3] = -np.inf
    assert_onnx_agrees(model, table, rows)
    assert run_onnx(rows[:0])["probabilities"].shape == (0, 3)
    listed = {entry.key: json.loads(entry.value) for entry in onnx.load("model.onnx").metadata_props}
    assert (listed["inputs"], listed["unused"], listed["classes"]) == (model.inputs, model.unused, model.classes)
    assert listed["categories"]["x3"] == ["high", "low", "mid", ""]


def test_refusals(refusal, monkeypatch):
    save_model(sample("plain")[0], "model.json")
    for options in (["--precision", "int8"], ["--prefix", "a"], ["--self-test"]):
        assert "is for a C header" in refusal("export", "model.json", "-o", "model.onnx", *options)
    monkeypatch.setitem(sys.modules, "onnx", None)
    assert "pip install onnx" in refusal("export", "model.json", "-o", "model.onnx")


def test_the_example_in_the_manual(export):
    model, _ = sample("large offsets")
    export(model, to="model.onnx")
    (example,) = blocks("export.md", "python")
    exec(example, names := {})
    assert list(names["labels"]) == list(model.predict([[400, 300, 490]]))
