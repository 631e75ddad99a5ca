"""What is a feature, what is the group, and what only says which row this is."""

import numpy as np
import pandas as pd
import pytest
from data_files import notes, warned
from data_files import read as read_both
from samples import ROOT

from kmpsvm_cli.datasets.errors import DataError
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
    return read_both(columns, named, **options)[0]


BOOKKEEPING = {
    "t_ms": TICKS,
    "Time (s)": np.round(ROWS % 40 * 0.02, 2),
    "zeit": TICKS,
    "timestamp": GENERATOR.permutation(1_700_000_000 + TICKS),
    "": np.cumsum(GENERATOR.integers(1, 5, 120)),
    "Unnamed: 0": ROWS % 40,
    "sample": ROWS % 8,
    "k": ROWS % 40,
    "ticket": [f"A{k // 3 * 2 + k % 3 // 2}" for k in ROWS],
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
    assert list(dataset.features) == ["a", "b"] and "--keep" in notes(dataset)[-1] and not warned(dataset)
    kept = read(columns, keep=["1"])
    assert kept.features.shape[1] == 3 and not warned(kept)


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
    assert list(dataset.features) == [name, "a", "b"] and not warned(dataset)


def test_the_axes_of_a_grid_and_the_shipped_example_are_plain():
    dataset = read({"u": ROWS % 12, "v": ROWS // 12, "label": LABEL})
    assert list(dataset.features) == ["u", "v"] and not warned(dataset)
    assert not warned(read_dataset(ROOT / "examples" / "pumps.csv", ReadOptions())[0])


STOPS = {
    "label first": ({"grade": LABEL, "a": A, "b": B, "retake": FLAG}, "'grade', 'retake'", {"target": "grade"}),
    "class is a feature": ({"class": LABEL, "a": A, "lost": FLAG}, "'class', 'lost' with --target", {"target": "lost"}),
    "two names": ({"outcome": FLAG, "class": LABEL, "a": A}, "'outcome', 'class'", {"target": "outcome"}),
    "numeric last": ({"doors": 2 + KIND, "a": A, "price": B}, "'doors', 'price'", {"task": "regress"}),
    "classes after an ID": ({"id": SERIALS, "kind": LABEL, "a": A, "b": B}, "'kind', 'b'", {"task": "classify"}),
    "a state among numbers": ({"a": A, "status": LABEL, "b": B}, "'status', 'b'", {"target": "status"}),
    "a constant last": ({"digit": KIND, "a": A, "b": 0 * ROWS}, "'digit', 'b'", {"target": "digit"}),
    "level codes": ({"a": A, "code": np.r_[ROWS[:117] % 12, 0, 0, 0]}, "--task classify", {"task": "classify"}),
    "a rising column": ({"a": A, "q": TICKS, "label": LABEL}, "'q' rises.*--keep.*--ignore", {"keep": ["q"]}),
    "crossed IDs": (
        {"shop_id": ROWS % 8, "item_id": ROWS // 8, "a": A, "label": LABEL},
        "'shop_id', 'item_id' with --group",
        {"group": "shop_id"},
    ),
}


@pytest.mark.parametrize("name", STOPS)
def test_what_the_table_leaves_open_is_asked_until_an_option_settles_it(name):
    columns, words, options = STOPS[name]
    with pytest.raises(DataError, match=words):
        read(columns)
    assert not warned(read(columns, **options))


def test_files_without_names():
    votes = {k: np.where(GENERATOR.random(120) < 0.1 + 0.8 * KIND, "y", "n") for k in range(6)}
    with pytest.raises(DataError, match="'column 1', 'column 7'"):
        read({"party": LABEL} | votes, named=False)
    assert read(votes | {"party": LABEL}, named=False).classes == ("ok", "worn")
    for first in (SERIALS, TICKS, ROWS * 0.02):
        assert list(read({"n": first, "a": A, "label": LABEL}, named=False).features) == ["column 2"]


@pytest.mark.parametrize(
    "values, n_classes",
    [
        (ROWS % 10, 10),
        (GENERATOR.binomial(4, 0.5, 120) + 1, 5),
        (ROWS % 15 + 1, 15),
        (np.where(FLAG, 0.5, -0.5), 2),
        (GENERATOR.poisson(9, 120), 0),
        (GENERATOR.integers(18, 70, 120), 0),
        (ROWS % 12 * 50, 0),
        (np.round(B * 2) / 2, 0),
    ],
)
def test_one_rule_tells_classes_from_a_quantity(values, n_classes):
    found, asked = read({"a": A, "b": B, "v": values}), read({"a": A, "v": values, "b": B}, target="v")
    named = read({"target": values, "a": A, "b": B})
    assert [len(each.classes) for each in (found, asked, named)] == [n_classes] * 3
    assert (found.label_guessed, asked.label_guessed, named.label_guessed) == (True, False, False)


MEMBER = GENERATOR.permutation(ROWS % 20)
ILL = np.array(["well", "ill"])[GENERATOR.permutation(20) % 2][MEMBER]


@pytest.mark.parametrize(
    "name, values, labels",
    [
        ("subject", MEMBER % 4, LABEL),
        ("Patient ID", MEMBER + 100, LABEL),
        ("patient", [f"p{k // 2}" for k in ROWS], LABEL),
        ("store_id", MEMBER, B),
        ("who", [f"cow {chr(65 + k)}" for k in MEMBER], ILL),
        ("nr2", MEMBER, ILL),
    ],
)
def test_a_subject_is_the_group_unless_it_is_kept(name, values, labels):
    columns = {name: values, "a": A, "label": labels}
    dataset = read(columns)
    assert (dataset.group, list(dataset.features)) == (name, ["a"])
    assert list(dataset.groups) == list(pd.factorize(np.array(values))[0])
    kept = read(columns, keep=[name])
    assert kept.groups is None and list(kept.features) == [name, "a"]


def test_categories_and_readings_that_tell_the_label_are_no_groups():
    columns = {"level": MEMBER, "device": np.array([*"abcd"])[MEMBER // 5], "town": [f"t{k}" for k in ROWS % 15]}
    dataset = read(columns | {"label": MEMBER >= 10})
    assert dataset.groups is None and list(dataset.features) == list(columns)


def test_a_person_comes_before_a_session():
    dataset = read({"session": ROWS % 6, "user": ROWS // 12, "a": A, "label": LABEL})
    assert (dataset.group, list(dataset.features)) == ("user", ["a"])


def test_only_a_rare_spelling_is_a_slip():
    dataset = read({"key": ["c", "C"] * 59 + ["d", "d"], "label": ["B", *(["a", "A", "b"] * 40)[1:]]})
    assert dataset.classes == ("A", "a", "b") and set(dataset.features["key"]) == {"c", "C", "d"}


@pytest.mark.parametrize(
    "code, readings", [(-999, B * 20), (65535, B), (-1, 50 + B), (-127, 20 + B), (9999, FLAG), (-99.9, B)]
)
def test_a_code_for_no_reading_is_a_gap(code, readings):
    columns = {"a": A, "b": np.where(ROWS % 20, readings, code), "label": LABEL}
    dataset = read(columns)
    assert dataset.missing["b"] == code and list(np.flatnonzero(dataset.features["b"].isna())) == list(ROWS[::20])
    assert not read(columns, missing="none").features["b"].isna().any()


@pytest.mark.parametrize(
    "values",
    [
        np.where((ROWS % 5 == 0) & (KIND == 1), 99999, np.round(np.abs(B) * 1000)),
        GENERATOR.integers(-1, 30, 120),
        GENERATOR.integers(-1, 2, 120),
        np.minimum(GENERATOR.integers(40, 120, 120), 99),
    ],
    ids=["a top value that tells the label", "from -1 up", "signs", "capped"],
)
def test_a_true_end_of_a_range_stays(values):
    dataset = read({"a": A, "b": values, "label": LABEL})
    assert not dataset.missing and list(dataset.features["b"]) == list(values)


def test_a_code_may_be_named_and_may_stand_for_a_class():
    assert read({"a": A, "b": FLAG, "label": LABEL}, missing="0").features["b"].isna().sum() == np.sum(FLAG == 0)
    dataset = read({"a": np.where(ROWS % 20, A, -200), "label": np.where(ROWS % 30, KIND, -200)})
    assert dataset.classes == ("0", "1") and len(dataset.labels) == 116 and dataset.missing["label"] == -200
    with pytest.raises(DataError, match="--missing takes a number"):
        read({"a": A, "label": LABEL}, missing="never")


def test_a_wild_cell_is_pointed_out():
    (warning,) = warned(read({"a": A, "b": [*B[:9], 4321, *B[10:]], "label": LABEL}))
    assert "row 10 (line 11), column 'b': 4321" in warning
