"""What the runner makes of a method's decisions."""

from types import SimpleNamespace

import numpy as np
import pytest

from kmpsvm_cli.core.kernels import Linear
from kmpsvm_cli.core.model import Model
from kmpsvm_cli.core.path import Path, Stop
from kmpsvm_cli.core.problem import Chain
from kmpsvm_cli.experiment.methods.fitted import outcome_of_path

X, CLASSES = np.array([[1.0, 0.0], [-1.0, 1.0], [-1.0, -1.0]]), np.array([0, 2, 3])


@pytest.mark.parametrize("fault", [np.nan, np.inf, -np.inf])
@pytest.mark.parametrize("classes", [CLASSES, None])
def test_scores_that_are_not_finite_are_refused(fault, classes):
    path = SimpleNamespace(decisions=lambda X: np.tile([0.0, 1.0, fault], (len(X), 1, 1)))
    with pytest.raises(ArithmeticError, match="finite"):
        outcome_of_path(path, X, CLASSES, classes, with_scores=False)


def test_a_chain_is_scored_although_training_lacked_a_class():
    model = Model.plain(Linear(), np.eye(2), np.eye(2), np.zeros(2))
    path = Path([model], np.array([2]), Stop.SIZE, Chain((0, 1, 2)))
    outcome = outcome_of_path(path, X, CLASSES, CLASSES, with_scores=True)
    assert outcome.predicted[:, 0].tolist() == [0, 2, 3] and outcome.scores is None
