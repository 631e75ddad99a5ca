"""The search for a setting and a size. Each step is one short descent from an earlier attempt's models."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from ...core.arrays import Indices
from .attempts import NOISY, ONE_SCALE, Attempt, FoldModel, Folds, Setting, best_of, preferred
from .feature_selection import backward_elimination, forward_selection
from .greedy import grown, pruned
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
Start = Callable[[int, Setting], Attempt]  # gives new models for a scaling and a setting


class SizeScore(NamedTuple):
    size: int
    score: float  # held-out accuracy or R², a little optimistic as the settings were chosen on the same rows
    standard_error: float
    margin: float  # A score that is lower by no more than this counts as just as good.


def tuned(folds: Folds, size: int, input_of: Indices, most_inputs: int) -> Attempt:
    """Search for the best setting and inputs at one size.

    Huber's loss is tried only after a whole search, since an untuned model's large errors may be signal.
    """
    attempt = _searched(folds, size, input_of, most_inputs, np.inf)
    if cutoff := _huber_cutoff(folds, attempt):
        return best_of(attempt, _searched(folds, size, input_of, most_inputs, cutoff))
    return attempt


def _searched(folds: Folds, size: int, input_of: Indices, most_inputs: int, cutoff: float) -> Attempt:
    """Return the best attempt that the search finds at one size and one cutoff of Huber's loss.

    A wide table is searched twice: on the inputs that pass a screen, and on all its inputs with one scale.
    """
    n_rows = len(folds.scalings[0])
    screen = partial(screened_features, input_of=input_of, n_table_rows=n_rows) if is_wide(n_rows, input_of) else None

    def start(scaling: int, setting: Setting) -> Attempt:
        return folds.started(scaling, size, setting._replace(cutoff=cutoff), screen)

    def start_with_one_scale(scaling: int, setting: Setting) -> Attempt:
        return folds.started(scaling, size, setting._replace(cutoff=cutoff, spread=ONE_SCALE))

    attempt = _plane_unless_beaten(folds, start, _best_spread(folds, _best_start(folds, start)))
    attempt = backward_elimination(folds, attempt, input_of, most_inputs)
    attempt = _refined_C(folds, forward_selection(folds, attempt, input_of, most_inputs))
    if screen is None or most_inputs < len(np.unique(input_of)):
        return attempt
    curved = _best_start(folds, start_with_one_scale)
    on_all = _refined_C(folds, _plane_unless_beaten(folds, start_with_one_scale, curved))
    return on_all if on_all.gains_on(attempt, WORTH_ALL_INPUTS) else attempt


def _plane_unless_beaten(folds: Folds, start: Start, curved: Attempt) -> Attempt:
    """Return a nearly linear attempt, unless the curved one is clearly better.

    Few or noisy rows rarely support more than a plane, and a search over curved models would find one by luck.
    """
    return preferred(best_C(folds, start(curved.scaling, NEARLY_LINEAR)), curved)


def _best_start(folds: Folds, start: Start) -> Attempt:
    """Return the best attempt among starts from several scalings and sharpnesses.

    Several are needed because a descent stays near the kind of model that it starts from.
    """

    def path(scaling: int, sharpness: float) -> Attempt:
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


def _huber_cutoff(folds: Folds, attempt: Attempt) -> float | None:
    """Return a cutoff if the target is a noisy number whose errors have heavy tails, and otherwise None.

    Least squares would spend vectors on the few largest errors.
    """
    if not folds.held_out.numeric or attempt.loss < NOISY:
        return None
    deviation = np.sqrt(attempt.loss)
    robust_deviation = np.median(np.abs(folds.held_out.targets - attempt.outputs())) / NORMAL_MEDIAN_ERROR
    if deviation < HEAVY_TAILS * robust_deviation:
        return None
    return float(HUBER * max(robust_deviation, deviation / 3))  # The median error is 0 if most targets are equal.


def best_C(folds: Folds, attempt: Attempt) -> Attempt:
    """Return the best attempt as C rises, until the held-out loss clearly rises or twice fails to fall."""
    best, misses = attempt, 0
    while misses < 2 and attempt.setting.C < MOST_C and attempt.loss < 1.05 * best.loss:
        attempt = folds.moved(attempt, C=4 * attempt.setting.C)
        if attempt.gains_on(best):
            misses = 0
        else:
            misses += 1
        best = best_of(best, attempt)
    return best


def _best_spread(folds: Folds, attempt: Attempt) -> Attempt:
    """Try a firmer pull on the scales, and a looser one, which has to be clearly better."""
    firm = best_of(attempt, folds.moved(attempt, rounds=2, spread=FIRM))
    return preferred(firm, folds.moved(attempt, rounds=2, spread=LOOSE))


def _refined_C(folds: Folds, attempt: Attempt) -> Attempt:
    """Make longer descents at nearby values of C, while they gain."""
    for _ in range(2):
        before = attempt
        values = (min(max(factor * attempt.setting.C, LEAST_C), MOST_C) for factor in (1 / 3, 3))
        attempt = best_of(attempt, *(folds.moved(attempt, rounds=2, C=C) for C in values))
        if not attempt.gains_on(before):
            break
    return attempt


def attempts_by_size(folds: Folds, first: Attempt, first_size: int, fewest: int) -> dict[int, Attempt]:
    """Halve the first size down to `fewest`, and double it while that is needed. The smallest size comes first."""
    attempts = {first_size: first}
    while (size := min(attempts)) // 2 >= fewest:
        attempts[size // 2] = _resized(folds, attempts[size], size // 2)
    while (size := max(attempts)) < LARGEST_SIZE and _worth_doubling(attempts, size):
        attempts[2 * size] = _resized(folds, attempts[size], 2 * size)
    return dict(sorted(attempts.items()))


def smallest_good(attempts: dict[int, Attempt]) -> int:
    """Return the smallest size whose score is within one standard error of the best."""
    best = max((attempt.validation for attempt in attempts.values()), key=lambda validation: validation.score)
    return min(size for size, attempt in attempts.items() if attempt.validation.score >= best.score - best.margin)


def _worth_doubling(attempts: dict[int, Attempt], size: int) -> bool:
    """Return whether the last doubling was needed, or clearly lowered the loss."""
    return smallest_good(attempts) == size or attempts[size].beats(attempts[size // 2])


def _resized(folds: Folds, attempt: Attempt, size: int) -> Attempt:
    def resize(fold: FoldModel) -> FoldModel:
        if size > len(fold.model.centres):
            return replace(fold, model=grown(fold.training, fold.model, size, folds.seed))
        return replace(fold, model=pruned(fold.training, fold.model, size))

    return best_C(folds, folds.changed(attempt, resize, rounds=2, C=attempt.setting.C / 4))
