"""Lining a later file up with the training file."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from ..core.columns import GAPS, NumberColumn
from ..core.notice import listed
from ..core.stated import Stated, same_unit
from ..core.table_model import TableModel
from ..core.windows import runs
from .classes import respelled
from .clocks import read_clock
from .columns import read_categories, read_column, tells_time
from .errors import DataError, naming, refusal
from .folders import DataFile, data_files
from .identifiers import why_not_a_feature
from .loading import read_table
from .missing import without_codes
from .numbers import parse_number, read_numbers
from .options import ReadOptions
from .path_classes import known_classes
from .readers.edge_impulse import exported_labels
from .several_files import files_title
from .table import Table, as_text, mapped
from .timeline import Timeline, check_step, comparable, find_recordings, order_notices, read_timeline

FLAGS = {"true": 1.0, "false": 0.0} | dict.fromkeys(GAPS, np.nan)


class Matched(NamedTuple):
    """A later file, lined up with the training file."""

    table: Table
    features: pd.DataFrame  # the columns in use, under the training file's names
    truth: np.ndarray | None  # The labels, if it has them: text with gaps as typed, or floats with NaN for a gap.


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
    stated: Stated = field(default_factory=Stated)
    windowed: bool = False  # whether the model takes windows, so that the order of the rows matters

    @classmethod
    def of(cls, model: TableModel) -> "Layout":
        """Return the layout of the file that a model was fitted to."""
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
            model.group,
            unused=set(model.unused),
            missing={name: code for name, code in codes.items() if code is not None},
            stated=model.stated,
            windowed=model.windowing is not None,
        )


def match_file(
    paths: Path | Sequence[Path],
    layout: Layout,
    options: ReadOptions,
    labels: Path | None = None,
    empty_rows: bool = True,
) -> Matched:
    """Read these files or folders, and find the training file's columns in them.

    `labels` is a file that holds only the labels. With `empty_rows`, a row of empty cells is kept as a row of gaps.
    """
    categories = [name for name, numeric in layout.numeric.items() if not numeric]
    paths = [paths] if isinstance(paths, Path) else paths
    files, notices = data_files(paths, options.names, layout.stated.names)
    table, files = read_table(files, replace(options, categorical=categories), labels, layout.names, empty_rows)
    table.notices[:0] = notices
    with naming(files_title([file.path for file in files])):
        label = table.require(options.target) if options.target else table.target
        sources = _by_name(table, layout) if table.named and layout.named else _by_position(table, layout, label)
        features = _features(table, sources, layout)
        label = label or sources.get(layout.label)
        truth = _truth(table, label, layout) if label else _truth_by_file(table, files, layout, options)
        matched = Matched(table, features, truth)
        return _in_time_order(matched, layout) if layout.windowed else matched


def _features(table: Table, sources: dict[str, str], layout: Layout) -> pd.DataFrame:
    """Read the columns in use. `sources` maps the training file's names to this table's."""
    needed = {name: numeric for name, numeric in layout.numeric.items() if name not in layout.unused}
    lacking = [name for name in needed if name not in sources]
    are_zeros = table.sparse and all(map(str.isdigit, lacking))  # A LIBSVM file leaves out a column of zeros.
    if lacking and not are_zeros:
        raise DataError(f"the model needs columns that this file lacks: {listed(lacking)}")
    _check_units(table, sources, layout)
    columns = {}
    for name, numeric in needed.items():
        if name not in sources:
            columns[name] = np.zeros(len(table))
        elif numeric:
            columns[name] = _numbers_or_flags(table, sources[name])
        else:
            columns[name] = read_categories(table, sources[name])
    return pd.DataFrame(without_codes(table, columns, layout.missing), range(len(table)))


def _check_units(table: Table, sources: dict[str, str], layout: Layout) -> None:
    for name, unit in layout.stated.units.items():
        found = table.units.get(sources.get(name, ""))
        if found and name not in layout.unused and not same_unit(found, unit):
            wording = "{column!r} is in {unit!r} here, and in {other!r} in the training files; convert it"
            raise refusal("units", wording, column=name, unit=found, other=unit)


def later_timeline(table: Table, layout: Layout) -> Timeline:
    """Return the clock and the trials of a later file of recordings."""
    # A file without names has its columns in the training file's places, or else only the inputs.
    if not table.named and len(table.columns) <= len(layout.numeric):
        return Timeline(read_clock(table, {}))
    inputs = {table.find(name) for name in (*layout.numeric, layout.label)}
    if not table.named:
        inputs = {found for found, name in zip(table.columns, layout.names, strict=False) if name in layout.numeric}
    as_recordings = replace(table, recordings=True)
    others = {}
    for name in (name for name in table.columns if name not in inputs):
        with suppress(DataError):  # Stray words do no harm in a column that the model does not use.
            others[name] = read_column(table, name)
    times = {
        name: values
        for name, values in others.items()
        if tells_time(name, why_not_a_feature(as_recordings, name, values))
    }
    step = layout.stated.step
    if step and (known := table.find(step.column or "")) in others:
        times = {str(known): others[str(known)]}
    return read_timeline(table, read_clock(table, times), inputs)


def _in_time_order(matched: Matched, layout: Layout) -> Matched:
    """Put each recording's rows in time order, mark where each ends, and check its step against the model's."""
    table, features, truth = matched
    timeline = later_timeline(table, layout)
    files = None if table.files is None else table.files.codes
    group = table.find(layout.group or "")
    groups = carried(as_text(table.columns[group])) if group else None
    order, recordings = find_recordings(timeline, len(table), files, groups)

    step = layout.stated.step
    check_step(timeline.take(order).clock, recordings, table.files, step, "the training files")
    if step and not (timeline.clock and comparable(timeline.clock, step)):
        wording = "no clock here can be compared with that of the training files, whose step is {step}"
        table.note("step-unchecked", wording, step=step.description)

    whole_files = runs(len(table), files)
    table.rows_in_file = np.arange(len(table)) - np.repeat(whole_files.firsts, whole_files.lengths)
    table = table.take(order)
    table.recording_numbers = np.repeat(np.arange(len(recordings.firsts)), recordings.lengths)
    table.notices += order_notices(order)
    return Matched(table, features.iloc[order].reset_index(drop=True), None if truth is None else truth[order])


def unlabelled_rows(truth: np.ndarray, classes: Sequence[str]) -> np.ndarray:
    """Return for each of a later file's labels whether it is a gap. Without classes, the labels are numbers."""
    return mapped(truth, GAPS.__contains__, bool) if classes else np.isnan(truth)


