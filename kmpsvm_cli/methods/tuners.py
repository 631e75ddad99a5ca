"""The closed forms that give every training row's left-out output for a line of the grid."""

import numpy as np

from ..core.arrays import Floats
from ..solvers.baselines.fs_lssvm import entropy_prototypes, random_order
from ..solvers.baselines.lssvm import lssvm_loo_residuals
from ..solvers.baselines.p_lssvm import pivoted_cholesky
from ..solvers.baselines.reduced_lssvm import nystroem_features
from ..solvers.ridge import ridge_loo_residuals
from .method import Request, Tuner, kernel_matrices

KERNEL_AND_C = ("log2_lambda", "log2_C")
LeftOut = tuple[Floats, Floats]


def _from_residuals(residuals: Floats, y: Floats) -> LeftOut:
    """Return the left-out outputs, and their mean squared error at each C.

    Where y has a column for each class, the outputs are (rows, Cs, classes).
    """
    return y[:, None] - residuals, np.mean(residuals**2, axis=0).reshape(residuals.shape[1], -1).mean(axis=1)


def _lssvm(X: Floats, y: Floats, request: Request, Cs: Floats) -> LeftOut:
    return _from_residuals(lssvm_loo_residuals(X, y, request.kernel, Cs), y)


def _pivots(X: Floats, y: Floats, request: Request, Cs: Floats) -> LeftOut:
    _, features = pivoted_cholesky(X, request.kernel, request.sizes[0], request.options["threshold"])
    return _from_residuals(ridge_loo_residuals(features, y, Cs), y)


def _prototypes(X: Floats, y: Floats, request: Request, Cs: Floats) -> LeftOut:
    [basis] = entropy_prototypes(X, request.kernel.square(X), request.sizes[:1], request.seed)
    return _from_residuals(ridge_loo_residuals(nystroem_features(X, request.kernel, basis), y, Cs), y)


def _random_rows(X: Floats, y: Floats, request: Request, Cs: Floats) -> LeftOut:
    basis = random_order(X, request.seed)[: request.sizes[0]]
    return _from_residuals(ridge_loo_residuals(nystroem_features(X, request.kernel, basis), y, Cs), y)


LSSVM_LOO = Tuner("lssvm-loo", KERNEL_AND_C, _lssvm, kernel_matrices(5), borrowed=True)
PIVOT_LOO = Tuner("basis-loo", KERNEL_AND_C, _pivots)
PROTOTYPE_LOO = Tuner("basis-loo", KERNEL_AND_C, _prototypes)
RANDOM_BASIS_LOO = Tuner("basis-loo", KERNEL_AND_C, _random_rows)
