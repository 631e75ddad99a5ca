"""What the benchmarks share: timing, peak memory and the table that each prints."""

import multiprocessing
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np

from kmpsvm_cli.datasets.bundled import load_bundled
from kmpsvm_cli.experiment.execution.provenance import hardware
from kmpsvm_cli.experiment.splits import Splitter


def seconds(action, repeats=1):
    """Return the least wall time of the repeats, since other load only ever adds to it."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        action()
        times.append(time.perf_counter() - start)
    return min(times)


def peak_bytes():
    """Return this process's peak memory, on Linux. getrusage would also count what its parent held."""
    with Path("/proc/self/status").open() as status:
        return 1024 * int(next(line for line in status if line.startswith("VmHWM")).split()[1])


def in_fresh_process(function, *arguments):
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def split_of(name, train):
    """Return the training and test arrays of the experiments' first realisation, with labels in {-1, +1}."""
    dataset = load_bundled(name)
    X, y = np.ascontiguousarray(dataset.features.to_numpy(float)), 2.0 * dataset.labels - 1
    training, test = Splitter(train).rows(dataset, 0)
    return X[training], y[training], X[test], y[test]


def print_table(title, header, rows):
    print(f"\n{title} ({hardware()})\n")
    for row in (header, ["---"] * len(header), *rows):
        print("|", " | ".join(map(str, row)), "|", flush=True)


def against(name, value, low=None, high=None):
    """Return a table's row that sets a value against its target."""
    met = value >= low if high is None else value <= high
    target = f"at least {low:g}" if high is None else f"at most {high:g}"
    return name, f"{value:.3g}" if abs(value) < 100 else f"{value:,.0f}", target, "met" if met else "**missed**"


TARGET_HEADER = ("quantity", "measured", "target", "verdict")
