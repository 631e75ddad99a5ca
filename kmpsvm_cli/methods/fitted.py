"""A method fitted to some rows as one whole model, whatever the problem, and what it then says about other rows."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..core.arrays import Floats, Indices
from ..core.path import KernelPath, ModelPath, decisions_of_each
from ..core.problem import Chain, OneVsRest, Problem, Regression
from ..evaluation.holdout import Holdout
from ..evaluation.metrics import Outcome
from .method import Method, Request
from .scikit_learn import EstimatorPath

UNUSABLE = "the method must give one finite model for each size"
WORST_MARGIN = -1000.0  # for a class that training lacked
Sizes = tuple[int, ...]


@dataclass(frozen=True)
class EncodedRows:
    """Encoded rows with their labels."""

    X: Floats
    labels: np.ndarray
    holdout: Holdout

    def take(self, rows: Indices) -> "EncodedRows":
        return EncodedRows(self.X[rows], self.labels[rows], self.holdout.take(rows))


def problem_of(labels: np.ndarray, numeric: bool, scale: str) -> Problem:
    """How a method with one output takes these labels. A numeric target is scaled whenever the features are."""
    if not numeric:
        return Chain.largest_first(labels)
    return Regression() if scale == "none" else Regression(labels.mean(), labels.std() or 1.0)


def divided(sizes: Sizes, n_nodes: int) -> list[Sizes]:
    """Each node's part of each size. The first nodes, which see most rows, get what is left over."""
    return [tuple((size + n_nodes - 1 - node) // n_nodes for size in sizes) for node in range(n_nodes)]


@dataclass(frozen=True)
class Node:
    """One output of a chain, or all the outputs of a model that needs no chain."""

    rows: Indices  # of the training rows, those that it saw
    sizes: Sizes  # its part of each of the whole model's sizes; empty for a method that has no size
    paths: Sequence[ModelPath]  # one for each C, over the distinct sizes above 0; none if there are no such
    constant: float  # its output where it has no vectors

    def by_size(self, values: np.ndarray, axis: int, where_empty: float) -> np.ndarray:
        """From a value for each of a path's models to one for each of `sizes`."""
        distinct, places = np.unique(self.sizes or (1,), return_inverse=True)
        if values.ndim <= axis or values.shape[axis] != np.count_nonzero(distinct):
            raise ArithmeticError(UNUSABLE)
        if not distinct[0]:
            values = np.insert(values, 0, where_empty, axis)
        return values if len(distinct) == len(places) else values.take(places, axis)


@dataclass(frozen=True)
class FittedMethod:
    """Its models are those of each size at the first C, then those at the next C, and so on."""

    problem: Problem | None  # None where the one node gives a score for each of `classes`
    classes: Indices | None  # those that training had; None for a numeric target
    nodes: Sequence[Node]
    n_classes: int  # of the data set

    def outputs(self, X: Floats) -> list[Floats]:
        """For each node, (rows, models), or (rows, models, classes)."""
        outputs = []
        for node in self.nodes:
            each = [node.by_size(_finite(own), 1, node.constant) for own in decisions_of_each(node.paths, X)]
            if not each:
                each = [np.full((len(X), len(node.sizes)), node.constant)] * len(self.nodes[0].paths)
            outputs.append(each[0] if len(each) == 1 else np.concatenate(each, axis=1))
        return outputs

    @property
    def n_used(self) -> np.ndarray:
        """(models,). A vector that several nodes keep counts once."""
        fitted = [node for node in self.nodes if node.paths]
        return np.concatenate([_n_used(fitted, line) for line in range(len(fitted[0].paths))])

    def outcome(self, test: EncodedRows, with_scores: bool = False, with_losses: bool = False) -> Outcome:
        paths = self.nodes[0].paths
        if isinstance(paths[0], EstimatorPath) and self.classes is not None:
            # An estimator does not always predict the class with the largest score.
            predicted = self.classes[paths[0].predictions(test.X)]
            scores = self._of_all_classes(self.outputs(test.X)[0]) if with_scores and paths[0].graded else None
            return Outcome(test.labels, predicted, scores)
        outputs = self.outputs(test.X)
        if self.classes is None:
            predicted = outputs[0].reshape(len(test.X), -1, 1)
            predicted = (self.problem or Regression()).predictions(predicted)
            return Outcome(test.labels, predicted, losses=(predicted - test.labels[:, None]) ** 2)
        if self.problem is None:
            predicted, graded = self.classes[outputs[0].argmax(axis=2)], getattr(paths[0], "graded", True)
            scores = self._of_all_classes(outputs[0]) if with_scores or with_losses else None
        else:
            joined = np.expand_dims(outputs[0], 2) if len(outputs) == 1 else np.stack(outputs, axis=2)
            predicted, graded = self.problem.predictions(joined), self.problem.graded
            wanted = (with_scores and graded) or with_losses
            scores = self._of_all_classes(self.problem.scores(joined)[..., self.classes]) if wanted else None
        losses = _squared_hinge(scores, test.labels) if with_losses and scores is not None else None
        return Outcome(test.labels, predicted, scores if with_scores and graded else None, losses=losses)

    def _of_all_classes(self, scores: Floats) -> Floats:
        widened = np.full((*scores.shape[:2], self.n_classes), -np.inf)
        widened[..., self.classes] = scores
        return widened


def fit_model(
    method: Method,
    training: EncodedRows,
    request: Request,
    scale: str = "none",
    node_sizes: Sequence[Sizes] | None = None,
    log2_Cs: Sequence[float] | None = None,
) -> FittedMethod:
    """`request.sizes` are the whole model's, which a chain divides among its nodes unless `node_sizes` does.

    With `log2_Cs`, it is fitted at each of those in place of the request's own C.
    """
    labels, every_row = training.labels, np.arange(len(training.labels))
    classes = None if request.numeric else np.unique(labels)
    n_classes = 0 if classes is None else max(len(request.class_names), classes.max() + 1)
    problem: Problem | None = None
    if method.multiclass and classes is None:
        parts = [(every_row, labels)]
    elif classes is not None and method.multiclass:
        parts = [(every_row, np.searchsorted(classes, labels))]
        names = request.class_names
        request = replace(request, class_names=tuple(names[label] for label in classes) if names else ())
    elif classes is not None and request.shares_vectors and len(classes) > 2:
        parts = [OneVsRest(len(classes)).joint_part(np.searchsorted(classes, labels))]
    else:
        problem = problem_of(labels, request.numeric, scale)
        parts = problem.parts(labels)
    nodes = []
    # Training may lack a class, and so a node.
    for (rows, targets), sizes in zip(parts, node_sizes or divided(request.sizes, len(parts)), strict=False):
        own = training.take(rows)
        asked = replace(request, sizes=tuple(sorted(set(sizes) - {0})), holdout=own.holdout)
        paths = _paths(method, own.X, targets, asked, log2_Cs) if asked.sizes or not sizes else []
        nodes.append(Node(rows, sizes, paths, float(np.mean(targets))))
    return FittedMethod(problem, classes, nodes, n_classes)


def _paths(
    method: Method, X: Floats, y: np.ndarray, request: Request, log2_Cs: Sequence[float] | None
) -> Sequence[ModelPath]:
    if not log2_Cs:
        return [method.fit(X, y, request)]
    if method.fit_each_C:
        return method.fit_each_C(X, y, request, 2.0 ** np.array(log2_Cs))
    # Copies, since a user's method may change what it is given.
    requests = (replace(request, parameters={**request.parameters, "log2_C": value}) for value in log2_Cs)
    return [method.fit(X.copy(), y.copy(), each) for each in requests]


def _n_used(nodes: Sequence[Node], line: int) -> np.ndarray:
    paths = [node.paths[line] for node in nodes]
    own = [path for path in paths if isinstance(path, KernelPath)]
    if len(nodes) == 1 or len(own) < len(paths):
        return sum(node.by_size(np.asarray(path.n_used), 0, 0) for node, path in zip(nodes, paths, strict=True))  # type: ignore[return-value]
    kept = np.vstack([node.by_size(path.kept, 1, False) for node, path in zip(nodes, own, strict=True)])
    vectors = np.unique(np.vstack([path.centres for path in own]), axis=0, return_inverse=True)[1]
    return np.array([len(np.unique(vectors[column])) for column in kept.T])


def _finite(values: Floats) -> Floats:
    if not np.isfinite(values).all():
        raise ArithmeticError(UNUSABLE)
    return values


def _squared_hinge(scores: Floats, labels: Indices) -> Floats:
    """Of half the true class's lead over the best other, which for two classes is the label times the output."""
    is_true = (labels[:, None] == np.arange(scores.shape[2]))[:, None]
    lead = np.where(is_true, scores, -np.inf).max(axis=2) - np.where(is_true, -np.inf, scores).max(axis=2)
    return np.maximum(1 - np.maximum(lead / 2, WORST_MARGIN), 0) ** 2


def node_outcome(outputs: Floats, targets: Floats, request: Request, units: Regression) -> Outcome:
    """Outputs (rows, models) against one node's targets: as two classes, or in the units of a numeric target."""
    outputs = _finite(outputs)[..., None]
    if request.numeric:
        return Outcome(units.predictions(targets[:, None]), units.predictions(outputs))
    return Outcome((targets > 0).astype(np.intp), OneVsRest(2).predictions(outputs), OneVsRest(2).scores(outputs))
