"""Splits that come as files, with `{n}` in their paths."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from projects import FIXED, make_plan, table, write_config, write_study
from samples import noisy_rings

FILES = {"path": "train_{n}.asc", "labels": "labels_{n}.asc", "test": "test_{n}.asc", "test_labels": "truth_{n}.asc"}


def write_splits(numbers, scaled_afresh=False):
    """Of one table of 100 rows, two of which are equal."""
    X, y = noisy_rings(100, 0)
    X[1], y[1] = X[0], y[0]
    for number in numbers:
        order = np.random.default_rng(int(number)).permutation(100)
        shifted = X - X[order[:40]].mean(axis=0) if scaled_afresh else X
        for rows, data, labels in ((order[:40], "train", "labels"), (order[40:], "test", "truth")):
            np.savetxt(f"{data}_{number}.asc", shifted[rows], "%16.7e")
            np.savetxt(f"{labels}_{number}.asc", y[rows], "%16.7e")


def config(**changes):
    return write_config(**{"dataset": FILES, "split": {}, "grid": None, "methods": {"kmp-sse": FIXED}} | changes)


def test_each_number_is_a_realisation_in_order_and_recurring_rows_are_one(kmpsvm):
    write_splits([10, "02", 1])
    plan = make_plan(config())
    assert plan.n_realizations == 3 and len(plan.dataset.labels) == 100
    kmpsvm("run", config())
    alone = {key: path.format(n=10) for key, path in FILES.items()}
    kmpsvm("run", config(name="last", dataset=alone))
    assert (
        table("sweep").query("realization == 2")["accuracy"].tolist()
        == table("sweep", "results/last")["accuracy"].tolist()
    )
    assert make_plan(config(split={"realizations": 2})).n_realizations == 2


def test_rows_that_cannot_be_matched_do_not_shrink_the_errors(kmpsvm):
    errors = []
    for scaled_afresh in (False, True):
        write_splits(range(12), scaled_afresh)
        stderr = kmpsvm("run", config()).stderr
        errors.append(table("summary")["standard_error"])
    accuracy = table("summary")["mean_accuracy"]
    assert "no more than the 100 of one split" in stderr
    assert (errors[1] >= errors[0]).all() and (errors[1] >= np.sqrt(accuracy * (1 - accuracy) / 100)).all()


def test_a_study_takes_a_folder_of_benchmarks(kmpsvm, monkeypatch):
    for name in ("heart", "twonorm"):
        Path(name).mkdir()
        with monkeypatch.context() as inside:
            inside.chdir(name)
            write_splits([1, 2], scaled_afresh=name == "heart")
            for file in Path().glob("*.asc"):
                file.rename(f"{name}_{file}")
    kmpsvm("run", write_study(datasets=[{key: f"*/*_{path}" for key, path in FILES.items()}]))
    assert set(table("scores", "results/study")["set"]) == {"heart_train", "twonorm_train"}


@pytest.mark.parametrize("missing", ["train_2.asc", "labels_2.asc", "test_2.asc", "truth_2.asc"])
def test_a_split_with_a_missing_file_is_refused(refusal, missing):
    write_splits([1, 2, 3])
    Path(missing).unlink()
    assert missing in refusal("run", config())


def test_other_mistakes_are_refused(refusal):
    assert "no file matches 'train_{n}.asc'" in refusal("run", config())
    write_splits([1])
    assert "need `test` files" in refusal("run", config(dataset={"path": "train_{n}.asc"}))
    assert make_plan(config(grid={"realizations": 5})).n_realizations == 1
    write_splits(["01"])
    assert "are both split 1" in refusal("run", config())


def test_groups_are_known_by_name_in_every_split(refusal):
    X, y = noisy_rings(60, 0)
    rows = pd.DataFrame({"a": X[:, 0], "b": X[:, 1], "who": [f"p{k % 6}" for k in range(60)], "label": y})
    for number, tested in enumerate([["p0", "p1"], ["p2", "p3"]]):
        rows[~rows["who"].isin(tested)].to_csv(f"train{number}.csv", index=False)
        rows[rows["who"].isin(tested)].to_csv(f"test{number}.csv", index=False)
    grouped = config(dataset={"path": "train{n}.csv", "test": "test{n}.csv"}, split={"group": "who"})
    assert np.bincount(make_plan(grouped).dataset.groups).tolist() == [10] * 6
    rows.to_csv("test1.csv", index=False)
    assert "both hold the groups" in refusal("run", grouped)
