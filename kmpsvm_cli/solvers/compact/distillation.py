"""Learning from a larger model, the teacher, which labels made-up rows near the real ones.

A few free vectors that are fitted to few rows cut corners between them, and follow their noise. For classes the teacher
is an LS-SVM that keeps every row. For a number it is an average of such an LS-SVM and the folds' own models, whose
errors partly cancel.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial
from typing import NamedTuple

import numpy as np
from scipy.linalg import cho_factor, cho_solve

from ...core.arrays import Floats, Indices, row_blocks
from ...evaluation.cross_validation import cross_validate
from ...evaluation.metrics import Outcome
from .attempts import NOISY, Attempt, FoldModel, Folds, Setting, best_of
from .calibration import guess, probabilities
from .parameters import KERNEL, Parameters, WeightedRows

RIDGE = 0.03
LOG_ODDS = 8.0  # about what a lead of 1 is worth, for an LS-SVM fitted to probabilities
MADE_UP_ROWS = 4500
MADE_UP_PER_ROW = 8  # at most, for each real row
JITTER_ROWS, NEIGHBOURS = 500, 5
REACH = 0.8  # of the way to a neighbour
BOLDNESS = 1.4  # times the teacher's log-odds; softer answers would spend the few vectors on classes that never win
TEACHER_ROWS = 3000  # The teacher's time grows as the cube of the rows, and with more of them it has little to add.
TEACHER_SHARPNESSES = 1.5, 5.0
# The most that a teacher's loss may be, over its student's. With many classes, even one that is no better smooths the
# boundaries.
WORST_RATIO, WORST_RATIO_OF_TWO = 1.15, 0.95

ENSEMBLE_ROWS = 1500  # at most, for a numeric target, whose LS-SVM is tuned over more settings
SHARPNESSES, RIDGES = 0.4 * 3.0 ** np.arange(-2, 4), 0.3 * 3.0 ** np.arange(-5, 5)
FIRST_CELL, MOVES = (2, 5), ((0, 0), (1, 0), (-1, 0), (0, 1), (0, -1), (1, 1), (-1, -1))  # in that grid
HUBER_ROUNDS = 6
EVEN_SHARES = 8.0  # the firmness of the belief that the LS-SVM deserves half of the say
ENSEMBLE_MADE_UP_PER_ROW = 4
REFIT_ITERATIONS = 40  # of each fold's model on all rows, since a small table has none to spare
QUIETER = 16  # The penalties shrink by this factor for a teacher's answers, which have no noise.


class Teacher(NamedTuple):
    """The settings of a full LS-SVM that labels made-up rows with classes' probabilities."""

    sharpness: float  # as in `WeightedRows.log_scale`
    slope: float = 1.0

    def fit(self, rows: WeightedRows, student: Parameters) -> Parameters:
        """Return a model whose outputs are log-odds. It weighs the features as the student has learnt to."""
        students_sharpness = student.scales**2 @ rows.variances or 1.0
        log_scales = student.log_scales + np.log(self.sharpness / students_sharpness) / 2
        leads = rows.targets - np.average(rows.targets, axis=0, weights=rows.weights)
        weights = _ls_svm_solver(rows, log_scales, RIDGE)(leads)
        return Parameters(log_scales, rows.X, self.slope * LOG_ODDS * weights, guess(rows))

    def extend(self, rows: WeightedRows, student: Parameters, seed: int) -> WeightedRows:
        """Return the rows, followed by made-up ones that have the teacher's answers."""
        teacher = self.fit(rows, student)
        X, weights = _with_made_up_rows(rows, teacher.scales, MADE_UP_PER_ROW, seed)
        answers = probabilities(BOLDNESS * _outputs(teacher, X[len(rows) :]))
        return WeightedRows(X, np.vstack([rows.targets, answers]), weights, numeric=False, n_real=len(rows))


