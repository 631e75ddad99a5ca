"""The first step in encoding recordings: from the readings of their channels to a row for each window."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Self

import numpy as np
import pandas as pd
from pydantic import Field, PositiveFloat, model_validator

from .arrays import Floats
from .bands import Resonator, resonators
from .columns import NumberColumn, Record, number_columns, number_facts
from .notice import InputError, Notice
from .scaling import bulk
from .spotting import Spotter
from .statistics import CHOICES, FAMILIES, Signals, Statistic, statistics
from .windows import FEWEST_ROWS, Length, Spans, Window, held, runs

FLOOR = 2.0**-13  # of the range that holds most of a channel's readings; 16 bits still resolve a movement this small
WHOLE_FLOOR = 0.25  # about the noise that rounding to whole numbers leaves
MOST_STATISTICS = 400  # of a family other than the basic one; more would slow the fit and fill a board


class Windowing(Record):
    """How recordings are cut into windows, and which statistics stand for each window."""

    window: Window
    channels: list[NumberColumn] = Field(min_length=1)
    families: list[str] = Field(default=["basic"], min_length=1)
    # Files from before these two fields lack them, and have only the basic family, which needs neither.
    usual_rows: int | None = Field(default=None, ge=FEWEST_ROWS)  # of the training windows
    floors: list[PositiveFloat] | None = None  # For each channel, a much smaller movement counts as none.
    spotter: Spotter | None = None  # only in a model of clips

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if not set(self.families) <= set(FAMILIES) or len(set(self.families)) < len(self.families):
            raise ValueError(f"the families must be distinct, and among {', '.join(FAMILIES)}")
        if not all(self._layout_of(family) for family in self.families):
            raise ValueError("a family needs more channels, or a longer window")
        needs_floors = self.floors is not None or self.families != ["basic"]
        if needs_floors and len(self.floors or ()) != len(self.channels):
            raise ValueError("each channel must have a floor")
        if self.spotter and len(self.spotter.channel_weights) != len(self.channels):
            raise ValueError("the spotter must have a weight for each channel")
        return self

    @classmethod
    def learn(
        cls, table: pd.DataFrame, length: Length, recordings: Spans, missing: Mapping[str, float] | None = None
    ) -> "Windowing":
        """Return a windowing with the basic statistics. `choices` has the others that suit these recordings."""
        if text := list(table.select_dtypes(exclude="number")):
            wording = "{--window} takes numbers alone, and these columns hold text: {columns}; use {--ignore}"
            raise InputError(Notice("text-in-window", wording, {"columns": text}))
        values = table.to_numpy(float, na_value=np.nan)
        channels = number_columns(list(table), number_facts(values), missing)
        window = Window.learn(length, recordings)
        usual_rows = window.rows or max(FEWEST_ROWS, recordings.usual_length)
        floors = [_floor(channel, readings) for channel, readings in zip(channels, values.T, strict=True)]
        return cls(window=window, channels=channels, usual_rows=usual_rows, floors=floors)

    def with_families(self, families: Iterable[str]) -> "Windowing":
        return Windowing.model_validate(dict(self) | {"families": list(families)})

    @property
    def choices(self) -> list["Windowing"]:
        """This windowing with each set of families that its channels and its length allow, the cheapest first."""
        allowed = {family for family in FAMILIES if 0 < len(self._layout_of(family)) <= MOST_STATISTICS} | {"basic"}
        choices = [self.with_families(families) for families in CHOICES if allowed.issuperset(families)]
        return sorted(choices, key=lambda choice: choice.cost)

    @property
    def widest(self) -> "Windowing":
        """This windowing with every family that any of its choices has, so that its table holds all of theirs."""
        wanted = {family for choice in self.choices for family in choice.families}
        return self.with_families(family for family in FAMILIES if family in wanted)

    @property
    def cost(self) -> float:
        """Roughly the instructions that a row takes on a Cortex-M0, if the model uses every statistic."""
        return sum(FAMILIES[statistic.family].cost for statistic in self.layout)

    @property
    def description(self) -> str:
        return " and ".join(FAMILIES[family].title for family in self.families)

    @property
    def resonators(self) -> Sequence[Resonator]:
        return resonators(self.usual_rows or 0)

    @property
    def layout(self) -> list[Statistic]:
        """What each column of the table of statistics holds."""
        return [statistic for family in self.families for statistic in self._layout_of(family)]

    @property
    def names(self) -> list[str]:
        channel_names = [channel.name for channel in self.channels]
        return [statistic.name(channel_names) for statistic in self.layout]

    def channels_of(self, columns: Iterable[int]) -> set[int]:
        """Return the positions of the channels that these columns of the table of statistics come from."""
        layout = self.layout
        return {channel for column in columns for channel in layout[column].channels}

    def readings(self, table: pd.DataFrame, recordings: Spans) -> Floats:
        """Return the readings as (rows, channels), with gaps filled.

        An unused channel is not looked for, and keeps still.
        """
        readings = np.full((len(table), len(self.channels)), np.nan)
        for j, channel in enumerate(self.channels):
            if not channel.unused:
                values = table[channel.name]
                readings[:, j] = np.where(channel.is_gap(values), np.nan, values.to_numpy(float, na_value=np.nan))
        return held(readings, recordings, np.array([channel.fill for channel in self.channels]))

    def statistics(self, table: pd.DataFrame, recordings: Spans | None = None) -> pd.DataFrame:
        """Return a row for each window, indexed by its first row in the table, which is by default one recording."""
        recordings = recordings or runs(len(table))
        return self.statistics_of(self.readings(table, recordings), self.window.cut(recordings))

    def statistics_of(self, readings: Floats, windows: Spans, streams: Spans | None = None) -> pd.DataFrame:
        """Return a row for each of these windows. With `streams`, the resonators run on from one window to the next."""
        if not len(windows.firsts):
            return pd.DataFrame(index=windows.firsts, columns=self.names, dtype=float)
        signals = Signals(readings, windows, np.array(self.floors or ()), self.resonators, streams)
        return pd.DataFrame(statistics(signals, self.families), index=windows.firsts, columns=self.names)

    def _layout_of(self, family: str) -> list[Statistic]:
        return FAMILIES[family].layout(len(self.channels), len(self.resonators))


def _floor(channel: NumberColumn, readings: Floats) -> float:
    known = readings[np.isfinite(readings)]
    width = float(np.ptp(bulk(known[:, None]))) if len(known) else 0.0
    return max(FLOOR * width, WHOLE_FLOOR if channel.whole else 0.0) or 1.0
