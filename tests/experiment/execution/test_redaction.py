"""Results hold no cell of the user's data but the classes' names, unless the user asks."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from marked import copy_project, marked_files
from projects import make_plan, table, tasks_run

from kmpsvm_cli.experiment.execution.redaction import Redaction

PRIVATE = ["private.yaml", "--set", "split.scheme=rows"]


@pytest.fixture(autouse=True)
def project(own_folder):
    copy_project(with_results=False)


def test_no_byte_of_results_reports_or_a_shared_copy_holds_a_cell(kmpsvm):
    for name in ("train.csv", "test.csv"):  # A figure names the chosen features only if some column is not chosen.
        rows = pd.read_csv(name)
        rows.insert(1, "noise", np.random.default_rng(0).normal(0, 1e-4, len(rows)))
        rows.to_csv(name, index=False)
    console = kmpsvm("run", *PRIVATE, status=1).stderr
    assert "cannot take the value 87654321" in console and "markedname10" in console.lower()
    # An SVG file spells out the text that the other formats only draw.
    kmpsvm("plot", "results/private", "--format", "svg")
    kmpsvm("report", "results/private")
    kmpsvm("run", "study.yaml", status=1)
    kmpsvm("share", "results", "copy")
    assert marked_files("results") == marked_files("copy") == set()

    assert any("diagnosis=[category" in file.read_text() for file in Path("copy").rglob("*.svg"))
    assert Path("copy/private/REPORT.md").exists()
    assert set(table("failures", "copy/private")["error"]) == {"ValueError: cannot take the value [withheld]"}
    assert "cannot take the value 2" in Path("copy/study/iris/failures.csv").read_text()  # A bundled set is public.
    assert json.loads(Path("copy/private/run.json").read_text())["data"]["classes"] == ["ill", "well"]
    assert "Agreeing: 5." in kmpsvm("verify", "copy", "--config-folder", ".", "--jobs", 1).stdout


def test_the_user_may_ask_for_cells_and_share_still_withholds_them(kmpsvm):
    kmpsvm("run", *PRIVATE, status=1)
    assert tasks_run(kmpsvm("run", *PRIVATE, "--with-cells", status=1).stderr) == 1  # only the fit that fails
    assert marked_files("results") == {"run.json", "failures.csv", "features.csv"}
    assert "diagnosis=MARKEDflu" in set(table("features", "results/private")["feature"])
    kmpsvm("share", "results", "copy")
    assert marked_files("copy") == set()
    kmpsvm("verify", "copy", "--config-folder", ".", "--jobs", 1)
    kmpsvm("share", "results", "whole", "--with-data")
    assert marked_files("whole") > {"run.json", "train.csv"}


@pytest.mark.parametrize(
    "message, stored",
    [
        ("KeyError: 'markedFLU' is unknown", "KeyError: '[withheld]' is unknown"),
        ("ValueError: saw MARKEDg... and xMARKEDgout", "ValueError: saw [withheld]... and [withheld]"),
        ("ValueError: [-1.5e-03, 51728.] is too wide", "ValueError: [[withheld].] is too wide"),
        ("LinAlgError: the matrix is singular", "LinAlgError: the matrix is singular"),
    ],
)
def test_a_message_keeps_only_the_words_that_no_cell_holds(message, stored):
    assert Redaction([make_plan("private.yaml", ["split.scheme=rows"])]).message(message) == stored


def test_the_same_subjects_in_both_files_stop_a_run_unless_that_is_the_protocol(kmpsvm, refusal):
    generator = np.random.default_rng(0)
    patients, labels = generator.normal(size=(16, 3)), generator.choice(["ill", "well"], 16)
    for name in ("train.csv", "test.csv"):
        rows = pd.DataFrame(np.repeat(patients, 4, 0) + generator.normal(0, 0.02, (64, 3)), columns=["a", "b", "c"])
        rows.assign(patient=[f"P{row // 4}" for row in range(64)], label=np.repeat(labels, 4)).to_csv(name, index=False)
    methods = "{lssvm: {fixed: {log2_lambda: 1, log2_C: 4}}}"
    Path("case.yaml").write_text(f"{{dataset: {{path: train.csv, test: test.csv}}, methods: {methods}}}")
    message = refusal("run", "case.yaml")
    assert "'patient'" in message and "split.scheme: rows" in message
    assert "not for new groups" in kmpsvm("run", "case.yaml", "--set", "split.scheme=rows").stderr
    assert table("summary", "results/case")["mean_accuracy"].item() == 1  # on random labels
