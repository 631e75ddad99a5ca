"""What a clock says about rows: their order, where a recording ends, its step, and which files are one sitting."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from ..core.arrays import Floats, Indices
from ..core.notice import Notice
from ..core.stated import Step
from ..core.windows import FEWEST_ROWS, Spans, runs
from .clocks import Clock
from .errors import refusal
from .names import PERSON, UNIT, is_named
from .numbers import holds_numbers, is_whole, read_numbers
from .table import Table, as_text

JUMP = 5.0  # A pause of this many ticks ends a recording. A few lost rows do not.
TICK_QUANTILE = 0.9  # A tick is one of the clock's longer steps, since rows may arrive in bursts.
PACKET_ROWS, PACKET_SECONDS = 32, 1.0  # the most that one packet holds, and the longest wait for it
SHUFFLED = 0.2  # If this share of the steps go against the others, the rows are in no order.
EVEN_STEPS, EVEN_TIME = 0.65, 0.45  # A clock is even if like steps make up these shares of its steps and of its time.
STEP_TOLERANCE = 0.05  # Steps that differ by less than this share are the same rate.
FEWEST_TIMED_ROWS = 8  # Fewer do not show a rate.


@dataclass(frozen=True)
class Timeline:
    """What a table states about when its rows were recorded."""

    clock: Clock | None = None
    trials: Indices | None = None  # (rows,) a number that changes wherever a new trial begins
    trial_columns: tuple[str, ...] = ()  # the columns that say so

    def take(self, rows: np.ndarray) -> "Timeline":
        trials = None if self.trials is None else self.trials[rows]
        return replace(self, clock=self.clock.take(rows) if self.clock else None, trials=trials)

    def followed_by(self, later: "Timeline", n_rows: int, n_later: int) -> "Timeline":
        """Join a later table's timeline to this one. What only the later one states is of no use."""
        clock, trials = self.clock, self.trials
        if clock:
            later_clock = later.clock if later.clock and comparable(clock, later.clock) else None
            times = later_clock.times if later_clock else np.full(n_later, np.nan)
            clock = replace(clock, times=np.append(clock.times, times))
        if trials is not None or later.trials is not None:
            first = np.zeros(n_rows, np.intp) if trials is None else trials
            trials = np.append(first, np.zeros(n_later, np.intp) if later.trials is None else later.trials)
        return Timeline(clock, trials, self.trial_columns)


class Recordings(NamedTuple):
    order: Indices  # the table's rows in time order
    spans: Spans  # where each recording lies among the rows in that order


def read_timeline(table: Table, clock: Clock | None, other_roles: Collection[str | None]) -> Timeline:
    """Return a table's clock together with its trials.

    A column such as `trial` or `session` marks trials if it holds names or whole numbers, in long runs.
    """
    marks = {}
    for name, column in table.columns.items() if table.named else ():
        if name in other_roles or not is_named(name, PERSON, UNIT):
            continue
        if holds_numbers(column) and not is_whole(read_numbers(table, name)):
            continue
        values = pd.Series(as_text(column)).replace("", None).ffill().fillna("").to_numpy()
        if runs(len(table), values).usual_length >= FEWEST_ROWS:
            marks[name] = values
    lengths = runs(len(table), *marks.values()).lengths
    return Timeline(clock, np.repeat(np.arange(len(lengths)), lengths) if marks else None, tuple(marks))


def find_recordings(timeline: Timeline, n_rows: int, *keys: np.ndarray | None) -> Recordings:
    """Put the rows in time order, and find where each recording lies among them.

    A recording ends where a key such as the file changes, with its trial, and where its clock jumps or restarts.
    """
    stretches, order = runs(n_rows, timeline.trials, *keys), np.arange(n_rows)
    if not timeline.clock:
        return Recordings(order, stretches)
    begins = np.zeros(n_rows, dtype=bool)
    begins[stretches.firsts] = True
    for rows in _slices(stretches, FEWEST_ROWS):
        times = _without_gaps(timeline.clock.times[rows])
        in_order = _time_order(times)
        order[rows] = rows.start + in_order
        steps = np.diff(times[in_order])
        begins[rows.start + 1 : rows.stop] = (steps < 0) | (steps > JUMP * _tick(steps, timeline.clock.in_seconds))
    return Recordings(order, runs(n_rows, np.cumsum(begins)))


def order_notices(order: Indices) -> list[Notice]:
    count = int(np.count_nonzero(order != np.arange(len(order))))
    return (
        [Notice("time-order", "rows that are moved, to put them in time order: {count:,}", {"count": count})]
        if count
        else []
    )


def _slices(spans: Spans, fewest_rows: int) -> list[slice]:
    long = spans.take(np.flatnonzero(spans.lengths >= fewest_rows))
    return [
        slice(first, first + length) for first, length in zip(long.firsts.tolist(), long.lengths.tolist(), strict=True)
    ]


def _without_gaps(times: Floats) -> Floats:
    """Give a row with no stamp that of the row before. With no stamps at all, the clock stands still."""
    return pd.Series(times).ffill().bfill().fillna(0.0).to_numpy() if np.isnan(times).any() else times


