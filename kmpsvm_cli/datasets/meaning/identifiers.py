"""Columns that say which row this is, or when it was written: IDs, indices and clocks.

Files are often sorted by class, so such a column gives the label away in training and tells nothing about new rows.
"""

import numpy as np
import pandas as pd

from ..table import Table
from .names import (
    CALENDAR_NAME,
    CLOCK_NAME,
    COUNTER_NAME,
    ID_NAME,
    MEMBER_NAME,
    NUMBER_NAME,
    STAMP_NAME,
    is_named,
    words,
)

AS_IDS = "as row numbers or IDs"
AS_CLOCKS = "as clocks"
NEARLY_ALL = 0.9
LEAST_ROWS = 20  # Fewer may rise, or never repeat, by chance.


def why_not_a_feature(table: Table, name: str, values: np.ndarray) -> str | None:
    """For a column of numbers that is surely an ID or a clock, which of the two it is."""
    if not _is_worth_a_look(table, name, values):
        return None
    values = values[~np.isnan(values)]
    if len(values) < 4:
        return None
    if _is_named_clock(name, values):
        return AS_CLOCKS
    if not _is_whole(values):
        return None
    if _is_id(table, name, values):
        return AS_IDS
    return AS_CLOCKS if _ticks_evenly(table, name, values) else None


def _is_named_clock(name: str, values: np.ndarray) -> bool:
    """A `time` may also be a duration, so it has to run on from row to row."""
    steps = np.diff(values)
    rarely_falls = _share(steps >= 0) >= 0.98 and np.sum(steps > 0) >= 10
    runs_on = np.all(steps > 0) or (len(values) >= LEAST_ROWS and (_runs_one_way(steps) or rarely_falls))
    if is_named(name, STAMP_NAME):
        return bool(runs_on or _hardly_repeats(values) or values.min() > 1e7)  # as in 20240301, or Unix time
    return bool(runs_on) and is_named(name, CLOCK_NAME)


def _is_id(table: Table, name: str, values: np.ndarray) -> bool:
    steps = np.diff(values)
    has_no_name = table.named and name == "column 1" and values.min() >= 0  # as pandas and R write their index
    if has_no_name or words(name).startswith("unnamed 0") or np.all(steps == 1):
        return True
    named_as_one = is_named(name, ID_NAME) or (_is_first(table, name) and is_named(name, NUMBER_NAME))
    if named_as_one and _hardly_repeats(values):
        return True
    if len(values) < LEAST_ROWS:
        return False
    is_shuffled_count = np.ptp(values) == len(values) - 1 and len(pd.unique(values)) == len(values)
    is_named_counter = is_named(name, ID_NAME, COUNTER_NAME) and _share(steps > 0) >= 0.8
    return bool(is_shuffled_count or is_named_counter)


def _ticks_evenly(table: Table, name: str, values: np.ndarray) -> bool:
    """A first column that counts under any name. A measurement by which the file is sorted rises too, but unevenly."""
    steps = np.diff(values)
    if not _is_first(table, name) or len(values) < LEAST_ROWS or not _runs_one_way(steps):
        return False
    is_even = _share(np.abs(steps / np.median(steps) - 1) <= 0.5) >= NEARLY_ALL
    return is_even and not is_named(name, CALENDAR_NAME) and not _is_an_axis(table, name, steps)


def _runs_one_way(steps: np.ndarray) -> bool:
    """Nearly always, since a clock or a counter may restart."""
    return max(_share(steps > 0), _share(steps < 0)) >= NEARLY_ALL


def id_warnings(table: Table, name: str, values: np.ndarray) -> list[str]:
    """For a column that is in use, since it is not surely an ID. `values` are numbers, or text."""
    if is_named(name, MEMBER_NAME) or (is_named(name, ID_NAME) and "id" in words(name).split()):
        if len(pd.unique(values)) >= 4 and (values.dtype == object or _is_whole(values)):
            return [
                f"{name!r} looks like an ID, but is used as a feature; --group {name!r} tests on IDs that the model "
                "has not seen, --ignore leaves it out, and --keep says that it is meant"
            ]
        return []
    if values.dtype == object or len(values) < LEAST_ROWS or not _is_worth_a_look(table, name, values):
        return []
    steps = np.diff(values)
    is_whole = _is_whole(values)
    is_even = np.ptp(steps) <= 0.5 * np.abs(np.median(steps))
    if np.all(steps > 0) and (is_whole or is_even):
        sign = "it rises from each row to the next"
    elif is_whole and _share(steps == 1) >= 0.97 and not _is_an_axis(table, name, steps):
        sign = "it counts the rows"
    elif is_whole and _may_be_a_serial_number(table, name, values):
        sign = "its whole numbers hardly repeat"
    else:
        return []
    return [
        f"{name!r} looks like an ID or a clock, as {sign}; --ignore leaves it out, and --keep says that it is meant"
    ]


def _may_be_a_serial_number(table: Table, name: str, values: np.ndarray) -> bool:
    leads_unnamed = not table.named and _is_first(table, name) and values.min() >= 0 and np.median(values) >= 10_000
    return (leads_unnamed or is_named(name, NUMBER_NAME)) and _hardly_repeats(values)


def _is_worth_a_look(table: Table, name: str, values: np.ndarray) -> bool:
    """A quick test on the first rows, which nearly every measurement fails."""
    if table.sparse:
        return False
    names = (ID_NAME, NUMBER_NAME, COUNTER_NAME, STAMP_NAME, CLOCK_NAME)
    head = values[:200]
    if is_named(name, *names) or (_is_first(table, name) and _is_whole(head)):
        return True
    n_rising = np.count_nonzero(head[1:] > head[:-1])
    return bool(n_rising >= 0.8 * (len(head) - 1)) or (_is_whole(head) and len(set(head.tolist())) == len(head))


def _is_an_axis(table: Table, name: str, steps: np.ndarray) -> bool:
    """Points on a grid: equal runs, and another column that moves on to a new value just when this one restarts."""
    restarts = np.flatnonzero(steps < 0)
    if len(restarts) < 4 or len(steps) != len(table) - 1 or np.ptp(np.diff(restarts)) > 0:
        return False
    others = (column for other, column in table.columns.items() if other != name)
    return any(
        np.array_equal(np.flatnonzero(column[1:] != column[:-1]), restarts) and len(pd.unique(column)) > len(restarts)
        for column in others
    )


def _is_first(table: Table, name: str) -> bool:
    return name == next(iter(table.columns))


def _is_whole(values: np.ndarray) -> bool:
    return all(np.array_equal(part, np.round(part), equal_nan=True) for part in (values[:20], values))


def _hardly_repeats(values: np.ndarray) -> bool:
    return len(pd.unique(values)) >= NEARLY_ALL * len(values)


def _share(conditions: np.ndarray) -> float:
    return np.count_nonzero(conditions) / len(conditions)
