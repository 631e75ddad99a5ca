"""kmp-compact on simulated tables of 300 rows, with 5,000 columns and with 500.

`python benchmarks/wide.py accuracy` also fits every kind of table without the shortcuts for wide ones, which is slow.
"""

import sys
import time
from unittest.mock import patch

import numpy as np
from measure import TARGET_HEADER, against, print_table

from kmpsvm_cli import CompactKernelClassifier, CompactKernelRegressor
from kmpsvm_cli.solvers.compact import wide
from kmpsvm_cli.solvers.compiled import one_thread

TRAINING_ROWS, TEST_ROWS = 300, 1500


def shifted(count, distance):
    """Two classes whose means lie this far apart, spread evenly over `count` columns."""

    def make(X, generator):
        labels = generator.integers(2, size=len(X))
        used = min(count, X.shape[1])
        X[:, :used] += (labels[:, None] - 0.5) * distance / np.sqrt(used)
        return labels

    return make


def curved(X, generator):
    """Three columns tell, one of them by its square."""
    return (X[:, 0] + X[:, 1] + X[:, 2] ** 2 - 1 + 0.3 * generator.normal(size=len(X)) > 0).astype(int)


def factors(X, generator):
    """Every column mixes the same six causes, as a spectrum's do. Two of the causes give three classes."""
    causes = generator.normal(size=(len(X), 6))
    X += 0.3 * causes @ generator.normal(size=(6, X.shape[1]))
    return np.digitize(causes[:, 0] + causes[:, 1] ** 2, [0.2, 1.4])


def number(X, generator):
    """Five columns give a number."""
    return X[:, :5].sum(axis=1) + generator.normal(size=len(X))


KINDS = {
    "5 columns tell": shifted(5, 3.0),
    "3 tell, on a curve": curved,
    "5 give a number": number,
    "100 tell": shifted(100, 4.0),
    "1,000 tell": shifted(1000, 5.0),
    "all mix six causes": factors,
}


def measured(kind, columns, seed=0):
    """Return the CPU seconds of a fit of 16 vectors, and its test accuracy or R²."""
    generator = np.random.default_rng(seed)
    X = generator.normal(size=(TRAINING_ROWS + TEST_ROWS, columns))
    labels = KINDS[kind](X, generator)
    X = X[:, generator.permutation(columns)]
    estimator = CompactKernelRegressor(16) if KINDS[kind] is number else CompactKernelClassifier(16)
    with one_thread():
        start = time.process_time()
        estimator.fit(X[:TRAINING_ROWS], labels[:TRAINING_ROWS])
        seconds = time.process_time() - start
    return seconds, estimator.score(X[TRAINING_ROWS:], labels[TRAINING_ROWS:])


def speed():
    rows, targets = [], []
    for kind in "5 columns tell", "1,000 tell":
        (narrow_seconds, _), (seconds, accuracy) = measured(kind, 500), measured(kind, 5000)
        rows.append((kind, f"{narrow_seconds:.1f}", f"{seconds:.1f}", f"{accuracy:.3f}"))
        targets.append(against(f"5,000 columns over 500, where {kind}", seconds / narrow_seconds, high=4))
    print_table("CPU seconds", ("table", "500 columns", "5,000 columns", "accuracy with 5,000"), rows)
    print_table("Targets", TARGET_HEADER, targets)


def accuracy():
    rows = []
    for kind in KINDS:
        seconds, score = measured(kind, 5000)
        with patch.object(wide, "FEWEST_INPUTS", np.inf):
            plain_seconds, plain_score = measured(kind, 5000)
        rows.append((kind, f"{score:.3f}", f"{plain_score:.3f}", f"{seconds:.1f}", f"{plain_seconds:.1f}"))
    print_table("On 5,000 columns", ("table", "accuracy or R²", "without shortcuts", "CPU seconds", "without"), rows)


if __name__ == "__main__":
    measured("5 columns tell", 5)  # This loads the compiled code.
    speed()
    if "accuracy" in sys.argv:
        accuracy()
