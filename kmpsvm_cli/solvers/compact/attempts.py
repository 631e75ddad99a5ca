"""An attempt is one model for each fold, all at the same setting, and how well they do on their held-out rows."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from ...core.arrays import Floats, Indices
from ...evaluation.cross_validation import cross_validate
from ...evaluation.holdout import Fold
from ...evaluation.metrics import Outcome
from ..compiled import ThreadTeam
from .calibration import HeldOutScore, guess, judge
from .descent import descend
from .greedy import first_vectors
from .objective import Penalty
from .parameters import Parameters, WeightedRows
from .wide import descend_in_span

ITERATIONS = 30
NOISY = 0.1  # the share of a numeric target's variance that is left unexplained
LEVEL = 30.0  # the pull of the common scale towards its anchor
ONE_SCALE = 1e6  # a pull of each scale towards the common one that leaves them all equal
Screen = Callable[[WeightedRows], Indices]


class Setting(NamedTuple):
    """What the search varies from one descent to the next."""

    sharpness: float  # Scales start from, and are pulled towards, those at which the variances add up to this.
    C: float = 1.0
    spread: float = 1.0  # the pull of each feature's scale towards the common one
    noise: float = 1.0  # For a numeric target, the held-out squared error, which gives the loss the unit of a log loss.
    cutoff: float = np.inf  # of a numeric target's Huber loss

    def penalty(self, rows: WeightedRows) -> Penalty:
        return Penalty(
            self.noise / self.C, self.noise * self.spread, self.noise * LEVEL, rows.log_scale(self.sharpness)
        )

    def descend(self, rows: WeightedRows, start: Parameters, iterations: int) -> Parameters:
        run = partial(descend, penalty=self.penalty(rows), iterations=iterations, unit=self.noise, cutoff=self.cutoff)
        model = descend_in_span(rows, start, run) if self.spread == ONE_SCALE else run(rows, start)
        return model if np.isinf(self.cutoff) else model.unbiased(rows)


@dataclass(frozen=True)
class FoldModel:
    """One fold's model, with its rows cut down to the features that it keeps."""

    features: Indices
    training: WeightedRows
    held_out: Floats
    model: Parameters


@dataclass(frozen=True)
class Attempt:
    """One model for each fold, all at the same setting, with their score on the held-out rows."""

    scaling: int  # which of the scalings its rows have
    setting: Setting
    fold_models: list[FoldModel]
    validation: HeldOutScore

    @property
    def loss(self) -> float:
        return self.validation.loss

    def outputs(self) -> Floats:
        """Return the held-out outputs, fold after fold, once the calibrating slope has stretched them about zero."""
        return self.validation.slope * np.vstack([fold.model.outputs(fold.held_out) for fold in self.fold_models])

    def count_inputs(self, input_of: Indices) -> int:
        """Count the inputs that its models keep, which is the same in every fold."""
        return len(np.unique(input_of[self.fold_models[0].features]))

    def gains_on(self, other: "Attempt", share: float = 0.01) -> bool:
        """Return whether its held-out loss is lower by enough to be worth more work."""
        return self.loss < (1 - share) * other.loss - self.validation.negligible

    def beats(self, other: "Attempt") -> bool:
        """Return whether its held-out loss is lower by more than chance explains."""
        return self._sure_gain(other) > self.validation.negligible

    def matches(self, other: "Attempt", share: float) -> bool:
        """Return whether its held-out loss is higher by no more than a share, even allowing for chance."""
        return self._sure_gain(other) > -share * other.loss - self.validation.negligible

    def _sure_gain(self, other: "Attempt") -> float:
        """Return the fall in loss from the other, less one standard error of the paired differences."""
        gains = other.validation.losses - self.validation.losses
        return float(gains.sum() - np.sqrt(len(gains)) * gains.std())


def best_of(*attempts: Attempt) -> Attempt:
    return min(attempts, key=lambda attempt: attempt.loss)


def preferred(favourite: Attempt, rival: Attempt) -> Attempt:
    """Return the favourite, unless the rival is better by more than chance explains."""
    return rival if rival.beats(favourite) else favourite


class Folds:
    """The folds on which attempts are fitted and scored.

    `scalings` holds the same rows under each scaling of the features.
    """

    def __init__(self, scalings: Sequence[WeightedRows], folds: Sequence[Fold], seed: int, threads: ThreadTeam) -> None:
        self.scalings, self.seed, self._threads = scalings, seed, threads
        self.indices = folds
        self.splits = [[(rows.take(fit), rows.X[held]) for fit, held in folds] for rows in scalings]
        self.held_out = scalings[0].take(np.concatenate([held for _, held in folds]))
        self.guess = guess(scalings[0])

    def started(self, scaling: int, size: int, setting: Setting, screen: Screen | None = None) -> Attempt:
        """Start an attempt with new models, on all features or on those that `screen` picks from each fold's rows."""

        def start(training: WeightedRows, held_out: Floats) -> FoldModel:
            features = np.arange(held_out.shape[1])
            if screen:
                features = screen(training)
                training, held_out = training.keep(features), held_out[:, features]
            return FoldModel(features, training, held_out, first_vectors(training, size, setting.sharpness, self.seed))

        return self._descended(scaling, setting, [start(*split) for split in self.splits[scaling]], ITERATIONS)

    def moved(self, attempt: Attempt, rounds: int = 1, **changes: Any) -> Attempt:
        """Descend further from the attempt's models, after `changes` to its setting."""
        if self.held_out.numeric:
            changes["noise"] = min(max(attempt.loss, 1e-4), 1.0)
        return self._descended(
            attempt.scaling, attempt.setting._replace(**changes), attempt.fold_models, rounds * ITERATIONS
        )

    def changed(
        self, attempt: Attempt, change: Callable[[FoldModel], FoldModel], rounds: int = 1, **changes: Any
    ) -> Attempt:
        """Apply `change` to each fold's model and `changes` to the setting, and then descend further."""
        return self.moved(replace(attempt, fold_models=self.map(change, attempt.fold_models)), rounds, **changes)

    def validated(self, outputs: Iterable[Floats]) -> HeldOutScore:
        """Score the outputs that each fold's model gives for its held-out rows."""
        targets, in_turn = self.scalings[0].targets, iter(outputs)
        held = cross_validate(lambda _, rows: Outcome(targets[rows], next(in_turn)), self.indices)
        return judge(held.outcome.predicted, self.held_out, self.guess)

    def map(self, work: Callable[[FoldModel], Any], fold_models: list[FoldModel]) -> list[Any]:
        """Do some work for each fold, on several threads."""
        return list(self._threads.map(work, fold_models))

    def _descended(self, scaling: int, setting: Setting, fold_models: list[FoldModel], iterations: int) -> Attempt:
        def move(fold: FoldModel) -> FoldModel:
            return replace(fold, model=setting.descend(fold.training, fold.model, iterations))

        fold_models = self.map(move, fold_models)
        validation = self.validated(fold.model.outputs(fold.held_out) for fold in fold_models)
        return Attempt(scaling, setting, fold_models, validation)
