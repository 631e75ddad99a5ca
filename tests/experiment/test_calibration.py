"""A small seeded form of benchmarks/verdicts.py, and the allowances for many comparisons and for a chosen best."""

import numpy as np
import pytest
from verdicts import DESIGNS, kmp, linear, nearest, rates

from kmpsvm_cli.evaluation.resampling import Resampling
from kmpsvm_cli.experiment.analysis.judges.verdict import ABOVE_ZERO, INCONCLUSIVE, best_less_best
from kmpsvm_cli.experiment.row_scores import packed, unpacked


def test_equal_linear_models_rarely_get_a_verdict_in_any_design():
    assert np.mean([rates(linear, design, 5)[0, 0] for design in DESIGNS.values()]) <= 0.07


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
    assert np.mean([each.ours > 2 * each.standard_error for each in findings]) > 0.2  # without the allowance
    assert np.mean([each.verdict != INCONCLUSIVE for each in findings]) <= 0.07


def test_joint_margins_hold_for_all_comparisons_at_once():
    leads = [coins(seed, 50) - coins(1000 + seed, 50) for seed in range(60)]
    assert np.mean([np.any(each.mean > each.margin()) for each in leads]) > 0.5
    assert np.mean([np.any(each.mean > each.joint_margin()) for each in leads]) <= 0.07
    copies = leads[0][[0] * 50]  # One comparison made fifty times needs no more room than once.
    assert copies.joint_margin() == pytest.approx(copies.margin(), rel=0.1)


def test_row_scores_are_kept_compactly():
    generator = np.random.default_rng(0)
    right = 1.0 * (generator.random((2000, 1)) < np.linspace(0.6, 0.9, 403))
    assert np.array_equal(unpacked("rows", packed("rows", right)), right)
    assert packed("rows", right)["rows"].nbytes < right.size / 40
    errors = 1e-9 * generator.standard_normal((50, 4)) * [1, 1e12, 0, 1] + [0, 0, 3, 1e-7]
    assert np.all(np.abs(unpacked("rows", packed("rows", errors)) - errors) <= 1e-5 * np.ptp(errors, axis=0))
