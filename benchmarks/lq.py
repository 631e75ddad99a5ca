"""The Lq-norm LS-SVM against the dense iteration, and its growth with the features."""

import warnings
from itertools import islice

import numpy as np
from measure import TARGET_HEADER, against, in_fresh_process, peak_bytes, print_table, seconds
from scipy.linalg import cho_factor, cho_solve
from sklearn.preprocessing import scale
from sklearn.svm import LinearSVC

from kmpsvm_cli import LqLSSVMClassifier
from kmpsvm_cli.datasets.bundled import load_bundled
from kmpsvm_cli.solvers.linear.lq_lssvm import EPSILON, START, lq_iterates

Q, RHO, C = 0.5, 16.0, 1.0


def dense(X, y, rounds):
    """The iteration as written, with H'H formed once and a Cholesky solve for each round."""
    Z = np.column_stack([X, np.ones(len(X))])
    H = Z.T @ Z + np.diag(np.append(np.full(X.shape[1], 1 / C), 0.0))
    normal, right_side, solution = H.T @ H, H @ (Z.T @ y), np.full(len(H), START)
    for _ in range(rounds):
        system = normal + np.diag(Q * RHO * (EPSILON + solution**2) ** (Q / 2 - 1))
        solution = cho_solve(cho_factor(system.T, overwrite_a=True, check_finite=False), right_side)
    return solution


def planted(rows, features):
    X = np.random.default_rng(0).standard_normal((rows, features))
    return X, np.sign(X[:, :5].sum(axis=1))


def one_round(features):
    iterates = lq_iterates(*planted(100, features), Q, RHO, C)
    next(iterates)
    return np.median([seconds(lambda: next(iterates)) for _ in range(60)])


def memory_of_wide_fit():
    with warnings.catch_warnings(action="ignore"):
        LqLSSVMClassifier(Q, RHO, C).fit(*planted(100, 50_000))
    return peak_bytes() / 2**30


if __name__ == "__main__":
    leukemia = load_bundled("leukemia")
    X, y = scale(leukemia.features.to_numpy()), 2.0 * leukemia.labels - 1
    ours, solutions = LqLSSVMClassifier(Q, RHO, C), []
    peer = LinearSVC(penalty="l1", dual=False, max_iter=100_000, random_state=0)
    fast, l1 = seconds(lambda: ours.fit(X, y), 5), seconds(lambda: peer.fit(X, y), 5)
    slow = seconds(lambda: solutions.append(dense(X, y, ours.n_iter_)))
    difference = np.abs(solutions[0] - next(islice(lq_iterates(X, y, Q, RHO, C), ours.n_iter_ - 1, None))).max()
    print_table(
        f"Leukemia, 38 × 3,051: {ours.n_iter_} rounds, and the two iterations differ by {difference:.0e}",
        ("method", "seconds", "features kept"),
        [
            ("Lq-norm LS-SVM", f"{fast:.3f}", np.count_nonzero(ours.coef_)),
            ("the dense iteration", f"{slow:.1f}", np.sum(np.abs(solutions[0][:-1]) >= 1e-3)),
            ("scikit-learn's L1 LinearSVC", f"{l1:.3f}", np.count_nonzero(peer.coef_)),
        ],
    )
    narrow, wide = np.min([[one_round(5000), one_round(50_000)] for _ in range(3)], axis=0)
    rows = [
        against("the dense iteration's time over ours", slow / fast, 100),
        against("a round on 100 × 50,000 over one on 100 × 5,000", wide / narrow, high=12),
        against("GiB for a fit on 100 × 50,000, whole process", in_fresh_process(memory_of_wide_fit), high=1),
    ]
    print_table("Targets", TARGET_HEADER, rows)
