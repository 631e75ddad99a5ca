"""Cutting recordings into windows of a given length, or of the shortest that does about as well as any."""

from dataclasses import replace
from typing import Literal

import numpy as np

from ..core.notice import InputError, Notice
from ..core.windows import FEWEST_ROWS, Length, Spans
from ..datasets.dataset import Dataset
from ..datasets.windowed import cut_into_recordings, windowed
from ..export.stream_plan import LONGEST_WINDOW
from .families import Scored, cheapest_good, score_families
from .table_fit import holdout_of
from .trainer import FitSettings

WindowOption = Length | Literal["auto"]
LONGEST_TRIED, LENGTHS_TRIED = 4096, 5
ENOUGH_WINDOWS = 10  # of each class


def in_windows(
    dataset: Dataset, window: WindowOption, scheme: str, settings: FitSettings, longest: int = LONGEST_TRIED
) -> Dataset:
    """Return the data set of the recordings' windows.

    With "auto", a notice gives the lengths tried, up to `longest`.
    """
    if window != "auto":
        return windowed(dataset, window)
    scored: list[Scored[Length]] = []
    windows_by_length: dict[Length, Dataset] = {}
    refusals = []
    for length in _lengths_to_try(dataset, longest):
        try:
            windows = windowed(dataset, length)
        except InputError as refusal:  # Too many rows may be left over at this length, and not at another.
            refusals.append(refusal)
            continue
        windows_by_length[length] = windows
        families = score_families(windows, holdout_of(windows, scheme), replace(settings, budget=None))
        best = max(families, key=lambda family: family.score)
        scored.append(Scored(length, best.score, best.margin))
        if scored[-1].is_unbeatable:
            break
    if not scored:
        raise refusals[0]
    chosen = cheapest_good(scored).choice
    windows = windows_by_length[chosen]
    return replace(windows, notices=(*windows.notices, _lengths_notice(scored, chosen)))


def _lengths_to_try(dataset: Dataset, limit: int) -> list[Length]:
    """Return doubling lengths up to the longest that leaves enough windows, then "file" if recordings are enough."""
    ordered, recordings = cut_into_recordings(dataset)
    classes = ordered.labels[recordings.firsts] if dataset.classes else np.zeros(len(recordings.firsts), dtype=int)
    longest = LONGEST_TRIED
    while longest > FEWEST_ROWS and (longest > limit or not _suits(longest, recordings, classes)):
        longest //= 2
    halves = (longest >> halvings for halvings in reversed(range(LENGTHS_TRIED)))
    lengths: list[Length] = [length for length in halves if length >= min(longest, 2 * FEWEST_ROWS)]
    has_enough_recordings = np.bincount(classes).min() >= ENOUGH_WINDOWS
    if has_enough_recordings and longest < recordings.usual_length <= LONGEST_WINDOW:
        lengths.append("file")
    return lengths


def _suits(length: int, recordings: Spans, classes: np.ndarray) -> bool:
    """Return whether the usual recording holds a window of this length, and every class has enough of them."""
    windows_of_class = np.bincount(classes, recordings.lengths // length)
    return length <= recordings.usual_length and windows_of_class.min() >= ENOUGH_WINDOWS


def _lengths_notice(scored: list[Scored[Length]], chosen: Length) -> Notice:
    wording = (
        "{--window} {chosen} is the shortest that does about as well as any; the scores in tuning were {scores}. "
        "All the recordings chose it, so the estimate may be a little high"
    )
    scores = ", ".join(f"{option.score:.3f} at {option.choice}" for option in scored)
    return Notice("window-chosen", wording, {"chosen": str(chosen), "scores": scores}, public=True)
