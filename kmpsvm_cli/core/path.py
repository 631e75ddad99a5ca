"""What every method returns: a path, which holds a model for each requested size."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from .arrays import Floats, Indices
from .kernels import Gaussian, Kernel, Linear
from .model import Model, outputs_of_each
from .problem import Problem


class Stop(StrEnum):
    """Why a path ended."""

    SIZE = "size reached"
    RANK = "no independent candidate left"
    ROWS = "no distinct row left"
    TRACE = "remaining trace within tolerance"
    CONVERGED = "converged"
    ROUNDS = "round limit reached"


class ModelPath:
    """A model for each size. Sizes that share their centres are stored as the outputs of one model.

    A method that takes all classes at once gives its `problem` instead, and a model for each size. A user's method may
    return any object that has `decisions`, `n_used` and `stop`.
    """

    def __init__(self, models: Sequence[Model], n_used: Indices, stop: str, problem: Problem | None = None) -> None:
        self.models, self.n_used, self.stop, self.problem = models, n_used, stop, problem

    @property
    def graded(self) -> bool:
        """Whether its decisions order the rows by how likely a class is."""
        return self.problem is None or self.problem.graded

    def decisions(self, X: Floats) -> Floats:
        """Return the outputs as (len(X), sizes) or, if it has a problem, the scores as (len(X), sizes, classes)."""
        if self.problem:
            return np.stack([self.problem.scores(outputs) for outputs in outputs_of_each(self.models, X)], axis=1)
        outputs = [model.settled_outputs(X) for model in self.models]
        return outputs[0] if len(outputs) == 1 else np.hstack(outputs)


@dataclass
class KernelPath(ModelPath):
    """Builds the path f_s(x) = sum_j weights[j, s] k(x, centres[j]) + biases[s] over one pool of centres.

    Where all classes share the centres, `weights`, `biases` and the decisions have one more axis, for the class.
    """

    centres: Floats  # (pool, features)
    weights: Floats  # (pool, sizes)
    biases: Floats  # (sizes,)
    gamma: float | Kernel  # a number stands for the Gaussian kernel
    stop: str = Stop.SIZE
    used: Indices | None = None  # (sizes,); by default each model's count of centres with a weight
    rows: Indices | None = None  # (pool,) the training row that each centre is, where it is one

    def __post_init__(self) -> None:
        kernel = self.gamma if isinstance(self.gamma, Kernel) else Gaussian(self.gamma)
        weights = self.weights.reshape(len(self.weights), self.biases.size)
        n_used = self.kept.sum(axis=0) if self.used is None else self.used
        super().__init__([Model.plain(kernel, self.centres, weights, self.biases.ravel())], n_used, self.stop)

    @property
    def kept(self) -> np.ndarray:
        """Whether the model of each size has each centre, as (pool, sizes)."""
        return np.asarray(self.weights.any(axis=2)) if self.weights.ndim == 3 else self.weights != 0

    def decisions(self, X: Floats) -> Floats:
        return super().decisions(X).reshape(len(X), *self.biases.shape)


def decisions_of_each(paths: Sequence[ModelPath], X: Floats) -> list[Floats]:
    """Return each path's decisions. Paths that differ only in their weights and biases share one kernel matrix."""
    if len(paths) > 1 and _are_single_models_of_one_problem(paths):
        joined = ModelPath([path.models[0] for path in paths], paths[0].n_used, "", paths[0].problem)
        return np.hsplit(joined.decisions(X), len(paths))
    pooled = [path for path in paths if type(path) is KernelPath]
    if len(pooled) == len(paths) > 1 and _share_one_pool(pooled):
        weights = np.hstack([path.weights for path in pooled])
        biases = np.concatenate([path.biases for path in pooled])
        return np.hsplit(KernelPath(pooled[0].centres, weights, biases, pooled[0].gamma).decisions(X), len(paths))
    return [np.asarray(path.decisions(X)) for path in paths]


def _are_single_models_of_one_problem(paths: Sequence[ModelPath]) -> bool:
    if any(type(path) is not ModelPath for path in paths) or paths[0].problem is None:
        return False
    return all(path.problem is paths[0].problem and len(path.models) == 1 for path in paths)


def _share_one_pool(paths: Sequence[KernelPath]) -> bool:
    first = paths[0]
    same_columns = all(path.centres is first.centres and path.gamma == first.gamma for path in paths)
    return same_columns and all(path.biases.shape == first.biases.shape for path in paths)


def linear_path(weights: Floats, bias: float, stop: str = Stop.CONVERGED) -> ModelPath:
    """Return the model x'weights + bias. Its one centre is the weights, and its size is the features that it keeps."""
    used = np.array([np.count_nonzero(weights)])
    return KernelPath(weights[None], np.ones((1, 1)), np.array([bias]), Linear(), stop, used)


RowModel = tuple[Indices, Floats, float | Floats]  # training rows, their weights, and the bias, or one for each class


def pooled_path(X: Floats, models: Sequence[RowModel], kernel: Kernel, stop: str) -> KernelPath:
    """Join models on training rows into one path. Its pool has the rows in the order in which they are first used."""
    pool = np.array(list(dict.fromkeys(np.concatenate([rows for rows, _, _ in models]).tolist())), dtype=np.intp)
    places = np.zeros(len(X), dtype=np.intp)
    places[pool] = np.arange(len(pool))
    biases = np.array([bias for _, _, bias in models])
    weights = np.zeros((len(pool), *biases.shape))
    for position, (rows, values, _) in enumerate(models):
        weights[places[rows], position] = values
    return KernelPath(X[pool], weights, biases, kernel, stop, np.array([len(rows) for rows, _, _ in models]), pool)
