"""Methods as a user of version 0.1 could write them. Every later release must run this file unchanged."""

from dataclasses import dataclass

import numpy as np
from pydantic import BaseModel

from kmpsvm_cli import KernelPath, Method


class Options(BaseModel):
    shrink: float = 1.0


def ridge_path(X, y, request):
    assert set(y) == {-1, 1}
    assert request.gamma == 2.0 ** request.parameters["log2_lambda"]
    centres = np.random.default_rng(request.seed).permutation(X)[: request.sizes[-1]]
    columns = np.exp(-request.gamma * ((X[:, None] - centres) ** 2).sum(axis=2))
    weights = np.zeros((len(centres), len(request.sizes)))
    for position, size in enumerate(request.sizes):
        part = columns[:, :size]
        weights[:size, position] = np.linalg.solve(part.T @ part + np.eye(size) / request.C, part.T @ (y - y.mean()))
    return KernelPath(centres, weights, np.full(len(request.sizes), y.mean()), request.gamma)


def fit_by_position(X, y, request):
    path = ridge_path(X, y, request)
    assert path.used is None and path.stop == "size reached" and tuple(path.n_used) == request.sizes
    assert path.decisions(X).shape == (len(X), len(request.sizes))
    weights = path.weights * request.options["shrink"]
    return KernelPath(path.centres, weights, path.biases, path.gamma, "my own reason", path.n_used - 1)


def fit_by_keyword(X, y, request):
    path = ridge_path(X, y, request)
    return KernelPath(
        centres=path.centres, weights=path.weights, biases=path.biases, gamma=path.gamma, stop=path.stop, used=None
    )


@dataclass
class NearestMean:
    """A path that is no KernelPath."""

    means: np.ndarray
    multiclass: bool
    n_used = np.array([2])
    stop = "converged"

    def decisions(self, X):
        nearness = -((X[:, None] - self.means) ** 2).sum(axis=2)
        return nearness[:, None, :] if self.multiclass else nearness[:, [1]] - nearness[:, [0]]


def fit_means(X, y, request):
    assert request.sizes == ()
    return NearestMean(np.array([X[y == label].mean(axis=0) for label in np.unique(y)]), multiclass=y.min() == 0)


def fit_powers(X, y, request):
    return fit_means(X * request.q + request.rho, y, request)


BY_POSITION = Method(fit_by_position, ("log2_lambda", "log2_C"), "By position", True, Options, 2)
BY_KEYWORD = Method(
    fit=fit_by_keyword,
    parameters=("log2_lambda", "log2_C"),
    title="By keyword",
    sized=True,
    options=Options,
    version=3,
    tuners=(),
    fit_each_C=None,
    multiclass=False,
    linear=False,
    in_paper=False,
    memory=lambda rows, request: 8 * rows * max(request.sizes, default=1),
)
DUCK = Method(fit_means, parameters=(), sized=False)
MULTICLASS_DUCK = Method(fit_means, parameters=(), sized=False, multiclass=True)
POWERS = Method(fit_powers, parameters=("q", "log2_rho"), sized=False)
