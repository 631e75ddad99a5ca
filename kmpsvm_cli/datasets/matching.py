"""Lining a later file up with the training file."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from .errors import DataError, listed, naming
from .loading import read_table
from .meaning.columns import read_categories
from .meaning.numbers import read_numbers
from .options import ReadOptions
from .table import Table, as_text


@dataclass(frozen=True)
class Layout:
    """What a later file is matched against."""

    names: Sequence[str]  # all of the training file's columns, in order
    named: bool
    label: str
    numeric: dict[str, bool]  # the columns in use


def read_matching(
    file: Path, layout: Layout, options: ReadOptions, labels: Path | None = None
) -> tuple[pd.DataFrame, np.ndarray | None, list[str]]:
    """The columns in use, the labels as text if the file has them, and notes."""
    table = read_table(file, options, layout.names, labels)
    with naming(file):
        label = table.require(options.target) if options.target else table.target
        sources = _by_name(table, layout) if table.named and layout.named else _by_position(table, layout, label)
        label = label or sources.get(layout.label)
        if (missing := [name for name in layout.numeric if name not in sources]) and not (
            table.sparse and all(map(str.isdigit, missing))
        ):
            raise DataError(f"the model needs columns that this file lacks: {listed(missing)}")
        features = {
            name: (read_numbers if numeric else read_categories)(table, sources[name])
            if name in sources
            else np.zeros(len(table))
            for name, numeric in layout.numeric.items()
        }
    return pd.DataFrame(features), as_text(table.columns[label]) if label else None, table.notes


def _by_name(table: Table, layout: Layout) -> dict[str, str]:
    exact = {name: name for name in (*layout.numeric, layout.label) if name in table.columns}
    if table.sparse:
        return exact
    others = {name: table.find(name) for name in (*layout.numeric, layout.label) if name not in exact}
    return exact | {name: found for name, found in others.items() if found and found not in exact}


def _by_position(table: Table, layout: Layout, label: str | None) -> dict[str, str]:
    if table.sparse:
        raise DataError("the model was not trained on a LIBSVM file, so these indices cannot be matched to its columns")
    present = [name for name in table.columns if name != label]
    unlabelled = [name for name in layout.names if name != layout.label]
    for names in (unlabelled, layout.numeric) if label else (layout.names, unlabelled, layout.numeric):
        if len(names) == len(present):
            table.notes.append("columns are matched by position, as one of the files does not name them")
            return dict(zip(names, present, strict=True))
    raise DataError(
        f"with no names to match by, its {len(table.columns)} columns must be the training file's "
        f"{len(layout.names)}, with or without the label"
    )
