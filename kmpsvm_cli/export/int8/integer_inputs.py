"""From int16 readings to a grid of whole numbers, on which positions and centres lie, and the arrays for that."""

from dataclasses import dataclass, replace

import numpy as np

from ...core.arrays import Floats
from ...core.errors import ModelError
from ..c_arrays import CArray, index_tables, record_table
from ..expansion import Expansion, Number
from ..probe_rows import Given
from ..stream_plan import WindowReadings
from .fixed_point import GAP, INT16_MAX, UINT16_MAX, UINT32_MAX, IntegerEntry, Scale, choose_scale
from .stream import Stream

BYTE_MAX = 255
HALVINGS = 15  # A kernel value has this many bits, so it is 0 from here on.
MOST_BITS, FEWEST_BITS, MOST_SHIFT = 27, 3, 31
INPUT_FIELDS = {"low": np.int16, "high": np.int16, "fill": np.int16, "step": np.uint8, "shift": np.uint8}
SEGMENT_FIELDS = {"start": np.int16, "level": np.int16, "slope": np.uint16}
BOUND_FIELDS = {"least": np.int16, "most": np.int16}


@dataclass(frozen=True)
class IntegerGrid:
    """The whole numbers on which positions and centres lie. A distance of 2^bits halves the kernel's value."""

    bits: int
    per_unit: float  # grid points in a kernel width
    reach: float  # A position further than this from every centre makes no difference. In kernel widths.

    def span(self, number: Number) -> tuple[float, float]:
        """Return the least and the greatest position of an input that can make a difference."""
        least, most = number.centres.min() - self.reach, number.centres.max() + self.reach
        return float(np.clip(least, number.low, number.high)), float(np.clip(most, number.low, number.high))


def choose_grid(expansion: Expansion) -> IntegerGrid:
    kernel = expansion.kernel
    if not kernel.decays:
        raise ModelError("int8 needs a Gaussian or Laplacian kernel, whose values lie between 0 and 1; use float")
    if kernel.term != "square" and expansion.categories:
        raise ModelError("int8 takes categories only with the Gaussian kernel; use float")

    power = 0.5 if kernel.term == "square" else 1.0
    reach = max((HALVINGS * np.log(2)) ** power, 1.05 * np.sqrt(expansion.farthest or 0.0))
    for bits in range(MOST_BITS, FEWEST_BITS - 1, -1):
        grid = IntegerGrid(bits, (2**bits / np.log(2)) ** power, reach)
        # The margin is for rounding: a centre moves by up to a step, which is 1/255 of the range, and one point.
        differences = _largest_differences(expansion, grid) * grid.per_unit * 1.01 + 2
        if differences.max() <= INT16_MAX and np.sum(differences**2) <= UINT32_MAX - 2**bits:
            return grid
    raise ModelError("its vectors lie too many kernel widths apart for int8; use float")


def _largest_differences(expansion: Expansion, grid: IntegerGrid) -> np.ndarray:
    """Return, for each input, the most that any position can differ from any centre, and any centre from another."""
    differences = []
    for number in expansion.numbers:
        (low, high), least, most = grid.span(number), number.centres.min(), number.centres.max()
        differences.append(max(high - least, most - low, most - least))
    return np.array(differences + [np.sqrt(category.sums("square").max()) for category in expansion.categories])


def to_bytes(points: np.ndarray) -> tuple[np.ndarray, int]:
    """Grid points from 0 up, as bytes and the step that they are multiplied by."""
    step = max(1, int(np.ceil(points.max() / BYTE_MAX)))
    return np.rint(points / step).astype(np.uint8), step


@dataclass(frozen=True)
class IntegerNumber:
    """A numeric input in integers, with its least centre at 0.

    Its position is level + ((reading - start) * slope >> shift), clipped to the range from `low` to `high`.
    """

    low: int
    high: int
    fill: int
    shift: int
    segments: np.ndarray  # (segments, 3): start, level, slope
    bounds: tuple[int, int]  # the familiar readings
    centres: np.ndarray  # (vectors,) bytes
    step: int

    @classmethod
    def of(cls, number: Number, grid: IntegerGrid, scale: Scale) -> "IntegerNumber":
        origin, span = number.centres.min(), np.array(grid.span(number))

        def on_grid(positions: np.ndarray) -> np.ndarray:
            return np.rint((np.clip(positions, *span) - origin) * grid.per_unit)

        ends = number.readings(span)
        knots = np.clip(number.starts, *ends)
        knots[0] = ends[0]
        starts = np.clip(np.ceil(scale.counts(knots)), -INT16_MAX, INT16_MAX)
        lengths = np.diff(starts, append=np.minimum(np.ceil(scale.counts(ends[1])) + 1, INT16_MAX + 1))
        slopes = number.slopes[number.segments_of(scale.readings(starts))] / scale.multiplier * grid.per_unit
        slopes[:-1][lengths[:-1] <= 1] = 0  # It holds at most one reading, so its slope need not cost the others bits.
        slopes = np.minimum(slopes, UINT16_MAX)
        shift = int(np.clip(np.log2(UINT16_MAX / slopes.max()), 0, MOST_SHIFT)) if slopes.any() else 0
        segments = [starts, on_grid(number.positions(scale.readings(starts))), np.rint(slopes * 2.0**shift)]

        least, most = np.clip(scale.counts(np.array(number.familiar)), -INT16_MAX, INT16_MAX)
        exact = scale.is_exact(number.column)
        bounds = (int(np.ceil(least)), int(np.floor(most))) if exact else (int(np.floor(least)), int(np.ceil(most)))
        low, high, fill = on_grid(np.array([*span, number.fill])).astype(int).tolist()
        centres, step = to_bytes((number.centres - origin) * grid.per_unit)
        return cls(low, high, fill, shift, np.column_stack(segments).astype(int), bounds, centres, step)

    def positions(self, readings: np.ndarray) -> np.ndarray:
        """Compute the input's positions by the header's arithmetic, bit for bit."""
        starts, levels, slopes = self.segments[np.searchsorted(self.segments[1:, 0], readings, side="right")].T
        positions = np.minimum(levels + ((readings - starts) * slopes >> self.shift), self.high)
        return np.select([readings == GAP, readings < starts], [self.fill, self.low], positions)


