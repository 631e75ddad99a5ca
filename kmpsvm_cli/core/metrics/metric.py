"""What a metric is, and what it is given."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from ..arrays import Floats


@dataclass(frozen=True)
class Outcome:
    """What several models said about the same rows."""

    truth: np.ndarray  # (rows,) class numbers from 0, or a numeric target
    predicted: np.ndarray  # (rows, models)
    scores: Floats | None = None  # (rows, models, classes), if they order the rows by how likely each class is

    @property
    def hits(self) -> np.ndarray:
        """(rows, models): whether the class is right."""
        return self.predicted == self.truth[:, None]


class Metric(ABC):
    title: ClassVar[str]
    numeric: ClassVar[bool] = False  # for a numeric target
    higher_is_better: ClassVar[bool] = True
    needs_scores: ClassVar[bool] = False
    limits: ClassVar[tuple[float, float]] = (-np.inf, np.inf)  # A stored value outside these is a mistake.

    @abstractmethod
    def row_scores(self, outcome: Outcome) -> Floats:
        """(rows, models). A column's mean is the metric, and its spread gives the luck of the rows.

        Where the metric is no mean over rows, a row's score is the metric plus that row's first-order effect on it.
        """

    def values(self, outcome: Outcome) -> Floats:
        """(models,). NaN where the metric is not defined."""
        return self.row_scores(outcome).mean(axis=0)

    @property
    def sign(self) -> int:
        """Times this, higher is better."""
        return 1 if self.higher_is_better else -1

    def best(self, values: Floats) -> int:
        """The first of the best, in this metric's own direction."""
        return first_best(np.nan_to_num(self.sign * np.asarray(values, dtype=float), nan=-np.inf))


def first_best(values: Floats) -> int:
    """The first of the largest. Equal counts of errors must tie, whatever order they were summed in."""
    return int(np.argmax(values >= values.max() - 1e-11 * abs(values.max())))