def _ls_svm_solver(rows: WeightedRows, log_scales: Floats, ridge: float) -> Callable[[Floats], Floats]:
    """Return the function that turns centred targets into the weights of a full LS-SVM."""
    system = KERNEL.columns(rows.X * np.exp(log_scales), np.arange(len(rows)))
    system[np.diag_indices_from(system)] += ridge / np.maximum(rows.weights, 1e-9)
    return partial(cho_solve, cho_factor(system.T, overwrite_a=True, check_finite=False), check_finite=False)


def _with_made_up_rows(rows: WeightedRows, scales: Floats, per_row: int, seed: int) -> tuple[Floats, Floats]:
    """Return X and the weights of the real rows and then of made-up ones. The total weight stays the same."""
    random, count = np.random.default_rng(seed), min(MADE_UP_ROWS, per_row * len(rows))
    sources = np.resize(random.permutation(len(rows)), count)
    X = np.vstack([rows.X, rows.X[sources] + _jitter(rows.X, scales, count, random)])
    weights = np.append(rows.weights, rows.weights[sources])
    return X, weights * rows.weights.sum() / weights.sum()


def _outputs(teacher: Parameters, X: Floats) -> Floats:
    return np.vstack([teacher.outputs(X[block]) for block in row_blocks(len(X), len(teacher.centres), 2**19)])


def _jitter(X: Floats, scales: Floats, count: int, random: np.random.Generator) -> Floats:
    """Draw differences between neighbouring rows, so that made-up rows keep the features' correlations."""
    starts = random.permutation(len(X))[:JITTER_ROWS]
    nearest = np.argsort(-KERNEL.exponents(X[starts] * scales, X * scales), axis=1)[:, 1 : 1 + NEIGHBOURS]
    differences = (X[nearest] - X[starts, None]).reshape(-1, X.shape[1])
    return random.choice([-REACH, REACH], (count, 1)) * random.choice(differences, count)


def distilled_classifier(folds: Folds, attempt: Attempt) -> tuple[Attempt, Teacher | None]:
    """Let the attempt learn from a teacher, unless that clearly does worse on the held-out rows."""
    rows = folds.scalings[0]
    if rows.numeric or len(rows) > TEACHER_ROWS or attempt.validation.score == 1:
        return attempt, None
    teacher, loss = _best_teacher(folds, attempt)
    worst_ratio = WORST_RATIO if rows.targets.shape[1] > 1 else WORST_RATIO_OF_TWO
    if loss > worst_ratio * attempt.loss - attempt.validation.negligible:
        return attempt, None

    def with_transfer_set(fold: FoldModel) -> FoldModel:
        return replace(fold, training=teacher.extend(fold.training, fold.model, folds.seed))

    student = folds.changed(attempt, with_transfer_set, rounds=2, C=16 * attempt.setting.C)
    student = best_of(student, folds.moved(student, rounds=3))
    return (attempt, None) if attempt.beats(student) else (student, teacher)


def _best_teacher(folds: Folds, attempt: Attempt) -> tuple[Teacher, float]:
    best, lowest = Teacher(0.0), np.inf
    for teacher in map(Teacher, TEACHER_SHARPNESSES):
        validation = folds.validated(folds.map(partial(_answers, teacher), attempt.fold_models))
        if validation.loss > lowest:
            break
        best, lowest = teacher._replace(slope=validation.slope), validation.loss
    return best, lowest


def _answers(teacher: Teacher, fold: FoldModel) -> Floats:
    return teacher.fit(fold.training, fold.model).outputs(fold.held_out)


def needs_ensemble(rows: WeightedRows, attempt: Attempt) -> bool:
    """Return whether the target is a number, and so noisy for its few rows that any one model follows the noise."""
    return rows.numeric and len(rows) <= ENSEMBLE_ROWS and attempt.loss >= NOISY


