"""What `fit` notices about a table and its scores, and when that makes it stop before it writes a model."""

import numpy as np

from ..core.columns import MAX_CATEGORIES
from ..core.notice import InputError, Notice
from ..core.windows import Window, runs
from ..datasets.dataset import Dataset
from ..evaluation.holdout import Holdout, StretchHoldout
from .leakage import leaking_columns
from .validation import Validation, lone_classes

NOTABLE_REPEATS = 0.05  # of the rows
FEW_GROUPS = 15
GOOD_ON_SINGLE_ROWS = 0.9  # accuracy
HARDLY_LEARNT = 0.25  # of the way from a guess to a perfect score
USUAL_WINDOW, FEWEST_WINDOWS = Window(50), 10


def table_notices(dataset: Dataset, holdout: Holdout) -> list[Notice]:
    """Return what a user should know about the table's categories, and about how its rows are held out."""
    return _many_categories_notices(dataset) + _holdout_notices(dataset, holdout)


def _many_categories_notices(dataset: Dataset) -> list[Notice]:
    counts = dataset.features.select_dtypes(exclude="number").nunique()
    wording = "of the {count:,} categories in {column!r}, only the top {most} are told apart"
    return [
        Notice("many-categories", wording, {"column": name, "count": int(count), "most": MAX_CATEGORIES})
        for name, count in counts[counts > MAX_CATEGORIES].items()
    ]


def _holdout_notices(dataset: Dataset, holdout: Holdout) -> list[Notice]:
    if may_be_independent(dataset, holdout):
        wording = (
            "rows resemble their neighbours, so this is a log or a sorted table, and the file does not show which; "
            "say so with {--scheme stretches} or {--scheme rows}, or give a column of recordings to {--group}"
        )
        return [Notice("stretches", wording)]
    notices = []
    if holdout.scheme == "stretches":
        wording = (
            "rows resemble their neighbours, as in a log, so unbroken stretches are held out; "
            "if a column names the recording or subject, give it to {--group}"
        )
        notices.append(Notice("stretches", wording))
    repeats = len(holdout.groups) - holdout.n_groups
    if holdout.scheme == "copies" and repeats >= NOTABLE_REPEATS * len(holdout.groups):
        wording = "rows that repeat an earlier one, and stay in its fold: {count:,}"
        notices.append(Notice("copies", wording, {"count": repeats}))
    notices += recorded_once_notices(dataset, holdout)
    if holdout.scheme == "groups" and (lone := lone_classes(dataset, holdout)):
        wording = (
            "these classes each lie in one group: {classes}. They cannot be learnt while it is held out, and "
            "count as errors; add groups that hold them, or choose another {--group}"
        )
        notices.append(Notice("class-in-one-group", wording, {"classes": lone}, warning=True))
    return notices


def may_be_independent(dataset: Dataset, holdout: Holdout) -> bool:
    """Return whether stretches are held out only because neighbours are alike, as they also are in a sorted table."""
    return holdout.by_resemblance and not dataset.shows_log


def recorded_once_notices(dataset: Dataset, holdout: Holdout) -> list[Notice]:
    if not (once := recorded_once(dataset, holdout)):
        return []
    wording = (
        "these classes each come from one unbroken recording: {classes}. Drift can pass for a class, so there is "
        "no estimate for a new recording; record each class several times, each in its own file or {--group}"
    )
    return [Notice("recorded-once", wording, {"classes": once}, warning=True)]


def recorded_once(dataset: Dataset, holdout: Holdout) -> list[str]:
    """Return the classes whose held-out rows come from the very recording that was trained on."""
    if holdout.scheme != "stretches" or not dataset.classes:
        return []
    once = holdout.unbroken if isinstance(holdout, StretchHoldout) else []
    if dataset.recordings:  # These are known to be unbroken, however their readings jump about.
        recordings = runs(len(dataset.labels), dataset.labels, dataset.sittings)
        once = np.flatnonzero(np.bincount(dataset.labels[recordings.firsts]) == 1).tolist()
    return [dataset.classes[label] for label in once]


