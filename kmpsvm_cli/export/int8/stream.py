"""A window's statistics in integers: the header's arrays for them, and a replay of its arithmetic, bit for bit.

Readings are made unsigned, from 1 to 65535. Each statistic is first a *total* of 32 bits, such as the mean times the
rows. The model takes it as the int16 ((total - origin) >> shift) - 32767, so that a small spread around a large value
loses nothing.

A resonator's output has 14 bits of fraction in an int32. No readings can overflow it: the output is at most 32767
times the sum of the absolute impulse response, which is under 2 for every band, and so it stays below 2^30.
"""

from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from math import isqrt

import numpy as np

from ...core.arrays import Floats
from ...core.bands import COEFFICIENT_BITS
from ...core.statistics import Statistic
from ...core.windows import QUARTERS
from ..c_arrays import CArray, record_table, stream_tables
from ..expansion import Expansion
from ..stream_plan import Filter, StreamPlan, WindowReadings, quarter_lengths
from .fixed_point import GAP, INT16_MAX, UINT16_MAX, UINT32_MAX, IntegerEntry, Scale, choose_scale

HEADROOMS = (1.0, 0.25)  # beyond a channel's training range, in widths of it; the second if the first is coarse
WEAK_MOVEMENT = 64  # floors; an int16 should resolve a movement this small, if bands or correlations measure it
ONE = 2**COEFFICIENT_BITS  # in a resonator's coefficients and output, in a floor and in a correlation
LARGEST_FLOOR = 2**28
LOG_BITS = 10  # of fraction in a logarithm
LOG_BIAS = 2**15  # more than any logarithm here, so that adding it keeps a difference of two positive
ACTIVITY_UNIT = 2**16
FILTER_FIELDS = {"slot": np.uint16, "gain": np.int16, "feedback": np.int16, "damping": np.int16}
WEIGHT_FIELDS = {"times": np.uint16, "over": np.uint16}


@dataclass(frozen=True)
class Stream:
    """The integer form of a plan's running sums."""

    plan: StreamPlan
    entry: IntegerEntry  # of the channels
    needed: list[Floats]  # the range to hold of each statistic

    @classmethod
    def of(cls, expansion: Expansion, needed: list[Floats]) -> "Stream":
        plan = expansion.plan
        assert plan
        scales = [_channel_scale(expansion, channel) for channel in range(len(expansion.channels))]
        return cls(plan, IntegerEntry(expansion.channels, scales, plan.read), needed)

    @property
    def rows(self) -> int:
        """The length of window whose totals the model takes. Those of any other length are scaled to it."""
        return self.plan.spotter.rows if self.plan.spotter else self.plan.rows

    @cached_property
    def floors(self) -> np.ndarray:
        """Each slot's floor, in counts with 14 bits of fraction."""
        multipliers = [self.entry.scales[channel].multiplier for channel in self.plan.read]
        return np.clip(np.rint(self.plan.floors * multipliers * ONE), 1, LARGEST_FLOOR).astype(np.int64)

    @cached_property
    def packings(self) -> list["Packing"]:
        pairs = zip(self.plan.statistics, self.needed, strict=True)
        return [Packing.of(self._total_scale(statistic), ends) for statistic, ends in pairs]

    @property
    def most_activity(self) -> int:
        assert self.plan.spotter
        return int(self.plan.spotter.most_of_a_channel * ACTIVITY_UNIT)

    @property
    def least_activity(self) -> int:
        assert self.plan.spotter
        return min(int(self.plan.spotter.least_activity * ACTIVITY_UNIT), UINT32_MAX - 1)

    def tables(self) -> list[CArray]:
        plan, fills = self.plan, np.array([channel.fill for channel in self.entry.columns])
        tables = [
            *stream_tables(plan),
            CArray("fills", self.entry.multiplied(fills)[plan.read]),
            CArray("origins", np.array([packing.origin for packing in self.packings], np.uint32)),
            CArray("shifts", np.array([packing.shift for packing in self.packings], np.uint8)),
            record_table("filters", FILTER_FIELDS, [(band.slot, *_coefficients(band)) for band in plan.filters]),
            record_table("step_weights", WEIGHT_FIELDS, self._step_weights()),
        ]
        if plan.pairs or plan.filters:
            tables.append(CArray("floors", self.floors.astype(np.uint32)))
        return tables

    def statistics(self, readings: WindowReadings) -> np.ndarray:
        """Return the int16 statistics (windows, statistics) of readings of either type."""
        counts = self.entry.received(readings.values)[:, self.plan.read].astype(np.int64) - GAP
        energies = _quarter_energies(
            WindowReadings(counts, readings.windows), self.plan.filters, self.floors_of_filters
        )
        windows = zip(readings.windows.firsts, readings.windows.lengths, energies, strict=True)
        sums = [_WindowSums(self, counts[first : first + rows], energy) for first, rows, energy in windows]
        totals = np.array([window.totals() for window in sums])
        return np.column_stack(
            [packing.packed(column) for packing, column in zip(self.packings, totals.T, strict=True)]
        )

    @property
    def floors_of_filters(self) -> np.ndarray:
        return np.array([self.floors[band_filter.slot] for band_filter in self.plan.filters], np.int64)

    def made_up(self, statistics: Floats) -> np.ndarray:
        """Return what `statistics` would give for windows that have these exact ones."""
        pairs = zip(self.plan.windowing.channels, self.entry.scales, strict=True)
        steps = [0.0 if scale.is_exact(channel) else 1 / scale.multiplier for channel, scale in pairs]
        rounded = self.plan.of_rounded_readings(statistics, steps)
        return np.column_stack(
            [packing.scale.rounded(values) for packing, values in zip(self.packings, rounded.T, strict=True)]
        )

    def _total_scale(self, statistic: Statistic) -> Scale:
        """Return the scale that turns a statistic into its total."""
        kind, channel = statistic.kind, self.entry.scales[statistic.channels[0]]
        n_bands, log_unit = len(self.plan.windowing.resonators), 2**LOG_BITS
        if kind == "corr":
            return Scale(ONE, -1.0)
        if kind == "band":
            return Scale(log_unit, -float(np.log2(self.floors[self.plan.read.index(statistic.channels[0])])))
        if kind == "tone":
            return Scale(n_bands * log_unit, -LOG_BIAS / log_unit)
        if kind == "loudness":
            return Scale(QUARTERS * n_bands * log_unit, -LOG_BIAS / log_unit)
        zero = 0.0 if kind in ("std", "step") else channel.offset + GAP / channel.multiplier
        return Scale(n_terms(statistic, self.rows) * channel.multiplier, zero)

    def _step_weights(self) -> list[tuple[int, int]]:
        """Return, for each slot, the fraction that turns a quarter's sum of steps into its activity."""
        if not (spotter := self.plan.spotter):
            return []
        weights = []
        for channel in self.plan.read:
            a_count = spotter.channel_weights[channel] / self.entry.scales[channel].multiplier / spotter.quarter_rows
            weight = min(ACTIVITY_UNIT * a_count, UINT16_MAX)
            nearest = Fraction(weight).limit_denominator(int(UINT16_MAX / max(1.0, np.ceil(weight))))
            weights.append((nearest.numerator, nearest.denominator))
        return weights


