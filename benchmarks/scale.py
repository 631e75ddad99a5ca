"""Many rows: 20 features and 32 vectors on 50,000 and 500,000 rows, and two thirds of Adult beside an SVC."""

import numpy as np
from measure import TARGET_HEADER, against, in_fresh_process, peak_bytes, print_table, seconds
from sklearn.model_selection import StratifiedKFold, cross_validate
from sklearn.svm import SVC

from kmpsvm_cli import CompactKernelClassifier, KMPClassifier
from kmpsvm_cli.datasets.bundled import load_bundled

MODELS = {
    "kmp-compact": CompactKernelClassifier(32),
    "KMP-SSE, 200 candidates": KMPClassifier(32, bias="free", gamma=1 / 40, candidates=200),
}


def smooth_rule(rows, seed):
    """Four of the 20 features matter."""
    X = np.random.default_rng(seed).standard_normal((rows, 20))
    return X, np.sin(2 * X[:, 0]) + X[:, 1] * X[:, 2] + 0.5 * (X[:, 3] ** 2 - 1) > 0


def fit_rule(name, rows):
    X, y = smooth_rule(rows, 0)
    MODELS[name].fit(X[:100], y[:100])  # loads the compiled code
    time = seconds(lambda: MODELS[name].fit(X, y))
    return time, MODELS[name].score(*smooth_rule(rows, 1)), peak_bytes() / 2**30


def many_rows():
    figures = {(name, rows): in_fresh_process(fit_rule, name, rows) for name in MODELS for rows in (50_000, 500_000)}
    print_table(
        "A smooth rule on 4 of 20 features; memory is the whole process's, with prediction of as many rows",
        ("model", "rows", "fit, s", "test accuracy", "peak GiB"),
        [
            (name, f"{rows:,}", f"{t:.1f}", f"{score:.3f}", f"{peak:.2f}")
            for (name, rows), (t, score, peak) in figures.items()
        ],
    )
    small, large = figures["kmp-compact", 50_000], figures["kmp-compact", 500_000]
    rows = [
        against("time for ten times the rows", large[0] / small[0], high=12),
        against("peak GiB", large[2], high=2),
        against("the lower accuracy", min(small[1], large[1]), 0.9),
    ]
    print_table("Targets for kmp-compact", TARGET_HEADER, rows)


def much_of_adult():
    adult = load_bundled("adult")
    X, y = adult.features.to_numpy(float), adult.labels
    models = {
        "kmp-compact, 32 vectors, tuning included": CompactKernelClassifier(32),
        "KMP-SSE, 32 of 1,000 candidates, λ = 2^-6": KMPClassifier(32, gamma=2.0**-6, candidates=1000),
        "SVC, λ = 2^-6, C = 4, not searched": SVC(gamma=2.0**-6, C=4, cache_size=2000),
    }
    training, test = next(StratifiedKFold(3, shuffle=True, random_state=0).split(X, y))
    rows = []
    for name, model in models.items():
        result = cross_validate(model, X, y, cv=[(training, test)], return_estimator=True)
        fitted, accuracy, fit = (result[key][0] for key in ("estimator", "test_score", "fit_time"))
        size = getattr(fitted, "n_vectors_", None) or len(fitted.support_)
        predict = 1e6 * result["score_time"][0] / len(test)
        rows.append((name, f"{accuracy:.4f}", f"{size:,}", f"{fit:.1f}", f"{predict:.1f}"))
    header = ("model", "test accuracy", "vectors", "fit, s", "predict, µs a row")
    print_table(f"Adult, trained on {len(training):,} rows and tested on the other {len(test):,}", header, rows)


if __name__ == "__main__":
    many_rows()
    much_of_adult()
