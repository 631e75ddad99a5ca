"""The CPU time of the paper's experiments, on one realisation each, over that of an earlier release.

    python benchmarks/release.py PATH/TO/THE/EARLIER/kmpsvm [EXPERIMENT ...]

The two versions run side by side on one core each, so that they meet the same load. Each has its own shipped configs.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import pandas as pd
from measure import TARGET_HEADER, against, print_table

EXPERIMENTS = "checkerboard", "banana", "splice", "image", "dna", "adult"
OURS = Path(sys.executable).with_name("kmpsvm")
ONE_THREAD = {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"}
# This is just large enough to reach the loops for large problems, so that compiling them is not timed.
WARM_UP = """
name: warm-up
dataset: splice
split: {train: 1700, realizations: 1, scheme: rows}
sweep: [4, 110]
methods:
  kmp-sse: {bias: free, fixed: {log2_lambda: -6}, grid: {tune_by: lssvm-loo, log2_lambda: [-6], log2_C: [0]}}
  kmp-loo: {fixed: {log2_lambda: -6}}
  plain-loo: {method: kmp-loo, candidates: 200, fixed: {log2_lambda: -6}}
  plain-sse: {method: kmp-sse, threshold: 1.0e-10, fixed: {log2_lambda: -6}}
  spsvm: {fixed: {log2_lambda: -6, log2_C: 0}}
  l0-lssvm: {fixed: {log2_lambda: -6, log2_C: 0}}
"""


def cpu_seconds(commands, config, folder, *options):
    """Run the config with each command at once, into `folder`/0, `folder`/1 and so on."""
    processes = []
    for number, command in enumerate(commands):
        arguments = [command, "run", config, "--out", folder / str(number), "--jobs", "1", *options]
        with (folder / f"{number}.log").open("w") as log:
            processes.append(subprocess.Popen(arguments, stdout=log, stderr=log, env=os.environ | ONE_THREAD))
    ends = [os.wait4(process.pid, 0) for process in processes]
    for number, (_, status, _) in enumerate(ends):
        if status:
            sys.exit((folder / f"{number}.log").read_text())
    return [usage.ru_utime + usage.ru_stime for _, _, usage in ends]


def changed_accuracies(folder, name):
    """Count the test accuracies that differ, among those that both versions give."""
    keys = ["method", "setting", "n_sv"]
    earlier, ours = (pd.read_csv(folder / number / name / "sweep.csv") for number in "01")
    both = earlier.merge(ours, on=keys)
    changed = (both["accuracy_x"] - both["accuracy_y"]).abs() > 1e-9
    return f"{changed.sum()} of {len(both):,}"


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("earlier", type=Path, help="the earlier release's kmpsvm command")
    parser.add_argument("experiments", nargs="*", default=EXPERIMENTS, help="by default, all six")
    arguments = parser.parse_args()
    commands, seconds, rows = (arguments.earlier, OURS), [], []
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        (folder / "warm-up.yaml").write_text(WARM_UP)
        cpu_seconds(commands, folder / "warm-up.yaml", folder)
        for name in arguments.experiments:
            earlier, ours = cpu_seconds(commands, name, folder, "--set", "split.realizations=1")
            seconds.append((earlier, ours))
            rows.append(
                (name, f"{earlier:.0f}", f"{ours:.0f}", f"{ours / earlier:.2f}", changed_accuracies(folder, name))
            )
    header = "experiment", "the earlier release", "this version", "ratio", "test accuracies that differ"
    print_table("CPU seconds on one realisation", header, rows)
    earlier, ours = map(sum, zip(*seconds, strict=True))
    print_table("Target", TARGET_HEADER, [against("CPU time over the earlier release's", ours / earlier, high=0.75)])


if __name__ == "__main__":
    main()
