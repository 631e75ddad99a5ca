"""A data set of recordings, as one of their windows."""

from dataclasses import replace

import numpy as np
import pandas as pd

from ..core.arrays import Indices
from ..core.notice import InputError, Notice
from ..core.window_table import WindowTable
from ..core.windowing import Windowing
from ..core.windows import Length, Spans, runs
from .dataset import Dataset
from .errors import refusal
from .timeline import Timeline, check_step, find_recordings, order_notices, usual_step

NOTABLE_LEFTOVER = 0.1  # of the rows
ENDS = ". A recording ends with its file, class or trial, and where its clock jumps or restarts"
DEAD = 0.1  # A channel is dead in a recording that has only this share of the readings that the fullest one has.
FEW_LEVELS = 20  # A channel with no more values may be a switch, which often stays as it is.


def cut_into_recordings(dataset: Dataset) -> tuple[Dataset, Spans]:
    """Return the readings in time order, with their step, and where each recording lies among them.

    No recording spans two files, groups, trials, classes or sides of a split, or a jump of the clock.
    """
    n_rows, files = len(dataset.labels), None if dataset.files is None else np.asarray(dataset.files.codes)
    sides = [np.isin(np.arange(n_rows), rows) for split in dataset.published for rows in split]
    keys = (files, dataset.groups, np.arange(n_rows) < dataset.n_pool, *sides)
    order, timed = find_recordings(dataset.timeline, n_rows, *keys)
    if notices := order_notices(order):  # Rows move only among those that have the same keys.
        moved = dataset.take(order)
        dataset = replace(moved, n_test=dataset.n_test, published=dataset.published, notices=(*moved.notices, *notices))
    numbers = np.repeat(np.arange(len(timed.firsts)), timed.lengths)
    recordings = runs(n_rows, numbers, dataset.labels if dataset.classes else None)

    step = usual_step(dataset.timeline.clock, timed)
    check_step(dataset.timeline.clock, recordings, dataset.files, step, "most rows")
    marks = [name for name in dataset.timeline.trial_columns if name in dataset.features]
    if marks and len(marks) < dataset.features.shape[1]:
        notice = Notice(
            "left-out", "left out, as they mark trials ({--keep} overrules this): {columns}", {"columns": marks}
        )
        dataset = replace(dataset, features=dataset.features.drop(columns=marks), notices=(*dataset.notices, notice))
    return replace(dataset, stated=dataset.stated.model_copy(update={"step": step})), recordings


def windowed(dataset: Dataset, length: Length) -> Dataset:
    """Return a data set with a row of statistics for each window."""
    dataset, recordings = cut_into_recordings(dataset)
    in_pool = recordings.take(np.flatnonzero(recordings.firsts < dataset.n_pool))  # A test file teaches nothing.
    windowing = Windowing.learn(dataset.features.iloc[: dataset.n_pool], length, in_pool, dataset.missing)
    windows = windowing.window.cut(recordings)
    firsts = windows.firsts
    _check_classes(dataset, recordings, firsts, windowing.window.fewest_rows)
    notices = [notice for notice in dataset.notices if notice.kind != "gaps"] + held_gaps(dataset.features)
    _check_channels(dataset, recordings, windowing.window.fewest_rows)
    notices += _left_out(dataset, recordings, windows, windowing.window.fewest_rows)

    def among(rows: Indices) -> Indices:
        return np.flatnonzero(np.isin(firsts, rows))

    table = WindowTable.of(windowing, dataset.features, recordings)
    return replace(
        dataset,
        features=table.statistics[windowing.names],
        windows=table,
        far_labels={},
        labels=dataset.labels[firsts] if dataset.classes else windows.means(dataset.labels),
        n_test=int(np.sum(firsts >= dataset.n_pool)),
        notices=tuple(notices),
        recordings=True,
        shows_log=True,
        timeline=Timeline(),
        sittings=None if dataset.sittings is None else dataset.sittings[firsts],
        groups=None if dataset.groups is None else np.unique(dataset.groups[firsts], return_inverse=True)[1],
        weights=None if dataset.weights is None else windows.means(dataset.weights),
        published=tuple((among(training), among(test)) for training, test in dataset.published),
        files=None if dataset.files is None else dataset.files[firsts],
    )


def _check_classes(dataset: Dataset, recordings: Spans, firsts: Indices, needed: int) -> None:
    """Stop unless there are two windows or more, and every class has one."""
    if len(firsts) < 2:
        wording = "{--window}: the rows fill {count} of the two or more windows that a model needs; "
        facts = {"count": len(firsts), "longest": int(recordings.lengths.max())}
        raise InputError(Notice("no-windows", wording + "the longest recording has {longest:,} rows" + ENDS, facts))
    if dataset.classes and len(lost := np.setdiff1d(dataset.labels, dataset.labels[firsts])):
        longest = recordings.lengths[np.isin(dataset.labels[recordings.firsts], lost)].max()
        wording = "{--window}: no recording of {classes} has {needed:,} rows; the longest has {longest:,}"
        names = [dataset.classes[label] for label in lost]
        raise InputError(Notice("no-windows", wording, {"classes": names, "needed": needed, "longest": int(longest)}))


def _check_channels(dataset: Dataset, recordings: Spans, needed: int) -> None:
    """Stop if a channel has no readings in some recording, or alone stands still in all those of a class."""
    recordings = recordings.take(np.flatnonzero(recordings.lengths >= needed))
    readings = dataset.features.to_numpy(float)[recordings.rows]
    lows, highs = (extreme.reduceat(readings, recordings.starts) for extreme in (np.fmin, np.fmax))
    is_stuck = (lows == highs) & (highs > lows).any(axis=1, keepdims=True)  # (recordings, channels)
    labels = dataset.labels[recordings.firsts]
    for channel, name in enumerate(map(str, dataset.features)):
        shares = recordings.means(dataset.features.iloc[:, channel].notna().to_numpy(float))
        if len(dead := recordings.firsts[shares <= DEAD * shares.max()]):
            wording = (
                "{column!r} has no readings, or hardly any, in {count:,} of the {total:,} recordings, such as {place}, "
                "and that could pass for a class; leave the channel out with {--ignore}, or remove those"
            )
            place = f"that from row {dead[0] + 1:,}" if dataset.files is None else str(dataset.files[dead[0]])
            raise refusal("dead-channel", wording, column=name, count=len(dead), total=len(lows), place=place)
        stuck = np.setdiff1d(labels, labels[~is_stuck[:, channel]]) if dataset.classes else labels[:0]
        if len(stuck) and name not in dataset.kept and len(pd.unique(readings[:, channel])) > FEW_LEVELS:
            wording = (
                "{column!r} never changes within a recording of {classes}, so a sensor that was off could pass for a "
                "class; leave it out with {--ignore}, or if that is its true reading, use it with {--keep}"
            )
            raise refusal("dead-channel", wording, column=name, classes=[dataset.classes[label] for label in stuck])


def _left_out(dataset: Dataset, recordings: Spans, windows: Spans, needed: int) -> list[Notice]:
    """Return notices about the files and rows that fill no window, and stop if that is most of them."""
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
    """Return a warning that names the files that have no window, if there are any."""
    with_window = set(files[windows.firsts])
    if not (short := [str(file) for file in files.unique() if file not in with_window]):
        return []
    wording = "these files are left out, as they are shorter than a window of {needed:,} rows: {files}"
    return [Notice("short-files", wording, {"needed": needed, "files": short}, warning=True)]
