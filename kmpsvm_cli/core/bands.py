"""Frequency bands without a buffer or an FFT: each band is a two-pole resonator that takes one reading at a time.

For a band at f cycles a row, the output for the readings x is

    y[i] = (1 - r) (x[i] - x[i - 2]) + 2 r cos(2 pi f) y[i - 1] - r^2 y[i - 2]

Before the first reading, x is taken to have had that value for ever, and y is 0. The frequencies rise in equal ratios
g, and r = exp(-0.8 pi f (g - 1)) makes each band about as wide as the step to the next.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np

from .arrays import Floats
from .windows import Spans

MOST_BANDS = 12
LOWEST, HIGHEST = 1 / 64, 0.42  # in cycles a row
FEWEST_CYCLES = 2  # A window holds at least this many cycles of its lowest band.
LEAST_RATIO = 1.3  # Bands that lie closer together would tell the same thing.
SHORTEST_WINDOW = 16  # in rows; a shorter window has no bands
COEFFICIENT_BITS = 14  # Coefficients are multiples of 2^-14, so that an int16 and a float both hold them exactly.


@dataclass(frozen=True)
class Resonator:
    """One band, whose output is y[i] = gain (x[i] - x[i - 2]) + feedback y[i - 1] - damping y[i - 2]."""

    frequency: float  # in cycles a row
    gain: float
    feedback: float
    damping: float

    @classmethod
    def at(cls, frequency: float, ratio: float) -> "Resonator":
        radius = np.exp(-0.8 * np.pi * frequency * (ratio - 1))
        exact = np.array([1 - radius, 2 * radius * np.cos(2 * np.pi * frequency), radius**2])
        gain, feedback, damping = (np.rint(exact * 2**COEFFICIENT_BITS) / 2**COEFFICIENT_BITS).tolist()
        return cls(frequency, gain, feedback, damping)

    def outputs(self, changes: Floats) -> Floats:
        """Return the outputs along the last axis of `changes`, which holds the readings less the first one."""
        from scipy.signal import lfilter  # It is slow to import, and only windows need it.

        return lfilter([self.gain, 0.0, -self.gain], [1.0, -self.feedback, self.damping], changes)


@cache
def resonators(window_rows: int) -> tuple[Resonator, ...]:
    """Return the bands of a window with this many rows, from the lowest frequency to the highest."""
    if window_rows < SHORTEST_WINDOW:
        return ()
    lowest = max(FEWEST_CYCLES / window_rows, LOWEST)
    count = min(MOST_BANDS, 1 + int(np.log(HIGHEST / lowest) / np.log(LEAST_RATIO)))
    ratio = (HIGHEST / lowest) ** (1 / (count - 1))
    return tuple(Resonator.at(lowest * ratio**band, ratio) for band in range(count))


def band_sizes(resonator: Resonator, readings: Floats, spans: Spans) -> Floats:
    """Return the resonator's absolute output at each of `spans.rows`, as (rows, channels).

    The resonator starts afresh in every span. Spans of one length are filtered together.
    """
    sizes = np.empty((spans.lengths.sum(), readings.shape[1]))
    starts = spans.starts
    for length in np.unique(spans.lengths):
        alike, steps = spans.lengths == length, np.arange(length)
        signals = readings[spans.firsts[alike, None] + steps].swapaxes(1, 2)  # (spans, channels, rows)
        outputs = resonator.outputs(signals - signals[:, :, :1])
        sizes[starts[alike, None] + steps] = np.abs(outputs).swapaxes(1, 2)
    return sizes