@dataclass(frozen=True)
class Packing:
    """How a statistic's total becomes the int16 that the model takes."""

    origin: int
    shift: int
    scale: Scale  # from the statistic itself to that int16

    @classmethod
    def of(cls, total: Scale, ends: Floats) -> "Packing":
        least, most = np.clip(total.counts(ends), 0, UINT32_MAX)
        shift = int(np.ceil(np.log2(max(1.0, (most - least) / (2 * INT16_MAX - 8)))))
        origin = max(0, int(least) - (2 << shift))
        middle = origin + (INT16_MAX << shift) + (2**shift - 1) / 2  # of the totals that give 0
        return cls(origin, shift, Scale(total.multiplier / 2**shift, float(total.readings(np.array(middle)))))

    def packed(self, totals: np.ndarray) -> np.ndarray:
        return (np.clip((totals - self.origin) >> self.shift, 0, 2 * INT16_MAX) - INT16_MAX).astype(np.int16)


def n_terms(statistic: Statistic, rows: int) -> int:
    """Return the ratio of a basic statistic's total to the statistic itself, in a window of this many rows."""
    if statistic.quarter is not None:
        return quarter_lengths(rows)[statistic.quarter]
    return {"min": 1, "max": 1, "step": rows - 1}.get(statistic.kind, rows)


