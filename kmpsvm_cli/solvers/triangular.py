"""Cholesky factors of small matrices, and forward substitution in a band, both for eight columns at a time.

LAPACK spends most of its time on a few hundred unknowns in copying and in thin products. The L0 LS-SVM solves tens of
thousands of such systems, and the exact grid has a narrow band with thousands of right sides.

A *panel* is eight neighbouring columns of a matrix, stored row after row in one flat array. Both jobs are made of one
step, which finds four more rows of a panel by forward substitution (Golub and Van Loan, Matrix Computations, 3.1).
"""

import math

import numpy as np

from ..core.arrays import Floats, Indices
from .compiled import compiled, unsigned
from .lanes import LANES, less, load, store, times

STEP_ROWS = 4
PANELS_TOGETHER = 4  # These share each part of a band while it is in the processor's cache.


@compiled
def _subtract_known_rows(panel: Floats, known: int, factor: Floats, stride: int) -> None:
    """Take multiples of the panel's first `known` rows from its next four.

    `factor[k * stride + i]` is the multiple of row k that the i-th of those four loses.
    """
    top = LANES * known
    first, second = load(panel, top), load(panel, top + LANES)
    third, fourth = load(panel, top + 2 * LANES), load(panel, top + 3 * LANES)
    for k in range(known):
        row, at = load(panel, LANES * k), k * stride
        first = less(first, factor[unsigned(at)], row)
        second = less(second, factor[unsigned(at + 1)], row)
        third = less(third, factor[unsigned(at + 2)], row)
        fourth = less(fourth, factor[unsigned(at + 3)], row)
    store(panel, top, first)
    store(panel, top + LANES, second)
    store(panel, top + 2 * LANES, third)
    store(panel, top + 3 * LANES, fourth)


@compiled
def _solve_four_rows(panel: Floats, known: int, factor: Floats, stride: int) -> None:
    """Find the panel's next four rows. `factor` is as above, and goes on with their own triangle and its diagonal."""
    _subtract_known_rows(panel, known, factor, stride)
    for i in range(STEP_ROWS):
        row = load(panel, LANES * (known + i))
        for k in range(i):
            row = less(row, factor[unsigned((known + k) * stride + i)], load(panel, LANES * (known + k)))
        store(panel, LANES * (known + i), times(1 / factor[unsigned((known + i) * stride + i)], row))


