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
MADE_UP_ROWS = 5000
MADE_UP_EACH = 10  # at most, for each real row
NEIGHBOURS = 5
NEAR, FAR, HOT, METRIC = 0.8, 0.2, 1.5, 1.0


class Teacher(NamedTuple):
    sharpness: float  # as in `Rows.log_scale`
    slope: float = 1.0

    def fit(self, rows: Rows, pupil: Parameters) -> Parameters:
        """A model whose outputs are log-odds. It weighs the features as the pupil has learnt to."""
        log_scales = METRIC * pupil.log_scales
        log_scales = log_scales + np.log(self.sharpness / (np.exp(2 * log_scales) @ rows.variances or 1.0)) / 2
        system = KERNEL.square(rows.X * np.exp(log_scales))
        system[np.diag_indices_from(system)] += RIDGE / rows.weights
        leads = rows.targets - np.average(rows.targets, axis=0, weights=rows.weights)
        weights = cho_solve(cho_factor(system.T, overwrite_a=True, check_finite=False), leads)
        return Parameters(log_scales, rows.X, self.slope * LOG_ODDS * weights, guess(rows))

    def extend(self, rows: Rows, pupil: Parameters, seed: int) -> Rows:
        """The rows, and made-up ones with the teacher's probabilities, which together weigh as much as the rows did."""
        teacher, random = self.fit(rows, pupil), np.random.default_rng(seed)
        count = min(MADE_UP_ROWS, MADE_UP_EACH * len(rows))
        sources = np.resize(random.permutation(len(rows)), count)
        X = rows.X[sources] + _jitter(rows.X, teacher.scales, count, random)
        outputs = np.vstack([teacher.outputs(X[block]) for block in row_blocks(count, len(rows), 2**19)])
        weights = np.append(rows.weights, rows.weights[sources])
        weights *= rows.weights.sum() / weights.sum()
        return Rows(
            np.vstack([rows.X, X]), np.vstack([rows.targets, probabilities(HOT * outputs)]), weights, numeric=False
        )


def _jitter(X: Floats, scales: Floats, count: int, random: np.random.Generator) -> Floats:
    """Differences between real rows, so that made-up rows keep the features' correlations."""
    scaled = X * scales
    neighbours = min(NEIGHBOURS, len(X) - 1)
    nearest = np.argpartition(-KERNEL.exponents(scaled, scaled), neighbours, axis=1)[:, : neighbours + 1]
    first, second, third = random.integers(len(X), size=(3, count))
    near = X[nearest[first, random.integers(neighbours + 1, size=count)]] - X[first]
    return NEAR * near + FAR * (X[second] - X[third])
