"""Backward elimination of inputs, and then forward selection among those that were dropped.

Each fold ranks the inputs, and held-out rows set how many stay. An input is a column of the user's: one feature, or all
the features of a category.
"""

from dataclasses import replace
from itertools import chain, repeat

import numpy as np

from ...core.arrays import Floats, Indices
from .attempts import Attempt, FoldModel, Folds, best_of
from .calibration import probabilities
from .descent import margin_terms
from .parameters import Parameters, WeightedRows
from .wide import explained_by_each

SHARES = 0.005, 0.03, 0.1  # of the inputs' whole effect, that the first, second and each later step drops
TOLERATED = 0.01  # the rise in held-out loss, as a share, that fewer inputs are worth
MANY_FEATURES = 20
FEWEST_ROWS = 30  # held out, for them to show that an input is not needed
STEEP = 1.5  # the ratio of one input's effect to the next one's
HOPELESS = 1.1  # times the best loss
EFFECT_ROWS = 2000
WORTHWHILE = 0.05  # of the held-out loss
MUTED = 1.0  # how far the log scale of a restored feature starts below the others', so that it disturbs little


def backward_elimination(folds: Folds, attempt: Attempt, input_of: Indices, most: int) -> Attempt:
    """Cut the attempt down to at most `most` inputs, and then to as few as do no harm."""
    while (count := attempt.count_inputs(input_of)) > most:
        attempt = _cut(folds, attempt, input_of, max(most, count // 2))
    if len(attempt.validation.losses) < FEWEST_ROWS:
        return attempt
    gradual = _eliminated_stepwise(folds, attempt, input_of)
    # Many short steps let the vectors learn the noise in useless inputs, so one long step is tried as well.
    count = _elbow(_ranked_effects(attempt, input_of))
    if 2 * count <= gradual.count_inputs(input_of):
        sudden = _cut(folds, attempt, input_of, count)
        if _good_enough(sudden, gradual):
            return sudden
    return gradual


def _eliminated_stepwise(folds: Folds, attempt: Attempt, input_of: Indices) -> Attempt:
    """Drop inputs in small steps. The useless ones that go last fit the noise best, so a gain may show late."""
    # Every step descends further, so the model with all inputs is given the same chance while it still gains.
    full = best = smaller = folds.moved(attempt, rounds=2)
    improving, chosen = full.gains_on(attempt), best_of(attempt, full)
    for share in chain(SHARES, repeat(SHARES[-1])):
        totals = np.cumsum(_ranked_effects(smaller, input_of))
        count = 1 + int(np.searchsorted(totals, (1 - share) * totals[-1]))
        if count >= len(totals):
            if share == SHARES[-1]:
                break
            continue
        smaller = _cut(folds, smaller, input_of, count)
        if improving and _good_enough(smaller, full):
            further = folds.moved(full, rounds=2)
            improving, full = further.gains_on(full), best_of(full, further)
        best = best_of(best, full, smaller)
        if _good_enough(smaller, full) and not best.beats(smaller):
            chosen = smaller
        elif smaller.loss > HOPELESS * best.loss and best.beats(smaller):
            break
    return chosen


def _good_enough(smaller: Attempt, larger: Attempt) -> bool:
    """Return whether the attempt with fewer inputs can replace the one with more.

    Doubt counts against the smaller model, unless it saves most of many features.
    """
    kept, had = (len(attempt.fold_models[0].features) for attempt in (smaller, larger))
    saves_most = had >= MANY_FEATURES and 4 * kept <= had
    return smaller.matches(larger, TOLERATED) or (saves_most and not larger.beats(smaller))


def _elbow(effects: Floats) -> int:
    """Count the inputs above the steepest fall in effect, once they hold most of it, or all if no fall is steep."""
    falls = effects[:-1] / (effects[1:] + 0.01 * effects[0] + 1e-300)
    falls[np.cumsum(effects)[:-1] < 0.6 * effects.sum()] = 0.0
    return 1 + int(falls.argmax()) if np.any(falls > STEEP) else len(effects)


def feature_effects(rows: WeightedRows, at: Parameters) -> Floats:
    """Return each feature's variance times the mean square of the margin's slope along it."""
    sample = rows.thinned(EFFECT_ROWS)
    kernel = at.kernel(sample.X)
    terms = margin_terms(kernel, at.weights, kernel @ at.weights + at.biases)
    slopes = 2 * at.scales**2 * (terms @ at.centres - terms.sum(axis=1)[:, None] * sample.X)
    return rows.variances * np.average(slopes**2, axis=0, weights=sample.weights)


def _effects(fold: FoldModel, input_of: Indices) -> tuple[Indices, Floats]:
    """Return the fold's inputs and their effects, largest first."""
    inputs, places = np.unique(input_of[fold.features], return_inverse=True)
    effects = np.bincount(places, feature_effects(fold.training, fold.model)).astype(float)
    order = np.argsort(-effects, kind="stable")
    return inputs[order], effects[order]


def _ranked_effects(attempt: Attempt, input_of: Indices) -> Floats:
    """Return the sum of the folds' largest effects, then that of their second largest, and so on."""
    return np.sum([_effects(fold, input_of)[1] for fold in attempt.fold_models], axis=0)


def _cut(folds: Folds, attempt: Attempt, input_of: Indices, count: int) -> Attempt:
    """Keep each fold's `count` strongest inputs, and descend again."""
    fold_models = [_keeping(fold, input_of, count) for fold in attempt.fold_models]
    # The anchor moves to where the remaining scales are, so that dropping inputs does not pull on them.
    lead = np.mean([fold.model.log_scales.mean() - fold.training.log_scale(1.0) for fold in fold_models])
    return folds.moved(replace(attempt, fold_models=fold_models), rounds=2, sharpness=float(np.exp(2 * lead)))


def _keeping(fold: FoldModel, input_of: Indices, count: int) -> FoldModel:
    """Keep the `count` strongest inputs, and hold the others at their means, which are zero."""
    kept = np.isin(input_of[fold.features], _effects(fold, input_of)[0][:count])
    model, places = fold.model, np.flatnonzero(kept)
    fading = np.exp(-(model.centres[:, ~kept] ** 2) @ model.scales[~kept] ** 2)
    model = Parameters(model.log_scales[kept], model.centres[:, kept], fading[:, None] * model.weights, model.biases)
    return FoldModel(fold.features[kept], fold.training.keep(places), fold.held_out[:, kept], model)


def forward_selection(folds: Folds, attempt: Attempt, input_of: Indices, most: int) -> Attempt:
    """Add one input at a time, while held-out rows clearly gain and there are at most `most`.

    Among many useless inputs, the descent may mute a useful one before it has seen its use, above all one whose effect
    is not monotone. Once the others are gone, that input shows in the model's errors.
    """
    for _ in range(attempt.count_inputs(input_of), min(most, len(np.unique(input_of)))):
        pairs = zip(attempt.fold_models, folds.splits[attempt.scaling], strict=True)
        fold_models = [_with_one_more(fold, *split, input_of) for fold, split in pairs]
        larger = folds.moved(replace(attempt, fold_models=fold_models), rounds=2)
        if not (larger.beats(attempt) and larger.gains_on(attempt, WORTHWHILE)):
            break
        # The gain is taken in full, or the next input would get the credit for it.
        while larger.gains_on(attempt, WORTHWHILE):
            attempt, larger = larger, folds.moved(larger, rounds=2)
    return attempt


def _with_one_more(fold: FoldModel, training: WeightedRows, held_out: Floats, input_of: Indices) -> FoldModel:
    """Add the input that best explains the model's errors, by its values and by their squares."""
    model = fold.model
    outputs = model.outputs(fold.training.X)
    errors = training.targets - (outputs if training.numeric else probabilities(outputs))
    evidence = explained_by_each(training.X, errors, training.weights)
    evidence += explained_by_each(training.X**2, errors, training.weights)
    evidence[fold.features] = -1.0
    added = np.flatnonzero(input_of == input_of[evidence.argmax()])
    features = np.append(fold.features, added)
    log_scales = np.append(model.log_scales, np.full(len(added), model.log_scales.mean() - MUTED))
    model = Parameters(log_scales, np.pad(model.centres, ((0, 0), (0, len(added)))), model.weights, model.biases)
    return FoldModel(features, training.keep(features), held_out[:, features], model)
