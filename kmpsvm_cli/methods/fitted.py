"""A method fitted to some rows as one whole model, whatever the problem, and what it then says about other rows."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import cast

import numpy as np

from ..core.arrays import Floats, Indices
from ..core.equal_rows import row_patterns
from ..core.path import KernelPath, ModelPath, decisions_of_each
from ..core.problem import Chain, OneVsRest, Part, Problem, Regression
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
    rows: Indices | None = None  # their numbers in the data set, if they come from one

    def take(self, rows: Indices) -> "EncodedRows":
        in_dataset = None if self.rows is None else self.rows[rows]
        return EncodedRows(self.X[rows], self.labels[rows], self.holdout.take(rows), in_dataset)


def problem_of(labels: np.ndarray, numeric: bool, scale: str) -> Problem:
    """Return how a method with one output takes these labels."""
    return target_units(labels, scale) if numeric else Chain.largest_first(labels)


def target_units(labels: Floats, scale: str) -> Regression:
    """Return the units in which a solver sees a numeric target. It is standardised whenever the features are scaled."""
    return Regression() if scale == "none" else Regression(labels.mean(), labels.std() or 1.0)


def divided(sizes: Sizes, n_nodes: int) -> list[Sizes]:
    """Return each node's part of each size. The first nodes, which see most rows, get what is left over."""
    return [tuple((size + n_nodes - 1 - node) // n_nodes for size in sizes) for node in range(n_nodes)]


@dataclass(frozen=True)
class Node:
    """One output of a chain, or all the outputs of a model that needs no chain."""

    rows: Indices  # of the training rows, those that it saw
    sizes: Sizes  # its part of each of the whole model's sizes; empty for a method that has no size
    paths: Sequence[ModelPath]  # one for each C, over the distinct sizes above 0; none if there are no such
    constant: float  # its output where it has no vectors

    def outputs(self, X: Floats, n_Cs: int) -> Floats:
        """Return its output for each row and model, with the models of each C side by side."""
        if not self.paths:
            return np.full((len(X), n_Cs * len(self.sizes)), self.constant)
        by_C = [self.by_size(_finite(decisions), 1, self.constant) for decisions in decisions_of_each(self.paths, X)]
        return by_C[0] if len(by_C) == 1 else np.concatenate(by_C, axis=1)

    def by_size(self, values: np.ndarray, axis: int, where_empty: float) -> np.ndarray:
        """Turn a value for each of a path's models into one for each of `sizes`, which may repeat or be zero."""
        distinct, places = np.unique(self.sizes or (1,), return_inverse=True)
        if values.ndim <= axis or values.shape[axis] != np.count_nonzero(distinct):
            raise ArithmeticError(UNUSABLE)
        if not distinct[0]:
            values = np.insert(values, 0, where_empty, axis)
        return values if len(distinct) == len(places) else values.take(places, axis)


@dataclass(frozen=True)
class FittedMethod(ABC):
    """Many models at once: those of each size at the first C, then those at the next C, and so on."""

    nodes: Sequence[Node]

    def outputs(self, X: Floats) -> list[Floats]:
        """Return each node's outputs, as (rows, models), or as (rows, models, classes) if it scores every class."""
        n_Cs = len(self.nodes[0].paths)
        return [node.outputs(X, n_Cs) for node in self.nodes]

    @property
    def n_used(self) -> np.ndarray:
        """The number of vectors in each model. A vector that several nodes keep counts once."""
        fitted = [node for node in self.nodes if node.paths]
        return np.concatenate([_n_used(fitted, position) for position in range(len(fitted[0].paths))])

    @abstractmethod
    def outcome(self, test: EncodedRows, with_scores: bool = False, with_losses: bool = False) -> Outcome:
        """Return what every model predicts for these rows, beside their true labels."""


@dataclass(frozen=True)
class FittedRegressor(FittedMethod):
    problem: Regression

    def outcome(self, test: EncodedRows, with_scores: bool = False, with_losses: bool = False) -> Outcome:
        predicted = self.problem.predictions(self.outputs(test.X)[0].reshape(len(test.X), -1, 1))
        return Outcome(test.labels, predicted, losses=(predicted - test.labels[:, None]) ** 2)


@dataclass(frozen=True)
class FittedClassifier(FittedMethod):
    classes: Indices  # those that training had
    n_classes: int  # of the data set

    @property
    @abstractmethod
    def graded(self) -> bool:
        """Whether a class's score orders the rows by how likely that class is, as an AUC needs."""

    @abstractmethod
    def predict(self, outputs: list[Floats]) -> Indices:
        """Return the class that each model gives each row, as (rows, models)."""

    @abstractmethod
    def scores(self, outputs: list[Floats]) -> Floats:
        """Return a score for each of `classes`, as (rows, models, classes)."""

    def outcome(self, test: EncodedRows, with_scores: bool = False, with_losses: bool = False) -> Outcome:
        outputs = self.outputs(test.X)
        keeps_scores = with_scores and self.graded
        if not (keeps_scores or with_losses):
            return Outcome(test.labels, self.predict(outputs))
        scores = self._of_all_classes(self.scores(outputs))
        losses = _squared_hinge(scores, test.labels) if with_losses else None
        return Outcome(test.labels, self.predict(outputs), scores if keeps_scores else None, losses=losses)

    def _of_all_classes(self, scores: Floats) -> Floats:
        """Spread scores over all the classes. One that training lacked gets the lowest score there is."""
        widened = np.full((*scores.shape[:2], self.n_classes), -np.inf)
        widened[..., self.classes] = scores
        return widened


@dataclass(frozen=True)
class FittedChain(FittedClassifier):
    """A node with one output for each class but the last. Two classes are a chain of one node."""

    problem: Chain

    @property
    def graded(self) -> bool:
        return self.problem.graded

    def predict(self, outputs: list[Floats]) -> Indices:
        return self.problem.predictions(_side_by_side(outputs))

    def scores(self, outputs: list[Floats]) -> Floats:
        return self.problem.scores(_side_by_side(outputs))[..., self.classes]


class FittedScorer(FittedClassifier):
    """One node that scores every class, and the largest score wins."""

    @property
    def problem(self) -> Problem:
        return OneVsRest(self.n_classes)

    @property
    def graded(self) -> bool:
        return getattr(self.nodes[0].paths[0], "graded", True)  # A plug-in's path need not say.

    def predict(self, outputs: list[Floats]) -> Indices:
        return self.classes[outputs[0].argmax(axis=2)]

    def scores(self, outputs: list[Floats]) -> Floats:
        return outputs[0]


class FittedEstimator(FittedScorer):
    """A scikit-learn classifier, which need not have scores, nor always predict the class with the largest."""

    def outcome(self, test: EncodedRows, with_scores: bool = False, with_losses: bool = False) -> Outcome:
        predicted = self.classes[cast(EstimatorPath, self.nodes[0].paths[0]).predictions(test.X)]
        if not (with_scores and self.graded):
            return Outcome(test.labels, predicted)
        return Outcome(test.labels, predicted, self._of_all_classes(self.scores(self.outputs(test.X))))


def fit_model(
    method: Method,
    training: EncodedRows,
    request: Request,
    scale: str = "none",
    node_sizes: Sequence[Sizes] | None = None,
    log2_Cs: Sequence[float] | None = None,
) -> FittedRegressor | FittedChain | FittedScorer:
    """Fit a method to any problem.

    `request.sizes` are the whole model's, which a chain divides among its nodes unless `node_sizes` does. With
    `log2_Cs`, the method is fitted at each of those in place of the request's C.
    """
    labels = training.labels

    def fit_nodes(parts: Sequence[Part], request: Request) -> list[Node]:
        all_sizes = node_sizes or divided(request.sizes, len(parts))
        pairs = zip(parts, all_sizes, strict=False)  # Training may lack a class, and so a node.
        return [_fit_node(method, training, part, sizes, request, log2_Cs) for part, sizes in pairs]

    if request.numeric:
        units = Regression() if method.multiclass else target_units(labels, scale)
        return FittedRegressor(fit_nodes(units.parts(labels), request), units)
    classes, numbers = np.unique(labels, return_inverse=True)
    n_classes = max(len(request.class_names), classes.max() + 1)
    if method.multiclass:
        names = tuple(request.class_names[label] for label in classes) if request.class_names else ()
        nodes = fit_nodes([(np.arange(len(labels)), cast(Floats, numbers))], replace(request, class_names=names))
        kind = FittedEstimator if isinstance(nodes[0].paths[0], EstimatorPath) else FittedScorer
        return kind(nodes, classes, n_classes)
    if request.shares_vectors and len(classes) > 2:
        return FittedScorer(fit_nodes([OneVsRest(len(classes)).joint_part(numbers)], request), classes, n_classes)
    chain = Chain.largest_first(labels)
    return FittedChain(fit_nodes(chain.parts(labels), request), classes, n_classes, chain)


def _fit_node(
    method: Method, training: EncodedRows, part: Part, sizes: Sizes, request: Request, log2_Cs: Sequence[float] | None
) -> Node:
    rows, targets = part
    seen = training.take(rows)
    request = replace(request, sizes=tuple(sorted(set(sizes) - {0})), holdout=seen.holdout)
    gets_no_vector = bool(sizes) and not request.sizes
    paths = [] if gets_no_vector else _paths(method, seen.X, targets, request, log2_Cs)
    return Node(rows, sizes, paths, float(np.mean(targets)))


def _side_by_side(outputs: list[Floats]) -> Floats:
    """Return the nodes' outputs as (rows, models, nodes). Those of one node may be large, and are not copied."""
    return np.expand_dims(outputs[0], 2) if len(outputs) == 1 else np.stack(outputs, axis=2)


def _paths(
    method: Method, X: Floats, y: np.ndarray, request: Request, log2_Cs: Sequence[float] | None
) -> Sequence[ModelPath]:
    if not log2_Cs:
        return [method.fit(X, y, request)]
    if method.fit_each_C:
        return method.fit_each_C(X, y, request, 2.0 ** np.array(log2_Cs))
    # Copies, since a user's method may change what it is given.
    requests = (replace(request, parameters={**request.parameters, "log2_C": value}) for value in log2_Cs)
    return [method.fit(X.copy(), y.copy(), at_C) for at_C in requests]


def _n_used(nodes: Sequence[Node], position: int) -> np.ndarray:
    """Count the vectors at each size, for the C at this position."""
    paths = [node.paths[position] for node in nodes]
    kernel_paths = [path for path in paths if isinstance(path, KernelPath)]
    may_share_vectors = len(nodes) > 1 and len(kernel_paths) == len(paths)
    if not may_share_vectors:
        counts = [node.by_size(np.asarray(path.n_used), 0, 0) for node, path in zip(nodes, paths, strict=True)]
        return np.sum(counts, axis=0)
    kept = np.vstack([node.by_size(path.kept, 1, False) for node, path in zip(nodes, kernel_paths, strict=True)])
    vectors = row_patterns(np.vstack([path.centres for path in kernel_paths]))
    return np.array([len(np.unique(vectors[is_kept])) for is_kept in kept.T])


def _finite(values: Floats) -> Floats:
    if not np.isfinite(values).all():
        raise ArithmeticError(UNUSABLE)
    return values


def _squared_hinge(scores: Floats, labels: Indices) -> Floats:
    """Return max(0, 1 - m)², where the margin m is half the true class's lead over the best other class."""
    of_true_class = scores[np.arange(len(labels)), :, labels]
    of_best_other = np.full(of_true_class.shape, -np.inf)
    for other in range(scores.shape[2]):  # NumPy's `max` is slow along so short an axis.
        np.maximum(of_best_other, scores[..., other], out=of_best_other, where=(labels != other)[:, None])
    margins = np.maximum((of_true_class - of_best_other) / 2, WORST_MARGIN)
    return np.maximum(1 - margins, 0) ** 2


def node_outcome(outputs: Floats, targets: Floats, request: Request, units: Regression) -> Outcome:
    """Set outputs (rows, models) against one node's targets, as two classes or in the units of a numeric target."""
    outputs = _finite(outputs)[..., None]
    if request.numeric:
        return Outcome(units.predictions(targets[:, None]), units.predictions(outputs))
    return Outcome((targets > 0).astype(np.intp), OneVsRest(2).predictions(outputs), OneVsRest(2).scores(outputs))
