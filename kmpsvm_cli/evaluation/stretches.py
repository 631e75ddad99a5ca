"""Noticing that rows resemble their neighbours in the file, as in a sensor log, and cutting them into stretches."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial.distance import cdist
from scipy.stats import rankdata

from ..core.arrays import Floats, Indices, row_blocks

FEW_VALUES = 16  # A column with no more is discrete.
PIECES, PIECE_ROWS = 8, 200  # of a long file, for the test
MEAN_LIKENESS, STRONG_LIKENESS = 0.3, 0.7  # correlations of neighbours: over all columns, or in any one
RECORDED_MEAN, RECORDED_STRONG = 0.6, 0.85  # the same, for a recording rather than a table in batches
LASTING_ROWS, LASTING_LIKENESS = 10, 0.5  # Drift shows in any one column, even this many rows apart.
FEWEST_ROWS = 20
STRETCHES = 20


@dataclass(frozen=True)
class Stretches:
    numbers: Indices  # (rows,) each row's stretch, from 0
    unbroken: list[int]  # the classes that lie in one smooth run, which had to be cut


def run_length(X: Floats, classes: Indices, target: Floats | None = None) -> int:
    """About how many rows it takes for a row to be forgotten, or 0 if the order of the rows means nothing.

    Rows are compared within their class, so a table that is sorted by class shows no runs.
    """
    rows = _sample(X, classes)
    if len(rows) < FEWEST_ROWS:
        return 0
    sample, own = X[rows], classes[rows]
    follows = own[1:] == own[:-1]
    keys = _is_sorted(sample, follows)
    ranks = rankdata(sample[:, ~keys], axis=0)
    likeness = _likeness(ranks, own, 1)
    if not len(likeness):
        return 0
    chance = 1 / np.sqrt(follows.sum())  # the spread of a correlation between shuffled rows
    all_alike = likeness.mean() > max(MEAN_LIKENESS, 3.5 * chance / np.sqrt(min(4, len(likeness))))
    one_alike = likeness.max() > max(STRONG_LIKENESS, 5 * chance)
    if not (all_alike or one_alike):
        return 0
    # Sorting a table, or listing every combination of a few values, also makes neighbours alike.
    sorted_by_target = target is not None and _is_sorted(target[rows, None], follows)[0]
    discrete = all(len(np.unique(values)) <= FEW_VALUES for values in sample.T)
    if (keys.any() or sorted_by_target or discrete) and not _neighbours_are_nearest(ranks):
        return 0
    return int(np.ceil(1 / max(1 - likeness.max(), 1e-3)))


def looks_recorded(X: Floats, classes: Indices) -> bool:
    """Return whether readings move smoothly or drift.

    Neighbours in a table that was filled in batches are less alike.
    """
    rows = _sample(X, classes)
    ranks = rankdata(X[rows], axis=0)
    near, far = (_likeness(ranks, classes[rows], apart) for apart in (1, LASTING_ROWS))
    if not len(near):
        return False
    return bool(near.mean() > RECORDED_MEAN or near.max() > RECORDED_STRONG or far.max(initial=0) > LASTING_LIKENESS)


def _sample(X: Floats, classes: Indices) -> Indices:
    """Unbroken pieces of each class's rows, without those that only copy the row before."""
    rows = np.argsort(classes, kind="stable")
    if len(rows) > PIECES * PIECE_ROWS:
        starts = np.linspace(0, len(rows) - PIECE_ROWS, PIECES).astype(int)
        rows = rows[(starts[:, None] + np.arange(PIECE_ROWS)).ravel()]
    return rows[np.append(True, (X[rows[1:]] != X[rows[:-1]]).any(axis=1))]


def _is_sorted(sample: Floats, follows: np.ndarray) -> np.ndarray:
    """Return for each column whether it only rises or only falls."""
    rises, falls = ((sample[1:] > sample[:-1])[follows], (sample[1:] < sample[:-1])[follows])
    return rises.any(axis=0) != falls.any(axis=0)


