"""`fit --bytes`."""

import re

import numpy as np
import pytest
from fit_tables import blobs, fit, framed

from kmpsvm_cli import load_model
from kmpsvm_cli.training import trainer


def test_a_tight_budget_gives_up_useless_inputs_for_vectors(kmpsvm):
    X = np.random.default_rng(0).uniform(-1, 1, (300, 12))
    table = framed(X, (X[:, 3] * X[:, 7] > 0).astype(int))
    report = fit(kmpsvm, table[:200], "--bytes", 90, vectors=None, folds=0)
    model = load_model("model.json")
    assert set(model.inputs) - set(model.unused) == {"x3", "x7"}
    assert np.mean(model.predict(table[200:]) == table["label"][200:]) > 0.85
    assert report["bytes"] <= 90
    assert f"{report['bytes']} bytes" in kmpsvm("export", "model.json", "-o", "model.h", "--precision", "int8").stdout
    assert max(report["size_curve"], key=lambda one: round(one["score"], 4))["score"] == pytest.approx(
        next(one["score"] for one in report["size_curve"] if one["chosen"]), abs=1e-4
    )


def test_the_smallest_budget_is_named_and_works_in_every_fold(kmpsvm, refusal, monkeypatch):
    table = blobs(rows=60).assign(x2=np.resize(list("pqrst"), 60))
    table.to_csv("data.csv", index=False)
    smallest = int(re.search(r"is --bytes (\d+)", refusal("fit", "data.csv", "-o", "model.json", "--bytes", 5))[1])
    assert f"is --bytes {smallest}" in refusal("fit", "data.csv", "-o", "model.json", "--bytes", smallest - 1)
    real, seen = trainer.fit_compact, []

    def spy(X, *given, **named):
        seen.append((len(X), named["max_inputs"]))
        return real(X, *given, **named)

    monkeypatch.setattr(trainer, "fit_compact", spy)
    report = fit(kmpsvm, table, "--bytes", smallest, vectors=None)
    assert report["bytes"] == smallest and report["estimate"] > 0.7
    assert set(seen) == {(60, 1), (30, 1)}
