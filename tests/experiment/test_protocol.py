"""What a run chooses where its config is silent, and where it asks instead."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from projects import FIXED, make_plan, table, write_config, write_plugin, write_rings, write_study

from kmpsvm_cli import KernelPath, Method, run_experiment
from kmpsvm_cli.core.errors import ConfigError
from kmpsvm_cli.methods.method import SharingOptions

WITH_C = {"fixed": {"log2_lambda": -6, "log2_C": 8}}
DIGITS = {"dataset": "digits", "split": {"train": 150}, "sweep": [4, 16], "grid": None}


def record(name="small"):
    return json.loads(Path("results", name, "run.json").read_text())


def write_sorted(file, seed=0):
    """Independent rows, sorted by a column that was then removed."""
    generator = np.random.default_rng(seed)
    hidden = np.sort(generator.normal(size=120))
    rows = pd.DataFrame(hidden[:, None] + generator.normal(0, 0.3, (120, 3)), columns=["a", "b", "c"])
    rows.assign(label=generator.choice(["x", "y"], 120)).to_csv(file, index=False)
    return file


@pytest.mark.parametrize("scheme", ["rows", "stretches"])
def test_rows_that_only_resemble_a_log_stop_a_run_until_the_scheme_is_named(kmpsvm, refusal, scheme):
    config = write_config(dataset={"path": write_sorted("s.csv")}, split={"folds": 3}, grid=None)
    message = refusal("run", config)
    assert "split.scheme: rows" in message and "split.scheme: stretches" in message and "record" not in message
    kmpsvm("run", config, "--set", f"split.scheme={scheme}")
    assert record()["data"]["protocol"] == f"3 stratified folds of {scheme}"


def test_a_file_with_a_clock_is_a_log():
    rows = pd.read_csv(write_sorted("s.csv"))
    rows.insert(0, "time", pd.date_range("2024-01-01", periods=len(rows), freq="s"))
    rows.to_csv("s.csv", index=False)
    plan = make_plan(write_config(dataset={"path": "s.csv"}, split={"folds": 3}))
    assert plan.protocol == "3 stratified folds of stretches"


def test_every_problem_with_a_studys_files_is_named_in_one_stop(refusal):
    Path("empty.csv").touch()
    small = {"path": write_rings("small.csv", 30), "split": {"train": 500}}
    sets = [write_sorted("one.csv"), "empty.csv", small, write_rings(), write_sorted("two.csv", 1), "absent.csv"]
    message = refusal("run", write_study(datasets=sets))
    assert "5 of 6 sets" in message and "sets 'one', 'two': rows resemble" in message
    assert all(f"set {name!r}" in message for name in ("empty", "small", "absent"))


@pytest.mark.parametrize("name", ["digits", "sonar"])
def test_a_bundled_set_has_its_usual_protocol(name):
    assert make_plan(write_config(dataset=name, split={"folds": 5})).protocol == "5 stratified folds of rows"


def test_all_sized_methods_share_their_vectors_if_they_can(kmpsvm):
    methods = {"nystroem": WITH_C, "fvs-lssvm": WITH_C}
    kmpsvm("run", write_config(**DIGITS, methods=methods))
    assert {method["multiclass"] for method in record()["methods"].values()} == {"shared"}
    accuracy = table("summary").set_index(["method", "n_sv"])["mean_accuracy"]
    assert accuracy["nystroem", 16] > 0.6 and abs(accuracy["nystroem", 16] - accuracy["fvs-lssvm", 16]) < 0.15
    kmpsvm("verify", "results", "--jobs", 1)


def test_a_chain_has_no_score_at_a_size_that_leaves_a_node_empty(kmpsvm):
    config = write_config(**DIGITS, multiclass="chain", methods={"fvs-lssvm": WITH_C})
    assert "needs 9 vectors or more" in kmpsvm("run", config).stderr
    assert table("summary")["n_sv"].tolist() == [16] and record()["methods"]["fvs-lssvm"]["multiclass"] == "chain"
    kmpsvm("verify", "results", "--jobs", 1)
    with pytest.raises(ConfigError, match="add a larger one"):
        make_plan(config, ["sweep=[4, 8]"])


def test_one_method_that_cannot_share_makes_all_chains():
    write_plugin(".", 3)
    Path("own.py").write_text(Path("own.py").read_text().replace("sized=False", "sized=True"))
    config = write_config(**DIGITS, methods={"fvs-lssvm": WITH_C, "mine": {"method": "own:METHOD"}})
    plan = make_plan(config)
    assert [entry.multiclass for entry in plan.entries] == ["chain", "chain"]
    assert any("'mine' cannot share" in notice.sentence() for notice in plan.notices)
    with pytest.raises(ConfigError, match="mine cannot share"):
        make_plan(config, ["multiclass=shared"])


def test_an_entry_that_names_another_scheme_keeps_it_with_a_warning():
    plan = make_plan(write_config(**DIGITS, methods={"kmp-sse": FIXED, "kmp-loo": FIXED | {"multiclass": "chain"}}))
    assert [entry.multiclass for entry in plan.entries] == ["shared", "chain"]
    assert [notice.kind for notice in plan.notices if notice.warning] == ["mixed-multiclass"]


def test_a_study_ranks_each_size_on_the_sets_that_can_have_it(kmpsvm):
    sets = [{"name": "digits", "split": {"train": 100}}, "iris"]
    kmpsvm("run", write_study(datasets=sets, multiclass="chain", sweep=[4, 16]))
    assert table("friedman", "results/study").set_index("n_sv")["sets"].to_dict() == {4: 1, 16: 2}


def test_a_plug_in_may_share_its_vectors_as_the_manual_says():
    def fit(X, y, request):
        centres = X[: request.sizes[-1]]
        weights = np.linalg.lstsq(request.kernel.matrix(X, centres), y)[0]
        return KernelPath(centres, weights[:, None], np.zeros((1, y.shape[1])), request.kernel)

    methods = {"mine": {"method": Method(fit, options=SharingOptions), "fixed": {"log2_lambda": -7}}}
    results = run_experiment(DIGITS | {"sweep": [30], "methods": methods}, jobs=1)
    assert results.run.methods["mine"].multiclass == "shared" and results.summary["mean_accuracy"].item() > 0.7
