"""One division of a data set into training and test rows."""

import hashlib
import json
import threading
import time
from copy import deepcopy
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from ..core.arrays import Floats
from ..core.encoding import Encoding
from ..core.kernels import kernel_name
from ..core.path import KernelPath, Stop
from ..core.problem import Regression
from ..datasets.dataset import Dataset
from ..evaluation.holdout import Holdout, proportional_order
from ..evaluation.metrics import METRICS, Outcome
from ..methods.cross_validation import cross_validate, scaled_folds
from ..methods.fields import described
from ..methods.fitted import Fitted, Rows, outcome_of_outputs, parts_of, problem_of
from ..methods.method import Method, PathLike, Request
from ..methods.plugins import Plugin
from ..methods.tuners import node_outcome
from ..solvers.candidates import candidate_rows
from .row_scores import MOST_SCORES, Result, packed
from .splits import Splitter

# Encoding a small set takes as long as fitting it, so each thread keeps its latest realisation for the next task.
_RECENT = threading.local()
MOST_KEPT_CELLS = 10**6


@dataclass(frozen=True)
class Realization:
    digest: str  # of the data set
    scale: str
    splitter: Splitter
    number: int

    @property
    def seed(self) -> int:
        return int(np.random.SeedSequence([self.splitter.seed, self.number, 1]).generate_state(1)[0])

    def arrays(self, dataset: Dataset, *, with_test: bool) -> tuple[list[Rows], list[str]]:
        """The training and the test rows, and the features' names. Only training rows teach."""
        if dataset.features.size > MOST_KEPT_CELLS:
            return self._encoded(dataset, with_test)
        recent = getattr(_RECENT, "arrays", None)
        if recent is None or recent[0] != self:
            recent = _RECENT.arrays = self, *self._encoded(dataset, with_test=True)
        # Copies, since a user's method may change what it is given.
        return deepcopy(recent[1] if with_test else recent[1][:1]), recent[2]

    def _encoded(self, dataset: Dataset, with_test: bool) -> tuple[list[Rows], list[str]]:
        training, test = self.splitter.rows(dataset, self.number)
        parts = [training, test] if with_test else [training]
        encoding, holdout = (
            Encoding.learn(dataset.features.iloc[training], self.scale),
            Holdout.of_rows(len(dataset.labels)),
        )
        if dataset.groups is not None:
            holdout = Holdout("groups", dataset.groups, "")
        encoded = [
            Rows(encoding.apply(dataset.features.iloc[rows]), dataset.labels[rows], holdout.take(rows))
            for rows in parts
        ]
        return encoded, encoding.feature_names


TASK_VERSION = 2  # Raise it when splitting, encoding or scoring changes.


@dataclass(frozen=True)
class Task:
    realization: Realization
    method: str
    version: str
    options: dict[str, Any]
    parameters: dict[str, Any]
    metrics: tuple[str, ...]  # the first leads
    plugin: Plugin | None = field(kw_only=True)  # a user's code, which `version` names

    @cached_property
    def key(self) -> str:
        """A hash of everything that the result depends on."""
        description = [TASK_VERSION, type(self).__name__, vars(self) | {"plugin": None}]
        return hashlib.sha256(json.dumps(description, sort_keys=True, default=vars).encode()).hexdigest()[:32]

    def __str__(self) -> str:
        return f"{self.method}, realisation {self.realization.number}, {described(self.parameters)}".removesuffix(", ")

    def request(self, sizes: tuple[int, ...] = ()) -> Request:
        numeric = METRICS[self.metrics[0]].numeric
        return Request(sizes, self.parameters, self.options, self.realization.seed, numeric, metric=self.metrics[0])

    def compute(self, method: Method, dataset: Dataset) -> Result:
        raise NotImplementedError


def _usable_scores(metric: str, outcome: Outcome) -> Floats:
    """Row scores by the metric, or by accuracy where the method cannot give it, so that it can still be tuned."""
    scores = METRICS[metric].row_scores(outcome)
    return (
        METRICS["accuracy"].row_scores(outcome) if METRICS[metric].needs_scores and outcome.scores is None else scores
    )


@dataclass(frozen=True)
class GridTask(Task):
    """Scores one line of the grid on training rows. A chain's score is its nodes' mean, weighted by their rows."""

    criterion: str
    log2_Cs: tuple[float, ...]
    sizes: tuple[int, ...]
    rows: int | None
    folds: int  # 0 for a closed form

    def compute(self, method: Method, dataset: Dataset) -> Result:
        request, scale = self.request(self.sizes), self.realization.scale
        (training,), _ = self.realization.arrays(dataset, with_test=False)
        sample = self._sample(training.labels, request.numeric)
        training = training.take(sample)
        problem = problem_of(training.labels, request.numeric, scale)
        units = problem if isinstance(problem, Regression) else Regression()
        places, scores, losses, weights = [], [], [], []
        for rows, targets in parts_of(method, problem, training.labels):
            own = training.take(rows)
            if self.folds:
                found = cross_validate(
                    method, Rows(own.X, targets, own.holdout), request, self.log2_Cs, self.folds, scale, units
                )
            else:
                tuner = next(tuner for tuner in method.tuners if tuner.criterion == self.criterion)
                outputs, loss = tuner.left_out(own.X, targets, request, 2.0 ** np.array(self.log2_Cs))
                found = np.arange(len(rows)), node_outcome(outputs, targets, request, units), loss
            if found:
                held_out, outcome, loss = found
                places.append(sample[rows[held_out]])
                scores.append(_usable_scores(request.metric, outcome))
                losses.append(loss)
                weights.append(len(rows))
        if not places:  # Nothing could be held out, so all cells tie.
            return {"score": np.zeros(len(self.log2_Cs)), "loss": np.zeros(len(self.log2_Cs))}
        return {
            "score": np.average([each.mean(axis=0) for each in scores], axis=0, weights=weights),
            "loss": np.average(losses, axis=0, weights=weights),
            "places": np.concatenate(places).astype(np.int32),  # among the training rows
        } | packed("rows", np.vstack(scores))

    def _sample(self, labels: np.ndarray, numeric: bool) -> np.ndarray:
        if not self.rows:
            return np.arange(len(labels))
        shuffled = np.random.default_rng(self.realization.seed).permutation(len(labels))
        if not numeric:
            shuffled = shuffled[proportional_order(labels[shuffled])]
        return np.sort(shuffled[: self.rows])


