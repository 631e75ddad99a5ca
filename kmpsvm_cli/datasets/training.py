"""From a user's file to a labelled data set."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from .dataset import Dataset
from .errors import DataError, listed, naming
from .loading import read_table
from .matching import Layout, read_matching
from .meaning.classes import match_classes, read_classes
from .meaning.columns import feature_columns
from .meaning.labels import choose_label
from .meaning.numbers import is_number
from .options import ReadOptions
from .table import GAPS, as_text


def read_dataset(file: Path, options: ReadOptions, labels_file: Path | None = None) -> tuple[Dataset, Layout]:
    table = read_table(file, options, labels=labels_file)
    with naming(file):
        label, how = choose_label(table, options.target, {table.require(name) for name in options.ignore})
        chosen = f"the labels are from {labels_file}" if labels_file else f"the label is {label!r}, chosen {how}"
        notes = [*table.notes, chosen]
        texts = as_text(table.columns[label])
        labelled = np.array([text not in GAPS for text in texts])
        if table.columns and _is_total(texts[-1], next(iter(table.columns.values()))):
            labelled[-1] = False
        if not labelled.all():
            where = table.place(int(labelled.argmin()), label)
            notes.append(f"rows left out, as they have no label: {np.sum(~labelled):,}, the first at {where}")
            table.columns = {name: column[labelled] for name, column in table.columns.items()}
            table.lines = np.array(table.lines)[labelled].tolist() if len(table.lines) else ()
        labels, classes, label_notes = read_classes(texts[labelled], label)
        columns, column_notes = feature_columns(table, label, options)
        if not columns:
            raise DataError("; ".join([f"there is no column to learn from beside the label {label!r}", *column_notes]))
    numeric = {name: column.dtype != object for name, column in columns.items()}
    features = pd.DataFrame(columns)
    notes += label_notes + column_notes
    if text := [name for name in numeric if not numeric[name]]:
        notes.append(f"encoded as categories: {listed(text)}")
    notes += gap_notes(features)
    return Dataset(features, labels, classes, notes=(*notes,)), Layout([*table.columns], table.named, label, numeric)


def _is_total(last_label: str, first_column: np.ndarray) -> bool:
    """A spreadsheet's closing row of sums."""
    last = str(first_column[-1])
    is_word = last.casefold().rstrip(":") in ("total", "totals", "sum", "grand total", "average", "mean")
    return is_word and (last == last_label or is_number(last_label)) and np.sum(first_column == last) == 1


def gap_notes(features: pd.DataFrame) -> list[str]:
    gaps = features.isna().sum()
    if not gaps.any():
        return []
    where = listed(list(gaps.index[gaps > 0]))
    return [f"gaps filled with the training rows' median or most frequent value: {gaps.sum():,}, in {where}"]


def with_test_rows(
    dataset: Dataset, layout: Layout, file: Path, options: ReadOptions, labels_file: Path | None
) -> Dataset:
    features, texts, notes = read_matching(file, layout, options, labels_file)
    if texts is None:
        raise DataError(f"{file}: a test file needs the label {layout.label!r}")
    labels = match_classes(texts, dataset.classes)
    if (labels < 0).any():
        row = int(labels.argmin())
        raise DataError(f"{file}: row {row + 1}: the label {texts[row]!r} is not a class of the training file")
    return replace(
        dataset,
        features=pd.concat([dataset.features, features], ignore_index=True),
        labels=np.append(dataset.labels, labels),
        n_test=len(labels),
        notes=(*dataset.notes, *(f"test file: {note}" for note in notes)),
    )
