"""The first release's own Banana and DNA configs, through that release's code and through today's.

It takes about a quarter of an hour. Arguments of the form KEY=VALUE go to both as `--set`, for a shorter trial.
"""

import os
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pandas as pd
from measure import TARGET_HEADER, against, print_table

ROOT = Path(__file__).resolve().parent.parent
RELEASE = "1a5560d"
REALIZATIONS = {"banana": 10, "dna": 2}
JOBS = 2
TARGET = 0.5


def unpack_release(folder):
    subprocess.run(["git", "archive", RELEASE, "--output", folder / "release.tar"], cwd=ROOT, check=True)
    shutil.unpack_archive(folder / "release.tar", folder / "release")
    return folder / "release"


def run(tree, configs, out, settings=()):
    """Wall and CPU seconds of one `kmpsvm run` by the code in `tree`, its workers included."""
    command = [sys.executable, "-m", "kmpsvm_cli", "run", *configs, "--out", out, "--jobs", str(JOBS)]
    command += [f"--set={setting}" for setting in settings]
    start, before = time.perf_counter(), resource.getrusage(resource.RUSAGE_CHILDREN)
    done = subprocess.run(command, cwd=tree, env=os.environ | {"PYTHONPATH": str(tree)}, capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stderr)
    wall, after = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN)
    return wall, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def differences(old, new):
    """For each method, the largest difference between the two summaries' mean accuracies."""
    both = pd.read_csv(old / "summary.csv").merge(pd.read_csv(new / "summary.csv"), on=["method", "setting", "n_sv"])
    return (both["mean_accuracy_x"] - both["mean_accuracy_y"]).abs().groupby(both["method"], sort=False).max()


def print_methods(name, old, new):
    """The release records no time for each task."""
    seconds = pd.read_csv(new / "timings.csv").pivot_table("seconds", "solver", "stage", "sum")
    table = seconds.map("{:.1f}".format, na_action="ignore").add_suffix(", seconds today")
    table = table.join(differences(old, new).map("{:.2g}".format).rename("largest change in accuracy"), how="outer")
    print_table(f"{name}, by method", ("method", *table.columns), table.fillna("").itertuples())


def main(folder, settings):
    release = unpack_release(folder)
    trees = {"release": release, "today": ROOT}
    for label, tree in trees.items():  # The reduced configs compile the same loops.
        run(tree, [release / "configs/smoke" / f"{name}.yaml" for name in REALIZATIONS], folder / f"warm-{label}")
    times, verdicts = [], []
    for name, count in REALIZATIONS.items():
        config, own = release / "configs" / f"{name}.yaml", [f"split.realizations={count}", *settings]
        old, new = (run(tree, [config], folder / f"out-{label}", own) for label, tree in trees.items())
        for clock, before, after in zip(("wall", "CPU"), old, new, strict=True):
            times.append((name, clock, f"{before:.1f}", f"{after:.1f}"))
            verdicts.append(against(f"{name}, {clock} time over the release's", after / before, high=TARGET))
        print_methods(name, folder / "out-release" / name, folder / "out-today" / name)
    print_table(f"Seconds with {JOBS} jobs", ("config", "clock", *trees), times)
    print_table("The runner", TARGET_HEADER, verdicts)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(temporary), [argument for argument in sys.argv[1:] if "=" in argument])
