"""The pruned LS-SVM: start from all rows, and drop the one that matters least, again and again.

It follows the KMP paper's descriptions of three rules, since we do not have the originals. With A the matrix of that
paper's equation 7 on the rows that are left, and Q the rows' block of its inverse, the weights are a = Q y. Dropping
row j takes Q_j Q_j' / Q_jj off Q, which is one step of a Cholesky factorisation of Q.
"""

from collections.abc import Sequence
from typing import Literal

import numpy as np
from scipy.linalg.blas import dsymm, dsyr, dsyrk
from scipy.linalg.lapack import dpotri

from ...core.arrays import Floats, Indices
from ...core.kernels import Kernel
from ...core.path import KernelPath
from ...core.ties import TIE
from ..compiled import compiled, unsigned
from ..ridge import nested_cholesky
from .lssvm import nested_lssvms

Criterion = Literal["weight", "error", "dual"]
# The row with the least |a_j| / Q_jj^power goes: by Suykens, by de Kruif and de Vries, and by the change in the dual.
POWERS: dict[Criterion, float] = {"weight": 0.0, "error": 1.0, "dual": 0.5}
MOST_ERROR = 1e-6  # scores that differ by more than this share never tie on account of C
PANEL = 96  # Q is brought up to date for this many rows at once


def fit_pruned_lssvm(
    X: Floats, y: Floats, kernel: Kernel, Cs: Floats, sizes: Sequence[int], criterion: Criterion
) -> list[KernelPath]:
    """Return a path for each C. Its centres are in the reverse of the order in which they would be dropped."""
    matrix = kernel.square(X)
    orders = (pruning_order(matrix, y, C, criterion)[::-1][: sizes[-1]] for C in Cs)
    return [nested_lssvms(X, y, matrix, order, kernel, C, sizes) for order, C in zip(orders, Cs, strict=True)]


def pruning_order(matrix: Floats, y: Floats, C: float, criterion: Criterion) -> Indices:
    """Order the rows from the first that is dropped to the last. With several targets, |a_j| is their norm."""
    inverse = _inverse(matrix, C)
    # A shift of y moves only the bias. This one leaves no rounding errors to choose by where y is constant.
    weights = np.ascontiguousarray(dsymm(1.0, inverse.T, (y - y[0]).reshape(len(y), -1), lower=True))
    # Q loses digits as C grows, which shows where copies with opposite labels are the last rows left.
    error = min(32 * np.finfo(float).eps * C * matrix.trace(), MOST_ERROR)
    left, dropped, scale = np.arange(len(y)), [], 0.0
    while len(left) > 1:
        panel = np.empty((min(PANEL, len(left) - 1), len(left)))
        places, scale = _drop(inverse, weights, POWERS[criterion], error, scale, panel)
        dropped.append(left[places])
        stay = np.delete(np.arange(len(left)), places)
        left, weights, inverse = left[stay], weights[stay], _narrowed(inverse, stay)
        dsyrk(-1.0, panel.take(stay, axis=1).T, 1.0, inverse.T, lower=True, overwrite_c=True)
    return np.concatenate([*dropped, left])


def _inverse(matrix: Floats, C: float) -> Floats:
    """Return the upper triangle of Q = G - w w' / sum(w), where G = (K + I / C)^-1 and w = G 1."""
    inverse = dpotri(nested_cholesky(matrix, C).T, lower=True, overwrite_c=True)[0]
    from_ones = dsymm(1.0, inverse, np.ones((len(matrix), 1)), lower=True)[:, 0]
    return dsyr(-1 / from_ones.sum(), from_ones, lower=True, a=inverse, overwrite_a=True).T


@compiled
def _drop(
    inverse: Floats, weights: Floats, power: float, error: float, scale: float, panel: Floats
) -> tuple[Indices, float]:
    """Drop one row for each row of `panel`, and update the weights. Q is then `inverse` less panel'panel.

    Return the places that were dropped, and the largest score so far. Rounding errors stay as large as that score made
    them, so it is the `scale` for ties. Scores within the share `error` of the least tie too.
    """
    diagonal, gone = np.diag(inverse).copy(), np.zeros(len(inverse), dtype=np.bool_)
    places = np.empty(len(panel), dtype=np.intp)
    for step in range(len(panel)):
        scores = np.sqrt(np.sum(weights**2, axis=1))
        if power:
            scores /= diagonal if power == 1 else np.sqrt(diagonal)
        scores[gone] = 0.0
        scale = max(scale, scores.max())
        scores[gone] = np.inf
        tolerance = max(TIE * scale, error * scores.min())
        places[step] = row = np.argmax(scores <= scores.min() + tolerance)
        gone[row] = True

        column = np.concatenate((inverse[:row, row], inverse[row, row:]))
        column -= np.dot(panel[:step, row].copy(), panel[:step])
        root = np.sqrt(diagonal[row])
        panel[step] = column / root
        diagonal -= panel[step] ** 2
        for output in range(weights.shape[1]):
            weights[:, output] -= weights[row, output] / root * panel[step]
    return places, scale


@compiled
def _narrowed(upper: Floats, stay: Indices) -> Floats:
    """Return the upper triangle on the rising places `stay`, moved to the front of the same memory."""
    narrow = upper.reshape(-1)[: len(stay) ** 2].reshape(len(stay), len(stay))
    for i in range(len(stay)):
        source, target, later = upper[stay[i]], narrow[i, i:], stay[i:]
        for j in range(len(later)):
            target[j] = source[unsigned(later[j])]
    return narrow
