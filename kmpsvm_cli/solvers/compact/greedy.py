"""Where the vectors start: KMP-SSE with a free bias, for weighted rows and several outputs."""

from dataclasses import replace

import numpy as np

from ...core.arrays import Floats
from ...core.ties import first_largest
from ..candidates import candidate_rows
from ..pursuit.basis import DEPENDENT
from .calibration import guess, probabilities
from .objective import RIDGE
from .parameters import Parameters, WeightedRows

CANDIDATES = 100
SELECTION_ROWS = 2000
LOG_ODDS = 4.0  # that a probability is worth, near one half
GROWING_RIDGE, PRUNING_RIDGE = 0.3, 0.01


def greedy_picks(columns: Floats, targets: Floats, weights: Floats, size: int) -> list[int]:
    """Pick at least one column and up to `size`, each the one that lowers the weighted squared error most."""
    roots = np.sqrt(weights)[:, None]
    columns = (columns - np.average(columns, axis=0, weights=weights)) * roots
    gram, moments = columns.T @ columns, columns.T @ (targets * roots)
    norms, dependent_below = gram.diagonal().copy(), DEPENDENT * np.maximum(gram.diagonal(), 1.0)
    projections = np.empty((size, len(gram)))  # of every column on the orthonormal basis of the picks
    picks: list[int] = []
    while len(picks) < size and (independent := norms > dependent_below).any():
        gains = np.divide((moments**2).sum(axis=1), norms, out=np.full(len(norms), -1.0), where=independent)
        best, earlier = first_largest(gains), projections[: len(picks)]
        newest = projections[len(picks)] = (gram[best] - earlier[:, best] @ earlier) / np.sqrt(norms[best])
        moments -= np.outer(newest, moments[best] / np.sqrt(norms[best]))
        norms -= newest**2
        norms[best] = 0.0
        picks.append(best)
    return picks or [0]


def first_vectors(rows: WeightedRows, size: int, sharpness: float, seed: int) -> Parameters:
    """Return a model of up to `size` training rows, with one scale for all features."""
    features, outputs = rows.X.shape[1], rows.targets.shape[1]
    log_scales = np.full(features, rows.log_scale(sharpness))
    empty = Parameters(log_scales, np.empty((0, features)), np.empty((0, outputs)), guess(rows))
    return grown(rows, empty, size, seed)


def grown(rows: WeightedRows, model: Parameters, size: int, seed: int) -> Parameters:
    """Add training rows as further vectors, chosen and weighted to fit what the model gets wrong."""
    rows = rows.thinned(max(SELECTION_ROWS, 4 * size))
    outputs = model.outputs(rows.X)
    errors = rows.targets - outputs if rows.numeric else LOG_ODDS * (rows.targets - probabilities(outputs))
    pool = rows.X[candidate_rows(rows.X, max(CANDIDATES, 3 * size), seed + len(model.centres))]
    picks = greedy_picks(replace(model, centres=pool).kernel(rows.X), errors, rows.weights, size - len(model.centres))
    _, extra = _reduced_ls_svm(rows, replace(model, centres=pool[picks]), errors, GROWING_RIDGE)
    centres, weights = np.vstack([model.centres, pool[picks]]), np.vstack([model.weights, extra[:-1]])
    return Parameters(model.log_scales, centres, weights, model.biases + extra[-1])


def pruned(rows: WeightedRows, model: Parameters, size: int) -> Parameters:
    """Remove one vector at a time, always that whose part in the outputs the others can best take over."""
    rows = rows.thinned(SELECTION_ROWS)
    inverse, weights = _reduced_ls_svm(rows, model, model.outputs(rows.X), PRUNING_RIDGE)
    kept = np.arange(len(model.centres))
    while len(kept) > size:
        leaving = kept[np.argmin((weights[kept] ** 2).sum(axis=1) / inverse[kept, kept])]
        shares = inverse[leaving] / inverse[leaving, leaving]
        weights -= np.outer(shares, weights[leaving])
        inverse -= np.outer(shares, inverse[leaving])
        kept = kept[kept != leaving]
    return Parameters(model.log_scales, model.centres[kept], weights[kept], weights[-1])


def _reduced_ls_svm(rows: WeightedRows, model: Parameters, targets: Floats, ridge: float) -> tuple[Floats, Floats]:
    """Fit on the model's centres. Return the system's inverse, and the weights followed by the biases."""
    design = np.column_stack([model.kernel(rows.X), np.ones(len(rows))])
    system = design.T * rows.weights @ design
    system[:-1, :-1] += ridge * (model.kernel(model.centres) + RIDGE * np.eye(len(model.centres)))
    inverse = np.linalg.inv(system)
    return inverse, inverse @ (design.T * rows.weights @ targets)