def _likeness(ranks: Floats, classes: Indices, apart: int) -> Floats:
    """Return the correlation of a class's rows that lie so far apart, for the columns that vary enough to tell."""
    follows = classes[apart:] == classes[:-apart]
    deviations = ranks.copy()
    for label in np.unique(classes):
        deviations[classes == label] -= ranks[classes == label].mean(axis=0)
    squares = deviations**2
    telling = squares.sum(axis=0) ** 2 > 8 * (squares**2).sum(axis=0)
    if not follows.any():
        return np.array([])
    products = (deviations[apart:] * deviations[:-apart])[follows].mean(axis=0)
    return products[telling] / ((squares[apart:] + squares[:-apart])[follows].mean(axis=0)[telling] / 2 + 1e-12)


def _neighbours_are_nearest(ranks: Floats) -> bool:
    """Return whether most rows are nearer to one of the few rows around them than to any other."""
    distances = cdist(ranks, ranks, "sqeuclidean")
    apart = np.abs(np.subtract.outer(np.arange(len(ranks)), np.arange(len(ranks))))
    reach = min(10, len(ranks) // FEWEST_ROWS)
    near = distances.min(axis=1, where=(apart > 0) & (apart <= reach), initial=np.inf)
    return bool(np.mean(near < distances.min(axis=1, where=apart > reach, initial=np.inf)) > 0.5)


def cut_stretches(X: Floats, classes: Indices) -> Stretches:
    """Cut a log into stretches, which are held out whole.

    A run of one class is a stretch, unless it holds most of that class. Other cuts fall where rows differ most.
    """
    steps = _steps(X)
    changes = np.flatnonzero(np.diff(classes)) + 1
    shares = np.bincount(classes) / len(classes)
    labels_persist = len(changes) < 0.5 * len(classes) * (1 - shares @ shares)  # half of what shuffling would give
    starts = np.zeros(len(X), dtype=bool)
    unbroken = []
    if not labels_persist:
        starts[_cuts(steps, 0, len(X), STRETCHES)] = True
        return Stretches(np.cumsum(starts), [])
    starts[changes] = True
    for start, end in zip([0, *changes], [*changes, len(X)], strict=True):
        if end - start > max(1, 0.6 * shares[classes[start]] * len(X)):
            cuts = _cuts(steps, start, end, STRETCHES // 2)
            starts[cuts] = True
            at_jumps = steps[cuts] > 10 * np.median(steps[start + 1 : end])
            if at_jumps.sum() < 2:
                unbroken.append(int(classes[start]))
    return Stretches(np.cumsum(starts), unbroken if unbroken and looks_recorded(X, classes) else [])


def _steps(X: Floats) -> Floats:
    """Return each row's squared distance from the one before, in units of each column's usual change."""
    before = np.arange(0, len(X) - 1, 1 + len(X) // 5000)
    usual = np.quantile(np.abs(X[before + 1] - X[before]), 0.75, axis=0)
    moving = usual > 0
    steps = np.zeros(len(X))
    for rows in row_blocks(len(X) - 1, X.shape[1]):
        changes = np.abs(X[1:][rows] - X[:-1][rows])
        sizes = np.where(moving, np.minimum(changes, 30 * usual) / np.where(moving, usual, 1), changes > 0)
        steps[1:][rows] = (sizes**2).sum(axis=1)
    return steps


def _cuts(steps: Floats, start: int, end: int, pieces: int) -> Indices:
    """Rows that begin a new stretch: at the sharp jumps if there are enough, and else evenly, at the largest step."""
    inside = np.arange(start + 1, end)
    jumps = inside[steps[inside] > 10 * np.median(steps[inside])]
    even = np.linspace(start, end, pieces + 1)[1:-1]
    if len(jumps) >= 2 and np.diff([start, *jumps, end]).max() <= (end - start) / 2:
        return np.unique(jumps[np.abs(jumps[:, None] - even).argmin(axis=0)])
    windows = (inside[np.abs(inside - middle) <= max(1, (end - start) / pieces / 2)] for middle in even)
    return np.unique([window[steps[window].argmax()] for window in windows])
