"""Which rows can be learnt from, and what is known of each beside its features."""

import numpy as np

from ...core.notice import Notice
from ..errors import DataError
from ..table import GAPS, Table, as_text, mapped
from .classes import class_key
from .labels import Label
from .numbers import is_number, read_numbers

_TOTALS = ("total", "totals", "sum", "grand total", "average", "mean")


def usable_rows(table: Table, label: Label) -> Table:
    """Without those that have no label or no weight, and without a spreadsheet's closing row of sums."""
    if _ends_in_a_total(table, label.name):
        table.notices.append(
            Notice.plain(f"the last row is left out as a total, at {table.place(len(table) - 1, label.name)}")
        )
        table = table.only(np.arange(len(table) - 1))
    column = table.columns[label.name]
    if label.is_quantity or column.dtype != object:
        unlabelled = np.isnan(read_numbers(table, label.name))
    else:
        unlabelled = np.zeros(len(column), bool) if GAPS.isdisjoint(column) else mapped(column, GAPS.__contains__, bool)
    if unlabelled.any():
        where = table.place(int(unlabelled.argmax()), label.name)
        table.notices.append(
            Notice.plain(f"rows left out, as they have no label: {unlabelled.sum():,}, the first at {where}")
        )
        table = table.only(~unlabelled)
    if table.weights is not None:
        n_weightless = np.sum(table.weights == 0)
        table.notices.append(Notice.plain("the rows are weighted, as the file says"))
        if n_weightless:
            table.notices.append(Notice.plain(f"rows left out, as their weight is zero: {n_weightless:,}"))
            table = table.only(table.weights > 0)
    return table


def _ends_in_a_total(table: Table, label: str) -> bool:
    first_column = next(iter(table.columns.values()))
    word, last_label = str(first_column[-1]), as_text(table.columns[label][-1:])[0]
    if word.casefold().rstrip(":") not in _TOTALS:
        return False
    return (word == last_label or is_number(last_label)) and np.sum(first_column == word) == 1


def read_quantity(table: Table, name: str) -> np.ndarray:
    values = read_numbers(table, name)
    if not len(values) or values.min() == values.max():
        raise DataError(f"the label {name!r} has only one value, or none, so there is nothing to learn")
    return values


def group_names(table: Table, name: str) -> np.ndarray:
    """Each row's group, with spellings merged, since a group that is split in two could lie on both sides of a fold."""
    texts = as_text(table.columns[name])
    if (unknown := mapped(texts, GAPS.__contains__, bool)).any():
        raise DataError(f"{table.place(int(unknown.argmax()), name)}: the group is missing; every row needs one")
    return texts if name in table.categorical else mapped(texts, class_key)
