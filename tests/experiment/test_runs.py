import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from projects import SMALL, table, tasks_run, timeless_tables, write_config, write_rings
from samples import plain_kernel
from sklearn.svm import SVC

from kmpsvm_cli import KMPClassifier
from kmpsvm_cli.datasets.bundled import load_bundled
from kmpsvm_cli.experiment.splits import Splitter
from kmpsvm_cli.methods.registry import METHODS

SPARSE = ["kmp-sse", "kmp-loo", "kmp-loowb", "spsvm", "fs-lssvm", "l0-lssvm", "p-lssvm"]


def arrays(name, splitter, number):
    dataset = load_bundled(name)
    training, test = splitter.rows(dataset, number)
    X = dataset.features.to_numpy(float)
    return X[training], dataset.labels[training], X[test], dataset.labels[test]


def at_values(names, **values):
    """A parameter of a method's own takes the last value of its default grid."""

    def fixed(method):
        given = {key: axis[-1] for key, axis in method.default_axes.items()} | values
        return {key: given[key] for key in method.parameters}

    return {name: {"fixed": fixed(METHODS[name])} for name in names}


def test_the_sweep_equals_direct_fits_and_the_summary_is_its_mean(kmpsvm):
    kmpsvm("run", write_config(methods=at_values(["kmp-loowb", "svm"], log2_lambda=-1, log2_C=3), grid=None))
    sweep = table("sweep")
    assert len(sweep) == 2 * (3 + 1)
    for row in sweep.itertuples():
        X, y, *test = arrays("banana", Splitter(60), row.realization)
        model = SVC(C=8, gamma=0.5) if row.method == "svm" else KMPClassifier(int(row.n_sv), "loo", "constrained", 0.5)
        assert row.accuracy == pytest.approx(model.fit(X, y).score(*test))
        assert row.n_used == len(model.support_)
    means = sweep.groupby(["method", "n_sv"], dropna=False)["accuracy"].agg(["mean", "std"])
    np.testing.assert_allclose(table("summary")[["mean_accuracy", "std_accuracy"]], means, atol=1e-10)


def test_the_grid_equals_literal_refits_and_kmp_borrows_its_choice(kmpsvm):
    methods = {"kmp-sse": {"tune_by": ["lssvm-loo", "path-loo"]}, "lssvm": {"tune_by": "lssvm-loo"}}
    kmpsvm("run", write_config(methods=methods))
    X, labels, *_ = arrays("banana", Splitter(60), 0)
    y, grid = 2.0 * labels - 1, table("grid").query("method == 'lssvm'")
    for cell in grid.itertuples():
        kernel, right = plain_kernel(X, X, 2.0**cell.log2_lambda), 0
        for i in range(60):
            rest = np.delete(np.arange(60), i)
            system = np.pad(kernel[np.ix_(rest, rest)] + np.eye(59) / 2.0**cell.log2_C, (0, 1), constant_values=1.0)
            system[-1, -1] = 0
            right += y[i] * (np.append(kernel[i, rest], 1) @ np.linalg.solve(system, np.append(y[rest], 0))) > 0
        assert cell.score == pytest.approx(right / 60)
    (chosen,) = grid[grid["chosen"]].itertuples()
    assert chosen.score == grid["score"].max() and len(grid) == 4
    assert set(table("parameters").query("setting == 'tuned'")["log2_lambda"]) == {chosen.log2_lambda}
    assert set(table("grid").query("criterion == 'path-loo'")["chosen"]) == {False}


def test_each_realisation_can_be_tuned_on_its_own_rows(kmpsvm):
    methods = {"svm": {}, "own": {"method": "kmp-sse", "bias": "free", "tune_by": "path-loo", "sweep": [3]}}
    kmpsvm("run", write_config(methods=methods), "--set", "grid.realizations=each")
    chosen = table("grid").query("chosen")
    assert chosen[["criterion", "realization"]].to_numpy().tolist() == [
        [criterion, number] for criterion in ("3-fold-cv", "path-loo") for number in (0, 1)
    ]
    assert list(table("parameters")["log2_lambda"]) == list(chosen["log2_lambda"])


