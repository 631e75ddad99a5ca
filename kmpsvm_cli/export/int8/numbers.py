"""One numeric input in integers: its multiplier, and the ramp from its int16 reading to the grid."""

from dataclasses import dataclass

import numpy as np

from ..inputs import Number
from .grid import INT16_MAX, Grid, to_bytes

MOST_EXPONENT = 30
UINT16_MAX, MOST_SHIFT = 2**16 - 1, 31
COARSE = 0.02  # kernel widths from one int16 reading to the next; finer than this, rounding the centres matters more


@dataclass(frozen=True)
class WholeNumber:
    """position = level + ((reading - start) * slope >> shift), from `low` to `high`. The least centre is at 0."""

    exponent: int  # The multiplier is 10^exponent.
    low: int
    high: int
    fill: int
    shift: int
    segments: np.ndarray  # (segments, 3): start, level, slope
    float_segments: np.ndarray  # the same for a reading that is a float, with no multiplier or shift
    bounds: tuple[int, int]  # the familiar readings
    centres: np.ndarray  # (vectors,) bytes
    step: int
    coarse: bool  # whether an int16 is too coarse for this input


def whole_number(number: Number, grid: Grid) -> WholeNumber:
    origin, span = number.centres.min(), np.array(grid.span(number))

    def on_grid(positions: np.ndarray) -> np.ndarray:
        return np.rint((np.clip(positions, *span) - origin) * grid.per_unit)

    ends = number.readings(span)
    exponent = _exponent(number, ends)
    multiplier = 10.0**exponent
    knots = np.clip(number.starts, *ends)
    knots[0] = ends[0]

    starts = np.clip(np.ceil(knots * multiplier), -INT16_MAX, INT16_MAX)
    lengths = np.diff(starts, append=min(np.ceil(ends[1] * multiplier) + 1, INT16_MAX + 1))
    slopes = number.slopes[number.segments_of(starts / multiplier)] / multiplier * grid.per_unit
    slopes[:-1][lengths[:-1] <= 1] = 0  # It holds at most one reading, so its slope need not cost the others bits.
    slopes = np.minimum(slopes, UINT16_MAX)
    shift = int(np.clip(np.log2(UINT16_MAX / slopes.max()), 0, MOST_SHIFT)) if slopes.any() else 0
    segments = [starts, on_grid(number.positions(starts / multiplier)), np.rint(slopes * 2.0**shift)]

    float_starts = _floats_from(knots)
    float_slopes = number.slopes[number.segments_of(float_starts)] * grid.per_unit
    float_segments = [float_starts, on_grid(number.positions(float_starts)), float_slopes]

    least, most = np.clip(np.multiply(number.familiar, multiplier), -INT16_MAX, INT16_MAX)
    low, high, fill = on_grid(np.array([*span, number.fill])).astype(int).tolist()
    exact = number.column.whole and exponent == 0
    return WholeNumber(
        exponent,
        low,
        high,
        fill,
        shift,
        np.column_stack(segments).astype(int),
        np.column_stack(float_segments),
        (int(np.floor(least)), int(np.ceil(most))) if not exact else (int(np.ceil(least)), int(np.floor(most))),
        *to_bytes((number.centres - origin) * grid.per_unit),
        coarse=not exact and number.slopes.max() / multiplier > COARSE,
    )


def _exponent(number: Number, ends: np.ndarray) -> int:
    """The largest at which an int16 holds every reading that matters; but 0 for whole numbers that fit."""
    column = number.column
    if number.flat:
        return 0
    seen = ends if column.low is None else np.clip([column.low, column.high], *number.familiar)
    if column.whole and np.abs(seen).max() <= INT16_MAX + 1:
        return 0
    # With the familiar range inside the int16's, a reading that the caller had to clamp is known to be unfamiliar.
    largest = np.abs(number.familiar if np.isfinite(number.familiar).all() else ends).max()
    exponent = np.floor(np.log10((INT16_MAX - 1) / max(largest, 10.0**-MOST_EXPONENT)))
    return int(np.clip(exponent, -MOST_EXPONENT, 0 if column.whole else MOST_EXPONENT))


def _floats_from(readings: np.ndarray) -> np.ndarray:
    """The least floats that are no less."""
    floats = np.clip(readings, -1e38, 1e38).astype(np.float32)
    return np.where(floats < readings, np.nextafter(floats, np.float32(np.inf)), floats).astype(float)
