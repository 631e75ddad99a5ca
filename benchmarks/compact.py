"""kmp-compact beside a grid-searched SVC, fastrvm, and Nystroem with ridge, on each set's first realisation."""

import numpy as np
from measure import TARGET_HEADER, against, print_table, seconds, split_of
from peers import nystroem_search, rvm_search, svc_search

from kmpsvm_cli import CompactKernelClassifier

SETS = {"banana": (400, 8), "splice": (1000, 8), "image": (1300, 32), "adult": (6000, 4)}
RVM_ROWS = 2000  # One fit on all 6,000 Adult rows takes minutes, and can end with no vectors.


def compare(name, train, size):
    """For each model: accuracy, vectors, seconds to fit, and microseconds to predict a row."""
    X, y, X_test, y_test = split_of(name, train)
    figures = {}

    def measure(title, model, count, rows=slice(None)):
        fit = seconds(lambda: model.fit(X[rows], y[rows]))
        predict = seconds(lambda: model.predict(X_test), 2 if count(model) > 1000 else 20)
        figures[title] = model.score(X_test, y_test), count(model), fit, 1e6 * predict / len(X_test)

    measure("kmp-compact", CompactKernelClassifier(size), lambda model: model.n_vectors_)
    measure("SVC search", svc_search(X), lambda model: len(model.best_estimator_.support_))
    title = "fastrvm search" + f", on {RVM_ROWS:,} rows" * (train > RVM_ROWS)
    sample = np.random.default_rng(0).permutation(train)[:RVM_ROWS]
    measure(title, rvm_search(X), lambda model: len(model.best_estimator_.relevance_), sample)
    measure("Nystroem, ridge", nystroem_search(X, size), lambda _: size)
    return figures


if __name__ == "__main__":
    results = {name: compare(name, *shape) for name, shape in SETS.items()}
    rows = [
        (name, title, f"{accuracy:.3f}", f"{size:,}", f"{fit:.2f}", f"{predict:.2f}")
        for name, figures in results.items()
        for title, (accuracy, size, fit, predict) in figures.items()
    ]
    print_table("One split of each set", ("set", "model", "accuracy", "vectors", "fit, s", "predict, µs a row"), rows)
    ours, svc = results["adult"]["kmp-compact"], results["adult"]["SVC search"]
    rows = [
        against("Adult: the SVC search's fit time over ours", svc[2] / ours[2], 1),
        against("Adult: the SVC's prediction time over ours", svc[3] / ours[3], 100),
    ]
    print_table("Targets", TARGET_HEADER, rows)
