"""kmp-compact beside a grid-searched SVC, fastrvm, and Nystroem with ridge, on each set's first realisation."""

from fastrvm import RVC
from measure import TARGET_HEADER, against, print_table, seconds, split_of
from peers import FOLDS, gammas, nystroem_search, svm_search
from sklearn.model_selection import GridSearchCV

from kmpsvm_cli import CompactKernelClassifier

SETS = {"banana": (400, 8), "splice": (1000, 8), "image": (1300, 32), "adult": (6000, 4)}
RVM_ROWS = 400  # Its search takes minutes on 1,000 rows.


def compare(name, train, size):
    """For each model: accuracy, vectors, seconds to fit, and microseconds to predict a row."""
    X, y, X_test, y_test = split_of(name, train)
    figures = {}

    def measure(title, model, count):
        fit = seconds(lambda: model.fit(X, y))
        predict = seconds(lambda: model.predict(X_test), 2 if count(model) > 1000 else 20)
        figures[title] = model.score(X_test, y_test), count(model), fit, 1e6 * predict / len(X_test)

    measure("kmp-compact", CompactKernelClassifier(size), lambda model: model.n_vectors_)
    measure("SVC search", svm_search(X, jobs=-1), lambda model: len(model.best_estimator_.support_))
    if train <= RVM_ROWS:
        rvm_search = GridSearchCV(RVC(), {"gamma": gammas(X)}, cv=FOLDS, n_jobs=-1)
        measure("fastrvm search", rvm_search, lambda model: len(model.best_estimator_.relevance_))
    measure("Nystroem, ridge", nystroem_search(X, size), lambda _: size)
    return figures


if __name__ == "__main__":
    CompactKernelClassifier(2).fit(*split_of("banana", 100)[:2])  # loads the compiled code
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
