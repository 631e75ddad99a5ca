"""A method of one's own: ridge regression on the kernel columns of randomly chosen rows."""

import numpy as np
from sklearn.linear_model import Ridge
from sklearn.metrics.pairwise import rbf_kernel

from kmpsvm_cli import KernelPath, Method


def fit(X, y, request):
    centres = np.random.default_rng(request.seed).permutation(X)[: request.sizes[-1]]
    columns = rbf_kernel(X, centres, gamma=request.gamma)
    weights, biases = np.zeros((len(centres), len(request.sizes))), np.zeros(len(request.sizes))
    for position, size in enumerate(request.sizes):
        ridge = Ridge(1 / request.C).fit(columns[:, :size], y)
        weights[:size, position], biases[position] = ridge.coef_, ridge.intercept_
    return KernelPath(centres, weights, biases, request.gamma)


METHOD = Method(fit, parameters=("log2_lambda", "log2_C"))
