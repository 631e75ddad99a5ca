"""Taking back a dropped input.

Among many useless inputs, the descent may mute a useful one before it has seen its use, above all one whose effect is
not monotone. Once the others are gone, that input shows in the model's errors.
"""

from dataclasses import replace

import numpy as np

from ...core.arrays import Floats, Indices
from .calibration import probabilities
from .rows import Parameters, Rows
from .trials import Folds, Learner, Trial

WORTHWHILE = 0.05  # of the held-out loss
MUTED = 1.0  # how far the log scale of a restored feature starts below the others', so that it disturbs little


def restored_inputs(folds: Folds, trial: Trial, input_of: Indices, most: int) -> Trial:
    """With one more input at a time, while held-out rows clearly gain and there are at most `most`."""
    for _ in range(trial.count_inputs(input_of), min(most, len(np.unique(input_of)))):
        pairs = zip(trial.learners, folds.splits[trial.scaling], strict=True)
        learners = [_with_one_more(learner, *split, input_of) for learner, split in pairs]
        larger = folds.moved(replace(trial, learners=learners), rounds=2)
        if not (larger.beats(trial) and larger.gains_on(trial, WORTHWHILE)):
            break
        # The gain is taken in full, or the next input would get the credit for it.
        while larger.gains_on(trial, WORTHWHILE):
            trial, larger = larger, folds.moved(larger, rounds=2)
    return trial


def _with_one_more(learner: Learner, training: Rows, held_out: Floats, input_of: Indices) -> Learner:
    model = learner.model
    outputs = model.outputs(learner.training.X)
    errors = training.targets - (outputs if training.numeric else probabilities(outputs))
    evidence = _explained(training.X, errors, training.weights) + _explained(training.X**2, errors, training.weights)
    evidence[learner.features] = -1.0
    added = np.flatnonzero(input_of == input_of[evidence.argmax()])
    features = np.append(learner.features, added)
    log_scales = np.append(model.log_scales, np.full(len(added), model.log_scales.mean() - MUTED))
    model = Parameters(log_scales, np.pad(model.centres, ((0, 0), (0, len(added)))), model.weights, model.biases)
    return Learner(features, training.keep(features), held_out[:, features], model)


def _explained(columns: Floats, errors: Floats, weights: Floats) -> Floats:
    """The weighted squared error that each column would remove by itself."""
    centred = columns - np.average(columns, axis=0, weights=weights)
    return ((centred.T * weights @ errors) ** 2).sum(axis=1) / (weights @ centred**2 + 1e-9)
