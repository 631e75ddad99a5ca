"""Windows of a recording's rows, and the statistics that stand for each. A board can keep them all as running sums."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, Self

import numpy as np

from .arrays import Floats, Indices

STATISTICS = ("mean", "std", "min", "max", "step", "q1", "q2", "q3", "q4")
QUARTERS = 4
FEWEST_ROWS = QUARTERS
# By default. Fewer save little beside the code that streams, and a few recordings cannot show that they would do.
FEWEST_VECTORS = 16

Length = int | Literal["file"]  # as `--window` gives it


@dataclass(frozen=True)
class Spans:
    """Where the windows lie in a table."""

    firsts: Indices  # (windows,) rows
    lengths: Indices  # (windows,)

    @property
    def starts(self) -> Indices:
        """Each window's first place in `rows`."""
        return np.cumsum(self.lengths) - self.lengths

    @property
    def rows(self) -> Indices:
        """The rows of each window in turn."""
        return np.arange(self.lengths.sum()) + np.repeat(self.firsts - self.starts, self.lengths)

    def means(self, values: Floats) -> Floats:
        """(windows,) of a value for each of the table's rows."""
        return np.add.reduceat(values[self.rows], self.starts) / self.lengths


def runs(n_rows: int, *keys: np.ndarray | None) -> Spans:
    """The unbroken runs of rows in which no key, such as the file or the class, changes."""
    begins = np.arange(n_rows) == 0
    for key in keys:
        if key is not None:
            begins[1:] |= key[1:] != key[:-1]
    firsts = np.flatnonzero(begins)
    return Spans(firsts, np.diff(firsts, append=n_rows))


@dataclass(frozen=True)
class Window:
    rows: int | None  # None only if recordings are taken whole, and those of training differed in length
    whole: bool = False  # whether each recording is one window

    def __post_init__(self) -> None:
        if self.rows is None and not self.whole:
            raise ValueError("a window needs a length, unless it takes each recording whole")
        if self.rows is not None and self.rows < FEWEST_ROWS:
            raise ValueError(f"a window needs at least {FEWEST_ROWS} rows")

    @classmethod
    def learn(cls, length: Length, recordings: Spans) -> Self:
        if length != "file":
            return cls(int(length))
        lengths = np.unique(recordings.lengths)
        return cls(int(lengths[0]) if len(lengths) == 1 and lengths[0] >= FEWEST_ROWS else None, whole=True)

    @property
    def fewest_rows(self) -> int:
        """A shorter recording has no window."""
        return FEWEST_ROWS if self.whole or self.rows is None else self.rows

    def cut(self, recordings: Spans) -> Spans:
        """Each recording's windows, end to end from its first row. Rows that fill no window are left over.

        A recording is not taken whole if it is long enough for several of those that training had.
        """
        lengths = recordings.lengths if self.rows is None else np.full(len(recordings.lengths), self.rows)
        if self.whole:
            lengths = np.where(recordings.lengths < 2 * lengths, recordings.lengths, lengths)
        counts = np.where(lengths >= FEWEST_ROWS, recordings.lengths // lengths, 0)
        owners = np.repeat(np.arange(len(counts)), counts)
        places = np.arange(len(owners)) - (np.cumsum(counts) - counts)[owners]
        return Spans(recordings.firsts[owners] + places * lengths[owners], lengths[owners])


def statistic_names(channels: Sequence[str]) -> list[str]:
    return [f"{channel}.{statistic}" for channel in channels for statistic in STATISTICS]


def held(readings: Floats, recordings: Spans, fills: Floats) -> Floats:
    """A gap repeats its channel's last reading in the recording. Before there is one, it takes the channel's fill."""
    gaps = np.isnan(readings)
    if not gaps.any():
        return readings
    gaps[recordings.firsts] = False
    sources = np.maximum.accumulate(np.where(gaps, 0, np.arange(len(readings))[:, None]), axis=0)
    filled = np.take_along_axis(readings, sources, axis=0)
    return np.where(np.isnan(filled), fills, filled)


def statistics(readings: Floats, windows: Spans) -> Floats:
    """(windows, channels * statistics), channel after channel. For the readings x[0] to x[n - 1] of one window:

    mean, min, max  as usual
    std             sqrt(sum (x[i] - mean)^2 / n)
    step            sum |x[i] - x[i - 1]| / (n - 1), over i from 1
    q1 to q4        the mean of the x[i] for which 4 i // n is 0, 1, 2 or 3
    """
    if not len(windows.firsts):
        return np.empty((0, readings.shape[1] * len(STATISTICS)))
    x, starts, n = readings[windows.rows], windows.starts, windows.lengths[:, None]
    # Sums are of the change since the first reading, so a large steady value has a spread of exactly 0.
    changes = x - np.repeat(x[starts], windows.lengths, axis=0)
    shift = np.add.reduceat(changes, starts) / n
    std = np.sqrt(np.add.reduceat((changes - np.repeat(shift, windows.lengths, axis=0)) ** 2, starts) / n)
    steps = np.abs(np.diff(x, axis=0, prepend=x[:1]))
    steps[starts] = 0.0
    bounds = -(-np.arange(QUARTERS + 1) * n // QUARTERS)  # rounded up
    sums = np.add.reduceat(changes, (starts[:, None] + bounds[:, :-1]).ravel()).reshape(len(starts), QUARTERS, -1)
    quarters = x[starts][:, None] + sums / np.diff(bounds)[:, :, None]
    found = [
        x[starts] + shift,
        std,
        np.minimum.reduceat(x, starts),
        np.maximum.reduceat(x, starts),
        np.add.reduceat(steps, starts) / (n - 1),
        *quarters.swapaxes(0, 1),
    ]
    return np.stack(found, axis=2).reshape(len(starts), -1)
