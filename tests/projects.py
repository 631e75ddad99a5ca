"""Throwaway configs and data files, and what runs leave behind."""

import re
from pathlib import Path

import pandas as pd
import yaml
from samples import noisy_rings

from kmpsvm_cli.experiment.planning import plan_experiment

CASES = Path(__file__).parent / "cases"
SMALL = {
    "name": "small",
    "dataset": "banana",
    "split": {"train": 60, "realizations": 2, "scheme": "rows"},
    "grid": {"log2_lambda": [-1, 1], "log2_C": [0, 4], "realizations": 1},
    "sweep": [2, 5, 10],
    "methods": {"kmp-sse": {"fixed": {"log2_lambda": -1}}, "lssvm": {}},
}


def write_config(file="small.yaml", **changes):
    Path(file).write_text(yaml.safe_dump(SMALL | changes, sort_keys=False))
    return file


def make_plan(source, overrides=()):
    """Of a config that has one set."""
    (plan,) = plan_experiment(source, overrides).sets
    return plan


FIXED = {"fixed": {"log2_lambda": -1}}
PLUGIN = """
import os
import numpy as np
from kmpsvm_cli import KernelPath, Method

def fit(X, y, request):
    from own_settings import SIZE
    with open("fitted-by", "a") as log:
        print(os.getpid(), file=log)
    return KernelPath(X[:SIZE], y[:SIZE, None].astype(float), np.zeros(1), 1.0)

METHOD = Method(fit, parameters=(), sized=False)
"""


def write_plugin(folder, size):
    """`own:METHOD`, whose model has as many vectors as a neighbouring module says."""
    Path(folder).mkdir(exist_ok=True)
    Path(folder, "own.py").write_text(PLUGIN)
    Path(folder, "own_settings.py").write_text(f"SIZE = {size}\n")


def write_study(file="study.yaml", **changes):
    usual = {"split": {"folds": 2}, "sweep": [2, 6], "methods": {"kmp-sse": FIXED, "kmp-loo": FIXED}}
    Path(file).write_text(yaml.safe_dump(usual | changes, sort_keys=False))
    return file


def write_rings(file="rings.csv", rows=80, seed=0, classes=("in", "out")):
    X, y = noisy_rings(rows, seed)
    pd.DataFrame({"a": X[:, 0], "b": X[:, 1], "label": [classes[int(sign > 0)] for sign in y]}).to_csv(
        file, index=False
    )
    return file


def table(name, folder="results/small"):
    return pd.read_csv(Path(folder) / f"{name}.csv")


def timeless_tables(folder):
    tables = {file.name: file.read_bytes() for file in Path(folder).glob("*.csv") if file.name != "timings.csv"}
    assert {"sweep.csv", "summary.csv"} <= set(tables)
    return tables


def tasks_run(stderr):
    return int(re.search(r"ran ([\d,]+) tasks", stderr)[1].replace(",", ""))


def case(name):
    """The config of one of the small experiments in tests/cases/runs."""
    return CASES / "runs" / name / "case.yaml"
