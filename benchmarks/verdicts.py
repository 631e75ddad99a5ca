"""How often a claim of a lead gets a decisive verdict: between methods that are equal by construction, and with a lead.

A simulated table has three blocks of features, which are independent given the label. The first two are equally
informative and the third less so, and a method sees one block. The splits, errors and judges are the product's own.
"""

from types import SimpleNamespace

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from measure import TARGET_HEADER, against, print_table

from kmpsvm_cli.core.kernels import Gaussian
from kmpsvm_cli.datasets.dataset import Dataset
from kmpsvm_cli.evaluation.estimate import Sample
from kmpsvm_cli.experiment.analysis.judges import JUDGES
from kmpsvm_cli.experiment.analysis.judges.finding import HOLDS, INCONCLUSIVE, Case
from kmpsvm_cli.experiment.config.claim import Claim
from kmpsvm_cli.experiment.splits import Splitter
from kmpsvm_cli.solvers.pursuit.kmp import pursue

ROWS, WIDTH = 600, 3
SEPARATIONS = (0.7, 0.7, 0.47)  # The best possible accuracies are 0.76, 0.76 and 0.68.
SIZES = tuple(range(3, 13))
# The splitter, the realisations, the rows of a fixed test file, and the rows of each subject.
DESIGNS = {
    "20 splits, 70% train": (Splitter(0.7), 20, 0, 1),
    "20 splits, 10% train": (Splitter(0.1), 20, 0, 1),
    "3 splits, 70% train": (Splitter(0.7), 3, 0, 1),
    "one split, 70% train": (Splitter(0.7), 1, 0, 1),
    "5 folds": (Splitter(folds=5, stratify=True), 5, 0, 1),
    "4 × 5 folds": (Splitter(folds=5, stratify=True), 20, 0, 1),
    "a fixed test file of 30%": (Splitter(), 1, 180, 1),
    "5 folds of 120 subjects": (Splitter(folds=5), 5, 0, 5),
}
# One training set tells nothing of the luck of training rows, so a verdict there is about the two fitted models.
LIMIT = {"one split, 10% train": (Splitter(0.1), 1, 0, 1)}
CLAIMS = {
    "at one size": {"sizes": [8]},
    "at every size": {"sizes": list(SIZES), "every_size": True},
    "at the best size": {},
}


def linear(X, y, X_test):
    weights = np.linalg.lstsq(np.column_stack([X, np.ones(len(X))]), y)[0]
    return (X_test @ weights[:-1] + weights[-1])[:, None]


def kmp(X, y, X_test):
    return pursue(X, y, Gaussian(0.25), SIZES[-1], candidates=40).path(SIZES).decisions(X_test)


MODELS = {"linear": (linear, (), ["at one size"]), "KMP": (kmp, SIZES, list(CLAIMS))}


def simulated_table(seed, n_test, rows_each):
    generator = np.random.default_rng(seed)
    subjects = np.arange(ROWS) // rows_each
    labels = generator.integers(2, size=ROWS)[subjects]
    noise = generator.standard_normal((ROWS, 3 * WIDTH))[subjects]
    if rows_each > 1:
        noise = 0.95 * noise + 0.3 * generator.standard_normal(noise.shape)
    X = noise + np.outer(2 * labels - 1, np.repeat(SEPARATIONS, WIDTH) / np.sqrt(WIDTH))
    return Dataset(pd.DataFrame(X), labels, ("a", "b"), n_test, groups=subjects if rows_each > 1 else None)


def verdicts(model, design, seed):
    """For each claim: did equals get a verdict, did a real lead hold, and would the splits alone give equals one?"""
    (fit, sizes, claims), (splitter, count, n_test, rows_each) = MODELS[model], design
    dataset = simulated_table(seed, n_test, rows_each)
    X, y = dataset.features.to_numpy(), 2.0 * dataset.labels - 1
    splits = [splitter.rows(dataset, number) for number in range(count)]
    sample, sweeps = Sample([test for _, test in splits], dataset.groups), []
    for block in np.split(X, 3, axis=1):
        right = [1.0 * (y[test, None] * fit(block[rows], y[rows], block[test]) > 0) for rows, test in splits]
        curve = sample.estimates(np.array([each.mean(axis=0) for each in right]), right, counted=True)
        entry, plan = SimpleNamespace(label="", sizes=sizes), SimpleNamespace(metrics=["accuracy"])
        sweeps.append(SimpleNamespace(entry=entry, plan=plan, curve=curve, models=curve))

    leads = (sweeps[0].curve.splits - sweeps[1].curve.splits)[:, sizes.index(8) if sizes else 0]
    by_splits = abs(leads.mean()) > (2 * leads.std(ddof=1) / np.sqrt(count) if count > 1 else 0)
    found = []
    for name in claims:
        claim = Claim(claim=name, kind="leads", method="a", against="b", **CLAIMS[name])
        equal, weaker = (JUDGES["leads"](Case(claim, sweeps[:1], [rival], [], [])).verdict for rival in sweeps[1:])
        found.append((equal != INCONCLUSIVE, weaker == HOLDS, by_splits))
    return found


def rates(model, design, tables, jobs=1):
    """(claims, 3): the means of `verdicts` over seeded tables."""
    return np.mean(Parallel(jobs)(delayed(verdicts)(model, design, seed) for seed in range(tables)), axis=0)


if __name__ == "__main__":
    rows, between_equals = [], []
    for name, design in (DESIGNS | LIMIT).items():
        line, of_kmp = rates("linear", design, 300, -1), rates("KMP", design, 100, -1)
        both = np.vstack([line, of_kmp])
        rows.append((name, f"{line[0, 2]:.2f}", *(f"{equal:.2f}; {lead:.2f}" for equal, lead, _ in both)))
        if name in DESIGNS:
            between_equals.append(both[:, 0])
    print_table(
        "Decisive verdicts between equals; and real leads that hold",
        ("design", "linear, by the splits alone", "linear", *(f"KMP, {name}" for name in CLAIMS)),
        rows,
    )
    names = ["linear", *(f"KMP, {name}" for name in CLAIMS)]
    shares = zip(names, np.mean(between_equals, axis=0), strict=True)
    print_table(
        "Targets", TARGET_HEADER, [against(f"between equals, {name}", share, high=0.07) for name, share in shares]
    )
