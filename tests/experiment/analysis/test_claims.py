"""Verdicts, driven through real runs of a method whose accuracy at each size is set by the test."""

import json
from pathlib import Path
from pkgutil import resolve_name

import numpy as np
import pandas as pd
import pytest
from projects import FIXED, case, make_plan, table, write_config, write_rings
from scipy import stats

from kmpsvm_cli.evaluation.claims import KINDS
from kmpsvm_cli.evaluation.resampling import Resampling
from kmpsvm_cli.experiment.analysis import judges
from kmpsvm_cli.experiment.config.claim import Claim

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
    ({"kind": "peak", "method": "level", "paper": 10}, "holds"),
    ({"kind": "falls", "method": "peaked", "size": 10, "sizes": [20]}, "holds"),
    ({"kind": "falls", "method": "rising", "size": 10, "sizes": [20]}, "does not hold"),
    ({"kind": "leads", "method": "above", "against": "rising", "sizes": [5, 20]}, "holds"),
    ({"kind": "leads", "method": "twin", "against": "rising", "sizes": [5, 20]}, "inconclusive"),
    ({"kind": "leads", "method": "rising", "against": "above", "sizes": [5, 20], "tolerance": -0.01}, "holds"),
    ({"kind": "leads", "method": "peaked", "against": "rising", "sizes": [5, 10]}, "holds"),
    ({"kind": "leads", "method": "peaked", "against": "rising", "sizes": [5, 10], "every_size": True}, "holds in part"),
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
    def run(*claims, rows=10_000, split=None, groups=None, readings=None, **changes):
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
        entries = {label: CURVES[label] for label in CURVES if label in named} | (readings or {})
        config = write_config(
            dataset={"path": "oracle.csv", "scale": "none", "keep": ["a", "b"]},
            split=split or {"train": 0.1, "realizations": 10},
            grid=None,
            sweep=[5, 10, 20],
            methods={label: {"method": "oracle:METHOD", **entry} for label, entry in entries.items()},
            claims=[{"claim": f"claim {number}", **claim} for number, claim in enumerate(claims)],
            **changes,
        )
        return kmpsvm("run", config).stderr, table("claims"), data

    return run


def test_verdicts(judge):
    _, claims, _ = judge(*(claim for claim, _ in VERDICTS))
    assert list(zip(VERDICTS, claims["verdict"], strict=True)) == [(case, case[1]) for case in VERDICTS]
    assert claims["verdict_on_new_data"].equals(claims["verdict"]) and set(claims["about"]) == {"new-data"}
    chosen = [claim["kind"] == "sparser" or claim == VERDICTS[18][0] for claim, _ in VERDICTS]
    assert list(claims["chosen_on_test"]) == chosen
    never_there = claims[claims["detail"].str.endswith("rising never does")]
    assert len(never_there) == 1 and never_there["ours"].isna().all()
    # The same facts, whether or not the claim is about every size.
    assert claims[["holds_at", "fails_at"]][15:17].astype(str).to_numpy().tolist() == [["10", "5"]] * 2
    assert claims["needs"].notna().equals(claims["verdict"] == "inconclusive")


def test_on_this_table_only_the_splits_are_luck(judge):
    lead = {"kind": "leads", "method": "peaked", "against": "rising", "sizes": [20]}
    tie = {"kind": "leads", "method": "twin", "against": "rising", "sizes": [5, 10, 20], "every_size": True}
    _, claims, _ = judge(lead, tie, rows=300, split={"train": 0.3, "realizations": 8}, claims_about="this-table")
    scores = table("sweep").query("n_sv == 20").pivot(index="realization", columns="method")["accuracy"]
    leads, row = scores["peaked"] - scores["rising"], claims.iloc[0]
    low, high = stats.t.interval(1 - 2 * stats.norm.sf(2), 7, leads.mean(), stats.sem(leads))
    assert row[["standard_error", "low", "high"]].tolist() == pytest.approx([stats.sem(leads), low, high], rel=1e-4)
    assert claims.loc[1, ["verdict", "needs", "agrees_at"]].tolist() == ["inconclusive", "tie", "no size"]


