"""A method fitted to some rows, whatever the problem, and what it then says about others."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..core.arrays import Floats, Indices
from ..core.problem import Chain, Problem, Regression
from ..evaluation.holdout import Holdout
from ..evaluation.metrics import Outcome
from .method import Method, PathLike, Request
from .scikit_learn import EstimatorPath

UNUSABLE = "the method must give one finite model for each size"


@dataclass(frozen=True)
class Rows:
    """Encoded rows with their labels."""

    X: Floats
    labels: np.ndarray
    holdout: Holdout

    def take(self, rows: Indices) -> "Rows":
        return Rows(self.X[rows], self.labels[rows], self.holdout.take(rows))


def problem_of(labels: np.ndarray, numeric: bool, scale: str) -> Problem:
    """How a method with one output takes these labels. A numeric target is scaled whenever the features are."""
    if not numeric:
        return Chain.largest_first(labels)
    return Regression() if scale == "none" else Regression(labels.mean(), labels.std() or 1.0)


def parts_of(method: Method, problem: Problem, labels: np.ndarray) -> list[tuple[Indices, np.ndarray]]:
    """The rows and targets of each fit."""
    if not method.multiclass:
        return list(problem.parts(labels))
    return [(np.arange(len(labels)), labels if problem.numeric else np.unique(labels, return_inverse=True)[1])]


def outcome_of_outputs(problem: Problem, outputs: Floats, truth: np.ndarray, with_scores: bool) -> Outcome:
    """From outputs of the shape (rows, models, nodes)."""
    outputs = _finite(outputs)
    scores = problem.scores(outputs) if with_scores and problem.graded else None
    return Outcome(truth, problem.predictions(outputs), scores)


def outcome_of_path(
    path: PathLike, X: Floats, truth: np.ndarray, classes: Indices | None, with_scores: bool
) -> Outcome:
    """For a method that takes all classes at once. It numbers `classes` from 0; they are None for a numeric target."""
    if classes is None:
        return Outcome(truth, _finite(path.decisions(X)).reshape(len(X), -1))
    wants_scores = with_scores and getattr(path, "graded", True)  # A user's own path need not say.
    if isinstance(path, EstimatorPath):
        predicted = path.predictions(X)
        scores = _finite(path.decisions(X)) if wants_scores else None
    else:
        scores = _finite(path.decisions(X))
        predicted = scores.argmax(axis=2)
    if scores is None or not wants_scores:
        return Outcome(truth, classes[predicted])
    all_scores = np.zeros((*predicted.shape, 1 + max(classes.max(), truth.max())))  # Training may have lacked a class.
    all_scores[:, :, classes] = scores
    return Outcome(truth, classes[predicted], all_scores)


def _finite(values: Floats) -> Floats:
    if not np.isfinite(values).all():
        raise ArithmeticError(UNUSABLE)
    return values


class Fitted:
    """A path for each node of the chain, or the one path of a method that needs no chain."""

    def __init__(
        self, method: Method, training: Rows, request: Request, node_sizes: Sequence[tuple[int, ...]], scale: str
    ) -> None:
        self.method, self.problem = method, problem_of(training.labels, request.numeric, scale)
        self.classes = None if request.numeric else np.unique(training.labels)
        self.parts = parts_of(method, self.problem, training.labels)
        self.node_sizes = node_sizes[: len(self.parts)]  # Training may lack a class, and so a node.
        self.paths: list[PathLike] = []
        for (rows, targets), sizes in zip(self.parts, self.node_sizes, strict=True):
            own = training.take(rows)
            self.paths.append(method.fit(own.X, targets, replace(request, sizes=sizes, holdout=own.holdout)))

    def outcome(self, test: Rows, with_scores: bool) -> Outcome:
        if self.method.multiclass:
            outcome = outcome_of_path(self.paths[0], test.X, test.labels, self.classes, with_scores)
        else:
            nodes = [np.asarray(path.decisions(test.X)) for path in self.paths]
            outputs = np.expand_dims(nodes[0], 2) if len(nodes) == 1 else np.stack(nodes, axis=2)
            outcome = outcome_of_outputs(self.problem, outputs, test.labels, with_scores)
        if outcome.predicted.shape != (len(test.X), max(1, len(self.node_sizes[0]))):
            raise ArithmeticError(UNUSABLE)
        return outcome