def empty_panels(size: int) -> Floats:
    """Return room for a square matrix of up to this size, with each row of a panel in one line of the cache."""
    count = math.ceil(size / LANES)
    length = LANES * (LANES * count + 1)  # The spare row keeps the panels from competing for the same lines.
    memory = np.zeros(count * length + LANES)
    start = -(memory.ctypes.data // memory.itemsize) % LANES
    return memory[start : start + count * length].reshape(count, length)


@compiled
def factorise(matrix: Floats, places: Indices, ridge: Floats, panels: Floats, upper: Floats) -> bool:
    """Fill the upper triangle of `upper` with U, where U'U = matrix[places][:, places] + diag(ridge).

    Return False if that is not positive definite. `ridge` may be empty, and `panels` is scratch memory.
    """
    size = len(places)
    _gather_panels(matrix, places, ridge, panels)
    for number in range((size + LANES - 1) // LANES):
        panel, left = panels[number], LANES * number
        for top in range(0, left, STEP_ROWS):
            _solve_four_rows(panel, top, panels[top // LANES, top % LANES :], LANES)
        if not _factorise_diagonal_tile(panel, left):
            return False
    for i in range(size):
        row = upper[i]
        for left in range(i - i % LANES, size - LANES + 1, LANES):
            store(row, left, load(panels[left // LANES], LANES * i))
        for j in range(size - size % LANES, size):
            row[j] = panels[size // LANES, LANES * i + j % LANES]
    return True


@compiled
def _gather_panels(matrix: Floats, places: Indices, ridge: Floats, panels: Floats) -> None:
    """Copy the system's upper triangle into the panels. An identity matrix fills up the last one."""
    size = len(places)
    whole, spare = divmod(size, LANES)
    if spare:
        panels[whole, : LANES * LANES * (whole + 1)] = 0.0
        for lane in range(spare, LANES):
            panels[whole, LANES * (LANES * whole + lane) + lane] = 1.0
    for i in range(size):
        source = matrix[places[i]]
        for number in range(i // LANES, whole):
            for lane in range(LANES):
                column = unsigned(places[unsigned(LANES * number + lane)])
                panels[unsigned(number), unsigned(LANES * i + lane)] = source[column]
        for lane in range(spare):
            panels[whole, LANES * i + lane] = source[places[LANES * whole + lane]]
        if len(ridge):
            panels[i // LANES, LANES * i + i % LANES] += ridge[i]


@compiled
def _factorise_diagonal_tile(panel: Floats, left: int) -> bool:
    """Find the panel's last eight rows, whose multiples are the panel's own entries."""
    for top in range(left, left + LANES, STEP_ROWS):
        _subtract_known_rows(panel, top, panel[top - left :], LANES)
        for i in range(top, top + STEP_ROWS):
            row, lane = load(panel, LANES * i), i - left
            for k in range(top, i):
                row = less(row, panel[LANES * k + lane], load(panel, LANES * k))
            store(panel, LANES * i, row)
            pivot = panel[LANES * i + lane]
            if not pivot > 0:
                return False
            store(panel, LANES * i, times(1 / math.sqrt(pivot), row))
            panel[LANES * i : LANES * i + lane] = 0.0  # What lies below the diagonal must not grow until it overflows.
    return True


@compiled
def solve_factorised(upper: Floats, right_sides: Floats, places: Indices) -> Floats:
    """Solve U'U a = right_sides[places], which has a column for each system."""
    size = len(places)
    solutions, values = np.empty((size, right_sides.shape[1])), np.empty(size)
    for column in range(right_sides.shape[1]):
        for i in range(size):
            values[i] = right_sides[places[i], column]
        for i in range(size):
            value = values[i] = values[i] / upper[i, i]
            row, later = upper[i, i + 1 :], values[i + 1 :]
            for j in range(len(later)):
                later[j] -= value * row[j]
        for i in range(size - 1, -1, -1):
            row, later, total = upper[i, i + 1 :], values[i + 1 :], 0.0
            for j in range(len(later)):
                total += row[j] * later[j]
            values[i] = solutions[i, column] = (values[i] - total) / upper[i, i]
    return solutions


def whitened_squares(bands: list[Floats], rows: Floats) -> Floats:
    """Return |L^-1 q|^2 for each row q and each banded lower triangle L, as (rows, bands).

    A band is stored as LAPACK does, with band[i - j, j] = L[i, j].
    """
    size, width = rows.shape[1], len(bands[0]) - 1
    steps = math.ceil(size / STEP_ROWS)
    factors = np.zeros((len(bands), steps, (width + STEP_ROWS) * STEP_ROWS))
    for band, factor in zip(bands, factors, strict=True):
        _pack_band(band, factor)

    squares, together = np.empty((len(rows), len(bands))), PANELS_TOGETHER * LANES
    padded = np.zeros((together, steps * STEP_ROWS))
    solved = np.zeros((PANELS_TOGETHER, LANES * (width + steps * STEP_ROWS)))  # Each begins with `width` rows of zeros.
    for top in range(0, len(rows), together):
        count = min(together, len(rows) - top)
        padded[:count, :size] = rows[top : top + count]
        panels = padded.reshape(PANELS_TOGETHER, LANES, -1).transpose(0, 2, 1).reshape(PANELS_TOGETHER, -1)
        for number, factor in enumerate(factors):
            sums = _solve_band(factor, width, panels, solved)
            squares[top : top + count, number] = sums.reshape(-1, STEP_ROWS, LANES).sum(axis=1).ravel()[:count]
    return squares


@compiled
def _pack_band(band: Floats, factor: Floats) -> None:
    """Give each step its part of L, as `_solve_four_rows` takes it. An identity matrix fills up the last step."""
    width, size = len(band) - 1, band.shape[1]
    for i in range(len(factor) * STEP_ROWS):
        step, place = divmod(i, STEP_ROWS)
        for j in range(max(0, i - width), i + 1):
            panel_row = width + j - STEP_ROWS * step
            factor[step, STEP_ROWS * panel_row + place] = band[i - j, j] if i < size else 1.0 * (i == j)


@compiled
def _solve_band(factor: Floats, width: int, panels: Floats, solved: Floats) -> Floats:
    """Solve for all the panels, and return the solutions' squares, summed over the steps."""
    entries = STEP_ROWS * LANES
    sums = np.zeros((len(panels), entries))
    for step in range(len(factor)):
        for number in range(len(panels)):
            window = solved[number, entries * step :]
            for i in range(0, entries, LANES):
                store(window, LANES * width + i, load(panels[number], entries * step + i))
            _solve_four_rows(window, width, factor[step], STEP_ROWS)
            newest, total = window[LANES * width :], sums[number]
            for i in range(len(total)):
                total[i] += newest[i] ** 2
    return sums
