"""The search for a setting and a size. Each step is one short descent from an earlier trial's models."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from ...core.arrays import Indices
from .feature_selection import backward_elimination, forward_selection
from .greedy import grown, pruned
from .trials import NOISY, ONE_SCALE, FoldModel, Folds, Setting, Trial, best_of, preferred
from .wide import is_wide, screened_features

USUAL, SHARPER = 1.0, (6.0, 36.0)  # sharpnesses to start from
FIRM, LOOSE = 16.0, 1 / 8  # pulls on the scales, tried beside the usual one
NEARLY_LINEAR = Setting(sharpness=1 / 30, C=4.0, spread=FIRM)
LEAST_C, MOST_C = 1 / 16, 4.0**7
NORMAL_MEDIAN_ERROR = 0.6745  # in standard deviations
HEAVY_TAILS = 1.1  # the errors' standard deviation, over that which their median implies
HUBER = 1.345  # standard deviations: the usual cutoff, which loses 5% of the efficiency if errors are normal
FIRST_SIZE, LARGEST_SIZE = 16, 64
WORTH_ALL_INPUTS = 0.03  # the fall in held-out loss, as a share, for which a wide table keeps every input
Start = Callable[[int, Setting], Trial]  # gives new models for a scaling and a setting


class SizeScore(NamedTuple):
    size: int
    score: float  # held-out accuracy or R², a little optimistic as the settings were chosen on the same rows
    standard_error: float
    margin: float  # A score that is lower by no more than this counts as just as good.


def tuned(folds: Folds, size: int, input_of: Indices, most_inputs: int) -> Trial:
    """Search for the best setting and inputs at one size.

    Huber's loss is tried only after a whole search, since an untuned model's large errors may be signal.
    """
    trial = _searched(folds, size, input_of, most_inputs, np.inf)
    if cutoff := _huber_cutoff(folds, trial):
        return best_of(trial, _searched(folds, size, input_of, most_inputs, cutoff))
    return trial


def _searched(folds: Folds, size: int, input_of: Indices, most_inputs: int, cutoff: float) -> Trial:
    """A wide table is searched twice: on the inputs that pass a screen, and on all its inputs with one scale."""
    n_rows = len(folds.scalings[0])
    screen = partial(screened_features, input_of=input_of, n_table_rows=n_rows) if is_wide(n_rows, input_of) else None

    def start(scaling: int, setting: Setting) -> Trial:
        return folds.started(scaling, size, setting._replace(cutoff=cutoff), screen)

    def start_with_one_scale(scaling: int, setting: Setting) -> Trial:
        return folds.started(scaling, size, setting._replace(cutoff=cutoff, spread=ONE_SCALE))

    trial = _plane_unless_beaten(folds, start, _best_spread(folds, _best_start(folds, start)))
    trial = backward_elimination(folds, trial, input_of, most_inputs)
    trial = _refined_C(folds, forward_selection(folds, trial, input_of, most_inputs))
    if screen is None or most_inputs < len(np.unique(input_of)):
        return trial
    curved = _best_start(folds, start_with_one_scale)
    on_all = _refined_C(folds, _plane_unless_beaten(folds, start_with_one_scale, curved))
    return on_all if on_all.gains_on(trial, WORTH_ALL_INPUTS) else trial


def _plane_unless_beaten(folds: Folds, start: Start, curved: Trial) -> Trial:
    """Few or noisy rows rarely support more than a plane, and a search over curved models would find one by luck."""
    return preferred(best_C(folds, start(curved.scaling, NEARLY_LINEAR)), curved)


def _best_start(folds: Folds, start: Start) -> Trial:
    """A descent stays near the kind of model that it starts from, so each scaling and sharpness gets a start."""

    def path(scaling: int, sharpness: float) -> Trial:
        return best_C(folds, start(scaling, Setting(sharpness)))

    best = path(0, USUAL)
    for scaling in range(1, len(folds.scalings)):
        best = preferred(best, path(scaling, USUAL))
    for sharpness in SHARPER:
        sharper = path(best.scaling, sharpness)
        if not sharper.beats(best):
            break
        best = sharper
    return best


def _huber_cutoff(folds: Folds, trial: Trial) -> float | None:
    """Return a cutoff if the target is a noisy number whose errors have heavy tails, and otherwise None.

    Least squares would spend vectors on the few largest errors.
    """
    if not folds.held_out.numeric or trial.loss < NOISY:
        return None
    deviation = np.sqrt(trial.loss)
    robust_deviation = np.median(np.abs(folds.held_out.targets - trial.outputs())) / NORMAL_MEDIAN_ERROR
    if deviation < HEAVY_TAILS * robust_deviation:
        return None
    return float(HUBER * max(robust_deviation, deviation / 3))  # The median error is 0 if most targets are equal.


def best_C(folds: Folds, trial: Trial) -> Trial:
    """Return the best trial as C rises, until the held-out loss clearly rises or twice fails to fall."""
    best, misses = trial, 0
    while misses < 2 and trial.setting.C < MOST_C and trial.loss < 1.05 * best.loss:
        trial = folds.moved(trial, C=4 * trial.setting.C)
        if trial.gains_on(best):
            misses = 0
        else:
            misses += 1
        best = best_of(best, trial)
    return best


def _best_spread(folds: Folds, trial: Trial) -> Trial:
    """Try a firmer pull on the scales, and a looser one, which has to be clearly better."""
    firm = best_of(trial, folds.moved(trial, rounds=2, spread=FIRM))
    return preferred(firm, folds.moved(trial, rounds=2, spread=LOOSE))


def _refined_C(folds: Folds, trial: Trial) -> Trial:
    """Make longer descents at nearby values of C, while they gain."""
    for _ in range(2):
        before = trial
        values = (min(max(factor * trial.setting.C, LEAST_C), MOST_C) for factor in (1 / 3, 3))
        trial = best_of(trial, *(folds.moved(trial, rounds=2, C=C) for C in values))
        if not trial.gains_on(before):
            break
    return trial


def size_trials(folds: Folds, first: Trial, first_size: int, fewest: int) -> dict[int, Trial]:
    """Halve the first size down to `fewest`, and double it while that is needed. The smallest size comes first."""
    trials = {first_size: first}
    while (size := min(trials)) // 2 >= fewest:
        trials[size // 2] = _resized(folds, trials[size], size // 2)
    while (size := max(trials)) < LARGEST_SIZE and _worth_doubling(trials, size):
        trials[2 * size] = _resized(folds, trials[size], 2 * size)
    return dict(sorted(trials.items()))


def smallest_good(trials: dict[int, Trial]) -> int:
    """Return the smallest size whose score is within one standard error of the best."""
    best = max((trial.validation for trial in trials.values()), key=lambda validation: validation.score)
    return min(size for size, trial in trials.items() if trial.validation.score >= best.score - best.margin)


def _worth_doubling(trials: dict[int, Trial], size: int) -> bool:
    """Whether the last doubling was needed, or clearly lowered the loss."""
    return smallest_good(trials) == size or trials[size].beats(trials[size // 2])


def _resized(folds: Folds, trial: Trial, size: int) -> Trial:
    def resize(fold: FoldModel) -> FoldModel:
        if size > len(fold.model.centres):
            return replace(fold, model=grown(fold.training, fold.model, size, folds.seed))
        return replace(fold, model=pruned(fold.training, fold.model, size))

    return best_C(folds, folds.changed(trial, resize, rounds=2, C=trial.setting.C / 4))
