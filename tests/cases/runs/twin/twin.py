"""KMP-SSE itself, as a plug-in."""

import numpy as np

from kmpsvm_cli import KernelPath, KMPClassifier, Method


def fit(X, y, request):
    W = np.zeros((len(y), len(request.sizes)))
    for j, n in enumerate(request.sizes):
        m = KMPClassifier(n_vectors=int(n), gamma=request.gamma).fit(X, y)
        W[m.support_, j] = m.dual_coef_[0]
    return KernelPath(X, W, np.zeros(len(request.sizes)), request.kernel)


METHOD = Method(fit)
