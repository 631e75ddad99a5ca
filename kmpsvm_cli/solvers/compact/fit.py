"""kmp-compact from unscaled rows to a model: scale, tune on folds, then finish the best fold's model on all rows."""

from dataclasses import dataclass, replace

import numpy as np

from ...core.arrays import Floats, Indices
from ...core.model import Model
from ...core.problem import Problem
from ...core.scaling import Transform, quantile_scaling, robust_scaling
from ...evaluation.holdout import Fold, Holdout, strata_of, stratified_sample
from ..compiled import ThreadTeam
from .attempts import Attempt, FoldModel, Folds, Setting
from .calibration import judge
from .distillation import distilled_classifier, ensemble_transfer_set, needs_ensemble
from .parameters import KERNEL, Parameters, WeightedRows
from .tuning import FIRST_SIZE, SizeScore, attempts_by_size, smallest_good, tuned

MAX_VECTORS = 1000
TUNING_ROWS = 10_000
ROWS_A_PARAMETER = 20  # With this many, a model does about as well on its training rows as on new ones.
LEAST_BEND = 0.15  # in standard deviations; the quantile map moves a normal feature by about 0.1
FOLDS = 4
ENOUGH_HELD_OUT = 900  # rows; from two folds on, no more are used than it takes to hold out this many
LAST_DESCENTS = 40, 60  # iterations
# Scaled values are rounded to this step. The descent magnifies last-bit differences, and without the rounding a
# change of a feature's unit or origin would give another model.
RESOLUTION = 2.0**-14


@dataclass(frozen=True)
class CompactFit:
    model: Model  # Its outputs are calibrated log-odds, or values in the target's units.
    curve: list[SizeScore]  # each size that was tried, from the smallest
    held_out: Indices  # the rows that tuning held out
    held_out_outputs: Floats  # what the folds' models of the chosen size gave those rows


def fit_compact(
    X: Floats,
    labels: np.ndarray,
    problem: Problem,
    *,
    weights: Floats | None = None,
    holdout: Holdout | None = None,
    size: int | None = None,
    fewest: int = 1,
    seed: int = 0,
    quantiles: bool = True,
    max_inputs: int | None = None,
    input_of: Indices | None = None,
) -> CompactFit:
    """Tune and fit a compact model of the unscaled rows `X`.

    `labels` are a numeric target, or classes from 0 with none missing. `weights` are positive.

    With no `size`, the smallest good one from `fewest` up is chosen.

    The folds follow `holdout`, which by default takes rows as independent. `input_of` numbers each feature's input from
    0; an input's features are kept or dropped together, and at most `max_inputs` inputs are kept.
    """
    weights = np.ones(len(X)) if weights is None else weights
    holdout = holdout or Holdout.of_rows(len(X))
    weights = weights / weights.mean()
    input_of = np.arange(X.shape[1]) if input_of is None else input_of
    targets, origin, unit = _targets(labels, problem, weights)
    with ThreadTeam() as threads:
        scalings = _scalings(X, weights, quantiles)

        def rows_of(scaling: Transform, rows: Indices | slice) -> WeightedRows:
            return WeightedRows(_rounded(scaling.apply(X[rows])), targets[rows], weights[rows], problem.numeric)

        sample = stratified_sample(strata_of(labels, problem.numeric), TUNING_ROWS, seed)
        splits = _splits(labels[sample], problem, holdout.take(sample), seed)
        folds = Folds([rows_of(scaling, sample) for scaling in scalings], splits, seed, threads)
        first_size = size or max(FIRST_SIZE, fewest)
        first = tuned(folds, first_size, input_of, max_inputs or len(input_of))
        attempts = {size: first} if size else attempts_by_size(folds, first, first_size, fewest)
        attempt, teacher = distilled_classifier(folds, attempts[smallest_good(attempts)])
        fold, scaling = _best_fold(folds, attempt), scalings[attempt.scaling]
        rows = rows_of(scaling, slice(None)).keep(fold.features)
        if needs_ensemble(rows, attempt):
            transfer_set, setting = ensemble_transfer_set(folds, attempt)
            last, slope = _finished(transfer_set.keep(fold.features), fold.model, setting), 1.0
        else:
            last = _finished(teacher.extend(rows, fold.model, seed) if teacher else rows, fold.model, attempt.setting)
            slope = _last_slope(rows, last, fold.model, attempt.validation.slope, folds.guess)

    scales, centres = np.zeros(X.shape[1]), np.zeros((len(last.centres), X.shape[1]))
    scales[fold.features], centres[:, fold.features] = last.scales, last.centres * last.scales
    biases = origin + unit * (folds.guess + slope * (last.biases - folds.guess))
    model = Model(KERNEL, centres, unit * slope * last.weights, biases, scaling.rescaled(scales))
    held_out = sample[np.concatenate([held for _, held in splits])]
    scores = {size: tried.validation for size, tried in attempts.items()}
    curve = [
        SizeScore(size, score.score, score.error_on_new_rows(holdout.groups[held_out]), score.margin)
        for size, score in scores.items()
    ]
    return CompactFit(model, curve, held_out, origin + unit * attempt.outputs())


