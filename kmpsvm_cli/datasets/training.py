"""From a user's files to a labelled data set."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from ..core.columns import GAPS
from ..core.notice import Notice
from ..core.stated import Stated
from .classes import read_classes
from .clocks import read_clock
from .columns import column_roles
from .dataset import Dataset
from .errors import DataError, naming, refusal
from .folders import DataFile, data_files
from .groups import file_groups, group_names, groups_of_paths
from .labels import Label, choose_label, without_unlabelled
from .loading import read_file, read_table
from .matching import Layout
from .missing import (
    LEAST_LARGE_CODE,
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
        has_another_label = labels_file or options.target or options.task == "regress"
        if names_the_class(files, options) and (len(files) < 2 or has_another_label):
            wording = " needs several files, and excludes {--target}, {--labels} and regression"
            raise refusal("files", _option_that_names_the_class(options) + wording)
        table.categorical = table.categorical | {table.require(name) for name in options.categorical}
        if len(files) > 1:
            label_by_file(table, files, options)
        label = choose_label(table, options)
        return _dataset(_usable_rows(table, label, options), label, options)


def _option_that_names_the_class(options: ReadOptions) -> str:
    if options.class_from:
        return "{--class-from}"
    return "{--class-per-file}" if options.class_per_file else "{{class}} in {--names}"


def _ask_early(files: Sequence[DataFile], options: ReadOptions) -> None:
    """Ask about unclear paths from the largest file alone, before the time goes into reading them all.

    Any fault of that file is reported later, when it is read with the others.
    """
    sample = None
    with suppress(DataError):
        sample = read_file(max((file.path for file in files), key=lambda path: path.stat().st_size), options, ())
    if sample is not None:
        ask_about_paths(sample, files, options)


def _dataset(table: Table, label: Label, options: ReadOptions) -> tuple[Dataset, Layout]:
    """Turn a table whose label is chosen into typed columns, with their groups, clock and notices."""
    if label.is_quantity:
        labels, classes = read_numbers(table, label.name), tuple[str, ...]()
    else:
        labels, classes = read_classes(table, label.name, options.keep_case)
    columns, group, times = column_roles(table, label.name, labels, options)
    clock = read_clock(table, times)
    if not columns:
        raise _no_features(table, label.name)

    # A numeric label may hold a code for no reading, as any feature may.
    if label.is_quantity:
        columns[label.name] = labels
    columns, codes = _with_gaps_for_codes(table, columns, label.name, labels, options)
    labels = columns.pop(label.name, labels)

    unlabelled = np.isnan(labels) if label.is_quantity else _is_a_code(classes, codes)[labels]
    if unlabelled.any():
        table, labels = without_unlabelled(table, unlabelled, label.name), labels[~unlabelled]
        columns = {name: column[~unlabelled] for name, column in columns.items()}
        clock = clock.take(~unlabelled) if clock else None
        if classes:
            codes[label.name] = float(classes[int(_is_a_code(classes, codes).argmax())])
            labels, classes = read_classes(replace(table, notices=[]), label.name, options.keep_case)
    if label.is_quantity:
        if len(pd.unique(labels)) < 2:
            raise DataError(f"the label {label.name!r} has only one value, or none, so there is nothing to learn")
        warn_of_unlearnable_labels(table, label.name, labels)

    row_sittings = None if table.files is None else sittings(clock, table.files.codes)
    groups, names_of_groups = _groups(table, group, options)
    if groups is None:
        groups = file_groups(table, row_sittings, labels)

    named_by_user = map(table.require, (*options.keep, *options.categorical, *options.ignore))
    timeline = read_timeline(table, clock, other_roles={label.name, group, *named_by_user})
    units = {name: unit for name, unit in table.units.items() if name in columns or name == label.name}
    stated = Stated(units=units, names=options.names)
    numeric = {name: column.dtype != object for name, column in columns.items()}
    if categories := [name for name in numeric if not numeric[name]]:
        table.note("categories", "encoded as categories: {columns}", columns=categories)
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
        sittings=row_sittings,
        timeline=timeline,
        kept=tuple(map(table.require, options.keep)),
        shows_log=table.recordings or table.is_log or bool(clock and clock.runs_one_way),
        stated=stated,
        far_labels=far_label_places(table, label.name, labels) if label.is_quantity else {},
        label=label.name,
        label_guessed=label.guessed,
        other_labels=label.others,
    )
    layout = Layout(
        names=list(table.columns),
        named=table.named,
        label=label.name,
        numeric=numeric,
        classes=classes,
        group=group,
        groups=tuple(names_of_groups),
        missing=codes,
        stated=stated,
    )
    return dataset, layout


def _no_features(table: Table, label: str) -> DataError:
    wording = "there is no column to learn from beside the label {label!r}"
    if any(notice.kind == "left-out" for notice in table.notices):
        wording += "; {--keep} brings back {unused}"
    return refusal("no-features", wording, label=label, unused=[name for name in table.columns if name != label])


def _with_gaps_for_codes(
    table: Table, columns: dict[str, np.ndarray], label: str, labels: np.ndarray, options: ReadOptions
) -> tuple[dict[str, np.ndarray], dict[str, float]]:
    """Return the columns with gaps for their codes for no reading, and those codes. It also warns of wild cells."""
    looks_for_codes = options.missing or not table.sparse
    codes = find_codes(columns, label, labels, options.missing) if looks_for_codes else {}
    columns = without_codes(table, columns, codes)
    if codes and options.missing is None:
        table.note("no-reading", "{--missing none} takes every number as a reading")
    warn_of_wild_cells(table, columns)
    return columns, codes


def _groups(table: Table, column: str | None, options: ReadOptions) -> tuple[np.ndarray | None, Sequence[str]]:
    """Return each row's group and the groups' names, from a column or else from the paths, if either gives any."""
    is_in_pattern = "{group}" in (options.names or "")
    if column:
        numbers, names = pd.factorize(group_names(table, column))
        if len(names) < 2:
            wording = "{column!r} has only one value, so no group can be held out; {--group} needs two or more"
            raise refusal("group", wording, column=column)
        return numbers, list(names)
    numbers, names = pd.factorize(groups_of_paths(table)) if table.path_groups else (None, [])
    if len(names) < 2:
        if is_in_pattern:
            raise refusal("group", "the {{group}} in {--names} has only one value, so no group can be held out")
        return None, []
    wording = "the files' paths give {count:,} groups, {names}, so the scores are for one that training has not seen"
    table.note("group", wording, count=len(names), names=list(names))
    return numbers, list(names)


def _is_a_code(classes: Sequence[str], codes: dict[str, float]) -> np.ndarray:
    """Return for each class whether it is a feature's code for no reading. A small one, such as -1, is a class."""
    large = {code for code in codes.values() if abs(code) >= LEAST_LARGE_CODE}
    return np.array([parse_number(name, ".") in large for name in classes])


