"""From readings to 16-bit integers: each input's offset and multiplier."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...core.arrays import Floats
from ...core.columns import Column, NumberColumn
from ..c_arrays import CArray, code_table

INT16_MAX, UINT16_MAX, UINT32_MAX = 2**15 - 1, 2**16 - 1, 2**32 - 1
GAP = -INT16_MAX - 1
MOST_EXPONENT = 30
COARSE = 0.02  # kernel widths from one int16 reading to the next; finer than this, rounding the centres matters more


@dataclass(frozen=True)
class Scale:
    """An int16 holds (reading - offset) * multiplier."""

    multiplier: float = 1.0
    offset: float = 0.0
    coarse: bool = False  # whether the kernel can tell that readings are rounded

    def counts(self, readings: Floats) -> Floats:
        return (readings - self.offset) * self.multiplier

    def readings(self, counts: Floats) -> Floats:
        return counts / self.multiplier + self.offset

    def rounded(self, readings: Floats) -> np.ndarray:
        with np.errstate(over="ignore"):
            counts = np.rint(np.clip(self.counts(readings), -INT16_MAX, INT16_MAX))
        return np.where(np.isfinite(readings), counts, GAP).astype(np.int16)

    def is_exact(self, column: NumberColumn) -> bool:
        return column.whole and self.multiplier == 1


def choose_scale(column: NumberColumn, seen: Floats, needed: Floats, slope: float) -> Scale:
    """Return the largest power of ten that holds the range `needed`, but 1 for whole numbers if the range `seen` fits.

    There is an offset only if that is coarse, where a count is worth `slope` / multiplier kernel widths.
    """

    def holding(largest: float, offset: float = 0.0) -> Scale:
        if column.whole and np.abs(seen - offset).max() <= INT16_MAX + 1:
            return Scale(1.0, offset)
        exponent = np.floor(np.log10((INT16_MAX - 1) / max(largest, 10.0**-MOST_EXPONENT)))
        multiplier = 10.0 ** int(np.clip(exponent, -MOST_EXPONENT, 0 if column.whole else MOST_EXPONENT))
        return Scale(multiplier, offset, slope / multiplier > COARSE)

    plain = holding(np.abs(needed).max())
    if column.missing is not None:  # A code that is clamped cannot be told from a wild reading.
        with_code = holding(max(np.abs(needed).max(), abs(column.missing)))
        if slope / with_code.multiplier < COARSE / 2:
            return with_code
    far_from_zero = abs(seen.mean()) > np.ptp(seen)
    if not (plain.coarse and far_from_zero):
        return plain

    middle, reach = float(needed.mean()), float(np.ptp(needed)) / 2
    multiplier = holding(1.05 * reach, round(middle)).multiplier
    room = max((INT16_MAX - 1) / multiplier - reach, 1 / multiplier)
    roundest = round(middle, -int(np.floor(np.log10(2 * room))))
    # The entry that takes floats subtracts the nearest float, so both get that, to within a count.
    offset = round(float(np.float32(roundest)), round(np.log10(multiplier)))
    shifted = holding(np.abs(needed - offset).max(), float(offset))
    return shifted if shifted.multiplier > plain.multiplier else plain


@dataclass(frozen=True)
class IntegerEntry:
    """The row that a caller passes, of floats or of int16, and how the header makes int16 readings of it."""

    columns: Sequence[Column]
    scales: list[Scale]  # for every column
    places: list[int]  # of those that the header reads, in the order of its arrays

    @property
    def codes(self) -> list[int]:
        """Each column's code for no reading as an int16, or else GAP."""
        codes = [getattr(column, "missing", None) for column in self.columns]
        return self.multiplied(np.array(codes, dtype=float)).tolist()

    def multiplied(self, readings: Floats) -> np.ndarray:
        """Return what a caller passes to the integer entry."""
        return np.stack([scale.rounded(readings[..., j]) for j, scale in enumerate(self.scales)], axis=-1)

    def received(self, rows: np.ndarray) -> np.ndarray:
        """Return the int16 readings that the header makes of these rows, with GAP for every gap.

        A float is rounded by doubling and truncating it, so that there is no sum which a compiler might fuse.
        """
        if rows.dtype == np.int16:
            return np.where(rows == self.codes, GAP, rows).astype(np.int16)
        codes = np.array([getattr(column, "missing", None) for column in self.columns], dtype=float)
        with np.errstate(over="ignore"):
            rows = rows.astype(np.float32)
            known = np.isfinite(rows) & (rows != codes.astype(np.float32))
            doubled = (np.where(known, rows, 0) - self._offsets) * self._factors
        twice = np.clip(doubled, -2 * INT16_MAX, 2 * INT16_MAX).astype(np.int64)
        return np.where(known, np.sign(twice) * (np.abs(twice) + 1 >> 1), GAP).astype(np.int16)

    def tables(self) -> list[CArray]:
        tables, places = [], self.places
        if (self._factors != 2).any():
            factors, factor_of = np.unique(self._factors[places], return_inverse=True)
            tables += [CArray("factors", factors), CArray("factor_of", factor_of.astype(np.uint8))]
        if self._offsets.any():
            tables.append(CArray("offsets", self._offsets[places]))
        if (codes := code_table([self.columns[place] for place in places])).values.size:
            tables += [codes, CArray("codes_q", np.array(self.codes, np.int16)[places])]
        return tables

    @property
    def _factors(self) -> np.ndarray:
        return np.array([2 * scale.multiplier for scale in self.scales], np.float32)

    @property
    def _offsets(self) -> np.ndarray:
        return np.array([scale.offset for scale in self.scales], np.float32)
