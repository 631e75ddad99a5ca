"""From a user's files to a labelled data set."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from ..core.columns import GAPS
from ..core.notice import Fact, Notice
from ..core.stated import Stated
from .classes import MAX_CLASSES, class_key, match_classes, read_classes
from .clocks import read_clock
from .columns import column_roles
from .dataset import Dataset
from .errors import DataError, naming, refusal
from .folders import DataFile, data_files
from .groups import file_groups, group_names
from .labels import Label, choose_label
from .loading import read_file, read_table
from .matching import Layout, later_timeline, match_file
from .missing import (
    asked_code,
    far_label_places,
    find_codes,
    warn_of_unlearnable_labels,
    warn_of_wild_cells,
    without_codes,
)
from .numbers import parse_number, read_numbers
from .options import ReadOptions
from .recordings import ask_about_paths, label_by_file, names_the_class
from .several_files import files_title
from .table import Table, as_text, mapped
from .timeline import read_timeline, sittings

MOST_NEW = 0.2  # of the test rows; more are likelier to be classes that are spelt in another way


def read_dataset(
    paths: Path | Sequence[Path], options: ReadOptions, labels_file: Path | None = None
) -> tuple[Dataset, Layout]:
    """Read these files or folders. The layout is what later files must match."""
    paths = [paths] if isinstance(paths, Path) else paths
    files, notices = data_files(paths, options.names)
    if len(files) > 1 and not labels_file:
        _ask_early(files, options)
    table, files = read_table(files, options, labels_file)
    table.notices[:0] = notices
    with naming(files_title([file.path for file in files])):
        if names_the_class(files, options) and (
            len(files) < 2 or labels_file or options.target or options.task == "regress"
        ):
            option = "{--class-from}" if options.class_from else "{--class-per-file}"
            option = option if options.class_from or options.class_per_file else "{{class}} in {--names}"
            raise refusal("files", option + " needs several files, and excludes {--target}, {--labels} and regression")
        table.categorical = table.categorical | {table.require(name) for name in options.categorical}
        if len(files) > 1:
            label_by_file(table, files, options)
        label = choose_label(table, options)
        return _dataset(_usable_rows(table, label, options), label, options)


def _ask_early(files: Sequence[DataFile], options: ReadOptions) -> None:
    """Look at the largest file alone. Any fault of that file is reported when it is read with the others."""
    sample = None
    with suppress(DataError):
        sample = read_file(max((file.path for file in files), key=lambda path: path.stat().st_size), options, ())
    if sample is not None:
        ask_about_paths(sample, files, options)


def _dataset(table: Table, label: Label, options: ReadOptions) -> tuple[Dataset, Layout]:
    if label.is_quantity:
        labels, classes = read_numbers(table, label.name), tuple[str, ...]()
    else:
        labels, classes = read_classes(table, label.name, options.keep_case)
    columns, group, times = column_roles(table, label.name, labels, options)
    clock = read_clock(table, times)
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
        clock = clock.take(~unlabelled) if clock else None
        if classes:
            codes[label.name] = float(classes[int(_is_a_code(classes, codes).argmax())])
            labels, classes = read_classes(replace(table, notices=[]), label.name, options.keep_case)
    if label.is_quantity and len(pd.unique(labels)) < 2:
        raise DataError(f"the label {label.name!r} has only one value, or none, so there is nothing to learn")
    if label.is_quantity:
        warn_of_unlearnable_labels(table, label.name, labels)

    of_sittings = None if table.files is None else sittings(clock, table.files.codes)
    groups, names_of_groups = _groups(table, group, options)
    if groups is None:
        groups = file_groups(table, of_sittings, labels)
    with_other_roles = {label.name, group, *map(table.require, (*options.keep, *options.categorical, *options.ignore))}
    units = {name: unit for name, unit in table.units.items() if name in columns or name == label.name}
    stated = Stated(units=units, names=options.names)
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
        sittings=of_sittings,
        timeline=read_timeline(table, clock, with_other_roles),
        kept=tuple(map(table.require, options.keep)),
        shows_log=table.recordings or table.is_log or bool(clock and clock.runs_one_way),
        stated=stated,
        far_labels=far_label_places(table, label.name, labels) if label.is_quantity else {},
        label=label.name,
        label_guessed=label.guessed,
        other_labels=label.others,
    )
    layout = Layout([*table.columns], table.named, label.name, numeric, classes, group, (*names_of_groups,))
    return dataset, replace(layout, missing=codes, stated=stated)


def _groups(table: Table, column: str | None, options: ReadOptions) -> tuple[np.ndarray | None, Sequence[str]]:
    """Return each row's group and the groups' names, from a column or else from the paths, if either gives any."""
    is_in_pattern = "{group}" in (options.names or "")
    if column:
        numbers, names = pd.factorize(group_names(table, column))
        if len(names) < 2:
            wording = "{column!r} has only one value, so no group can be held out; {--group} needs two or more"
            raise refusal("group", wording, column=column)
        return numbers, list(names)
    numbers, names = pd.factorize(_path_groups(table)) if table.path_groups else (None, [])
    if len(names) < 2:
        if is_in_pattern:
            raise refusal("group", "the {{group}} in {--names} has only one value, so no group can be held out")
        return None, []
    wording = "the files' paths give {count:,} groups, {names}, so the scores are for one that training has not seen"
    table.note("group", wording, count=len(names), names=list(names))
    return numbers, list(names)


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
        sittings=None if files is None else _with_test_sittings(dataset, table),
        timeline=dataset.timeline.followed_by(later_timeline(table, layout), len(dataset.labels), len(truth)),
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


def _with_test_sittings(dataset: Dataset, table: Table) -> np.ndarray:
    training = np.zeros(len(dataset.labels), int) if dataset.sittings is None else dataset.sittings
    return np.append(training, training.max(initial=0) + 1 + _file_numbers(table))


def _file_numbers(table: Table) -> np.ndarray:
    return np.zeros(len(table), int) if table.files is None else table.files.codes.astype(int)


def _path_groups(table: Table) -> np.ndarray:
    return np.array(table.path_groups, dtype=object)[_file_numbers(table)]


def _with_test_groups(groups: np.ndarray, table: Table, layout: Layout, options: ReadOptions) -> np.ndarray | None:
    """A test file that names no group is one new group. Return None if its split overrules a group that was found."""
    if column := table.find(layout.group or ""):
        names = group_names(table, column)
    elif layout.groups and not layout.group and table.path_groups:
        column, names = "{group}", _path_groups(table)
    else:
        return np.append(groups, groups.max() + 1 + _file_numbers(table))
    known = np.array(layout.groups, dtype=object)
    codes = pd.factorize(np.append(known, names))[0][len(known) :]
    if shared := known[np.unique(codes[codes < len(known)])].tolist():
        table.notices.append(shared_groups(column, shared))
    return None if shared and not options.group else np.append(groups, codes)


def shared_groups(column: str, shared: list[str]) -> Notice:
    wording = "the scores are not for new groups, as these of {column!r} are in the training file too: {groups}"
    return Notice("shared-groups", wording, {"column": column, "groups": shared}, warning=True)
