"""Choosing the number of vectors, by pruning and growing the models of a tuned trial."""

from dataclasses import replace
from typing import NamedTuple

from .selection import grown, pruned
from .trials import Folds, Learner, Trial
from .tuning import loosened

FIRST_SIZE, LARGEST_SIZE = 16, 64


class SizeScore(NamedTuple):
    size: int
    score: float  # held-out accuracy or R², a little optimistic as the settings were chosen on the same rows
    standard_error: float


def size_trials(folds: Folds, first: Trial) -> dict[int, Trial]:
    """By size, from the smallest: every halving of the first size, and its doublings while they are needed."""
    trials = {FIRST_SIZE: first}
    while (size := min(trials)) > 1:
        trials[size // 2] = _resized(folds, trials[size], size // 2)
    while (size := max(trials)) < LARGEST_SIZE and _worth_doubling(trials, size):
        trials[2 * size] = _resized(folds, trials[size], 2 * size)
    return dict(sorted(trials.items()))


def smallest_good(trials: dict[int, Trial]) -> int:
    """The smallest size whose score is within one standard error of the best."""
    best = max((trial.verdict for trial in trials.values()), key=lambda verdict: verdict.score)
    return min(size for size, trial in trials.items() if trial.verdict.score >= best.score - best.standard_error)


def _worth_doubling(trials: dict[int, Trial], size: int) -> bool:
    """Whether the last doubling was needed, or clearly lowered the loss."""
    return smallest_good(trials) == size or trials[size].beats(trials[size // 2])


def _resized(folds: Folds, trial: Trial, size: int) -> Trial:
    def resize(learner: Learner) -> Learner:
        if size > len(learner.model.centres):
            return replace(learner, model=grown(learner.training, learner.model, size, folds.seed))
        return replace(learner, model=pruned(learner.training, learner.model, size))

    return loosened(folds, folds.changed(trial, resize, rounds=2, C=trial.setting.C / 4))