def test_pairs_of_sizes_equal_a_literal_chain(kmpsvm):
    changes = {"dataset": "dna", "split": {"train": 150, "scheme": "rows"}, "grid": None, "sweep": None}
    changes["node_sweeps"] = [[3, 9], [2, 6]]
    kmpsvm("run", write_config(methods=at_values(["kmp-sse"], log2_lambda=-6), **changes))
    X, y, X_test, y_test = arrays("dna", Splitter(150), 0)
    largest = np.bincount(y).argmax()
    pairs = table("pairs")
    assert len(pairs) == 4
    for row in pairs.itertuples():
        first = KMPClassifier(row.n_sv_1, gamma=2**-6).fit(X, y == largest)
        second = KMPClassifier(row.n_sv_2, gamma=2**-6).fit(X[y != largest], y[y != largest])
        predicted = np.where(first.predict(X_test), largest, second.predict(X_test))
        assert row.mean_accuracy == pytest.approx(np.mean(predicted == y_test), abs=1e-6)


def test_every_method_separates_five_classes(kmpsvm):
    labels = np.repeat(range(5), [30, 24, 24, 18, 12])
    X = 6 * np.eye(5)[labels] + np.random.default_rng(0).standard_normal((len(labels), 5)) / 2
    pd.DataFrame(X).add_prefix("x").assign(label=labels).to_csv("five.csv", index=False)
    classifiers = [name for name, method in METHODS.items() if "classify" in method.tasks]
    methods = at_values(classifiers, log2_lambda=-3, log2_C=4, log2_rho=0, q=0.5)
    split = {"train": 0.7, "stratify": True}
    kmpsvm("run", write_config(dataset={"path": "five.csv"}, split=split, grid=None, sweep=[20], methods=methods))
    accuracy = table("summary").set_index("method")["mean_accuracy"]
    assert set(accuracy.index) == set(classifiers) and accuracy.min() > 0.95


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("log2_lambda", [-10, 10])
def test_extreme_widths_and_too_many_vectors_end_early_and_say_why(kmpsvm, log2_lambda):
    methods = at_values(SPARSE, log2_lambda=log2_lambda, log2_C=10)
    kmpsvm("run", write_config(split={"train": 80}, grid=None, sweep=[1, 50, 400], methods=methods))
    sweep = table("sweep")
    assert len(sweep) == 3 * len(SPARSE) and sweep["accuracy"].between(0, 1).all() and sweep["n_used"].max() <= 80
    assert "size reached" not in set(table("stops")["reason"])


def test_only_what_changed_runs_again(kmpsvm, monkeypatch):
    def run(**changes):
        return tasks_run(kmpsvm("run", write_config(dataset={"path": "rings.csv"}, grid=None, **changes)).stderr)

    write_rings()
    two = at_values(["kmp-sse", "p-lssvm"], log2_lambda=1, log2_C=1)
    assert run(methods=two) == 4
    assert run(methods=dict(reversed(two.items()))) == 0
    assert run(methods=two | at_values(["kmp-loo"], log2_lambda=1)) == 2
    assert run(methods=two | at_values(["kmp-sse"], log2_lambda=-1)) == 2
    assert run(methods=two, split=SMALL["split"] | {"realizations": 3}) == 2
    monkeypatch.setitem(METHODS, "p-lssvm", replace(METHODS["p-lssvm"], version=99))
    assert run(methods=two) == 2
    write_rings(seed=1)
    assert run(methods=two) == 4


def test_recompute_gives_the_same_tables(kmpsvm):
    first = tasks_run(kmpsvm("run", write_config()).stderr)
    tables = timeless_tables("results/small")
    assert tasks_run(kmpsvm("run", "small.yaml", "--recompute").stderr) == first
    assert timeless_tables("results/small") == tables


def test_a_dry_run_prints_the_plan_and_writes_nothing(kmpsvm):
    assert "21 × 21" in kmpsvm("run", "banana", "--dry-run").stdout
    assert not list(Path().iterdir())


