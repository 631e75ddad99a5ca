"""Which column is the label, and whether it holds classes or a quantity. Where the table does not tell, it stops."""

from dataclasses import dataclass
from enum import Enum, auto
from itertools import takewhile

import numpy as np
import pandas as pd

from ..core.columns import GAPS
from .classes import MAX_CLASSES, class_key
from .columns import read_column
from .errors import DataError, refusal
from .groups import fixes_the_label, names_members
from .identifiers import why_not_a_feature
from .names import CLASSES, ID, LABEL, OFTEN_A_FEATURE, OUTCOME, PERSON, STATE, UNIT, is_named, words
from .numbers import holds_numbers, is_whole, parse_number
from .options import ReadOptions
from .table import Table, as_text

FEW_VALUES = 10  # as digits or grades have
MOST_COMPARED = 60  # columns
SAMPLE_ROWS = 1000
NOTABLE = 0.15  # of a column's variance


class Holds(Enum):
    CLASSES = auto()
    QUANTITY = auto()
    EITHER = auto()
    NEITHER = auto()


@dataclass(frozen=True)
class Label:
    name: str
    is_quantity: bool  # so the task is regression
    guessed: bool  # only its place made it the label
    others: tuple[str, ...]  # the likeliest other columns, if so


def choose_label(table: Table, options: ReadOptions) -> Label:
    names: list[str] = []
    if options.target:
        name, how = table.require(options.target), "as asked"
    elif table.target:
        name, how = table.target, table.target_origin
    else:
        names = candidates(table, options)
        if found := named_label(table, names, options.task):
            name, how, names = found, "by its name", []
        else:
            name = _by_place(table, names, options.task)
            _refuse_doubtful_place(table, names, name, options)
            how = "as the last column" if name == names[-1] else "as the first column, since the last holds no classes"
    if options.group and table.require(options.group) == name:
        wording = "{label!r} cannot be both the label and the group; change {--target} or {--group}"
        raise refusal("label", wording, label=name)
    is_quantity = _is_quantity(table, name, options.task)
    task = "; it holds a quantity, so the task is regression" if is_quantity and not options.task else ""
    table.note("label", "the label is {label!r}, chosen {how}" + task, label=name, how=how)
    guessed = bool(names) and not table.label_is_last and not is_named(name, STATE)
    return Label(name, is_quantity, guessed, (*_with_classes(table, names, name),) if guessed else ())


def holds(table: Table, name: str) -> Holds:
    """The one rule for classes or a quantity, however the column was chosen."""
    column = table.columns[name]
    if name in table.categorical or not holds_numbers(column[:SAMPLE_ROWS]):
        count = len({class_key(text) for text in set(as_text(column))} - GAPS)
        return Holds.CLASSES if 2 <= count <= min(MAX_CLASSES, max(2, 0.6 * len(table))) else Holds.NEITHER
    if len(pd.unique(column[:SAMPLE_ROWS])) > 2 * MAX_CLASSES:
        return Holds.QUANTITY
    cells = pd.Series(column).value_counts()
    numbers = [parse_number(text, table.decimal or ".") for text in as_text(cells.index.to_numpy(column.dtype))]
    counts = cells.groupby(np.array(numbers, dtype=float)).sum()
    values = counts.index.to_numpy()
    if len(values) <= 2:
        return Holds.CLASSES if len(cells) >= 2 else Holds.NEITHER
    if not is_whole(values) or len(values) > min(MAX_CLASSES, 0.6 * counts.sum()):
        return Holds.QUANTITY
    if len(values) <= FEW_VALUES:
        return Holds.CLASSES
    are_codes = values.min() >= -1 and values.max() <= 1.5 * len(values)
    if are_codes and (counts.max() - counts.min() <= 1 or (is_named(name, CLASSES) and not table.sparse)):
        return Holds.CLASSES
    # A count or an age thins out towards its ends.
    is_level = values.min() in (0, 1) and counts.min() >= counts.mean() / 2
    return Holds.EITHER if are_codes and is_level else Holds.QUANTITY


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
    """The columns that may be the label, in order, without the IDs, times and subjects at either end."""
    taken = _taken(table, options)
    names = [name for name in table.columns if name not in taken]
    for end in (0, -1):
        while len(names) > 2 and _is_bookkeeping(table, names[end], is_last=end == -1):
            del names[end]
    return names


def _taken(table: Table, options: ReadOptions) -> set[str]:
    """The columns to which the user has given another part."""
    return {table.require(name) for name in (*options.ignore, options.group) if name}


def _is_bookkeeping(table: Table, name: str, is_last: bool) -> bool:
    if is_named(name, LABEL, OUTCOME):
        return False
    values = read_column(table, name)
    may_be_a_class_id = is_last and not is_named(name, PERSON, UNIT)
    return bool(why_not_a_feature(table, name, values)) or (names_members(name, values) and not may_be_a_class_id)


def named_label(table: Table, names: list[str], task: str | None) -> str | None:
    """The column whose name says that it is the label."""
    if not table.named or not names:
        return None
    has_axes = len(names) > 2 and table.find("x")
    named = [name for name in names if is_named(name, LABEL, OUTCOME) and _suits(table, name, task)]
    sure = [name for name in named if is_named(name, LABEL)]
    likely = [name for name in named if words(name) != "y" or not has_axes or _is_last_with_classes(table, names, name)]
    if sure and names[-1] in likely and names[-1] not in sure and holds(table, names[-1]) is Holds.CLASSES:
        raise _unclear([*sure, names[-1]])
    if not (found := sure or likely):
        return None
    if len(found) > 1:
        if sure or not _is_last_with_classes(table, names, found[-1]):
            raise _unclear(found)
        return found[-1]
    if not sure and found[0] != names[-1] and task != "regress" and _last_is_a_rival(table, names, found[0]):
        raise _unclear([found[0], names[-1]])
    return found[0]


