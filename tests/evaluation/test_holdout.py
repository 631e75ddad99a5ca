"""Folds keep groups whole and classes in proportion."""

import numpy as np
import pytest

from kmpsvm_cli.evaluation.holdout import Holdout, strata_of


@pytest.mark.parametrize("n_groups", [7, 60, 2500])
@pytest.mark.parametrize("numeric", [False, True])
def test_every_row_is_held_out_once_with_its_whole_group(n_groups, numeric):
    random = np.random.default_rng(n_groups)
    groups = random.integers(0, n_groups, 4000)
    labels = random.normal(size=4000) if numeric else random.integers(0, 3, 4000)
    folds = Holdout("groups", np.unique(groups, return_inverse=True)[1], "").folds(strata_of(labels, numeric), 5, 0)
    assert sorted(np.concatenate([held for _, held in folds])) == list(range(4000))
    for training, held in folds:
        assert not set(groups[training]) & set(groups[held])
        assert len(training) + len(held) == 4000
        assert 500 < len(held) < 1250


def test_groups_of_one_class_each_are_spread_over_the_folds():
    groups = np.repeat(np.arange(20), 6)
    labels = (groups >= 15).astype(int)
    assert [np.bincount(labels[held]).tolist() for _, held in Holdout("groups", groups, "").folds(labels, 5, 3)] == [
        [18, 6]
    ] * 5


def test_a_class_with_one_group_is_held_out_only_on_request():
    groups = np.repeat(np.arange(7), 4)
    labels = np.array([0, 0, 0, 1, 1, 1, 2])[groups]
    assert all(
        set(labels[training]) == {0, 1, 2}
        for training, _ in Holdout("groups", groups, "").tuning_folds(labels, False, 3, 0)
    )
    assert sum(len(held) for _, held in Holdout("groups", groups, "").folds(labels, 3, 0)) == 28
    assert Holdout("groups", labels, "").tuning_folds(labels, False, 3, 0) == []
