"""Reading a table's clock as numbers, whether the file holds numbers, dates, or just a rate."""

import re
import warnings
from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ..core.arrays import Floats
from .names import words
from .table import Table

# The words by which a clock's name or its declared unit states how many seconds it counts in.
_SECONDS_IN = {
    1e-9: r"ns|nsecs?|nanos|nano ?seconds?",
    1e-6: r"[uµμ]s|[uµμ]secs?|micros|micro ?seconds?",
    1e-3: r"ms|msecs?|millis|milli ?seconds?",
    1.0: r"s|secs?|seconds?",
    60.0: r"mins?|minutes?",
}
_TIME_OF_DAY = re.compile(r"\d\d?:\d\d(:\d\d)?([.,]\d+)?")
ONE_WAY = 0.9  # the share of a clock's steps that must go the same way, for the rows to be in time order


@dataclass(frozen=True)
class Clock:
    times: Floats  # (rows,), with NaN for a gap
    in_seconds: bool  # Otherwise the file does not say what its unit is.
    column: str | None  # None if the format itself gives the rate

    def take(self, rows: np.ndarray) -> "Clock":
        return replace(self, times=self.times[rows])

    @property
    def runs_one_way(self) -> bool:
        steps = np.diff(self.times)
        rises, falls = np.count_nonzero(steps > 0), np.count_nonzero(steps < 0)
        return bool(max(rises, falls) >= max(3, ONE_WAY * (rises + falls)))


def read_clock(table: Table, candidates: Mapping[str, np.ndarray]) -> Clock | None:
    """Return the finest of these columns of times, and of equally fine ones the first whose unit is known.

    If there is none, the clock is that of the rate that the file states, if it does.
    """
    stated = Clock(table.clock.seconds, in_seconds=True, column=None) if table.clock else None
    clocks = [clock for name, values in candidates.items() if (clock := _as_clock(table, name, values))]
    ticks = [np.count_nonzero(np.abs(np.diff(clock.times)) > 0) for clock in clocks]
    finest = [clock for clock, count in zip(clocks, ticks, strict=True) if count and count >= ONE_WAY * max(ticks)]
    return max(finest, key=lambda clock: clock.in_seconds, default=stated)


def _as_clock(table: Table, name: str, values: np.ndarray) -> Clock | None:
    if values.dtype == object:
        seconds = _seconds_of_dates(values)
        return None if seconds is None else Clock(seconds, in_seconds=True, column=name)
    for seconds_each, unit in _SECONDS_IN.items():
        if re.search(rf"\b({unit})\b", words(table.units.get(name, name))):
            return Clock(values * seconds_each, in_seconds=True, column=name)
    return Clock(values, in_seconds=False, column=name)


def _seconds_of_dates(values: np.ndarray) -> Floats | None:
    """Return the seconds since 1970 or since midnight, or None if most of the texts are not understood.

    Days and months may stand in either order. The right one reads the most dates, and makes the least of a leap.
    """
    codes, distinct = pd.factorize(values)
    texts = pd.Series(distinct, dtype=str).str.replace(r"(?<=:\d\d),(?=\d)", ".", regex=True)
    if not len(texts):
        return None
    if _TIME_OF_DAY.fullmatch(texts[0]):
        full = texts.where(texts.str.count(":") > 1, ("0:" + texts).where(texts.str.contains(r"\."), texts + ":00"))
        attempts = [pd.to_timedelta(full, errors="coerce").dt.total_seconds().to_numpy()]
    else:
        attempts = [_parsed(texts, format="ISO8601")]
        if np.isnan(attempts[0]).any():
            attempts += [_parsed(texts, dayfirst=day_first) for day_first in (False, True)]
    best = min(attempts, key=lambda seconds: (np.isnan(seconds).sum(), np.nansum(np.abs(np.diff(seconds)))))
    return np.append(best, np.nan)[codes] if np.mean(np.isnan(best)) < 1 - ONE_WAY else None


def _parsed(texts: pd.Series, **layout: str | bool) -> Floats:
    with warnings.catch_warnings(action="ignore", category=UserWarning):  # pandas remarks on the layout that it infers.
        dates = pd.to_datetime(texts, errors="coerce", utc=True, **layout)
    return (dates - pd.Timestamp(0, tz="UTC")).dt.total_seconds().to_numpy()
