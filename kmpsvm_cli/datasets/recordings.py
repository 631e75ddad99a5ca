"""Whether several files are parts of one labelled table, or recordings whose class is in their paths."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from ..core.columns import folded
from .columns import read_column, tells_time
from .contents import MOST_COMPARED, NOTABLE, Holds, holds, predictability
from .errors import DataError, refusal
from .folders import DataFile
from .identifiers import why_not_a_feature
from .labels import candidates, named_label
from .names import PART, PERSON, STAMP, STATE, TIME, UNIT, is_named
from .numbers import holds_numbers
from .options import ReadOptions
from .path_classes import class_folders, classes_by_path, split_name
from .path_questions import UNCLEAR_PATHS
from .readers.edge_impulse import LABELS_FILE, exported_labels
from .table import AS_DATES, Table

PREDICTABLE = 0.5  # The last column may be a label if the others explain this share of its variance.


def names_the_class(files: Sequence[DataFile], options: ReadOptions) -> bool:
    """Return whether the user has said that the paths give the classes."""
    return bool(options.class_per_file or options.class_from or (files[0].fields and files[0].fields.label))


def ask_about_paths(sample: Table, files: Sequence[DataFile], options: ReadOptions) -> None:
    """Stop before the other files are read if this one has no label, and the paths can be taken in several ways."""
    if names_the_class(files, options) or _is_told_a_label(sample, options):
        return
    names = candidates(sample, options)
    if any(is_named(name, STATE) or holds(sample, name) is not Holds.QUANTITY for name in names):
        return
    if named_label(sample, _without_y_axis(sample, names), options.task):
        return
    if exported_labels([file.path for file in files]) or not _question(files):
        return
    # Small files may turn out to be side files, whose names do not count.
    largest = max(file.path.stat().st_size for file in files)
    if question := _question([file for file in files if 10 * file.path.stat().st_size >= largest]):
        raise question


def _without_y_axis(table: Table, names: list[str]) -> list[str]:
    """Leave out a column `y` that goes with an `x`, since that is a sensor's axis and no label."""
    return [name for name in names if folded(name) != "y" or not table.find("x")]


def _question(files: Sequence[DataFile]) -> DataError | None:
    """Return the question that these paths raise, if they can be taken in several ways."""
    try:
        classes_by_path(files, None)
    except DataError as error:
        return error if error.notice.kind == UNCLEAR_PATHS else None
    return None


def label_by_file(table: Table, files: Sequence[DataFile], options: ReadOptions) -> None:
    """Add a column that holds the class of each row's file, unless the files have a label among their columns."""
    assert table.files is not None
    origin = "from the names of the files or their folders"
    if files[0].fields and files[0].fields.label:
        classes = [file.fields.label if file.fields else "" for file in files]
    elif options.class_per_file:
        classes = [file.stem for file in files]
    elif options.class_from:
        classes = classes_by_path(files, options.class_from)
    elif not _is_told_a_label(table, options) and (exported := exported_labels([file.path for file in files])):
        classes, origin = exported, f"from {LABELS_FILE}"
    elif _has_a_label(table, files, options):
        return
    else:
        classes = classes_by_path(files, None)
        _check_not_one_table(table, candidates(table, options), files, classes)
    if len(set(classes)) < 2:
        raise _one_class(classes[0], candidates(table, options))
    name = "label"
    while table.find(name):
        name = f"file {name}"
    table.columns[name] = np.array(classes, dtype=object)[table.files.codes]
    table.target, table.target_origin, table.recordings = name, origin, True


def _is_told_a_label(table: Table, options: ReadOptions) -> bool:
    return bool(options.target or table.target or table.label_is_last or options.task == "regress")


def _has_a_label(table: Table, files: Sequence[DataFile], options: ReadOptions) -> bool:
    """Return whether one of the files' columns is the label, so that their paths give no class."""
    if _is_told_a_label(table, options):
        return True
    if table.recordings:  # The format holds nothing but readings.
        return False
    names = candidates(table, options)
    if not names:
        return True
    classes, by_folder = _likely_classes(files)
    are_parts = _are_parts(classes)
    may_be_named = names if are_parts and not by_folder else _without_y_axis(table, names)
    if named_label(table, may_be_named, options.task if are_parts else "classify"):
        return True

    ends = (names[-1], names[0])
    with_classes = [name for name in ends if holds(table, name) is Holds.CLASSES and not _tells_time(table, name)]
    if not with_classes:
        return False
    return are_parts or _outweighs_the_paths(table, with_classes[0], names, classes, by_folder)


