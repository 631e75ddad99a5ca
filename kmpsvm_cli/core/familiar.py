"""Telling when a row lies far from all the rows that a model was fitted to, by a rule that a small chip can apply."""

import numpy as np
from pydantic import Field
from scipy.spatial.distance import cdist

from .arrays import Floats
from .columns import Record
from .model import Model
from .outliers import SAMPLE_ROWS

USUAL = 0.99  # the share of training rows that sets both thresholds; the rest may be wild
MARGINS = (0.25, 8.0)
SLACK = 1.5  # New rows lie a little further from the centres than those that placed them.


class Familiar(Record):
    """A row is unfamiliar if a used feature is far outside its limits, or if the row is far from every centre."""

    margin: float = Field(default=1.0, ge=0)  # how far beyond its limits a feature may lie, in units of high - low
    distance: float | None = Field(default=None, ge=0)  # the most that |T(x) - z|^2 may be, for the nearest centre z

    @classmethod
    def learn(cls, model: Model, X: Floats) -> "Familiar":
        X = X[:: 1 + len(X) // SAMPLE_ROWS]
        margin = np.clip(SLACK * np.quantile(_excess(model, X), USUAL, method="lower"), *MARGINS)
        if not len(model.centres):
            return cls(margin=margin)
        return cls(margin=margin, distance=SLACK * np.quantile(_nearest(model, X), USUAL) or None)

    def excludes(self, model: Model, X: Floats) -> np.ndarray:
        far = _excess(model, X) > self.margin
        if self.distance is not None and len(model.centres):
            far |= _nearest(model, X) > self.distance
        return far


def _excess(model: Model, X: Floats) -> Floats:
    """How far each row's worst feature lies beyond its limits."""
    if model.transform.limits is None:
        return np.zeros(len(X))
    used = model.transform.used
    (lows, highs), values = model.transform.limits[:, used], X[:, used]
    with np.errstate(over="ignore", divide="ignore", invalid="ignore"):
        return np.fmax.reduce(np.maximum(lows - values, values - highs) / (highs - lows), axis=1, initial=0.0)


def _nearest(model: Model, X: Floats) -> Floats:
    return cdist(model.transform.apply(X), model.centres, "sqeuclidean").min(axis=1)
