"""A data set of recordings, as one of their windows."""

from dataclasses import replace

import numpy as np
import pandas as pd

from ..core.arrays import Indices
from ..core.notice import InputError, Notice
from ..core.windowing import Windowing
from ..core.windows import Length, Spans, runs
from .dataset import Dataset

NOTABLE_LEFTOVER = 0.1  # of the rows


def windowed(dataset: Dataset, length: Length) -> tuple[Dataset, Windowing]:
    """A row of statistics for each window. None spans two files, groups, classes or sides of a split."""
    n_rows, files = len(dataset.labels), None if dataset.files is None else np.asarray(dataset.files.codes)
    sides = [np.isin(np.arange(n_rows), rows) for split in dataset.published for rows in split]
    keys = (files, dataset.groups, np.arange(n_rows) < dataset.n_pool, *sides)
    recordings = runs(n_rows, *keys, dataset.labels if dataset.classes else None)
    windowing = Windowing.learn(dataset.features, length, recordings, dataset.missing)
    windows = windowing.window.cut(recordings)
    firsts = windows.firsts
    _check_classes(dataset, recordings, firsts, windowing.window.fewest_rows)
    notices = [notice for notice in dataset.notices if notice.kind != "gaps"] + held_gaps(dataset.features)
    notices += _left_out(dataset, recordings, windows, windowing.window.fewest_rows)

    def among(rows: Indices) -> Indices:
        return np.flatnonzero(np.isin(firsts, rows))

    return replace(
        dataset,
        features=windowing.statistics(dataset.features, recordings),
        labels=dataset.labels[firsts] if dataset.classes else windows.means(dataset.labels),
        n_test=int(np.sum(firsts >= dataset.n_pool)),
        notices=tuple(notices),
        recordings=True,
        groups=None if dataset.groups is None else np.unique(dataset.groups[firsts], return_inverse=True)[1],
        weights=None if dataset.weights is None else windows.means(dataset.weights),
        published=tuple((among(training), among(test)) for training, test in dataset.published),
        files=None if dataset.files is None else dataset.files[firsts],
    ), windowing


def _check_classes(dataset: Dataset, recordings: Spans, firsts: Indices, needed: int) -> None:
    if len(firsts) < 2:
        wording = "{--window}: the rows fill {count} of the two or more windows that a model needs; "
        facts = {"count": len(firsts), "longest": int(recordings.lengths.max())}
        raise InputError(Notice("no-windows", wording + "the longest recording has {longest:,} rows", facts))
    if dataset.classes and len(lost := np.setdiff1d(dataset.labels, dataset.labels[firsts])):
        longest = recordings.lengths[np.isin(dataset.labels[recordings.firsts], lost)].max()
        wording = "{--window}: no recording of {classes} has {needed:,} rows; the longest has {longest:,}"
        names = [dataset.classes[label] for label in lost]
        raise InputError(Notice("no-windows", wording, {"classes": names, "needed": needed, "longest": int(longest)}))


def _left_out(dataset: Dataset, recordings: Spans, windows: Spans, needed: int) -> list[Notice]:
    notices = [] if dataset.files is None else short_files(dataset.files, windows, needed)
    if dataset.files is not None and 2 * dataset.files[windows.firsts].unique().size < dataset.files.unique().size:
        wording = "{--window}: most files are shorter than {needed:,} rows, and the usual one has {usual:,}: {files}"
        facts = {**notices[0].facts, "usual": int(np.median(recordings.lengths))}
        raise InputError(Notice("no-windows", wording, facts))
    total = int(recordings.lengths.sum())
    left = total - int(windows.lengths.sum())
    if 2 * left > total:  # A few long runs of one class would be a lucky sample, as they are in a shuffled table.
        wording = "{--window}: most rows fill no window of {needed:,}, as the usual recording has only {usual:,} rows"
        facts = {"needed": needed, "usual": int(np.median(recordings.lengths))}
        raise InputError(Notice("no-windows", wording, facts))
    if left > NOTABLE_LEFTOVER * total:
        wording = "{left:,} of {total:,} rows are left over at the ends of recordings, where they fill no window"
        notices.append(Notice("leftover-rows", wording, {"left": left, "total": total}))
    return notices


def held_gaps(readings: pd.DataFrame) -> list[Notice]:
    count = int(readings.isna().to_numpy().sum())
    return [Notice("gaps", "gaps that repeat the reading before: {count:,}", {"count": count})] if count else []


def short_files(files: pd.Categorical, windows: Spans, needed: int) -> list[Notice]:
    """A warning that names the files that have no window, if there are any."""
    with_window = set(files[windows.firsts])
    if not (short := [str(file) for file in files.unique() if file not in with_window]):
        return []
    wording = "these files are left out, as they are shorter than a window of {needed:,} rows: {files}"
    return [Notice("short-files", wording, {"needed": needed, "files": short}, warning=True)]
