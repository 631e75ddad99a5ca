"""Quantities, spellings, groups and several files, in training files and in later ones."""

from pathlib import Path

import numpy as np
import pytest
from data_files import notes, read, saved, warned

from kmpsvm_cli.datasets.appending import with_test_rows
from kmpsvm_cli.datasets.errors import DataError
from kmpsvm_cli.datasets.matching import match_file
from kmpsvm_cli.datasets.options import ReadOptions
from kmpsvm_cli.datasets.training import read_dataset

A, B, C = np.round(np.random.default_rng(0).standard_normal((3, 24)), 3)
YES_NO = ["yes", "no"] * 12


@pytest.mark.parametrize(
    "columns, options",
    [
        ({"a": A, "b": B, "price": C}, {}),
        ({"target": C, "a": A, "flag": YES_NO}, {}),
        ({"day": ["2024-03-01", "2024-03-02"] * 12, "a": A, "price": C}, {}),
        ({"y": C, "x1": A, "x2": B}, {}),
        ({"x": A, "y": B, "z": C}, {}),
        ({"a": A, "price": C, "timestamp": 1_700_000_000 + 7 * np.arange(24)}, {}),
        ({"a": A, "price": C, "b": B}, {"target": "price"}),
        ({"class": YES_NO, "a": A, "price": C}, {"task": "regress"}),
    ],
)
def test_a_quantity_is_found(columns, options):
    dataset, _ = read(columns, **options)
    assert dataset.classes == () and list(dataset.labels) == list(C) and not warned(dataset)
    assert any("regression" in note for note in notes(dataset)) == ("task" not in options)


@pytest.mark.parametrize(
    "columns, options, cause",
    [
        ({"ok": YES_NO, "a": A + [5, 0] * 12, "site": [*"ppqq"] * 6, "id": range(24)}, {}, "unclear which column"),
        ({"a": A, "target": C}, {"task": "classify"}, "not a class label.*--task regress"),
        ({"a": A, "label": YES_NO}, {"task": "regress"}, "'label' holds text"),
        ({"a": A, "price": ["oops", *C[1:]]}, {}, "'oops' is not a number"),
        ({"a": A, "price": [1] * 24}, {"task": "regress"}, "only one value"),
        ({"a": A, "label": YES_NO}, {"group": "label", "target": "label"}, "both the label and the group"),
        ({"g": ["", *YES_NO[1:]], "a": A, "label": YES_NO}, {"group": "g"}, "line 2.*the group is missing"),
        ({"g": [1] * 24, "a": A, "label": YES_NO}, {"group": "g"}, "only one value"),
    ],
)
def test_a_task_or_group_that_the_file_cannot_serve_is_refused(columns, options, cause):
    with pytest.raises(DataError, match=cause):
        read(columns, **options)


def test_later_files_give_a_numeric_truth():
    dataset, layout = read({"a": A, "price": ["NA", *C[1:]]})
    assert list(dataset.labels) == list(C[1:])
    later = saved("later.csv", {"price": [1.5, None], "a": [0.25, 0.5]}, sep=";", decimal=",")
    np.testing.assert_array_equal(match_file(later, layout, ReadOptions())[2], [1.5, np.nan])
    labelled = with_test_rows(dataset, layout, later, ReadOptions(), None)
    assert labelled.n_test == 1 and "no label: 1, the first at row 2" in notes(labelled)[-1]
    whole = with_test_rows(dataset, layout, saved("test.csv", {"a": A, "price": B}), ReadOptions(), None)
    assert list(whole.labels[-whole.n_test :]) == list(B)


def test_a_closing_full_stop_is_matched_with_a_note():
    _, layout = read({"a": A, "label": ["<=50K", ">50K"] * 12})
    later = saved("later.csv", {"a": A[:3], "label": [">50K.", "<=50K.", "other."]})
    table, _, truth = match_file(later, layout, ReadOptions())
    assert list(truth) == [">50K", "<=50K", "other."] and "the label '>50K.' is taken as '>50K'" in notes(table)


def test_kept_case_holds_in_later_files():
    dataset, layout = read({"key": ["c", "C"] * 12, "label": ["a", "A", "b"] * 8}, keep_case=True)
    assert dataset.classes == ("A", "a", "b") and set(dataset.features["key"]) == {"c", "C"}
    later = saved("later.csv", {"key": ["c"] * 3, "label": ["a", "A.", "B"]})
    assert list(match_file(later, layout, ReadOptions())[2]) == ["a", "A", "B"]


def test_a_group_is_no_feature_label_or_id():
    dataset, layout = read({"a": A, "ok": YES_NO, "id": ["p", "q", "r"] * 8}, group="id")
    assert (layout.label, list(dataset.features), list(dataset.groups)) == ("ok", ["a"], [0, 1, 2] * 8)
    test = saved("test.csv", {"a": A[:2], "ok": YES_NO[:2], "id": ["s", "q"]})
    whole = with_test_rows(dataset, layout, test, ReadOptions(group="id"), None)
    assert list(whole.groups[-2:]) == [3, 1] and "in the training file too: 'q'" in warned(whole)[0]


def test_files_without_a_label_are_one_class_each():
    files = [saved("shake.csv.gz", {"a": A, "b": B}), saved("idle.csv", {"b": C[:5], "a": B[:5]}, sep=";", decimal=",")]
    dataset, layout = read_dataset(files, ReadOptions())
    assert [dataset.classes[label] for label in dataset.labels] == ["shake"] * 24 + ["idle"] * 5
    assert list(dataset.features["a"]) == [*A, *B[:5]] and not warned(dataset)
    assert match_file(saved("new.csv", {"a": A, "b": C}, header=False), layout, ReadOptions())[1].shape == (24, 2)


def test_labelled_files_are_joined():
    files = [saved(f"{day}.csv", {"a": A, "state": YES_NO}) for day in ("monday", "tuesday")]
    assert read_dataset(files, ReadOptions())[0].classes == ("no", "yes")
    assert read_dataset(files, ReadOptions(class_per_file=True))[0].classes == ("monday", "tuesday")
    Path("a.libsvm").write_text("1 1:5\n-1 1:6\n")
    Path("b.libsvm").write_text("1 2:7\n-1 1:8\n")
    features = read_dataset([Path("a.libsvm"), Path("b.libsvm")], ReadOptions())[0].features
    assert features.to_numpy().tolist() == [[5, 0], [6, 0], [0, 7], [8, 0]]


def test_a_flag_in_class_files_is_named_as_a_rival():
    files = [saved(f"{name}.csv", {"a": A, "button": [0, 1] * 12}) for name in ("idle", "shake")]
    with pytest.raises(DataError, match="--target, such as 'button', or set --class-per-file"):
        read_dataset(files, ReadOptions())
    assert read_dataset(files, ReadOptions(class_per_file=True))[0].classes == ("idle", "shake")


@pytest.mark.parametrize(
    "second, cause",
    [
        ({"a": A, "c": B}, "shake.csv: its columns are 'a', 'c'"),
        ({"a": A, "b": [0.5, "x", *B[2:]]}, "row 2 of shake.csv"),
    ],
)
def test_a_fault_among_several_files_names_its_file(second, cause):
    with pytest.raises(DataError, match=cause):
        read_dataset([saved("idle.csv", {"a": A, "b": B}), saved("shake.csv", second)], ReadOptions())
