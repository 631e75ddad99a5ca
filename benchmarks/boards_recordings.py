"""The recordings on which `boards_windows.py` measures, each divided into training and test.

The smartwatch's come with seglearn: six channels at 50 Hz during seven shoulder exercises (Burns and others,
arXiv:1802.01489). The others are read from a folder that holds them unpacked:

    wand/      CLASS.ID.csv, 150 rows of six channels, from ShawnHymel/course-embedded-ml-capstone
    bearings/  FAULT_LOAD.npy, Case Western Reserve University's bearing faults at 12 kHz
    digits/    train/ and test/ with DIGIT_SPEAKER_TAKE.wav, from the Free Spoken Digit Dataset (Jackson and others)
"""

from dataclasses import dataclass
from importlib.metadata import distribution
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.io import wavfile

LAST_TRAINING_SUBJECT = 7


@dataclass
class Recordings:
    title: str
    signals: list[np.ndarray]  # each (rows, channels)
    labels: np.ndarray
    is_test: np.ndarray
    window: int | str
    frame: int  # the rows of a rival's FFT
    people: np.ndarray | None = None  # who made each recording, where the test is of new people

    def part(self, test):
        chosen = np.flatnonzero(self.is_test == test)
        return [self.signals[k] for k in chosen], self.labels[chosen]

    def windows(self, test):
        """The windows of the training or the test recordings, and the class of each as a number."""
        signals, labels = self.part(test)
        numbers = np.searchsorted(np.unique(self.labels), labels)
        if self.window == "file":
            return signals, numbers
        counts = [len(signal) // self.window for signal in signals]
        cut = [np.split(signal[: count * self.window], count) for signal, count in zip(signals, counts, strict=True)]
        return [window for windows in cut for window in windows], np.repeat(numbers, counts)


def smartwatch():
    """Seven people train, and the other three are the test."""
    file = distribution("seglearn").locate_file("seglearn/data/watch_dataset.npy")
    watch = np.load(file, allow_pickle=True).item()
    is_test = watch["subject"] > LAST_TRAINING_SUBJECT
    return Recordings("Smartwatch", list(watch["X"]), np.array(watch["y"]), is_test, 100, 32, watch["subject"])


def wand(folder):
    """Every third file is a test."""
    files = sorted(Path(folder, "wand").rglob("*.csv"))
    signals = [pd.read_csv(file).drop(columns="timestamp").to_numpy() for file in files]
    labels = np.array([file.name.split(".")[0] for file in files])
    return Recordings("Wand", signals, labels, np.arange(len(files)) % 3 == 0, "file", 32)


def bearings(folder):
    """Load 3 is the test."""
    files = sorted(Path(folder, "bearings").rglob("*.npy"))
    faults, loads = np.array([file.stem.split("_") for file in files]).T
    signals = [np.load(file).astype(float).reshape(-1, 1) for file in files]
    return Recordings("Bearings", signals, faults, loads == "3", 512, 512)


def digits(folder):
    files = sorted(Path(folder, "digits").rglob("*.wav"))
    signals = [wavfile.read(file)[1].astype(float).reshape(-1, 1) for file in files]
    is_test = np.array([file.parent.name == "test" for file in files])
    return Recordings("Spoken digits", signals, np.array([file.name[0] for file in files]), is_test, "file", 256)
