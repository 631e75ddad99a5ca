"""The first step in encoding recordings: from the readings of their channels to a row for each window."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from pydantic import Field

from .columns import NumberColumn, Record, number_columns, number_facts
from .notice import InputError, Notice
from .windows import Length, Spans, Window, held, runs, statistic_names, statistics


class Windowing(Record):
    """The first step of an encoding of recordings: from the channels' readings to a table of statistics."""

    window: Window
    channels: list[NumberColumn] = Field(min_length=1)

    @classmethod
    def learn(
        cls, table: pd.DataFrame, length: Length, recordings: Spans, missing: Mapping[str, float] | None = None
    ) -> "Windowing":
        if text := list(table.select_dtypes(exclude="number")):
            wording = "{--window} takes numbers alone, and these columns hold text: {columns}; use {--ignore}"
            raise InputError(Notice("text-in-window", wording, {"columns": text}))
        facts = number_facts(table.to_numpy(float, na_value=np.nan))
        return cls(window=Window.learn(length, recordings), channels=number_columns(list(table), facts, missing))

    @property
    def names(self) -> list[str]:
        return statistic_names([channel.name for channel in self.channels])

    def statistics(self, table: pd.DataFrame, recordings: Spans | None = None) -> pd.DataFrame:
        """A row for each window, indexed by its first row in the table, which is by default one recording."""
        recordings = recordings or runs(len(table))
        readings = np.full((len(table), len(self.channels)), np.nan)
        for j, channel in enumerate(self.channels):
            if not channel.unused:
                values = table[channel.name]
                readings[:, j] = np.where(channel.is_gap(values), np.nan, values.to_numpy(float, na_value=np.nan))
        readings = held(readings, recordings, np.array([channel.fill for channel in self.channels]))
        windows = self.window.cut(recordings)
        return pd.DataFrame(statistics(readings, windows), index=windows.firsts, columns=self.names)
