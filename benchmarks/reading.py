"""Reading a plain numeric table, against pandas.read_csv. Time is CPU time; memory is the rise in the peak."""

import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from measure import TARGET_HEADER, against, in_fresh_process, peak_bytes, print_table

from kmpsvm_cli.datasets.options import ReadOptions
from kmpsvm_cli.datasets.training import read_dataset

BLOCK_ROWS = 5000
# name: columns, megabytes, and the form of a number
TABLES = {
    "30 MB": (20, 30, "%.6f"),
    "300 MB": (20, 300, "%.6f"),
    "30 MB, 3 columns": (3, 30, "%.6f"),
    "30 MB, 500 columns": (500, 30, "%.6f"),
    "30 MB of whole numbers": (20, 30, "%d"),
}


def write_table(file, n_columns, megabytes, form):
    """One block of random rows, repeated, since formatting numbers takes far longer than reading them."""
    generator = np.random.default_rng(0)
    values = generator.standard_normal((BLOCK_ROWS, n_columns)) * (300 if form == "%d" else 1)
    line = ",".join([form] * n_columns) + ",%s\n"
    lines = [line % (*row, "ok" if row[0] > 0 else "worn") for row in values.tolist()]
    n_rows = int(megabytes * 1e6 / np.mean([len(each) for each in lines]))
    with file.open("w") as stream:
        stream.write(",".join(f"x{j}" for j in range(n_columns)) + ",label\n")
        for start in range(0, n_rows, BLOCK_ROWS):
            stream.writelines(lines[: n_rows - start])


def cpu_seconds(action):
    start = time.process_time()
    action()
    return time.process_time() - start


def measured(file, repeats):
    before = peak_bytes()
    ours = [cpu_seconds(lambda: read_dataset(file, ReadOptions()))]
    memory = peak_bytes() - before
    ours += [cpu_seconds(lambda: read_dataset(file, ReadOptions())) for _ in range(repeats - 1)]
    return min(ours), min(cpu_seconds(lambda: pd.read_csv(file)) for _ in range(repeats)), memory


def main():
    rows, targets, times = [], [], {}
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder) / "table.csv"
        for name, (n_columns, megabytes, form) in TABLES.items():
            write_table(file, n_columns, megabytes, form)
            ours, theirs, memory = in_fresh_process(measured, file, 3)
            times[name] = ours
            rows.append((name, f"{ours:.2f}", f"{theirs:.2f}", f"{memory / 1e6:.0f}"))
            targets.append(against(f"{name}: time over pandas'", ours / theirs, high=2))
            targets.append(against(f"{name}: memory over the file's size", memory / file.stat().st_size, high=6))
    targets.append(against("time at ten times the size", times["300 MB"] / times["30 MB"], high=12))
    print_table("Reading a table", ("table", "kmpsvm (s)", "pandas (s)", "memory (MB)"), rows)
    print_table("Targets", TARGET_HEADER, targets)


if __name__ == "__main__":
    main()
