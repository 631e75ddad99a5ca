"""What a whole procedure, with its encoding and its choices, says of rows that it never saw."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from ..core.arrays import Indices
from .metrics import Outcome

Training = TypeVar("Training")  # a fold's training rows: their numbers, or what has been prepared from them


@dataclass(frozen=True)
class HeldOut:
    """The answers for every held-out row of a cross-validation."""

    rows: Indices  # the rows of the outcome, fold after fold
    outcome: Outcome


def cross_validate(
    answer: Callable[[Training, Indices], Outcome], folds: Iterable[tuple[Training, Indices]]
) -> HeldOut:
    """`answer(training, held_out)` learns from the first rows alone, and predicts the second with each of its models.

    Metrics are then taken over all held-out rows together, since a fold may be too small to have one.
    """
    answers = [(held_out, answer(training, held_out)) for training, held_out in folds]
    rows, outcomes = zip(*answers, strict=True)
    return HeldOut(np.concatenate(rows), Outcome.of_more_rows(outcomes))
