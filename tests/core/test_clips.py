"""What is learnt from clips, and the events that it finds in a stream."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from export.streams import ROWS, burst_model, bursts

from kmpsvm_cli.core.clips import Clips
from kmpsvm_cli.core.errors import ModelError
from kmpsvm_cli.core.events import spot
from kmpsvm_cli.core.windowing import Windowing
from kmpsvm_cli.core.windows import Spans
from kmpsvm_cli.fitting.stream_estimate import StreamEstimate, spot_held_out

FAMILIES = ("basic", "correlations")


@pytest.mark.parametrize("length, are_clips", [("file", True), (70, True), (64, True), (50, False), (35, False)])
def test_recordings_are_clips_if_each_is_about_one_window(length, are_clips):
    table, recordings, _ = bursts(6, 0)
    assert (Clips.of(Windowing.learn(table, length, recordings), table, recordings) is not None) == are_clips


@pytest.mark.parametrize(
    "sizes, rest",
    [
        ([(1, 1), (1, 30), (1, 10)], [0]),
        ([(1, 8), (1, 30), (1, 100)], []),  # A faint event is no rest.
        ([(1, 1), (5, 5), (30, 30)], [0]),  # Nor is a gentle steady movement.
        ([(1, 10), (40, 40)], []),
        ([(1, 1), (1, 1)], []),
    ],
)
def test_rest_is_found_without_being_named(sizes, rest):
    """Each class is noise of one size, with another size in the middle of the clip."""
    labels = np.arange(60) % len(sizes)
    envelopes = np.concatenate([np.repeat(np.array(sizes[label])[[0, 1, 0]], [60, 40, 60]) for label in labels])
    readings = (envelopes * np.random.default_rng(0).normal(size=len(envelopes)))[:, None]
    clips = Clips(readings, Spans.end_to_end(np.full(60, 160)), 160)
    assert clips.spotter(labels, np.array([True])).rest_classes == rest


def test_an_event_is_found_once_wherever_it_falls():
    model, (table, _, labels) = burst_model(FAMILIES, of_clips=True), bursts(3 * 17, 1)
    for delay, (clip, label) in enumerate(zip(np.split(table.to_numpy(), len(labels)), labels, strict=True)):
        padded = np.pad(clip, ((ROWS + delay, 2 * ROWS), (0, 0)), mode="edge")
        events = spot(model, pd.DataFrame(padded, columns=table.columns))
        assert events.labels.tolist() == ([label] if label else [])
        assert np.all(np.abs(events.windows.firsts - ROWS - delay) < ROWS / 4)


def test_a_recording_that_is_shorter_than_a_window_has_no_event():
    table, _, _ = bursts(2, 1)
    assert not len(spot(burst_model(FAMILIES, of_clips=True), table[-30:]).labels)


def test_a_model_of_steady_signals_cannot_spot():
    with pytest.raises(ModelError, match="--window file"):
        spot(burst_model(FAMILIES), bursts(2, 1)[0])


def test_the_estimate_for_a_stream_counts_right_wrong_and_false_answers():
    model, (table, recordings, labels) = burst_model(FAMILIES, of_clips=True), bursts(30, 1)
    clips, names = Clips.of(model.windowing, table, recordings), np.array(model.classes)[labels]
    honest = spot_held_out(model, clips, names, 0)
    assert (honest.events, honest.right, honest.missed, honest.false_events) == (20, 20, 0, 0)

    names[[0, 1, 2]] = names[[1, 2, 0]]  # Rest is called an event, an event another one, and an event rest.
    muddled = spot_held_out(model, clips, names, 0)
    assert (muddled.events, muddled.right, muddled.missed, muddled.false_events) == (20, 18, 1, 1)

    found = StreamEstimate.of([honest, muddled]).as_json(seconds_a_row=0.01)
    assert found["estimate"] == 38 / 40
    assert found["false_a_minute"] == pytest.approx(1 / (2 * honest.rows * 0.01 / 60))
    assert StreamEstimate.of([replace(honest, events=0)]) is None
