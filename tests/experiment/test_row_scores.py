"""Row scores come back from their packed form, which is small."""

import numpy as np

from kmpsvm_cli.experiment.row_scores import RowScores


def test_row_scores_are_kept_compactly():
    generator = np.random.default_rng(0)
    right = 1.0 * (generator.random((2000, 1)) < np.linspace(0.6, 0.9, 403))
    assert np.array_equal(RowScores.pack(right).unpack(), right)
    assert len(RowScores.pack(right).compressed) < right.size / 40
    errors = 1e-9 * generator.standard_normal((50, 4)) * [1, 1e12, 0, 1] + [0, 0, 3, 1e-7]
    assert np.all(np.abs(RowScores.pack(errors).unpack() - errors) <= 1e-5 * np.ptp(errors, axis=0))
