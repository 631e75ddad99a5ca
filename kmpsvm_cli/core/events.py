"""The events that a model of clips finds in long recordings."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from .arrays import Floats, Indices
from .clips import Clips
from .errors import ModelError
from .table_model import Alarm, TableModel
from .windows import Spans, runs


@dataclass(frozen=True)
class Events:
    """The events that were found, in the order of their rows."""

    windows: Spans  # the window that holds each event
    statistics: pd.DataFrame  # a row for each of those windows
    labels: Indices  # positions in the model's classes


def with_spotter(model: TableModel, clips: Clips, labels: Indices) -> TableModel:
    """Return the model with a spotter that is learnt from its training clips, whose classes are `labels`."""
    assert model.windowing
    used = np.array([not channel.unused for channel in model.windowing.channels])
    windowing = model.windowing.model_copy(update={"spotter": clips.spotter(labels, used)})
    return replace(model, encoding=replace(model.encoding, windowing=windowing))


def require_spotter(model: TableModel) -> None:
    """Raise ModelError unless the model can find events, as only a model of clips can."""
    if not (model.windowing and model.windowing.spotter):
        raise ModelError("--spot needs a model of clips; fit one with `--window file` to clips of one event each")


def spot(model: TableModel, table: pd.DataFrame, recordings: Spans | None = None, alarm: Alarm | None = None) -> Events:
    """Return the events in a table of readings, which is by default one recording."""
    require_spotter(model)
    assert model.windowing
    recordings = recordings or runs(len(table))
    return spot_in_readings(model, model.windowing.readings(table, recordings), recordings, alarm)


def spot_in_readings(model: TableModel, readings: Floats, recordings: Spans, alarm: Alarm | None = None) -> Events:
    """Return the events in readings (rows, channels) that have no gaps. The model must have a spotter."""
    windowing = model.windowing
    assert windowing and windowing.spotter
    peaks = windowing.spotter.peaks(readings, recordings)
    statistics = windowing.statistics_of(readings, peaks, streams=recordings)
    if statistics.empty:
        return Events(peaks, statistics, np.zeros(0, dtype=int))
    labels = (alarm or model.problem).predictions(model.of_statistics.outputs(statistics))
    announced = np.flatnonzero(~np.isin(labels, windowing.spotter.rest_classes))
    return Events(peaks.take(announced), statistics.iloc[announced], labels[announced])
