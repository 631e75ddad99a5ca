"""A file as people really save it means the same as the clean one."""

import bz2
import gzip
import io
import lzma
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse
from scipy.io import savemat

from kmpsvm_cli.datasets.errors import DataError
from kmpsvm_cli.datasets.options import ReadOptions
from kmpsvm_cli.datasets.training import read_dataset

X = np.round(np.random.default_rng(0).standard_normal((12, 3)) * [1, 10, 3000], 2)
LABELS = ["sûr", "mûr", "mûr"] * 4
ROWS = [[*map(str, row), label] for row, label in zip(X.tolist(), LABELS, strict=True)]
BODY = "".join(",".join(row) + "\n" for row in ROWS)
CLEAN = "size,weight,price,kind\n" + BODY
ARFF = "@relation r\n@attribute size {0}\n@attribute weight {0}\n@attribute price {0}\n@attribute kind {{sûr, mûr}}\n"


def numbers_as(form):
    return re.sub(r"-?\d+\.\d+", lambda match: form(float(match[0])), CLEAN)


def packed(save):
    save(stream := io.BytesIO())
    return stream.getvalue()


def sparse_row(row):
    pairs = [f"{index} {value}" for index, value in enumerate(row) if value != "sûr"]
    return "{" + ", ".join(pairs) + "}\n"


FRAME = pd.DataFrame(X, columns=["size", "weight", "price"]).assign(kind=LABELS)
FORMS = {
    "clean.csv": CLEAN,
    "semicolons.csv": CLEAN.replace(",", ";").replace(".", ","),
    "tabs.txt": CLEAN.replace(",", "\t"),
    "bars.txt": CLEAN.replace(",", " | "),
    "aligned.txt": re.sub(r"([^,\n]+),?", lambda match: match[1].rjust(12), CLEAN),
    "crlf.csv": CLEAN.replace("\n", "\r\n"),
    "cr.csv": CLEAN.replace("\n", "\r"),
    "bom.csv": CLEAN.encode("utf-8-sig"),
    "utf-16.txt": CLEAN.replace(",", "\t").encode("utf-16"),
    "windows-1252.csv": CLEAN.encode("cp1252"),
    "blank-rows.csv": "\n" + CLEAN.replace("\n", "\n\n", 3) + ",,,\n,,,\n",
    "title.csv": "Fruit survey,,,\n,,,\n" + CLEAN,
    "remark.csv": CLEAN + "\nSource: the orchard\n",
    "excel-hint.csv": "sep=,\n" + CLEAN,
    "units.csv": CLEAN.replace("\n", "\ncm,g,-,-\n", 1),
    "no-units.csv": CLEAN.replace("\n", "\n-,-,-,\n", 1),
    "bracketed-units.csv": CLEAN.replace("\n", "\n[cm],,,\n", 1),
    "line-break.csv": CLEAN.replace("size", '"size, in cm,\nor so, or so, or so"'),
    "dotted-label.csv": CLEAN.replace("sûr", "sûr.", 1),
    "total.csv": CLEAN + "Total,1.5,2.5,\n",
    "two-pages.csv": CLEAN.replace(",".join(ROWS[6]), "size,weight,price,kind\n" + ",".join(ROWS[6])),
    "trailing-commas.csv": CLEAN.replace("\n", ",,\n"),
    "no-header.csv": BODY,
    "quoted.csv": re.sub(r"[^,\n]+", r'"\g<0>"', CLEAN),
    "label-first.csv": "class,a,b,c\n" + "".join(",".join([row[3], *row[:3]]) + "\n" for row in ROWS),
    "pandas-index.csv": pd.DataFrame(X).assign(kind=LABELS).to_csv(),
    "r-row-names.txt": "a b c kind\n" + "".join(f'"{n}" {" ".join(row)}\n' for n, row in enumerate(ROWS, 1)),
    "thousands.csv": numbers_as('"{:,.2f}"'.format),
    "scientific.csv": numbers_as("{:.6E}".format),
    "accounting.csv": numbers_as(lambda value: f"(${-value})" if value < 0 else f"${value}"),
    "trailing-minus.csv": numbers_as(lambda value: f"{-value}-" if value < 0 else str(value)),
    "typeset-minus.csv": CLEAN.replace("-", "−"),
    "weka.arff": "% a comment\n" + ARFF.format("NUMERIC") + "@data\n" + BODY,
    "keel.dat": ARFF.format("real [-1e4, 1e4]") + "@inputs size, weight, price\n@outputs kind\n@data\n" + BODY,
    "libsvm.txt": "".join(f"{label} 1:{a} 2:{b} 3:{c}\n" for a, b, c, label in ROWS),
    "unsorted.libsvm": "".join(f"{label} qid:1 3:{c} 1:{a} 2:{b} # x\n" for a, b, c, label in ROWS),
    "spaces.arff": ARFF.format("real % remark").replace(" ", "\t") + "@data\n" + BODY.replace(",", " "),
    "quotes.arff": ARFF.format("real") + "@DATA\n" + re.sub(r"(.ûr)", r"'\1', % checked", BODY),
    "sparse.arff": ARFF.format("real") + "@data\n" + "".join(map(sparse_row, ROWS)),
    "serial-monitor.txt": re.sub(r"(?m)^(?=.)", "14:02:07.118 -> ", "31,mûr\n" + BODY + "0.4"),
    "platformio.log": re.sub(r"(?m)^(?=.)", "14:02:07.118 > ", "Booting\n" + CLEAN + "0.4,1.5,2.5,mû"),
    "minicom.cap": re.sub(r"(?m)^(?=.)", "[2024-03-01 14:02:07] ", BODY.replace(",", "\t")),
    "coolterm.txt": re.sub(r"(?m)^(?=.)", "14:02:07.118\t", "1,mûr\nBooting, please wait\n" + CLEAN),
    "spaces-and-a-tab.data": "".join('{} {} {}\t"{}"\n'.format(*row) for row in ROWS),
    "capture.txt": "31,mûr\n" + BODY.replace("\n", "\nRecalibrating\n", 1) + "0.4,1",
    "plotter.txt": "e:3,kind:mûr\n"
    + "".join("size:{},weight:{},price:{},kind:{}\n".format(*row) for row in ROWS)
    + "si",
    "stamped-plotter.txt": "".join("09:00:01.250 -> a: {} b: {} c: {} {}\n".format(*row) for row in ROWS),
    "clean.csv.gz": gzip.compress(CLEAN.encode(), mtime=0),
    "clean.csv.bz2": bz2.compress(CLEAN.encode()),
    "weka.arff.xz": lzma.compress((ARFF.format("real") + "@data\n" + BODY).encode()),
    "sheet.xlsx": packed(lambda stream: FRAME.to_excel(stream, index=False, startrow=2, startcol=1)),
    "text-in-disguise.xls": CLEAN.replace(",", "\t"),
    "arrow.parquet": packed(FRAME.set_axis([*range(24, 0, -3), 7, 5, 2, 1]).to_parquet),
    "numpy.npz": packed(lambda stream: np.savez(stream, X=X, y=LABELS)),
    "matlab.mat": packed(lambda stream: savemat(stream, {"X": X, "Y": np.array(LABELS, dtype=object)})),
    "sparse-transposed.mat": packed(lambda stream: savemat(stream, {"X": sparse.csc_array(X.T), "y": LABELS})),
}


