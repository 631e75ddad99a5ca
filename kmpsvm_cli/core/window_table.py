"""The windows that were cut from some recordings, with every statistic among which a fit may choose."""

from dataclasses import dataclass, replace

import pandas as pd

from .arrays import Indices
from .clips import Clips
from .windowing import Windowing
from .windows import Spans


@dataclass(frozen=True)
class WindowTable:
    """A row for each window. The columns of any of `windowing.choices` can be taken from `statistics` by name."""

    windowing: Windowing
    statistics: pd.DataFrame
    clips: Clips | None  # the readings of each window, if each recording is just one

    @classmethod
    def of(cls, windowing: Windowing, readings: pd.DataFrame, recordings: Spans) -> "WindowTable":
        statistics = windowing.widest.statistics(readings, recordings)
        return cls(windowing, statistics, Clips.of(windowing, readings, recordings))

    def take(self, windows: Indices) -> "WindowTable":
        clips = None if self.clips is None else self.clips.take(windows)
        return replace(self, statistics=self.statistics.iloc[windows], clips=clips)
