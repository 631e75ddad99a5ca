"""The units of work that fit a method's final models, each to one realisation."""

import hashlib
import json
import time
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, ClassVar

import numpy as np

from ..core.arrays import Floats, Indices
from ..core.kernels import kernel_name
from ..core.path import KernelPath, Stop
from ..datasets.dataset import Dataset
from ..evaluation.cross_validation import cross_validate
from ..evaluation.metrics import METRICS, Outcome
from ..methods.fields import Parameters, described
from ..methods.fitted import EncodedRows, FittedChain, FittedMethod, Node, Sizes, fit_model
from ..methods.grid_scores import tuning_scores
from ..methods.method import Method, Request
from ..methods.plugins import Plugin
from ..solvers.candidates import candidate_rows
from .row_scores import MOST_SCORES, RowScores
from .splits import Encoded, Realization
from .task_results import FitResult, ModelScores, Result, SizeResult, row_scores_of

TASK_VERSION = 3  # Raise it when splitting, encoding or scoring changes.


@dataclass(frozen=True)
class Task:
    """One piece of work for a worker. It names its data by a digest, so that it is small enough to send."""

    stage: ClassVar[str]
    realization: Realization
    method: str
    version: str
    options: dict[str, Any]
    metrics: tuple[str, ...]  # the first leads
    plugin: Plugin | None = field(kw_only=True)  # a user's code, which `version` names

    @cached_property
    def key(self) -> str:
        """A hash of everything that the result depends on."""
        description = [TASK_VERSION, type(self).__name__, vars(self) | {"plugin": None}]
        return hashlib.sha256(json.dumps(description, sort_keys=True, default=vars).encode()).hexdigest()[:32]

    @property
    def parameters(self) -> Parameters:
        """The values that all of its fits have in common."""
        raise NotImplementedError

    def __str__(self) -> str:
        return f"{self.method}, realisation {self.realization.number}, {described(self.parameters)}".removesuffix(", ")

    def request(self, method: Method, dataset: Dataset, parameters: Parameters, sizes: Sizes) -> Request:
        options = self.options | {key: value for key, value in parameters.items() if method.has_option(key)}
        seed, numeric = self.realization.seed, not dataset.classes
        return Request(sizes, parameters, options, seed, numeric, metric=self.metrics[0], class_names=dataset.classes)

    def compute(self, method: Method, dataset: Dataset) -> Result:
        raise NotImplementedError


@dataclass(frozen=True)
class SizeSpan:
    """Neighbouring sizes that have the same parameters, and so come from one path."""

    parameters: Parameters
    sizes: Sizes  # empty for a method that has no size
    node_sizes: tuple[Sizes, ...] | None = None  # where the config gives each node of a chain its own


@dataclass(frozen=True)
class SweepTask(Task):
    spans: tuple[SizeSpan, ...]

    @property
    def parameters(self) -> Parameters:
        first = self.spans[0].parameters
        return {key: value for key, value in first.items() if all(span.parameters[key] == value for span in self.spans)}

    def fits(self, method: Method, dataset: Dataset, training: EncodedRows) -> list[FittedMethod]:
        """Fit the method to these rows, once for each span of sizes."""
        if method.fit_to_rows:
            return [method.fit_to_rows(dataset, training, span.sizes, self.realization.fit_seed) for span in self.spans]
        fits: list[FittedMethod] = []
        for span in self.spans:
            request = self.request(method, dataset, span.parameters, span.sizes)
            fits.append(fit_model(method, training, request, self.realization.scale, span.node_sizes))
        return fits

    def outcome(self, fits: Sequence[FittedMethod], test: EncodedRows) -> Outcome:
        with_scores = any(METRICS[name].needs_scores for name in self.metrics)
        outcomes = [fit.outcome(test, with_scores) for fit in fits]
        return outcomes[0] if len(outcomes) == 1 else Outcome.of_more_models(outcomes)


@dataclass(frozen=True)
class SizeTask(SweepTask):
    """Chooses a position along the sweep by cross-validation on the training rows alone."""

    stage = "size"
    folds: int

    def compute(self, method: Method, dataset: Dataset) -> SizeResult:
        def answer(fold: Encoded, _: Indices) -> Outcome:
            return self.outcome(self.fits(method, dataset, fold.training), fold.test)

        folds = self.realization.encoded_folds(dataset, self.folds, None)
        if not folds:
            return SizeResult(0)
        metric = self.metrics[0]
        scores = tuning_scores(metric, cross_validate(answer, folds).outcome).mean(axis=0)
        return SizeResult(int(METRICS[metric].best(scores)))


