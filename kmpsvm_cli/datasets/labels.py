"""Which column is the label, and whether it holds classes or a quantity. Where the table does not tell, it stops."""

from dataclasses import dataclass
from itertools import takewhile

import numpy as np
import pandas as pd

from ..core.columns import GAPS
from .columns import read_column
from .contents import MOST_COMPARED, NOTABLE, SAMPLE_ROWS, Holds, holds, predictability
from .errors import DataError, refusal
from .groups import fixes_the_label, names_members
from .identifiers import why_not_a_feature
from .names import ID, LABEL, OFTEN_A_FEATURE, OUTCOME, PERSON, STATE, UNIT, is_named, words
from .numbers import holds_numbers
from .options import ReadOptions
from .table import Table, as_text


@dataclass(frozen=True)
class Label:
    name: str
    is_quantity: bool  # so the task is regression
    guessed: bool  # only its place made it the label
    others: tuple[str, ...]  # the likeliest other columns, if so


def choose_label(table: Table, options: ReadOptions) -> Label:
    """Take the label from the user, the file's format, a column's name or its place, in that order."""
    guessed, others = False, []
    if options.target:
        name, how = table.require(options.target), "as asked"
    elif table.target:
        name, how = table.target, table.target_origin
    else:
        names = candidates(table, options)
        if found := named_label(table, names, options.task):
            name, how = found, "by its name"
        else:
            name = _by_place(table, names, options.task)
            _refuse_doubtful_place(table, names, name, options)
            how = "as the last column" if name == names[-1] else "as the first column, since the last holds no classes"
            guessed = not table.label_is_last and not is_named(name, STATE)
            others = _others_with_classes(table, names, name) if guessed else []
    if options.group and table.require(options.group) == name:
        wording = "{label!r} cannot be both the label and the group; change {--target} or {--group}"
        raise refusal("label", wording, label=name)
    is_quantity = _is_quantity(table, name, options.task)
    task = "; it holds a quantity, so the task is regression" if is_quantity and not options.task else ""
    table.note("label", "the label is {label!r}, chosen {how}" + task, label=name, how=how)
    return Label(name, is_quantity, guessed, tuple(others))


def without_unlabelled(table: Table, unlabelled: np.ndarray, label: str) -> Table:
    """Return the table without the flagged rows, with a note of how many they are."""
    if not unlabelled.any():
        return table
    wording = "rows left out, as they have no label: {count:,}, the first at {place}"
    place = table.place(int(unlabelled.argmax()), label)
    table.note("rows-left-out", wording, count=int(unlabelled.sum()), place=place)
    return table.only(~unlabelled)


def _is_quantity(table: Table, name: str, task: str | None) -> bool:
    if task == "regress" and not holds_numbers(table.columns[name]):
        wording = "regression needs a label of numbers, and {label!r} holds text; name another with {--target}"
        raise refusal("task", wording, label=name)
    if task:
        return task == "regress"
    if not holds_numbers(table.columns[name][:SAMPLE_ROWS]):
        return False
    if (kind := holds(table, name)) is Holds.EITHER:
        wording = "the label {label!r} may hold classes or a quantity; set {--task classify} or {--task regress}"
        raise refusal("task", wording, label=name)
    return kind is Holds.QUANTITY


def candidates(table: Table, options: ReadOptions) -> list[str]:
    """Return the columns that may be the label, in order, without the IDs, times and subjects at either end."""
    taken = _with_other_roles(table, options)
    names = [name for name in table.columns if name not in taken]
    for end in (0, -1):
        while len(names) > 2 and _is_bookkeeping(table, names[end], is_last=end == -1):
            del names[end]
    return names


def _with_other_roles(table: Table, options: ReadOptions) -> set[str]:
    """Return the columns that the user has ignored, or named as the group."""
    return {table.require(name) for name in (*options.ignore, options.group) if name}


def _is_bookkeeping(table: Table, name: str, is_last: bool) -> bool:
    """Return whether a column says which row this is or whose it is, rather than what it is."""
    if is_named(name, LABEL, OUTCOME):
        return False
    values = read_column(table, name)
    may_be_a_class_id = is_last and not is_named(name, PERSON, UNIT)
    return bool(why_not_a_feature(table, name, values)) or (names_members(name, values) and not may_be_a_class_id)


def named_label(table: Table, names: list[str], task: str | None) -> str | None:
    """Return the column whose name says that it is the label, or None. It stops if several have such a claim."""
    if not table.named or not names:
        return None
    last = names[-1]
    named = [name for name in names if is_named(name, LABEL, OUTCOME) and _suits(table, name, task)]
    sure = [name for name in named if is_named(name, LABEL)]
    likely = [name for name in named if not _is_an_axis(table, names, name)]

    if sure:
        last_is_a_rival = last in likely and last not in sure and holds(table, last) is Holds.CLASSES
        if last_is_a_rival:
            raise _unclear([*sure, last])
        if len(sure) > 1:
            raise _unclear(sure)
        return sure[0]
    if not likely:
        return None
    if len(likely) > 1:
        if not _is_last_with_classes(table, names, likely[-1]):
            raise _unclear(likely)
        return likely[-1]
    found = likely[0]
    if found != last and task != "regress" and _last_is_a_rival(table, names, found):
        raise _unclear([found, last])
    return found


