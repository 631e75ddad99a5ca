"""Writes the made-up recordings in gestures/, gesture-stream.csv and vibration/, beside this file."""

from pathlib import Path

import numpy as np
import pandas as pd
from scipy.io import wavfile
from scipy.signal import lfilter

HERE = Path(__file__).parent
GESTURE_RATE, CLIP_ROWS, CLIPS_A_CLASS = 50, 100, 12
VIBRATION_RATE, VIBRATION_ROWS, FILES_A_CLASS = 4000, 2048, 6
RINGING_HZ = {"healthy": None, "bearing": 1250, "gear": 520}


def movement(gesture, rows, middle, random):
    """What a gesture around row `middle` adds to an accelerometer's x, y and z, in the counts of a 10-bit converter."""
    seconds = (np.arange(rows) - middle) / GESTURE_RATE
    envelope = np.exp(-((seconds / random.uniform(0.35, 0.5)) ** 4))
    if gesture == "rest":
        return np.zeros((rows, 3))
    hertz, axes = {"shake": (5.0, [1.0, 0.2, 0.4]), "wave": (1.8, [0.3, 1.0, -0.3])}[gesture]
    swing = np.sin(2 * np.pi * hertz * random.uniform(0.8, 1.2) * seconds + random.uniform(0, 2 * np.pi))
    return np.outer(random.uniform(50, 110) * envelope * swing, axes + random.normal(0, 0.1, 3))


def write_accelerometer(file, moves, random):
    grip = random.normal([335, 325, 395], 8)
    readings = np.rint(grip + moves + random.normal(0, 2, moves.shape)).astype(int)
    clock = pd.Index(np.arange(len(moves)) * 1000 // GESTURE_RATE, name="time_ms")
    pd.DataFrame(readings, clock, ["x", "y", "z"]).to_csv(file, lineterminator="\n")


def vibration(ringing_hz, random):
    """A motor's hum and hiss, whose loudness varies from file to file. A fault makes one part ring."""
    seconds = np.arange(VIBRATION_ROWS) / VIBRATION_RATE
    hum = random.uniform(0.5, 3) * np.sin(2 * np.pi * random.uniform(45, 55) * seconds)
    signal = hum + lfilter([1], [1, -random.uniform(0, 0.5)], random.normal(0, 1, VIBRATION_ROWS))
    if ringing_hz:
        angle = 2 * np.pi * ringing_hz * random.uniform(0.95, 1.05) / VIBRATION_RATE
        ringing = lfilter([1], [1, -1.94 * np.cos(angle), 0.97**2], random.normal(0, 1, VIBRATION_ROWS))
        signal += ringing / ringing.std()
    return np.rint(random.uniform(500, 900) * signal).astype(np.int16)


if __name__ == "__main__":
    random = np.random.default_rng(0)
    for gesture in ("rest", "shake", "wave"):
        for number in range(1, CLIPS_A_CLASS + 1):
            moves = movement(gesture, CLIP_ROWS, random.uniform(45, 55), random)
            write_accelerometer(HERE / "gestures" / f"{gesture}_{number}.csv", moves, random)
    events = [("shake", 140), ("wave", 365), ("wave", 560), ("shake", 810)]
    moves = sum(movement(gesture, 1000, middle, random) for gesture, middle in events)
    write_accelerometer(HERE / "gesture-stream.csv", moves, random)

    (HERE / "vibration").mkdir(exist_ok=True)
    for state, ringing_hz in RINGING_HZ.items():
        for number in range(1, FILES_A_CLASS + 1):
            wavfile.write(HERE / "vibration" / f"{state}_{number}.wav", VIBRATION_RATE, vibration(ringing_hz, random))
