"""Small data and plain reference formulas that many tests share."""

from pathlib import Path

import numpy as np
from scipy.spatial.distance import cdist

ROOT = Path(__file__).parent.parent


def expected(name):
    return np.loadtxt(ROOT / "tests" / "expected" / f"{name}.csv", delimiter=",", skiprows=1)


def labelled(name):
    table = expected(name)
    return table[:, :-1].copy(), table[:, -1].copy()


def plain_kernel(X, Z, gamma=1.0):
    return np.exp(-gamma * cdist(X, Z, "sqeuclidean"))


def noisy_rings(n_rows, seed=0, n_features=2):
    generator = np.random.default_rng(seed)
    X = generator.standard_normal((n_rows, n_features))
    return X, np.where(np.hypot(X[:, 0], X[:, 1]) + 0.2 * generator.standard_normal(n_rows) > 1.15, 1.0, -1.0)
