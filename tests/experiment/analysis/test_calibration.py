"""Small seeded forms of benchmarks/verdicts.py and claim_rules.py, and the allowances for choice and multiplicity."""

import numpy as np
import pytest
from claim_rules import SIZES, crossover_coverage, range_cases, range_rates, shortfalls_on_this_table
from scipy import stats
from verdicts import DESIGNS, claim, kmp, linear, nearest, rates

from kmpsvm_cli.evaluation.claims import INCONCLUSIVE, THIS_TABLE
from kmpsvm_cli.evaluation.estimate import Estimate
from kmpsvm_cli.evaluation.resampling import Resampling
from kmpsvm_cli.experiment.analysis.judges import judge
from kmpsvm_cli.experiment.analysis.judges.crossover import find_crossover
from kmpsvm_cli.experiment.analysis.judges.deciding import what_would_decide
from kmpsvm_cli.experiment.analysis.judges.verdict import ABOVE_ZERO, best_less_best

TABLES = 10  # of each design


@pytest.mark.parametrize("design", DESIGNS)
def test_equal_linear_models_rarely_get_a_verdict_in_each_design(design):
    assert rates(linear, DESIGNS[design], TABLES)[0, 0] <= 0.07


def test_that_check_fails_a_design_whose_errors_are_too_small(monkeypatch):
    margin = Estimate.margin
    monkeypatch.setattr(Estimate, "margin", lambda *arguments: margin(*arguments) / 2)
    assert rates(linear, DESIGNS["10 splits, 5% train"], TABLES)[0, 0] > 0.07


@pytest.mark.parametrize("design", ["2 splits, 10% train", "20 splits, 70% train", "5 folds"])
def test_twins_rarely_get_a_verdict_on_this_table(design):
    assert rates(linear, DESIGNS[design], 8, THIS_TABLE)[0, 0] <= 0.07


def test_two_folds_give_no_verdict_on_sparsity_on_this_table():
    decisive, lead_holds = rates(kmp, DESIGNS["2 folds"], 2, THIS_TABLE)[-1]
    assert decisive == lead_holds == 0


@pytest.mark.parametrize(("realizations", "shape", "spread"), [(5, "one better", 0.01), (20, "all better", 0.005)])
def test_a_shortfall_is_calibrated_where_the_plain_interval_is_not(realizations, shape, spread):
    found = shortfalls_on_this_table(realizations, shape, 20, spread, 100)
    _, equal_fails, at_margin, twice_holds, twice_fails, plain_at_margin = found
    assert max(equal_fails, at_margin) <= 0.07 < plain_at_margin and twice_holds <= 0.05 < twice_fails


def test_a_range_is_calibrated_and_holds_in_part_where_the_method_is_behind():
    equals_decided, wrongly_behind, _, rightly_in_part, apart_alike = range_rates(20, 60)
    assert max(equals_decided, wrongly_behind) <= 0.07 and apart_alike <= 0.05 and rightly_in_part > 0.9


def test_a_crossovers_interval_covers_it_though_several_rivals_cross_there():
    assert crossover_coverage(20, 0.0002, 3, 40) >= 0.9


@pytest.mark.parametrize(
    ("sizes", "stated", "lead", "ours"),
    [
        (range(1, 21), 20, np.where(SIZES <= 33, 0.1, -0.1), 33),
        (range(1, 21), 20, np.where((SIZES <= 8) & (SIZES != 3), 0.1, -0.1), 8),  # One slip does not end it.
        (range(41, 61), 40, np.where(SIZES <= 33, -0.1, 0.1), 33),
        (range(1, 21), 20, np.full(len(SIZES), 0.1), np.nan),
        (range(41, 61), 40, np.full(len(SIZES), -0.1), np.nan),
    ],
)
def test_a_crossover_is_the_last_size_before_the_lead_changes_hands(sizes, stated, lead, ours):
    (case,) = range_cases(claim("leads", sizes=list(sizes), crossover=stated), lead, 20, 1)
    found = find_crossover(case)
    np.testing.assert_equal([found.low, found.size, found.high], [ours] * 3)


def test_the_realisations_that_would_decide_a_claim_are_the_fewest_that_do():
    (case,) = range_cases(claim("leads", sizes=[1]), np.full(len(SIZES), 0.002), 5, 1)
    case.subjects[0].plan.resampling = lambda _: case.subjects[0].curve  # It has more than one training set.
    judgement = judge(case)
    needed, found = int(what_would_decide(judgement, THIS_TABLE).amount), judgement.decisive

    def decides(count):
        return abs(found.ours) > stats.t.isf(stats.norm.sf(2), count - 1) * found.standard_error * np.sqrt(5 / count)

    assert judgement.verdict == INCONCLUSIVE and decides(needed) and not decides(needed - 1)


def test_with_few_training_rows_equals_rarely_get_a_verdict_and_a_real_lead_mostly_holds():
    ((equal, lead),) = rates(nearest, DESIGNS["40 splits, 10% train"], 30)
    assert equal <= 0.07 and lead > 0.5


def test_equal_kmp_models_rarely_get_a_verdict():
    assert np.all(rates(kmp, DESIGNS["5 folds"], 10)[:, 0] <= 0.07)


def coins(seed, models):
    """Models that all guess, and learn nothing from either of two training sets."""
    right = 1.0 * (np.random.default_rng(seed).random((300, models)) < 0.5)
    sample = Resampling([np.arange(300)] * 2, None, trained=[np.arange(300, 400), np.arange(400, 500)])
    return sample.estimates(np.array([right.mean(axis=0)] * 2), [right] * 2, counted=True)


def test_the_best_of_many_guessers_does_not_beat_one():
    findings = [best_less_best(coins(seed, 100), coins(1000 + seed, 1), ABOVE_ZERO, (-1, 1)) for seed in range(40)]
    assert np.mean([found.ours > 2 * found.standard_error for found in findings]) > 0.2  # without the allowance
    assert np.mean([found.verdict != INCONCLUSIVE for found in findings]) <= 0.07


def test_joint_margins_hold_for_all_comparisons_at_once():
    leads = [coins(seed, 50) - coins(1000 + seed, 50) for seed in range(60)]
    assert np.mean([np.any(lead.mean > lead.margin()) for lead in leads]) > 0.5
    assert np.mean([np.any(lead.mean > lead.joint_margin()) for lead in leads]) <= 0.07
    copies = leads[0][[0] * 50]  # One comparison made fifty times needs no more room than once.
    assert copies.joint_margin() == pytest.approx(copies.margin(), rel=0.1)
