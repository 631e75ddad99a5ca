"""Cells that lie so far from the rest of their column that they are probably no measurements."""

import numpy as np

from ..table import Table, number_as_text

# What loggers and forms write for "no reading": the ends of integer types, and rows of nines.
_CODES = [2**15 - 1, 2**15, 2**16 - 1, 2**31 - 1, 2**31, 2**32 - 1, *(10**digits - 1 for digits in range(3, 10))]
JUMP = 50  # A wild cell lies this many times as far from the median as any ordinary cell,
JUMP_OF_A_CODE = 5  # or this many, if it is one of the codes.
MOST_WILD_VALUES = 5
MOST_WARNINGS = 3


def wild_cell_warnings(table: Table, columns: dict[str, np.ndarray]) -> list[str]:
    warnings = []
    for name, values in columns.items():
        if values.dtype != object and len(wild := _wild_rows(values)):
            ordinary = np.delete(values, wild)
            others = f" ({len(wild):,} cells do)" if len(wild) > 1 else ""
            warnings.append(
                f"{table.place(wild[0], name)}: {number_as_text(float(values[wild[0]]))} lies far outside the rest of "
                f"the column, {np.nanmin(ordinary):g} to {np.nanmax(ordinary):g}{others}; if it is no measurement, "
                "empty the cell, or leave the column out with --ignore"
            )
    if len(warnings) > MOST_WARNINGS:
        warnings[MOST_WARNINGS:] = [f"{len(warnings) - MOST_WARNINGS:,} more columns have cells far from the rest"]
    return warnings


def _wild_rows(values: np.ndarray) -> np.ndarray:
    none = np.array([], dtype=int)
    sample = np.sort(values[:: len(values) // 1000 + 1])
    sample = sample[~np.isnan(sample)]
    if len(sample) < 10:
        return none
    low, median, high = (sample[int(share * len(sample))] for share in (0.1, 0.5, 0.9))
    farthest = max(np.fmax.reduce(values) - median, median - np.fmin.reduce(values))
    if farthest <= JUMP_OF_A_CODE * max(high - median, median - low):
        return none

    distances = np.abs(values - median)
    levels = np.unique(distances[distances > 0])
    if len(levels) < 10:  # Among a few levels, a wide step is nothing unusual.
        is_code = np.isin(np.abs(values), _CODES)
        ordinary = distances[~is_code & (distances > 0)]
        return np.flatnonzero(is_code & (distances > JUMP * ordinary.max())) if len(ordinary) else none
    for position in range(len(levels) - MOST_WILD_VALUES, len(levels)):
        wild = np.flatnonzero(distances >= levels[position])
        jump = JUMP_OF_A_CODE if np.isin(np.abs(values[wild]), _CODES).all() else JUMP
        if levels[position] > jump * levels[position - 1] and len(wild) <= 0.1 * len(values):
            return wild
    return none
