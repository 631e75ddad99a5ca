"""Which rows belong together: those of one subject, or of one file."""

import numpy as np
import pandas as pd

from ..core.columns import GAPS
from .classes import class_key
from .errors import refusal
from .names import ID, PERSON, UNIT, is_named
from .numbers import is_whole
from .table import Table, as_text, mapped

# The fewest values that make a column a group rather than an ordinary category.
FEWEST_PEOPLE = 3
FEWEST_UNITS = 6
FEWEST_UNNAMED = 10
SAMPLE_ROWS = 1000


def names_members(name: str, values: np.ndarray) -> bool:
    """Return whether a column's name says that it tells subjects, sessions or the like apart."""
    if not is_named(name, ID, PERSON, UNIT):
        return False
    if values.dtype != object and not is_whole(values):
        return False
    return is_named(name, ID) or pd.Series(values).nunique() >= _fewest_groups(name)


def _fewest_groups(name: str) -> int:
    """Return how many values a column of this name needs to be a group. A plainer name needs fewer."""
    if is_named(name, PERSON):
        return 2 if is_named(name, ID) else FEWEST_PEOPLE
    return FEWEST_PEOPLE if is_named(name, UNIT) and is_named(name, ID) else FEWEST_UNITS


def fixes_the_label(values: np.ndarray, labels: np.ndarray) -> bool:
    """Return whether a column has many values, whose rows each share one label, as the rows of a patient do."""
    is_text, label_is_quantity = values.dtype == object, labels.dtype.kind == "f"
    if not is_text and (label_is_quantity or not is_whole(values[:SAMPLE_ROWS])):
        return False
    step = 1 + len(values) // SAMPLE_ROWS
    if step > 1 and _label_of_each_value(values[::step], labels[::step]) is None:  # A sample usually settles it.
        return False
    value_labels = _label_of_each_value(values, labels)
    if value_labels is None:
        return False
    if label_is_quantity:
        return True

    classes_with_several_values = np.sum(np.bincount(value_labels) > 1)
    if classes_with_several_values < 2:
        return False
    if is_text:
        return len(value_labels) >= 2 * len(set(value_labels))
    # A measurement may fix the label too, but then neighbouring values share it.
    has_several_rows_a_value = len(values) >= 3 * len(value_labels)
    neighbours_often_differ = bool(np.mean(np.diff(value_labels) != 0) >= 0.25)
    return has_several_rows_a_value and neighbours_often_differ


def _label_of_each_value(values: np.ndarray, labels: np.ndarray) -> np.ndarray | None:
    """Return the one label of each different value, with numbers in rising order.

    The result is None if the column has a gap or too few values, or if rows with one value differ in their labels.
    """
    codes, distinct = pd.factorize(values, sort=values.dtype != object)
    if codes.min() < 0 or len(distinct) < FEWEST_UNNAMED:
        return None
    value_labels = np.empty(len(distinct), labels.dtype)
    value_labels[codes] = labels
    return value_labels if np.array_equal(value_labels[codes], labels) else None


def choose_group(candidates: dict[str, np.ndarray], labels: np.ndarray) -> str | None:
    """Return the column that is the group, if any can be.

    A person goes before a session or a machine. Of several, the one whose groups hold the others' groups whole is
    taken.
    """
    usable = [name for name, values in candidates.items() if _can_be_held_out(name, values, labels)]
    likeliest = [name for name in usable if is_named(name, PERSON)] or usable
    codes = pd.DataFrame({name: pd.factorize(candidates[name])[0] for name in likeliest})
    for name in likeliest:
        holds_the_others_whole = all(codes.groupby(other)[name].nunique().max() == 1 for other in likeliest)
        if holds_the_others_whole:
            return name
    if likeliest:
        wording = "it is unclear which rows belong together; name one of {columns} with {--group}, or {--ignore} them"
        raise refusal("group", wording, columns=likeliest)
    return None


def _can_be_held_out(name: str, values: np.ndarray, labels: np.ndarray) -> bool:
    members, names = pd.factorize(values)
    if len(names) < _fewest_groups(name):
        return False
    if is_named(name, PERSON):
        return True
    is_the_label_again = labels.dtype.kind != "f" and np.array_equal(members, pd.factorize(labels)[0])
    has_gaps = members.min() < 0
    return not has_gaps and not is_the_label_again


def group_names(table: Table, name: str) -> np.ndarray:
    """Return each row's group with spellings merged, since a group split in two could lie on both sides of a fold."""
    texts = as_text(table.columns[name])
    if (unknown := mapped(texts, GAPS.__contains__, bool)).any():
        wording = "{place}: the group is missing; fill it in, or do without groups by {--ignore}"
        raise refusal("group", wording, place=table.place(int(unknown.argmax()), name))
    return texts if name in table.categorical else mapped(texts, class_key)


def groups_of_paths(table: Table) -> np.ndarray:
    """Return each row's group, for a table whose files' paths give groups."""
    return np.array(table.path_groups, dtype=object)[table.file_numbers]


def are_enough_files(files: np.ndarray, labels: np.ndarray) -> bool:
    """Return whether whole files can be held out: there are three or more, and most classes lie in several."""
    if len(pd.unique(files)) < 3:
        return False
    if labels.dtype.kind == "f":
        return True
    files_of_each_class = pd.Series(files).groupby(labels).nunique()
    return bool(np.mean(files_of_each_class > 1) >= 0.5)


def file_groups(table: Table, sittings: np.ndarray | None, labels: np.ndarray) -> np.ndarray | None:
    """Make each sitting, which is usually one file, a group if there are enough of them."""
    if table.files is None or sittings is None:
        return None
    n_files, n_sittings = len(pd.unique(table.files.codes)), int(sittings.max()) + 1
    if n_sittings < n_files:
        wording = "the clock runs on from file to file, so the {files:,} files count as this many recordings: {count:,}"
        table.note("sittings", wording, files=n_files, count=n_sittings)
    if not are_enough_files(sittings, labels):
        return None
    wording = "each file is a group, so the scores are for a new file"
    if table.recordings:
        wording = (
            "each recording is held out whole, so the scores are for a new recording of the same people or machines; "
            "to score new people or machines, name them in the files' paths, as the {{group}} of {--names}"
        )
    table.note("group", wording, files=n_sittings)
    return sittings
