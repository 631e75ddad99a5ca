"""Which running sums a board keeps for a model of windows: only those that the model's statistics need."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from ..core.arrays import Floats
from ..core.bands import Resonator
from ..core.columns import NumberColumn
from ..core.errors import ModelError
from ..core.spotting import Spotter
from ..core.statistics import Statistic
from ..core.windowing import Windowing
from ..core.windows import QUARTERS, Spans

LONGEST_WINDOW = 2**15 - 1  # rows; up to this, no sum of 16-bit readings overflows in the int8 header
LARGEST_READING = 1e16  # Larger ones are clamped to this, so that a float holds the longest window's sum of squares.


@dataclass(frozen=True)
class WindowReadings:
    """The readings of some windows, as a caller would push them."""

    values: np.ndarray  # (rows, channels), with no gaps
    windows: Spans

    def __len__(self) -> int:
        return len(self.windows.firsts)


@dataclass(frozen=True)
class Filter:
    """A resonator that listens to one channel."""

    slot: int
    band: int
    resonator: Resonator


@dataclass(frozen=True, eq=False)
class StreamPlan:
    """The channels that a board reads, and the sums that it keeps of them.

    A channel's *slot* is its position among those that are read.
    """

    windowing: Windowing
    columns: list[int]  # the positions in the windowing's table of the statistics that the model uses

    @classmethod
    def of(cls, windowing: Windowing, used: list[int]) -> "StreamPlan":
        """Plan for the `used` statistics, in order of their kind, so that a header needs no table of kinds."""
        kinds = [statistic.kind for statistic in windowing.layout]
        return cls(windowing, sorted(used, key=lambda column: kinds.index(kinds[column])))

    def __post_init__(self) -> None:
        if self.windowing.window.rows is None and self.windowing.usual_rows is None:
            raise ModelError(
                "this model was fitted by an earlier kmpsvm to recordings of different lengths, and does not say how "
                "long they usually are; fit it again to export it"
            )
        if self.rows > LONGEST_WINDOW:
            raise ModelError(
                f"a window of {self.rows:,} rows is too long to export; fit with a --window up to {LONGEST_WINDOW}"
            )

    @property
    def rows(self) -> int:
        """The length of a window, unless the caller gives another."""
        return self.windowing.window.rows or self.windowing.usual_rows or 0

    @property
    def spotter(self) -> Spotter | None:
        return self.windowing.spotter

    @property
    def any_length(self) -> bool:
        """Whether the model is one of clips, whose windows may have other lengths than the usual one."""
        return self.windowing.window.whole or self.spotter is not None

    @cached_property
    def statistics(self) -> list[Statistic]:
        layout = self.windowing.layout
        return [layout[column] for column in self.columns]

    @cached_property
    def kinds(self) -> dict[str, int]:
        """For each kind of statistic in use, how many statistics there are up to its last."""
        return {statistic.kind: place + 1 for place, statistic in enumerate(self.statistics)}

    @cached_property
    def read(self) -> list[int]:
        """The position in a row of each slot's channel."""
        return sorted(self.windowing.channels_of(self.columns))

    @property
    def channels(self) -> list[NumberColumn]:
        """The channel of each slot."""
        return [self.windowing.channels[channel] for channel in self.read]

    @property
    def floors(self) -> Floats:
        """The floor of each slot's channel."""
        return np.array(self.windowing.floors)[self.read]

    @cached_property
    def pairs(self) -> list[tuple[int, ...]]:
        """The two slots of each correlation."""
        return [self._slots(statistic) for statistic in self.statistics if statistic.kind == "corr"]

    @cached_property
    def band_filters(self) -> list[Filter]:
        """The resonators whose outputs are summed over the whole window."""
        of_bands = [statistic for statistic in self.statistics if statistic.kind == "band"]
        bands = [(self._slots(statistic)[0], statistic.band or 0) for statistic in of_bands]
        return [Filter(slot, band, self.windowing.resonators[band]) for slot, band in bands]

    @cached_property
    def shape_slots(self) -> list[int]:
        return sorted({self._slots(statistic)[0] for statistic in self.statistics if statistic.family == "shape"})

    @property
    def shape_filters(self) -> list[Filter]:
        """The resonators whose outputs are summed over each quarter. Any part of a channel's shape needs them all."""
        return [Filter(slot, *band) for slot in self.shape_slots for band in enumerate(self.windowing.resonators)]

    @property
    def filters(self) -> list[Filter]:
        return self.band_filters + self.shape_filters

    @property
    def has_squares(self) -> bool:
        return "std" in self.kinds or bool(self.pairs)

    @property
    def has_quarters(self) -> bool:
        """Whether the readings are summed over each quarter, which also gives the sum over the window."""
        return self.has_squares or "mean" in self.kinds or "quarter" in self.kinds

    @property
    def has_extremes(self) -> bool:
        return "min" in self.kinds or "max" in self.kinds

    @property
    def has_steps(self) -> bool:
        return "step" in self.kinds or self.spotter is not None

    @property
    def addresses(self) -> list[int]:
        """For each statistic, which of its kind's sums it comes from. With a quarter q, that is 4 times it, plus q."""
        return [self._address(statistic) for statistic in self.statistics]

    @property
    def n_used_channels(self) -> int:
        return sum(not channel.unused for channel in self.channels)

    @property
    def gap_weights(self) -> list[int]:
        """A row makes its window unfamiliar if the weights of its gaps reach the number of channels in use.

        That takes a gap in all of them, or in one that had none in training.
        """
        return [self._gap_weight(channel) for channel in self.channels]

    def exact_statistics(self, readings: WindowReadings) -> Floats:
        """Return the statistics as Python computes them, with the shape (windows, statistics in use)."""
        return self.windowing.statistics_of(readings.values, readings.windows).to_numpy()[:, self.columns]

    def of_rounded_readings(self, exact: Floats, steps: Sequence[float]) -> Floats:
        """Return what made-up windows' statistics would be if each channel's readings were rounded to its step, or not
        if 0.

        Rounding adds white noise with a variance of step^2 / 12. In the means, its errors mostly cancel. What it does
        to a correlation or a shape depends on a loudness that a made-up window does not have.
        """
        rounded = exact.copy()
        for values, statistic in zip(rounded.T, self.statistics, strict=True):
            channel = statistic.channels[0]
            if not (step := steps[channel]):
                continue
            noise = step / np.sqrt(12)
            if statistic.kind == "std":
                values[:] = np.hypot(values, noise)
            elif statistic.kind == "step":
                values[:] = np.hypot(values, noise * np.sqrt(4 / np.pi))  # the mean size of two errors' difference
            elif statistic.kind in ("min", "max"):
                values[:] = np.rint(values / step) * step
            elif statistic.kind == "band":
                power = self.windowing.resonators[statistic.band or 0].gain  # about the share of the noise that passes
                passed = noise * np.sqrt(power * 2 / np.pi) / self.floors[self.read.index(channel)]
                values[:] = np.log2(1 + np.hypot(np.exp2(values) - 1, passed))
        return rounded

    def _slots(self, statistic: Statistic) -> tuple[int, ...]:
        return tuple(self.read.index(channel) for channel in statistic.channels)

    def _gap_weight(self, channel: NumberColumn) -> int:
        if channel.unused:
            return 0
        had_no_gaps = channel.gaps is False
        return self.n_used_channels if had_no_gaps else 1

    def _address(self, statistic: Statistic) -> int:
        source = self._source(statistic)
        if statistic.quarter is None:
            return source
        return QUARTERS * source + statistic.quarter

    def _source(self, statistic: Statistic) -> int:
        """Return the position of the statistic's pair, shape, slot or filter among those of the plan."""
        slots = self._slots(statistic)
        if statistic.kind == "corr":
            return self.pairs.index(slots)
        if statistic.kind == "loudness":
            return self.shape_slots.index(slots[0])
        if statistic.band is None:
            return slots[0]
        filters = self.band_filters if statistic.kind == "band" else self.shape_filters
        slots_and_bands = [(band_filter.slot, band_filter.band) for band_filter in filters]
        return slots_and_bands.index((slots[0], statistic.band))


def quarter_lengths(rows: int) -> list[int]:
    """Return the rows in each quarter of a window. Row i lies in quarter 4 i // rows."""
    bounds = [(quarter * rows + QUARTERS - 1) // QUARTERS for quarter in range(QUARTERS + 1)]
    return [end - start for start, end in pairwise(bounds)]