def _targets(labels: np.ndarray, problem: Problem, weights: Floats) -> tuple[Floats, float, float]:
    """Return the targets as `WeightedRows` holds them, and the origin and unit of the model's outputs."""
    if not problem.numeric:
        return np.column_stack([targets > 0 for _, targets in problem.parts(labels)]).astype(float), 0.0, 1.0
    origin, span = np.average(labels, weights=weights), np.ptp(labels)
    if span == 0:
        return np.zeros((len(labels), 1)), labels[0], 0.0
    unit = span * np.sqrt(np.average(((labels - origin) / span) ** 2, weights=weights))  # so that no square overflows
    return _rounded((labels[:, None] - origin) / unit), origin, unit


def _scalings(X: Floats, weights: Floats, quantiles: bool) -> list[Transform]:
    """Return the plain scaling and, if allowed, one that bends the features which the quantile map changes much."""
    plain = robust_scaling(X, weights)
    if not quantiles:
        return [plain]
    bent, sample = quantile_scaling(X, weights), X[:: 1 + len(X) // TUNING_ROWS]
    changed = (bent.apply(sample) - plain.apply(sample)).std(axis=0) > LEAST_BEND
    bends = {feature: bend for feature, bend in bent.bends.items() if changed[feature]}
    offsets, factors = np.where(changed, bent.offsets, plain.offsets), np.where(changed, bent.factors, plain.factors)
    return [plain, replace(bent, offsets=offsets, factors=factors, bends=bends)] if bends else [plain]


def _rounded(values: Floats) -> Floats:
    values /= RESOLUTION
    np.round(values, out=values)
    values *= RESOLUTION
    return values


def _splits(labels: np.ndarray, problem: Problem, holdout: Holdout, seed: int) -> list[Fold]:
    splits = holdout.tuning_folds(labels, problem.numeric, FOLDS, seed)
    if not splits:  # Nothing can be held out, as with one row in each class, so the rows have to score themselves.
        return [(np.arange(len(labels)), np.arange(len(labels)))]
    held_out = np.cumsum([len(held) for _, held in splits])
    return splits[: max(2, 1 + int(np.searchsorted(held_out, ENOUGH_HELD_OUT)))]


def _best_fold(folds: Folds, attempt: Attempt) -> FoldModel:
    """Return the fold whose model fits all the tuning rows best."""
    rows = folds.scalings[attempt.scaling]

    def loss_on_all_rows(fold: FoldModel) -> float:
        outputs = fold.model.outputs(rows.X[:, fold.features])
        return judge(outputs, rows, folds.guess).loss

    return min(attempt.fold_models, key=loss_on_all_rows)


def _finished(rows: WeightedRows, model: Parameters, setting: Setting) -> Parameters:
    for iterations in LAST_DESCENTS:
        model = setting.descend(rows, model, iterations)
    return model


def _last_slope(rows: WeightedRows, last: Parameters, first: Parameters, slope: float, guess: Floats) -> float:
    """Return the calibrating slope of the finished model.

    More rows make a model bolder. Unless they are plenty, it stays as confident as its fold's model proved.
    """
    plenty = len(rows) > max(TUNING_ROWS, ROWS_A_PARAMETER * len(last.flat()))
    rows = rows.thinned(5 * TUNING_ROWS)
    if plenty:
        return judge(last.outputs(rows.X), rows, guess).slope
    if rows.numeric:
        return slope
    before, after = (np.linalg.norm(model.outputs(rows.X) - guess) for model in (first, last))
    return slope * float(before / after) if after > before else slope
