"""What recordings state: their clock, its step, their units, and the forms in which they are exported."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from data_files import saved
from projects import CASES
from scipy.io import savemat, wavfile

from kmpsvm_cli.datasets.errors import DataError
from kmpsvm_cli.datasets.matching import match_file
from kmpsvm_cli.datasets.options import ReadOptions
from kmpsvm_cli.datasets.training import read_dataset
from kmpsvm_cli.datasets.windowed import cut_into_recordings, windowed

KINDS = CASES / "recording-kinds"
ROWS = np.arange(100)
SIGNAL = np.random.default_rng(0).normal(size=100).round(3)


def read(path="in", **options):
    return read_dataset(Path(path), ReadOptions(**options))[0]


def recorded(name, times, order=ROWS):
    """Return the ordered readings and the recordings' lengths of two files with this clock."""
    for label in "idle", "wave":
        saved(f"in/{label}_1.csv", {name: np.asarray(times)[order], "x": SIGNAL[order]})
    dataset, recordings = cut_into_recordings(read())
    assert list(dataset.features) == ["x"]
    return dataset, list(recordings.lengths[: len(recordings.lengths) // 2])


def dates(layout, seconds=ROWS / 50):
    return (pd.Timestamp("2024-03-01 23:59:00") + pd.to_timedelta(seconds, "s")).strftime(layout)


@pytest.mark.parametrize(
    ("name", "times", "seconds"),
    [
        ("time_ms", 20 * ROWS, 0.02),
        ("Time (s)", ROWS / 50 + np.random.default_rng(0).normal(0, 1e-4, 100), 0.02),
        ("micros", 20_000 * np.delete(np.arange(103), [30, 31, 60]), 0.02),
        ("time_ms", 20 * np.cumsum(1 + (ROWS % 4 == 0)), 0.02),
        ("millis", 40 * (ROWS // 2), 0.02),
        ("time_ms", 100 * (ROWS // 5) + ROWS % 5, 0.02),
        ("when", dates("%Y-%m-%dT%H:%M:%S.%f"), 0.02),
        ("when", dates("%H:%M:%S.%f"), 0.02),
        ("when", dates("%d/%m/%Y %H:%M", 60 * ROWS), 60),
        ("when", dates("%m/%d/%Y %H:%M", 60 * ROWS), 60),
        ("time_ms", 240 * (ROWS // 12) + 0.1 * (ROWS % 12), 0.02),
        ("Time (s)", 5 + (ROWS + 7) // 25, 0.04),
        ("timestamp", 20 * ROWS, None),
    ],
    ids=[
        "even",
        "jitter",
        "lost rows",
        "many lost",
        "twice",
        "bursts",
        "ISO",
        "time of day",
        "day first",
        "month first",
        "packets",
        "whole seconds",
        "no unit",
    ],
)
def test_an_ordinary_clock_gives_one_recording_and_its_step(name, times, seconds):
    dataset, lengths = recorded(name, times)
    assert lengths == [100] and dataset.shows_log
    assert dataset.stated.step.seconds == (seconds and pytest.approx(seconds, rel=0.04))


@pytest.mark.parametrize(
    ("times", "lengths"),
    [
        (20 * ROWS + 600_000 * (ROWS // 30), [30, 30, 30, 10]),
        (20 * (ROWS % 40), [40, 40, 20]),
        (20 * (ROWS % 60) + 10 * (ROWS // 60), [60, 40]),
    ],
    ids=["jumps", "restarts", "restarts a little later"],
)
def test_a_jump_or_a_restart_ends_a_recording(times, lengths):
    dataset, found = recorded("time_ms", times)
    assert found == lengths and list(dataset.features["x"][:100]) == list(SIGNAL)


@pytest.mark.parametrize(
    "order",
    [ROWS[::-1], np.random.default_rng(0).permutation(100), np.r_[:40, 41, 40, 42:100], np.r_[50:100, :50]],
    ids=["newest first", "shuffled", "two swapped", "a ring buffer"],
)
def test_rows_are_put_in_time_order(order):
    dataset, lengths = recorded("time_ms", 20 * ROWS, order)
    assert lengths == [100] and list(dataset.features["x"][:100]) == list(SIGNAL)


def test_a_clock_that_runs_backwards_in_some_files_is_no_channel():
    dataset = cut_into_recordings(read(KINDS / "some-reversed" / "data"))[0]
    assert list(dataset.features) == [*"xyz"] and np.all(np.diff(dataset.timeline.clock.times[:200]) > 0)


def test_files_of_another_step_stop_unless_the_clock_is_ignored():
    with pytest.raises(DataError, match=r"right_1\.csv has a step of 0\.02 .* is 0\.01"):
        windowed(read(KINDS / "mixed-rates" / "data"), 40)
    assert windowed(read(KINDS / "mixed-rates" / "data", ignore=["t"]), 40).stated.step is None


def test_a_change_of_rate_within_a_file_stops():
    with pytest.raises(DataError, match="has a step of"):
        recorded("time_ms", np.cumsum(np.where(ROWS < 50, 20, 40)))


def test_a_rate_that_a_comment_or_a_variable_states_is_the_step():
    Path("in").mkdir()
    for name in "idle_1", "wave_1":
        Path(f"in/{name}.csv").write_text("# Sampling rate: 50 Hz\nx,z\n" + "".join(f"{x},{-x}\n" for x in SIGNAL))
        savemat(f"in/{name}.mat", {"x": SIGNAL, "Fs": 200})
    steps = [cut_into_recordings(read(names=names))[0].stated.step.seconds for names in ("*.csv", "*.mat")]
    assert steps == [0.02, 0.005]


def test_files_whose_clock_runs_on_are_one_sitting():
    assert read(KINDS / "one-sitting" / "data").groups is None
    for label in "idle", "wave":
        for number, start in enumerate([0, 2000, 50_000]):
            saved(f"in/{label}_{number}.csv", {"time_ms": start + 20 * ROWS, "x": SIGNAL})
    assert list(read().groups[::100]) == [0, 0, 1, 2, 2, 3]


def test_no_window_spans_two_trials_with_or_without_a_clock():
    file = KINDS / "trials-in-a-table" / "data.csv"
    assert len(windowed(read(file), 20).labels) == 48
    table = pd.read_csv(file).drop(columns="time").eval("trial = trial % 2")
    dataset = windowed(read(saved("few.csv", table)), 20)
    windowing = dataset.windows.windowing
    assert len(dataset.labels) == len(table) // 30 and [channel.name for channel in windowing.channels] == ["x", "y"]


def test_a_dead_channel_stops_and_so_does_a_stuck_one():
    with pytest.raises(DataError, match="'z' has no readings, or hardly any, in 6 of the 12"):
        windowed(read(KINDS / "dead-channel" / "data"), 50)
    for label, y in {"idle": 0.0, "wave": SIGNAL[::-1]}.items():
        saved(f"in/{label}_1.csv", {"time_ms": 20 * ROWS, "x": SIGNAL, "y": y})
    with pytest.raises(DataError, match="'y' never changes within a recording of 'idle'"):
        windowed(read(), 20)
    assert len(windowed(read(keep=["y"]), 20).windows.windowing.channels) == 2


def test_a_row_of_units_must_agree_between_files_and_with_the_training_file():
    rows = "".join(f"{value},{value * value},{'ab'[row % 2]}\n" for row, value in enumerate(SIGNAL))
    for name, unit in {"first": "m/s^2", "alike": "[M/S²]", "other": "g"}.items():
        Path(f"{name}.csv").write_text(f"x,y,label\n{unit},V,\n{rows}", encoding="utf-8")
    dataset, layout = read_dataset([Path("first.csv"), Path("alike.csv")], ReadOptions())
    assert dataset.stated.units == {"x": "m/s^2", "y": "V"}
    with pytest.raises(DataError, match=r"'x' is in 'm/s\^2' in first.csv, and in 'g' in other.csv"):
        read_dataset([Path("first.csv"), Path("other.csv")], ReadOptions())
    with pytest.raises(DataError, match="'x' is in 'g' here"):
        match_file(Path("other.csv"), layout, ReadOptions())


def test_a_preamble_of_the_start_and_the_rate_is_the_clock():
    dataset = cut_into_recordings(read(KINDS / "numeric-preamble" / "data"))[0]
    assert dataset.features.abs().max().max() < 1000 and dataset.stated.step.seconds == 1 / 32


def test_a_terminator_and_repeated_clocks_leave_three_channels():
    terminated = read(KINDS / "line-terminator" / "raw.txt", target="2", group="1", ignore=["3"])
    assert list(terminated.features.iloc[0]) == [-0.088, -0.309, -0.553]
    assert list(read(KINDS / "repeated-time" / "data").features) == [*"xyz"]


@pytest.mark.parametrize(
    ("suffix", "save", "channels"),
    [
        ("wav", lambda file, x: wavfile.write(file, 8000, x), 1),
        ("wav", lambda file, x: wavfile.write(file, 8000, np.column_stack([x, x[::-1]])), 2),
        ("npy", np.save, 1),
        ("npy", lambda file, x: np.save(file, np.column_stack([x, x[::-1]])), 2),
        ("npy", lambda file, x: np.save(file, np.vstack([x, x[::-1]])), 2),
        ("mat", lambda file, x: savemat(file, {f"X{file.stem}_time": x[:, None], "RPM": 1797}), 1),
        ("mat", lambda file, x: savemat(file, {"signal": x, "note": "a row vector"}), 1),
    ],
)
def test_a_file_of_signals_is_a_recording_of_the_numbers_that_it_holds(suffix, save, channels):
    samples = (1000 * SIGNAL).astype(np.int16)
    Path("in").mkdir()
    for name in "idle_1", "wave_1":
        save(Path(f"in/{name}.{suffix}"), samples)
    dataset = cut_into_recordings(read())[0]
    assert dataset.classes == ("idle", "wave") and dataset.features.shape == (200, channels)
    assert list(dataset.features.iloc[:100, 0]) == list(samples)
    assert (dataset.stated.step and dataset.stated.step.seconds) == (1 / 8000 if suffix == "wav" else None)


def test_sounds_of_another_rate_or_sample_type_stop():
    Path("in").mkdir()
    wavfile.write("in/idle_1.wav", 48_000, np.tile(SIGNAL, 2).astype(np.float32))
    wavfile.write("in/wave_1.wav", 44_100, SIGNAL.astype(np.float32))
    with pytest.raises(DataError, match=r"44,.*Hz.*48,.*Hz"):
        windowed(read(), 20)
    wavfile.write("in/wave_1.wav", 48_000, (1000 * SIGNAL).astype(np.int16))
    with pytest.raises(DataError, match=r"'float32 samples' .* 'int16 samples'"):
        read()
