"""Two shortcuts for a table with far more inputs than rows, where a descent on all the features is slow.

If a few inputs tell, each shows by itself, and a screen finds them, as in sure independence screening. If many tell a
little, the rows are too few to give each feature a scale. With one scale for all, the kernel depends only on distances,
so the descent can work in the span of the rows, which has no more dimensions than there are rows.
"""

from collections.abc import Callable

import numpy as np

from ...core.arrays import Floats, Indices
from .parameters import Parameters, WeightedRows

FEWEST_INPUTS, INPUTS_A_ROW = 1000, 3  # A table is wide if it has more inputs than both of these allow.
FEWEST_SCREENED = 400  # The screen lets through this many inputs, or one for each row if that is more.
SQUARES_SHARE = 0.5  # Most inputs that tell do so in a straight line, so evidence from a square counts for less.


def is_wide(n_rows: int, input_of: Indices) -> bool:
    return len(np.unique(input_of)) > max(FEWEST_INPUTS, INPUTS_A_ROW * n_rows)


def screened_features(rows: WeightedRows, input_of: Indices, n_table_rows: int) -> Indices:
    """Return the features of the inputs that explain most of the targets by themselves."""
    targets = rows.targets - np.average(rows.targets, axis=0, weights=rows.weights)
    by_line = explained_by_each(rows.X, targets, rows.weights)
    by_square = explained_by_each(rows.X**2, targets, rows.weights)
    inputs, places = np.unique(input_of, return_inverse=True)
    evidence = np.zeros(len(inputs))
    np.maximum.at(evidence, places, np.maximum(by_line, SQUARES_SHARE * by_square))
    kept = np.argsort(-evidence, kind="stable")[: max(FEWEST_SCREENED, n_table_rows)]
    return np.flatnonzero(np.isin(places, kept))


def explained_by_each(columns: Floats, errors: Floats, weights: Floats) -> Floats:
    """Return the weighted squared error that each column would remove by itself."""
    centred = columns - np.average(columns, axis=0, weights=weights)
    return ((centred.T * weights @ errors) ** 2).sum(axis=1) / (weights @ centred**2 + 1e-9)


def descend_in_span(
    rows: WeightedRows, start: Parameters, descend: Callable[[WeightedRows, Parameters], Parameters]
) -> Parameters:
    """Run a descent that keeps all scales equal on the rows' coordinates in their span, where the centres must lie."""
    axes, turned_rows = rows.span
    log_scales = np.full(len(axes), start.log_scales.mean())
    end = descend(turned_rows, Parameters(log_scales, start.centres @ axes.T, start.weights, start.biases))
    return Parameters(np.full(axes.shape[1], end.log_scales.mean()), end.centres @ axes, end.weights, end.biases)
