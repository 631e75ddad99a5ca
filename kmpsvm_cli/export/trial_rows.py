"""The rows on which an export is tried: the user's, or made-up ones, since a model file holds no training rows.

They are as an export takes them: a number for each input, where a category is its index, -1 if new, and a gap is NaN.
"""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import pandas as pd

from ..core.arrays import Floats
from ..core.columns import CategoryColumn
from ..core.errors import ModelError
from ..core.statistics import Signals
from ..core.statistics import statistics as of_signals
from ..core.table_model import SLACK, TableModel
from ..core.windows import STATISTICS, Spans, Window, held, runs
from .expansion import Expansion

NEVER_SEEN = "\0never seen"
MOST_ROWS, FEWEST_ROWS, MOST_CELLS = 2000, 50, 2**21
NEAR = (0.1, 0.3, 0.6, 1.0)  # from the centres: shares of the training rows' distance, or else kernel widths
FAR = (0.05, 0.3, 1.0, 2.0, 4.0, 12.0)
SELF_TEST_ROWS = 4
LARGEST = 1e38  # that a float holds


@dataclass(frozen=True)
class UserTable:
    features: pd.DataFrame
    truth: np.ndarray | None = None  # labels as text, None where there is none; or numbers, NaN where there is none
    recordings: Spans | None = None  # by default, all the rows are one


@dataclass(frozen=True)
class TrialRows:
    readings: Floats  # (rows, inputs), or for the user's recordings (windows, rows, channels)
    outputs: Floats  # (rows or windows, outputs) the model's own
    name: str  # such as "your 300 rows"
    truth: np.ndarray | None = None


def users_rows(expansion: Expansion, table: UserTable) -> TrialRows:
    columns = expansion.channels or expansion.source.columns
    readings = np.full((len(table.features), len(columns)), np.nan)
    for place, column in enumerate(columns):
        if column.unused:
            continue
        values = table.features[column.name]
        if isinstance(column, CategoryColumn):
            readings[:, place] = column.positions(values)
        else:
            readings[:, place] = np.where(column.is_gap(values), np.nan, values.to_numpy(float, na_value=np.nan))
    if not expansion.window:
        return TrialRows(
            readings, expansion.source.outputs(table.features), f"your {len(readings):,} rows", table.truth
        )

    recordings = table.recordings or runs(len(readings))
    windows = Window(expansion.window).cut(recordings)
    if not len(windows.firsts):
        raise ModelError(f"no recording in DATA fills a window of {expansion.window:,} rows")
    readings = held(readings, recordings, np.array([channel.fill for channel in expansion.channels]))
    outputs, truth = expansion.source.outputs(statistics(readings, windows)), table.truth
    if truth is not None:
        truth = truth[windows.firsts] if expansion.source.classes else windows.means(truth)
    signals = readings[windows.rows].reshape(len(outputs), expansion.window, -1)
    return TrialRows(signals, outputs, f"your {len(outputs):,} windows", truth)


def window_statistics(signals: Floats) -> Floats:
    """From (windows, rows, channels) to (windows, inputs)."""
    count, rows, channels = signals.shape
    return statistics(signals.reshape(-1, channels), Spans(rows * np.arange(count), np.full(count, rows)))


def of_rounded_readings(exact: Floats, steps: Floats) -> Floats:
    """What made-up windows' statistics would be if each channel's readings were rounded to its step, or not if 0.

    Rounding adds a variance of step^2 / 12 to a reading. In the means, its errors mostly cancel.
    """
    found = dict(zip(STATISTICS, exact.reshape(len(exact), len(steps), -1).transpose(2, 0, 1), strict=True))
    noise = steps / np.sqrt(12)
    found["std"] = np.hypot(found["std"], noise)
    found["step"] = np.hypot(found["step"], noise * np.sqrt(4 / np.pi))  # the mean size of two errors' difference
    for name in ("min", "max"):
        found[name] = np.where(steps > 0, np.rint(found[name] / np.where(steps > 0, steps, 1)) * steps, found[name])
    return np.stack(list(found.values()), axis=2).reshape(exact.shape)


