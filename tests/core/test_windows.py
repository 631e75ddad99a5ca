import numpy as np
import pandas as pd
import pytest

from kmpsvm_cli.core.windowing import Windowing
from kmpsvm_cli.core.windows import Window, runs


def statistics(readings, windows):
    windowing = Windowing.learn(pd.DataFrame(readings).rename(columns=str), "file", windows)
    return windowing.statistics_of(readings, windows).to_numpy()


def literal(x):
    quarters = [x[4 * np.arange(len(x)) // len(x) == quarter].mean() for quarter in range(4)]
    return [x.mean(), x.std(), x.min(), x.max(), np.abs(np.diff(x)).mean(), *quarters]


@pytest.mark.parametrize("window", [Window(4), Window(7), Window(10), Window(None, whole=True)])
def test_statistics_are_those_of_each_window_alone(window):
    files = np.repeat([0, 1, 2, 3], [23, 3, 10, 41])
    readings = np.random.default_rng(0).normal(size=(len(files), 2))
    windows = window.cut(runs(len(files), files))
    rows = [slice(first, first + length) for first, length in zip(windows.firsts, windows.lengths, strict=True)]
    assert all(np.ptp(files[own]) == 0 and files[own][0] != 1 for own in rows)
    expected = [[*literal(readings[own, 0]), *literal(readings[own, 1])] for own in rows]
    np.testing.assert_allclose(statistics(readings, windows), expected, atol=1e-12)


def test_a_window_ends_where_any_key_changes():
    recordings = runs(20, np.repeat([0, 1], [9, 11]), None, np.repeat([0, 1], [15, 5]))
    assert Window(4).cut(recordings).firsts.tolist() == [0, 4, 9, 15]


def test_whole_recordings_remember_a_shared_length():
    assert Window.learn("file", runs(12, np.repeat([0, 1], 6))) == Window(6, whole=True)
    assert Window.learn("file", runs(12, np.repeat([0, 1], [5, 7]))) == Window(None, whole=True)
    assert Window(6, whole=True).cut(runs(25, np.repeat([0, 1, 2], [5, 7, 13]))).lengths.tolist() == [5, 7, 6, 6]


def test_a_large_reading_keeps_its_small_spread():
    wobble = np.random.default_rng(0).normal(0, 1e-3, (50, 1))
    assert statistics(1e8 + wobble, runs(50))[0, 1] == pytest.approx(wobble.std(), rel=1e-4)
    assert statistics(np.full((50, 1), 1013.1), runs(50))[0, 1] == 0


def test_a_gap_repeats_the_last_reading_of_its_own_recording():
    table, recordings = pd.DataFrame({"a": [1, np.nan, 3, 9, np.nan, 2, np.nan, 4]}), runs(8, np.repeat([0, 1], 4))
    windowing = Windowing.learn(table, 4, recordings, {"a": -200.0})
    for given in (table, table.fillna(-200)):
        found = windowing.statistics(given, recordings)
        assert found[["a.q1", "a.q2", "a.q3", "a.q4"]].to_numpy().tolist() == [[1, 1, 3, 9], [3, 2, 2, 4]]
