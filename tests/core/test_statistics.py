"""The families of statistics, against literal loops and against what they should hear."""

import numpy as np
import pandas as pd
import pytest

from kmpsvm_cli.core.bands import resonators
from kmpsvm_cli.core.windowing import Windowing
from kmpsvm_cli.core.windows import Spans, runs


def learnt(readings, recordings=None, length="file"):
    table = pd.DataFrame(readings).rename(columns="abcdefghijklmnopqrstuvwxyz".__getitem__)
    recordings = recordings or runs(len(table))
    windowing = Windowing.learn(table, length, recordings).widest
    return windowing, windowing.statistics(table, recordings)


def literal_sizes(x, frequency, ratio):
    r, y = np.exp(-0.8 * np.pi * frequency * (ratio - 1)), [0.0, 0.0]
    a, b, c = (round(exact * 2**14) / 2**14 for exact in (1 - r, 2 * r * np.cos(2 * np.pi * frequency), r * r))
    for i in range(len(x)):
        y.append(a * (x[i] - x[max(0, i - 2)]) + b * y[-1] - c * y[-2])
    return np.abs(y[2:])


def test_each_statistic_follows_its_formula_in_clips_of_any_length():
    recordings = Spans.end_to_end(np.array([131, 200, 131, 158]))
    readings = np.random.default_rng(0).normal([5, -300], [1, 20], (620, 2))
    windowing, found = learnt(readings, recordings)
    frequencies = np.geomspace(1 / 64, 0.42, 12)
    for clip, (_, row) in zip(np.split(readings, recordings.firsts[1:]), found.iterrows(), strict=True):
        assert row["a.corr.b"] == pytest.approx(np.corrcoef(clip.T)[0, 1], abs=1e-3)
        sizes = np.array([literal_sizes(clip[:, 1], f, frequencies[1] / frequencies[0]) for f in frequencies])
        bands = np.log2(1 + sizes.mean(axis=1) / windowing.floors[1])
        np.testing.assert_allclose(row.filter(regex=r"^b\.band"), bands, atol=1e-9)

        quarters = 4 * np.arange(len(clip)) // len(clip)
        levels = np.log2(1 + np.array([sizes[:, quarters == k].mean(axis=1) for k in range(4)]) / windowing.floors[1])
        tones, loudness = levels - levels.mean(axis=1, keepdims=True), levels.mean(axis=1) - levels.mean()
        np.testing.assert_allclose(row.filter(regex=r"^b\.q\d\.band"), tones.ravel(), atol=1e-9)
        np.testing.assert_allclose(row.filter(regex=r"^b\.q\d\.loudness"), loudness, atol=1e-9)


def test_a_tone_is_loudest_in_its_own_band():
    tones = [np.sin(2 * np.pi * band.frequency * np.arange(512)) for band in resonators(512)]
    _, found = learnt(np.concatenate(tones), length=512)
    assert found.filter(regex=r"^a\.band").to_numpy().argmax(axis=1).tolist() == list(range(12))


def test_only_the_basic_statistics_depend_on_a_channels_unit_and_origin():
    readings = np.random.default_rng(0).normal(size=(256, 2))
    (_, plain), (_, converted) = learnt(readings, length=64), learnt(1e6 + 1e-2 * readings, length=64)
    np.testing.assert_allclose(converted.iloc[:, 18:], plain.iloc[:, 18:], atol=1e-5)


def test_channels_that_keep_still_have_no_correlation_band_or_shape():
    _, found = learnt(np.full((64, 2), [3.0, 1013.25]))
    assert not found.iloc[:, 18:].to_numpy().any()


@pytest.mark.parametrize(
    "rows, channels, last_families",
    [(10, 1, ["basic"]), (10, 2, ["basic", "correlations"]), (64, 1, ["basic", "bands", "shape"])],
)
def test_the_choices_suit_the_window_and_come_cheapest_first(rows, channels, last_families):
    windowing, found = learnt(np.random.default_rng(0).normal(size=(rows, channels)))
    assert [choice.families[-1] for choice in windowing.choices] == last_families
    assert all(set(choice.names) <= set(found) for choice in windowing.choices)
    assert found.columns.is_unique


def test_a_correlation_needs_both_its_channels():
    windowing, _ = learnt(np.random.default_rng(0).normal(size=(64, 3)))
    assert windowing.channels_of([windowing.names.index("a.corr.c")]) == {0, 2}
