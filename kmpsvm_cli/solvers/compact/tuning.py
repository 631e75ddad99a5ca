"""The search for a setting. Every step continues from an earlier trial's models, so it costs one short descent."""

from dataclasses import replace
from functools import partial

import numpy as np

from ...core.arrays import Floats, Indices
from .inputs import fewer_inputs
from .restoring import restored_inputs
from .teacher import Teacher
from .trials import Folds, Learner, Setting, Trial, best_of

USUAL, SHARPER = 1.0, (6.0, 36.0)  # sharpnesses to start from
FIRM, LOOSE = 16.0, 1 / 8  # pulls on the scales, tried beside the usual one
NEARLY_LINEAR = Setting(sharpness=1 / 30, C=4.0, spread=FIRM)
LEAST_C, MOST_C = 1 / 16, 4.0**7
TEACHER_ROWS = 3000  # The teacher's time grows as the cube of the rows, and with more of them it has little to add.
TEACHER_SHARPNESSES = 1.5, 5.0
# The teacher's loss over its pupil's. With many classes, even a teacher that is no better smooths the boundaries.
WORTH_HEARING, WORTH_HEARING_OF_TWO = 1.15, 0.95


def tuned(folds: Folds, size: int, input_of: Indices, most_inputs: int) -> Trial:
    curved = _best_spread(folds, _best_start(folds, size))
    # Few or noisy rows rarely support more than a plane, and a search over curved models would find one by luck.
    trial = _preferred(loosened(folds, folds.started(curved.scaling, size, NEARLY_LINEAR)), curved)
    trial = fewer_inputs(folds, trial, input_of, most_inputs)
    return settled(folds, restored_inputs(folds, trial, input_of, most_inputs))


def _best_start(folds: Folds, size: int) -> Trial:
    """A descent stays near the kind of model that it starts from, so each scaling and sharpness gets a start."""

    def path(scaling: int, sharpness: float) -> Trial:
        return loosened(folds, folds.started(scaling, size, Setting(sharpness)))

    best = path(0, USUAL)
    for scaling in range(1, len(folds.scalings)):
        best = _preferred(best, path(scaling, USUAL))
    for sharpness in SHARPER:
        sharper = path(best.scaling, sharpness)
        if not sharper.beats(best):
            break
        best = sharper
    return best


def _preferred(favourite: Trial, rival: Trial) -> Trial:
    return rival if rival.beats(favourite) else favourite


def loosened(folds: Folds, trial: Trial) -> Trial:
    """The best along a path of rising C, which ends once the held-out loss clearly rises, or twice fails to fall."""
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
    firm = best_of(trial, folds.moved(trial, rounds=2, spread=FIRM))
    return _preferred(firm, folds.moved(trial, rounds=2, spread=LOOSE))


def settled(folds: Folds, trial: Trial) -> Trial:
    """Longer descents at nearby values of C, while they gain."""
    for _ in range(2):
        before = trial
        values = (min(max(factor * trial.setting.C, LEAST_C), MOST_C) for factor in (1 / 3, 3))
        trial = best_of(trial, *(folds.moved(trial, rounds=2, C=C) for C in values))
        if not trial.gains_on(before):
            break
    return trial


def taught(folds: Folds, trial: Trial) -> Trial:
    """The trial after learning from a full model, unless that clearly does worse on the held-out rows."""
    rows = folds.scalings[0]
    if rows.numeric or len(rows) > TEACHER_ROWS or trial.verdict.score == 1:
        return trial
    teacher, loss = _best_teacher(folds, trial)
    worth_hearing = WORTH_HEARING if rows.targets.shape[1] > 1 else WORTH_HEARING_OF_TWO
    if loss > worth_hearing * trial.loss - trial.verdict.negligible:
        return trial

    def with_lessons(learner: Learner) -> Learner:
        return replace(learner, training=teacher.extend(learner.training, learner.model, folds.seed))

    pupil = folds.changed(trial, with_lessons, rounds=2, teacher=teacher, C=16 * trial.setting.C)
    return _preferred(best_of(pupil, folds.moved(pupil, rounds=3)), trial)


def _best_teacher(folds: Folds, trial: Trial) -> tuple[Teacher, float]:
    best, lowest = Teacher(0.0), np.inf
    for teacher in map(Teacher, TEACHER_SHARPNESSES):
        verdict = folds.judged(folds.each(partial(_answers, teacher), trial.learners))
        if verdict.loss > lowest:
            break
        best, lowest = teacher._replace(slope=verdict.slope), verdict.loss
    return best, lowest


def _answers(teacher: Teacher, learner: Learner) -> Floats:
    return teacher.fit(learner.training, learner.model).outputs(learner.held_out)
