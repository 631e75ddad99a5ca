"""Predictions against the truth, as the plain values that `fit` and `predict` print and write as JSON."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from sklearn.metrics import mean_absolute_error, r2_score, root_mean_squared_error

from ..core.arrays import Floats, Indices

Facts = dict[str, Any]


def tuning_metric(facts: Facts) -> str:
    """What the scores of the size curve measure."""
    if not facts["classes"]:
        return "R²"
    return "balanced accuracy" if facts["balanced"] else "accuracy"


def class_scores(truth: Indices, predicted: Indices, classes: Sequence[str], weights: Floats | None = None) -> Facts:
    """The matrix has a row for each true class. A row with -1 on either side is an error, but is not in the matrix."""
    n = len(classes)
    counts = np.zeros((n + 1, n + 1), dtype=int if weights is None else float)
    np.add.at(counts, (truth, predicted), 1 if weights is None else weights)  # -1 is the extra row or column.
    confusion = counts[:n, :n]

    def shares_right(totals: np.ndarray) -> dict[str, float | None]:
        hits = confusion.diagonal()
        return {name: hit / total if total else None for name, hit, total in zip(classes, hits, totals, strict=True)}

    return {
        "confusion": confusion.tolist(),
        "recall": shares_right(counts.sum(axis=1)[:n]),
        "precision": shares_right(counts.sum(axis=0)[:n]),
    }


def value_scores(truth: Floats, predicted: Floats, weights: Floats | None = None) -> Facts:
    """R² is None where the truth does not vary."""
    return {
        "r2": r2_score(truth, predicted, sample_weight=weights) if np.ptp(truth) else None,
        "rmse": root_mean_squared_error(truth, predicted, sample_weight=weights),
        "mae": mean_absolute_error(truth, predicted, sample_weight=weights),
    }
