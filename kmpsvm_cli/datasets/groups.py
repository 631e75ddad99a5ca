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
    """Whether a column's name says that it tells subjects, sessions or the like apart."""
    if not is_named(name, ID, PERSON, UNIT) or not (values.dtype == object or is_whole(values)):
        return False
    return is_named(name, ID) or pd.Series(values).nunique() >= _fewest(name)


def _fewest(name: str) -> int:
    if is_named(name, PERSON):
        return 2 if is_named(name, ID) else FEWEST_PEOPLE
    return FEWEST_PEOPLE if is_named(name, UNIT) and is_named(name, ID) else FEWEST_UNITS


def fixes_the_label(values: np.ndarray, labels: np.ndarray) -> bool:
    """Whether a column has many values, whose rows each share one label, as the rows of a patient do."""
    if values.dtype != object and (labels.dtype.kind == "f" or not is_whole(values[:SAMPLE_ROWS])):
        return False
    for step in (1 + len(values) // SAMPLE_ROWS, 1):  # A sample usually settles it.
        members, names = pd.factorize(values[::step], sort=values.dtype != object)
        if members.min() < 0 or len(names) < FEWEST_UNNAMED:
            return False
        own_label = np.empty(len(names), labels.dtype)
        own_label[members] = labels[::step]
        if not np.array_equal(own_label[members], labels[::step]):
            return False
    if labels.dtype.kind != "f" and np.sum(np.bincount(own_label) > 1) < 2:
        return False
    if values.dtype == object:
        return labels.dtype.kind == "f" or len(names) >= 2 * len(set(own_label))
    # A reading may fix the label too, but then neighbouring values share it.
    return len(values) >= 3 * len(names) and bool(np.mean(np.diff(own_label) != 0) >= 0.25)


def choose_group(candidates: dict[str, np.ndarray], labels: np.ndarray) -> str | None:
    """A person before a session or a machine, and of those the one whose groups hold the others' whole."""
    usable = [name for name, values in candidates.items() if _can_be_held_out(name, values, labels)]
    likeliest = [name for name in usable if is_named(name, PERSON)] or usable
    codes = pd.DataFrame({name: pd.factorize(candidates[name])[0] for name in likeliest})
    for name in likeliest:
        if all(codes.groupby(other)[name].nunique().max() == 1 for other in likeliest):
            return name
    if likeliest:
        wording = "it is unclear which rows belong together; name one of {columns} with {--group}, or {--ignore} them"
        raise refusal("group", wording, columns=likeliest)
    return None


def _can_be_held_out(name: str, values: np.ndarray, labels: np.ndarray) -> bool:
    members, names = pd.factorize(values)
    if len(names) < _fewest(name):
        return False
    if is_named(name, PERSON):
        return True
    is_the_label_again = labels.dtype.kind != "f" and np.array_equal(members, pd.factorize(labels)[0])
    return bool(members.min() >= 0) and not is_the_label_again


def group_names(table: Table, name: str) -> np.ndarray:
    """Each row's group, with spellings merged, since a group that is split in two could lie on both sides of a fold."""
    texts = as_text(table.columns[name])
    if (unknown := mapped(texts, GAPS.__contains__, bool)).any():
        wording = "{place}: the group is missing; fill it in, or do without groups by {--ignore}"
        raise refusal("group", wording, place=table.place(int(unknown.argmax()), name))
    return texts if name in table.categorical else mapped(texts, class_key)


def are_enough_files(files: np.ndarray, labels: np.ndarray) -> bool:
    """Whether whole files can be held out: there are three or more, and most classes lie in several."""
    if len(pd.unique(files)) < 3:
        return False
    return labels.dtype.kind == "f" or bool(np.mean(pd.Series(files).groupby(labels).nunique() > 1) >= 0.5)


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
            "for a new one, mark theirs as the {{group}} in {--names}"
        )
    table.note("group", wording, files=n_sittings)
    return sittings
