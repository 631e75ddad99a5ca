"""The closed forms that give every training row's left-out output for a line of the grid."""

import numpy as np

from ..core.arrays import Floats
from ..solvers.baselines.fslssvm import nystrom_features
from ..solvers.baselines.lssvm import lssvm_loo_residuals
from ..solvers.baselines.nystroem import random_basis
from ..solvers.baselines.plssvm import pivoted_cholesky
from ..solvers.baselines.prototypes import entropy_prototypes
from ..solvers.ridge import ridge_loo_residuals
from .method import Request, Tuner, kernel_matrices

KERNEL_AND_C = ("log2_lambda", "log2_C")
LeftOut = tuple[Floats, Floats]


def _from_residuals(residuals: Floats, y: Floats) -> LeftOut:
    return y[:, None] - residuals, np.mean(residuals**2, axis=0)


def _lssvm(X: Floats, y: Floats, request: Request, Cs: Floats) -> LeftOut:
    return _from_residuals(lssvm_loo_residuals(X, y, request.kernel, Cs), y)


def _pivots(X: Floats, y: Floats, request: Request, Cs: Floats) -> LeftOut:
    _, features = pivoted_cholesky(X, request.kernel, request.sizes[0], request.options["threshold"])
    return _from_residuals(ridge_loo_residuals(features, y, Cs), y)


def _prototypes(X: Floats, y: Floats, request: Request, Cs: Floats) -> LeftOut:
    matrix = request.kernel.square(X)
    prototypes = next(entropy_prototypes(X, matrix, request.sizes, request.seed))
    return _from_residuals(ridge_loo_residuals(nystrom_features(matrix, prototypes)[2], y, Cs), y)


def _random_rows(X: Floats, y: Floats, request: Request, Cs: Floats) -> LeftOut:
    order, columns = random_basis(X, request.kernel, request.sizes[0], request.seed)
    features = nystrom_features(columns, np.arange(len(columns)))[2]
    return _from_residuals(ridge_loo_residuals(features[np.argsort(order)], y, Cs), y)


LSSVM_LOO = Tuner("lssvm-loo", KERNEL_AND_C, _lssvm, kernel_matrices(5), borrowed=True)
PIVOT_LOO = Tuner("basis-loo", KERNEL_AND_C, _pivots)
PROTOTYPE_LOO = Tuner("basis-loo", KERNEL_AND_C, _prototypes)
RANDOM_BASIS_LOO = Tuner("basis-loo", KERNEL_AND_C, _random_rows)
