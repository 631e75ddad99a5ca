"""The statistics that stand for a window of readings, in families. A board can keep every one as running sums.

`FAMILIES` at the foot is the one list of them. A family says which statistics it has, how to compute them and what
they cost. Its twins for a board are in export/templates/ and export/onnx_statistics.py.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import numpy as np

from .arrays import Floats, Indices
from .bands import Resonator, band_sizes
from .windows import QUARTERS, Spans


@dataclass(frozen=True)
class Statistic:
    """One number that describes a window."""

    family: str
    kind: str  # which formula of the family gives it
    channels: tuple[int, ...]  # the positions of the channels that it reads
    quarter: int | None = None
    band: int | None = None

    def name(self, channel_names: Sequence[str]) -> str:
        """Its column's name, such as `x.std`, `x.corr.y`, `x.band3` or `x.q1.band3`."""
        first, *others = (channel_names[channel] for channel in self.channels)
        parts = [first]
        if self.quarter is not None:
            parts.append(f"q{self.quarter + 1}")
        if self.band is not None:
            parts.append(f"band{self.band + 1}")
        elif self.kind != "quarter":
            parts.append(self.kind)
        return ".".join(parts + others)


@dataclass(frozen=True)
class Signals:
    """The readings of some windows, with the steps that several families share."""

    readings: Floats  # (rows, channels) of the whole table, with no gaps
    windows: Spans
    floors: Floats  # (channels,) A movement much smaller than its channel's floor counts as none.
    resonators: Sequence[Resonator]
    streams: Spans | None = None  # If given, resonators run on through each of these, and not only through a window.

    @cached_property
    def values(self) -> Floats:
        """The readings of one window after another, as (rows, channels)."""
        return self.readings[self.windows.rows]

    @cached_property
    def firsts(self) -> Floats:
        """Each window's first reading, as (windows, channels)."""
        return self.readings[self.windows.firsts]

    @cached_property
    def changes(self) -> Floats:
        """The values less their window's first. Sums of these keep the small spread of a large steady value."""
        return self.values - self._for_each_row(self.firsts)

    @cached_property
    def deviations(self) -> Floats:
        """The values less their window's mean."""
        return self.changes - self._for_each_row(self.means(self.changes))

    @cached_property
    def spreads(self) -> Floats:
        """The standard deviations, as (windows, channels)."""
        return np.sqrt(self.means(self.deviations**2))

    @cached_property
    def quarter_bounds(self) -> Indices:
        """Where each window's quarters begin and its last one ends. Row i of n lies in quarter 4 i // n."""
        return np.ceil(np.arange(QUARTERS + 1) * self.windows.lengths[:, None] / QUARTERS).astype(int)

    @cached_property
    def band_means(self) -> Floats:
        """The mean absolute output of each resonator, as (windows, quarters, channels, bands)."""
        return np.stack([self.quarter_means(self._band_sizes(band)) for band in self.resonators], axis=-1)

    def means(self, values: Floats) -> Floats:
        """Average values of the shape (rows, columns) within each window."""
        return np.add.reduceat(values, self.windows.starts) / self.windows.lengths[:, None]

    def quarter_means(self, values: Floats) -> Floats:
        """Average values of the shape (rows, columns) within each quarter, giving (windows, quarters, columns)."""
        starts = self.windows.starts[:, None] + self.quarter_bounds[:, :-1]
        sums = np.add.reduceat(values, starts.ravel()).reshape(*starts.shape, -1)
        return sums / np.diff(self.quarter_bounds)[:, :, None]

    def _for_each_row(self, of_windows: Floats) -> Floats:
        return np.repeat(of_windows, self.windows.lengths, axis=0)

    def _band_sizes(self, resonator: Resonator) -> Floats:
        if self.streams is None:
            return band_sizes(resonator, self.readings, self.windows)
        sizes = np.zeros(self.readings.shape)
        sizes[self.streams.rows] = band_sizes(resonator, self.readings, self.streams)
        return sizes[self.windows.rows]


def _basic_layout(n_channels: int, n_bands: int) -> list[Statistic]:
    layout = []
    for channel in range(n_channels):
        layout += [Statistic("basic", kind, (channel,)) for kind in ("mean", "std", "min", "max", "step")]
        layout += [Statistic("basic", "quarter", (channel,), quarter) for quarter in range(QUARTERS)]
    return layout


