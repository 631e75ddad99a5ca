"""Which column is the label, and whether it holds classes or a quantity."""

from dataclasses import dataclass
from enum import StrEnum

import numpy as np
import pandas as pd

from ..errors import DataError, listed
from ..options import ReadOptions
from ..table import GAPS, Table, as_text, folded
from .classes import MAX_CLASSES, class_key, most_classes
from .dates import holds_dates
from .identifiers import why_not_a_feature
from .names import has_bookkeeping_name
from .numbers import holds_numbers, is_number, parse_number, read_numbers

LABEL_NAMES = {"class", "classes", "label", "labels", "target", "class label", "class_label"}
# These often name the label, but may name a feature.
LIKELY_NAMES = {"y", "outcome", "diagnosis", "species", "survived", "churn", "response", "result"}
MOST_GUESSED_CLASSES = 30


class Choice(StrEnum):
    ASKED = "as asked"
    FORMAT = "by the file's format"
    NAME = "by its name"
    LAST = "as the last column"
    FIRST = "as the first column, since the last holds no classes"


@dataclass(frozen=True)
class Label:
    name: str
    choice: Choice
    is_quantity: bool  # so the task is regression


def is_label_name(name: str) -> bool:
    return folded(name) in LABEL_NAMES | LIKELY_NAMES


def candidates(table: Table, options: ReadOptions) -> list[str]:
    """The columns that may be the label, in order."""
    taken = {table.require(name) for name in (*options.ignore, options.group) if name}
    names = [name for name in table.columns if name not in taken]
    may_be_first = options.task != "regress" and bool(names) and class_count(table, names[0]) > 0
    while len(names) > 2 and (names[-1] in table.set_aside or (not may_be_first and _is_bookkeeping(table, names[-1]))):
        names.pop()
    return names


def _is_bookkeeping(table: Table, name: str) -> bool:
    """A date, clock or ID, which some files put after the label."""
    if is_label_name(name) or class_count(table, name):
        return False
    column = table.columns[name]
    if holds_dates(name, column):
        return True
    if not table.named or not has_bookkeeping_name(name):
        return False
    return not holds_numbers(column) or bool(why_not_a_feature(table, name, read_numbers(table, name)))


def choose_label(table: Table, options: ReadOptions) -> Label:
    if options.target:
        name, choice = table.require(options.target), Choice.ASKED
    elif table.target:
        name, choice = table.target, Choice.FORMAT
    else:
        name, choice = _guess(table, candidates(table, options), options.task)
    if options.group and table.require(options.group) == name:
        raise DataError(f"{name!r} cannot be both the label and the group; change --target or --group")
    if options.task == "regress" and not holds_numbers(table.columns[name]):
        raise DataError(f"regression needs a label of numbers, and {name!r} holds text; name another with --target")
    if options.task:
        return Label(name, choice, options.task == "regress")
    guessed_for_its_numbers = choice in (Choice.LAST, Choice.NAME) and folded(name) not in LABEL_NAMES
    if guessed_for_its_numbers:
        return Label(name, choice, not class_count(table, name))
    as_typed = table.categorical | {table.require(other) for other in options.categorical}
    return Label(name, choice, name not in as_typed and _is_too_varied(table, name))


def _guess(table: Table, names: list[str], task: str | None) -> tuple[str, Choice]:
    named = named_labels(table, names, task)
    if len(named) == 1:
        return named[0], Choice.NAME
    if named or len(names) < 2:
        raise _unclear(named or names, "")
    first, last = (0, 0) if task == "regress" else (class_count(table, names[0]), class_count(table, names[-1]))
    if last:
        text_first, text_last = holds_text(table, names[0]), holds_text(table, names[-1])
        first_is_likelier = text_first if text_first != text_last else first < last and not table.named
        if first and last > 2 and first_is_likelier:
            raise _unclear(names, "")
        return names[-1], Choice.LAST
    if first:
        # Where columns have names, a first column of text is as likely to be a feature beside a numeric target.
        if table.named and any(class_count(table, name) for name in names[1:]):
            raise _unclear(names, ", or predict the last with --task regress")
        return names[0], Choice.FIRST
    if task != "classify":
        if len(named := named_labels(table, names, "regress")) == 1:
            return named[0], Choice.NAME
        if task == "regress" or holds_numbers(table.columns[names[-1]]):
            return names[-1], Choice.LAST
    raise _unclear(names, "")


def _unclear(names: list[str], other_way: str) -> DataError:
    return DataError(f"it is unclear which column is the label; name one of {listed(names)} with --target{other_way}")


def named_labels(table: Table, names: list[str], task: str | None) -> list[str]:
    """The columns whose names say that they are the label."""
    sure = [name for name in names if folded(name) in LABEL_NAMES]
    likely = [name for name in names if folded(name) in LIKELY_NAMES]
    if task != "regress":
        return sure or [name for name in likely if class_count(table, name)]
    if table.find("x"):  # Then `y` is a coordinate.
        likely = [name for name in likely if folded(name) != "y"]
    sure, likely = ([name for name in group if holds_numbers(table.columns[name])] for group in (sure, likely))
    return sure or likely


def holds_text(table: Table, name: str) -> bool:
    return not is_number(as_text(table.columns[name][:1])[0])


def distinct_labels(table: Table, name: str, most: int) -> set[str] | None:
    """A column's values, with spellings merged, or None if it has more than `most`."""
    column = table.columns[name]
    for part in (column[:1000], column):  # The first rows usually settle it.
        values = np.array([*set(part)], dtype=object) if part.dtype == object else pd.unique(part)
        if len(values) > 10 * most:
            return None
    texts = {text if name in table.categorical else class_key(text) for text in as_text(values)} - GAPS
    return texts if len(texts) <= most else None


def has_fractions(table: Table, values: set[str]) -> bool:
    numbers = (parse_number(text, table.decimal or ".") or 0.0 for text in values)
    return any(number % 1 > 0 for number in numbers)


def class_count(table: Table, name: str) -> int:
    """The number of values, or zero if they do not look like classes."""
    declared = name in table.categorical
    most = min(MAX_CLASSES if declared else MOST_GUESSED_CLASSES, max(2, len(table) // 2))
    values = distinct_labels(table, name, most)
    if values is None or len(values) < 2 or (has_fractions(table, values) and not declared):
        return 0
    return 0 if holds_dates(name, table.columns[name]) else len(values)


def _is_too_varied(table: Table, name: str) -> bool:
    """Numbers with more values than classes may have."""
    if not holds_numbers(table.columns[name][:1000]):
        return False
    return distinct_labels(table, name, int(most_classes(len(table)))) is None