def test_a_lead_that_only_these_rows_give_holds_on_this_table_alone(judge):
    """The two curves read different columns, so the rows' luck dwarfs a lead of one point."""
    nearby = {"nearby": {"accuracy": [0.71, 0.81, 0.91], "column": 2}}
    claim = {"kind": "leads", "method": "nearby", "against": "rising", "sizes": [10]}
    _, claims, _ = judge(claim, rows=1000, readings=nearby, claims_about="this-table")
    assert claims[["verdict", "verdict_on_new_data"]].to_numpy().tolist() == [["holds", "inconclusive"]]


def test_further_realisations_serve_the_claims_and_leave_the_tables_alone(judge):
    claims = [
        {"kind": "leads", "method": "peaked", "against": "rising", "sizes": [20]},
        {"kind": "accuracy", "method": "rising", "size": 10, "paper": 0.8},
    ]
    fixed = {label: CURVES[label] | {"fixed": {"jitter": 0.01}} for label in ("rising", "peaked")}
    keys = {"rows": 200, "readings": fixed, "claims_about": "this-table"}
    _, repeated, _ = judge(*claims, split={"train": 0.3, "realizations": 3}, claim_repeats=4, **keys)
    assert list(repeated["realizations"]) == [12, 12] and set(table("summary")["realizations"]) == {3}
    claims[1]["paper_realizations"] = 3
    _, longer, _ = judge(*claims, split={"train": 0.3, "realizations": 12}, **keys)
    pd.testing.assert_frame_equal(repeated, longer)


def test_the_interpretation_with_the_larger_lead_gets_the_credit(judge):
    better = {"better": {"reading_of": "above", "accuracy": [0.8, 0.9, 0.99]}}
    _, claims, _ = judge({"kind": "leads", "method": "above", "against": "rising", "sizes": [10]}, readings=better)
    assert claims.loc[0, ["reading", "holds_under"]].tolist() == ["better", "above; better"]


def test_a_peak_may_not_keep_a_tolerance_in_vectors(judge):
    printed, claims, _ = judge({"kind": "peak", "method": "rising", "paper": 10, "tolerance": 2}, rows=100)
    assert claims.empty and "is a margin of accuracy, and not a number of vectors" in printed


def test_a_pair_of_sizes_is_one_claim(kmpsvm):
    peak = {"kind": "peak", "method": "kmp-sse"}
    claims = [peak | {"claim": "pair", "pair": [1, 1]}, peak | {"claim": "node", "node": 1, "paper": 1}]
    keys = {"dataset": "iris", "grid": None, "sweep": None, "node_sweeps": [[1, 6], [1, 8]], "claims": claims}
    methods, split = {"kmp-sse": FIXED | {"multiclass": "chain"}}, {"train": 0.5, "realizations": 6}
    kmpsvm("run", write_config(methods=methods, split=split, claims_about="this-table", **keys))
    means, found = table("pairs").set_index(["n_sv_1", "n_sv_2"])["mean_accuracy"], table("claims")
    assert list(found["verdict"]) == ["does not hold"] * 2 and set(found["our_best"]) == {"6 + 8"}
    assert list(found["ours"]) == pytest.approx([means[6, 8] - means[1, 1], means[6, 8] - means[1].max()], abs=1e-5)


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"kind": "peak"}, "needs `paper`, or else `pair`"),
        ({"kind": "peak", "pair": [1, 2], "node": 1}, "leave out `node`"),
        ({"kind": "size", "paper": 3, "pair": [1, 2]}, "`pair` applies to a claim of kind peak"),
        ({"kind": "leads", "against": "b", "sizes": [2, 9], "crossover": 5}, "must be the last of `sizes`"),
        ({"kind": "optimum", "expect": "true"}, "'holds in part'"),
    ],
)
def test_keys_that_do_not_fit_are_refused(keys, cause):
    with pytest.raises(ValueError, match=cause):
        Claim(claim="", method="a", **keys)


def test_every_kind_has_its_judge():
    named = [kind.judge for kind in KINDS.values() if kind.judge]
    assert all(callable(resolve_name(f"{judges.__name__}.{name}")) for name in named)


