"""Dropping the inputs that a model does not need. Each fold ranks them, and held-out rows set how many stay."""

from dataclasses import replace
from itertools import chain, repeat

import numpy as np

from ...core.arrays import Floats, Indices
from .curvature import feature_effects
from .rows import Parameters
from .trials import Folds, Learner, Trial, best_of

SHARES = 0.005, 0.03, 0.1  # of the inputs' whole effect, that the first, second and each later step drops
TOLERATED = 0.01  # the rise in held-out loss, as a share, that fewer inputs are worth
MANY_FEATURES = 20
FEWEST_ROWS = 30  # held out, for them to show that an input is not needed
STEEP = 1.5  # the ratio of one input's effect to the next one's
HOPELESS = 1.1  # times the best loss


def fewer_inputs(folds: Folds, trial: Trial, input_of: Indices, most: int) -> Trial:
    """With at most `most` inputs, and then as few as do no harm."""
    while (count := trial.count_inputs(input_of)) > most:
        trial = _cut(folds, trial, input_of, max(most, count // 2))
    if len(trial.verdict.losses) < FEWEST_ROWS:
        return trial
    gradual = _whittled(folds, trial, input_of)
    # Many short steps let the vectors learn the noise in useless inputs, so one long step is tried as well.
    count = _standing_out(_ranked_effects(trial, input_of))
    if 2 * count <= gradual.count_inputs(input_of):
        sudden = _cut(folds, trial, input_of, count)
        if _will_do(sudden, gradual):
            return sudden
    return gradual


def _whittled(folds: Folds, trial: Trial, input_of: Indices) -> Trial:
    """The useless inputs that go last fit the noise best, so a gain may show only after several steps."""
    # Every step descends further, so the model with all inputs is given the same chance while it still gains.
    full = best = smaller = folds.moved(trial, rounds=2)
    improving, chosen = full.gains_on(trial), best_of(trial, full)
    for share in chain(SHARES, repeat(SHARES[-1])):
        totals = np.cumsum(_ranked_effects(smaller, input_of))
        count = 1 + int(np.searchsorted(totals, (1 - share) * totals[-1]))
        if count >= len(totals):
            if share == SHARES[-1]:
                break
            continue
        smaller = _cut(folds, smaller, input_of, count)
        if improving and _will_do(smaller, full):
            further = folds.moved(full, rounds=2)
            improving, full = further.gains_on(full), best_of(full, further)
        best = best_of(best, full, smaller)
        if _will_do(smaller, full) and not best.beats(smaller):
            chosen = smaller
        elif smaller.loss > HOPELESS * best.loss and best.beats(smaller):
            break
    return chosen


def _will_do(smaller: Trial, larger: Trial) -> bool:
    """Doubt counts against the smaller model, unless it saves most of many features."""
    kept, had = (len(trial.learners[0].features) for trial in (smaller, larger))
    saves_most = had >= MANY_FEATURES and 4 * kept <= had
    return smaller.matches(larger, TOLERATED) or (saves_most and not larger.beats(smaller))


def _standing_out(effects: Floats) -> int:
    """How many inputs lie above the steepest fall in effect, once they hold most of it; or all, if none is steep."""
    falls = effects[:-1] / (effects[1:] + 0.01 * effects[0] + 1e-300)
    falls[np.cumsum(effects)[:-1] < 0.6 * effects.sum()] = 0.0
    return 1 + int(falls.argmax()) if np.any(falls > STEEP) else len(effects)


def _effects(learner: Learner, input_of: Indices) -> tuple[Indices, Floats]:
    """The learner's inputs and their effects, largest first."""
    inputs, places = np.unique(input_of[learner.features], return_inverse=True)
    effects = np.bincount(places, feature_effects(learner.training, learner.model)).astype(float)
    order = np.argsort(-effects, kind="stable")
    return inputs[order], effects[order]


def _ranked_effects(trial: Trial, input_of: Indices) -> Floats:
    """Summed over the folds, rank by rank."""
    return np.sum([_effects(learner, input_of)[1] for learner in trial.learners], axis=0)


def _cut(folds: Folds, trial: Trial, input_of: Indices, count: int) -> Trial:
    learners = [_keeping(learner, input_of, count) for learner in trial.learners]
    # The anchor moves to where the remaining scales are, so that dropping inputs does not pull on them.
    lead = np.mean([it.model.log_scales.mean() - it.training.log_scale(1.0) for it in learners])
    return folds.moved(replace(trial, learners=learners), rounds=2, sharpness=float(np.exp(2 * lead)))


def _keeping(learner: Learner, input_of: Indices, count: int) -> Learner:
    """The model with its other inputs held at their means, which are zero."""
    kept = np.isin(input_of[learner.features], _effects(learner, input_of)[0][:count])
    model, places = learner.model, np.flatnonzero(kept)
    fading = np.exp(-(model.centres[:, ~kept] ** 2) @ model.scales[~kept] ** 2)
    model = Parameters(model.log_scales[kept], model.centres[:, kept], fading[:, None] * model.weights, model.biases)
    return Learner(learner.features[kept], learner.training.keep(places), learner.held_out[:, kept], model)
