"""Each row's score under each model, kept compactly in a task's result, since errors are estimated from them."""

import zlib
from dataclasses import dataclass
from typing import Self

import numpy as np

from ..core.arrays import Floats

MOST_SCORES = 10**8  # A task with more keeps none, and no error is given.
LEVELS = 2**16 - 1


@dataclass(frozen=True)
class RowScores:
    """Scores of the shape (rows, models), as bits if all are 0 or 1, and otherwise as 16-bit levels.

    Neighbouring models mostly agree on a row, so these compress well.
    """

    compressed: bytes
    shape: tuple[int, int]
    scale: Floats | None  # (2, models): each model's lowest score, and the step between levels. Bits have none.

    @classmethod
    def pack(cls, scores: np.ndarray) -> Self | None:
        """Return None if there are no scores or too many, or if one is not finite."""
        if not scores.size or scores.size > MOST_SCORES or not np.isfinite(scores).all():
            return None
        bits = scores.astype(bool, copy=False)
        if np.array_equal(bits, scores):
            data, scale = np.packbits(bits, axis=1), None
        else:
            lowest, step = scores.min(axis=0), np.ptp(scores, axis=0) / LEVELS
            data = np.round((scores - lowest) / np.where(step > 0, step, 1.0)).astype("<u2")
            scale = np.array([lowest, step])
        n_rows, n_models = scores.shape
        return cls(zlib.compress(data.tobytes(), 1), (n_rows, n_models), scale)

    def unpack(self) -> np.ndarray:
        data = zlib.decompress(self.compressed)
        n_rows, n_models = self.shape
        if self.scale is None:
            return np.unpackbits(np.frombuffer(data, np.uint8).reshape(n_rows, -1), axis=1, count=n_models)
        lowest, step = self.scale
        return lowest + step * np.frombuffer(data, "<u2").reshape(n_rows, n_models)
