"""The files in tests/cases, each of which stands for a kind of table that is easy to misread."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from data_files import notes
from fit_tables import blobs, fit
from projects import CASES, FIXED, case, make_plan, table, write_config
from samples import ROOT
from scipy.io import loadmat, savemat

from kmpsvm_cli.datasets.matching import match_file
from kmpsvm_cli.datasets.options import ReadOptions
from kmpsvm_cli.datasets.training import read_dataset

FILES = CASES / "files"


def read(name, **options):
    return read_dataset(FILES / name, ReadOptions(**options))


def config(name, split=None, **keys):
    dataset = {"path": str(FILES / name)} | keys.pop("dataset", {})
    return write_config(dataset=dataset, split=split or {}, grid=None, methods={"kmp-sse": FIXED}, **keys)


@pytest.mark.parametrize(
    "names, words",
    [
        ("label-first-flag-last.csv", "'grade', 'retake' with --target"),
        ("class-is-feature.csv", "'class', 'cancelled' with --target"),
        ("numeric-target.csv", "'column 1', 'column 5' with --target"),
        ("town-and-price.csv", "'town', 'price' with --target"),
        ("rising-reading.csv", "use it with --keep"),
        ("label-in-the-middle.csv", "'broke', 'overheated'"),
        ("january.csv february.csv", "--target, such as 'price'"),
    ],
)
def test_a_file_that_does_not_decide_stops_the_fit(refusal, names, words):
    assert words in refusal("fit", *(FILES / name for name in names.split()), "-o", "m.json", "--vectors", 4)


def test_a_guessed_label_stops_an_experiment_as_it_does_a_fit(refusal):
    message = refusal("run", config("label-in-the-middle.csv", {"folds": 2}))
    assert "dataset.target" in message and "'broke', 'overheated'" in message
    assert make_plan(config("label-in-the-middle.csv", {"folds": 2}, dataset={"target": "audited"})).dataset.classes
    noise = blobs(apart=0).rename(columns={"label": "invoiced"})
    own = write_config(dataset={"path": "own.csv"}, split={"folds": 2}, grid=None, methods={"kmp-sse": FIXED})
    for rows in (noise, blobs().assign(x2=np.resize([0, 1, 2], 120)).rename(columns={"label": "invoiced"})):
        rows.to_csv("own.csv", index=False)
        assert make_plan(own).dataset.label_guessed
    noise.assign(x1=np.where(noise["invoiced"] == "ok", "none", "done")).to_csv("own.csv", index=False)
    assert "'x1' alone gives the label 'invoiced' away" in refusal("run", own)


def test_a_config_is_told_its_own_keys(refusal):
    assert "'class', 'cancelled' with dataset.target" in refusal("run", config("class-is-feature.csv", {"folds": 2}))
    assert "task: regress" in refusal("run", config("count-target.csv", {"folds": 2}))
    assert len(make_plan(config("count-target.csv", {"folds": 2}, task="classify")).dataset.classes) == 17


@pytest.mark.parametrize(
    "name, options, label, shape, n_classes",
    [
        ("count-target.csv", {}, "visitors", (300, 3), 0),
        ("age.csv", {"target": "age"}, "age", (300, 2), 0),
        ("letters-by-case.csv", {}, "letter", (90, 2), 3),
        ("rising-reading.csv", {"keep": ["adc"]}, "label", (300, 2), 3),
        ("town-and-price.csv", {"task": "regress"}, "price", (60, 3), 0),
        ("named-index.parquet", {}, "price", (60, 2), 0),
        ("uuid.parquet", {}, "label", (60, 1), 2),
        ("struct.mat", {}, "y", (60, 2), 2),
        ("samples-in-columns.mat", {}, "gnd", (60, 30), 2),
        ("merged-label.xlsx", {}, "label", (60, 2), 2),
        ("merged-feature.xlsx", {}, "label", (60, 3), 2),
    ],
)
def test_a_file_is_read_whole(name, options, label, shape, n_classes):
    dataset, layout = read(name, **options)
    assert (layout.label, dataset.features.shape, len(dataset.classes)) == (label, shape, n_classes)
    assert not dataset.features.isna().any(axis=None)


def test_a_frame_means_the_same_in_parquet_and_csv():
    pd.read_parquet(FILES / "named-index.parquet").to_csv("same.csv")
    ours, theirs = read("named-index.parquet"), read_dataset(Path("same.csv"), ReadOptions())
    assert ours[1] == theirs[1]
    np.testing.assert_allclose(ours[0].features, theirs[0].features)


def test_months_are_one_table_once_the_label_is_named():
    dataset, _ = read_dataset([FILES / "january.csv", FILES / "february.csv"], ReadOptions(target="price"))
    assert dataset.features.shape == (120, 2) and not dataset.classes and dataset.groups is None


@pytest.mark.parametrize(
    "name, column", [("subjects-by-number.csv", "subject_id"), ("subjects-by-name.csv", "machine")]
)
def test_subjects_are_held_out_whole(kmpsvm, name, column):
    report = fit(kmpsvm, [FILES / name], vectors=10, folds=5)
    assert report["group"] == column and column not in report["inputs"] and report["estimate"] < 0.7
    plan = make_plan(config(name, {"folds": 3}))
    training, test = (plan.dataset.groups[rows] for rows in plan.splits[0])
    assert not set(training) & set(test)
    assert make_plan(config(name, {"folds": 3, "scheme": "rows"})).dataset.groups is None


def test_a_code_for_no_reading_is_a_gap_in_fit_and_predict(kmpsvm):
    fit(kmpsvm, [FILES / "no-reading-code.csv"], vectors=8, folds=0)
    test = pd.read_csv(FILES / "no-reading-code-test.csv")
    kmpsvm("predict", "model.json", FILES / "no-reading-code-test.csv", "-o", "all.csv")
    assert np.mean((pd.read_csv("all.csv")["prediction"] - test["response"]) ** 2) < 0.05 * test["response"].var()
    answers = []
    for cell in (-200, None):
        test.assign(s1=[cell, *test["s1"][1:]], response=[*test["response"][:-1], cell]).to_csv("new.csv", index=False)
        answers.append(kmpsvm("predict", "model.json", "new.csv"))
    assert answers[0].stdout == answers[1].stdout and "199 labelled rows" in answers[0].stderr


def test_every_row_of_a_later_file_keeps_its_place():
    _, layout = read_dataset(ROOT / "examples" / "pumps.csv", ReadOptions())
    features = match_file(FILES / "pumps-with-an-empty-row.csv", layout, ReadOptions())[1]
    assert features.isna().all(axis=1).tolist() == [False, True, False, False]


@pytest.mark.parametrize("n_rows", [1, 5, 9000])
@pytest.mark.parametrize("units, total", [("", ""), ("kg,mmHg\n", ""), ("", "Total,9\n"), ("(kg),\n", "{},{}\n")])
def test_units_and_totals_are_no_rows_to_predict(n_rows, units, total):
    rows = np.round(np.random.default_rng(0).uniform(1, 2, (n_rows, 2)), 4)
    total = total.format(*rows.sum(axis=0)) if n_rows > 1 else ""
    Path("new.csv").write_text("bmi,bp\n" + units + "".join(f"{a},{b}\n" for a, b in rows) + total)
    np.testing.assert_array_equal(match_file(Path("new.csv"), read("age.csv")[1], ReadOptions())[1], rows)


def test_a_struct_gives_published_splits(refusal):
    stored = loadmat(FILES / "splits-by-index.mat", simplify_cells=True)
    (banana,) = (each for name, each in stored.items() if not name.startswith("_"))
    plan = make_plan(config("splits-by-index.mat"))
    assert plan.n_realizations == 3
    for (training, test), wanted, tested in zip(plan.splits, banana["train"], banana["test"], strict=True):
        assert (sorted(training + 1), sorted(test + 1)) == (sorted(wanted), sorted(tested))
    savemat("two.mat", {"one": banana, "two": banana | {"x": 2 * banana["x"]}})
    assert "'one', 'two' with dataset.struct" in refusal("run", config(Path("two.mat").absolute()))
    second = make_plan(config(Path("two.mat").absolute(), {"realizations": 2}, dataset={"struct": "two"}))
    assert second.n_realizations == 2 and np.array_equal(second.dataset.features, 2 * banana["x"])


def test_a_class_that_only_test_rows_have_counts_as_an_error(kmpsvm):
    assert any("count as errors: 1" in note for note in notes(make_plan(str(case("class-only-in-test"))).dataset))
    kmpsvm("run", case("class-only-in-test"), "--set", "methods.lssvm.multiclass=chain")
    assert table("summary", "results/case")["mean_accuracy"].tolist() == pytest.approx([0.963, 0.963], abs=0.02)
