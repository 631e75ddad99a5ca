"""The two kinds of task. A task is a small description; running it gives a dictionary of arrays."""

import hashlib
import json
from dataclasses import asdict, dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from ...core.arrays import Floats, Indices
from ...core.columns import encode, feature_names, learn_columns
from ...core.path import KernelPath, Stop
from ...core.problem import Chain
from ...core.scaling import scaled
from ...datasets.dataset import Dataset
from ...datasets.splits import Splitter, proportional_order
from ...solvers.candidates import candidate_rows
from ..methods.method import Method, Path, Request
from ..methods.registry import find_method
from ..methods.tuners import tuners_of

TASK_VERSION = 1  # Raise it when splitting, encoding or scoring changes.
Result = dict[str, np.ndarray]


@dataclass(frozen=True)
class Realization:
    """One division of a data set into training and test rows."""

    digest: str
    scale: str
    splitter: Splitter
    number: int

    @property
    def seed(self) -> int:
        return int(np.random.SeedSequence([self.splitter.seed, self.number, 1]).generate_state(1)[0])

    def arrays(self, dataset: Dataset, *, with_test: bool) -> tuple[list[tuple[Floats, Indices]], list[str]]:
        """(X, labels) of the training and the test rows, and the features' names. Only training rows teach."""
        parts = self.splitter.rows(dataset, self.number)[: 1 + with_test]
        columns = learn_columns(dataset.features.iloc[parts[0]])
        matrices = scaled(self.scale, *(encode(dataset.features.iloc[rows], columns) for rows in parts))
        return [(X, dataset.labels[rows]) for X, rows in zip(matrices, parts, strict=True)], feature_names(columns)


@dataclass(frozen=True)
class Task:
    realization: Realization
    method: str
    version: str
    options: dict[str, Any]
    parameters: dict[str, float]
    folder: str = field(kw_only=True)  # where a user's method may lie

    @cached_property
    def key(self) -> str:
        """A hash of everything that the result depends on."""
        description = [TASK_VERSION, type(self).__name__, asdict(self) | {"folder": None}]
        return hashlib.sha256(json.dumps(description, sort_keys=True).encode()).hexdigest()[:32]

    def __str__(self) -> str:
        values = "".join(f", {name} = {value:g}" for name, value in self.parameters.items())
        return f"{self.method}, realisation {self.realization.number}{values}"

    def request(self, sizes: tuple[int, ...]) -> Request:
        return Request(sizes, self.parameters, self.options, self.realization.seed)

    def run(self, dataset: Dataset) -> Result:
        raise NotImplementedError


def _problems(method: Method, labels: Indices) -> list[tuple[Indices, np.ndarray]]:
    if method.multiclass:
        return [(np.arange(len(labels)), np.unique(labels, return_inverse=True)[1])]
    return list(Chain.largest_first(labels).parts(labels))


@dataclass(frozen=True)
class GridTask(Task):
    """Scores one line of the grid on training rows. A chain's score is its nodes' mean, weighted by their rows."""

    criterion: str
    log2_Cs: tuple[float, ...]
    sizes: tuple[int, ...]
    rows: int | None
    folds: int

    def run(self, dataset: Dataset) -> Result:
        method = find_method(self.method, self.folder)
        tuner = tuners_of(method, self.folds, self.realization.scale)[self.criterion]
        ((X, labels),), _ = self.realization.arrays(dataset, with_test=False)
        if self.rows:
            shuffled = np.random.default_rng(self.realization.seed).permutation(len(X))
            sample = np.sort(shuffled[proportional_order(labels[shuffled])[: self.rows]])
            X, labels = X[sample], labels[sample]
        problems = _problems(method, labels)
        scores = [
            tuner.score(X[rows], y, self.request(self.sizes), 2.0 ** np.array(self.log2_Cs)) for rows, y in problems
        ]
        score, loss = np.average(scores, axis=0, weights=[len(rows) for rows, _ in problems])
        return {"score": score, "loss": loss}


@dataclass(frozen=True)
class FitTask(Task):
    """Fits one path for each node, and scores every size on the test rows."""

    node_sizes: tuple[tuple[int, ...], ...]
    pairs: bool = False  # score every pair of a two-node chain's sizes
    regions: tuple[int, ...] = ()  # positions along the path of the models to keep for drawing

    def run(self, dataset: Dataset) -> Result:
        method = find_method(self.method, self.folder)
        ((X, labels), (X_test, test_labels)), names = self.realization.arrays(dataset, with_test=True)
        nodes = list(zip(_problems(method, labels), self.node_sizes, strict=False))
        paths = [method.fit(X[rows], y, self.request(sizes)) for (rows, y), sizes in nodes]
        decisions = [path.decisions(X_test) for path in paths]
        for values, (_, sizes) in zip(decisions, nodes, strict=True):
            if values.shape[1] != max(1, len(sizes)) or not np.isfinite(values).all():
                raise ArithmeticError("the method must give one finite model for each size")
        if method.multiclass:
            predicted = np.unique(labels)[decisions[0].argmax(axis=2)]
        else:
            predicted = Chain.largest_first(labels).predictions(np.stack(decisions, axis=2))

        stops = [path.stop for path in paths if path.stop not in (Stop.SIZE, Stop.CONVERGED)]
        lengths = [_length(path, X[rows], sizes) for path, ((rows, _), sizes) in zip(paths, nodes, strict=True)]
        result = {
            "accuracy": np.mean(predicted == test_labels[:, None], axis=0),
            "n_used": np.sum([path.n_used for path in paths], axis=0),
            "stop": np.array(str(stops[0] if stops else paths[0].stop)),
            "length": np.array(sum(lengths)),
        }
        if self.pairs and len(paths) == 2:
            both = np.stack(np.broadcast_arrays(decisions[0][:, :, None], decisions[1][:, None]), axis=3)
            result["pairs"] = np.mean(
                Chain.largest_first(labels).predictions(both) == test_labels[:, None, None], axis=0
            )
        if method.linear and (linear := [path.centres.T for path in paths if isinstance(path, KernelPath)]):
            result["features"] = np.array(names)[np.hstack(linear).any(axis=1)]
            result["n_used"] = np.array([len(result["features"])])
        if self.regions and isinstance(path := paths[0], KernelPath):
            kept = list(self.regions)
            result |= {"centres": path.centres, "weights": path.weights[:, kept], "biases": path.biases[kept]}
            result["gamma"] = np.array(self.request(()).gamma)
        return result


def _length(path: Path, X: Floats, sizes: tuple[int, ...]) -> int:
    """The size past which the path's model stays the same."""
    if path.stop == Stop.ROWS:
        return len(candidate_rows(X))
    return sizes[-1] if sizes and path.stop == Stop.SIZE else int(path.n_used[-1])