@pytest.mark.parametrize("split", [{"train": 0.7, "realizations": 5}, {"train": 0.5}, {"folds": 3, "realizations": 6}])
def test_the_error_is_that_of_each_rows_paired_difference(judge, split):
    _, claims, data = judge(
        {"kind": "leads", "method": "peaked", "against": "rising", "sizes": [10]}, rows=300, split=split
    )
    plan, leads = make_plan("small.yaml"), []
    for number, (_, test) in enumerate(plan.splits):
        rows, jitter = data.iloc[test], np.random.default_rng(plan.realization(number).seed).normal(0, 0.002)
        leads.append((1.0 * (rows["b"] < 0.95 + jitter) - (rows["a"] < 0.80 + jitter)).to_numpy()[:, None])
    trained, tested = zip(*plan.splits, strict=True)
    expected = Resampling(tested, None, trained=trained).estimates(np.mean(leads, axis=1), leads, counted=True)
    assert claims[["ours", "standard_error"]].iloc[0].tolist() == pytest.approx([*expected.mean, *expected.error], 1e-4)


def test_copies_of_a_subjects_row_do_not_shrink_the_error(judge):
    claim = {"kind": "leads", "method": "peaked", "against": "rising", "sizes": [10]}
    split = {"train": 0.5, "realizations": 4, "group": "subject"}
    once, five_times = (judge(claim, rows=200, groups=n, split=split)[1] for n in (1, 5))
    assert five_times["standard_error"].item() == pytest.approx(once["standard_error"].item(), rel=1e-3)


def test_one_training_set_checks_a_printed_figure_but_says_nothing_of_methods(judge):
    printed, claims, _ = judge(
        {"kind": "accuracy", "method": "peaked", "size": 10, "paper": 0.95},
        {"kind": "accuracy", "method": "peaked", "size": 10, "paper": 0.7},
        {"kind": "leads", "method": "peaked", "against": "rising", "sizes": [10]},
        {"kind": "leads", "method": "peaked", "against": "rising"},
        {"kind": "similar", "method": "twin", "against": "rising", "sizes": [10]},
        {"kind": "sparser", "method": "peaked", "against": "rising"},
        {"kind": "peak", "method": "peaked", "paper": 10},
        {"kind": "selects", "method": "peaked", "size": 15},
        rows=1000,
        split={"train": 0.5},
    )
    assert list(claims["reason"]) == ["too-wide", "outside", *["one-training-set"] * 6]
    assert set(claims["verdict"][2:]) == {"inconclusive"} and "one training set gives no verdict" in printed


@pytest.mark.parametrize("realizations", [1, 3])
def test_a_figure_from_the_papers_own_split_is_compared_as_it_is(kmpsvm, realizations):
    dataset = {"path": write_rings(), "test": write_rings("test.csv", seed=1)}
    keys = {"dataset": dataset, "split": {"realizations": realizations}, "grid": None, "methods": {"kmp-sse": FIXED}}
    kmpsvm("run", write_config(**keys))
    ours = float(table("summary").set_index("n_sv")["mean_accuracy"][5])
    claims = [
        {"claim": "a", "kind": "accuracy", "method": "kmp-sse", "size": 5, "paper": ours - by} for by in (0.004, 0.01)
    ]
    kmpsvm("run", write_config(**keys, claims=claims))
    assert list(table("claims")["verdict"]) == ["holds", "does not hold"]


def test_an_interval_stays_within_the_metrics_range(judge):
    claim = {"kind": "accuracy", "method": "peaked", "size": 10, "paper": 0.99}
    lead = {"kind": "leads", "method": "peaked", "against": "level", "sizes": [10]}
    _, claims, _ = judge(claim, lead, rows=20, split={"train": 0.5, "realizations": 2})
    assert claims["high"].max() == claims["high"][0] == 1 and (claims["low"] >= [0, -1]).all()