def as_bytes(name):
    return FORMS[name] if isinstance(FORMS[name], bytes) else FORMS[name].encode()


@pytest.mark.parametrize("name", FORMS)
def test_a_form_gives_the_clean_table(name):
    Path(name).write_bytes(as_bytes(name))
    dataset, _ = read_dataset(Path(name), ReadOptions())
    np.testing.assert_array_equal(dataset.features.to_numpy(float), X)
    assert [dataset.classes[label] for label in dataset.labels] == LABELS


def read_or_refused(name, data):
    Path(name).write_bytes(data)
    try:
        dataset, _ = read_dataset(Path(name), ReadOptions())
    except DataError as error:
        assert str(error).startswith(f"{name}: ")
    else:
        assert len(dataset.features) == len(dataset.labels) and len(set(dataset.labels)) == len(dataset.classes) > 1
        assert not np.isinf(dataset.features.select_dtypes("number").to_numpy(float)).any()


PIECES = ["", ",", ";", "\t", " ", "\n", '"', "'", "#", ":", "?", "-", ".", "0", "1", "1e99", "inf", "a", "é", "{", "%"]


@settings(max_examples=300)
@given(st.sampled_from(sorted(FORMS)), st.integers(0, 600), st.integers(0, 400), st.sampled_from(PIECES))
def test_any_damage_gives_a_table_or_a_refusal(name, start, length, piece):
    data = as_bytes(name)
    read_or_refused(name, data[:start] + piece.encode() + data[start + length :])


@settings(max_examples=300)
@given(st.lists(st.sampled_from(PIECES), max_size=40).map(lambda pieces: "".join(pieces).encode()) | st.binary())
def test_any_bytes_give_a_table_or_a_refusal(data):
    read_or_refused("any.csv", data)
