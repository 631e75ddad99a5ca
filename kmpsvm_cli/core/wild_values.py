"""Values that lie so far from the rest of their column that they may be mistakes."""

import numpy as np

from .arrays import Floats, Indices

MANY_LEVELS = 10  # A column with fewer distinct values has no bulk to lie far from.
SAMPLE_ROWS = 1000
ABSURD_JUMP, MOST_ABSURD_VALUES = 50.0, 5
FAR_JUMP, MOST_FAR_VALUES = 3.0, 10
MOST_LONE_ROWS = 2
RARE = 0.01  # of the rows


def absurd_rows(values: Floats) -> Indices:
    """Return the rows of a few values, such as a sensor's error code, that are on another scale than the rest."""
    return _beyond_a_jump(values, ABSURD_JUMP, MOST_ABSURD_VALUES)


def far_rows(values: Floats) -> Indices:
    """Return the rows of the values that stand well apart. They may be typing errors, or true and rare."""
    return _beyond_a_jump(values, FAR_JUMP, max(MOST_FAR_VALUES, int(RARE * len(values))))


def unlearnable_rows(labels: Floats) -> Indices:
    """Return the rows whose numeric label a model should not attend to.

    Those are labels that are far out and all but alone, or absurd and rare. More far labels than that can be learnt, if
    the features tell of them.
    """
    far, absurd = far_rows(labels), absurd_rows(labels)
    if len(far) <= MOST_LONE_ROWS:
        return np.union1d(far, absurd)
    return absurd if len(absurd) <= max(MOST_LONE_ROWS, RARE * len(labels)) else absurd[:0]


def is_missed(labels: Floats, predicted: Floats) -> np.ndarray:
    """Return whether each prediction is off by more than three quarters of its label's distance from the median."""
    return np.abs(predicted - labels) > 0.75 * np.abs(labels - np.median(labels))


def _beyond_a_jump(values: Floats, jump: float, most_values: int) -> Indices:
    """Return the rows that are at least `jump` times as far from the median as any ordinary row.

    They may hold at most `most_values` different distances, and at most half of all.
    """
    none = np.array([], dtype=np.intp)
    sample = values[:: len(values) // SAMPLE_ROWS + 1]
    sample = np.sort(sample[~np.isnan(sample)])
    if len(sample) < MANY_LEVELS:
        return none
    low, median, high = (sample[int(share * len(sample))] for share in (0.1, 0.5, 0.9))
    farthest = max(np.fmax.reduce(values) - median, median - np.fmin.reduce(values))
    if farthest <= jump * max(high - median, median - low):
        return none  # Most columns end here, without sorting all their rows.
    distances = np.abs(values - median)
    levels = np.unique(distances[distances > 0])
    if len(levels) < MANY_LEVELS:
        return none
    outermost = levels[-min(most_values, len(levels) // 2) - 1 :]
    after_a_jump = outermost[1:][outermost[1:] > jump * outermost[:-1]]
    return np.flatnonzero(distances >= after_a_jump[0]) if len(after_a_jump) else none