class _WindowSums:
    """The totals of one window, in Python's integers, which have no limit."""

    def __init__(self, stream: Stream, counts: np.ndarray, energies: np.ndarray) -> None:
        """`counts` is (rows, slots), and `energies` is (quarters, filters)."""
        self.stream, self.plan, self.counts, self.rows = stream, stream.plan, counts, len(counts)
        self.sums: list[int] = counts.sum(axis=0).tolist()
        self.products: list[list[int]] = (counts.T @ counts).tolist()
        self.lengths = quarter_lengths(self.rows)
        self.band_energies, self.shape_energies = np.hsplit(energies, [len(self.plan.band_filters)])

    def totals(self) -> list[int]:
        formulas = {"basic": self._basic, "correlations": self._correlation, "bands": self._band, "shape": self._shape}
        pairs = zip(self.plan.statistics, self.plan.addresses, strict=True)
        return [formulas[statistic.family](statistic, address) for statistic, address in pairs]

    def _basic(self, statistic: Statistic, address: int) -> int:
        slot = self.plan.read.index(statistic.channels[0])
        x = self.counts[:, slot]
        if statistic.quarter is not None:
            first = sum(self.lengths[: statistic.quarter])
            total = x[first : first + self.lengths[statistic.quarter]].sum()
        elif statistic.kind == "std":
            total = isqrt(self._cross(slot, slot))
        elif statistic.kind == "step":
            total = np.abs(np.diff(x)).sum()
        else:
            total = {"mean": x.sum(), "min": x.min(), "max": x.max()}[statistic.kind]
        return int(total) * n_terms(statistic, self.stream.rows) // n_terms(statistic, self.rows)

    def _cross(self, a: int, b: int) -> int:
        """Return the rows squared, times the covariance of two slots."""
        return self.rows * self.products[a][b] - self.sums[a] * self.sums[b]

    def _correlation(self, statistic: Statistic, address: int) -> int:
        pair = self.plan.pairs[address]
        floors = [int(self.stream.floors[slot]) * self.rows // ONE for slot in pair]
        spreads = [isqrt(self._cross(slot, slot)) + floor + 1 for slot, floor in zip(pair, floors, strict=True)]
        cross = self._cross(*pair)
        size = abs(cross) // spreads[0] * ONE // spreads[1]
        return ONE - size if cross < 0 else ONE + size

    def _band(self, statistic: Statistic, address: int) -> int:
        return _level(int(self.band_energies[:, address].sum()), self.rows)

    def _shape(self, statistic: Statistic, address: int) -> int:
        source, quarter = divmod(address, QUARTERS)
        n_bands = self._levels.shape[2]
        if statistic.kind == "tone":
            channel, band = divmod(source, n_bands)
            levels = self._levels[quarter, channel]
            return int(n_bands * (levels[band] + LOG_BIAS) - levels.sum())
        loudness = self._levels[:, source].sum(axis=1)
        return int(QUARTERS * (loudness[quarter] + n_bands * LOG_BIAS) - loudness.sum())

    @cached_property
    def _levels(self) -> np.ndarray:
        """The logarithms of the mean energies, with the shape (quarters, channels that have a shape, bands)."""
        quarters = zip(self.shape_energies.tolist(), self.lengths, strict=True)
        levels = [[_level(energy, rows) for energy in energies] for energies, rows in quarters]
        return np.reshape(levels, (QUARTERS, len(self.plan.shape_slots), -1))


def _level(energy: int, rows: int) -> int:
    """Return the logarithm of a sum's mean."""
    return logarithm(energy) - logarithm(rows)


def logarithm(value: int) -> int:
    """Return 1024 log2(value), rounded down.

    Squaring a number from 1 to 2 moves its logarithm's next bit before the point.
    """
    result = value.bit_length() - 1
    mantissa = (value << 15) >> result
    for _ in range(LOG_BITS):
        square = mantissa * mantissa
        bit = square >> 31
        result, mantissa = 2 * result + bit, square >> (15 + bit)
    return result


def _coefficients(band_filter: Filter) -> tuple[int, int, int]:
    """Return the resonator's gain, feedback and damping in fixed point."""
    resonator = band_filter.resonator
    return round(resonator.gain * ONE), round(resonator.feedback * ONE), round(resonator.damping * ONE)


def _quarter_energies(readings: WindowReadings, filters: list[Filter], floors: np.ndarray) -> np.ndarray:
    """Sum each resonator's absolute output plus its floor over each quarter, as (windows, quarters, filters).

    All the windows go forward together, a row at a time. They are sorted so that those still running come first.
    """
    energies = np.zeros((len(readings), QUARTERS, len(filters)), np.int64)
    if not filters:
        return energies
    order = np.argsort(-readings.windows.lengths, kind="stable")
    firsts, lengths = readings.windows.firsts[order], readings.windows.lengths[order]
    gain, feedback, damping = np.array([_coefficients(band_filter) for band_filter in filters]).T
    slots = [band_filter.slot for band_filter in filters]
    last = before = np.zeros((len(order), len(filters)), np.int64)
    for row in range(lengths[0]):
        running = np.count_nonzero(lengths > row)
        firsts, lengths, last, before = firsts[:running], lengths[:running], last[:running], before[:running]
        change = (readings.values[firsts + row] - readings.values[firsts + max(0, row - 2)])[:, slots]
        output = gain * change + 4 * (_high_half(last * feedback) - _high_half(before * damping))
        energies[order[:running], QUARTERS * row // lengths] += np.abs(output) + floors
        last, before = output, last
    return energies


def _high_half(products: np.ndarray) -> np.ndarray:
    return (products + 2**15) >> 16


def _channel_scale(expansion: Expansion, channel: int) -> Scale:
    column, plan = expansion.channels[channel], expansion.plan
    assert plan
    if column.unused:
        return Scale()
    slopes = [0.0]  # in kernel widths for a unit of the reading
    for number, statistic in zip(expansion.numbers, plan.statistics, strict=True):
        if channel in statistic.channels:
            unit = 1.0 if statistic.family == "basic" else WEAK_MOVEMENT * plan.floors[plan.read.index(channel)]
            slopes.append(number.slopes.max() / unit)
    seen = np.array([column.low, column.high], dtype=float)
    ranges = [seen + room * np.ptp(seen) * np.array([-1, 1]) for room in HEADROOMS]
    roomy, tight = (choose_scale(column, seen, needed, max(slopes)) for needed in ranges)
    return tight if roomy.coarse else roomy
