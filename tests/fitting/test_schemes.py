"""Which rows are held out together, judged by a learner that only memorises, and so finds every leak."""

import json
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from fit_tables import blobs, fit, framed, noise_in_runs, wandering
from projects import write_config
from samples import ROOT
from scipy.spatial.distance import cdist

from kmpsvm_cli.datasets.dataset import Dataset
from kmpsvm_cli.evaluation.holdout import SCHEMES, Holdout, find_holdout
from kmpsvm_cli.fitting.diagnostics import recorded_once
from kmpsvm_cli.fitting.leakage import leaking_columns
from kmpsvm_cli.fitting.validation import grouped, plan_folds


def dataset_of(table, groups=None):
    if table["label"].dtype == float:
        return Dataset(table.drop(columns="label"), table["label"].to_numpy(), (), groups=groups)
    labels, classes = pd.factorize(table["label"])
    return Dataset(table.drop(columns="label"), labels, tuple(classes), groups=groups)


def memorised(table, groups=None):
    """The scheme, and the held-out accuracy of the nearest training row's label."""
    dataset, grouping = grouped(dataset_of(table, groups))
    X, labels = pd.get_dummies(dataset.features).to_numpy(float), dataset.labels
    folds = plan_folds(dataset, grouping, 5, 0)
    right = [labels[training][cdist(X[rows], X[training]).argmin(axis=1)] == labels[rows] for training, rows in folds]
    assert sum(map(len, right)) == len(table)
    return grouping.scheme, np.concatenate(right).mean()


def codes(seed, rows, columns):
    return np.random.default_rng(seed).integers(0, 3, (rows, columns))


def as_words(X, labels):
    return framed(X, labels).replace({0: "red", 1: "green", 2: "blue"})


def shuffled(table, seed):
    return table.sample(frac=1, random_state=seed)


def coin_flips(seed, rows):
    return np.random.default_rng(seed + 99).integers(0, 2, rows)


