"""The notes and warnings that `fit` adds to those of reading the file."""

from ..core.encoding import MAX_CATEGORIES
from ..datasets.dataset import Dataset
from ..datasets.errors import listed
from ..evaluation.holdout import Holdout, StretchHoldout
from .giveaways import giveaway_columns
from .held_out import lone_classes

NOTABLE_REPEATS = 0.05  # of the rows
FEW_GROUPS = 15


def table_notes(dataset: Dataset, holdout: Holdout) -> list[str]:
    counts = dataset.features.select_dtypes(exclude="number").nunique()
    notes = [
        f"of the {count:,} categories in {name!r}, only the top {MAX_CATEGORIES} are told apart"
        for name, count in counts[counts > MAX_CATEGORIES].items()
    ]
    if holdout.scheme == "stretches":
        notes.append(
            "rows resemble their neighbours, as in a log, so each fold is an unbroken stretch; "
            "if a column names the recording or subject, give it to --group"
        )
    if holdout.scheme == "copies":
        repeats = len(holdout.groups) - holdout.groups.max() - 1
        if repeats >= NOTABLE_REPEATS * len(holdout.groups):
            notes.append(f"rows that repeat an earlier one, and stay in its fold: {repeats:,}")
    return notes


def table_warnings(dataset: Dataset, holdout: Holdout, label: str) -> list[str]:
    warnings = []
    if found := giveaway_columns(dataset):
        subject = f"{listed(found)} alone gives" if len(found) == 1 else f"each of {listed(found)} alone gives"
        warnings.append(
            f"{subject} the label {label!r} away; if it will not be known when you predict, leave it out with --ignore"
        )
    if isinstance(holdout, StretchHoldout) and holdout.unbroken:
        names = listed([dataset.classes[label] for label in holdout.unbroken])
        warnings.append(
            f"these classes each come from one unbroken recording: {names}. The estimate cannot tell a class from "
            "drift, and may be far too high for a new recording; record each class several times, and name the "
            "recordings with --group"
        )
    if holdout.scheme == "groups" and (lone := lone_classes(dataset)):
        warnings.append(
            f"these classes each lie in one group: {listed(lone)}. They cannot be learnt while it is held out, and "
            "count as errors; add groups that hold them, or choose another --group"
        )
    return warnings


def guessing_warning(dataset: Dataset, label: str, score: float, guess_score: float) -> str:
    """For a model whose interval reaches down to a guess."""
    guess = "the largest class" if dataset.classes else "the mean"
    looks_good = score > (guess_score + 1) / 2
    if (
        looks_good
        and dataset.groups is not None
        and (count := dataset.groups.max() + 1) < min(FEW_GROUPS, len(dataset.groups))
    ):
        return (
            f"with only {count} groups to hold out, the score may be luck, and the model no better than guessing "
            f"{guess}; add more subjects or recordings, and name them with --group"
        )
    lopsided = bool(dataset.classes) and guess_score > max(0.7, 1.5 / len(dataset.classes))
    remedy = "; --balanced gives rare classes more weight" if lopsided else ""
    return (
        f"the model is no better than guessing {guess}, as far as these rows can tell; "
        f"if {label!r} is not the label, name another with --target{remedy}"
    )