def _suits(table: Table, name: str, task: str | None) -> bool:
    if task == "regress":
        return holds_numbers(table.columns[name])
    if is_named(name, LABEL) or words(name) == "class":
        return True
    return holds(table, name) in (Holds.CLASSES, Holds.EITHER, None if task else Holds.QUANTITY)


def _is_last_with_classes(table: Table, names: list[str], name: str) -> bool:
    return name == names[-1] and holds(table, name) is Holds.CLASSES


def _last_is_a_rival(table: Table, names: list[str], named: str) -> bool:
    """A `class` may be one of tickets. The last column is no rival if it is one of many like it."""
    last = names[-1]
    if holds(table, last) is not Holds.CLASSES:
        return False
    others = _with_classes(table, names[:-1], named)
    if not others or is_named(last, STATE) or holds(table, named) is Holds.QUANTITY:
        return True
    return is_named(named, OFTEN_A_FEATURE) and len(_values(table, last)) == 2 and not _blends_in(table, last, others)


def _by_place(table: Table, names: list[str], task: str | None) -> str:
    """The last column, unless another looks as much like a label."""
    if len(names) < 2:
        raise _unclear(names)
    first, between, last = names[0], names[1:-1], names[-1]
    if task == "regress" or table.label_is_last:
        return last
    kind, rivals = holds(table, last), _with_classes(table, names, last)
    values = read_column(table, last)
    if kind is Holds.NEITHER or np.mean(pd.isna(values)) > 0.5:
        raise _unclear([*rivals, last] if rivals else names)
    if kind is Holds.QUANTITY:
        if task == "classify" and rivals == [first]:
            return first
        stands_out = rivals == [first] or (first in rivals and predictability(table, first, between) > NOTABLE)
        if stands_out or any(is_named(name, STATE) for name in rivals):
            raise _unclear([*rivals, last])
    elif first in rivals and _first_is_a_rival(table, first, between, last):
        raise _unclear([first, last])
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
    """The last columns that hold classes, and that only a name such as `animal` kept from being the label."""
    columns = list(table.columns)
    after = columns[columns.index(last_candidate) + 1 :]
    return [
        name
        for name in after
        if name not in _taken(table, options)
        and is_named(name, PERSON, UNIT)
        and not is_named(name, ID)
        and not why_not_a_feature(table, name, read_column(table, name))
        and holds(table, name) is Holds.CLASSES
    ]


def _run_of_like_columns(table: Table, names: list[str]) -> list[str]:
    """The last column, with those just before it that have the very same values, as a row of flags has."""
    values = _values(table, names[-1])
    run = takewhile(lambda name: _values(table, name) == values, reversed(names[-MOST_COMPARED:]))
    return list(run)[::-1]


def _first_is_a_rival(table: Table, first: str, between: list[str], last: str) -> bool:
    """Both ends hold classes. A label has values of its own, and is what the other columns tell of."""
    labels = read_column(table, last)
    if is_named(last, STATE) or (labels.dtype == object and holds_numbers(table.columns[first])):
        return False
    if fixes_the_label(read_column(table, first), pd.factorize(labels, use_na_sentinel=False)[0]):
        return False
    if _blends_in(table, first, between) and not _blends_in(table, last, between):
        return False
    return predictability(table, first, between) > predictability(table, last, between) + NOTABLE


def _blends_in(table: Table, name: str, others: list[str]) -> bool:
    """Whether several other columns have just the same values, as the answers to a questionnaire do."""
    values = _values(table, name)
    return sum(_values(table, other) == values for other in others[:MOST_COMPARED]) >= 2


def predictability(table: Table, name: str, others: list[str]) -> float:
    """The share of a column's variance that a linear fit to the others explains, beyond chance."""
    rows = np.random.default_rng(0).permutation(len(table))[:SAMPLE_ROWS]
    others = others[:: 1 + len(others) // min(MOST_COMPARED, 1 + len(rows) // 5)]
    sample = Table({each: table.columns[each][rows] for each in (name, *others)}, decimal=table.decimal)
    X = np.hstack([np.ones((len(rows), 1)), *(_as_matrix(sample, other, False) for other in others)])
    Y = _as_matrix(sample, name, holds(table, name) is Holds.CLASSES)
    weights, _, rank, _ = np.linalg.lstsq(X, Y)
    if rank >= len(rows) or not (variance := Y.var(axis=0, ddof=1).sum()):
        return 0.0
    return max(0.0, 1 - float(np.sum((Y - X @ weights) ** 2) / (len(rows) - rank) / variance))


def _as_matrix(table: Table, name: str, as_classes: bool) -> np.ndarray:
    """The ranks of numbers, or an indicator for each of the commonest values."""
    cells = pd.Series(table.columns[name])
    if as_classes or not holds_numbers(table.columns[name]):
        commonest = cells.value_counts().index[:FEW_VALUES].to_numpy()
        return (cells.to_numpy()[:, None] == commonest).astype(float)
    numbers = [parse_number(text, table.decimal or ".") for text in as_text(table.columns[name])]
    return pd.Series(numbers, dtype=float).rank(pct=True).fillna(0.5).to_numpy()[:, None]


def _values(table: Table, name: str) -> set[str]:
    return set(as_text(table.columns[name][:SAMPLE_ROWS])) - GAPS


def _with_classes(table: Table, names: list[str], label: str) -> list[str]:
    return [name for name in names[:MOST_COMPARED] if name != label and holds(table, name) is Holds.CLASSES]


def _unclear(names: list[str]) -> DataError:
    return refusal("label", "it is unclear which column is the label; name one of {names} with {--target}", names=names)