def _basic(signals: Signals) -> Floats:
    """Nine statistics of each channel. For the readings x[0] to x[n - 1] of one window:

    mean, min, max  as usual
    std             sqrt(sum (x[i] - mean)^2 / n)
    step            sum |x[i] - x[i - 1]| / (n - 1), over i from 1
    q1 to q4        the mean of each quarter
    """
    x, starts = signals.values, signals.windows.starts
    steps = np.abs(np.diff(x, axis=0, prepend=x[:1]))
    steps[starts] = 0.0
    quarters = signals.firsts[:, None] + signals.quarter_means(signals.changes)
    found = [
        signals.firsts + signals.means(signals.changes),
        signals.spreads,
        np.minimum.reduceat(x, starts),
        np.maximum.reduceat(x, starts),
        np.add.reduceat(steps, starts) / (signals.windows.lengths[:, None] - 1),
        *quarters.swapaxes(0, 1),
    ]
    return np.stack(found, axis=2)


def _correlation_layout(n_channels: int, n_bands: int) -> list[Statistic]:
    return [Statistic("correlations", "corr", pair) for pair in combinations(range(n_channels), 2)]


def _correlations(signals: Signals) -> Floats:
    """covariance(a, b) / ((std(a) + floor(a)) (std(b) + floor(b))), which is 0 if either channel keeps still."""
    deviations, spreads = signals.deviations, signals.spreads + signals.floors
    found = [
        signals.means(deviations[:, [a]] * deviations[:, [b]])[:, 0] / spreads[:, a] / spreads[:, b]
        for a, b in combinations(range(deviations.shape[1]), 2)
    ]
    return np.stack(found, axis=1)


def _band_layout(n_channels: int, n_bands: int) -> list[Statistic]:
    return [
        Statistic("bands", "band", (channel,), band=band) for channel in range(n_channels) for band in range(n_bands)
    ]


def _bands(signals: Signals) -> Floats:
    """log2(1 + mean |y| / floor), for the output y of each resonator."""
    shares = np.diff(signals.quarter_bounds) / signals.windows.lengths[:, None]
    means = np.einsum("wq,wqcb->wcb", shares, signals.band_means)
    return np.log2(1 + means / signals.floors[:, None])


def _shape_layout(n_channels: int, n_bands: int) -> list[Statistic]:
    layout = []
    for channel in range(n_channels if n_bands else 0):
        for quarter in range(QUARTERS):
            layout += [Statistic("shape", "tone", (channel,), quarter, band) for band in range(n_bands)]
            layout.append(Statistic("shape", "loudness", (channel,), quarter))
    return layout


def _shape(signals: Signals) -> Floats:
    """How the bands change over the window, however loud it is. With L the bands of one quarter:

    tone      L less its mean over the bands
    loudness  that mean, less its own mean over the four quarters
    """
    levels = np.log2(1 + signals.band_means / signals.floors[:, None]).swapaxes(1, 2)
    means = levels.mean(axis=3, keepdims=True)
    return np.concatenate([levels - means, means - means.mean(axis=2, keepdims=True)], axis=3)


@dataclass(frozen=True)
class Family:
    """Statistics that a model takes or leaves together."""

    title: str
    layout: Callable[[int, int], list[Statistic]]  # from the numbers of channels and of bands
    formula: Callable[[Signals], Floats]  # An array with a window on its first axis, and the layout's order within it.
    cost: float  # of one statistic: roughly the instructions that it adds to each row on a Cortex-M0


FAMILIES = {
    "basic": Family("the nine basic statistics", _basic_layout, _basic, cost=7),
    "correlations": Family("correlations between channels", _correlation_layout, _correlations, cost=20),
    "bands": Family("frequency bands", _band_layout, _bands, cost=55),
    "shape": Family("the shape of the frequency bands over time", _shape_layout, _shape, cost=20),
}
# The sets of families that a fit chooses among.
CHOICES = (("basic",), ("basic", "correlations"), ("basic", "bands"), ("shape",))


def statistics(signals: Signals, families: Sequence[str]) -> Floats:
    """Return a row for each window, with the statistics of the first family, then of the second, and so on."""
    n_windows = len(signals.windows.firsts)
    return np.hstack([FAMILIES[family].formula(signals).reshape(n_windows, -1) for family in families])
