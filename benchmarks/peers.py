"""The rivals of kmp-compact, each tuned on the training rows by three-fold cross-validation."""

import numpy as np
from fastrvm import RVC
from sklearn.kernel_approximation import Nystroem
from sklearn.linear_model import RidgeClassifier
from sklearn.model_selection import GridSearchCV, StratifiedKFold
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC

FOLDS = StratifiedKFold(3, shuffle=True, random_state=0)


def gammas(X):
    return np.array([1 / 16, 1 / 4, 1, 4]) / X.var(axis=0).sum()


def svc_search(X):
    """3 × 4 settings, on all cores."""
    return GridSearchCV(SVC(cache_size=1000), {"C": [1, 10, 100], "gamma": gammas(X)}, cv=FOLDS, n_jobs=-1)


def rvm_search(X):
    return GridSearchCV(RVC(), {"gamma": gammas(X)}, cv=FOLDS, n_jobs=-1)


def nystroem_search(X, size):
    grid = {"ridgeclassifier__alpha": [1e-4, 1e-2, 1], "nystroem__gamma": gammas(X)}
    return GridSearchCV(make_pipeline(Nystroem(n_components=size, random_state=0), RidgeClassifier()), grid, cv=FOLDS)