def _is_an_axis(table: Table, names: list[str], name: str) -> bool:
    """Return whether a column is the `y` that goes with an `x`, rather than a label."""
    is_beside_x = words(name) == "y" and len(names) > 2 and bool(table.find("x"))
    return is_beside_x and not _is_last_with_classes(table, names, name)


def _suits(table: Table, name: str, task: str | None) -> bool:
    """Return whether a column with a label's name could be the label of this task."""
    if task == "regress":
        return holds_numbers(table.columns[name])
    if is_named(name, LABEL) or words(name) == "class":
        return True
    kind = holds(table, name)
    return kind in (Holds.CLASSES, Holds.EITHER) or (kind is Holds.QUANTITY and not task)


def _is_last_with_classes(table: Table, names: list[str], name: str) -> bool:
    return name == names[-1] and holds(table, name) is Holds.CLASSES


def _last_is_a_rival(table: Table, names: list[str], named: str) -> bool:
    """Return whether the last column may be the label although another has a name such as `class`.

    A `class` may be that of a ticket. The last column is no rival if it is one of many like it.
    """
    last = names[-1]
    if holds(table, last) is not Holds.CLASSES:
        return False
    others = _others_with_classes(table, names[:-1], named)
    if not others or is_named(last, STATE) or holds(table, named) is Holds.QUANTITY:
        return True
    is_a_lone_flag = len(_distinct_values(table, last)) == 2 and not _blends_in(table, last, others)
    return is_named(named, OFTEN_A_FEATURE) and is_a_lone_flag


def _by_place(table: Table, names: list[str], task: str | None) -> str:
    """Return the last column as the label, and stop if another looks as much like one."""
    if len(names) < 2:
        raise _unclear(names)
    first, between, last = names[0], names[1:-1], names[-1]
    if task == "regress" or table.label_is_last:
        return last
    kind = holds(table, last)
    rivals = _others_with_classes(table, names, last)
    is_mostly_empty = np.mean(pd.isna(read_column(table, last))) > 0.5
    if kind is Holds.NEITHER or is_mostly_empty:
        raise _unclear([*rivals, last] if rivals else names)

    if kind is not Holds.QUANTITY:
        if first in rivals and _first_is_a_rival(table, first, between, last):
            raise _unclear([first, last])
        return last

    only_first_has_classes = rivals == [first]
    if only_first_has_classes and task == "classify":
        return first
    first_stands_out = only_first_has_classes or (first in rivals and predictability(table, first, between) > NOTABLE)
    if first_stands_out or any(is_named(name, STATE) for name in rivals):
        raise _unclear([*rivals, last])
    return last


def _refuse_doubtful_place(table: Table, names: list[str], label: str, options: ReadOptions) -> None:
    """Stop if only its place made this column the label, and another column has as good a claim to that place."""
    if table.label_is_last or options.task == "regress" or is_named(label, STATE):
        return
    if passed_over := _classes_passed_over(table, names[-1], options):
        raise _unclear([label, *passed_over])
    if label == names[-1] and holds(table, label) is Holds.CLASSES:
        alike = _run_of_like_columns(table, names)
        if len(alike) > 1:
            raise _unclear(alike)


def _classes_passed_over(table: Table, last_candidate: str, options: ReadOptions) -> list[str]:
    """Return the last columns that hold classes, and that only a name such as `animal` ruled out."""
    columns = list(table.columns)
    after = columns[columns.index(last_candidate) + 1 :]
    return [
        name
        for name in after
        if name not in _with_other_roles(table, options)
        and is_named(name, PERSON, UNIT)
        and not is_named(name, ID)
        and not why_not_a_feature(table, name, read_column(table, name))
        and holds(table, name) is Holds.CLASSES
    ]


def _run_of_like_columns(table: Table, names: list[str]) -> list[str]:
    """Return the last column and those just before it that have the very same values, as flags have."""
    values = _distinct_values(table, names[-1])
    run = takewhile(lambda name: _distinct_values(table, name) == values, reversed(names[-MOST_COMPARED:]))
    return list(run)[::-1]


def _first_is_a_rival(table: Table, first: str, between: list[str], last: str) -> bool:
    """Return whether the first column looks more like the label than the last, where both hold classes.

    A label has values that no other column has, and the other columns predict it.
    """
    labels = read_column(table, last)
    only_last_is_text = labels.dtype == object and holds_numbers(table.columns[first])
    if is_named(last, STATE) or only_last_is_text:
        return False
    first_names_subjects = fixes_the_label(read_column(table, first), pd.factorize(labels, use_na_sentinel=False)[0])
    if first_names_subjects:
        return False
    if _blends_in(table, first, between) and not _blends_in(table, last, between):
        return False
    return predictability(table, first, between) > predictability(table, last, between) + NOTABLE


def _blends_in(table: Table, name: str, others: list[str]) -> bool:
    """Return whether several other columns have just the same values, as the answers to a questionnaire do."""
    values = _distinct_values(table, name)
    return sum(_distinct_values(table, other) == values for other in others[:MOST_COMPARED]) >= 2


def _distinct_values(table: Table, name: str) -> set[str]:
    return set(as_text(table.columns[name][:SAMPLE_ROWS])) - GAPS


def _others_with_classes(table: Table, names: list[str], label: str) -> list[str]:
    return [name for name in names[:MOST_COMPARED] if name != label and holds(table, name) is Holds.CLASSES]


def _unclear(names: list[str]) -> DataError:
    return refusal("label", "it is unclear which column is the label; name one of {names} with {--target}", names=names)
