"""What reading a file finds reaches the user of `fit` and `predict`."""

import numpy as np
import pytest
from fit_tables import blobs, fit

from kmpsvm_cli import load_model


@pytest.mark.parametrize("name, writer", [("t.csv.xz", "to_csv"), ("t.xlsx", "to_excel")])
def test_a_packed_file_or_workbook_is_fitted_and_predicted(kmpsvm, name, writer):
    getattr(blobs(rows=60), writer)(name, index=False)
    assert fit(kmpsvm, [name], folds=0)["warnings"] == []
    blobs(rows=60).to_csv("plain.csv", index=False)
    packed, plain = (kmpsvm("predict", "model.json", file, "--probabilities") for file in (name, "plain.csv"))
    assert packed.stdout == plain.stdout and "of 60 labelled rows" in packed.stderr


def test_a_clock_beside_noise_is_left_out(kmpsvm):
    table = blobs(apart=0).sort_values("label")
    table.insert(0, "millis", np.random.default_rng(0).integers(90, 110, len(table)).cumsum())
    report = fit(kmpsvm, table)
    assert "millis" not in report["inputs"] and "--keep" in report["stderr"]
    assert report["estimate"] < 0.65


@pytest.mark.parametrize("folds", [0, 2])
def test_a_rival_label_stops_the_fit_and_is_named(refusal, folds):
    table = blobs().rename(columns={"label": "wear"})[["wear", "x0", "x1"]].assign(checked=np.arange(120) % 2)
    table.to_csv("data.csv", index=False)
    message = refusal("fit", "data.csv", "-o", "model.json", "--vectors", 2, "--folds", folds).splitlines()[-1]
    assert "--target" in message and "'wear'" in message


def test_classes_and_categories_that_differ_in_case_can_be_kept_apart(kmpsvm):
    table = blobs(apart=0).assign(key=np.resize(["q", "Q"], 120), label=np.resize(["e", "E"], 120))
    fit(kmpsvm, table, "--keep-case", folds=0)
    assert load_model("model.json").classes == ["E", "e"]
    assert "accuracy: 1.0000" in kmpsvm("predict", "model.json", "data.csv").stderr