def test_a_claim_is_refuted_only_if_it_fails_under_every_reading(judge):
    claim = {"kind": "accuracy", "method": "rising", "size": 10, "figure": 2}
    lead = {"kind": "leads", "method": "peaked", "against": "rising", "sizes": [10]}
    claims = [claim | {"paper": 0.8}, claim | {"paper": 0.95}, claim | {"paper": 0.955}, claim | {"paper": 0.5}, lead]
    _, claims, _ = judge(
        *claims, readings={"other": {"reading_of": "rising", **CURVES["peaked"]}}, source="A", figures=[3]
    )
    assert claims[["verdict", "reading", "holds_under", "fails_under"]].fillna("").to_numpy().tolist() == [
        ["holds", "rising", "rising", "other"],
        ["holds", "other", "other", "rising"],
        ["inconclusive", "other", "", "rising"],
        ["does not hold", "rising", "", "rising; other"],
        ["holds", "rising", "rising", ""],
    ]
    assert list(claims["figure"]) == [2, 2, 2, 2, 3] and set(claims["source"]) == {"A"}
    assert table("trials").loc[1, ["number", "cause", "change"]].tolist() == [2, "reading", "rising"]


def test_a_reading_must_be_of_an_entry(refusal):
    methods = {"kmp-sse": FIXED, "kmp-loo": FIXED | {"reading_of": "kmp-see"}}
    message = refusal("run", write_config(methods=methods))
    assert "kmp-loo.reading_of" in message and "kmp-sse" in message


def test_comparisons_pair_the_realisations_that_both_sides_have(kmpsvm):
    methods = {
        "kmp-sse": FIXED | {"grid": False},
        "kmp-loo": FIXED | {"grid": False},
        "lssvm": {"grid": {"realizations": 3}},
    }
    claims = [
        {"claim": rival, "kind": "leads", "method": "kmp-sse", "against": rival, "sizes": [5]}
        for rival in list(methods)[1:]
    ]
    kmpsvm("run", write_config(methods=methods, claims=claims, split={"train": 60, "realizations": 5}))
    scores = (
        table("sweep").fillna({"n_sv": 5}).query("n_sv == 5").pivot(index="realization", columns="method")["accuracy"]
    )
    assert list(table("claims")["realizations"]) == [5, 3]
    assert list(table("claims")["ours"]) == pytest.approx(
        [(scores["kmp-sse"] - scores[rival]).mean() for rival in list(methods)[1:]]
    )


def test_methods_are_compared_at_the_sizes_that_their_training_rows_chose(kmpsvm):
    claims = [{"claim": "a", "kind": "leads", "method": "kmp-sse", "against": "kmp-loo"}]
    methods = {"kmp-sse": FIXED, "kmp-loo": FIXED}
    kmpsvm("run", write_config(methods=methods, claims=claims, grid=None, choose_size=True, sweep=[5, 15, 25, 35]))
    means, (row,) = table("selected").groupby("method")["accuracy"].mean(), table("claims").itertuples()
    assert row.ours == pytest.approx(means["kmp-sse"] - means["kmp-loo"]) and not row.chosen_on_test


def test_skipped_claims_are_named_with_the_reason(judge):
    claims = [{"method": "Peeked", "size": 5}, {"size": 7}, {"setting": "fixed"}]
    printed, judged, _ = judge(
        *({"kind": "accuracy", "method": "peaked", "paper": 0.9} | each for each in claims), rows=100
    )
    reasons = ["no method 'Peeked'; the nearest is 'peaked'", "not swept at 7 vectors", "has no fixed setting"]
    notes = [
        note["facts"]
        for note in json.loads(Path("results/small/run.json").read_text())["notes"]
        if note["kind"] == "skipped-claim"
    ]
    assert judged.empty
    for number, (note, reason) in enumerate(zip(notes, reasons, strict=True)):
        assert note["claim"] == f"claim {number}" and reason in note["why"] and note["why"] in printed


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
    trials = table("trials")
    assert (row.claim, row.remark) == ("'=1+1", "A guess.") and set(trials["verdict"]) == {"does not hold"}
    assert list(trials["change"]) == ["bias = free", "size = 10", "our tuned values"]
    expected = means["free", "fixed", 2], means["kmp-sse", "fixed", 10], means["kmp-sse", "tuned", 2]
    assert list(trials["ours"]) == pytest.approx(expected)


