"""A numeric label that lies far from the rest is learnt if it is true, and named if it is a slip."""

import json
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from samples import ROOT

from kmpsvm_cli import CompactKernelRegressor, load_model
from kmpsvm_cli.core.wild_values import unlearnable_rows

FILES = ROOT / "tests" / "cases" / "files"


def report_of(kmpsvm, file, *options):
    printed = kmpsvm("fit", file, "-o", "m.json", "--json", "report.json", *options).output
    return json.loads(Path("report.json").read_text()), printed


def test_true_high_values_are_learnt(kmpsvm):
    report, _ = report_of(kmpsvm, FILES / "high-values.csv", "--vectors", 16, "--folds", 0)
    rows = pd.read_csv(FILES / "high-values.csv")
    assert load_model("m.json").predict(rows[rows["target"] > 100]).mean() > 150
    assert not report["warnings"]


def test_a_mistyped_label_is_named_and_the_score_is_given_without_it(kmpsvm):
    report, printed = report_of(kmpsvm, FILES / "one-typo.csv", "--vectors", 4, "--folds", 3)
    assert report["doubtful_labels"]["places"] == ["row 8 (line 9), column 'target'"]
    assert report["estimate"] < 0.1 and report["doubtful_labels"]["score_without"]["estimate"] > 0.95
    assert "row 8 (line 9)" in report["warnings"][0] and "no better than" not in printed
    assert report["importance"]["a"] > 0.5


def test_several_slips_are_all_named_by_their_lines(kmpsvm):
    random = np.random.default_rng(0)
    rows = pd.DataFrame(random.normal(size=(300, 2)).round(2), columns=["a", "b"])
    rows["target"] = (50 + 8 * rows["a"] + random.normal(size=300)).round(1)
    rows.loc[[20, 150, 151, 270], "target"] *= 10
    rows.loc[3, "target"] = np.nan  # The rows after it move up by one in the data set, but not in the file.
    rows.to_csv("slips.csv", index=False)
    doubtful = report_of(kmpsvm, "slips.csv", "--vectors", 2, "--folds", 3)[0]["doubtful_labels"]
    assert [place.split("line ")[1].split(")")[0] for place in doubtful["places"]] == ["22", "152", "153", "272"]
    assert doubtful["score_without"]["estimate"] > 0.8


@pytest.mark.parametrize("draw", ["normal", "exponential", "uniform"])
def test_ordinary_labels_are_all_learnt_from(draw):
    samples = (getattr(np.random.default_rng(seed), draw)(size=200) for seed in range(50))
    assert not any(len(unlearnable_rows(labels)) for labels in samples)


@pytest.mark.parametrize("is_foretold", [True, False])
def test_one_absurd_value_in_many_rows_is_learnt_only_if_the_features_foretell_it(is_foretold):
    random = np.random.default_rng(0)
    X = random.normal(size=(400, 2))
    at_limit = X[:, 1] > 1.5 if is_foretold else random.random(400) < 0.03
    targets = np.where(at_limit, 5000, 10 + 3 * X[:, 0])
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        predicted = CompactKernelRegressor(4).fit(X, targets).predict(X)
    assert (np.median(predicted[at_limit]) > 2500) == is_foretold
    assert any("not learnt from" in str(warning.message) for warning in caught) != is_foretold
