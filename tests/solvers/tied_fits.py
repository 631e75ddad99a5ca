"""Fits and folds of data that is full of ties. As a script, it saves them in the named file."""

import sys
from itertools import product

import numpy as np
from samples import noisy_rings

from kmpsvm_cli.core.kernels import Gaussian
from kmpsvm_cli.evaluation.holdout import Holdout
from kmpsvm_cli.solvers.baselines.fs_lssvm import fit_fs_lssvm
from kmpsvm_cli.solvers.baselines.fsa_lssvm import fit_fsa_lssvm
from kmpsvm_cli.solvers.baselines.fvs_lssvm import fit_fvs_lssvm
from kmpsvm_cli.solvers.baselines.l0_lssvm import fit_l0_lssvm
from kmpsvm_cli.solvers.baselines.lssvm import fit_lssvm
from kmpsvm_cli.solvers.baselines.p_lssvm import fit_p_lssvm
from kmpsvm_cli.solvers.baselines.pruned_lssvm import fit_pruned_lssvm
from kmpsvm_cli.solvers.baselines.spsvm import fit_spsvm
from kmpsvm_cli.solvers.baselines.svm import fit_svm
from kmpsvm_cli.solvers.pursuit.kmp import pursue

SIZES = (1, 2, 3, 5, 8, 13, 20, 40, 70)
SETTINGS = ((-8, 8), (-3, 3), (0, 3), (3, 3), (8, 0))  # log2 of lambda and of C
FITS = {
    "kmp-sse": lambda X, y, kernel, C: pursue(X, y, kernel, SIZES[-1]).path(SIZES),
    "kmp-loo": lambda X, y, kernel, C: pursue(X, y, kernel, SIZES[-1], "loo").path(SIZES),
    "kmp-loowb": lambda X, y, kernel, C: pursue(X, y, kernel, SIZES[-1], "loo", "constrained").path(SIZES),
    "spsvm": lambda X, y, kernel, C: fit_spsvm(X, y, kernel, [C], SIZES, seed=1)[0],
    "p-lssvm": lambda X, y, kernel, C: fit_p_lssvm(X, y, kernel, np.array([C]), SIZES)[0],
    "fs-lssvm": lambda X, y, kernel, C: fit_fs_lssvm(X, y, kernel, np.array([C]), SIZES, seed=1)[0],
    "l0-lssvm": lambda X, y, kernel, C: fit_l0_lssvm(X, y, kernel, [C], SIZES, seed=1)[0],
    "svm": lambda X, y, kernel, C: fit_svm(X, y, kernel, [C])[0],
    "lssvm": lambda X, y, kernel, C: fit_lssvm(X, y, kernel, [C])[0],
    "fsa-lssvm": lambda X, y, kernel, C: fit_fsa_lssvm(X, y, kernel, [C], SIZES)[0],
    "fvs-lssvm": lambda X, y, kernel, C: fit_fvs_lssvm(X, y, kernel, [C], SIZES)[0],
    "pruned by weight": lambda X, y, kernel, C: fit_pruned_lssvm(X, y, kernel, [C], SIZES, "weight")[0],
    "pruned by error": lambda X, y, kernel, C: fit_pruned_lssvm(X, y, kernel, [C], SIZES, "error")[0],
}


def tied_sets():
    """Training rows, their labels and test rows, by name."""
    generator = np.random.default_rng(0)
    lattice = 0.3 * np.array(list(product(range(10), repeat=2)))
    cube = 0.7 * np.array(list(product([0, 1], repeat=7)))
    copies = np.where(generator.random((350, 6)) < 0.4, 1.0, 0.0)  # Equal rows get opposite labels.
    sets = {
        "lattice": (lattice, (lattice[:, 0] > 1.4) ^ (lattice[:, 1] > 1.4), generator.uniform(0, 2.7, (200, 2))),
        "cube": (cube, cube.sum(axis=1) > 2.2, generator.uniform(0, 0.7, (200, 7))),
        "copies": (copies[:150], copies[:150, :3].sum(axis=1) + generator.normal(0, 0.5, 150) > 1.3, copies[150:]),
        "rings": (*noisy_rings(150), generator.standard_normal((200, 2))),
    }
    return {name: (X, np.where(labels > 0, 1.0, -1.0), X_test) for name, (X, labels, X_test) in sets.items()}


def outcomes(kernel_type=Gaussian):
    """For each fit, a column for each size: its count of vectors, then its predictions."""
    found = {}
    for (name, (X, y, X_test)), method, (log2_lambda, log2_C) in product(tied_sets().items(), FITS, SETTINGS):
        path = FITS[method](X, y, kernel_type(2.0**log2_lambda), 2.0**log2_C)
        found[f"{method} on {name} at {log2_lambda}"] = np.vstack([path.n_used, path.decisions(X_test) > 0])
    return found | pruned_to_copies() | grouped_folds()


def pruned_to_copies():
    """Rows that are copies with opposite labels get huge weights, which cancel. Test rows lie midway between others."""
    found = {}
    for seed, (name, (log2_lambda, log2_C)) in product(range(6), {"far": (3, 14), "near": (1, 18)}.items()):
        generator = np.random.default_rng(seed)
        distinct = np.where(generator.random((260, 12)) < 0.4, 1.0, 0.0)
        X = np.vstack([distinct[:60], distinct[:6], distinct[:4]])
        y = np.concatenate([np.tile([1.0, -1.0], 30), np.tile([-1.0, 1.0], 5)])
        (path,) = fit_pruned_lssvm(X, y, Gaussian(2.0**log2_lambda), [2.0**log2_C], range(10, 20), "weight")
        found[f"pruned to copies, {name}, {seed}"] = path.decisions(distinct[60:]) > 0
    return found


def grouped_folds():
    """With classes of equal sizes, several folds are always equally full."""
    found = {}
    for rows, classes in product((30, 50, 70), (3, 5)):
        holdout = Holdout("copies", np.maximum(np.arange(rows * classes) - 1, 0), "")
        folds = holdout.folds(np.repeat(np.arange(classes), rows), 3, seed=0)
        found[f"folds of {classes} classes of {rows}"] = np.concatenate([held_out for _, held_out in folds])
    return found


if __name__ == "__main__":
    np.savez(sys.argv[1], **outcomes())
