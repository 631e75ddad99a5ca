"""What a study costs beyond its tasks, how that grows with the number of sets, and what a second report costs."""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pandas as pd
from click.testing import CliRunner
from measure import TARGET_HEADER, against, print_table, seconds
from sklearn.datasets import make_classification

from kmpsvm_cli.commands import main

ROWS, FEATURES, SETS = 300, 10, 30
CONFIG = """
datasets: [sets/*.csv]
split: {folds: 5}
choose_size: true
sweep: [5, 10, 20, 40]
grid: {log2_lambda: [-7, -5, -3], log2_C: {from: -2, to: 10, step: 2}}
methods: {kmp-sse: {}, kmp-loo: {}, nystroem: {}, svm: {}}
"""


def write_study(folder, n_sets):
    (folder / "sets").mkdir()
    for seed in range(n_sets):
        X, y = make_classification(ROWS, FEATURES, n_informative=5, flip_y=0.05, random_state=seed)
        table = pd.DataFrame(X).add_prefix("x").assign(label=y)
        table.to_csv(folder / "sets" / f"set{seed}.csv", index=False, float_format="%.4f")
    (folder / "study.yaml").write_text(CONFIG)


def run(folder):
    """The wall time of the whole command, with one job so that the tasks' times add up."""
    start = time.perf_counter()
    result = CliRunner().invoke(main, ["run", str(folder / "study.yaml"), "--out", str(folder), "--jobs", "1"])
    assert result.exit_code == 0, result.output
    return time.perf_counter() - start


def measure(n_sets):
    with tempfile.TemporaryDirectory() as name:
        write_study(folder := Path(name), n_sets)
        wall = run(folder)
        tasks = pd.concat(map(pd.read_csv, folder.glob("study/*/timings.csv")))["seconds"]
        return wall, tasks.sum(), len(tasks), run(folder)


def report_twice(n_sets):
    """Return the wall times of a first and a second report, each a whole command in a fresh process."""
    with tempfile.TemporaryDirectory() as name:
        write_study(folder := Path(name), n_sets)
        run(folder)
        command = [Path(sys.executable).with_name("kmpsvm"), "report", folder / "study"]
        return [seconds(lambda: subprocess.run(command, check=True, capture_output=True)) for _ in range(2)]


if __name__ == "__main__":
    measure(1)  # Imports and compiled code are loaded once, whatever the study's size.
    measured = {n_sets: measure(n_sets) for n_sets in (SETS // 10, SETS)}
    print_table(
        f"A study of four methods on sets of {ROWS} rows, with one job",
        ("sets", "tasks", "seconds in all", "in tasks", "overhead, ms a task", "seconds when all is stored"),
        [
            (n_sets, count, f"{wall:.1f}", f"{tasks:.1f}", f"{1000 * (wall - tasks) / count:.2f}", f"{again:.1f}")
            for n_sets, (wall, tasks, count, again) in measured.items()
        ],
    )
    wall, tasks, *_ = measured[SETS]
    first_report, second_report = report_twice(14)
    targets = [
        against("a second report of 14 sets, over the first", second_report / first_report, high=0.33),
        against("overhead, as a percentage of the tasks' time", 100 * (wall - tasks) / tasks, high=15),
        against("cost of ten times the sets", wall / measured[SETS // 10][0], high=11),
    ]
    print_table("Studies", TARGET_HEADER, targets)
