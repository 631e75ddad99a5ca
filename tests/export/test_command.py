"""What `kmpsvm export` says and refuses, whatever the format."""

import re
import subprocess
from dataclasses import dataclass, replace
from itertools import product
from pathlib import Path

import numpy as np
import pytest
from export.models import as_given, fitted, sample, saved_estimator
from export.programs import WARNINGS, run_c
from samples import ROOT

from kmpsvm_cli import load_model, save_model
from kmpsvm_cli.core.encoding import Encoding
from kmpsvm_cli.core.kernels import KERNELS, Gaussian
from kmpsvm_cli.core.kernels.kernel import DecayingKernel

SELF_TEST = '#include "model.h"\n#include <stdio.h>\nint main(void) { printf("%d", kmpsvm_self_test()); }\n'


@pytest.mark.parametrize("precision", ["float", "int8"])
def test_odd_names_stay_text_and_two_models_fit_in_one_program(export, precision):
    model, _ = sample("categories and gaps")
    first = model.columns[0].model_copy(update={"name": "*/ #error", "categories": ["/*", "??/", "é", ""]})
    names = [first.name, *model.file_columns[1:]]
    model = replace(
        model, classes=['"*/ x', "é\\??/ %s"], encoding=Encoding([first, *model.columns[1:]]), file_columns=names
    )
    for prefix in ("one", "two"):
        export(model, "--prefix", prefix, "--precision", precision, "--self-test", to=f"{prefix}.h")
    source = r"""
    #include "one.h"
    #include "two.h"
    #include <stdio.h>
    int main(void) {
        printf("%s|%s|", one_labels[0], two_labels[1]);
        printf("%d %d %d ", one_category(0, "/*"), one_category(0, "?\?/"), two_category(0, "\303\251"));
        printf("%d %d %d", one_category(0, "/"), one_category(0, "/*/"), one_category(1, "/*"));
        return 0;
    }
    """
    assert run_c(source) == "|".join([*model.classes, "0 1 2 -1 -1 -1"])
    assert "kmpsvm_" not in Path("one.h").read_text().lower()


def test_every_branch_of_the_templates_is_clean_c99_and_cpp(export):
    names = ["only categories", "unused inputs", "tiny spread", "regression", "laplacian", "only a bias"]
    models = [sample(name)[0] for name in names] + [saved_estimator("gaussian", 3)[0]]
    cases = [*product(models, ("float", "int8")), (saved_estimator("polynomial", 2)[0], "double")]
    for n, (model, precision) in enumerate(cases):
        export(model, "--prefix", f"m{n}", "--precision", precision, "--self-test", to=f"{n}.h")
    calls = " + ".join(f"m{n}_self_test()" for n in range(len(cases)))
    includes = "".join(f'#include "{n}.h"\n' for n in range(len(cases)))
    Path("all.c").write_text(f"{includes}int main(void) {{ return {calls}; }}\n")
    subprocess.run(["cc", "-std=c99", *WARNINGS, "-Wconversion", "-Wshadow", "-fsyntax-only", "all.c"], check=True)
    subprocess.run(["c++", *WARNINGS, "-ffast-math", "-xc++", "all.c", "-o", "all"], check=True)
    subprocess.run("./all", check=True)


@pytest.mark.parametrize("name, precision", [("plain", "float"), ("regression", "double"), ("regression", "int8")])
def test_the_self_test_passes_until_a_weight_is_damaged(export, name, precision):
    export(sample(name)[0], "--precision", precision, "--self-test")
    assert run_c(SELF_TEST) == "0"
    header = Path("model.h")
    header.write_text(re.sub(r"(_weights\[.*\{\s*\{)[^,}]+", r"\g<1>0", header.read_text(), count=1))
    assert int(run_c(SELF_TEST)) > 0


@pytest.mark.parametrize("to, options", [("model.h", []), ("model.h", ["--precision", "int8"]), ("model.onnx", [])])
def test_the_accuracy_on_the_users_rows(export, to, options):
    model, table = sample("plain")
    labels = model.predict(table)
    labels[:100], labels[100:300] = None, "another"
    table.assign(y=labels).to_csv("rows.csv", index=False)
    assert "accuracy goes from 0.7778 to 0.77" in export(model, "rows.csv", *options, to=to).stdout


def test_the_rows_change_no_number_in_the_header(export):
    model, table = sample("regression")
    table.assign(y=model.predict(table) + 3).to_csv("rows.csv", index=False)
    export(model, "--precision", "int8", to="without.h")
    assert "RMSE goes from 3 to " in export(model, "rows.csv", "--precision", "int8").stdout
    assert Path("model.h").read_text().split("#ifndef")[1] == Path("without.h").read_text().split("#ifndef")[1]


def test_a_column_that_a_float_cannot_hold_is_named(refusal):
    save_model(fitted([as_given, lambda z: 500 + 1e-4 * z])[0], "model.json")
    for options in (["model.h"], ["model.onnx"], ["model.h", "--precision", "int8"]):
        assert "a float cannot hold 'x1' finely enough" in refusal("export", "model.json", "-o", *options)


def test_the_suffix_chooses_the_format(export, refusal):
    for name in ("model.hpp", "model.inc", "model", "MODEL.H"):
        export(sample("plain")[0], to=name)
        assert "kmpsvm_predict" in Path(name).read_text()
    for name in ("model.tflite", "model.PKL", "other.json", "model.py", "model.unheard"):
        assert "end the name in .h or .onnx" in refusal("export", "model.json", "-o", name)


def test_other_refusals(refusal):
    save_model(sample("plain")[0], "model.json")
    Path("rows.csv").write_text("x0,x1\n1,2\n")
    assert "--prefix" in refusal("export", "model.json", "-o", "model.h", "--prefix", "a-b")
    assert "lacks" in refusal("export", "model.json", "rows.csv", "-o", "model.h")
    assert "need DATA" in refusal("export", "model.json", "-o", "model.h", "--target", "y")
    assert "would be overwritten" in refusal("export", "model.json", "rows.csv", "-o", "rows.csv")


def test_a_new_kernel_is_refused_by_name(refusal, monkeypatch):
    @dataclass(frozen=True)
    class Cauchy(Gaussian):
        def matrix(self, X, Z):
            return 1 / (1 + np.abs(self.exponents(X, Z)))

    monkeypatch.setitem(KERNELS, "cauchy", Cauchy)
    model, _ = sample("plain")
    save_model(replace(model, model=replace(model.model, kernel=Cauchy(1.0))), "model.json")
    for name in ("model.h", "model.onnx"):
        assert "the cauchy kernel cannot be exported" in refusal("export", "model.json", "-o", name)


@pytest.mark.parametrize("file", sorted(ROOT.glob("tests/formats/model-*/*.json")), ids=lambda file: file.stem)
def test_every_stored_model_exports_as_onnx_and_int8(kmpsvm, file):
    kmpsvm("export", file, "-o", "model.onnx")
    if isinstance(load_model(file).model.kernel, DecayingKernel):
        kmpsvm("export", file, "-o", "model.h", "--precision", "int8", "--self-test")
        assert run_c(SELF_TEST) == "0"
