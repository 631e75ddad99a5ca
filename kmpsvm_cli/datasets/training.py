"""From a user's files to a labelled data set."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from ..core.notice import Notice
from .dataset import Dataset
from .errors import DataError, listed, naming
from .loading import read_tables
from .matching import Layout, match_file
from .meaning.classes import match_classes, read_classes
from .meaning.columns import feature_columns
from .meaning.labels import Choice, Label, choose_label, class_count
from .meaning.rivals import label_warnings
from .meaning.rows import group_names, read_quantity, usable_rows
from .meaning.wild_cells import wild_cell_warnings
from .options import ReadOptions
from .table import Table


def read_dataset(
    files: Path | Sequence[Path], options: ReadOptions, labels_file: Path | None = None
) -> tuple[Dataset, Layout]:
    files = [files] if isinstance(files, Path) else files
    table = read_tables(files, options, labels_file)
    with naming(files[0] if len(files) == 1 else f"{files[0]} and {len(files) - 1} more"):
        label = choose_label(table, options)
        table.notices.append(Notice.plain(_label_note(table, label, options)))
        table = usable_rows(table, label)
        if label.is_quantity:
            labels, classes = read_quantity(table, label.name), tuple[str, ...]()
        else:
            labels, classes = read_classes(table, label.name, options.keep_case)
        table.notices += [Notice.plain(text, warning=True) for text in label_warnings(table, label, options)]
        columns = feature_columns(table, label.name, options)
        if not columns:
            left_out = [notice.sentence() for notice in table.notices if notice.kind == "left-out"]
            raise DataError("; ".join([f"there is no column to learn from beside the label {label.name!r}", *left_out]))
        group = table.require(options.group) if options.group else None
        groups, names_of_groups = pd.factorize(group_names(table, group)) if group else (None, ())
        if group and len(names_of_groups) < 2:
            raise DataError(f"{group!r} has only one value, so no group can be held out; --group needs two or more")

    numeric = {name: column.dtype != object for name, column in columns.items()}
    if text := [name for name in numeric if not numeric[name]]:
        table.notices.append(Notice.plain(f"encoded as categories: {listed(text)}"))
    table.notices += [
        Notice.plain(text, warning=True)
        for text in wild_cell_warnings(table, columns | {label.name: labels} if label.is_quantity else columns)
    ]
    features = pd.DataFrame(columns, copy=False)
    notices = (*table.notices, *gap_notices(features))
    dataset = Dataset(features, labels, classes, notices=notices, groups=groups, group=group, weights=table.weights)
    guessed = label.choice in (Choice.LAST, Choice.FIRST)
    dataset = replace(
        dataset,
        files=None if table.files is None else pd.Categorical(table.files),
        label_guessed=guessed,
        other_labels=tuple(name for name in columns if class_count(table, name)) if guessed else (),
    )
    return dataset, Layout([*table.columns], table.named, label.name, numeric, classes, group, (*names_of_groups,))


def _label_note(table: Table, label: Label, options: ReadOptions) -> str:
    chosen = f"the label is {label.name!r}, chosen {label.choice}"
    if table.target_origin and label.name == table.target:
        chosen = table.target_origin
    if label.is_quantity and options.task is None:
        return f"{chosen}; it holds a quantity rather than classes, so the task is regression"
    return chosen


def gap_notes(features: pd.DataFrame) -> list[str]:
    return [notice.sentence() for notice in gap_notices(features)]


def gap_notices(features: pd.DataFrame) -> list[Notice]:
    gaps = pd.Series({name: np.count_nonzero(pd.isna(column.array)) for name, column in features.items()})
    gaps = gaps[gaps > 0]
    is_number = features.dtypes[gaps.index] == np.dtype(float)
    kinds = {"filled with the training rows' median": gaps[is_number], "taken as a category": gaps[~is_number]}
    return [
        Notice(
            "gaps", f"gaps {how}: {{count:,}}, in {{columns}}", {"count": int(found.sum()), "columns": [*found.index]}
        )
        for how, found in kinds.items()
        if len(found)
    ]


def with_test_rows(
    dataset: Dataset, layout: Layout, file: Path, options: ReadOptions, labels_file: Path | None
) -> Dataset:
    table, features, truth = match_file(file, layout, options, labels_file)
    with naming(file):
        if truth is None:
            raise DataError(f"a test file needs the label {layout.label!r}")
        labels = match_classes(truth, dataset.classes) if dataset.classes else truth
        if dataset.classes and (labels < 0).any():
            row = int(labels.argmin())
            raise DataError(f"row {row + 1}: the label {truth[row]!r} is not a class of the training file")
        if np.isnan(labels).any():
            raise DataError(f"row {np.isnan(labels).argmax() + 1} has no label")
        groups = None if dataset.groups is None else np.append(dataset.groups, _test_groups(table, layout))
    weights = None
    if dataset.weights is not None:
        weights = np.append(dataset.weights, np.ones(len(labels)) if table.weights is None else table.weights)
    return replace(
        dataset,
        features=pd.concat([dataset.features, features], ignore_index=True),
        labels=np.append(dataset.labels, labels),
        n_test=len(labels),
        groups=groups,
        weights=weights,
        notices=(*dataset.notices, *(notice.about("test file") for notice in table.notices)),
    )


def _test_groups(table: Table, layout: Layout) -> np.ndarray:
    """Codes that go on from the training file's. A test file without the column is one new group."""
    known = np.array(layout.groups, dtype=object)
    if not (column := table.find(layout.group or "")):
        return np.full(len(table), len(known))
    codes = pd.factorize(np.append(known, group_names(table, column)))[0][len(known) :]
    if shared := known[np.unique(codes[codes < len(known)])].tolist():
        table.notices.append(
            Notice.plain(f"these groups of {column!r} are in the training file too: {listed(shared)}", warning=True)
        )
    return codes
