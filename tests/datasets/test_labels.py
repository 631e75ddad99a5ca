"""A label that is guessed from its place must have no rival."""

import numpy as np
import pytest
from data_files import read
from samples import ROOT

from kmpsvm_cli.core.notice import InputError

FILES = ROOT / "tests" / "cases" / "files"
RANDOM = np.random.default_rng(0)
MEASURES = {name: RANDOM.normal(size=60).round(3) for name in "abc"}
KINDS, PEOPLE = RANDOM.choice(["up", "down"], 60), RANDOM.choice(["ann", "bo", "cy", "di"], 60)


@pytest.mark.parametrize(
    ("file", "candidates"),
    [("animal-last.csv", "'height', 'animal'"), ("run-of-flags.csv", "'failed', 'by_load', 'by_heat', 'by_stall'")],
)
def test_a_rival_stops_the_fit_and_is_named(refusal, file, candidates):
    assert f"name one of {candidates} with --target" in refusal("fit", FILES / file, "-o", "m.json")


@pytest.mark.parametrize("last", ["speaker", "user", "Patient"])
def test_a_last_column_of_people_may_be_the_label(last):
    columns = MEASURES | {"kind": KINDS, last: PEOPLE}
    with pytest.raises(InputError, match=f"'kind', '{last}'"):
        read(columns)
    assert read(columns, target=last)[0].classes == ("ann", "bo", "cy", "di")
    assert read(columns, group=last)[0].label == "kind"


@pytest.mark.parametrize(("label", "last"), [("gesture", "subject"), ("label", "subject"), ("kind", "subject_id")])
def test_a_name_that_says_what_a_column_is_leaves_no_rival(label, last):
    dataset = read(MEASURES | {label: KINDS, last: PEOPLE})[0]
    assert (dataset.label, dataset.group) == (label, last)


@pytest.mark.parametrize("named", [True, False])
def test_a_last_column_like_its_neighbour_is_no_sure_label(named):
    with pytest.raises(InputError, match="unclear which column is the label"):
        read(MEASURES | {"early": KINDS[::-1], "late": KINDS}, named=named)
    assert read(MEASURES | {"early": PEOPLE, "late": KINDS}, named=named)[0].classes == ("down", "up")
