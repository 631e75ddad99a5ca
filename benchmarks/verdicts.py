"""How often a claim gets a decisive verdict: between methods that are equal by construction, and with a real lead.

A simulated table has blocks of features that are independent given the label, and a method sees one block. Four blocks
are equally informative, which gives six pairs of equals, and the fifth is less so. The splits, errors and judges are
the product's own.

Those blocks are equal on new data, but not on the rows of one table. Equals on this table are twins: one model on one
block, each of which learns from a random part of every training set.
"""

from dataclasses import dataclass, replace
from itertools import combinations
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
from measure import TARGET_HEADER, against, print_table
from scipy.signal import lfilter
from scipy.spatial.distance import cdist

from kmpsvm_cli.core.kernels import Gaussian
from kmpsvm_cli.datasets.dataset import Dataset
from kmpsvm_cli.evaluation.claims import FAILS, HOLDS, INCONCLUSIVE, NEW_DATA, THIS_TABLE
from kmpsvm_cli.experiment.analysis.judges import judge
from kmpsvm_cli.experiment.analysis.judges.case import Case, Skipped
from kmpsvm_cli.experiment.config.claim import Claim
from kmpsvm_cli.experiment.config.schema import Config
from kmpsvm_cli.experiment.plan import Plan
from kmpsvm_cli.experiment.splits import Splitter
from kmpsvm_cli.solvers.pursuit.kmp import pursue

ROWS, WIDTH = 600, 3
SEPARATIONS = (0.7, 0.7, 0.7, 0.7, 0.47)  # The best possible accuracies are 0.76 and 0.68.
SIZES = tuple(range(3, 13))
TWINS_SHARE = 0.8  # of each training set
PAIRS_OF_TWINS, TABLES_OF_TWINS = 30, 20
CONFIG = Config(name="simulated", dataset="banana", methods={"any": {}})


@dataclass(frozen=True)
class Design:
    splitter: Splitter
    realizations: int
    test_file: int = 0  # rows
    subject: int = 1  # rows of each
    published: bool = False  # as pairs of files, so that nothing says which rows are the same
    log: bool = False  # whose neighbouring rows are alike


DESIGNS = {
    "10 splits, 5% train": Design(Splitter(0.05), 10),
    "40 splits, 10% train": Design(Splitter(0.1), 40),
    "2 splits, 10% train": Design(Splitter(0.1), 2),
    "20 splits, 50% train": Design(Splitter(0.5), 20),
    "20 splits, 70% train": Design(Splitter(0.7), 20),
    "3 splits, 70% train": Design(Splitter(0.7), 3),
    "10 splits, 90% train": Design(Splitter(0.9), 10),
    "2 folds": Design(Splitter(folds=2, stratify=True), 2),
    "5 folds": Design(Splitter(folds=5, stratify=True), 5),
    "10 folds": Design(Splitter(folds=10, stratify=True), 10),
    "3 × 5 folds": Design(Splitter(folds=5, stratify=True), 15),
    "5 folds of 120 subjects": Design(Splitter(folds=5), 5, subject=5),
    "5 folds of 20 subjects": Design(Splitter(folds=5), 5, subject=30),
    "10 splits of 120 subjects, 20% train": Design(Splitter(0.2), 10, subject=5),
    "5 stretches of a log": Design(Splitter(folds=5, scheme="stretches"), 5, log=True),
    "a test file, 10 × 50% of the rest": Design(Splitter(0.5), 10, test_file=300),
    "a test file, 10 × 90% of the rest": Design(Splitter(0.9), 10, test_file=480),
    "5 published splits, 20% train": Design(Splitter(0.2), 5, published=True),
    "5 published splits, 80% train": Design(Splitter(0.8), 5, published=True),
}


def linear(X, y, X_test):
    weights = np.linalg.lstsq(np.column_stack([X, np.ones(len(X))]), y)[0]
    return (X_test @ weights[:-1] + weights[-1])[:, None]


def nearest(X, y, X_test):
    return y[cdist(X_test, X, "sqeuclidean").argmin(axis=1), None]


