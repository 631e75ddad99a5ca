"""Finding the windows of a stream that hold an event, by where the channels move most.

A window ends at every quarter of its length. A quarter's activity is its mean absolute step, weighted and summed over
the channels. A window's activity is the sum over its quarters, weighted by the profile of the training events. A
window is a peak if it is more active than the three before it, and no less active than the three after it.
"""

from typing import Annotated

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from pydantic import Field, NonNegativeFloat, NonNegativeInt

from .arrays import Floats, Indices
from .columns import Record
from .windows import QUARTERS, Spans

NEIGHBOURS = QUARTERS - 1  # the windows on either side of one that overlap it
PROFILE_TOTAL = 60  # A profile's whole numbers add up to about this.
MOST_ACTIVITY = 256  # of a quarter, where a usual event has 1; the limit keeps a board's sums within 32 bits

ProfileWeight = Annotated[int, Field(ge=0, le=PROFILE_TOTAL)]


class Spotter(Record):
    """What a model of clips has learnt about where an event lies in a stream."""

    quarter_rows: int = Field(ge=1)
    channel_weights: list[NonNegativeFloat]  # from each channel's mean step to its activity; 0 for an unused channel
    profile: tuple[ProfileWeight, ProfileWeight, ProfileWeight, ProfileWeight]  # the weight of each quarter
    least_activity: NonNegativeFloat  # A window that is no more active than this holds no event.
    rest_classes: list[NonNegativeInt]  # the classes in which nothing happens, which are never announced

    @property
    def rows(self) -> int:
        """The length of its windows."""
        return QUARTERS * self.quarter_rows

    def peaks(self, readings: Floats, recordings: Spans) -> Spans:
        """Return the windows that may hold an event. The readings have no gaps."""
        firsts = [np.zeros(0, dtype=int)]
        for first, length in zip(recordings.firsts, recordings.lengths, strict=True):
            if length >= self.rows:
                activities = self.window_activities(readings[first : first + length])
                firsts.append(first + self.quarter_rows * self._peaks_among(activities))
        found = np.concatenate(firsts)
        return Spans(found, np.full(len(found), self.rows))

    def window_activities(self, recording: Floats) -> Floats:
        """Return the activity of the windows that begin at each quarter of one recording."""
        n_quarters = len(recording) // self.quarter_rows
        steps = absolute_steps(recording)[: n_quarters * self.quarter_rows]
        by_channel = steps.reshape(n_quarters, self.quarter_rows, -1).mean(axis=1) * self.channel_weights
        quarters = np.minimum(by_channel, self.most_of_a_channel).sum(axis=1)
        return (sliding_window_view(quarters, QUARTERS) * self.profile).sum(axis=1)

    @property
    def most_of_a_channel(self) -> float:
        """The most that one channel can add to a quarter's activity."""
        return MOST_ACTIVITY / max(1, int(np.count_nonzero(self.channel_weights)))

    def _peaks_among(self, activities: Floats) -> Indices:
        around = sliding_window_view(np.pad(activities, NEIGHBOURS), 2 * NEIGHBOURS + 1)
        before, after = around[:, :NEIGHBOURS].max(axis=1), around[:, -NEIGHBOURS:].max(axis=1)
        return np.flatnonzero((activities > before) & (activities >= after) & (activities > self.least_activity))


def absolute_steps(recording: Floats) -> Floats:
    """Return how far each reading lies from the one before, as (rows, channels). The first row has zeros."""
    return np.abs(np.diff(recording, axis=0, prepend=recording[:1]))