def _tick(steps: Floats, in_seconds: bool) -> float:
    """Return the longest step that is ordinary. Where a radio sends rows in packets, it is the wait for a packet."""
    forward = steps[steps > 0]
    if not len(forward):
        return np.inf
    tick = float(np.quantile(forward, TICK_QUANTILE, method="lower"))
    waits = forward[(forward > JUMP * tick) & (forward <= PACKET_SECONDS)]
    in_packets = len(waits) >= max(3, len(steps) // PACKET_ROWS) and np.median(waits) > PACKET_ROWS * tick
    return float(np.median(waits)) if in_seconds and in_packets else tick


def _time_order(times: Floats) -> Indices:
    """Return the rows in time order. Where the clock restarts, the recordings overlap in time, and are not merged."""
    rows, steps = np.arange(len(times)), np.diff(times)
    if np.sum(steps < 0) > np.sum(steps > 0):  # The newest row comes first.
        rows = rows[::-1]
        steps = np.diff(times[rows])
    falls, rises = np.sum(steps < 0), np.sum(steps > 0)
    if not falls:
        return rows
    by_time = rows[np.argsort(times[rows], kind="stable")]
    sorted_steps = np.diff(times[by_time])
    if falls > SHUFFLED * (falls + rises):
        if np.mean(sorted_steps == 0) > 0.6:
            wording = (
                "the rows are out of order, and too many share a time to be sorted; "
                "save them in the order of recording, or leave the clock out with {--ignore}"
            )
            raise refusal("clock", wording)
        return by_time
    short_step = 0.7 * np.median(steps[steps > 0])
    crowded_before, crowded_after = np.sum((steps >= 0) & (steps < short_step)), np.sum(sorted_steps < short_step)
    return rows if crowded_after > crowded_before + falls else by_time


class _Rate(NamedTuple):
    first_row: int
    n_rows: int
    step: float
    error: float  # the standard error of the step, as a share of it


def _rates(clock: Clock, recordings: Spans) -> list[_Rate]:
    """Return the mean step of each recording that shows one."""
    rates = [_rate(_without_gaps(clock.times[rows]), rows.start) for rows in _slices(recordings, FEWEST_TIMED_ROWS)]
    return [rate for rate in rates if rate]


def _rate(times: Floats, first_row: int) -> _Rate | None:
    steps = np.diff(times)
    usual = steps[np.abs(steps - np.median(steps)) < 0.6 * np.median(steps)]
    if (
        len(usual) >= EVEN_STEPS * len(steps) and usual.sum() >= EVEN_TIME * steps.sum()
    ):  # The other steps are lost rows.
        return _Rate(first_row, len(usual), float(usual.mean()), float(usual.std() / usual.mean()) / len(usual) ** 0.5)
    # A coarse clock, or one that stamps packets, tells the time only at the rows where it leaps.
    leaps = 1 + np.flatnonzero(steps > steps.mean())
    if len(leaps) < 3:
        return None
    seconds, rows = np.diff(times[leaps]), np.diff(leaps)
    step = float(seconds.sum() / rows.sum())
    return _Rate(first_row, int(rows.sum()), step, float(np.linalg.norm(seconds - step * rows) / seconds.sum()))


def _halves(recordings: Spans) -> Spans:
    """Cut each recording in two, so that a change of rate within one shows too."""
    halves = recordings.lengths // 2
    return Spans(
        np.append(recordings.firsts, recordings.firsts + halves), np.append(halves, recordings.lengths - halves)
    )


def usual_step(clock: Clock | None, recordings: Spans) -> Step | None:
    """Return the step of the median row. The clock must be in time order."""
    if not clock or not (rates := _rates(clock, recordings)):
        return None
    steps, weights = [rate.step for rate in rates], [rate.n_rows for rate in rates]
    median = float(np.quantile(steps, 0.5, weights=weights, method="inverted_cdf"))
    return Step(size=float(f"{median:.4g}"), in_seconds=clock.in_seconds, column=clock.column)


def comparable(first: Clock | Step, second: Clock | Step) -> bool:
    """Return whether two clocks are known to count in the same unit."""
    if first.in_seconds or second.in_seconds:
        return first.in_seconds and second.in_seconds
    return (first.column or "").casefold() == (second.column or "").casefold()


def check_step(
    clock: Clock | None, recordings: Spans, files: pd.Categorical | None, usual: Step | None, of: str
) -> None:
    """Stop if a recording has another step than the `usual` one, which is that `of` the model or of most rows."""
    if not (clock and usual and comparable(clock, usual)):
        return
    for rate in (*_rates(clock, recordings), *_rates(clock, _halves(recordings))):
        if abs(np.log(rate.step / usual.size)) > STEP_TOLERANCE + 3 * rate.error:
            wording = (
                "{place} has a step of {step} from row to row, and that of {what} is {usual}. A window would span "
                "another time, and the rate could pass for a class; record or resample at one rate"
            )
            place = f"the recording from row {rate.first_row + 1:,}" if files is None else str(files[rate.first_row])
            step = usual.model_copy(update={"size": float(f"{rate.step:.4g}")})
            raise refusal("step", wording, place=place, step=step.description, what=of, usual=usual.description)


def sittings(clock: Clock | None, files: Indices) -> Indices:
    """Number each row by its file, giving one number to files whose clock runs on from one to the next.

    Files that begin at the same time leave that in doubt, so such a file continues only the file before it.
    """
    spans = runs(len(files), files)
    numbers = np.arange(len(spans.firsts))
    if clock:
        times = [_without_gaps(clock.times[rows]) for rows in _slices(spans, 1)]
        starts, ends = np.array([[part.min(), part.max()] for part in times]).T
        reaches = np.nan_to_num([JUMP * _tick(np.abs(np.diff(part)), clock.in_seconds) for part in times], posinf=-1.0)
        by_start = np.argsort(starts, kind="stable")
        for earlier in by_start:
            low = np.searchsorted(starts[by_start], ends[earlier], "left")
            high = np.searchsorted(starts[by_start], ends[earlier] + reaches[earlier], "right")
            later = by_start[low:high]
            if len(later) == 1:
                numbers[later[0]] = numbers[earlier]
            elif earlier + 1 in later:
                numbers[earlier + 1] = numbers[earlier]
    return np.repeat(pd.factorize(numbers)[0], spans.lengths)