def held_out_shortfall(grid, value):
    """By literal choices on all realisations but one. `grid` has the rows of grid.csv for one method and band."""
    leads = []
    for number, left_out in grid.groupby("realization"):
        means = grid[grid["realization"] != number].groupby(["log2_lambda", "log2_C"], dropna=False)["score"].mean()
        scores = left_out.groupby(["log2_lambda", "log2_C"], dropna=False)["score"].mean().to_numpy()
        is_stated, means = means.index.get_level_values(0) == value, means.to_numpy().round(10)
        leads.append(scores[~is_stated][means[~is_stated].argmax()] - scores[is_stated][means[is_stated].argmax()])
    return np.mean(leads)


def test_not_every_width_is_the_best(kmpsvm):
    kmpsvm("run", case("any-width-is-best"), "--out", "out")
    (folder,) = Path("out").iterdir()
    claims = table("claims", folder)
    assert "holds" not in claims["verdict"][[0, 2]].tolist() and set(claims["topic"]) == {"parameters"}
    assert list(claims["verdict"] == "holds") == list(claims["high"] <= claims["true_high"])


@pytest.mark.parametrize(
    ("realizations", "reasons"), [(8, ["outside", "inside", "too-wide"]), (1, ["one-training-set"] * 3)]
)
def test_an_optimum_holds_only_if_it_is_shown_to_be_near_the_best(kmpsvm, realizations, reasons):
    methods = {str(value): {"method": "kmp-sse", "fixed": {"log2_lambda": value}} for value in (-10, 0, 1)}
    claims = [{"claim": label, "kind": "optimum", "method": label} for label in methods]
    claims[1] |= {"tolerance": 0.05, "printed": {"log2_lambda": -10}}
    claims[2]["tolerance"] = 0.001
    grid = {"log2_lambda": [-10, 0, 1], "log2_C": [0, 4], "realizations": realizations, "tune_by": "lssvm-loo"}
    kmpsvm("run", write_config(methods=methods, claims=claims, grid=grid, split={"train": 200, "realizations": 8}))
    found = table("claims")
    assert list(found["reason"]) == reasons and set(found["realizations"]) == {realizations}
    assert table("trials")[["cause", "ours"]].to_numpy().tolist() == [["printed", found["ours"][0]]]
    if realizations > 1:
        expected = [held_out_shortfall(table("grid").query("method == 0"), value) for value in (-10, 0, 1)]
        np.testing.assert_allclose(found["ours"], expected, atol=1e-9)


def test_an_optimum_is_judged_for_the_claims_size_or_says_what_its_grid_would_take(kmpsvm):
    claims = [{"claim": "a", "kind": "optimum", "method": "kmp-sse", "size": size} for size in (2, None)]
    claims.append({"claim": "b", "kind": "optimum", "method": "kmp-loo"})
    methods = {"kmp-sse": FIXED, "kmp-loo": FIXED | {"grid": False}}
    kmpsvm("run", write_config(methods=methods, claims=claims, grid={"log2_lambda": [-6, -1, 1], "folds": 3}))
    found, grid = table("claims"), table("grid")
    expected = [held_out_shortfall(grid[grid["n_sv"] == size], -1) for size in (2, 10)]
    np.testing.assert_allclose(found["ours"][:2], expected, atol=1e-9)
    assert found.loc[2, ["verdict", "needs", "needed"]].tolist() == ["inconclusive", "grid", 3 * 3 * 5]


def test_a_parameter_adjusts_the_number_of_features(kmpsvm):
    entry = {"fixed": {"q": 0.5, "log2_rho": 4, "log2_C": 0}, "vary": {"log2_rho": [2, 8, 14]}}
    claims = [{"claim": name, "kind": "adjusts", "method": "lq-lssvm", "parameter": name} for name in ("log2_rho", "q")]
    changes = {"dataset": "planted", "grid": None, "split": {"train": 40, "realizations": 3}}
    assert (
        "does not `vary` q" in kmpsvm("run", write_config(methods={"lq-lssvm": entry}, claims=claims, **changes)).stderr
    )
    assert table("claims")[["ours", "verdict"]].to_numpy().tolist() == [[-1, "holds"]]
