"""Lining a later file up with the training file."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
import pandas as pd

from ..core.notice import Notice
from ..core.table_model import TableModel
from .errors import DataError, listed, naming
from .loading import read_table
from .meaning.classes import respelled
from .meaning.columns import read_categories
from .meaning.numbers import read_numbers
from .meaning.several_files import joined
from .options import ReadOptions
from .table import Table, as_text


@dataclass(frozen=True)
class Layout:
    """What a later file is matched against."""

    names: Sequence[str]  # all of the training file's columns, in order
    named: bool
    label: str
    numeric: dict[str, bool]  # the columns in use
    classes: Sequence[str]  # empty for regression
    group: str | None = None  # the column of groups
    groups: Sequence[str] = ()  # its values, in the order of their codes
    unused: Collection[str] = ()  # columns that keep their place, but are not read and may be absent
    missing: dict[str, float] = field(default_factory=dict)  # each column's code for no reading, the label's too

    @classmethod
    def of(cls, model: TableModel) -> "Layout":
        """Of the file that a model was fitted to."""
        numeric = {column.name: column.kind == "number" for column in model.columns}
        return cls(
            model.file_columns, model.file_has_names, model.label, numeric, model.classes, unused=set(model.unused)
        )


def match_file(
    files: Path | Sequence[Path], layout: Layout, options: ReadOptions, labels: Path | None = None
) -> tuple[Table, pd.DataFrame, np.ndarray | None]:
    """The file's table, the columns in use, and the labels if it has them.

    Classes are text, with gaps as typed. A quantity is floats, with NaN for a gap.
    """
    files = [files] if isinstance(files, Path) else files
    categories = [name for name, numeric in layout.numeric.items() if not numeric]
    options = replace(options, categorical=categories)
    tables = [read_table(file, options, layout.names, labels) for file in files]
    table = tables[0] if len(tables) == 1 else joined(tables, [str(file) for file in files])
    with naming(files[0]):
        label = table.require(options.target) if options.target else table.target
        sources = _by_name(table, layout) if table.named and layout.named else _by_position(table, layout, label)
        needed = {name: numeric for name, numeric in layout.numeric.items() if name not in layout.unused}
        missing = [name for name in needed if name not in sources]
        are_zeros = table.sparse and all(map(str.isdigit, missing))
        if missing and not are_zeros:
            raise DataError(f"the model needs columns that this file lacks: {listed(missing)}")
        features = {}
        for name, numeric in needed.items():
            read = read_numbers if numeric else read_categories
            features[name] = np.zeros(len(table)) if name not in sources else read(table, sources[name])
        label = label or sources.get(layout.label)
        return table, pd.DataFrame(features, range(len(table))), _truth(table, label, layout.classes) if label else None


def _truth(table: Table, label: str, classes: Sequence[str]) -> np.ndarray:
    if not classes:
        return read_numbers(table, label)
    texts, notes = respelled(as_text(table.columns[label]), classes)
    table.notices += map(Notice.plain, notes)
    return texts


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
            table.note("by-position", "columns are matched by position, as one of the files does not name them")
            return dict(zip(names, present, strict=True))
    raise DataError(
        f"with no names to match by, its {len(table.columns)} columns must be the training file's "
        f"{len(layout.names)}, with or without the label"
    )
