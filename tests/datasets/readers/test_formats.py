"""What each format says beyond its cells, what it refuses, and the limits."""

import bz2
import datetime
import gzip
import lzma
import sys
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest
from scipy import sparse
from scipy.io import savemat
from scipy.io.matlab import MatlabOpaque

from kmpsvm_cli.datasets import limits
from kmpsvm_cli.datasets.errors import DataError
from kmpsvm_cli.datasets.options import ReadOptions
from kmpsvm_cli.datasets.readers import matlab
from kmpsvm_cli.datasets.training import read_dataset

FRAME = pd.DataFrame({"x": [0.5, 1.5, 0.7, 1.9, 0.2, 1.1], "label": ["no", "yes"] * 3})
ARFF = "@relation r\n@attribute x numeric\n@attribute class {no,yes}\n@data\n0.5,no\n1.5,yes\n"


def read(name, contents=None, **options):
    if contents is not None:
        Path(name).write_bytes(contents if isinstance(contents, bytes) else contents.encode())
    return read_dataset(Path(name), ReadOptions(**options))[0]


def test_valid_utf8_is_utf8_and_any_python_encoding_may_be_named():
    text = "x,label\n0.5,ok\n1.5,✓\n0.7,ok\n"
    assert read("tick.csv", text).classes == ("ok", "✓")
    assert read("cyrillic.csv", text.replace("✓", "да").encode("koi8-r"), encoding="KOI8-R").classes == ("ok", "да")


def test_arff_weights_dates_strings_and_escapes():
    header = """@relation 'a b'
        @attribute 'when' date "yyyy"
        @attribute remark string
        @attribute x integer
        @attribute class {'it\\'s, 50%',
            a, A}
        @data
    """
    rows = "2001,'a, b',1.5,'it\\'s, 50%',{2}\n2001 c ? a\n{0 2002,1 c,3 A},{0.5}\n{0 2001,1 c,2 4}\n"
    rows += "2001,c,1,A,{0}\n2002,c,3,a"
    dataset = read("all.arff", header + rows)
    assert [dataset.classes[label] for label in dataset.labels] == ["it's, 50%", "a", "A", "it's, 50%", "a"]
    assert list(dataset.features) == ["remark", "x"] and list(dataset.weights) == [2, 1, 0.5, 1, 1]
    np.testing.assert_array_equal(dataset.features["x"], [1.5, np.nan, 0, 4, 3])


def test_keel_inputs_and_outputs_are_followed():
    header = "@relation r\n@attribute kind{a, b}\n@attribute x real[0,9]\n@attribute z real\n@inputs x\n@outputs kind\n"
    dataset = read("keel.dat", header + "@data\na, 1, 2\nb, <null>, 3\n")
    assert (list(dataset.features), dataset.classes) == (["x"], ("a", "b"))


@pytest.mark.parametrize(
    "name, contents, cause",
    [
        ("a.arff", ARFF + "2.5,maybe\n", r"line 7\), column 'class': 'maybe' is not one of the declared"),
        ("a.arff", ARFF + "abc,no\n", "line 7.*'abc' is not a number"),
        ("a.arff", ARFF + "1,2,no\n", "line 7: the row has 3 values, where 2"),
        ("a.arff", ARFF + "1,'no" + ",a " * 5000, "line 7: a quotation mark is not closed"),
        ("a.arff", ARFF + "1,no,{-1}\n", "line 7: a row's weight"),
        ("a.arff", ARFF + "{5 1}\n", "line 7: the index '5'"),
        ("a.arff", ARFF.replace("numeric", "relational"), "line 2: 'x' has the type 'relational'"),
        ("a.arff", ARFF.replace("@data\n", ""), "line 4: expected @attribute, or @data"),
        ("a.libsvm", "1,3 1:0.5\n2 1:0.7\n", "line 1: the row has several labels"),
        ("a.libsvm", "1 1:0.5\n2 1:0.7 1:0.8\n", "line 2: an index occurs twice"),
        ("a.libsvm", "1 1:0.5\n2 99999999999:0.7\n", "line 2: an index is past the limit"),
        ("a.csv", 'x,label\n0.5,no\n1.5,yes\n0.7,"no', "line 4: a quotation mark is not closed"),
        ("a.csv", 'x,label\n0.5,"no\n1.5,yes\n0.7,"no"\n0.9,no\n', "line 2: a quotation mark is not closed"),
        ("a.csv", "x,y,label\n" + "0.5,1,no\n1.5,2,yes\n" * 4 + "0.7,2", "line 10 has 2 fields"),
        ("a.txt", "a:1,b:2\n" * 4 + "a:1\n" + "a:2,b:1\n" * 4, "line 5 has the names 'a', where most"),
        ("a.csv.gz", gzip.compress(b"x,label\n" * 50, mtime=0)[:-12], "cannot be unpacked"),
        ("a.xlsx", b"PK\x03\x04 cut short", "not a readable workbook"),
        ("a.parquet", b"PAR1 cut short", "not a readable Parquet file"),
    ],
    ids=range(18),
)
def test_a_refusal_names_the_place_and_the_cause(name, contents, cause):
    with pytest.raises(DataError, match=f"^{name}: .*{cause}"):
        read(name, contents)


