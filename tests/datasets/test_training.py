"""What a table's label and columns are taken to be."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from data_files import notes

from kmpsvm_cli.datasets.errors import DataError
from kmpsvm_cli.datasets.matching import match_file
from kmpsvm_cli.datasets.options import ReadOptions
from kmpsvm_cli.datasets.training import read_dataset

VALUES = [round(0.37 * k % 5 + 0.01, 2) for k in range(24)]
YES_NO = ["yes", "no"] * 12


def read(columns, **options):
    pd.DataFrame(columns).to_csv("data.csv", index=False)
    return read_dataset(Path("data.csv"), ReadOptions(**options))[0]


def written(name, text):
    Path(name).write_text(text)
    return Path(name)


@pytest.mark.parametrize("pair", [("NA", "None"), ("01", "1"), ("é", "e"), ("-1", "+1"), ("False", "nan")])
def test_labels_are_kept_as_typed(pair):
    dataset = read({"x": VALUES, "label": pair * 12})
    assert [dataset.classes[label] for label in dataset.labels] == list(pair * 12)


def test_spellings_of_a_label_are_one_class():
    dataset = read({"x": VALUES, "label": ["Yes", " no ", *YES_NO[2:]]})
    assert dataset.classes == ("no", "yes") and "the label 'Yes' is taken as 'yes'" in notes(dataset)


def test_ids_are_left_out_and_text_and_gaps_are_noted():
    codes, colours = [f"P{k}" for k in range(24)], ["red", "blue", "?"] * 8
    dataset = read(
        {"n": range(1, 25), "code": codes, "colour": colours, "x": ["", "NA", "#DIV/0!", *VALUES[3:]], "ok": YES_NO}
    )
    assert dataset.features.isna().sum().to_dict() == {"colour": 8, "x": 3}
    for fact in ("IDs (--keep overrules this): 'n'", "'code'", "categories: 'colour'", "gaps filled", "label is 'ok'"):
        assert fact in "\n".join(notes(dataset))


def test_options_overrule_the_guesses():
    columns = {"ok": YES_NO, "n": range(24), "zip": ["01", "1"] * 12, "x": VALUES, "class": YES_NO}
    features = read(columns, target="1", keep=["n"], categorical=["zip"], ignore=["class"]).features
    assert list(features) == ["n", "zip", "x"] and set(features["zip"]) == {"01", "1"}


def test_a_first_row_of_gaps_is_data():
    assert len(read({"a": ["NA", *VALUES[1:]], "b": ["?", *VALUES[1:]], "label": ["odd", *YES_NO[1:]]}).labels) == 24


@pytest.mark.parametrize(
    "columns, cause",
    [
        ({"target": YES_NO, "x": VALUES, "class": YES_NO}, "unclear which column is the label"),
        ({"x": VALUES, "target": [f"P{k}" for k in range(24)]}, "not a class label"),
        ({"x": VALUES, "label": ["yes"] * 24}, "only one class"),
        ({"x": [*VALUES[:23], "inf"], "label": YES_NO}, r"row 24 \(line 25\), column 'x': inf is infinite"),
        ({"x": ["oops", *VALUES[1:]], "label": YES_NO}, r"row 1 \(line 2\), column 'x': 'oops' is not a number"),
        ({"x": [f"{k + 1},{k + 100}" for k in range(24)], "label": YES_NO}, "set --decimal"),
        ({"label": YES_NO}, "label"),
    ],
)
def test_what_cannot_be_read_safely_is_refused(columns, cause):
    with pytest.raises(DataError, match=f"^data.csv: .*{cause}"):
        read(columns)


def test_a_ragged_row_is_refused():
    with pytest.raises(DataError, match="line 4 has 4 fields"):
        read_dataset(written("ragged.csv", "a,b,label\n1,2,x\n2,3,y\n3,4,5,x\n4,6,y\n"), ReadOptions())


def test_an_archive_of_pickles_is_refused():
    np.savez("objects.npz", X=np.array([[Path("any object")]]), y=[1])
    with pytest.raises(DataError, match="not a readable"):
        read_dataset(Path("objects.npz"), ReadOptions())


def test_labels_may_come_from_their_own_file():
    np.savetxt("X.asc", np.column_stack([VALUES, VALUES[::-1]]))
    np.savetxt("y.asc", [1, -1] * 12)
    dataset, _ = read_dataset(Path("X.asc"), ReadOptions(), Path("y.asc"))
    assert dataset.features.shape == (24, 2) and list(dataset.labels) == [1, 0] * 12


@pytest.mark.parametrize("line, wanted", [("1 1:5", [0, 5, 0]), ("1 0:4 2:6 7:1", [4, 0, 6]), ("2:6", [0, 0, 6])])
def test_libsvm_columns_line_up_with_training(line, wanted):
    _, layout = read_dataset(written("train.txt", "1 0:1 2:3\n-1 1:2\n1 1:1\n-1 2:1\n"), ReadOptions())
    assert match_file(written("test.txt", line), layout, ReadOptions())[1].to_numpy().tolist() == [wanted]


@pytest.mark.parametrize("headers", [",Sizes,,Place,\nclass,a,b,c,d\n", "class,a,b,c,d\n,cm,cm,-,km\n"])
def test_the_names_are_found_among_two_header_rows(headers):
    body = "".join(f"{label},{x},{x},{x},{x}\n" for label, x in zip(YES_NO, VALUES, strict=True))
    dataset, layout = read_dataset(written("two.csv", headers + body), ReadOptions())
    assert (layout.label, list(dataset.features), len(dataset.labels)) == ("class", ["a", "b", "c", "d"], 24)
