"""Each row's score under each model, kept compactly in a task's result, since errors are estimated from them."""

import zlib

import numpy as np

Result = dict[str, np.ndarray]
MOST_SCORES = 10**8  # in one task; past it none are kept, and no error is given


def packed(name: str, scores: np.ndarray) -> Result:
    """Scores (rows, models) as 16-bit steps between each model's extremes, or as bits if all are 0 or 1.

    Neighbouring models mostly agree on a row, so this compresses well.
    """
    if not scores.size or scores.size > MOST_SCORES or not np.isfinite(scores).all():
        return {}
    ones = scores.astype(bool, copy=False)
    if np.array_equal(ones, scores):
        data, extra = np.packbits(ones, axis=1), {}
    else:
        low, step = scores.min(axis=0), np.ptp(scores, axis=0) / 65535
        data = np.round((scores - low) / np.where(step > 0, step, 1.0)).astype("<u2")
        extra = {f"{name}_steps": np.array([low, step])}
    return extra | {
        name: np.frombuffer(zlib.compress(data.tobytes(), 1), np.uint8),
        f"{name}_shape": np.array(scores.shape),
    }


def unpacked(name: str, result: Result) -> np.ndarray | None:
    if name not in result:
        return None
    data, (n_rows, n_models) = zlib.decompress(result[name].tobytes()), result[f"{name}_shape"]
    if f"{name}_steps" not in result:
        return np.unpackbits(np.frombuffer(data, np.uint8).reshape(n_rows, -1), axis=1, count=n_models)
    low, step = result[f"{name}_steps"]
    return low + step * np.frombuffer(data, "<u2").reshape(n_rows, n_models)
