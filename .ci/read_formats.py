"""Read the same twelve rows from a file of each format, and fail if any gives other values than the CSV file."""

from pathlib import Path

import numpy as np

from kmpsvm_cli.datasets.options import ReadOptions
from kmpsvm_cli.datasets.training import read_dataset

FORMATS = Path(__file__).parent / "formats"
expected = np.loadtxt(FORMATS / "table.csv", delimiter=",", skiprows=1)
for file in sorted(FORMATS.iterdir()):
    print(f"reading {file.name}")
    dataset, _ = read_dataset(file, ReadOptions())
    np.testing.assert_array_equal(np.column_stack([dataset.features, dataset.labels]), expected)