LEAKS = {
    "shuffled copies": ("copies", lambda seed: shuffled(noise_in_runs(seed, jitter=0), seed)),
    "adjacent copies": ("copies", lambda seed: noise_in_runs(seed, jitter=0)),
    "resampled categories": (
        "copies",
        lambda seed: as_words(codes(seed, 60, 7), coin_flips(seed, 60)).sample(240, replace=True, random_state=seed),
    ),
    "runs": ("stretches", noise_in_runs),
    "pairs": ("stretches", lambda seed: noise_in_runs(seed, runs=100, length=2)),
    "loose runs": ("stretches", lambda seed: noise_in_runs(seed, length=8, jitter=0.7, columns=12)),
    "runs sorted by class": ("stretches", lambda seed: noise_in_runs(seed).sort_values("label", kind="stable")),
    "runs beside a counter": ("stretches", lambda seed: noise_in_runs(seed).assign(count=np.arange(250) / 1e4)),
    "slow drift": ("stretches", lambda seed: framed(wandering(seed, 600), np.arange(600) // 25 % 2)),
}


@pytest.mark.parametrize("kind", LEAKS)
def test_noise_cannot_be_memorised(kind):
    wanted, make = LEAKS[kind]
    schemes, accuracies = zip(*(memorised(make(seed)) for seed in range(10)), strict=True)
    assert set(schemes) == {wanted}
    assert np.mean(accuracies) < 0.58


def test_the_users_groups_are_whole_and_so_are_copies_between_them():
    table, subjects = noise_in_runs(0), np.arange(250) // 5
    twice = shuffled(pd.concat([table, table], ignore_index=True), 0)
    scheme, accuracy = memorised(twice, np.append(subjects, subjects + 50)[twice.index])
    assert scheme == "groups" and accuracy < 0.65


COMBINATIONS = np.array(list(product(range(3), repeat=5)))
INDEPENDENT = {
    "plain": lambda: blobs(),
    "sorted by class": lambda: blobs(apart=8, classes=3).sort_values("label"),
    "sorted by a column": lambda: blobs(rows=400, apart=1).assign(x2=lambda t: t.x0 + t.x2 / 3).sort_values("x0"),
    "sorted by a quantity": lambda: blobs().assign(label=lambda t: t.x0 + t.x2 / 3).sort_values("label"),
    "every combination in order": lambda: as_words(COMBINATIONS, (COMBINATIONS.sum(axis=1) > 5).astype(int)),
    "few possible rows": lambda: as_words(codes(0, 300, 3), coin_flips(0, 300)),
    "few possible rows, sorted": lambda: as_words(codes(0, 300, 3), coin_flips(0, 300)).sort_values(["x0", "x1", "x2"]),
    "a sensor at rest": lambda: shuffled(pd.concat([blobs(), framed(np.zeros((80, 3)), np.full(80, 2))]), 0),
    "many rare words": lambda: framed(np.random.default_rng(0).random((60, 500)) // 0.97, coin_flips(0, 60)),
}


@pytest.mark.parametrize("kind", INDEPENDENT)
def test_independent_rows_are_held_out_at_random(kind):
    assert grouped(dataset_of(INDEPENDENT[kind]()))[1].scheme == "rows"


def test_a_drifting_quantity_is_held_out_in_stretches_with_a_buffer():
    dataset, grouping = grouped(dataset_of(framed(wandering(0, 500), wandering(1, 500)[:, 0])))
    folds = plan_folds(dataset, grouping, 5, 0)
    assert len(folds) == 5
    for training, rows in folds:
        assert np.all(np.diff(rows) == 1)
        assert np.abs(training[:, None] - rows).min() > 5


def test_only_a_smooth_run_that_holds_a_whole_class_is_called_unbroken():
    assert grouped(dataset_of(framed(wandering(0, 300), np.arange(300) // 150)))[1].unbroken == [0, 1]
    assert grouped(dataset_of(noise_in_runs(0).sort_values("label", kind="stable")))[1].unbroken == []


def test_a_table_filled_in_batches_is_no_recording_and_each_fold_draws_on_all_of_it():
    table = noise_in_runs(0, runs=60, length=4, jitter=0.9, columns=12).sort_values("label", kind="stable")
    dataset, holdout = grouped(dataset_of(table))
    assert holdout.scheme == "stretches" and recorded_once(dataset, holdout) == []
    assert all(len(training) + len(rows) == len(table) for training, rows in plan_folds(dataset, holdout, 5, 0))


def test_a_column_that_gives_the_label_away_is_found():
    table, random = blobs(rows=200, apart=1), np.random.default_rng(0)
    worn = table["label"] == "worn"
    leaks = {
        "code": np.where(worn ^ (np.arange(200) < 2), "repair", "none"),
        "cost": worn * random.uniform(10, 99, 200),
        "desk": np.char.mod("d%d", 2 * random.integers(0, 10, 200) + worn),
        "hours": np.where(worn, np.nan, random.normal(size=200)),
    }
    for name, values in leaks.items():
        assert leaking_columns(dataset_of(table.assign(**{name: values}))) == [name]
    assert leaking_columns(dataset_of(table.assign(label=np.exp(table["x1"])))) == ["x1"]
    small = blobs(rows=40, apart=5).drop(columns="x1")
    assert leaking_columns(dataset_of(small.assign(x2=(small["label"] == "ok") + small["x2"] / 50))) == ["x2"]
    for honest in (small, blobs(apart=3), blobs(apart=20), noise_in_runs(0, runs=8, length=30, jitter=0.001)):
        assert leaking_columns(grouped(dataset_of(honest))[0]) == []


def run_on(kmpsvm, dataset, **split):
    methods = {"kmp-sse": {"fixed": {"log2_lambda": -1}}}
    return kmpsvm("run", write_config(dataset=dataset, split={"folds": 3, **split}, grid=None, methods=methods)).stderr


def test_both_commands_hold_windows_out_in_stretches_and_warn_of_one_recording(kmpsvm):
    table = framed(np.random.default_rng(0).normal(size=(1200, 2)), np.arange(1200) // 600)
    table.loc[5, "x0"] = np.nan
    table.to_csv("log.csv", index=False)
    of_fit = fit(kmpsvm, ["log.csv"], "--window", 20, "--vectors", 2, "--folds", 2)["stderr"]
    for printed in (of_fit, run_on(kmpsvm, {"path": "log.csv", "window": 20})):
        assert "unbroken stretches" in printed and "come from one unbroken recording" in printed
        assert "gaps that repeat the reading before: 1" in printed and "median" not in printed


def test_neither_command_promises_new_subjects_when_a_scheme_overrules_them(kmpsvm):
    blobs(rows=60).assign(subject=np.tile(list("abcdef"), 10)).to_csv("subjects.csv", index=False)
    of_fit = fit(kmpsvm, ["subjects.csv"], "--scheme", "rows", "--vectors", 2, "--folds", 2)["stderr"]
    for printed in (of_fit, run_on(kmpsvm, {"path": "subjects.csv"}, scheme="rows")):
        assert "'subject' is no feature" in printed and "has not seen" not in printed


def test_a_new_scheme_may_give_its_groups_any_numbers(kmpsvm, monkeypatch):
    monkeypatch.setitem(
        SCHEMES, "tens", lambda X, *_: Holdout("tens", np.arange(len(X)) // 10 * 7 - 20, "tens of rows")
    )
    blobs(rows=60).to_csv("blobs.csv", index=False)
    assert fit(kmpsvm, ["blobs.csv"], "--scheme", "tens", "--vectors", 2, "--folds", 2)["scheme"] == "tens"
    assert "hold out tens of rows" in run_on(kmpsvm, {"path": "blobs.csv"}, scheme="tens")


@pytest.mark.parametrize("scheme", SCHEMES)
def test_one_row_is_one_group(scheme):
    assert find_holdout(np.ones((1, 2)), np.zeros(1, int), False, scheme).groups.tolist() == [0]


def test_a_table_that_may_be_sorted_gets_both_figures(kmpsvm):
    file = ROOT / "tests" / "cases" / "files" / "sorted-people.csv"
    printed = kmpsvm("fit", file, "-o", "m.json", "--json", "report.json", "--vectors", 2).output
    report = json.loads(Path("report.json").read_text())
    assert report["estimate_if_independent"] == pytest.approx(0.8, abs=0.04)
    assert "if the rows are independent" in printed and "if the rows are a log" in printed
    assert "no better than" not in printed and "--window" not in printed
