"""The arrays of the float or double header, and a replay of its arithmetic."""

import numpy as np

from ..core.arrays import Floats
from .c_arrays import LARGEST_FLOAT, CArray, code_table, index_tables, record_table, stream_tables
from .expansion import TERMS, Expansion
from .precision import REALS, allowance
from .probe_rows import LARGEST, likely_rows, self_test_rows
from .stream_plan import StreamPlan

VANISHES = 745  # exp(-745) is where the model's own doubles reach 0.
TINY = 50  # exp(-50) is as good as 0 in a score, and far from a float's limit.


def floating_tables(expansion: Expansion, real: str) -> list[CArray]:
    kind, numbers, categories = REALS[real], expansion.numbers, expansion.categories
    ranges = np.clip([(number.low, number.high, number.fill) for number in numbers], -LARGEST, LARGEST)
    segments = [segment for number in numbers for segment in number.segments(kind)]
    levels = [(category.n_levels, category.fill) for category in categories]
    tables = [
        *index_tables(expansion),
        record_table("numbers", dict.fromkeys(("low", "high", "fill"), kind), ranges),
        record_table("segments", dict.fromkeys(("start", "level", "slope"), kind), segments),
        record_table("categories", dict.fromkeys(("levels", "fill"), np.uint16), levels),
        _bounds(expansion),
        *(_stream_tables(expansion.plan) if expansion.plan else [code_table(expansion.used)]),
        CArray("centres", _centres(expansion, expansion.kernel.term).astype(kind)),
        CArray("weights", expansion.weights.astype(kind)),
    ]
    if not expansion.decided_by_signs:
        tables.append(CArray("biases", expansion.biases.astype(kind)))
    if categories and expansion.farthest is not None and expansion.kernel.term != "square":
        tables.append(CArray("squares", _centres(expansion, "square").astype(kind)))
    return [table for table in tables if table.values.size]


def floating_self_test(expansion: Expansion, real: str) -> list[CArray]:
    """Return the self-test's rows and a range for each output, since another board's exp may round differently."""
    rows = self_test_rows(expansion)
    outputs = replay(expansion, rows, real)
    likely = likely_rows(expansion).outputs
    margins = 2 * allowance(expansion.source, np.vstack([outputs, likely]))[: len(rows)]
    ends = {"test_least": outputs - margins, "test_most": outputs + margins}
    return [CArray("test_rows", rows), *(CArray(name, values.astype(np.float32)) for name, values in ends.items())]


def _stream_tables(plan: StreamPlan) -> list[CArray]:
    fields = {"slot": np.uint32} | dict.fromkeys(("gain", "feedback", "damping"), np.float32)
    filters = [
        (band.slot, band.resonator.gain, band.resonator.feedback, band.resonator.damping) for band in plan.filters
    ]
    tables = [
        *stream_tables(plan),
        code_table(plan.channels),
        CArray("fills", np.array([channel.fill for channel in plan.channels], np.float32)),
        record_table("filters", fields, filters),
    ]
    if plan.pairs or plan.filters:
        tables.append(CArray("floors", plan.floors.astype(np.float32)))
    if plan.spotter:
        weights = np.array(plan.spotter.channel_weights)[plan.read] / plan.spotter.quarter_rows
        tables.append(CArray("step_weights", weights.astype(np.float32)))
    return tables


def _bounds(expansion: Expansion) -> CArray:
    """Return the familiar readings of each number, or nothing if the model does not record them."""
    bounds = [number.familiar for number in expansion.numbers] if expansion.bounded else []
    rows = np.clip(bounds, -LARGEST_FLOAT, LARGEST_FLOAT)
    return record_table("bounds", dict.fromkeys(("least", "most"), np.float32), rows)


def _centres(expansion: Expansion, term: str) -> Floats:
    """Return a row of the vectors' positions for each number, then a row of sums for each level of a category."""
    positions = [number.centres for number in expansion.numbers]
    return np.vstack(positions + [category.sums(term) for category in expansion.categories])


def replay(expansion: Expansion, readings: Floats, real: str) -> Floats:
    """Return the header's outputs, by the same operations in the same order and precision."""
    kind, kernel = REALS[real], expansion.kernel
    readings = readings.astype(np.float32).astype(kind)
    sums = np.zeros((len(readings), len(expansion.weights)), kind)
    for number in expansion.numbers:
        values = readings[:, number.place]
        starts, levels, slopes = number.segments(kind).astype(kind).T
        k = np.searchsorted(starts[1:], values, side="right")
        positions = np.clip(levels[k] + (values - starts[k]) * slopes[k], kind(number.low), kind(number.high))
        positions = np.where(number.gaps(values), kind(number.fill), positions)
        sums += TERMS[kernel.term](positions[:, None], number.centres.astype(kind))
    for category in expansion.categories:
        sums += category.sums(kernel.term).astype(kind)[category.levels_of(readings[:, category.place])]

    if expansion.decided_by_signs:
        return _outputs_that_keep_their_sign(sums, expansion.weights.astype(kind)).astype(float)
    outputs = np.zeros((len(readings), len(expansion.biases)), kind)
    for values, weights in zip(kernel.finish(sums).T, expansion.weights.astype(kind), strict=True):
        outputs += values[:, None] * weights
    return (outputs + expansion.biases.astype(kind)).astype(float)


def _outputs_that_keep_their_sign(sums: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Sum each output relative to its nearest vector, so that it keeps its sign however far away that is."""
    outputs = np.zeros((len(sums), weights.shape[1]), sums.dtype)
    nearest = np.full_like(outputs, VANISHES)
    for distance, row in zip(sums.T[:, :, None], weights, strict=True):
        counts, ratio = (row != 0) & (distance < VANISHES), np.exp(-np.abs(distance - nearest))
        nearer = counts & (distance < nearest)
        outputs = np.select([nearer, counts], [outputs * ratio + row, outputs + ratio * row], outputs)
        nearest = np.where(nearer, distance, nearest)
    return outputs * np.exp(-np.minimum(nearest, TINY))
