"""From a user's files to a labelled data set."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from ..core.columns import GAPS
from ..core.notice import Fact, Notice
from .classes import MAX_CLASSES, class_key, match_classes, read_classes
from .columns import feature_columns
from .dataset import Dataset
from .errors import DataError, naming, refusal
from .groups import file_groups, group_names
from .labels import Label, choose_label
from .loading import read_table
from .matching import Layout, match_file
from .missing import asked_code, find_codes, warn_of_wild_cells, without_codes
from .numbers import parse_number, read_numbers
from .options import ReadOptions
from .recordings import label_by_file
from .several_files import files_title
from .table import Table, as_text, mapped

MOST_NEW = 0.2  # of the test rows; more are likelier to be classes that are spelt in another way


def read_dataset(
    paths: Path | Sequence[Path], options: ReadOptions, labels_file: Path | None = None
) -> tuple[Dataset, Layout]:
    """`paths` are files or folders."""
    table, files = read_table(paths, options, labels_file)
    with naming(files_title(files)):
        by_file = options.class_per_file or options.class_from
        if by_file and (len(files) < 2 or labels_file or options.target or options.task == "regress"):
            option = "{--class-from}" if options.class_from else "{--class-per-file}"
            raise refusal("files", option + " needs several files, and excludes {--target}, {--labels} and regression")
        table.categorical = table.categorical | {table.require(name) for name in options.categorical}
        if len(files) > 1:
            label_by_file(table, files, options)
        label = choose_label(table, options)
        return _dataset(_usable_rows(table, label, options), label, options)


def _dataset(table: Table, label: Label, options: ReadOptions) -> tuple[Dataset, Layout]:
    if label.is_quantity:
        labels, classes = read_numbers(table, label.name), tuple[str, ...]()
    else:
        labels, classes = read_classes(table, label.name, options.keep_case)
    columns, group = feature_columns(table, label.name, labels, options)
    if not columns:
        wording = "there is no column to learn from beside the label {label!r}"
        if any(notice.kind == "left-out" for notice in table.notices):
            wording += "; {--keep} brings back {unused}"
        unused = [name for name in table.columns if name != label.name]
        raise refusal("no-features", wording, label=label.name, unused=unused)
    quantity = {label.name: labels} if label.is_quantity else {}
    codes = {}
    if options.missing or not table.sparse:
        codes = find_codes(columns | quantity, label.name, labels, options.missing)
    columns = without_codes(table, columns | quantity, codes)
    if codes and options.missing is None:
        table.note("no-reading", "{--missing none} takes every number as a reading")
    warn_of_wild_cells(table, columns)
    labels = columns.pop(label.name, labels)
    if (unlabelled := np.isnan(labels) if label.is_quantity else _is_a_code(classes, codes)[labels]).any():
        table, labels = _without_unlabelled(table, unlabelled, label.name), labels[~unlabelled]
        columns = {name: column[~unlabelled] for name, column in columns.items()}
        if classes:
            codes[label.name] = float(classes[int(_is_a_code(classes, codes).argmax())])
            labels, classes = read_classes(replace(table, notices=[]), label.name, options.keep_case)
    if label.is_quantity and len(pd.unique(labels)) < 2:
        raise DataError(f"the label {label.name!r} has only one value, or none, so there is nothing to learn")

    groups, names_of_groups = pd.factorize(group_names(table, group)) if group else (file_groups(table, labels), ())
    if group and len(names_of_groups) < 2:
        wording = "{column!r} has only one value, so no group can be held out; {--group} needs two or more"
        raise refusal("group", wording, column=group)
    numeric = {name: column.dtype != object for name, column in columns.items()}
    if text := [name for name in numeric if not numeric[name]]:
        table.note("categories", "encoded as categories: {columns}", columns=text)
    features = pd.DataFrame(columns, copy=False)
    dataset = Dataset(
        features,
        labels,
        classes,
        notices=(*table.notices, *gap_notices(features)),
        groups=groups,
        weights=table.weights,
        published=tuple(table.splits),
        group=group,
        files=table.files,
        missing=codes,
        recordings=table.recordings,
        label=label.name,
        label_guessed=label.guessed,
        other_labels=label.others,
    )
    names = [*table.columns]
    return dataset, Layout(names, table.named, label.name, numeric, classes, group, (*names_of_groups,), missing=codes)


def _is_a_code(classes: Sequence[str], codes: dict[str, float]) -> np.ndarray:
    """For each class, whether it is the features' code for no reading. A small one, such as -1, may well be a class."""
    large = {code for code in codes.values() if abs(code) >= 99}
    return np.array([parse_number(name, ".") in large for name in classes])


