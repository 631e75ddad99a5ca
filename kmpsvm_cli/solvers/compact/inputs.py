"""Dropping the inputs that a model does not need. Each fold ranks them, and held-out rows set how many stay."""

from dataclasses import replace
from itertools import chain, repeat

import numpy as np

from ...core.arrays import Floats, Indices
from .curvature import feature_effects
from .rows import Parameters
from .trials import Folds, Learner, Trial, best_of

SHARES = 0.005, 0.03, 0.1  # of the inputs' whole effect, that the first, second and each later step drops
TOLERATED = 0.02  # the rise in held-out loss, as a share, that fewer inputs are worth
FEWEST_ROWS = 30  # held out, for them to show that an input is not needed
HOPELESS = 1.1  # times the best loss


def fewer_inputs(folds: Folds, trial: Trial, input_of: Indices, most: int) -> Trial:
    """With at most `most` inputs, and then as few as do no harm.

    The useless inputs that go last are those that fit the noise best, so a gain may show only after several steps.
    """
    while (count := _count(trial, input_of)) > most:
        trial = _cut(folds, trial, input_of, max(most, count // 2))
    if len(trial.verdict.losses) < FEWEST_ROWS:
        return trial
    # Every step descends further, so the model that they are compared with must too.
    full = best = smaller = folds.moved(trial, rounds=2)
    trial = best_of(trial, full)
    for share in chain(SHARES, repeat(SHARES[-1])):
        count = _needed(smaller, input_of, share)
        if count < _count(smaller, input_of):
            smaller = _cut(folds, smaller, input_of, count)
            best = best_of(best, smaller)
            if smaller.matches(full, TOLERATED) and not best.beats(smaller):
                trial = smaller
        elif share == SHARES[-1]:
            break
        if smaller.loss > HOPELESS * best.loss and best.beats(smaller):
            break
    return trial


def _cut(folds: Folds, trial: Trial, input_of: Indices, count: int) -> Trial:
    learners = [_keeping(input_of, count, learner) for learner in trial.learners]
    # The anchor moves to where the remaining scales are, so that dropping inputs does not pull on them.
    lead = np.mean([it.model.log_scales.mean() - it.training.log_scale(1.0) for it in learners])
    return folds.moved(replace(trial, learners=learners), rounds=2, sharpness=float(np.exp(2 * lead)))


def _count(trial: Trial, input_of: Indices) -> int:
    return len(np.unique(input_of[trial.learners[0].features]))


def _effects(learner: Learner, input_of: Indices) -> tuple[Indices, Floats]:
    """The learner's inputs and their effects, largest first."""
    inputs, places = np.unique(input_of[learner.features], return_inverse=True)
    effects = np.bincount(places, feature_effects(learner.training, learner.model)).astype(float)
    order = np.argsort(-effects, kind="stable")
    return inputs[order], effects[order]


def _needed(trial: Trial, input_of: Indices, share: float) -> int:
    """How many inputs hold all but `share` of the effect."""
    totals = np.cumsum(sum(_effects(learner, input_of)[1] for learner in trial.learners))
    return 1 + int(np.searchsorted(totals, (1 - share) * totals[-1]))


def _keeping(input_of: Indices, count: int, learner: Learner) -> Learner:
    """The model with its other inputs held at their means, which are zero."""
    kept = np.isin(input_of[learner.features], _effects(learner, input_of)[0][:count])
    model, places = learner.model, np.flatnonzero(kept)
    fading = np.exp(-(model.centres[:, ~kept] ** 2) @ model.scales[~kept] ** 2)
    model = Parameters(model.log_scales[kept], model.centres[:, kept], fading[:, None] * model.weights, model.biases)
    return Learner(learner.features[kept], learner.training.keep(places), learner.held_out[:, kept], model)