@dataclass(frozen=True)
class IntegerInputs:
    """Everything between a caller's row and its distances from the centres."""

    expansion: Expansion
    grid: IntegerGrid
    entry: IntegerEntry
    stream: Stream | None
    numbers: list[IntegerNumber]
    categories: list[tuple[np.ndarray, int]]  # each level's distance from each centre, as bytes and their step

    @classmethod
    def of(cls, expansion: Expansion) -> "IntegerInputs":
        grid, stream = choose_grid(expansion), None
        needed = {number.place: _needed(number, grid) for number in expansion.numbers}
        if expansion.window:
            stream = Stream.of(expansion, list(needed.values()))
            entry, scales = stream.entry, [packing.scale for packing in stream.packings]
        else:
            scales = [Scale()] * expansion.n_inputs
            for number in expansion.numbers:
                scales[number.place] = _scale(number, needed[number.place])
            entry = IntegerEntry(expansion.source.columns, scales, expansion.places)
        numbers = [IntegerNumber.of(number, grid, scales[number.place]) for number in expansion.numbers]
        categories = [to_bytes(np.sqrt(category.sums("square")) * grid.per_unit) for category in expansion.categories]
        return cls(expansion, grid, entry, stream, numbers, categories)

    @property
    def coarse(self) -> list[str]:
        """The columns that an int16 may not hold finely enough."""
        return [
            column.name for column, scale in zip(self.entry.columns, self.entry.scales, strict=True) if scale.coarse
        ]

    def received(self, given: Given) -> np.ndarray:
        """Return the model's int16 inputs for rows or windows of either type, or for made-up windows' statistics."""
        if isinstance(given, WindowReadings):
            assert self.stream
            return self.stream.statistics(given)
        if not self.stream:
            return self.entry.received(given)
        return given if given.dtype == np.int16 else self.stream.made_up(given)

    def multiplied(self, readings: Given) -> np.ndarray:
        """Return the rows that a caller passes to the integer entry or, for windows, the statistics that it makes of
        them.
        """
        if isinstance(readings, WindowReadings):
            return self.received(replace(readings, values=self.entry.multiplied(readings.values)))
        return self.received(readings) if self.stream else self.entry.multiplied(readings)

    def tables(self) -> list[CArray]:
        expansion, numbers = self.expansion, self.numbers
        inputs = [[number.low, number.high, number.fill, number.step, number.shift] for number in numbers]
        for category, (_, step) in zip(expansion.categories, self.categories, strict=True):
            inputs.append([0, category.n_levels, category.fill, step, 0])
        segments, fields = [row for number in numbers for row in number.segments], INPUT_FIELDS
        if len(segments) == len(numbers) == len(inputs):  # One array takes less code to read than two.
            inputs = [[*record, *segment] for record, segment in zip(inputs, segments, strict=True)]
            segments, fields = [], INPUT_FIELDS | SEGMENT_FIELDS
        centres = [number.centres for number in numbers] + [distances for distances, _ in self.categories]
        bounds = [number.bounds for number in numbers] if expansion.bounded else []
        tables = [
            *index_tables(expansion),
            record_table("inputs", fields, inputs),
            record_table("segments", SEGMENT_FIELDS, segments),
            record_table("bounds", BOUND_FIELDS, bounds),
            CArray("centres", np.vstack(centres)),
            *self.entry.tables(),
            *(self.stream.tables() if self.stream else []),
        ]
        return [table for table in tables if table.values.size]


def _needed(number: Number, grid: IntegerGrid) -> Floats:
    """Return the range that an int16 must hold: the familiar one, so that a clamped reading is unfamiliar."""
    familiar = np.array(number.familiar)
    return familiar if np.isfinite(familiar).all() else number.readings(np.array(grid.span(number)))


def _scale(number: Number, needed: Floats) -> Scale:
    column = number.column
    if number.flat:
        return Scale()
    seen = needed if column.low is None else np.clip(np.array([column.low, column.high]), *number.familiar)
    return choose_scale(column, seen, needed, number.slopes.max())
