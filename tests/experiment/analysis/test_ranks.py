"""The rank statistics against SciPy, statsmodels and exact arithmetic."""

from collections import Counter

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from statsmodels.stats.multitest import multipletests

from kmpsvm_cli.experiment.analysis.ranks import compare_pairs, friedman, ranks_in_each_set, sets_needed


def counts(sets, methods, spread, seed):
    """Whole numbers of right rows, so that ties are exact."""
    return np.random.default_rng(seed).integers(0, spread, (sets, methods)) + spread // 8 * np.arange(methods) + 900


def counted_p_value(leads):
    """In whole numbers, over all patterns of signs."""
    leads = leads[leads != 0]
    ranks, sums = stats.rankdata(np.abs(leads)), Counter({0: 1})
    for rank in ranks.tolist():
        sums = Counter({total + rank: n for total, n in sums.items()}) + Counter({t - rank: n for t, n in sums.items()})
    return sum(n for total, n in sums.items() if abs(total) >= abs(np.sign(leads) @ ranks)) / 2 ** len(leads)


@pytest.mark.parametrize("sets, methods, spread", [(5, 3, 5), (12, 4, 10**7), (20, 5, 9), (30, 6, 10**6), (60, 3, 40)])
def test_rounded_scores_give_the_peers_results_on_exact_counts(sets, methods, spread):
    exact = counts(sets, methods, spread, seed=sets)
    noise = 1 + np.random.default_rng(0).uniform(-5e-13, 5e-13, exact.shape)
    scores = exact / 2_999_999 * noise
    ranks = ranks_in_each_set(scores)
    assert np.array_equal(ranks, pd.DataFrame(exact).rank(axis=1, ascending=False))

    # Conover's form of the statistic, which allows for ties.
    centred = ranks - (methods + 1) / 2
    statistic = (methods - 1) * np.sum(centred.sum(axis=0) ** 2) / np.sum(centred**2)
    assert friedman(ranks) == pytest.approx((statistic, stats.chi2.sf(statistic, methods - 1)))

    comparisons = compare_pairs(scores)
    assert len(comparisons) == methods * (methods - 1) // 2
    for each in comparisons:
        lead = exact[:, each.first] - exact[:, each.second]
        assert (each.wins, each.ties, each.losses) == (np.sum(lead > 0), np.sum(lead == 0), np.sum(lead < 0))
        assert each.p_value == pytest.approx(counted_p_value(lead))
        if spread > 1000:  # Without ties, SciPy is exact too.
            assert each.p_value == pytest.approx(stats.wilcoxon(lead, method="exact").pvalue)
    adjusted = multipletests([each.p_value for each in comparisons], method="holm")[1]
    assert [each.p_holm for each in comparisons] == pytest.approx(adjusted)


def test_five_wins_and_nine_ties_decide_nothing():
    (pair,) = compare_pairs(np.column_stack([np.r_[np.arange(1.0, 6), np.zeros(9)], np.zeros(14)]))
    assert (pair.wins, pair.ties, pair.p_value, pair.ahead) == (5, 9, 0.0625, None)


def test_the_direction_is_that_of_the_signed_ranks_and_not_of_the_mean_ranks():
    usual, upset = [0.83, 0.80, 0.7, 0.7, 0.7, 0.7], [0.79, 0.80, 0.792, 0.794, 0.796, 0.798]
    scores = np.array([usual] * 16 + [upset] * 4)
    a, b = ranks_in_each_set(scores).mean(axis=0)[:2]
    assert b < a and compare_pairs(scores)[0].ahead == 0 and compare_pairs(scores[:, ::-1])[-1].ahead == 5


def test_a_control_is_compared_with_each_other_method_and_needs_fewer_sets():
    scores = np.outer(np.arange(1.0, 8), np.arange(4))
    found = [(each.first, each.second, each.p_holm, each.ahead) for each in compare_pairs(scores, control=1)]
    assert found == [(0, 1, 3 / 64, 1), (2, 1, 3 / 64, 2), (3, 1, 3 / 64, 3)]
    assert (sets_needed(4, 0.05, control=True), sets_needed(4, 0.05)) == (7, 8)


def test_a_method_that_failed_is_last_and_its_loss_is_the_largest():
    scores = np.array([[np.nan, -5.0, np.nan], [0.9, 0.1, np.nan], [0.9, 0.2, 0.3], [np.nan] * 3])
    assert ranks_in_each_set(scores).tolist() == [[2.5, 1, 2.5], [1, 2, 3], [1, 3, 2], [2, 2, 2]]
    first = compare_pairs(scores)[0]
    assert (first.wins, first.ties, first.losses, first.p_value) == (2, 1, 1, 1)  # +1 +2 -3


def test_methods_that_always_tie_are_alike():
    scores = np.array([[0.1 + 0.2, 0.3, 0.3], [0.0, 1e-17, -1e-17]])
    assert friedman(ranks_in_each_set(scores)) == (0, 1)
    assert {(each.ties, each.p_value, each.p_holm) for each in compare_pairs(scores)} == {(2, 1, 1)}


def test_one_wild_score_does_not_make_the_others_tie():
    assert ranks_in_each_set(np.array([[-1e30, -0.002, -0.001]])).tolist() == [[3, 2, 1]]


@pytest.mark.parametrize("methods", [2, 3, 6, 15])
def test_the_sets_needed_are_the_fewest_that_can_decide(methods):
    def least_p(sets):
        return min(each.p_holm for each in compare_pairs(np.outer(np.arange(1.0, sets + 1), np.arange(methods))))

    needed = sets_needed(methods, 0.05)
    assert least_p(needed) < 0.05 <= least_p(needed - 1)


def test_equal_methods_are_seldom_told_apart():
    studies = np.random.default_rng(0).integers(0, 30, (400, 12, 4)).astype(float)
    assert np.mean([min(each.p_holm for each in compare_pairs(scores)) < 0.05 for scores in studies]) <= 0.05
