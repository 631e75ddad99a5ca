"""Writing small tables, and reading them as `fit` does."""

from pathlib import Path

import pandas as pd

from kmpsvm_cli.datasets.options import ReadOptions
from kmpsvm_cli.datasets.training import read_dataset


def saved(name, columns, **keys):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    pd.DataFrame(columns).to_csv(name, index=False, **keys)
    return Path(name)


def read(columns, named=True, **options):
    """The data set and its layout."""
    return read_dataset(saved("data.csv", columns, header=named), ReadOptions(**options))


def notes(source):
    return [notice.sentence() for notice in source.notices if not notice.warning]


def warned(source):
    return [notice.sentence() for notice in source.notices if notice.warning]
