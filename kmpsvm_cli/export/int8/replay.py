"""The int8 header's arithmetic, bit for bit, from a row of readings to each vector's kernel value."""

import numpy as np

from ...core.arrays import Floats
from ..kernels import TERMS
from .grid import HALVINGS, INT16_MAX
from .inputs import WholeInputs
from .numbers import WholeNumber

GAP = -INT16_MAX - 1
POWERS = np.rint(2 * INT16_MAX * 2.0 ** -np.linspace(0, 1, 33)).astype(np.int64)  # of a half, from the 0th to the 1st


def multiplied(inputs: WholeInputs, readings: Floats) -> np.ndarray:
    """The int16 rows that a caller passes to the integer entry."""
    with np.errstate(over="ignore"):
        scaled = np.rint(np.clip(readings * 10.0 ** np.array(inputs.exponents), -INT16_MAX, INT16_MAX))
    return np.where(np.isfinite(readings), scaled, GAP).astype(np.int16)


def kernel_values(inputs: WholeInputs, rows: np.ndarray) -> np.ndarray:
    """(rows, vectors), from 0 to 32767. Rows of int16 take the integer entry, and any others the float entry."""
    expansion, bits = inputs.expansion, inputs.grid.bits
    if rows.dtype != np.int16:
        with np.errstate(over="ignore"):
            rows = rows.astype(np.float32) if inputs.coarse else _converted(inputs, rows.astype(np.float32))
    gaps = rows == GAP if rows.dtype == np.int16 else ~np.isfinite(rows)

    sums = np.full((len(rows), len(expansion.weights)), first_sum(bits))
    for number, whole in zip(expansion.numbers, inputs.numbers, strict=True):
        gap = gaps[:, number.place]
        positions = np.where(gap, whole.fill, _positions(whole, np.where(gap, 0, rows[:, number.place])))
        sums += TERMS[expansion.kernel.term](positions[:, None], whole.centres.astype(np.int64) * whole.step)
    for category, (distances, step) in zip(expansion.categories, inputs.categories, strict=True):
        levels = category.levels_of(np.where(gaps[:, category.place], np.nan, rows[:, category.place]))
        sums += (distances[levels].astype(np.int64) * step) ** 2

    exponents = sums >> bits - 16 if bits >= 16 else sums << 16 - bits
    halvings, index, rest = np.minimum(exponents >> 16, HALVINGS), exponents >> 11 & 31, exponents & 2047
    power = POWERS[index] - ((POWERS[index] - POWERS[index + 1]) * rest >> 11)
    return np.where(halvings < HALVINGS, (power >> halvings) + 1 >> 1, 0)


def first_sum(bits: int) -> int:
    """Half of what the exponent's shift drops, to round it. It is never 0, which compilers would store by memset."""
    return 1 << max(0, bits - 17)


def _positions(number: WholeNumber, readings: np.ndarray) -> np.ndarray:
    segments = number.segments if readings.dtype == np.int16 else number.float_segments.astype(np.float32)
    starts, levels, slopes = segments[np.searchsorted(segments[1:, 0], readings, side="right")].T
    with np.errstate(over="ignore", invalid="ignore"):
        rise = (readings - starts) * slopes
    if readings.dtype == np.int16:
        rise >>= number.shift
    rise = np.fmin(np.maximum(rise, 0), 2**16 - 1).astype(np.int64)
    return np.where(readings < starts, number.low, np.minimum(levels.astype(np.int64) + rise, number.high))


def _converted(inputs: WholeInputs, readings: np.ndarray) -> np.ndarray:
    """As the float entry makes an int16 of each reading: doubled and cut, so that no sum is left to round."""
    finite = np.isfinite(readings)
    doubled = np.where(finite, readings, 0) * inputs.doubled_multipliers
    twice = np.clip(doubled, -2 * INT16_MAX, 2 * INT16_MAX).astype(np.int64)
    return np.where(finite, np.sign(twice) * (np.abs(twice) + 1 >> 1), GAP).astype(np.int16)
