"""What the runner makes of a method's decisions."""

from types import SimpleNamespace

import numpy as np
import pytest
from sklearn.datasets import make_blobs
from sklearn.metrics import roc_auc_score

from kmpsvm_cli import CompactKernelClassifier
from kmpsvm_cli.core.kernels import Linear
from kmpsvm_cli.core.model import Model
from kmpsvm_cli.core.path import ModelPath, Stop
from kmpsvm_cli.core.problem import Chain
from kmpsvm_cli.evaluation.metrics import METRICS
from kmpsvm_cli.methods.fitted import outcome_of_path
from kmpsvm_cli.methods.method import Request
from kmpsvm_cli.methods.registry import METHODS

X, CLASSES = np.array([[1.0, 0.0], [-1.0, 1.0], [-1.0, -1.0]]), np.array([0, 2, 3])


@pytest.mark.parametrize("fault", [np.nan, np.inf, -np.inf])
@pytest.mark.parametrize("classes", [CLASSES, None])
def test_scores_that_are_not_finite_are_refused(fault, classes):
    path = SimpleNamespace(decisions=lambda X: np.tile([0.0, 1.0, fault], (len(X), 1, 1)))
    with pytest.raises(ArithmeticError, match="finite"):
        outcome_of_path(path, X, CLASSES, classes, with_scores=False)


def test_a_chain_is_scored_although_training_lacked_a_class():
    model = Model.plain(Linear(), np.eye(2), np.eye(2), np.zeros(2))
    path = ModelPath([model], np.array([2]), Stop.SIZE, Chain((0, 1, 2)))
    outcome = outcome_of_path(path, X, CLASSES, CLASSES, with_scores=True)
    assert outcome.predicted[:, 0].tolist() == [0, 2, 3] and outcome.scores is None


def test_kmp_compacts_auc_is_that_of_its_probabilities():
    rows, labels = make_blobs(400, centers=4, cluster_std=3.0, random_state=0)
    training, test = slice(120), slice(120, None)
    path = METHODS["kmp-compact"].fit(rows[training], labels[training], Request((4,), {}, {}, seed=0))
    outcome = outcome_of_path(path, rows[test], labels[test], np.arange(4), with_scores=True)
    peer = CompactKernelClassifier(4).fit(rows[training], labels[training]).predict_proba(rows[test])
    assert METRICS["auc"].values(outcome).item() == pytest.approx(roc_auc_score(labels[test], peer, multi_class="ovr"))