def test_a_sheet_is_chosen_by_name_or_number_or_as_the_only_table():
    with pd.ExcelWriter("book.xlsx") as book:
        pd.DataFrame({"About": ["A survey"]}).to_excel(book, sheet_name="Cover", index=False)
        FRAME.to_excel(book, sheet_name="All", index=False)
    assert len(read("book.xlsx").labels) == 6
    with pd.ExcelWriter("book.xlsx", mode="a") as book:
        FRAME.head(4).to_excel(book, sheet_name="Some", index=False)
    assert [len(read("book.xlsx", sheet=sheet).labels) for sheet in ("some", "2")] == [4, 6]
    for sheet, cause in ((None, "choose one of 'All', 'Some' with --sheet"), ("Other", "the sheets are 'Cover'")):
        with pytest.raises(DataError, match=cause):
            read("book.xlsx", sheet=sheet)


@pytest.mark.parametrize("name", ["typed.xlsx", "typed.parquet"])
def test_typed_cells_keep_their_meaning(name):
    days = [datetime.datetime(2024, 3, 1 + k // 3) for k in range(6)]
    frame = pd.DataFrame(
        {"day": days, "x": [1.25, None, 1.234, 2, 5, 1], "site": ["a", None, "b"] * 2, "label": [0, 1] * 3}
    )
    frame.to_excel(name, index=False) if name.endswith("xlsx") else frame.to_parquet(name)
    dataset = read(name)
    pd.testing.assert_frame_equal(dataset.features, frame[["x", "site"]])
    assert dataset.classes == ("0", "1")


def test_parquet_says_how_to_install_its_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    with pytest.raises(DataError, match="pip install pyarrow"):
        read("a.parquet", b"PAR1")


def test_matlab_objects_are_skipped_or_refused_with_the_way_to_save_them(monkeypatch):
    savemat("work.mat", {"X": np.eye(4), "y": [0, 1, 0, 1]})
    table = {"None": MatlabOpaque(np.zeros(1))}  # as scipy reads one; it cannot write one
    loadmat = matlab.loadmat
    monkeypatch.setattr(matlab, "loadmat", lambda *given, **keys: loadmat(*given, **keys) | table)
    assert read("work.mat").features.shape == (4, 4)
    monkeypatch.setattr(matlab, "loadmat", lambda *given, **keys: table)
    with pytest.raises(DataError, match="writetable"):
        read("work.mat")


LONG = pd.DataFrame({"x": np.arange(3000) % 7 / 3, "remark": [f"{'x' * 50}{k}" for k in range(3000)]})
PACKED = {
    "a.csv.gz": lambda name: Path(name).write_bytes(gzip.compress(b"1,2\n" * 50_000)),
    "a.csv.bz2": lambda name: Path(name).write_bytes(bz2.compress(b"1,2\n" * 50_000)),
    "a.csv.xz": lambda name: Path(name).write_bytes(lzma.compress(b"1,2\n" * 50_000)),
    "a.npz": lambda name: np.savez_compressed(name, X=np.zeros((500, 50))),
    "a.mat": lambda name: savemat(name, {"X": np.zeros((500, 50))}, do_compression=True),
    "a.xlsx": lambda name: LONG.head(1500).to_excel(name),
    "a.parquet": LONG.to_parquet,
}


@pytest.mark.parametrize("name", PACKED)
def test_the_limit_counts_unpacked_bytes(name, monkeypatch):
    monkeypatch.setattr(limits, "MAX_BYTES", 100_000)
    PACKED[name](name)
    with pytest.raises(DataError, match="it unpacks to more than the limit"):
        read(name)


def test_a_small_file_that_spans_too_many_cells_is_refused_before_they_are_made():
    book = openpyxl.Workbook()
    book.active["A1"], book.active["XFD1048576"] = 1, 2
    book.save("corner.xlsx")
    savemat("sparse.mat", {"X": sparse.csc_array((10**6, 10**4))})
    Path("wide.libsvm").write_text("1 99999:1\n2 1:1\n" * 400)
    for name in ("corner.xlsx", "sparse.mat", "wide.libsvm"):
        with pytest.raises(DataError, match="past the limits"):
            read(name)