def carried(labels: np.ndarray) -> np.ndarray:
    """Give a row with no label or group that of the row before, so that an empty row does not end a recording."""
    given = pd.Series(labels, dtype=object)
    return given.mask(given.isin(GAPS)).ffill().fillna("").to_numpy()


def _numbers_or_flags(table: Table, name: str) -> np.ndarray:
    """Read a column of numbers. An estimator takes True and False as 1 and 0, and a file has them as words."""
    column = table.columns[name]
    if column.dtype == object and {text.lower() for text in pd.unique(column)} <= FLAGS.keys():
        return mapped(column, lambda text: FLAGS[text.lower()], float)
    return read_numbers(table, name)


def _truth(table: Table, label: str, layout: Layout) -> np.ndarray:
    if not layout.classes:
        return without_codes(table, {layout.label: read_numbers(table, label)}, layout.missing)[layout.label]
    texts = respelled(table, label, layout.classes)
    code_for_no_label = layout.missing.get(layout.label)
    if code_for_no_label is None:
        return texts
    return mapped(texts, lambda text: "" if parse_number(text, ".") == code_for_no_label else text)


def _truth_by_file(table: Table, files: list[DataFile], layout: Layout, options: ReadOptions) -> np.ndarray | None:
    """Return each row's class from its file's path, or None if no path gives one.

    A file whose path gives no class has a gap for its label, so the scores are for the others.
    """
    if not layout.classes:
        return None
    if options.names and files[0].fields and files[0].fields.label:
        classes = [file.fields.label if file.fields else "" for file in files]
    else:
        classes = exported_labels([file.path for file in files]) or known_classes(files, layout.classes)
    if not any(classes):
        return None
    table.note("label", "the true classes are taken from the names of the files or their folders")
    if unnamed := [str(file.path) for file, name in zip(files, classes, strict=True) if not name]:
        table.note("files-unlabelled", "these files name no class, so they are not scored: {files}", files=unnamed)
    return np.array(classes, dtype=object)[table.file_numbers]


def _by_name(table: Table, layout: Layout) -> dict[str, str]:
    """Map the training file's names to this table's, which may differ in case or spacing."""
    exact = {name: name for name in (*layout.numeric, layout.label) if name in table.columns}
    if table.sparse:
        return exact
    others = {name: table.find(name) for name in (*layout.numeric, layout.label) if name not in exact}
    return exact | {name: found for name, found in others.items() if found and found not in exact}


def _by_position(table: Table, layout: Layout, label: str | None) -> dict[str, str]:
    """Map the training file's names to this table's by their places. `label` is its label, if that is known already."""
    if table.sparse:
        raise DataError("the model was not trained on a LIBSVM file, so these indices cannot be matched to its columns")
    present = [name for name in table.columns if name != label]
    all_but_the_label = [name for name in layout.names if name != layout.label]
    possible_columns = [all_but_the_label, list(layout.numeric)]
    if not label:
        possible_columns.insert(0, list(layout.names))
    for names in possible_columns:
        if len(names) == len(present):
            if names != present:  # Otherwise neither file has names, and they have the very same columns.
                table.note("by-position", "columns are matched by position, as one of the files does not name them")
            return dict(zip(names, present, strict=True))
    raise DataError(
        f"with no names to match by, its {len(table.columns)} columns must be the training file's "
        f"{len(layout.names)}, with or without the label"
    )
