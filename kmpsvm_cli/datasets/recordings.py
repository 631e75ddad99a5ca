"""Files that have no label: their class is their folder, or their name without its counter or ID."""

import os
import re
from collections.abc import Sequence
from itertools import zip_longest
from pathlib import Path

import numpy as np
import pandas as pd

from ..core.columns import folded
from .classes import class_key
from .columns import read_column
from .errors import DataError, refusal
from .identifiers import why_not_a_feature
from .labels import MOST_COMPARED, NOTABLE, Holds, candidates, holds, named_label, predictability
from .names import PART, PERSON, STATE, UNIT, is_named
from .numbers import holds_numbers
from .options import ReadOptions
from .readers.source import unpacked_name
from .table import Table

PREDICTABLE = 0.5  # of the last column's variance
_COUNTER = re.compile(r"\d+|(?=.*\d)[0-9a-f]{4,}|\d+t\d+z?|\w*[a-z]\d+[a-z]\w*|copy", re.IGNORECASE)


def label_by_file(table: Table, files: Sequence[Path], options: ReadOptions) -> None:
    """Add a column that holds the class of each row's file, unless the files have a label of their own."""
    assert table.files is not None
    if options.class_per_file:
        classes = [unpacked_name(file).stem for file in files]
    elif options.class_from:
        classes = classes_of(files, options.class_from)
    elif _has_a_label(table, files, options):
        return
    else:
        classes = classes_of(files, None)
        _check_not_one_table(table, candidates(table, options), files, classes)
    name = "label"
    while table.find(name):
        name = f"file {name}"
    table.columns[name] = np.array(classes, dtype=object)[table.files.codes]
    table.target, table.target_origin, table.recordings = name, "from the names of the files or their folders", True


def _has_a_label(table: Table, files: Sequence[Path], options: ReadOptions) -> bool:
    """A column of classes may also be a reading, such as a button's, so it counts only if the names give no others."""
    assert table.files is not None
    if options.target or table.target or table.label_is_last or options.task == "regress":
        return True
    names, folders = candidates(table, options), _by_folder(files)
    classes = folders if any(folders) else _by_name(files)
    are_parts = not any(folders) and _are_parts(classes)
    no_axes = [name for name in names if are_parts or not (folded(name) == "y" and table.find("x"))]
    if not names or named_label(table, no_axes, options.task if are_parts else "classify"):
        return True
    ends = [name for name in (names[-1], names[0]) if holds(table, name) is Holds.CLASSES]
    if are_parts or not ends:
        return bool(ends)
    column = pd.Series(table.columns[ends[0]])
    if column.groupby(np.array(classes)[table.files.codes]).nunique().max() == 1:
        return ends[0] == names[-1]  # It only repeats the files' classes.
    is_text, varies = not holds_numbers(table.columns[ends[0]]), column.groupby(table.files.codes).nunique().max() > 1
    if ends[0] == names[-1] and is_text and varies:
        return True
    is_one_of_several = sum(holds(table, name) is Holds.CLASSES for name in names[:MOST_COMPARED]) > 1
    if is_text or is_named(ends[0], STATE) or not (any(folders) or is_one_of_several):
        raise _table_or_classes(ends[0], classes)
    return False


def _check_not_one_table(table: Table, names: list[str], files: Sequence[Path], classes: list[str]) -> None:
    """If the other columns tell the last one, but not the file, the files are more likely one table of a quantity."""
    assert table.files is not None
    if _are_parts(classes) and len(set(_by_folder(files))) < 2:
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


def _table_or_classes(column: str, classes: list[str]) -> DataError:
    is_one_each = len(set(classes)) in (1, len(classes))
    wording = (
        "the files may be parts of one table, or one class each; name the label with {--target}, such as {column!r}, "
        + ("or set {--class-per-file}" if is_one_each else "or set {--class-from name} or {--class-from folder}")
    )
    return refusal("files", wording, column=column)


