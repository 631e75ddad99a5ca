"""Feature scaling, learnt from training rows."""

from dataclasses import replace

import numpy as np

from .arrays import Floats, row_blocks
from .outliers import SAMPLE_ROWS, clipping_limits
from .transform import Bend, Transform

KNOTS = 9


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


def robust_scaling(X: Floats, weights: Floats | None = None) -> Transform:
    """Standard scaling of the values once they are clipped, so that a few wild ones do no harm."""
    limits = clipping_limits(X)
    return replace(standard_scaling(np.clip(X, *limits), weights), limits=limits)


def quantile_scaling(X: Floats, weights: Floats | None = None, blend: float = 0.5) -> Transform:
    """Robust scaling that also evens out skewed features: `blend` parts of a value's rank to the rest of the value."""
    limits = clipping_limits(X)
    sample = np.clip(X[:: 1 + len(X) // SAMPLE_ROWS], *limits)
    found = (_bend(np.sort(values), low, high, blend) for values, low, high in zip(sample.T, *limits, strict=True))
    bends = {feature: bend for feature, bend in enumerate(found) if bend}
    bent = replace(Transform.identity(X.shape[1]), limits=limits, bends=bends).apply(X)
    return replace(standard_scaling(bent, weights), limits=limits, bends=bends)


def _bend(ordered: Floats, low: float, high: float, blend: float) -> Bend | None:
    """The outer knots are the clipping limits, so the map rises wherever values can lie. Two values need no bend."""
    if np.count_nonzero(np.diff(ordered)) < 2:
        return None
    inner = ordered[np.arange(1, KNOTS - 1) * len(ordered) // (KNOTS - 1)]
    knots = np.unique([low, *inner, high])
    ranks = (np.searchsorted(ordered, knots, "left") + np.searchsorted(ordered, knots, "right")) / (2 * len(ordered))
    spread = (high - low) * np.std((ordered - low) / (high - low))
    evened = ordered[len(ordered) // 2] + (ranks - 0.5) * np.sqrt(12) * spread  # Uniform ranks have variance 1/12.
    return Bend(knots, knots + blend * (evened - knots))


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
