"""`kmpsvm verify`, on results that are whole, edited, moved or old."""

import json
import shutil
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pytest
import yaml
from projects import SMALL, table, write_config, write_plugin, write_rings, write_study
from samples import ROOT

from kmpsvm_cli.methods import registry

CLAIMS = [{"claim": "KMP-SSE is perfect", "kind": "accuracy", "method": "kmp-sse", "size": 5, "paper": 1.0}]
SPLIT = {"train": 40, "realizations": 5}
BOTH_CHECKS = pytest.mark.parametrize("flags", [[], ["--quick"]], ids=["full", "quick"])


@pytest.fixture
def verify(kmpsvm):
    """The output of a check, which must leave every file as it was."""

    def files():
        return {file: file.stat().st_mtime_ns for file in Path().rglob("*")}

    def invoke(folder, *flags, status=0):
        before = files()
        output = kmpsvm("verify", folder, "--jobs", 1, *flags, status=status).output
        assert files() == before
        return output

    return invoke


@pytest.fixture
def small(kmpsvm):
    kmpsvm("run", write_config(dataset={"path": write_rings()}, split=SPLIT, claims=CLAIMS))


@pytest.fixture
def project(kmpsvm):
    """Results of a plug-in on a data file, with both beside the config."""
    Path("project/configs").mkdir(parents=True)
    shutil.copy(ROOT / "examples/random_basis.py", "project/configs/own.py")
    write_rings("project/configs/rings.csv")
    methods = {"own": {"method": "own:METHOD"}}
    config = write_config("project/configs/small.yaml", dataset={"path": "rings.csv"}, split=SPLIT, methods=methods)
    kmpsvm("run", Path(config).resolve(), "--out", "project/results")


def edit(name, column, change, folder="results/small"):
    rows = table(name, folder)
    rows.loc[0, column] = change(rows.loc[0, column])
    rows.to_csv(f"{folder}/{name}.csv", index=False)


def as_cloned(folder="results/small"):
    shutil.rmtree(f"{folder}/tasks")
    for name in ("sweep.csv", "timings.csv", ".kmpsvm-ledger.local"):
        Path(folder, name).unlink()


@BOTH_CHECKS
def test_a_clone_agrees_without_its_config(small, verify, flags):
    as_cloned()
    Path("small.yaml").unlink()
    lines = [line.split() for line in verify("results", *flags).splitlines()]
    assert [float(line[1]) < 1e-11 for line in lines if line[:1] in (["kmp-sse"], ["lssvm"])] == [True, True]


def test_the_full_check_names_the_method_the_difference_and_the_verdict(small, verify):
    edit("summary", "mean_accuracy", lambda value: value + 0.01)
    edit("claims", "verdict", lambda _: "holds")
    output = verify("results/small", status=1)
    assert ["kmp-sse", "0.01", "0.0002", "no"] in [line.split() for line in output.splitlines()]
    assert "summary.csv differs in mean_accuracy (1 row, at method kmp-sse, setting fixed, n_sv 2)" in output
    assert "'KMP-SSE is perfect' changed from 'holds' to 'does not hold'" in output


def test_the_full_check_notices_missing_rows_and_tables_and_other_parameters(small, verify):
    table("summary")[1:].to_csv("results/small/summary.csv", index=False)
    edit("parameters", "log2_lambda", lambda value: value + 1)
    Path("results/small/stops.csv").unlink()
    output = verify("results", status=1)
    assert "summary.csv: it has 2 rows for kmp-sse, fixed, but run.json calls for 3" in output
    assert "differs in log2_lambda" in output and "stops.csv is missing" in output


def test_the_quick_check_notices_an_edited_summary(small, verify):
    edit("summary", "mean_accuracy", lambda value: value + 0.01)
    assert "not the mean of sweep.csv, for kmp-sse" in verify("results", "--quick", status=1)
    as_cloned()
    assert "summary.csv has been edited" in verify("results", "--quick", status=1)


@BOTH_CHECKS
def test_a_method_that_gives_other_results_is_caught_and_its_version_named(small, verify, flags, monkeypatch):
    monkeypatch.setitem(registry.METHODS, "kmp-sse", replace(registry.METHODS["kmp-loowb"], version=99))
    output = verify("results", *flags, status=1)
    assert "spot_check.csv differs in accuracy" in output and "to 99 since the run" in output


def test_a_project_can_move_and_records_no_path_of_this_machine(project, verify):
    assert Path.cwd().name not in Path("project/results/small/run.json").read_text()
    shutil.move("project", "moved")
    verify("moved/results", "--quick")
    shutil.move("moved/configs", "elsewhere")
    assert "rings.csv is missing, the plug-in own.py is missing" in verify("moved/results", "--quick", status=2)
    verify("moved/results", "--quick", "--config-folder", "elsewhere")


