"""`run_experiment` and `load_results`."""

import importlib
import os
import re
import sys
import threading
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from manual import blocks
from projects import FIXED, SMALL, table, timeless_tables, write_config, write_rings
from samples import ROOT
from sklearn.naive_bayes import GaussianNB

from kmpsvm_cli import Method, load_results, run_experiment

CELL = """
import os
import numpy as np
from kmpsvm_cli import KernelPath, Method

SIZE = 3

def fit(X, y, request):
    with open("fitted-by", "a") as log:
        print(os.getpid(), file=log)
    return KernelPath(X[:SIZE], y[:SIZE, None].astype(float), np.zeros(1), 1.0)

METHOD = Method(fit, parameters=(), sized=False, title="First rows")
"""
PLAIN = {"dataset": "banana", "split": {"train": 60, "realizations": 2}}


def test_a_dict_gives_the_commands_tables_and_figures(kmpsvm):
    kmpsvm("run", write_config(), "--out", "by-command")
    results = run_experiment(SMALL | {"sweep": np.array([2, 5, 10])}, jobs=1)
    assert timeless_tables("results/small") == timeless_tables("by-command/small")
    for loaded in (results, load_results("by-command/small")):
        pd.testing.assert_frame_equal(loaded.summary, table("summary"), check_dtype=False)
        assert len(loaded.sweep) == len(table("sweep")) and loaded.claims.empty
    figure = results.figure("accuracy")
    drawn = [list(line.get_ydata()) for axes in figure.axes for line in axes.lines]
    assert results.summary["mean_accuracy"][:3].tolist() in drawn and figure._repr_png_().startswith(b"\x89PNG")
    with pytest.raises(ValueError, match="did you mean 'accuracy'"):
        results.figure("acuracy")
    with pytest.raises(AttributeError, match="did you mean 'summary'"):
        results.sumary  # noqa: B018


def test_the_manuals_example(capsys):
    exec(blocks("notebooks.md", "python")[0], {})
    assert "logistic" in capsys.readouterr().out and Path("accuracy.pdf").read_bytes().startswith(b"%PDF")


def test_the_manuals_script_leads_to_results_that_can_be_checked(kmpsvm):
    page = (ROOT / "docs/notebooks.md").read_text()
    script, names, rerun = blocks("notebooks.md", "python")
    Path("my_module.py").write_text(script.partition("config = {")[0] + names)
    exec(script.partition("print(results")[0] + rerun, {})
    share, verify = re.findall(r"^kmpsvm ((?:share|verify) .*)", page, re.MULTILINE)
    kmpsvm(*share.split())
    kmpsvm(*verify.split(), "--jobs", "1")
    assert list(Path("for-a-reviewer").rglob("my_module.py"))


def test_results_in_hand_outlast_the_next_run():
    first = run_experiment(PLAIN | {"sweep": range(2, 4), "methods": {"kmp-sse": FIXED}}, jobs=1)
    run_experiment(PLAIN | {"sweep": [7], "methods": {"kmp-loo": FIXED}}, jobs=1)
    assert set(first.sweep["n_sv"]) == {2, 3}


def test_a_dict_on_other_data_does_not_replace_results_unless_forced():
    config = PLAIN | {"sweep": [2], "methods": {"kmp-sse": FIXED}}
    run_experiment(config, jobs=1)
    other = config | {"dataset": {"path": Path(write_rings())}}
    with pytest.raises(FileExistsError, match="another experiment"):
        run_experiment(other, jobs=1)
    assert run_experiment(other, jobs=1, force=True).run.data.rows == 80


def test_a_method_from_a_cell_runs_in_workers_and_an_edit_takes_effect(kmpsvm):
    cell = {"__name__": "__main__"}
    exec(CELL, cell)
    config = PLAIN | {"methods": {"mine": cell["METHOD"], "bayes": GaussianNB}}
    results = run_experiment(config, jobs=2)
    assert results.summary["mean_n_used"][0] == 3 and results.run.methods["mine"].title == "First rows"
    assert str(os.getpid()) not in Path("fitted-by").read_text().split()
    assert run_experiment(config, jobs=1).run.tasks_computed == 0
    cell["SIZE"] = 4
    edited = run_experiment(config, jobs=1)
    assert edited.summary["mean_n_used"][0] == 4 and edited.run.tasks_computed == 2
    assert "given as a Python object" in kmpsvm("verify", "results", status=2).stderr


