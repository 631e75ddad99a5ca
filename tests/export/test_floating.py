"""The float and double headers are compiled, run and compared with Python."""

import json
from pathlib import Path

import numpy as np
import pytest
from export import programs
from export.models import NO_INT8, RECIPES, readings, sample, saved_estimator, stretched
from export.programs import PREDICT, PROBABILITIES, SCORES, UNFAMILIAR, VALUE, ask
from samples import noisy_rings, plain_kernel

from kmpsvm_cli import load_model


def assert_c_agrees(model, table, rows):
    if model.classes:
        statements = [UNFAMILIAR, PREDICT, SCORES, PROBABILITIES if model.has_probabilities else ""]
        far, labels, scores, shares = np.hsplit(ask(rows, *statements), [1, 2, 2 + len(model.classes)])
        assert [model.classes[int(index)] for index in labels[:, 0]] == list(model.predict(table))
        np.testing.assert_allclose(scores, model.scores(table), atol=1e-3)
        if model.has_probabilities:
            np.testing.assert_allclose(shares, model.predict_proba(table), atol=1e-4)
    else:
        far, values = np.hsplit(ask(rows, UNFAMILIAR, VALUE), 2)
        np.testing.assert_allclose(values[:, 0], model.predict(table), rtol=1e-6, atol=1e-4)
    assert list(far[:, 0]) == list(model.unfamiliar(table))


@pytest.mark.parametrize("name", RECIPES | NO_INT8)
def test_float_is_enough_for_ordinary_models(export, name):
    model, table = sample(name)
    assert "in float" in export(model).stdout
    table = stretched(table[:300])
    assert_c_agrees(model, table, readings(model, table))


@pytest.mark.parametrize(
    "kernel, classes, precision",
    [
        ("gaussian", 4, "float"),
        ("gaussian", 0, "double"),
        ("laplacian", 2, "double"),
        ("polynomial", 3, "double"),
        ("polynomial", 0, "float"),
        ("linear", 2, "float"),
    ],
)
def test_what_save_model_writes(export, kernel, classes, precision):
    model, table = saved_estimator(kernel, classes)
    export(model, "--precision", precision)
    if kernel == "gaussian":
        table[::5] *= 4  # Far from every vector, a model with no bias still has an opinion.
    assert_c_agrees(model, table, table.to_numpy())
    assert "probabilities" not in Path("model.h").read_text()


@pytest.mark.parametrize("precision", ["float", "int8"])
def test_infinity_is_unfamiliar_and_an_unused_input_may_hold_anything(export, precision):
    model, table = sample("unused inputs")
    export(model, "--precision", precision)
    usual = readings(model, table)[3]
    odd = [np.inf, -np.inf, 3e38, -3e38, np.nan]
    rows = np.array([np.where(np.arange(5) == place, value, usual) for place in range(5) for value in odd] + [usual])
    answers = ask(rows, UNFAMILIAR, PREDICT, PROBABILITIES)
    by_place = answers[:-1].reshape(5, len(odd), -1)
    assert model.unused == ["x1", "x4"]
    assert (by_place[[1, 4]] == answers[-1]).all()
    assert by_place[[0, 2, 3], :, 0].tolist() == [[1, 1, 1, 1, 1]] * 2 + [[1, 1, 1, 1, 0]]  # Only x3 had gaps.
    assert set(answers[:, 1]) <= {0, 1, 2}
    np.testing.assert_allclose(answers[:, 2:].sum(axis=1), 1, atol=1e-6)


def write_model(centres, weights, bias, gamma):
    """A file of version 1 for any expansion in the plane."""
    columns = [{"kind": "number", "name": name, "fill": 0} for name in "ab"]
    head = {"format": "kmpsvm-model", "format_version": 1, "label": "y", "classes": ["no", "yes"], "columns": columns}
    layout = {"file_columns": ["a", "b", "y"], "file_has_names": True, "offsets": [0, 0], "factors": [gamma**0.5] * 2}
    numbers = {"centres": (centres * gamma**0.5).tolist(), "weights": np.c_[weights].tolist(), "biases": [bias]}
    Path("model.json").write_text(json.dumps(head | layout | numbers))


def assert_agrees_in_the_plane():
    rows = noisy_rings(500, seed=5)[0].astype(np.float32).astype(float)
    assert_c_agrees(load_model("model.json"), rows, rows)


def test_huge_weights_get_double_or_a_refusal(kmpsvm, refusal):
    X, y = noisy_rings(200)
    weights = np.linalg.lstsq(plain_kernel(X, X[:15], 2.0**-6), y)[0]
    assert np.abs(weights).max() > 1e7
    write_model(X[:15], weights, 0.0, 2.0**-6)
    for precision in ("float", "int8"):
        assert "nothing is written" in refusal("export", "model.json", "-o", "model.h", "--precision", precision)
    assert "in double" in kmpsvm("export", "model.json", "-o", "model.h").stdout
    assert_agrees_in_the_plane()


def test_values_too_tiny_for_a_float_keep_their_sign(kmpsvm):
    X, y = noisy_rings(40)
    write_model(X, y, 0.0, 64.0)
    assert 0 < np.abs(load_model("model.json").scores(noisy_rings(500, seed=5)[0])[:, 1]).min() < 1e-60
    assert "in float" in kmpsvm("export", "model.json", "-o", "model.h").stdout
    assert_agrees_in_the_plane()


@pytest.mark.parametrize("vectors", [0, 500])
def test_any_number_of_vectors_compiles_and_the_size_is_true(kmpsvm, vectors):
    X, y = noisy_rings(vectors)
    write_model(X, y / 10, 0.3, 1.0)
    printed = kmpsvm("export", "model.json", "-o", "model.h").stdout
    assert_agrees_in_the_plane()
    assert f"size: {programs.array_bytes():,} bytes" in printed