@dataclass(frozen=True)
class SizeTask(Task):
    """Chooses a position along the path by cross-validation on the training rows alone."""

    node_sizes: tuple[tuple[int, ...], ...]
    folds: int

    def compute(self, method: Method, dataset: Dataset) -> Result:
        request, scale = self.request(), self.realization.scale
        metric = METRICS[request.metric]
        (training,), _ = self.realization.arrays(dataset, with_test=False)
        totals = np.zeros(len(self.node_sizes[0]))
        for fitted_rows, held_out, _ in scaled_folds(training, self.folds, request, scale):
            outcome = Fitted(method, fitted_rows, request, self.node_sizes, scale).outcome(
                held_out, metric.needs_scores
            )
            totals += np.nan_to_num(_usable_scores(request.metric, outcome)).sum(axis=0)
        return {"position": np.array(metric.best(totals))}


@dataclass(frozen=True)
class FitTask(Task):
    """Fits one path for each node, and scores every size on the test rows."""

    node_sizes: tuple[tuple[int, ...], ...]
    pairs: bool = False  # score every pair of a two-node chain's sizes
    regions: tuple[int, ...] = ()  # positions along the path of the models to keep for drawing

    def compute(self, method: Method, dataset: Dataset) -> Result:
        (training, test), names = self.realization.arrays(dataset, with_test=True)
        start = time.thread_time()
        fitted = Fitted(method, training, self.request(), self.node_sizes, self.realization.scale)
        fit_seconds = time.thread_time() - start
        outcome = fitted.outcome(test, any(METRICS[name].needs_scores for name in self.metrics))
        row_scores = self._row_scores(outcome)
        result = {self.metrics[0]: row_scores.mean(axis=0), "fit_seconds": np.array(fit_seconds)}
        result |= {name: METRICS[name].values(outcome) for name in self.metrics[1:]}
        result |= packed("rows", row_scores) | _extent(fitted, training)
        if self.pairs and len(fitted.paths) == 2:
            result |= self._pairs(fitted, test)
        if method.linear and (weights := [path.centres for path in fitted.paths if isinstance(path, KernelPath)]):
            result["features"] = np.array(names)[np.vstack(weights).any(axis=0)]
            result["n_used"] = np.array([len(result["features"])])
        if self.regions and isinstance(path := fitted.paths[0], KernelPath):
            result |= self._drawn_models(path)
        return result

    def _row_scores(self, outcome: Outcome) -> np.ndarray:
        """Accuracy's stay booleans, which take an eighth of the memory."""
        return outcome.hits if self.metrics[0] == "accuracy" else METRICS[self.metrics[0]].row_scores(outcome)

    def _pairs(self, fitted: Fitted, test: Rows) -> Result:
        """The second node's size changes fastest."""
        top, bottom = (path.decisions(test.X) for path in fitted.paths)
        values: dict[str, list[Floats]] = {name: [] for name in self.metrics}
        row_scores = []
        for column in top.T:
            outputs = np.stack(np.broadcast_arrays(column[:, None], bottom), axis=2)
            outcome = outcome_of_outputs(fitted.problem, outputs, test.labels, with_scores=False)
            for name in self.metrics:
                values[name].append(METRICS[name].values(outcome))
            if top.size * bottom.shape[1] <= MOST_SCORES:
                row_scores.append(self._row_scores(outcome))
        result = {f"pair_{name}": np.concatenate(parts) for name, parts in values.items()}
        return result | (packed("pair_rows", np.hstack(row_scores)) if row_scores else {})

    def _drawn_models(self, path: KernelPath) -> Result:
        kernel, kept = path.models[0].kernel, list(self.regions)
        if kernel_name(kernel) not in ("gaussian", self.options.get("kernel")):
            return {}  # The figure could not tell which kernel to draw.
        gamma = np.array(getattr(kernel, "gamma", np.nan))
        return {"centres": path.centres, "weights": path.weights[:, kept], "biases": path.biases[kept], "gamma": gamma}


def _extent(fitted: Fitted, training: Rows) -> Result:
    """How large the models are, and where and why the paths ended."""
    early = [path.stop for path in fitted.paths if path.stop not in (Stop.SIZE, Stop.CONVERGED)]
    nodes = zip(fitted.paths, fitted.parts, fitted.node_sizes, strict=True)
    return {
        "n_used": np.sum([path.n_used for path in fitted.paths], axis=0),
        "stop": np.array(str(early[0] if early else fitted.paths[0].stop)),
        "length": np.array(sum(_length(path, training.X[rows], sizes) for path, (rows, _), sizes in nodes)),
    }


def _length(path: PathLike, X: Floats, sizes: tuple[int, ...]) -> float:
    """The size past which the path's model stays the same."""
    if path.stop == Stop.ROWS:
        return len(candidate_rows(X))
    return sizes[-1] if sizes and path.stop == Stop.SIZE else path.n_used[-1]
