"""Learning from a full model. A few vectors that are fitted to the training rows alone cut corners between them.

An LS-SVM that keeps every row, the teacher, does not. It labels made-up rows near the real ones, and the vectors are
then fitted to both kinds.
"""

from typing import NamedTuple

import numpy as np
from scipy.linalg import cho_factor, cho_solve

from ...core.arrays import Floats, row_blocks
from .calibration import guess, probabilities
from .rows import KERNEL, Parameters, Rows

RIDGE = 0.03
LOG_ODDS = 8.0  # about what a lead of 1 is worth, for an LS-SVM fitted to probabilities
MADE_UP_ROWS = 4500
MADE_UP_EACH = 8  # at most, for each real row
JITTER_ROWS, NEIGHBOURS = 500, 5
REACH = 0.8  # of the way to a neighbour
BOLDNESS = 1.4  # times the teacher's log-odds; softer answers would spend the few vectors on classes that never win


class Teacher(NamedTuple):
    sharpness: float  # as in `Rows.log_scale`
    slope: float = 1.0

    def fit(self, rows: Rows, pupil: Parameters) -> Parameters:
        """A model whose outputs are log-odds. It weighs the features as the pupil has learnt to."""
        log_scales = pupil.log_scales + np.log(self.sharpness / (pupil.scales**2 @ rows.variances or 1.0)) / 2
        system = KERNEL.square(rows.X * np.exp(log_scales))
        system[np.diag_indices_from(system)] += RIDGE / np.maximum(rows.weights, 1e-9)
        leads = rows.targets - np.average(rows.targets, axis=0, weights=rows.weights)
        weights = cho_solve(cho_factor(system.T, overwrite_a=True, check_finite=False), leads, check_finite=False)
        return Parameters(log_scales, rows.X, self.slope * LOG_ODDS * weights, guess(rows))

    def extend(self, rows: Rows, pupil: Parameters, seed: int) -> Rows:
        """The rows and made-up ones, which together weigh as much as the rows did."""
        teacher, random = self.fit(rows, pupil), np.random.default_rng(seed)
        count = min(MADE_UP_ROWS, MADE_UP_EACH * len(rows))
        sources = np.resize(random.permutation(len(rows)), count)
        X = rows.X[sources] + _jitter(rows.X, teacher.scales, count, random)
        outputs = np.vstack([teacher.outputs(X[block]) for block in row_blocks(count, len(rows), 2**19)])
        targets = np.vstack([rows.targets, probabilities(BOLDNESS * outputs)])
        weights = np.append(rows.weights, rows.weights[sources])
        return Rows(np.vstack([rows.X, X]), targets, weights * rows.weights.sum() / weights.sum(), numeric=False)


def _jitter(X: Floats, scales: Floats, count: int, random: np.random.Generator) -> Floats:
    """Differences between neighbouring rows, so that made-up rows keep the features' correlations."""
    starts = random.permutation(len(X))[:JITTER_ROWS]
    nearest = np.argsort(-KERNEL.exponents(X[starts] * scales, X * scales), axis=1)[:, 1 : 1 + NEIGHBOURS]
    differences = (X[nearest] - X[starts, None]).reshape(-1, X.shape[1])
    return random.choice([-REACH, REACH], (count, 1)) * random.choice(differences, count)