def check_leakage(dataset: Dataset) -> list[Notice]:
    """Warn of a column that gives the label away. Raise InputError if the label was guessed: that column may be it."""
    # One statistic of a window often does tell a class, such as rest, from all the others.
    if dataset.windows or not (found := leaking_columns(dataset)):
        return []
    cause = ("" if len(found) == 1 else "each of ") + "{columns} alone gives the label {label!r} away"
    if dataset.label_guessed:
        raise _wrong_label(dataset, cause, found)
    wording = cause + "; if it will not be known when you predict, leave it out with {--ignore}"
    return [Notice("leakage", wording, {"columns": found, "label": dataset.label}, warning=True)]


def check_learnt(dataset: Dataset, holdout: Holdout, validation: Validation) -> list[Notice]:
    """Warn if the model does not beat a guess, or raise InputError if that puts a guessed label in doubt."""
    if validation.beats_guessing:
        return []
    guess = "guessing the largest class" if dataset.classes else "guessing the mean"
    looks_good = validation.score.estimate > (validation.guessing[validation.metric] + 1) / 2
    if looks_good and holdout.n_groups < FEW_GROUPS and not holdout.independent:
        wording = (
            "with only {count} groups to hold out, the score may be luck, and the model no better than "
            f"{guess}; add more subjects or recordings"
        )
        return [Notice("few-groups", wording, {"count": holdout.n_groups}, warning=True)]
    cause = f"the model is no better than {guess}, as far as these rows can tell"
    # A table that lies in a block for each class was made around that label, though unlike stretches hide it.
    in_blocks = holdout.scheme == "stretches" and np.count_nonzero(np.diff(dataset.labels)) < len(dataset.classes)
    if dataset.label_guessed and not looks_good and not in_blocks:
        raise _wrong_label(dataset, cause, [])
    return [Notice("not-learnt", cause, warning=True)]


def _wrong_label(dataset: Dataset, cause: str, columns: list[str]) -> InputError:
    others = list(dict.fromkeys([*columns, *dataset.other_labels]))
    wording = (
        "{label!r} was taken as the label only for its place in the table, and " + cause + ". "
        "Name the label with {--target}, even if it is {label!r}"
    )
    wording += "; other candidates are {others}" if others else ""
    return InputError(Notice("label-in-doubt", wording, {"label": dataset.label, "columns": columns, "others": others}))


def window_hint(dataset: Dataset) -> list[Notice]:
    """Say that `--window` exists, if the files are recordings and their rows are learnt one at a time."""
    if not dataset.recordings or dataset.windows:
        return []
    wording = (
        "each row of these recordings is learnt by itself. If the class shows in how the signal moves, give "
        "{--window auto}, a number of rows such as {--window 50}, or {--window file}"
    )
    return [Notice("try-window", wording)]


def window_advice(dataset: Dataset, holdout: Holdout, validation: Validation) -> list[Notice]:
    """Return advice for a log whose single rows tell the class poorly. A sorted table that is learnt needs none."""
    guess = validation.guessing[validation.metric]
    is_hardly_learnt = validation.score.estimate < guess + HARDLY_LEARNT * (1 - guess)
    may_be_a_log = dataset.shows_log or (holdout.by_resemblance and is_hardly_learnt)
    is_one_log = may_be_a_log and not dataset.recordings
    holds_readings = dataset.features.select_dtypes(exclude="number").empty
    if not (is_one_log and holds_readings and dataset.classes):
        return []
    if validation.score.estimate >= GOOD_ON_SINGLE_ROWS:
        return []
    windows = USUAL_WINDOW.cut(runs(len(dataset.labels), dataset.labels))
    if len(windows.firsts) < FEWEST_WINDOWS:
        return []
    wording = (
        "single rows tell the class poorly. If they are readings, and it shows in how they move, try "
        "{--window 50}, which learns from 50 rows at a time"
    )
    return [Notice("try-window", wording)]
