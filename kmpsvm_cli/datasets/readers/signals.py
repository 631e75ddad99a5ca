"""Files that hold only readings: WAV, NumPy's .npy, and a lone vector in a .mat or .npz file."""

import warnings
from io import BytesIO
from typing import IO

import numpy as np

from ..errors import DataError, unreadable
from ..limits import check_size
from ..table import StatedClock, Table, column_names
from .source import Source

MOST_CHANNELS = 64


def is_wav(source: Source) -> bool:
    return source.suffix == ".wav"


def read_wav(source: Source) -> Table:
    """Read a sound file. The samples stay the numbers that it holds, so that a board can pass its own unchanged."""
    from scipy.io import wavfile

    with unreadable("WAV file"), warnings.catch_warnings(action="ignore", category=wavfile.WavFileWarning):
        rate, samples = wavfile.read(BytesIO(source.data))
        table = table_of_channels(samples.reshape(len(samples), -1))
        table.clock = StatedClock.at_intervals(1 / rate, len(table))
    table.units = dict.fromkeys(table.columns, f"{samples.dtype.name} samples")
    table.recordings = True
    return table


def is_npy(source: Source) -> bool:
    return source.suffix == ".npy"


def read_npy(source: Source) -> Table:
    """Read a vector as one channel, or a matrix with a row for each reading unless it is a few very long rows."""
    with unreadable(".npy file"):
        check_npy_shape(BytesIO(source.data))
        values = np.load(BytesIO(source.data), allow_pickle=False)
    if values.dtype.kind not in "biuf" or values.ndim not in (1, 2) or not values.size:
        shape = " × ".join(map(str, values.shape))
        raise DataError(f"it must hold a vector or a matrix of real numbers, and holds {shape} of {values.dtype}")
    matrix = values.reshape(len(values), -1)
    height, width = matrix.shape
    is_a_few_long_rows = height <= MOST_CHANNELS < width and width > 10 * height
    has_channels_in_rows = is_a_few_long_rows and width != len(source.known)
    table = table_of_channels(matrix.T if has_channels_in_rows else matrix)
    table.recordings = len(table.columns) == 1
    return table


def check_npy_shape(stream: IO[bytes]) -> None:
    """Refuse an array that is past the limits from its header, before any memory is set aside for it."""
    is_first_version = np.lib.format.read_magic(stream) == (1, 0)
    read_header = np.lib.format.read_array_header_1_0 if is_first_version else np.lib.format.read_array_header_2_0
    check_size(int(np.prod(read_header(stream)[0], dtype=object)), 1)


def table_of_channels(readings: np.ndarray) -> Table:
    check_size(*readings.shape)
    channels = readings.T.astype(float)
    return Table(dict(zip(column_names([""] * len(channels)), channels, strict=True)), named=False)