@pytest.mark.parametrize("path", ["../data/rings.csv", "ABSOLUTE"])
def test_a_shared_copy_is_verified_without_the_project(kmpsvm, verify, refusal, path):
    Path("project/data").mkdir(parents=True)
    data = Path(write_rings("project/data/rings.csv")).resolve()
    write_plugin("project/configs", 3)
    Path("project/configs/own.py").write_text(
        Path("project/configs/own.py").read_text().replace('"fitted-by"', "os.devnull")
    )
    Path("project/configs/private.py").write_text("KEY = 1")
    sets = ["iris", path.replace("ABSOLUTE", str(data))]
    methods = {"own": {"method": "own:METHOD"}, "bayes": {"method": "sklearn.naive_bayes:GaussianNB"}}
    kmpsvm("run", write_study("project/configs/study.yaml", datasets=sets, methods=methods), "--out", "project/results")
    Path("project/results/study/notes.txt").write_text("private")
    assert "lacks your data" in kmpsvm("share", "project/results", "bare").stderr
    names = {file.name for file in Path("bare").rglob("*")}
    assert {"own.py", "own_settings.py"} <= names and not names & {"rings.csv", "private.py", "notes.txt", "tasks"}
    kmpsvm("share", "project/results/study", "whole", "--with-data")
    assert "exists already" in refusal("share", "project/results", "whole")
    write_plugin("project/configs", 4)
    assert "has changed since the run" in refusal("share", "project/results", "late")

    shutil.rmtree("project/configs")
    verify("bare", "--quick", "--config-folder", "project/data")
    shutil.rmtree("project")
    assert "Agreeing: 3." in verify("whole")
    assert "rings.csv is missing" in verify("bare", "--quick", status=2)


def test_drawn_rows_of_the_users_data_are_shared_only_when_asked(kmpsvm, refusal):
    kmpsvm("run", write_config(dataset={"path": write_rings()}, split=SPLIT, regions=[2], grid=None))
    assert "--with-data" in refusal("share", "results", "copy")


def test_changed_data_and_plugins_are_named(project, verify):
    data, plugin = Path("project/configs/rings.csv"), Path("project/configs/own.py")
    data.write_bytes(data.read_bytes().replace(b"\n", b"\r\n"))
    assert "holds the same data" in verify("project/results")
    plugin.write_text(plugin.read_text() + "# edited\n")
    assert "own:METHOD has changed since the run (own.py)" in verify("project/results", status=1)
    write_rings(data, seed=1)
    assert "the data has changed since the run, in rings.csv" in verify("project/results", status=1)


@BOTH_CHECKS
def test_nulls_number_keys_and_parameters_of_any_kind_survive(kmpsvm, verify, flags):
    tree = {"method": "sklearn.tree:DecisionTreeClassifier", "class_weight": {0: 1, 1: 5}, "max_features": None}
    methods = {
        "tree": tree | {"grid": {"max_depth": [1, None], "criterion": ["gini", "entropy"]}},
        "kmp-sse": {"fixed": {"log2_lambda": -1}, "grid": None},
    }
    changes = {"split": SPLIT, "methods": methods, "metrics": ["auc"], "choose_size": True}
    kmpsvm("run", write_config(dataset={"path": write_rings(classes=(0, 1))}, **changes))
    verify("results", *flags)


def test_the_quick_check_follows_tuning_by_size_and_pooled_metrics(kmpsvm, verify):
    grid = {"log2_lambda": [-4, -1, 2], "realizations": 7}
    changes = {"split": {"folds": 6, "realizations": 12}, "metrics": ["mcc", "auc"], "sweep": [1, 4, 9], "grid": grid}
    rows = pd.read_csv(write_rings(rows=50))
    rows.assign(label=["rare"] * 4 + ["usual"] * 46).to_csv("rings.csv", index=False)
    methods = {"kmp-sse": {"fixed": {"log2_lambda": -1}}}
    assert (
        "all held-out rows"
        in kmpsvm("run", write_config(dataset={"path": "rings.csv"}, methods=methods, **changes)).stderr
    )
    assert table("parameters").groupby("realization")["log2_lambda"].nunique().max() > 1
    verify("results", "--quick")


@BOTH_CHECKS
def test_a_study_and_its_ranks(kmpsvm, verify, flags):
    sets = [{"path": write_rings(f"set{seed}.csv", seed=seed)} for seed in range(2)]
    study = {key: value for key, value in SMALL.items() if key != "dataset"} | {"datasets": sets, "choose_size": True}
    Path("study.yaml").write_text(yaml.safe_dump(study))
    kmpsvm("run", "study.yaml")
    assert "Agreeing: 3." in verify("results", *flags)
    verify("results/small/set0", *flags)
    edit("ranks", "mean_rank", lambda rank: rank + 1)
    assert "ranks.csv" in verify("results/small", *flags, status=1)


@BOTH_CHECKS
def test_the_first_releases_models_are_fitted_again_and_its_verdicts_left_alone(verify, flags):
    shutil.copytree(ROOT / "tests/formats/results-1", "old")
    output = verify("old", *flags)
    assert "Agreeing: 3." in output and output.count("the tuning, errors and verdicts were not checked") == 3
    edit("summary", "mean_accuracy", lambda value: value + 0.01, "old/plane")
    expected = "is not the mean of sweep.csv" if flags else "raised from version 1"
    assert expected in verify("old/plane", *flags, status=1)


def test_mistakes(small, verify):
    Path("empty").mkdir()
    assert "no finished experiment" in verify("empty", status=2)
    file = Path("results/small/run.json")
    record = json.loads(file.read_text())
    assert record["instruction_set"]
    record["config"]["metrics"] = ["auc"]
    file.write_text(json.dumps(record))
    assert "run.json is damaged" in verify("results", "--quick", status=2)
    record["config"]["sweep"] = "many"
    file.write_text(json.dumps(record))
    assert "cannot be set up: sweep" in verify("results", status=2)
