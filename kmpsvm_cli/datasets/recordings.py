"""Whether several files are parts of one labelled table, or recordings whose class is in their paths."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from ..core.columns import folded
from .columns import read_column, tells_time
from .errors import DataError, refusal
from .folders import DataFile
from .identifiers import why_not_a_feature
from .labels import MOST_COMPARED, NOTABLE, Holds, candidates, holds, named_label, predictability
from .names import PART, PERSON, STAMP, STATE, TIME, UNIT, is_named
from .numbers import holds_numbers
from .options import ReadOptions
from .path_classes import class_folders, classes_by_path, split_name
from .path_questions import UNCLEAR_PATHS
from .readers.edge_impulse import LABELS_FILE, exported_labels
from .table import AS_DATES, Table

PREDICTABLE = 0.5  # of the last column's variance


def names_the_class(files: Sequence[DataFile], options: ReadOptions) -> bool:
    """Whether the user has said that the paths give the classes."""
    return bool(options.class_per_file or options.class_from or (files[0].fields and files[0].fields.label))


def ask_about_paths(sample: Table, files: Sequence[DataFile], options: ReadOptions) -> None:
    """Stop before the other files are read if this one has no label, and the paths can be taken in several ways."""
    if names_the_class(files, options) or _is_told_a_label(sample, options):
        return
    names = candidates(sample, options)
    if any(is_named(name, STATE) or holds(sample, name) is not Holds.QUANTITY for name in names):
        return
    if named_label(sample, [name for name in names if folded(name) != "y" or not sample.find("x")], options.task):
        return
    if exported_labels([file.path for file in files]) or not _question(files):
        return
    # Small files may turn out to be side files, whose names do not count.
    largest = max(file.path.stat().st_size for file in files)
    if question := _question([file for file in files if 10 * file.path.stat().st_size >= largest]):
        raise question


def _question(files: Sequence[DataFile]) -> DataError | None:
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
    """A column of classes may also be a reading, such as a button's, so it counts only if the paths give no others."""
    assert table.files is not None
    if _is_told_a_label(table, options):
        return True
    if table.recordings:  # The format holds nothing but readings.
        return False
    names, (classes, by_folder) = candidates(table, options), _likely_classes(files)
    are_parts = _are_parts(classes)
    no_axes = [name for name in names if (are_parts and not by_folder) or folded(name) != "y" or not table.find("x")]
    if not names or named_label(table, no_axes, options.task if are_parts else "classify"):
        return True
    ends = [name for name in (names[-1], names[0]) if holds(table, name) is Holds.CLASSES]
    ends = [name for name in ends if not _tells_time(table, name)]
    if are_parts or not ends:
        return bool(ends)
    column = pd.Series(table.columns[ends[0]])
    if column.groupby(np.array(classes)[table.files.codes]).nunique().max() == 1:
        return ends[0] == names[-1]  # It only repeats the files' classes.
    is_text = not holds_numbers(table.columns[ends[0]])
    varies_within_a_file = column.groupby(table.files.codes).nunique().max() > 1
    if ends[0] == names[-1] and is_text and varies_within_a_file:
        return True
    is_one_of_several = sum(holds(table, name) is Holds.CLASSES for name in names[:MOST_COMPARED]) > 1
    if is_text or is_named(ends[0], STATE) or not (by_folder or is_one_of_several):
        raise _table_or_classes(ends[0], classes)
    return False


def _tells_time(table: Table, name: str) -> bool:
    """A coarse clock has as few values as a column of classes."""
    reason = why_not_a_feature(replace(table, recordings=True), name, read_column(table, name))
    return reason == AS_DATES or (tells_time(name, reason) and is_named(name, STAMP, TIME))


def _likely_classes(files: Sequence[DataFile]) -> tuple[list[str], bool]:
    """Return the classes that the paths would give if nothing were asked, and whether they are folders."""
    if levels := class_folders(files):
        return levels[0], True
    return [split_name(file.stem).body for file in files], False


def _check_not_one_table(table: Table, names: list[str], files: Sequence[DataFile], classes: list[str]) -> None:
    """If the other columns tell the last one, but not the file, the files are more likely one table of a quantity."""
    assert table.files is not None
    if table.recordings or len(set(classes)) < 2:
        return
    if _are_parts(classes):
        raise _table_or_classes(names[-1], classes)
    if len(set(classes)) < len(classes) or len(names) < 2:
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
    """Whether these names are those of a table's parts, such as months. Files that share a digit are a class."""
    different = set(classes)
    are_symbols = len(different) < len(classes) and all(len(name) == 1 for name in different)
    words = {"".join(" " if letter.isdigit() else letter for letter in name.lower()) for name in different}
    sides = {name.replace("test", "train").replace("training", "train") for name in map(str.lower, different)}
    return len(sides) < 2 or (all(is_named(name, PART, PERSON, UNIT) for name in words) and not are_symbols)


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