def test_a_method_from_a_reloaded_module_is_not_answered_by_its_stored_tasks(monkeypatch):
    monkeypatch.syspath_prepend(Path.cwd())
    for size in (3, 12):
        Path("lab_method.py").write_text(CELL.replace("SIZE = 3", f"SIZE = {size}"))
        importlib.invalidate_caches()
        method = importlib.import_module("lab_method").METHOD
        results = run_experiment(PLAIN | {"methods": {"mine": {"method": method}}}, jobs=1)
        del sys.modules["lab_method"]
        assert results.summary["mean_n_used"][0] == size


def test_a_study_has_its_sets_and_warns_of_failed_fits():
    broken = Method(lambda X, y, request: 1 / 0, parameters=(), sized=False)
    config = {"datasets": ["iris", "wine"], "split": {"folds": 2}, "methods": {"bayes": GaussianNB, "broken": broken}}
    with pytest.warns(UserWarning, match="broken failed on .*ZeroDivisionError"):
        run_experiment(config, jobs=1)
    study = load_results("results/experiment")
    assert study.ranks["mean_rank"].tolist() == [1, 2] and study.summary["set"].tolist() == ["iris", "wine"]
    assert study.sets["wine"].summary["mean_accuracy"].item() > 0.9 and len(study.failures) == 4
    assert study.figure("ranks").axes


def test_a_study_has_its_sets_notes():
    config = {"datasets": ["iris", "wine"], "split": {"folds": 2}, "sweep": [8], "grid": {"log2_lambda": [3, 4, 5]}}
    study = run_experiment(config | {"methods": {"nystroem": {"grid": {"log2_C": [4]}}, "bayes": GaussianNB}}, jobs=1)
    (edge,) = (note for note in study.sets["wine"].notes if "edge" in note)
    assert f"wine: {edge}" in study.notes


def test_a_study_is_verified_and_shared_only_once_its_method_has_a_name(kmpsvm):
    cell = {"__name__": "__main__"}
    exec(CELL, cell)
    config = {"name": "mine", "datasets": ["iris", "wine"], "split": {"folds": 2}}
    run_experiment(config | {"methods": {"own": cell["METHOD"], "bayes": GaussianNB}}, jobs=1)
    checked = kmpsvm("verify", "results/mine", "--quick", "--jobs", 1, status=2)
    assert "Agreeing: 0." in checked.stdout and '{"method": "module:NAME"}' in checked.stderr

    Path("named_method.py").write_text(CELL)
    run_experiment(config | {"methods": {"own": {"method": "named_method:METHOD"}, "bayes": GaussianNB}}, jobs=1)
    kmpsvm("share", "results/mine", "handed-over")
    Path("named_method.py").unlink()
    assert "Agreeing: 3." in kmpsvm("verify", "handed-over", "--quick", "--jobs", 1).stdout


def test_mistakes_raise_with_the_commands_messages(refusal):
    config = write_config(methods={"kmp-see": {}})
    with pytest.raises(ValueError, match="did you mean 'kmp-sse'") as raised:
        run_experiment(config)
    assert str(raised.value) in refusal("run", config)
    with pytest.raises(ValueError, match="no finished experiment"):
        load_results(".")
    with pytest.raises(ValueError, match=r"given as Method\(function\)"):
        run_experiment(PLAIN | {"methods": {"mine": {"method": print}}})
    lock = threading.Lock()
    with pytest.raises(ValueError, match=r"methods\.mine: this method cannot be sent to workers"):
        run_experiment(PLAIN | {"methods": {"mine": Method(lambda X, y, request: lock)}})
