"""The paired errors of comparisons over the realisations of an experiment."""

import numpy as np
import pandas as pd
import pytest

from kmpsvm_cli.evaluation.resampling import Resampling


@pytest.mark.parametrize("training_effect", [0, 1])
@pytest.mark.parametrize(("n", "m", "fixed_test_set"), [(20, 60, False), (60, 20, False), (60, 40, True)])
def test_the_error_is_the_documented_formula(n, m, fixed_test_set, training_effect):
    random, count = np.random.default_rng(0), 30
    orders = [random.permutation(80) for _ in range(count)]
    trained = [order[:n] for order in orders]
    tested = [np.arange(80, 80 + m) if fixed_test_set else order[n:] for order in orders]
    effects = random.normal(size=120)
    scores = [effects[rows] + training_effect * random.normal() for rows in tested]
    table = pd.concat([pd.Series(own, rows) for own, rows in zip(scores, tested, strict=True)], axis=1)
    d, e, w = table.mean(), table.mean(axis=1), np.var(scores, ddof=1)

    shared = np.mean([len(np.intersect1d(a, b)) / n for a in trained for b in trained if a is not b])
    s, test = shared / (1 - shared), e.var() / len(e)
    if fixed_test_set:
        expected = d.var() / count + test + s * d.var()
    else:
        train = min(s, 1) * max(0, d.var() - 1.5 * w / m * (1 - m / len(e)))
        expected = max(d.var() / count + (test**0.5 + train**0.5) ** 2, (1 + min(s, 1)) * test)
    sample = Resampling(tested, None, trained=trained)
    found = sample.estimates(d.to_numpy()[:, None], [own[:, None] for own in scores], counted=False)
    assert found.error**2 == pytest.approx(expected)
