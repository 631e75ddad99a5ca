"""How a line of the grid is scored on training rows."""

from dataclasses import replace

import numpy as np

from ...core.arrays import Floats
from ...core.scaling import scaled
from ...solvers.baselines.fslssvm import nystrom_features
from ...solvers.baselines.lssvm import lssvm_loo_residuals
from ...solvers.baselines.plssvm import pivoted_cholesky
from ...solvers.baselines.prototypes import entropy_prototypes
from ...solvers.folds import stratified_folds
from ...solvers.pursuit.kmp import pursue
from ...solvers.ridge import ridge_loo_residuals
from .method import Method, Request, Scores, Tuner, kernel_matrices

KERNEL_AND_C = ("log2_lambda", "log2_C")


def _from_residuals(residuals: Floats, y: Floats) -> Scores:
    return np.mean(y[:, None] * residuals < 1, axis=0), np.mean(residuals**2, axis=0)


def _lssvm(X: Floats, y: Floats, request: Request, Cs: Floats) -> Scores:
    return _from_residuals(lssvm_loo_residuals(request.kernel.square(X), y, Cs), y)


def _pivots(X: Floats, y: Floats, request: Request, Cs: Floats) -> Scores:
    return _from_residuals(ridge_loo_residuals(pivoted_cholesky(X, request.kernel, request.sizes[0])[1], y, Cs), y)


def _prototypes(X: Floats, y: Floats, request: Request, Cs: Floats) -> Scores:
    kernel = request.kernel.square(X)
    prototypes = next(entropy_prototypes(X, kernel, request.sizes, request.seed))
    return _from_residuals(ridge_loo_residuals(nystrom_features(kernel, prototypes)[2], y, Cs), y)


def _path(X: Floats, y: Floats, request: Request, _: Floats) -> Scores:
    """The best leave-one-out accuracy along the path; of equals, the one with fewer vectors."""
    pursuit = pursue(X, y, request.kernel, request.sizes[0], seed=request.seed, **request.options)
    errors = np.sum(y[:, None] * pursuit.left_out_outputs(len(y), numeric=False) <= 0, axis=0)
    return np.array([1 - errors.min(initial=len(y)) / len(y)]), np.array([errors.argmin() if len(errors) else 0.0])


LSSVM_LOO = Tuner("lssvm-loo", KERNEL_AND_C, _lssvm, kernel_matrices(5), borrowed=True)
PIVOT_LOO = Tuner("basis-loo", KERNEL_AND_C, _pivots)
PROTOTYPE_LOO = Tuner("basis-loo", KERNEL_AND_C, _prototypes)
PATH_LOO = Tuner("path-loo", ("log2_lambda",), _path, whole_path=True)


def cross_validation(method: Method, folds: int, scale: str) -> Tuner:
    """Stratified folds. Ties go to the fewest features for a linear method, otherwise the least squared hinge loss."""

    def score(X: Floats, y: np.ndarray, request: Request, Cs: Floats) -> Scores:
        right, loss, count = np.zeros(len(Cs)), np.zeros(len(Cs)), 0
        for training, held_out in stratified_folds(y, folds, request.seed):
            # Scaled afresh: held-out rows of a centred set lean against the others, which misleads a linear model.
            fitted, tested = scaled(scale, X[training], X[held_out])
            if method.fit_each_C:
                paths = method.fit_each_C(fitted, y[training], request, Cs)
            else:
                requests = (replace(request, parameters={**request.parameters, "log2_C": np.log2(C)}) for C in Cs)
                paths = [method.fit(fitted, y[training], each) for each in requests]
            for position, path in enumerate(paths):
                decisions = path.decisions(tested)[:, -1]
                if method.multiclass:
                    right[position] += np.sum(decisions.argmax(axis=1) == y[held_out])
                else:
                    right[position] += np.sum((decisions > 0) == (y[held_out] > 0))
                    hinge = np.maximum(1 - y[held_out] * decisions, 0)
                    loss[position] += path.n_used[-1] if method.linear else hinge @ hinge
            count += len(held_out)
        return right / max(count, 1), loss / max(count, 1)

    return Tuner(f"{folds}-fold-cv", method.parameters, score)


def tuners_of(method: Method, folds: int, scale: str = "none") -> dict[str, Tuner]:
    return {tuner.criterion: tuner for tuner in method.tuners or [cross_validation(method, folds, scale)]}
