"""Clips: recordings that each hold one event, such as a gesture or a word, or else a stretch of rest.

In a stream, an event falls anywhere in a window and has rest on both sides. So a model of clips also trains on shifted
copies of them, learns a `Spotter` from them, and is tried on a stream that is made of clips it never saw.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from .arrays import Floats, Indices
from .spotting import PROFILE_TOTAL, Spotter, absolute_steps
from .windowing import Windowing
from .windows import QUARTERS, Spans

LONGEST_CLIP = 1.25  # in windows; a longer recording is no clip
MOST_COPIES = 4  # of one clip
LARGEST_SHIFT = 0.2  # of a window
ENOUGH_COPIES = 800  # of all the clips together, though every clip gets at least one
PARTS = 8  # A clip is cut into this many parts to find its quietest and its busiest.
REST_LENGTHS = (1.0, 2.0)  # in windows, between the clips of a made-up stream
CLEARLY = 2.0  # One activity is clearly above another if it is this many times as great.
STEADY = 5.0  # A clip is steady if its busiest part is at most this many times as active as its quietest.
WEAK_EVENTS = 0.1  # the share of a class's clips that count as its weak ones


@dataclass(frozen=True)
class MadeUpStream:
    """Clips in a random order, with made-up rest between them."""

    readings: Floats
    clips: Spans  # where each clip lies, in the order in which they were given


@dataclass(frozen=True)
class Clips:
    """The readings of some clips."""

    readings: Floats  # (rows, channels), with no gaps
    spans: Spans  # where each clip lies
    usual_rows: int

    @classmethod
    def of(cls, windowing: Windowing, table: pd.DataFrame, recordings: Spans) -> "Clips | None":
        """Return a clip for each of the table's windows, or None if the recordings are longer than a window."""
        windows = windowing.window.cut(recordings)
        if not len(windows.firsts) or windowing.usual_rows is None:
            return None
        several_in_one = not np.isin(windows.firsts, recordings.firsts).all()
        too_long = recordings.usual_length > LONGEST_CLIP * windowing.usual_rows
        if not windowing.window.whole and (several_in_one or too_long):
            return None
        return cls(windowing.readings(table, recordings), windows, windowing.usual_rows)

    def __len__(self) -> int:
        return len(self.spans.firsts)

    def __iter__(self) -> Iterator[Floats]:
        for first, length in zip(self.spans.firsts, self.spans.lengths, strict=True):
            yield self.readings[first : first + length]

    def take(self, chosen: Indices) -> "Clips":
        return replace(self, spans=self.spans.take(chosen))

    @property
    def spotted_rows(self) -> int:
        """The length of a spotter's window, which has four equal quarters."""
        return self.usual_rows - self.usual_rows % QUARTERS

    def shifted_copies(self, windowing: Windowing, seed: int) -> tuple[pd.DataFrame, Indices]:
        """Return the statistics of windows that hold a clip a little early or late, and the clip that each window
        holds.
        """
        random, rows = np.random.default_rng(seed), self.spotted_rows
        n_copies = min(MOST_COPIES, math.ceil(ENOUGH_COPIES / len(self)))
        copies = []
        for clip in self:
            # The shifts are spread evenly over their range, each at a random place within its own share of it.
            places = (np.arange(n_copies) + random.random(n_copies)) / n_copies
            for shift in LARGEST_SHIFT * rows * (2 * places - 1):
                copies.append(self._window_at(clip, round((len(clip) - rows) / 2 + shift), random))
        sources = np.repeat(np.arange(len(self)), n_copies)
        windows = Spans.end_to_end(np.full(len(sources), rows))
        return windowing.statistics_of(np.vstack(copies), windows), sources

    def stream(self, seed: int) -> MadeUpStream:
        """Join the clips, in a random order, with made-up rest between them.

        Each rest glides from where one clip ends to where the next begins, with the noise of their quiet parts.
        """
        random, clips = np.random.default_rng(seed), list(self)
        order = random.permutation(len(clips))
        pieces, last = [], clips[order[0]][0]
        for clip in (clips[place] for place in order):
            pieces += [self._rest(last, clip[0], random), clip]
            last = clip[-1]
        pieces.append(self._rest(last, last, random))
        places = Spans.end_to_end(np.array([len(piece) for piece in pieces]))
        return MadeUpStream(np.vstack(pieces), places.take(1 + 2 * np.argsort(order)))

    def spotter(self, labels: Indices, used: np.ndarray) -> Spotter:
        """`labels` has each clip's class, and `used` says for each channel whether the model reads it."""
        usual_steps = self._part_steps.mean(axis=(0, 1))
        moving = used & (usual_steps > 0)
        weights = np.divide(1.0, moving.sum() * usual_steps, out=np.zeros(len(used)), where=moving)
        parts = self._part_steps @ weights
        rest_classes = _rest_classes(parts, labels)
        events = ~np.isin(labels, rest_classes)

        quarters = parts[events].reshape(events.sum(), QUARTERS, -1).mean(axis=2)
        totals = quarters.sum(axis=1, keepdims=True)
        shares = np.divide(quarters, totals, out=np.full_like(quarters, 1 / QUARTERS), where=totals > 0)
        profile = np.rint(PROFILE_TOTAL * shares.mean(axis=0)).astype(int)
        activities = quarters @ profile
        by_class = [activities[labels[events] == label] for label in np.unique(labels[events])]
        weakest = min(np.quantile(of_class, WEAK_EVENTS) for of_class in by_class)
        return Spotter(
            quarter_rows=self.spotted_rows // QUARTERS,
            channel_weights=weights.tolist(),
            profile=tuple(profile.tolist()),
            least_activity=weakest / CLEARLY,
            rest_classes=rest_classes,
        )

    @cached_property
    def _part_steps(self) -> Floats:
        """Return the mean absolute step in each part of each clip, as (clips, parts, channels)."""
        found = []
        for clip in self:
            steps = absolute_steps(clip)[1:]
            if len(steps) < PARTS:
                steps = np.repeat(steps, PARTS, axis=0)
            found.append([part.mean(axis=0) for part in np.array_split(steps, PARTS)])
        return np.array(found)

    @cached_property
    def _rest_noise(self) -> Floats:
        """Return for each channel the deviation of white noise that steps as far as the clips' quiet parts do."""
        quiet_steps = np.quantile(self._part_steps.min(axis=1), 0.25, axis=0)
        return quiet_steps * np.sqrt(np.pi) / 2

    def _noise(self, rows: int, random: np.random.Generator) -> Floats:
        return self._rest_noise * random.standard_normal((rows, self.readings.shape[1]))

    def _rest(self, start: Floats, end: Floats, random: np.random.Generator) -> Floats:
        rows = round(self.usual_rows * random.uniform(*REST_LENGTHS))
        return np.linspace(start, end, rows) + self._noise(rows, random)

    def _window_at(self, clip: Floats, first: int, random: np.random.Generator) -> Floats:
        """Return the spotter's window that begins at this row of the clip.

        Beyond the clip's ends, the sensor rests there.
        """
        rows = first + np.arange(self.spotted_rows)
        outside = (rows < 0) | (rows >= len(clip))
        window = clip[np.clip(rows, 0, len(clip) - 1)]
        window[outside] += self._noise(int(outside.sum()), random)
        return window


def _rest_classes(parts: Floats, labels: Indices) -> list[int]:
    """Return the classes in which nothing happens, from the activity (clips, parts) in each part of each clip.

    Such a class is steady, and clearly less active than the busiest class. It is also not clearly more active than the
    quietest moments of any other class, which show what rest looks like.
    """
    classes = np.unique(labels)
    quietest, usual, busiest = (
        np.array([np.median(summary(parts[labels == label], axis=1)) for label in classes])
        for summary in (np.min, np.mean, np.max)
    )
    quietest_of_others = np.array([quietest[classes != label].min(initial=np.inf) for label in classes])
    steady = busiest <= STEADY * quietest
    quiet = (CLEARLY * usual < usual.max()) & (usual <= CLEARLY * quietest_of_others)
    return classes[steady & quiet].tolist()