def kmp(X, y, X_test):
    return pursue(X, y, Gaussian(0.25), SIZES[-1], candidates=40).path(SIZES).decisions(X_test)


def claim(kind, **keys):
    return Claim(claim=kind, kind=kind, method="a", against="b", **keys)


KMP_CLAIMS = {
    "KMP at one size": claim("leads", sizes=[8]),
    "at every size": claim("leads", sizes=list(SIZES), every_size=True),
    "at its best size": claim("leads"),
    "with fewer vectors": claim("sparser"),
}
# Each model's sizes, the claims about it, and how many tables it is tried on.
MODELS = {
    linear: ((), {"linear": claim("leads")}, 100),
    nearest: ((), {"nearest neighbour": claim("leads")}, 100),
    kmp: (SIZES, KMP_CLAIMS, 40),
}


def simulated_table(design, seed):
    generator = np.random.default_rng(seed)
    subjects = np.arange(ROWS) // design.subject
    if design.subject > 1:
        labels = generator.permutation(subjects[-1] + 1)[subjects] % 2
    else:
        labels = generator.integers(2, size=ROWS)[np.arange(ROWS) // (10 if design.log else 1)]
    noise = generator.standard_normal((ROWS, len(SEPARATIONS) * WIDTH))[subjects]
    if design.subject > 1:
        noise = 0.95 * noise + 0.3 * generator.standard_normal(noise.shape)
    if design.log:
        noise = lfilter([0.6], [1, -0.8], noise, axis=0)
    X = noise + np.outer(2 * labels - 1, np.repeat(SEPARATIONS, WIDTH) / np.sqrt(WIDTH))
    return Dataset(
        pd.DataFrame(X), labels, ("a", "b"), design.test_file, groups=subjects if design.subject > 1 else None
    )


def simulated_plan(design, seed):
    plan = Plan("", CONFIG, (), Path(), simulated_table(design, seed), (), design.splitter, design.realizations, ())
    if not design.published:
        return plan
    rows, n_train = np.concatenate([np.concatenate(split) for split in plan.splits]), len(plan.splits[0][0])
    pairs = [tuple(np.split(own, [n_train])) for own in np.arange(len(rows)).reshape(-1, ROWS)]
    features, labels = plan.dataset.features.iloc[rows], plan.dataset.labels[rows]
    return replace(plan, dataset=Dataset(features, labels, ("a", "b"), published=tuple(pairs)), splitter=Splitter())


def fake_sweep(curve, sizes, plan=None):
    """Return as much of a `Sweep` as the judges use, for these scores."""
    plan = plan or SimpleNamespace(metrics=["accuracy"])
    entry, numbers = SimpleNamespace(label="", sizes=tuple(sizes)), range(len(curve.splits))
    sweep = SimpleNamespace(entry=entry, plan=plan, numbers=numbers, role="main", choices=[], on=lambda _: sweep)
    sweep.curve = sweep.every_model = sweep.at_chosen_size = curve
    sweep.has_pairs, sweep.model_sizes = False, np.array(sizes)[:, None]
    return sweep


def scores_of(model, plan, block, numbers, generator=None):
    """Fit and score the model on one block. With a generator, it learns from a random part of each training set."""
    X, y = np.split(plan.dataset.features.to_numpy(), len(SEPARATIONS), axis=1)[block], 2.0 * plan.dataset.labels - 1
    right = []
    for rows, test in (plan.splits[number] for number in numbers):
        if generator:
            rows = generator.permutation(rows)[: int(TWINS_SHARE * len(rows))]
        right.append(y[test, None] * model(X[rows], y[rows], X[test]) > 0)
    return plan.resampling(numbers).estimates(np.array([hits.mean(axis=0) for hits in right]), right, counted=True)


def verdict(claim, subject, *rivals, about=NEW_DATA):
    try:
        return judge(Case(claim, [subject], list(rivals), about=about, verdict_only=True)).verdict
    except Skipped:  # The sweep ended too early to tell.
        return INCONCLUSIVE


def equals_on_new_data(model, plan, numbers):
    """Return the scores of a good method and of a weaker one, and pairs of equals."""
    *equals, weaker = (scores_of(model, plan, block, numbers) for block in range(len(SEPARATIONS)))
    return equals[0], weaker, list(combinations(equals, 2))


def equals_on_this_table(model, plan, numbers):
    """Return the same from twins. They can change places in any realisation, so a few fits give many pairs."""
    generator = np.random.default_rng(int(plan.dataset.digest[:8], 16))
    *twins, weaker = (scores_of(model, plan, block, numbers, generator) for block in (0, 0, 0, 0, 4))
    splits, pairs = np.array([twin.splits for twin in twins]), []
    for _ in range(PAIRS_OF_TWINS):
        orders = generator.permuted(np.tile(np.arange(len(twins)), (len(numbers), 1)), axis=1)
        pairs.append([replace(twins[0], splits=splits[orders[:, side], numbers]) for side in (0, 1)])
    return twins[0], weaker, pairs


def verdicts(model, design, seed, about):
    """For each claim, give the share of pairs of equals that get a decisive verdict, and whether a real lead holds."""
    plan, (sizes, claims, _) = simulated_plan(design, seed), MODELS[model]
    simulate = equals_on_this_table if about == THIS_TABLE else equals_on_new_data
    good, weaker, pairs = simulate(model, plan, range(design.realizations))
    equals = [[fake_sweep(scores, sizes, plan) for scores in pair] for pair in pairs]
    found = []
    for claim in claims.values():
        # To be truly less sparse, the weaker method is also charged twice the vectors.
        rival = fake_sweep(weaker, [2 * size for size in sizes] if claim.kind == "sparser" else sizes, plan)
        decisive = np.mean([verdict(claim, *pair, about=about) != INCONCLUSIVE for pair in equals])
        found.append((decisive, verdict(claim, fake_sweep(good, sizes, plan), rival, about=about) == HOLDS))
    return found


def rates(model, design, tables, about=NEW_DATA):
    """Return the means of `verdicts` over seeded tables, as an array (claims, 2)."""
    return np.mean([verdicts(model, design, seed, about) for seed in range(tables)], axis=0)


def refuted_figures(model, train, tables):
    """How often one random split refutes the accuracy that another split of the same table gave."""
    found = []
    for seed in range(tables):
        plan = simulated_plan(Design(Splitter(train), 2), seed)
        ours, theirs = (scores_of(model, plan, 0, [number]) for number in (0, 1))
        printed = Claim(claim="", kind="accuracy", method="a", size=SIZES[-1], paper=float(theirs.mean[-1]))
        found.append(verdict(printed, fake_sweep(ours, MODELS[model][0], plan)) == FAILS)
    return np.mean(found)


def worst_rates(about):
    """Print the table for one question, and return the rows of its targets."""
    tables = {model: TABLES_OF_TWINS if about == THIS_TABLE else count for model, (_, _, count) in MODELS.items()}
    found = {
        name: np.vstack([rates(model, design, tables[model], about) for model in MODELS])
        for name, design in DESIGNS.items()
    }
    claims = [name for _, claims, _ in MODELS.values() for name in claims]
    print_table(
        f"About {about}: percent of verdicts between equals that are decisive; and of real leads that hold",
        ("design", *claims),
        [(name, *(f"{equal:.1f}; {lead:.0f}" for equal, lead in 100 * shares)) for name, shares in found.items()],
    )
    worst = np.max([shares[:, 0] for shares in found.values()], axis=0)
    return [
        against(f"about {about}, between equals, worst design: {name}", share, high=0.07)
        for name, share in zip(claims, worst, strict=True)
    ]


if __name__ == "__main__":
    targets = [*worst_rates(NEW_DATA), *worst_rates(THIS_TABLE)]
    refuted = max(refuted_figures(model, train, 100) for model in MODELS for train in (0.1, 0.7))
    targets.append(against("true printed figures that one split refutes, worst case", refuted, high=0.07))
    print_table("Targets", TARGET_HEADER, targets)
