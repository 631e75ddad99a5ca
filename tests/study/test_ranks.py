"""The rank statistics against scikit-posthocs, statsmodels and exact arithmetic."""

import numpy as np
import pandas as pd
import pytest
import scikit_posthocs
from scipy import stats

from kmpsvm_cli.experiment.analysis.ranks import compare_pairs, friedman, ranks_in_each_set, sets_needed


def counts(sets, methods, spread, seed):
    """Whole numbers of right rows, so that ties are exact."""
    return np.random.default_rng(seed).integers(0, spread, (sets, methods)) + spread // 8 * np.arange(methods) + 900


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

    long = pd.DataFrame(exact.astype(float)).melt()
    plain, adjusted = (scikit_posthocs.posthoc_wilcoxon(long, "value", "variable", p_adjust=p) for p in (None, "holm"))
    comparisons = compare_pairs(scores)
    assert len(comparisons) == methods * (methods - 1) // 2
    for each in comparisons:
        lead = exact[:, each.first] - exact[:, each.second]
        assert (each.wins, each.ties, each.losses) == (np.sum(lead > 0), np.sum(lead == 0), np.sum(lead < 0))
        assert each.p_value == pytest.approx(plain.loc[each.first, each.second])
        assert each.p_holm == pytest.approx(adjusted.loc[each.first, each.second])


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