@dataclass(frozen=True)
class FitTask(SweepTask):
    """Fits a model of every size, and scores them on the test rows."""

    stage = "sweep"
    pooled: tuple[str, ...] = ()  # the metrics that are taken over several realisations' test rows together
    pairs: bool = False  # score every pair of a two-node chain's sizes
    regions: tuple[int, ...] = ()  # positions along the sweep of the models to keep for drawing

    def compute(self, method: Method, dataset: Dataset) -> FitResult:
        training, test, feature_names = self.realization.encoded(dataset)
        start = time.thread_time()
        fits = self.fits(method, dataset, training)
        fit_seconds = time.thread_time() - start

        outcome = self.outcome(fits, test)
        result = FitResult(
            scores=ModelScores.of(outcome, self.metrics, left_out=self.pooled),
            n_used=np.concatenate([fit.n_used for fit in fits]),
            stop=str(_stop(fits[-1])),
            length=_length(fits[-1], training.X),
            fit_seconds=fit_seconds,
        )
        if self.pooled:
            result = replace(result, predicted=outcome.predicted, class_scores=outcome.scores)
        if self.pairs and all(len(fit.nodes) == 2 for fit in fits):
            result = replace(result, pair_scores=self._pair_scores(fits, test))
        paths = [path for node in fits[0].nodes for path in node.paths if isinstance(path, KernelPath)]
        if method.linear and paths:
            is_used = np.vstack([path.centres for path in paths]).any(axis=0)
            features = tuple(feature_names[position] for position in np.flatnonzero(is_used))
            result = replace(result, features=features, n_used=np.array([len(features)]))
        if self.regions and paths:
            result = replace(result, drawn=self._drawn_models(fits))
        return result

    def _pair_scores(self, fits: Sequence[FittedMethod], test: EncodedRows) -> ModelScores:
        """Score a chain of two nodes at every pair of their sizes. The second node's size changes fastest."""
        first_node, second_node = map(np.hstack, zip(*(fit.outputs(test.X) for fit in fits), strict=True))
        assert isinstance(fits[0], FittedChain)
        problem, n_second_sizes = fits[0].problem, second_node.shape[1]
        keeps_rows = first_node.size * n_second_sizes <= MOST_SCORES
        parts: dict[str, list[Floats]] = {name: [] for name in self.metrics}
        row_scores = []
        for at_one_size in first_node.T:
            outputs = np.stack(np.broadcast_arrays(at_one_size[:, None], second_node), axis=2)
            outcome = Outcome(test.labels, problem.predictions(outputs))
            for name in self.metrics:
                is_pooled = name in self.pooled
                parts[name].append(np.full(n_second_sizes, np.nan) if is_pooled else METRICS[name].values(outcome))
            if keeps_rows:
                row_scores.append(row_scores_of(outcome, self.metrics[0]))
        values = {name: np.concatenate(parts[name]) for name in self.metrics}
        return ModelScores(values, RowScores.pack(np.hstack(row_scores)) if row_scores else None)

    def _drawn_models(self, fits: Sequence[FittedMethod]) -> Floats | None:
        """Return a row for each vector: its model's position, gamma and bias, then its features and weight."""
        models = [(fit.nodes[0].paths[0], column) for fit in fits for column in range(max(1, len(fit.nodes[0].sizes)))]
        rows = []
        for position in self.regions:
            path, column = models[position]
            kernel = path.models[0].kernel
            if not isinstance(path, KernelPath) or kernel_name(kernel) not in ("gaussian", self.options.get("kernel")):
                return None  # The figure could not tell which kernel to draw.
            of_model = [position, getattr(kernel, "gamma", np.nan), path.biases[column]]
            for vector in np.flatnonzero(path.kept[:, column]):
                rows.append([*of_model, *path.centres[vector], path.weights[vector, column]])
        return np.array(rows).reshape(-1, 6)


def _stop(fit: FittedMethod) -> str:
    """Return why a model's paths ended. If any node's ended early, its reason is the one given."""
    stops = [node.paths[0].stop for node in fit.nodes if node.paths]
    early = [stop for stop in stops if stop not in (Stop.SIZE, Stop.CONVERGED)]
    return (early or stops)[0]


def _length(fit: FittedMethod, X: Floats) -> float:
    """Return the size past which the model stays the same, added up over its nodes."""
    nodes = [node for node in fit.nodes if node.paths]
    if not nodes[0].sizes:
        return float(fit.n_used[-1])
    return float(sum(_node_length(node, X[node.rows]) for node in nodes))


def _node_length(node: Node, X: Floats) -> float:
    path = node.paths[0]
    if path.stop == Stop.ROWS:
        return len(candidate_rows(X))
    return node.sizes[-1] if path.stop == Stop.SIZE else path.n_used[-1]
