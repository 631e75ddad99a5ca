"""Scoring on held-out folds, for what has no closed form."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from ..core.arrays import Floats, Indices
from ..core.path import KernelPath, ModelPath
from ..core.problem import OneVsRest, Regression
from ..core.scaling import SCALINGS
from ..evaluation.metrics import METRICS, Outcome
from .fitted import Rows, outcome_of_path
from .method import Method, PathLike, Request
from .tuners import node_outcome


def scaled_folds(rows: Rows, count: int, request: Request, scale: str) -> Iterator[tuple[Rows, Rows, Indices]]:
    """Each fold's training rows, held-out rows, and the places of those. Groups stay whole."""
    for training, held_out in rows.holdout.tuning_folds(rows.labels, request.numeric, count, request.seed):
        if request.numeric or len(np.unique(rows.labels[training])) > 1:
            # Scaled afresh: held-out rows of a centred set lean against the others, which misleads a linear model.
            fitted, tested = rows.X[training], rows.X[held_out]
            if scale != "none":
                fitted, tested = map(SCALINGS[scale](fitted).apply, (fitted, tested))
            yield replace(rows.take(training), X=fitted), replace(rows.take(held_out), X=tested), held_out


def joined(outcomes: Sequence[Outcome], axis: int) -> Outcome:
    """Of more rows (axis 0), or of more models (axis 1)."""
    truth = np.concatenate([each.truth for each in outcomes]) if axis == 0 else outcomes[0].truth
    scores = [each.scores for each in outcomes if each.scores is not None]
    all_scored = len(scores) == len(outcomes) and len({each.shape[2] for each in scores}) == 1
    predicted = np.concatenate([each.predicted for each in outcomes], axis)
    return Outcome(truth, predicted, np.concatenate(scores, axis) if all_scored else None)


def cross_validate(
    method: Method, node: Rows, request: Request, log2_Cs: Sequence[float], folds: int, scale: str, units: Regression
) -> tuple[Indices, Outcome, Floats] | None:
    """The rows that were held out, their outcome for each C, and a loss that breaks ties; None if there are no folds.

    That loss is the number of features for a linear method, and otherwise the problem's own.
    """
    places, outcomes, losses = [], [], np.zeros(len(log2_Cs))
    loss_of = (units if request.numeric else OneVsRest(2)).losses
    for training, test, held_out in scaled_folds(node, folds, request, scale):
        classes, targets = None, training.labels
        if method.multiclass and not request.numeric:
            classes, targets = np.unique(training.labels, return_inverse=True)
        paths = _fit_line(method, training.X, targets, replace(request, holdout=training.holdout), log2_Cs)
        if method.multiclass:
            with_scores = METRICS[request.metric].needs_scores
            each = [outcome_of_path(path, test.X, test.labels, classes, with_scores) for path in _merged(paths)]
            outcomes.append(joined(each, 1))
        else:
            outputs = _largest_outputs(paths, test.X)
            outcomes.append(node_outcome(outputs, test.labels, request, units))
            if method.linear:
                losses += [path.n_used[-1] for path in paths]
            else:
                losses += loss_of(outputs, test.labels[:, None]).sum(axis=0)
        places.append(held_out)
    if not places:
        return None
    rows = np.concatenate(places)
    return rows, joined(outcomes, 0), losses / len(rows)


def _merged(paths: Sequence[PathLike]) -> Sequence[PathLike]:
    """Paths of one problem as a single path, whose models can then share their kernel matrix."""
    own = [path for path in paths if type(path) is ModelPath]
    if len(own) < len(paths) or any(path.problem is not own[0].problem for path in own):
        return paths
    models, n_used = [model for path in own for model in path.models], np.concatenate([path.n_used for path in own])
    return [ModelPath(models, n_used, own[0].stop, own[0].problem)]


def _largest_outputs(paths: Sequence[PathLike], X: Floats) -> Floats:
    """Of each path at its last size, (rows, paths). Paths that share their centres share one kernel matrix."""
    own = [path for path in paths if type(path) is KernelPath]
    if len(own) == len(paths) and all(path.centres is own[0].centres and path.gamma is own[0].gamma for path in own):
        weights, biases = np.column_stack([path.weights[:, -1] for path in own]), [path.biases[-1] for path in own]
        return KernelPath(own[0].centres, weights, np.array(biases), own[0].gamma).decisions(X)
    return np.column_stack([path.decisions(X)[:, -1] for path in paths])


def _fit_line(
    method: Method, X: Floats, y: np.ndarray, request: Request, log2_Cs: Sequence[float]
) -> Sequence[PathLike]:
    if method.fit_each_C:
        return method.fit_each_C(X, y, request, 2.0 ** np.array(log2_Cs))
    if "log2_C" not in method.parameters:
        return [method.fit(X, y, request)]
    return [method.fit(X, y, replace(request, parameters={**request.parameters, "log2_C": value})) for value in log2_Cs]
