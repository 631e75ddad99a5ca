"""Headers are compiled, run and compared with Python."""

import json
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from projects import write_rings
from samples import ROOT, noisy_rings, plain_kernel

from kmpsvm_cli import load_model

STRICT = ["cc", "-std=c99", "-pedantic", "-Wall", "-Wextra", "-Werror", "-O2"]
SCORER = r"""
#include "model.h"
#include <stdio.h>
int main(void) {
    float x[KMPSVM_N_INPUTS], scores[KMPSVM_N_CLASSES], shares[KMPSVM_N_CLASSES];
    while (fread(x, sizeof x, 1, stdin)) {
        kmpsvm_scores(x, scores);
        kmpsvm_probabilities(x, shares);
        printf("%d", kmpsvm_predict(x));
        for (int k = 0; k < KMPSVM_N_CLASSES; k++) printf(" %.9g %.9g", scores[k], shares[k]);
        puts("");
    }
    return 0;
}
"""


def run_c(source, stdin=b""):
    Path("main.c").write_text(source)
    subprocess.run([*STRICT, "main.c", "-o", "main", "-lm"], check=True)
    return subprocess.run("./main", input=stdin, capture_output=True, check=True).stdout.decode()


def assert_c_agrees(rows, inputs=None):
    model, stdin = load_model("model.json"), np.asarray(rows if inputs is None else inputs, np.float32).tobytes()
    printed = np.loadtxt(run_c(SCORER, stdin).splitlines(), ndmin=2)
    assert [model.classes[int(index)] for index in printed[:, 0]] == list(model.predict(rows))
    np.testing.assert_allclose(printed[:, 2::2], model.predict_proba(rows), atol=1e-4)
    np.testing.assert_allclose(printed[:, 1::2], model.scores(rows), atol=1e-3)


def write_model(centres, weights, bias, gamma):
    """A model file for any expansion in the plane."""
    columns = [{"kind": "number", "name": name, "fill": 0} for name in "ab"]
    head = {"format": "kmpsvm-model", "format_version": 1, "label": "y", "classes": ["no", "yes"], "columns": columns}
    layout = {"file_columns": ["a", "b", "y"], "file_has_names": True, "offsets": [0, 0], "factors": [gamma**0.5] * 2}
    numbers = {"centres": (centres * gamma**0.5).tolist(), "weights": np.c_[weights].tolist(), "biases": [bias]}
    Path("model.json").write_text(json.dumps(head | layout | numbers))


def plane(rows=500):
    return noisy_rings(rows, seed=5)[0].astype(np.float32).astype(float)


def test_categories_gaps_and_three_classes(kmpsvm):
    rows = pd.read_csv(ROOT / "examples" / "pumps.csv")
    rows["status"] = rows["status"].where(rows["hours"] < rows["hours"].quantile(0.7), "old")
    rows.to_csv("three.csv", index=False)
    kmpsvm("fit", "three.csv", "--vectors", 4, "--folds", 0, "-o", "model.json")
    assert "in float" in kmpsvm("export", "model.json", "-o", "model.h").stdout
    rows.loc[0, "site"], rows.loc[1, "seal"], model = "never seen", None, load_model("model.json")
    inputs = rows[model.inputs].copy()
    for column in model.columns:
        if column.kind == "category":
            inputs[column.name] = pd.Index(column.categories).get_indexer(rows[column.name])
    assert_c_agrees(rows, inputs.where(rows[model.inputs].notna()))


def test_odd_names_stay_text_and_two_models_fit_in_one_program(kmpsvm):
    classes = ('"*/ x', "é\\??/ %s")
    pd.read_csv(write_rings(classes=classes)).assign(**{"*/ #error": ["/*", "??/"] * 40}).to_csv("odd.csv", index=False)
    kmpsvm("fit", "odd.csv", "--vectors", 1, "--folds", 0, "-o", "model.json")
    for prefix in ("one", "two"):
        kmpsvm("export", "model.json", "-o", f"{prefix}.h", "--prefix", prefix)
    source = r"""
    #include "one.h"
    #include "two.h"
    #include <stdio.h>
    int main(void) {
        const float near[] = {0, 0, 0}, far[] = {3, 3, 1};
        printf("%s|%s|", one_labels[one_predict(near)], two_labels[two_predict(far)]);
        printf("%d %d %d", one_category(2, "/*"), one_category(2, "?\?/"), one_category(2, "/"));
        return 0;
    }
    """
    assert run_c(source) == f"{classes[0]}|{classes[1]}|0 1 -1"
    assert "kmpsvm_" not in Path("one.h").read_text().lower()


def test_huge_weights_get_double_or_a_refusal(kmpsvm, refusal):
    X, y = noisy_rings(200)
    weights = np.linalg.lstsq(plain_kernel(X, X[:15], 2.0**-6), y)[0]
    assert np.abs(weights).max() > 1e7
    write_model(X[:15], weights, 0.0, 2.0**-6)
    assert "nothing is written" in refusal("export", "model.json", "-o", "model.h", "--precision", "float")
    assert "in double" in kmpsvm("export", "model.json", "-o", "model.h").stdout
    assert_c_agrees(plane())


def test_tiny_values_get_double(kmpsvm):
    X, y = noisy_rings(40)
    write_model(X, y, 0.0, 64.0)
    assert 0 < np.abs(load_model("model.json").scores(plane())[:, 1]).min() < 1e-60
    assert "in double" in kmpsvm("export", "model.json", "-o", "model.h").stdout
    assert_c_agrees(plane())


@pytest.mark.parametrize("vectors", [0, 500])
def test_any_number_of_vectors_compiles_and_the_size_is_true(kmpsvm, vectors):
    X, y = noisy_rings(vectors)
    write_model(X, y / 10, 0.3, 1.0)
    printed = kmpsvm("export", "model.json", "-o", "model.h").stdout
    assert_c_agrees(plane())
    names = ["levels", "fills", "offsets", "factors", "slots", "weights", "biases"]
    total = " + ".join(f"sizeof kmpsvm_{name}" for name in names)
    size = run_c(f'#include "model.h"\n#include <stdio.h>\nint main(void) {{ printf("%zu", {total}); return 0; }}\n')
    assert f"size: {int(size):,} bytes" in printed


def test_a_prefix_must_be_a_c_name(refusal):
    write_model(*noisy_rings(3), 0.0, 1.0)
    assert "--prefix" in refusal("export", "model.json", "-o", "model.h", "--prefix", "a-b")
