"""Verdicts, driven through real runs of a method whose accuracy at each size is set by the test."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml
from projects import table, write_config
from samples import ROOT

from kmpsvm_cli.experiment.planning import make_plan

ORACLE = """
import numpy as np
from pydantic import BaseModel
from kmpsvm_cli import Method


class Options(BaseModel):
    accuracy: list[float]
    column: int = 1
    jitter: float = 0.002


class Oracle:
    stop = "size reached"

    def __init__(self, request):
        self.n_used = np.minimum(request.sizes, 12)
        self.column = request.options["column"]
        luck = np.random.default_rng(request.seed).normal(0, request.options["jitter"])
        self.accuracy = np.array(request.options["accuracy"]) + luck

    def decisions(self, X):
        return np.where(X[:, [self.column]] < self.accuracy, 1.0, -1.0) * X[:, [0]]


METHOD = Method(lambda X, y, request: Oracle(request), (), options=Options)
"""
CURVES = {
    "rising": {"accuracy": [0.70, 0.80, 0.90]},
    "above": {"accuracy": [0.705, 0.805, 0.905]},
    "twin": {"accuracy": [0.70, 0.80, 0.90]},
    "peaked": {"accuracy": [0.60, 0.95, 0.90], "column": 2},
    "level": {"accuracy": [0.6, 0.8, 0.8]},
    "shaky": {"accuracy": [0.70, 0.80, 0.90], "jitter": 0.02},
}
VERDICTS = [
    ({"kind": "accuracy", "method": "peaked", "size": 10, "paper": 0.951}, "holds"),
    ({"kind": "accuracy", "method": "peaked", "size": 10, "paper": 0.94}, "does not hold"),
    ({"kind": "accuracy", "method": "peaked", "size": 10, "paper": 0.951, "paper_realizations": 1}, "inconclusive"),
    ({"kind": "accuracy", "method": "shaky", "size": 10, "paper": 0.80}, "inconclusive"),
    ({"kind": "size", "method": "rising", "paper": 13}, "holds"),
    ({"kind": "size", "method": "rising", "paper": 8}, "does not hold"),
    ({"kind": "size", "method": "rising", "paper": 12, "circular": True}, "not counted"),
    ({"kind": "peak", "method": "peaked", "paper": 10}, "holds"),
    ({"kind": "peak", "method": "rising", "paper": 10}, "does not hold"),
    ({"kind": "peak", "method": "level", "paper": 10}, "inconclusive"),
    ({"kind": "falls", "method": "peaked", "size": 10, "sizes": [20]}, "holds"),
    ({"kind": "falls", "method": "rising", "size": 10, "sizes": [20]}, "does not hold"),
    ({"kind": "leads", "method": "above", "against": "rising", "sizes": [5, 20]}, "holds"),
    ({"kind": "leads", "method": "twin", "against": "rising", "sizes": [5, 20]}, "inconclusive"),
    ({"kind": "leads", "method": "rising", "against": "above", "sizes": [5, 20], "tolerance": -0.01}, "holds"),
    ({"kind": "leads", "method": "peaked", "against": "rising", "sizes": [5, 10]}, "holds"),
    ({"kind": "leads", "method": "peaked", "against": "rising", "sizes": [5, 10], "every_size": True}, "does not hold"),
    ({"kind": "leads", "method": "peaked", "against": "rising", "sizes": [20]}, "inconclusive"),
    ({"kind": "leads", "method": "peaked", "against": "rising"}, "holds"),
    ({"kind": "similar", "method": "rising", "against": "above", "sizes": [5, 20]}, "holds"),
    ({"kind": "similar", "method": "rising", "against": ["above", "peaked"], "sizes": [10]}, "does not hold"),
    ({"kind": "sparser", "method": "peaked", "against": "rising"}, "holds"),
    ({"kind": "sparser", "method": "rising", "against": "peaked"}, "does not hold"),
    ({"kind": "sparser", "method": "twin", "against": "rising"}, "inconclusive"),
    ({"kind": "selects", "method": "rising", "size": 15}, "holds"),
    ({"kind": "selects", "method": "rising", "size": 5}, "does not hold"),
]


@pytest.fixture
def judge(kmpsvm):
    def run(*claims, rows=10_000, split=None, groups=None):
        generator = np.random.default_rng(0)
        sign = generator.choice([-1, 1], rows)
        data = pd.DataFrame(
            {"sign": sign, **{name: generator.permutation(rows) / rows for name in "ab"}, "label": sign}
        )
        if groups:
            data = pd.concat([data.assign(subject=[f"s{k}" for k in range(rows)])] * groups)
        data.to_csv("oracle.csv", index=False)
        Path("oracle.py").write_text(ORACLE)
        named = {label for claim in claims for key in ("method", "against") for label in np.ravel(claim.get(key, []))}
        config = write_config(
            dataset={"path": "oracle.csv", "scale": "none", "keep": ["a", "b"]},
            split=split or {"train": 0.1, "realizations": 10},
            grid=None,
            sweep=[5, 10, 20],
            methods={label: {"method": "oracle:METHOD", **CURVES[label]} for label in CURVES if label in named},
            claims=[{"claim": f"claim {number}", **claim} for number, claim in enumerate(claims)],
        )
        return kmpsvm("run", config).stderr, table("claims"), data

    return run


def test_verdicts(judge):
    _, claims, _ = judge(*(claim for claim, _ in VERDICTS))
    assert list(zip(VERDICTS, claims["verdict"], strict=True)) == [(case, case[1]) for case in VERDICTS]
    chosen = [claim["kind"] in ("peak", "sparser") or claim == VERDICTS[18][0] for claim, _ in VERDICTS]
    assert list(claims["chosen_on_test"]) == chosen
    never_there = claims[claims["detail"].str.endswith("rising never does")]
    assert len(never_there) == 1 and never_there["ours"].isna().all()
    for by_size in claims["by_size"][15:17]:  # The same facts, whichever rule judges.
        assert by_size.startswith("On average: holds") and by_size.endswith("holds at 10 and fails at 5.")


@pytest.mark.parametrize(
    "split", [{"train": 0.7, "realizations": 5}, {"train": 0.5}, {"folds": 4}, {"folds": 3, "realizations": 6}]
)
def test_the_error_is_that_of_the_splits_and_of_the_rows(judge, split):
    _, claims, data = judge(
        {"kind": "leads", "method": "peaked", "against": "rising", "sizes": [10]}, rows=300, split=split
    )
    plan, leads = make_plan("small.yaml"), []
    for number in range(plan.n_realizations):
        rows = data.iloc[plan.splitter.rows(plan.dataset, number)[1]]
        luck = np.random.default_rng(plan.realization(number).seed).normal(0, 0.002)
        leads.append(1.0 * (rows["b"] < 0.95 + luck) - (rows["a"] < 0.80 + luck))
    leads = pd.concat(leads, axis=1)
    variance = np.nan_to_num(leads.mean().var()) / leads.shape[1] + leads.mean(axis=1).var() / len(leads)
    assert claims[["ours", "standard_error"]].iloc[0].tolist() == pytest.approx(
        [leads.mean().mean(), variance**0.5], 1e-4
    )


def test_copies_of_a_subjects_row_do_not_shrink_the_error(judge):
    claim = {"kind": "leads", "method": "peaked", "against": "rising", "sizes": [10]}
    once, five_times = (judge(claim, rows=200, groups=n, split={"folds": 4, "group": "subject"})[1] for n in (1, 5))
    assert five_times["standard_error"].item() == pytest.approx(once["standard_error"].item(), rel=1e-3)


def test_one_split_cannot_be_held_against_the_papers_figure(judge):
    printed, claims, _ = judge(
        {"kind": "accuracy", "method": "peaked", "size": 10, "paper": 0.95}, rows=300, split={"train": 0.5}
    )
    assert claims["verdict"].item() == "inconclusive" and np.isnan(claims["standard_error"].item())
    assert "with one training set" in printed


def test_skipped_claims_are_named_with_the_reason(judge):
    claims = [{"method": "Peeked", "size": 5}, {"size": 7}, {"setting": "fixed"}]
    printed, judged, _ = judge(
        *({"kind": "accuracy", "method": "peaked", "paper": 0.9} | each for each in claims), rows=100
    )
    reasons = ["no method 'Peeked'; the nearest is 'peaked'", "not swept at 7 vectors", "has no fixed setting"]
    notes = [note for note in json.loads(Path("results/small/run.json").read_text())["notes"] if "skipped" in note]
    assert judged.empty
    for number, (note, reason) in enumerate(zip(notes, reasons, strict=True)):
        assert f"'claim {number}'" in note and reason in note and note in printed


def test_what_was_tried_is_run_and_listed(kmpsvm):
    claim = {"claim": "=1+1", "kind": "accuracy", "method": "kmp-sse", "size": 2, "paper": 0.99, "remark": "A guess."}
    methods = {
        "kmp-sse": {"fixed": {"log2_lambda": -1}},
        "free": {"method": "kmp-sse", "bias": "free", "fixed": {"log2_lambda": -1}},
    }
    claims = [claim | {"tried": [{"bias": "free"}, {"size": 10}]}]
    kmpsvm("run", write_config(methods=methods, claims=claims, split={"train": 60, "realizations": 8}))
    means = table("summary").set_index(["method", "setting", "n_sv"])["mean_accuracy"]
    (row,) = table("claims").itertuples()
    assert row.claim == "'=1+1" and row.tried == (
        f"With bias = free: {means['free', 'fixed', 2]:.4f} (does not hold). "
        f"With size = 10: {means['kmp-sse', 'fixed', 10]:.4f} (does not hold). "
        f"At our tuned values: {means['kmp-sse', 'tuned', 2]:.4f} (does not hold). A guess."
    )


def test_the_papers_optimum_agrees_with_our_grid_within_error(kmpsvm):
    methods = {
        str(value): {"method": "kmp-sse", "fixed": {"log2_lambda": value}, "tune_by": "lssvm-loo"}
        for value in (-10, 0, 1)
    }
    claims = [{"claim": label, "kind": "optimum", "method": label} for label in methods]
    grid = {"log2_lambda": [-10, 0, 1], "log2_C": [0, 4], "realizations": 3}
    printed = kmpsvm("run", write_config(methods=methods, claims=claims, grid=grid, split={"train": 200})).stderr
    best = table("grid").query("method == 0").groupby("log2_lambda")["score"].max()
    assert list(table("claims")["verdict"]) == ["does not hold", "holds", "holds"]
    np.testing.assert_allclose(table("claims")["ours"], best.max() - best, atol=1e-9)
    assert "the tuned log2_lambda of 0 lies on the grid's edge, at 1" in printed


def test_a_parameter_adjusts_the_number_of_features(kmpsvm):
    entry = {"fixed": {"q": 0.5, "log2_rho": 4, "log2_C": 0}, "vary": {"log2_rho": [2, 8, 14]}}
    claims = [{"claim": name, "kind": "adjusts", "method": "lq-lssvm", "parameter": name} for name in ("log2_rho", "q")]
    changes = {"dataset": "planted", "grid": None, "split": {"train": 40, "realizations": 3}}
    assert (
        "does not `vary` q" in kmpsvm("run", write_config(methods={"lq-lssvm": entry}, claims=claims, **changes)).stderr
    )
    assert table("claims")[["ours", "verdict"]].to_numpy().tolist() == [[-1, "holds"]]


def test_shipped_claims_about_a_range_of_sizes_share_one_rule():
    claims = [
        claim
        for file in (ROOT / "configs").glob("*.yaml")
        for claim in yaml.safe_load(file.read_text()).get("claims", [])
    ]
    assert {claim.get("every_size") for claim in claims if "against" in claim and "sizes" in claim} == {True}