def _outweighs_the_paths(table: Table, name: str, names: list[str], classes: list[str], by_folder: bool) -> bool:
    """Return whether a column of classes is the label, although the paths give `classes` too. It stops if unsure.

    Such a column may also be a reading, such as that of a button.
    """
    assert table.files is not None
    column, is_last = pd.Series(table.columns[name]), name == names[-1]
    repeats_the_paths = column.groupby(np.array(classes)[table.files.codes]).nunique().max() == 1
    if repeats_the_paths:
        return is_last
    is_text = not holds_numbers(table.columns[name])
    varies_within_a_file = column.groupby(table.files.codes).nunique().max() > 1
    if is_last and is_text and varies_within_a_file:
        return True
    is_one_of_several = sum(holds(table, other) is Holds.CLASSES for other in names[:MOST_COMPARED]) > 1
    looks_like_a_reading = not is_text and not is_named(name, STATE)
    if looks_like_a_reading and (by_folder or is_one_of_several):
        return False
    raise _table_or_classes(name, classes)


def _tells_time(table: Table, name: str) -> bool:
    """Return whether a column is a clock. A coarse clock has as few values as a column of classes."""
    reason = why_not_a_feature(replace(table, recordings=True), name, read_column(table, name))
    return reason == AS_DATES or (tells_time(name, reason) and is_named(name, STAMP, TIME))


def _likely_classes(files: Sequence[DataFile]) -> tuple[list[str], bool]:
    """Return the classes that the paths would give if nothing were asked, and whether they are folders."""
    if levels := class_folders(files):
        return levels[0], True
    return [split_name(file.stem).body for file in files], False


def _check_not_one_table(table: Table, names: list[str], files: Sequence[DataFile], classes: list[str]) -> None:
    """Stop if the files may be parts of one table whose last column is a quantity to predict.

    That is likely if the other columns predict the last one, and do not predict which file a row is in.
    """
    assert table.files is not None
    if table.recordings or len(set(classes)) < 2:
        return
    if _are_parts(classes):
        raise _table_or_classes(names[-1], classes)
    a_class_has_several_files = len(set(classes)) < len(classes)
    if a_class_has_several_files or len(names) < 2:
        return
    first = next(iter(table.columns))
    has_a_clock = why_not_a_feature(table, first, read_column(table, first))
    are_axes = sum(a != b for a, b in zip(names[-1], names[-2], strict=False)) <= 1  # as `ay` and `az` are
    if has_a_clock or are_axes:
        return
    if predictability(table.only(table.files.codes == 0), names[-1], names[:-1]) < PREDICTABLE:
        return
    with_files = Table({**table.columns, "": table.files.codes.astype(float)}, decimal=table.decimal)
    if predictability(with_files, "", names[:-1]) < NOTABLE:
        raise _table_or_classes(names[-1], classes)


def _are_parts(classes: list[str]) -> bool:
    """Return whether these names, one for each file, are those of a table's parts, such as months."""
    different = set(classes)
    without_sides = {name.lower().replace("test", "train").replace("training", "train") for name in different}
    if len(without_sides) < 2:
        return True
    # Files that share a digit or a letter are a class.
    are_symbols = len(different) < len(classes) and all(len(name) == 1 for name in different)
    without_digits = {"".join(" " if letter.isdigit() else letter for letter in name.lower()) for name in different}
    return not are_symbols and all(is_named(name, PART, PERSON, UNIT) for name in without_digits)


def _one_class(name: str, columns: list[str]) -> DataError:
    wording = "all the files have the class {name!r}" if name else "the files' paths name no class"
    wording += ", and a second class is needed; add recordings of another, with its name in their names or their folder"
    if len(columns) > 1:
        wording += ". If the files are parts of one table, name its label with {--target}, such as {column!r}"
    return refusal("files", wording, name=name, column=columns[-1] if columns else "")


def _table_or_classes(column: str, classes: list[str]) -> DataError:
    is_one_each = len(set(classes)) in (1, len(classes))
    wording = (
        "the files may be parts of one table, or one class each; name the label with {--target}, such as {column!r}, "
        + ("or set {--class-per-file}" if is_one_each else "or set {--class-from name} or {--class-from folder}")
    )
    return refusal("files", wording, column=column)