def ensemble_transfer_set(folds: Folds, attempt: Attempt) -> tuple[WeightedRows, Setting]:
    """Return real and made-up rows, all with the ensemble's answers for targets, and the setting to fit them at."""
    rows = folds.scalings[attempt.scaling]
    ls_svm, held_out = _tuned_ls_svm(folds, rows, attempt.setting.cutoff)
    share = _stacking_share(folds.held_out, attempt, held_out)
    X, weights = _with_made_up_rows(rows, ls_svm.scales, ENSEMBLE_MADE_UP_PER_ROW, folds.seed)

    def refitted_outputs(fold: FoldModel) -> Floats:
        model = attempt.setting.descend(rows.keep(fold.features), fold.model, REFIT_ITERATIONS)
        return model.outputs(X[:, fold.features])

    of_folds = np.mean(folds.map(refitted_outputs, attempt.fold_models), axis=0)
    answers = share * _outputs(ls_svm, X) + (1 - share) * attempt.validation.slope * of_folds
    setting = attempt.setting._replace(noise=attempt.setting.noise / QUIETER, cutoff=np.inf)
    return WeightedRows(X, answers, weights, numeric=True, n_real=len(rows)), setting


def _tuned_ls_svm(folds: Folds, rows: WeightedRows, cutoff: float) -> tuple[Parameters, Floats]:
    """Walk downhill in the grid of settings. Return the model of all rows, and its setting's held-out outputs."""

    def fit(part: WeightedRows, cell: tuple[int, int]) -> Parameters:
        return _huber_ls_svm(part, SHARPNESSES[cell[0]], RIDGES[cell[1]], cutoff)

    @cache
    def outputs(cell: tuple[int, int]) -> Floats:
        def answer(training: Indices, held_out: Indices) -> Outcome:
            return Outcome(rows.targets[held_out, 0], fit(rows.take(training), cell).outputs(rows.X[held_out]))

        return cross_validate(answer, folds.indices).outcome.predicted

    def error(cell: tuple[int, int]) -> float:
        if not (0 <= cell[0] < len(SHARPNESSES) and 0 <= cell[1] < len(RIDGES)):
            return np.inf
        return float(folds.held_out.weights @ (folds.held_out.targets - outputs(cell))[:, 0] ** 2)

    cell = FIRST_CELL
    while True:
        neighbours = [(cell[0] + down, cell[1] + across) for down, across in MOVES]
        best = min(neighbours, key=error)
        if best == cell:
            break
        cell = best
    return fit(rows, cell), outputs(cell)


def _huber_ls_svm(rows: WeightedRows, sharpness: float, ridge: float, cutoff: float) -> Parameters:
    """Fit a full LS-SVM by Huber's loss.

    Each round pulls the targets to within `cutoff` of the last fit, which converges on that loss's minimum.
    """
    log_scales = np.full(rows.X.shape[1], rows.log_scale(sharpness))
    solve, targets = _ls_svm_solver(rows, log_scales, ridge), rows.targets
    for _ in range(1 if np.isinf(cutoff) else HUBER_ROUNDS):
        mean = np.average(targets, axis=0, weights=rows.weights)
        weights = solve(targets - mean)
        fitted = targets - ridge * weights / np.maximum(rows.weights, 1e-9)[:, None]
        targets = fitted + np.clip(rows.targets - fitted, -cutoff, cutoff)
    return Parameters(log_scales, rows.X, weights, mean + np.average(rows.targets - fitted, 0, rows.weights))


def _stacking_share(held_out: WeightedRows, attempt: Attempt, of_ls_svm: Floats) -> float:
    """Return the LS-SVM's share in the average that has the least held-out error, drawn towards one half."""
    of_folds = attempt.outputs()
    gaps, errors = (of_ls_svm - of_folds)[:, 0], (held_out.targets - of_folds)[:, 0]
    belief = EVEN_SHARES * attempt.loss
    share = (held_out.weights @ (gaps * errors) + belief / 2) / (held_out.weights @ gaps**2 + belief)
    return float(np.clip(share, 0, 1))