def _usable_rows(table: Table, label: Label, options: ReadOptions) -> Table:
    """Return the table without the rows that have no label, or whose weight is zero."""
    if label.is_quantity:
        unlabelled = np.isnan(read_numbers(table, label.name))
    else:
        code = asked_code(options.missing or "none")
        texts = as_text(table.columns[label.name])
        different = set(texts)
        gaps = different.intersection(GAPS)
        if code is not None:
            gaps |= {text for text in different if parse_number(text, ".") == code}
        unlabelled = mapped(texts, gaps.__contains__, bool) if gaps else np.zeros(len(table), bool)
    table = without_unlabelled(table, unlabelled, label.name)
    if table.weights is not None:
        table.note("weights", "the rows are weighted, as the file says")
        if count := int(np.sum(table.weights == 0)):
            table.note("rows-left-out", "rows left out, as their weight is zero: {count:,}", count=count)
            table = table.only(table.weights > 0)
    if not len(table):
        raise DataError(f"no row has a label in {label.name!r}")
    return table


def gap_notices(features: pd.DataFrame) -> list[Notice]:
    """Return a note on the gaps among numbers and one on those among categories, where there are any."""
    gaps = pd.Series({name: np.count_nonzero(pd.isna(column.array)) for name, column in features.items()})
    gaps = gaps[gaps > 0]
    is_number = features.dtypes[gaps.index] == np.dtype(float)
    treatments = {"filled with the training rows' median": gaps[is_number], "taken as a category": gaps[~is_number]}
    notices = []
    for treatment, counts in treatments.items():
        if len(counts):
            wording = f"gaps {treatment}: {{count:,}}, in {{columns}}"
            notices.append(Notice("gaps", wording, {"count": int(counts.sum()), "columns": list(counts.index)}))
    return notices