def classes_of(files: Sequence[Path], source: str | None) -> list[str]:
    """`source` is "folder" or "name". Without it, folders come first."""
    folders, names = _by_folder(files), _by_name(files)
    if source:
        return folders if source == "folder" else names
    if len(set(folders)) < 2:
        return names
    recurs = pd.Series(folders).groupby(names).nunique() > 1
    if len(recurs) > 1 and recurs.all() and not all(map(_is_part, names)):
        wording = (
            "the classes may be the folders, {folders}, or the files' names, {names}; "
            "set {--class-from folder} or {--class-from name}"
        )
        raise refusal("files", wording, folders=sorted(set(folders)), names=sorted(set(names)))
    if "" in folders:
        wording = "{file} is in no class's folder; move it, or set {--class-from name}"
        raise refusal("files", wording, file=str(files[folders.index("")]))
    return folders


def known_classes(files: Sequence[Path], classes: Sequence[str]) -> list[str] | None:
    """The classes of later files, if the folders or the name of each give one."""
    known, found = {class_key(name): name for name in classes}, []
    for file in files:
        stem = unpacked_name(file).stem
        names = [file.absolute().parent.name, stem, _without_last_counter(stem), _without_counters(stem)]
        if len(matches := {known[key] for key in map(class_key, names) if key in known and not key.isdigit()}) != 1:
            if class_key(names[0]) not in known or len(files) == 1:
                return None
            matches = {known[class_key(names[0])]}
        found.append(matches.pop())
    return found


def _by_folder(files: Sequence[Path]) -> list[str]:
    """The first folder in which the files' paths differ, passing over those such as `train` or `subject3`."""
    folders = [Path(os.path.abspath(file)).parent for file in files]  # noqa: PTH100 (links keep their own names)
    root = os.path.commonpath(folders)
    paths = [folder.relative_to(root).parts for folder in folders]
    levels = [list(level) for level in zip_longest(*paths, fillvalue="")]
    found = [level for level in levels if len(set(level)) > 1 and not all(map(_is_part, level))]
    if not found and all(map(_is_part, _by_name(files))):  # Then classes such as 0 or A are all that there is.
        found = [level for level in levels if all(re.fullmatch(r"\w|\d+", name) for name in level)]
    return found[0] if found else [""] * len(files)


def _by_name(files: Sequence[Path]) -> list[str]:
    stems = [unpacked_name(file).stem for file in files]
    names = [_without_counters(stem) for stem in stems]
    if len(set(map(class_key, names))) == 1:  # The classes may differ only in a number, as in rpm_900_1.
        numbered = [_without_last_counter(stem) for stem in stems]
        return numbered if 1 < len(set(numbered)) <= len(stems) / 2 and numbered != stems else names
    spellings: dict[str, str] = {}
    return [spellings.setdefault(class_key(name) if len(name) > 1 else name, name) for name in names]


def _without_counters(stem: str) -> str:
    """`idle` from idle_3, idle3, 03-idle, idle (2), idle_subject3_1 and idle.8f3a."""
    tokens = [*re.finditer(r"[^\W_]+", re.sub(r"(?<=\D)\..*", "", stem))]
    counters = [
        bool(_COUNTER.fullmatch(token[0])) or (token[0][-1].isdigit() and _is_part(token[0])) for token in tokens
    ]
    if not (kept := [token for token, is_counter in zip(tokens, counters, strict=True) if not is_counter]):
        return re.sub(r"\d.*", "", stem)
    name = stem[kept[0].start() : kept[-1].end()]
    return name if any(counters) or "." in stem else name.rstrip("0123456789")


def _without_last_counter(stem: str) -> str:
    return re.sub(r"[\W_]+[^\W_]*\d[^\W_]*\)?$", "", stem)


def _is_part(name: str) -> bool:
    """Whether it is a number, a date, or a word such as `train`, `day` or `subject`, with or without a number."""
    return is_named(re.sub(r"\d", " ", name), PART, PERSON, UNIT)


def _are_parts(names: list[str]) -> bool:
    """Rather than classes. A single letter or digit is a class if several files share it."""
    different = set(names)
    are_symbols = len(different) < len(names) and all(len(name) == 1 for name in different)
    bare = {re.sub(r"[\W_]*(train(ing)?|test(ing)?)[\W_]*", "", name.lower()) for name in different}
    return len(bare) < 2 or (all(map(_is_part, different)) and not are_symbols)