def made_up_rows(model: TableModel, readings: Floats) -> TrialRows:
    table = {}
    for column, values in zip(model.columns, readings.T, strict=True):
        if isinstance(column, CategoryColumn):
            names = np.array([*column.categories, NEVER_SEEN, None], dtype=object)
            values = names[np.where(values < 0, -2, np.nan_to_num(values, nan=-1)).astype(int)]
        table[column.name] = values
    return TrialRows(readings, model.outputs(pd.DataFrame(table)), f"{len(readings):,} made-up rows")


@lru_cache(maxsize=2)
def likely_rows(expansion: Expansion, seed: int = 0) -> TrialRows:
    """Like the training rows, as far as the model tells: between the centres, in range, and whole where those were."""
    widths = _widths(expansion)
    if expansion.farthest:
        widths = [np.sqrt(expansion.farthest / SLACK / len(expansion.places))] * len(widths)
    readings = _scatter(expansion, widths, NEAR, 0.5, seed)
    for number in expansion.numbers:
        column = number.column
        values = np.clip(readings[:, number.place], *number.familiar)
        if column.low is not None:
            values = np.clip(values, column.low, column.high)
        readings[:, number.place] = np.rint(values) if column.whole else values
    return made_up_rows(expansion.source, readings)


def searching_rows(expansion: Expansion) -> TrialRows:
    """Near to and far from every centre, and a row of gaps. A float holds each reading exactly."""
    readings = _scatter(expansion, _widths(expansion), FAR if expansion.kernel.decays else NEAR, 0.0, 0)
    readings[0] = np.nan
    return made_up_rows(expansion.source, readings.astype(np.float32).astype(float))


def self_test_rows(expansion: Expansion) -> np.ndarray:
    """A few for a header to check itself with. They have a range of predictions, and the last has a gap."""
    probes = likely_rows(expansion)
    order = np.argsort(expansion.predictions(probes.outputs), kind="stable")
    rows = probes.readings[order[np.linspace(0, len(order) - 1, SELF_TEST_ROWS).astype(int)]]
    rows[-1, expansion.places[0]] = np.nan
    return rows.astype(np.float32)


def _scatter(expansion: Expansion, widths: list[float], radii: tuple[float, ...], blend: float, seed: int) -> Floats:
    """Each row starts at one centre, moves up to `blend` of the way to another, and takes a random step."""
    generator = np.random.default_rng(seed)
    count = int(np.clip(MOST_CELLS // expansion.n_inputs, FEWEST_ROWS, MOST_ROWS))
    own, other = generator.integers(len(expansion.weights), size=(2, count))
    shares = generator.uniform(0, blend, count)
    radius = generator.choice(radii, count)

    readings = np.zeros((count, expansion.n_inputs))
    for number, width in zip(expansion.numbers, widths, strict=True):
        between = number.centres[own] + shares * (number.centres[other] - number.centres[own])
        step = radius * width * generator.standard_normal(count)
        readings[:, number.place] = number.readings(between + step)
    for category in expansion.categories:
        distances = category.sums("square").T[own]
        noise = radius[:, None] * np.ptp(distances, axis=1, keepdims=True) * generator.gumbel(size=distances.shape)
        readings[:, category.place] = np.argmin(distances - noise, axis=1)
    return np.clip(readings, -LARGEST, LARGEST)


def _widths(expansion: Expansion) -> list[float]:
    """Each number's share of the kernel's width. A kernel of products has none, so the centres' spread stands in."""
    count = len(expansion.places)
    if expansion.kernel.decays:
        return [1 / count if expansion.kernel.term == "absolute" else count**-0.5] * len(expansion.numbers)
    return [float(number.centres.std() or np.abs(number.centres).max() or 1.0) for number in expansion.numbers]


def statistics(readings: Floats, windows: Spans) -> Floats:
    return of_signals(Signals(readings, windows, np.zeros(0), ()), ["basic"])
