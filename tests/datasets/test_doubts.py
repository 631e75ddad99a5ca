"""What is left out because it only says which row this is, and when a reading gets a warning."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from samples import ROOT

from kmpsvm_cli.datasets.options import ReadOptions
from kmpsvm_cli.datasets.training import read_dataset

GENERATOR = np.random.default_rng(0)
ROWS = np.arange(120)
KIND = GENERATOR.integers(0, 2, 120)
A, B = np.round(GENERATOR.standard_normal((2, 120)) + np.outer([3, 0], KIND), 3)
LABEL = np.array(["ok", "worn"])[KIND]
FLAG = GENERATOR.integers(0, 2, 120)
TICKS = np.cumsum(GENERATOR.integers(18, 24, 120))
SERIALS = GENERATOR.integers(10**5, 10**6, 110)[ROWS % 110]
DAYS = pd.Timestamp("2024-03-01") + pd.to_timedelta(ROWS // 20, "D")


def read(columns, named=True, **options):
    pd.DataFrame(columns).to_csv("data.csv", index=False, header=named)
    return read_dataset(Path("data.csv"), ReadOptions(**options))[0]


BOOKKEEPING = {
    "t_ms": TICKS,
    "Time (s)": np.round(ROWS % 40 * 0.02, 2),
    "zeit": TICKS,
    "timestamp": GENERATOR.permutation(1_700_000_000 + TICKS),
    "": np.cumsum(GENERATOR.integers(1, 5, 120)),
    "Unnamed: 0": ROWS % 40,
    "sample": ROWS % 8,
    "k2": ROWS % 40,
    "patientId": SERIALS,
    "Sample code number": SERIALS,
    "day": DAYS.strftime("%Y-%m-%d"),
    "Datum": DAYS.strftime("%d.%m.%Y"),
    "seen": DAYS.strftime("%b %d, %Y 3:15 PM"),
    "sale day": 45352 + ROWS // 20,
    "date": DAYS.strftime("%Y%m%d"),
    "at": [f"14:02:{k // 10:02}" for k in ROWS],
}


@pytest.mark.parametrize("name", BOOKKEEPING)
def test_an_id_clock_or_date_is_left_out_unless_it_is_kept(name):
    columns = {name: BOOKKEEPING[name], "a": A, "b": B, "label": LABEL}
    dataset = read(columns)
    assert list(dataset.features) == ["a", "b"] and "--keep" in dataset.notes[-1] and not dataset.warnings
    kept = read(columns, keep=["1"])
    assert kept.features.shape[1] == 3 and not kept.warnings


MEASUREMENTS = {
    "time": np.abs(B),
    "weight": np.sort(B),
    "hour": ROWS % 24,
    "age": np.sort(GENERATOR.integers(20, 70, 120)),
    "income": GENERATOR.integers(10**4, 10**6, 120),
    "claim": np.round(np.exp(1.5 * B), 2),
    "dilution": ["1:10", "1:20", "1:40"] * 40,
    "band": ["10-19", "20-29"] * 60,
    "site": GENERATOR.choice(["north", "south"], 120),
    "children": GENERATOR.integers(0, 4, 120),
}


@pytest.mark.parametrize("name", MEASUREMENTS)
@pytest.mark.parametrize("label", [LABEL, KIND], ids=["text", "numbers"])
def test_an_ordinary_column_is_used_in_silence(name, label):
    dataset = read(
        {name: MEASUREMENTS[name], "a": A, "b": B, "state": label}, target="state" if name == "children" else None
    )
    assert list(dataset.features) == [name, "a", "b"] and not dataset.warnings


def test_the_axes_of_a_grid_and_the_shipped_example_are_plain():
    dataset = read({"u": ROWS % 12, "v": ROWS // 12, "label": LABEL})
    assert list(dataset.features) == ["u", "v"] and not dataset.warnings
    assert not read_dataset(ROOT / "examples" / "pumps.csv", ReadOptions())[0].warnings


DOUBTS = {
    "label first": ({"grade": LABEL, "a": A, "b": B, "retake": FLAG}, "--target 'grade'", {"target": "grade"}),
    "class is a feature": ({"class": LABEL, "a": A, "lost": FLAG}, "--target 'lost'", {"target": "lost"}),
    "another name": ({"survived": FLAG, "class": LABEL, "a": A}, "--target 'survived'", {"target": "survived"}),
    "numeric last": ({"doors": 2 + KIND, "a": A, "price": B}, "'price'.*--task regress", {"task": "regress"}),
    "a rounded quantity": ({"a": A, "target": np.round(B * 2) / 2}, "--task regress", {"task": "regress"}),
    "classes after an ID": ({"id": SERIALS, "kind": LABEL, "a": A, "b": B}, "--target 'kind'", {"target": "kind"}),
    "cased labels": ({"a": A, "label": ["a", "A", "b"] * 40}, "'label'.*--keep-case", {"keep_case": True}),
    "cased categories": ({"key": ["c", "C"] * 60, "label": LABEL}, "'key'.*--keep-case", {"keep_case": True}),
    "subjects": ({"subject_id": ROWS // 10, "a": A, "label": LABEL}, "--group 'subject_id'", {"group": "subject_id"}),
    "a rising column": ({"a": A, "q": TICKS, "label": LABEL}, "'q' looks like an ID.*--ignore", {"ignore": ["q"]}),
    "a wild cell": (
        {"a": A, "b": [*B[:9], 65535, *B[10:]], "label": LABEL},
        r"row 10 \(line 11\), column 'b': 65535",
        {"ignore": ["b"]},
    ),
    "a code for no reading": (
        {"a": A, "b": np.where(ROWS % 20, B * 20, -999), "label": LABEL},
        "-999.*6 cells",
        {"ignore": ["b"]},
    ),
}


@pytest.mark.parametrize("name", DOUBTS)
def test_a_doubt_is_spoken_until_its_option_settles_it(name):
    columns, words, options = DOUBTS[name]
    assert pd.Series(read(columns).warnings).str.contains(words).tolist() == [True]
    assert not read(columns, **options).warnings


def test_doubts_in_files_without_names():
    votes = {k: np.where(GENERATOR.random(120) < 0.2 + 0.6 * KIND, "y", "n") for k in range(4)}
    assert "--target 'column 1'" in read({"party": LABEL} | votes, named=False).warnings[0]
    assert not read(votes | {"party": LABEL}, named=False).warnings
    assert "'column 1' looks like an ID" in read({"n": SERIALS, "a": A, "label": LABEL}, named=False).warnings[0]
    assert read({"t": TICKS, "a": A, "label": LABEL}, named=False).features.shape[1] == 1