def test_a_test_file_is_scored_but_teaches_nothing(kmpsvm):
    write_rings()
    config = write_config(dataset={"path": "rings.csv", "test": "test.csv"}, split={})
    pd.read_csv(write_rings("test.csv", 200, seed=1))[["label", "b", "a"]].to_csv("test.csv", index=False)
    kmpsvm("run", config)
    assert table("summary")["mean_accuracy"].max() > 0.8
    grid, accuracy = table("grid"), table("summary")["mean_accuracy"]
    with Path("test.csv").open("a") as file:
        file.write("out,1e6,1e6\n")
    kmpsvm("run", config)
    assert table("grid").equals(grid)
    assert set(np.round(201 * table("summary")["mean_accuracy"] - 200 * accuracy, 6)) <= {0, 1}


def test_the_record_names_what_was_run(kmpsvm):
    kmpsvm("run", write_config(), "--set", "split.realizations=1")
    record = json.loads(Path("results/small/run.json").read_text())
    assert (record["format_version"], record["overrides"]) == (4, ["split.realizations=1"])
    assert record["config"]["sweep"] == SMALL["sweep"] and record["data"]["sha256"] == load_bundled("banana").digest


@pytest.mark.parametrize("method", ["lq-lssvm", "l1-svm"])
def test_feature_selection_on_shuffled_labels_scores_at_chance(kmpsvm, method):
    """Selecting genes on all rows first would score near 0.9 here."""
    genes = load_bundled("leukemia").features.iloc[:, :600].to_numpy()
    accuracies = []
    for seed in range(3):
        np.savez("shuffled.npz", X=genes, y=np.random.default_rng(seed).permutation(np.arange(38) % 2))
        grid = {"log2_rho": [4, 8], "log2_C": [-1, 1], "realizations": 5}
        kmpsvm(
            "run", write_config(dataset={"path": "shuffled.npz"}, split={"folds": 5}, grid=grid, methods={method: {}})
        )
        assert list(table("parameters")["realization"]) == [0, 1, 2, 3, 4]
        accuracies += list(table("sweep")["accuracy"])
    assert abs(np.mean(accuracies) - 0.5) < 3 * np.sqrt(0.25 / (3 * 38))


def test_every_fit_is_scaled_on_its_own_rows_alone(kmpsvm, monkeypatch):
    method, fitted = METHODS["linear-lssvm"], []

    def fit(X, y, request):
        fitted.append(X)
        return method.fit(X, y, request)

    monkeypatch.setitem(METHODS, "linear-lssvm", replace(method, fit=fit))
    changes = {"split": {"train": 60}, "grid": {"log2_C": [0]}, "methods": {"linear-lssvm": {}}}
    kmpsvm("run", write_config(dataset={"path": write_rings()}, **changes))
    assert [len(X) for X in fitted] == [40, 40, 40, 60]
    for X in fitted:
        np.testing.assert_allclose([X.mean(axis=0), X.std(axis=0)], [[0, 0], [1, 1]], atol=1e-12)


def test_chosen_features_are_counted_by_name(kmpsvm):
    methods = at_values(["lq-lssvm"], q=0.5, log2_rho=11, log2_C=0)
    split = {"train": 150, "realizations": 2}
    kmpsvm("run", write_config(dataset="planted", split=split, grid=None, methods=methods))
    counts = table("features").set_index("feature")["times_chosen"]
    assert list(counts.filter(like="true_")) == [2] * 5 and counts.sum() == table("sweep")["n_used"].sum()


def test_the_closing_table_gives_no_best_over_the_test_rows(kmpsvm):
    by_size = kmpsvm("run", write_config()).stdout
    assert all(f"{accuracy:.4f}" in by_size for accuracy in table("summary")["mean_accuracy"])
    chosen = kmpsvm("run", write_config(choose_size=True)).stdout
    assert "at the size that each training set chose" in chosen
    assert all(f"{mean:.4f}" in chosen for mean in table("selected").groupby(["method", "setting"])["accuracy"].mean())
