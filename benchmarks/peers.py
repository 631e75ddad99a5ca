"""The rivals of kmp-compact, each tuned on standardised training rows by three-fold cross-validation."""

import time
import warnings
from typing import NamedTuple

import numpy as np
from joblib import Parallel, delayed, parallel_config
from lightgbm import LGBMClassifier, LGBMRegressor
from sklearn.exceptions import ConvergenceWarning
from sklearn.kernel_approximation import Nystroem
from sklearn.linear_model import RidgeClassifier
from sklearn.model_selection import GridSearchCV, KFold, StratifiedKFold
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC, SVR

from kmpsvm_cli import CompactKernelClassifier, CompactKernelRegressor

SIZE = 16  # our vectors, and the network's hidden units
FOLDS = StratifiedKFold(3, shuffle=True, random_state=0)
PLAIN_FOLDS = KFold(3, shuffle=True, random_state=0)


def gammas(X):
    return np.array([1 / 16, 1 / 4, 1, 4]) / X.var(axis=0).sum()


def svm_search(X, numeric=False, jobs=1):
    """3 × 4 settings."""
    model, folds = (SVR(cache_size=1000), PLAIN_FOLDS) if numeric else (SVC(cache_size=1000), FOLDS)
    return GridSearchCV(model, {"C": [1, 10, 100], "gamma": gammas(X)}, cv=folds, n_jobs=jobs)


def network_search(numeric):
    """One hidden layer, by L-BFGS, which suits small tables better than Adam does; 4 strengths of weight decay."""
    kind, folds = (MLPRegressor, PLAIN_FOLDS) if numeric else (MLPClassifier, FOLDS)
    network = kind(hidden_layer_sizes=(SIZE,), solver="lbfgs", max_iter=200, random_state=0)
    return GridSearchCV(network, {"alpha": [0.01, 0.3, 3, 15]}, cv=folds)


def boosting_search(numeric):
    """2 sizes of tree × 2 numbers of rounds."""
    kind, folds = (LGBMRegressor, PLAIN_FOLDS) if numeric else (LGBMClassifier, FOLDS)
    trees = kind(max_bin=63, min_child_samples=10, colsample_bytree=0.7, n_jobs=1, verbose=-1, random_state=0)
    return GridSearchCV(trees, {"num_leaves": [4, 16], "n_estimators": [40, 200]}, cv=folds)


def nystroem_search(X, size):
    grid = {"ridgeclassifier__alpha": [1e-4, 1e-2, 1], "nystroem__gamma": gammas(X)}
    return GridSearchCV(make_pipeline(Nystroem(n_components=size, random_state=0), RidgeClassifier()), grid, cv=FOLDS)


class Outcome(NamedTuple):
    """Means over a set's splits. The arrays hold kmp-compact, the SVM, the network and LightGBM, in that order."""

    scores: np.ndarray  # test accuracy or R²
    seconds: np.ndarray  # of CPU time, with tuning
    inputs: float  # that kmp-compact keeps


def contest(X, y, training, test, numeric):
    Z = StandardScaler().fit(X[training]).transform(X)
    standard_y = (y - y[training].mean()) / y[training].std() if numeric else y
    ours = (CompactKernelRegressor if numeric else CompactKernelClassifier)(SIZE)
    ours.fit(X[training[:100]], y[training[:100]])  # loads the compiled code
    rivals = svm_search(Z[training], numeric), network_search(numeric), boosting_search(numeric)
    scores, seconds = [], []
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)
        for model, rows, truth in [(ours, X, y), *((rival, Z, standard_y) for rival in rivals)]:
            start = time.process_time()
            model.fit(rows[training], truth[training])
            seconds.append(time.process_time() - start)
            scores.append(model.score(rows[test], truth[test]))
    return Outcome(np.array(scores), np.array(seconds), X.shape[1] - len(ours.unused_features_))


def contests(tables, numeric):
    """An outcome for each of `tables`, which maps names to X, y and splits. Each split runs on one core."""
    work = [(name, (X, y, *split, numeric)) for name, (X, y, splits) in tables.items() for split in splits]
    with parallel_config("loky", inner_max_num_threads=1):
        results = Parallel(-1)(delayed(contest)(*arguments) for _, arguments in work)
    by_name = {name: [] for name in tables}
    for (name, _), result in zip(work, results, strict=True):
        by_name[name].append(result)
    return {name: mean_outcome(outcomes) for name, outcomes in by_name.items()}


def mean_outcome(outcomes):
    return Outcome(*(np.mean(field, axis=0) for field in zip(*outcomes, strict=True)))


def outcome_table(tables, outcomes, svm):
    """The header and rows, with the best score of each row in bold."""

    def scores(outcome):
        rounded = outcome.scores.round(3)
        return [f"**{score:.3f}**" if score == rounded.max() else f"{score:.3f}" for score in rounded]

    def times(outcome):
        return " / ".join(f"{seconds:.1f}" for seconds in outcome.seconds)

    rows = [
        (name, *scores(outcome), f"{outcome.inputs:.0f} of {tables[name][0].shape[1]}", times(outcome))
        for name, outcome in outcomes.items()
    ]
    mean = mean_outcome(outcomes.values())
    header = ("set", f"kmp-compact, {SIZE}", svm, f"network, {SIZE}", "LightGBM", "features kept", "CPU s of each")
    return header, [*rows, ("mean", *scores(mean), "", times(mean))]