def _usable_rows(table: Table, label: Label, options: ReadOptions) -> Table:
    """Without those that have no label or no weight."""
    if label.is_quantity:
        unlabelled = np.isnan(read_numbers(table, label.name))
    else:
        code = asked_code(options.missing or "none")
        texts = as_text(table.columns[label.name])
        gaps = {text for text in set(texts) if text in GAPS or (code is not None and parse_number(text, ".") == code)}
        unlabelled = mapped(texts, gaps.__contains__, bool) if gaps else np.zeros(len(table), bool)
    table = _without_unlabelled(table, unlabelled, label.name)
    if table.weights is not None:
        table.note("weights", "the rows are weighted, as the file says")
        if count := int(np.sum(table.weights == 0)):
            table.note("rows-left-out", "rows left out, as their weight is zero: {count:,}", count=count)
            table = table.only(table.weights > 0)
    if not len(table):
        raise DataError(f"no row has a label in {label.name!r}")
    return table


def _without_unlabelled(table: Table, unlabelled: np.ndarray, label: str) -> Table:
    if not unlabelled.any():
        return table
    wording = "rows left out, as they have no label: {count:,}, the first at {place}"
    table.note(
        "rows-left-out", wording, count=int(unlabelled.sum()), place=table.place(int(unlabelled.argmax()), label)
    )
    return table.only(~unlabelled)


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
    dataset: Dataset, layout: Layout, path: Path, options: ReadOptions, labels_file: Path | None
) -> Dataset:
    """A class that only the test rows have comes last. No model predicts it, so its rows count as errors."""
    table, features, truth = match_file(path, layout, options, labels_file, empty_rows=False)
    with naming(path):
        if truth is None:
            raise DataError(f"a test file needs the label {layout.label!r}")
        unlabelled = mapped(truth, GAPS.__contains__, bool) if dataset.classes else np.isnan(truth)
        if unlabelled.all():
            raise DataError(f"no row has a label in {layout.label!r}")
        table, truth = _without_unlabelled(table, unlabelled, layout.label), truth[~unlabelled]
        classes = _with_new_classes(table, truth, dataset.classes) if dataset.classes else ()
        groups = None if dataset.groups is None else _with_test_groups(dataset.groups, table, layout, options)
    weights = None
    if dataset.weights is not None:
        weights = np.append(dataset.weights, np.ones(len(truth)) if table.weights is None else table.weights)
    files = None
    if dataset.files is not None or table.files is not None:
        training = ["the training file"] * len(dataset.labels) if dataset.files is None else dataset.files
        files = pd.Categorical([*training, *([str(path)] * len(truth) if table.files is None else table.files)])
    return replace(
        dataset,
        features=pd.concat([dataset.features, features[~unlabelled]], ignore_index=True),
        labels=np.append(dataset.labels, match_classes(truth, classes) if classes else truth),
        classes=classes,
        n_test=len(truth),
        groups=groups,
        group=None if groups is None else dataset.group,
        files=files,
        weights=weights,
        notices=(*dataset.notices, *(notice.about("test file") for notice in table.notices)),
    )


def _with_new_classes(table: Table, truth: np.ndarray, classes: tuple[str, ...]) -> tuple[str, ...]:
    is_new = match_classes(truth, classes) < 0
    if not (new := [*{class_key(text): text for text in pd.unique(truth[is_new])}.values()]):
        return classes
    facts: dict[str, Fact] = {"new": new, "classes": [*classes], "count": int(is_new.sum())}
    if is_new.mean() > MOST_NEW or len(classes) + len(new) > MAX_CLASSES:
        wording = (
            "{count:,} rows have the labels {new}, and the training file's classes are {classes}; spell them alike"
        )
        raise DataError(Notice("new-classes", wording, facts))
    wording = "no training row has the classes {new}, so their rows count as errors: {count:,}"
    table.notices.append(Notice("new-classes", wording, facts))
    return (*classes, *new)


def _with_test_groups(groups: np.ndarray, table: Table, layout: Layout, options: ReadOptions) -> np.ndarray | None:
    """A test file without the group's column is one new group. None if its split overrules a group that was found."""
    if not (column := table.find(layout.group or "")):
        own = np.zeros(len(table), int) if table.files is None else table.files.codes.astype(int)
        return np.append(groups, groups.max() + 1 + own)
    known = np.array(layout.groups, dtype=object)
    codes = pd.factorize(np.append(known, group_names(table, column)))[0][len(known) :]
    if shared := known[np.unique(codes[codes < len(known)])].tolist():
        table.notices.append(shared_groups(column, shared))
    return None if shared and not options.group else np.append(groups, codes)


def shared_groups(column: str, shared: list[str]) -> Notice:
    wording = "the scores are not for new groups, as these of {column!r} are in the training file too: {groups}"
    return Notice("shared-groups", wording, {"column": column, "groups": shared}, warning=True)
