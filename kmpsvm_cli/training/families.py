"""Choosing what to measure in a window: the cheapest families of statistics that do about as well as any."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

from ..core.windowing import Windowing
from ..core.windows import FEWEST_VECTORS
from ..datasets.dataset import Dataset
from ..evaluation.holdout import Holdout, strata_of, stratified_sample
from ..export.int8.size import planned_bytes
from .trainer import FitSettings, Trainer

MOST_WINDOWS = 1500  # A sample of this many is enough to compare a few choices.
LEAST_MARGIN = 0.005  # of accuracy or R²; no user would pay for less
Choice = TypeVar("Choice")


@dataclass(frozen=True)
class Scored(Generic[Choice]):
    """One of several choices, with the held-out score that a model got with it in tuning."""

    choice: Choice
    score: float
    margin: float  # A score that is lower by no more than this counts as just as good.

    @property
    def is_unbeatable(self) -> bool:
        """Whether not even a perfect score would be clearly better."""
        return self.score >= 1 - LEAST_MARGIN


def cheapest_good(scored: Sequence[Scored[Choice]]) -> Scored[Choice]:
    """Return the first choice that does about as well as the best. They are listed from the cheapest."""
    best = max(scored, key=lambda option: option.score)
    return next(option for option in scored if option.score >= best.score - best.margin)


def score_families(dataset: Dataset, holdout: Holdout, settings: FitSettings) -> list[Scored[Windowing]]:
    """Return each set of families that the windows and the budget allow, from the cheapest, with its score."""
    assert dataset.windows
    rows = stratified_sample(strata_of(dataset.labels, not dataset.classes), MOST_WINDOWS, settings.seed)
    sample, size = dataset.take(rows), min(settings.size or FEWEST_VECTORS, FEWEST_VECTORS)
    scored = []
    for windowing in dataset.windows.windowing.choices:
        if settings.budget is not None and planned_bytes(size, 1, 1, True, windowing) > settings.budget:
            continue
        tried = Trainer(sample, holdout.take(rows), settings, windowing).fit(size, quantiles=False).tried[-1]
        scored.append(Scored(windowing, tried.score, max(tried.margin, LEAST_MARGIN)))
        if scored[-1].is_unbeatable:
            break
    return scored
