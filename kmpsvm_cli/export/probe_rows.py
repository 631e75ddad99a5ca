"""The rows on which an export is tried: the user's, or made-up ones, since a model file holds no training rows.

They are as an export takes them: a number for each input, where a category is its index, -1 if new, and a gap is NaN.
"""

from dataclasses import dataclass
from functools import lru_cache
from typing import Generic, TypeVar

import numpy as np
import pandas as pd

from ..core.arrays import Floats
from ..core.columns import CategoryColumn
from ..core.errors import ModelError
from ..core.table_model import SLACK, TableModel
from ..core.windows import Spans, held, runs
from .expansion import Expansion
from .stream_plan import LONGEST_WINDOW, StreamPlan, WindowReadings

NEVER_SEEN = "\0never seen"
MOST_ROWS, FEWEST_ROWS, MOST_CELLS = 2000, 50, 2**21
NEAR = (0.1, 0.3, 0.6, 1.0)  # from the centres: shares of the training rows' distance, or else kernel widths
FAR = (0.05, 0.3, 1.0, 2.0, 4.0, 12.0)
SELF_TEST_ROWS = 4
LARGEST = 1e38  # that a float holds

# What an export is given: an array (rows, inputs), which for made-up windows holds their statistics, or real windows.
Given = np.ndarray | WindowReadings
Readings = TypeVar("Readings", bound=Given, covariant=True)


@dataclass(frozen=True)
class UserTable:
    """The rows that the user named after the model."""

    features: pd.DataFrame
    truth: np.ndarray | None = None  # labels as text, None where there is none; or numbers, NaN where there is none
    recordings: Spans | None = None  # by default, all the rows are one


@dataclass(frozen=True)
class ProbeRows(Generic[Readings]):
    """Rows on which an export is compared with its model."""

    readings: Readings
    outputs: Floats  # (rows or windows, outputs) as the model gives them
    name: str  # such as "your 300 rows"
    truth: np.ndarray | None = None


def users_rows(expansion: Expansion, table: UserTable) -> ProbeRows[Given]:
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
    if expansion.plan:
        return _users_windows(expansion.source, expansion.plan, readings, table)
    return ProbeRows(readings, expansion.source.outputs(table.features), f"your {len(readings):,} rows", table.truth)


def _users_windows(model: TableModel, plan: StreamPlan, readings: Floats, table: UserTable) -> ProbeRows[Given]:
    """Return the windows that `predict` would cut, but for any that is too long for a board."""
    recordings = table.recordings or runs(len(readings))
    windows = plan.windowing.window.cut(recordings)
    windows = windows.take(np.flatnonzero(windows.lengths <= LONGEST_WINDOW))
    if not len(windows.firsts):
        raise ModelError(f"no recording in DATA fills a window of {plan.rows:,} rows")
    fills = np.array([channel.fill for channel in plan.windowing.channels])
    given = WindowReadings(held(readings, recordings, fills), windows)
    outputs, truth = model.outputs(plan.exact_statistics(given)), table.truth
    if truth is not None:
        truth = truth[windows.firsts] if model.classes else windows.means(truth)
    return ProbeRows(given, outputs, f"your {len(outputs):,} windows", truth)


def made_up_rows(model: TableModel, readings: Floats) -> ProbeRows[Floats]:
    table = {}
    for column, values in zip(model.columns, readings.T, strict=True):
        if isinstance(column, CategoryColumn):
            names = np.array([*column.categories, NEVER_SEEN, None], dtype=object)
            values = names[np.where(values < 0, -2, np.nan_to_num(values, nan=-1)).astype(int)]
        table[column.name] = values
    return ProbeRows(readings, model.outputs(pd.DataFrame(table)), f"{len(readings):,} made-up rows")


@lru_cache(maxsize=2)
def likely_rows(expansion: Expansion, seed: int = 0) -> ProbeRows[Floats]:
    """Make up rows like the training rows: between the centres, in range, and whole numbers where those were."""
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


def searching_rows(expansion: Expansion) -> ProbeRows[Floats]:
    """Make up rows near to and far from every centre, and a row of gaps. A float holds each reading exactly."""
    readings = _scatter(expansion, _widths(expansion), FAR if expansion.kernel.decays else NEAR, 0.0, 0)
    readings[0] = np.nan
    return made_up_rows(expansion.source, readings.astype(np.float32).astype(float))


def self_test_rows(expansion: Expansion) -> np.ndarray:
    """Return a few rows for a header to check itself with. They have a range of predictions, and the last has a gap."""
    probes = likely_rows(expansion)
    order = np.argsort(expansion.predictions(probes.outputs), kind="stable")
    rows = probes.readings[order[np.linspace(0, len(order) - 1, SELF_TEST_ROWS).astype(int)]]
    rows[-1, expansion.places[0]] = np.nan
    return rows.astype(np.float32)


def _scatter(expansion: Expansion, widths: list[float], radii: tuple[float, ...], blend: float, seed: int) -> Floats:
    """Make up rows that start at one centre, move up to `blend` of the way to another, and take a random step."""
    generator = np.random.default_rng(seed)
    count = int(np.clip(MOST_CELLS // expansion.n_inputs, FEWEST_ROWS, MOST_ROWS))
    start, other = generator.integers(len(expansion.weights), size=(2, count))
    shares = generator.uniform(0, blend, count)
    radius = generator.choice(radii, count)

    readings = np.zeros((count, expansion.n_inputs))
    for number, width in zip(expansion.numbers, widths, strict=True):
        between = number.centres[start] + shares * (number.centres[other] - number.centres[start])
        step = radius * width * generator.standard_normal(count)
        readings[:, number.place] = number.readings(between + step)
    for category in expansion.categories:
        distances = category.sums("square").T[start]
        noise = radius[:, None] * np.ptp(distances, axis=1, keepdims=True) * generator.gumbel(size=distances.shape)
        readings[:, category.place] = np.argmin(distances - noise, axis=1)
    return np.clip(readings, -LARGEST, LARGEST)


def _widths(expansion: Expansion) -> list[float]:
    """Return each number's share of the kernel's width. A kernel of products has none, so the centres' spread stands
    in.
    """
    count = len(expansion.places)
    if expansion.kernel.decays:
        return [1 / count if expansion.kernel.term == "absolute" else count**-0.5] * len(expansion.numbers)
    return [float(number.centres.std() or np.abs(number.centres).max() or 1.0) for number in expansion.numbers]
