"""The units of work that fit a method's final models, each to one realisation."""

import hashlib
import json
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, ClassVar

import numpy as np

from ..core.arrays import Floats, Indices
from ..core.kernels import kernel_name
from ..core.path import KernelPath, Stop
from ..datasets.dataset import Dataset
from ..evaluation.cross_validation import cross_validate
from ..evaluation.metrics import METRICS, Outcome
from ..methods.compact import fit_compact_to_arrays, fit_compact_to_rows
from ..methods.fields import Parameters, described
from ..methods.fitted import EncodedRows, FittedChain, FittedMethod, Node, Sizes, fit_model
from ..methods.grid_scores import tuning_scores
from ..methods.method import Method, Request
from ..methods.plugins import Plugin
from ..solvers.candidates import candidate_rows
from .row_scores import MOST_SCORES, Result, packed
from .splits import Encoded, Realization

TASK_VERSION = 3  # Raise it when splitting, encoding or scoring changes.


@dataclass(frozen=True)
class Task:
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
        if method.fit is fit_compact_to_arrays:
            seed = self.realization.fit_seed
            return [fit_compact_to_rows(dataset, training, span.sizes, seed) for span in self.spans]
        requests = (self.request(method, dataset, span.parameters, span.sizes) for span in self.spans)
        return [
            fit_model(method, training, request, self.realization.scale, span.node_sizes)
            for span, request in zip(self.spans, requests, strict=True)
        ]

    def outcome(self, fits: Sequence[FittedMethod], test: EncodedRows) -> Outcome:
        with_scores = any(METRICS[name].needs_scores for name in self.metrics)
        outcomes = [fit.outcome(test, with_scores) for fit in fits]
        return outcomes[0] if len(outcomes) == 1 else Outcome.of_more_models(outcomes)


@dataclass(frozen=True)
class SizeTask(SweepTask):
    """Chooses a position along the sweep by cross-validation on the training rows alone."""

    stage = "size"
    folds: int

    def compute(self, method: Method, dataset: Dataset) -> Result:
        def answer(fold: Encoded, _: Indices) -> Outcome:
            return self.outcome(self.fits(method, dataset, fold.training), fold.test)

        if not (folds := self.realization.encoded_folds(dataset, self.folds, None)):
            return {"position": np.array(0)}
        scores = tuning_scores(self.metrics[0], cross_validate(answer, folds).outcome).mean(axis=0)
        return {"position": np.array(METRICS[self.metrics[0]].best(scores))}


@dataclass(frozen=True)
class FitTask(SweepTask):
    """Fits a model of every size, and scores them on the test rows."""

    stage = "sweep"
    pooled: tuple[str, ...] = ()  # the metrics that are taken over several realisations' test rows together
    pairs: bool = False  # score every pair of a two-node chain's sizes
    regions: tuple[int, ...] = ()  # positions along the sweep of the models to keep for drawing

    def compute(self, method: Method, dataset: Dataset) -> Result:
        training, test, names = self.realization.encoded(dataset)
        start = time.thread_time()
        fits = self.fits(method, dataset, training)
        result = {"fit_seconds": np.array(time.thread_time() - start)}
        outcome = self.outcome(fits, test)
        result |= scored(outcome, self.metrics, self.pooled) | _extent(fits, training)
        if self.pooled:
            result["predicted"] = outcome.predicted
            result |= {} if outcome.scores is None else {"scores": outcome.scores}
        if self.pairs and all(len(fit.nodes) == 2 for fit in fits):
            result |= self._pairs(fits, test)
        paths = [path for node in fits[0].nodes for path in node.paths if isinstance(path, KernelPath)]
        if method.linear and paths:
            result["features"] = np.array(names)[np.vstack([path.centres for path in paths]).any(axis=0)]
            result["n_used"] = np.array([len(result["features"])])
        if self.regions and paths:
            result |= self._drawn_models(fits)
        return result

    def _pairs(self, fits: Sequence[FittedMethod], test: EncodedRows) -> Result:
        """The second node's size changes fastest."""
        top, bottom = map(np.hstack, zip(*(fit.outputs(test.X) for fit in fits), strict=True))
        assert isinstance(fits[0], FittedChain)
        problem = fits[0].problem
        values: dict[str, list[Floats]] = {name: [] for name in self.metrics}
        row_scores = []
        for column in top.T:
            outputs = np.stack(np.broadcast_arrays(column[:, None], bottom), axis=2)
            outcome = Outcome(test.labels, problem.predictions(outputs))
            for name in self.metrics:
                is_pooled = name in self.pooled
                values[name].append(np.full(bottom.shape[1], np.nan) if is_pooled else METRICS[name].values(outcome))
            if top.size * bottom.shape[1] <= MOST_SCORES:
                row_scores.append(row_scores_of(outcome, self.metrics[0]))
        result = {f"pair_{name}": np.concatenate(parts) for name, parts in values.items()}
        return result | (packed("pair_rows", np.hstack(row_scores)) if row_scores else {})

    def _drawn_models(self, fits: Sequence[FittedMethod]) -> Result:
        """A row for each vector: the model's position, its gamma and its bias, and the vector and its weight."""
        models = [(fit.nodes[0].paths[0], column) for fit in fits for column in range(max(1, len(fit.nodes[0].sizes)))]
        rows = []
        for position in self.regions:
            path, column = models[position]
            kernel = path.models[0].kernel
            if not isinstance(path, KernelPath) or kernel_name(kernel) not in ("gaussian", self.options.get("kernel")):
                return {}  # The figure could not tell which kernel to draw.
            whole = [position, getattr(kernel, "gamma", np.nan), path.biases[column]]
            rows += [[*whole, *path.centres[j], path.weights[j, column]] for j in np.flatnonzero(path.kept[:, column])]
        return {"drawn": np.array(rows).reshape(-1, 6)}


def row_scores_of(outcome: Outcome, metric: str) -> np.ndarray:
    """Accuracy's stay booleans, which take an eighth of the memory."""
    return outcome.hits if metric == "accuracy" else METRICS[metric].row_scores(outcome)


def scored(outcome: Outcome, metrics: Sequence[str], left_out: Sequence[str] = ()) -> Result:
    """Each metric's values, and the first one's row scores."""
    result = {name: METRICS[name].values(outcome) for name in metrics[1:] if name not in left_out}
    if metrics[0] in left_out:
        return result
    row_scores = row_scores_of(outcome, metrics[0])
    return result | {metrics[0]: row_scores.mean(axis=0)} | packed("rows", row_scores)


def _extent(fits: Sequence[FittedMethod], training: EncodedRows) -> Result:
    """How large the models are, and where and why the paths of the largest ended."""
    nodes = [node for node in fits[-1].nodes if node.paths]
    stops = [node.paths[0].stop for node in nodes]
    early = [stop for stop in stops if stop not in (Stop.SIZE, Stop.CONVERGED)]
    n_used = np.concatenate([fit.n_used for fit in fits])
    length = sum(_length(node, training.X[node.rows]) for node in nodes) if nodes[0].sizes else n_used[-1]
    return {
        "n_used": n_used,
        "stop": np.array(str((early or stops)[0])),
        "length": np.array(length),
    }


def _length(node: Node, X: Floats) -> float:
    """The size past which the path's model stays the same."""
    path = node.paths[0]
    if path.stop == Stop.ROWS:
        return len(candidate_rows(X))
    return node.sizes[-1] if path.stop == Stop.SIZE else path.n_used[-1]
