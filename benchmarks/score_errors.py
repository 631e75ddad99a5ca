"""How often the error of one score covers what it is for: the fitted models' mean score on new rows.

Each simulated table comes with many fresh rows from the same source, which tell that true score. The splits and the
errors are the product's own. `estimate.py` asks the same of the whole `fit` command, on fewer tables.
"""

from dataclasses import dataclass

import numpy as np
from joblib import Parallel, delayed
from measure import TARGET_HEADER, against, print_table
from scipy.spatial import KDTree

from kmpsvm_cli.core.kernels import Gaussian
from kmpsvm_cli.evaluation.holdout import Holdout
from kmpsvm_cli.evaluation.metrics import METRICS, Outcome
from kmpsvm_cli.evaluation.resampling import Resampling
from kmpsvm_cli.solvers.pursuit.kmp import pursue

TABLES = 400  # for each design and model
FEATURES = 4
FRESH = 20  # times the rows of a table
LOWEST, HIGHEST = 0.93, 0.98


@dataclass(frozen=True)
class Design:
    rows: int = 200
    folds: int | None = None
    train: float | None = None  # the share of the rows, for random splits
    rounds: int = 1
    subject: int = 1  # rows of each
    test_file: int = 0  # further rows
    separation: float = 0.9  # The best possible accuracy is then 0.82.
    metric: str = "accuracy"


DESIGNS = {
    "2 folds": Design(folds=2),
    "5 folds": Design(folds=5),
    "10 folds": Design(folds=10),
    "5 folds of 60 rows": Design(60, folds=5),
    "5 folds of 1,000 rows": Design(1000, folds=5),
    "5 folds of pure noise": Design(folds=5, separation=0.0),
    "5 folds of an easy table": Design(folds=5, separation=1.8),
    "5 folds of 30 subjects": Design(300, folds=5, subject=10),
    "3 × 5 folds": Design(folds=5, rounds=3),
    "one split, 70% train": Design(train=0.7),
    "3 splits, 70% train": Design(train=0.7, rounds=3),
    "20 splits, 70% train": Design(train=0.7, rounds=20),
    "20 splits, 10% train": Design(600, train=0.1, rounds=20),
    "a test file": Design(train=1.0, test_file=200),
    "5 folds, balanced accuracy": Design(folds=5, metric="balanced_accuracy"),
    "5 folds, AUC": Design(folds=5, metric="auc"),
    "5 folds, RMSE": Design(folds=5, metric="rmse"),
    "5 folds, R²": Design(folds=5, metric="r2"),
}


def linear(X, y):
    weights = np.linalg.lstsq(np.column_stack([X, np.ones(len(X))]), y)[0]
    return lambda rows: rows @ weights[:-1] + weights[-1]


def neighbours(X, y):
    tree = KDTree(X)
    return lambda rows: y[tree.query(rows, 3)[1]].mean(axis=1)


def kmp(X, y):
    path = pursue(X, y, Gaussian(0.25), 6, candidates=40).path([6])
    return lambda rows: path.decisions(rows)[:, 0]


MODELS = {"linear": linear, "3 neighbours": neighbours, "KMP, 6 vectors": kmp}


def drawn_rows(design, n_rows, rows_a_subject, generator):
    """Features, targets and subjects. A subject has one class, and rows that are much alike."""
    subjects = np.arange(n_rows) // rows_a_subject
    signs = generator.choice([-1.0, 1.0], n_rows)[subjects]
    noise = 0.9 * generator.standard_normal((n_rows, FEATURES))[subjects]
    noise += np.sqrt(1 - 0.9**2) * generator.standard_normal(noise.shape)
    if METRICS[design.metric].numeric:
        return noise, np.sin(noise[:, 0]) + 0.5 * noise[:, 1] + 0.5 * generator.standard_normal(n_rows), subjects
    return noise + signs[:, None] * design.separation / np.sqrt(FEATURES), signs, subjects


def splits_of(design, y, subjects, seed):
    holdout = Holdout("groups", subjects[: design.rows], "")
    strata = np.zeros(design.rows, dtype=int) if METRICS[design.metric].numeric else (y[: design.rows] > 0).astype(int)
    if design.test_file:
        return [(np.arange(design.rows), np.arange(design.rows, len(y)))]
    if design.folds:
        return [fold for repeat in range(design.rounds) for fold in holdout.folds(strata, design.folds, seed, repeat)]
    generator = np.random.default_rng(seed)
    return [holdout.split(None, int(design.train * design.rows), generator) for _ in range(design.rounds)]


def outcome_of(metric, y, decisions):
    if metric.numeric:
        return Outcome(y, decisions[:, None])
    scores = np.column_stack([-decisions, decisions])[:, None, :]
    return Outcome((y > 0).astype(int), (decisions[:, None] > 0).astype(int), scores)


def error_and_truth(design, model, seed):
    generator, metric = np.random.default_rng(seed), METRICS[design.metric]
    X, y, subjects = drawn_rows(design, design.rows + design.test_file, design.subject, generator)
    splits = splits_of(design, y, subjects, seed)
    row_scores, true_scores = [], []
    for training, test in splits:
        decide = model(X[training], y[training])
        row_scores.append(metric.row_scores(outcome_of(metric, y[test], decide(X[test]))))
        fresh_X, fresh_y, _ = drawn_rows(design, FRESH * design.rows // len(splits), 1, generator)
        true_scores.append(metric.values(outcome_of(metric, fresh_y, decide(fresh_X)))[0])
    trained, tested = zip(*splits, strict=True)
    resampling = Resampling(tested, subjects, most_units=subjects[-1] + 1, trained=trained)
    values = np.array([scores.mean(axis=0) for scores in row_scores])
    error = resampling.score_error(resampling.estimates(values, row_scores, not metric.numeric), metric)
    return error, np.mean(true_scores)


def covers(error, truth):
    """Whether two standard errors on each side hold the true score, and whether the 95% interval does."""
    (low,), (high,) = error.interval()
    return abs(error.score[0] - truth) <= 2 * error.standard_error[0], low <= truth <= high


def coverage(design, model, tables):
    return np.mean([covers(*error_and_truth(design, model, seed)) for seed in tables], axis=0)


if __name__ == "__main__":
    found = Parallel(n_jobs=-1)(
        delayed(coverage)(design, model, range(number * TABLES, (number + 1) * TABLES))
        for design in DESIGNS.values()
        for number, model in enumerate(MODELS.values())
    )
    shares = np.reshape(found, (len(DESIGNS), len(MODELS), 2))
    rows = [
        (name, *(f"{100 * share:.1f}" for share in (*by_model[:, 0], *by_model.mean(axis=0))))
        for name, by_model in zip(DESIGNS, shares, strict=True)
    ]
    header = ("design", *MODELS, "all three", "all three, by the interval")
    print_table(f"Percent of {TABLES} tables whose true score is within two standard errors", header, rows)
    by_design = shares[:, :, 0].mean(axis=1)
    targets = [
        against("the lowest coverage of a design", by_design.min(), low=LOWEST),
        against("the highest", by_design.max(), high=HIGHEST),
    ]
    print_table("Targets", TARGET_HEADER, targets)
