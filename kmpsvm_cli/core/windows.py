"""Where the recordings lie in a table of readings, and how they are cut into windows."""

from dataclasses import dataclass
from typing import Literal, Self

import numpy as np

from .arrays import Floats, Indices

QUARTERS = 4
FEWEST_ROWS = QUARTERS
# A model of windows has this many vectors or more, unless the user asks for a size. Fewer would save little beside
# the code that streams, and a few recordings cannot show that fewer would do.
FEWEST_VECTORS = 16
RAGGED = 0.1  # Clips whose lengths all lie within this share of the usual one were meant to have that length.

Length = int | Literal["file"]  # as `--window` gives it


@dataclass(frozen=True)
class Spans:
    """Stretches of a table's rows, such as its recordings or its windows."""

    firsts: Indices  # (windows,) rows
    lengths: Indices  # (windows,)

    @property
    def starts(self) -> Indices:
        """The place in `rows` at which each span begins."""
        return np.cumsum(self.lengths) - self.lengths

    @property
    def rows(self) -> Indices:
        """The rows of the first span, then those of the second, and so on."""
        return np.arange(self.lengths.sum()) + np.repeat(self.firsts - self.starts, self.lengths)

    def means(self, values: Floats) -> Floats:
        """Return the mean within each span of `values`, which has one for each of the table's rows."""
        return np.add.reduceat(values[self.rows], self.starts) / self.lengths

    def take(self, chosen: Indices) -> "Spans":
        return Spans(self.firsts[chosen], self.lengths[chosen])

    @classmethod
    def end_to_end(cls, lengths: Indices) -> "Spans":
        """Spans of these lengths that follow one another from the first row."""
        return cls(np.cumsum(lengths) - lengths, lengths)

    @property
    def usual_length(self) -> int:
        """The median length, which is one that a span has."""
        return int(np.quantile(self.lengths, 0.5, method="lower"))


def runs(n_rows: int, *keys: np.ndarray | None) -> Spans:
    """Return the unbroken runs of rows in which no key, such as the file or the class, changes."""
    begins = np.arange(n_rows) == 0
    for key in keys:
        if key is not None:
            begins[1:] |= key[1:] != key[:-1]
    firsts = np.flatnonzero(begins)
    return Spans(firsts, np.diff(firsts, append=n_rows))


@dataclass(frozen=True)
class Window:
    """The rule that cuts recordings into windows."""

    rows: int | None  # None only if recordings are taken whole, and those of training differed much in length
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
        usual = recordings.usual_length
        alike = np.abs(recordings.lengths - usual).max() <= RAGGED * usual
        return cls(usual if alike and usual >= FEWEST_ROWS else None, whole=True)

    @property
    def fewest_rows(self) -> int:
        """The fewest rows that a recording needs in order to have a window."""
        return FEWEST_ROWS if self.whole or self.rows is None else self.rows

    def cut(self, recordings: Spans) -> Spans:
        """Return each recording's windows, end to end from its first row. Rows that fill no window are left over.

        A recording is not taken whole if it is long enough for several of those that training had.
        """
        lengths = recordings.lengths if self.rows is None else np.full(len(recordings.lengths), self.rows)
        if self.whole:
            lengths = np.where(recordings.lengths < 2 * lengths, recordings.lengths, lengths)
        counts = np.where(lengths >= FEWEST_ROWS, recordings.lengths // lengths, 0)
        owners = np.repeat(np.arange(len(counts)), counts)
        places = np.arange(len(owners)) - (np.cumsum(counts) - counts)[owners]
        return Spans(recordings.firsts[owners] + places * lengths[owners], lengths[owners])


def held(readings: Floats, recordings: Spans, fills: Floats) -> Floats:
    """Fill each gap with its channel's last reading in the recording or, before there is one, with its fill."""
    gaps = np.isnan(readings)
    if not gaps.any():
        return readings
    gaps[recordings.firsts] = False
    sources = np.maximum.accumulate(np.where(gaps, 0, np.arange(len(readings))[:, None]), axis=0)
    filled = np.take_along_axis(readings, sources, axis=0)
    return np.where(np.isnan(filled), fills, filled)
