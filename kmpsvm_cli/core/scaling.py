"""Feature scaling, learnt from training rows."""

import numpy as np

from .arrays import Floats, row_blocks
from .transform import Transform


def standard_scaling(X: Floats, weights: Floats | None = None) -> Transform:
    """Unit variance, except that a two-valued column gets unit range.

    Unit variance would put the rows of a rare category very far from all others. A constant column gets the factor 0.
    """
    shares = np.full(len(X), 1 / len(X)) if weights is None else weights / weights.sum()
    low, high, means = X.min(axis=0), X.max(axis=0), shares @ X
    unit = _reciprocal(high - low)
    variances, two_valued = np.zeros(X.shape[1]), np.ones(X.shape[1], dtype=bool)
    for rows in row_blocks(*X.shape):
        variances += shares[rows] @ ((X[rows] - means) * unit) ** 2  # in units of the range, so it cannot overflow
        two_valued &= ((X[rows] == low) | (X[rows] == high)).all(axis=0)
    return Transform(means, np.where(two_valued, unit, unit * _reciprocal(np.sqrt(variances))))


def range_scaling(X: Floats) -> Transform:
    """Each column's range becomes [-1, 1]."""
    low, high = X.min(axis=0), X.max(axis=0)
    return Transform((low + high) / 2, 2 * _reciprocal(high - low))


def scaled(kind: str, training: Floats, *others: Floats) -> list[Floats]:
    """All the matrices, scaled as the first teaches. `kind` is "none", "standard" or "range"."""
    if kind == "none":
        return [training, *others]
    transform = standard_scaling(training) if kind == "standard" else range_scaling(training)
    return [transform.apply(X) for X in (training, *others)]


def _reciprocal(spread: Floats) -> Floats:
    return np.divide(1.0, spread, out=np.zeros(len(spread)), where=spread > 1e-150)
