"""Lining a later file up with the training file."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
import pandas as pd

from ..core.columns import GAPS, NumberColumn
from ..core.notice import listed
from ..core.table_model import TableModel
from .classes import respelled
from .columns import read_categories
from .errors import DataError, naming
from .loading import read_table
from .missing import without_codes
from .numbers import parse_number, read_numbers
from .options import ReadOptions
from .recordings import known_classes
from .several_files import files_title
from .table import Table, mapped

FLAGS = {"true": 1.0, "false": 0.0} | dict.fromkeys(GAPS, np.nan)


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
        inputs = model.encoding.inputs
        numeric = {column.name: column.kind == "number" for column in inputs}
        codes = {column.name: column.missing for column in inputs if isinstance(column, NumberColumn)}
        codes[model.label] = model.label_missing
        return cls(
            model.file_columns,
            model.file_has_names,
            model.label,
            numeric,
            model.classes,
            unused=set(model.unused),
            missing={name: code for name, code in codes.items() if code is not None},
        )


def match_file(
    paths: Path | Sequence[Path],
    layout: Layout,
    options: ReadOptions,
    labels: Path | None = None,
    empty_rows: bool = True,
) -> tuple[Table, pd.DataFrame, np.ndarray | None]:
    """The table of these files or folders, the columns in use, and the labels if it has them.

    Classes are text, with gaps as typed. A quantity is floats, with NaN for a gap.
    """
    categories = [name for name, numeric in layout.numeric.items() if not numeric]
    table, files = read_table(paths, replace(options, categorical=categories), labels, layout.names, empty_rows)
    with naming(files_title(files)):
        label = table.require(options.target) if options.target else table.target
        sources = _by_name(table, layout) if table.named and layout.named else _by_position(table, layout, label)
        needed = {name: numeric for name, numeric in layout.numeric.items() if name not in layout.unused}
        lacking = [name for name in needed if name not in sources]
        are_zeros = table.sparse and all(map(str.isdigit, lacking))
        if lacking and not are_zeros:
            raise DataError(f"the model needs columns that this file lacks: {listed(lacking)}")
        columns = {}
        for name, numeric in needed.items():
            read = _numbers_or_flags if numeric else read_categories
            columns[name] = np.zeros(len(table)) if name not in sources else read(table, sources[name])
        features = pd.DataFrame(without_codes(table, columns, layout.missing), range(len(table)))
        label = label or sources.get(layout.label)
        return table, features, _truth(table, label, layout) if label else _truth_by_file(table, files, layout)


def _numbers_or_flags(table: Table, name: str) -> np.ndarray:
    """An estimator takes True and False as 1 and 0, and a saved table has them as words."""
    column = table.columns[name]
    if column.dtype == object and {text.lower() for text in pd.unique(column)} <= FLAGS.keys():
        return mapped(column, lambda text: FLAGS[text.lower()], float)
    return read_numbers(table, name)


def _truth(table: Table, label: str, layout: Layout) -> np.ndarray:
    if not layout.classes:
        return without_codes(table, {layout.label: read_numbers(table, label)}, layout.missing)[layout.label]
    texts, code = respelled(table, label, layout.classes), layout.missing.get(layout.label)
    return texts if code is None else mapped(texts, lambda text: "" if parse_number(text, ".") == code else text)


def _truth_by_file(table: Table, files: list[Path], layout: Layout) -> np.ndarray | None:
    if not (classes := known_classes(files, layout.classes)):
        return None
    table.note("label", "the true classes are taken from the names of the files or their folders")
    return np.array(classes, dtype=object)[np.zeros(len(table), int) if table.files is None else table.files.codes]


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
