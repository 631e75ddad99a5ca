"""What the runner makes of a method's decisions."""

from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.datasets import make_blobs
from sklearn.metrics import roc_auc_score

from kmpsvm_cli import CompactKernelClassifier
from kmpsvm_cli.core.kernels import Linear
from kmpsvm_cli.core.model import Model
from kmpsvm_cli.core.path import KernelPath, ModelPath, Stop
from kmpsvm_cli.core.problem import Chain
from kmpsvm_cli.evaluation.holdout import Holdout
from kmpsvm_cli.evaluation.metrics import METRICS
from kmpsvm_cli.methods.fitted import EncodedRows, divided, fit_model
from kmpsvm_cli.methods.method import Method, Request
from kmpsvm_cli.methods.registry import METHODS

X, CLASSES = np.array([[1.0, 0.0], [-1.0, 1.0], [-1.0, -1.0]]), np.array([0, 2, 3])


def rows(X, labels):
    return EncodedRows(X, labels, Holdout.of_rows(len(X)))


def fitted(path, multiclass=True):
    method = Method(lambda X, y, request: path, multiclass=multiclass)
    return fit_model(method, rows(X, CLASSES), Request((2,), {}, {}, seed=0))


@pytest.mark.parametrize("fault", [np.nan, np.inf, -np.inf])
@pytest.mark.parametrize("multiclass", [True, False])
def test_scores_that_are_not_finite_are_refused(fault, multiclass):
    scores = np.tile([0.0, 1.0, fault], (len(X), 1, 1))
    path = SimpleNamespace(decisions=lambda X: scores if multiclass else scores[..., 2])
    with pytest.raises(ArithmeticError, match="finite"):
        fitted(path, multiclass).outcome(rows(X, CLASSES))


def test_a_chain_is_scored_although_training_lacked_a_class():
    model = Model.plain(Linear(), np.eye(2), np.eye(2), np.zeros(2))
    outcome = fitted(ModelPath([model], np.array([2]), Stop.SIZE, Chain((0, 1, 2)))).outcome(rows(X, CLASSES), True)
    assert outcome.predicted[:, 0].tolist() == [0, 2, 3] and outcome.scores is None


def test_kmp_compacts_auc_is_that_of_its_probabilities():
    points, labels = make_blobs(400, centers=4, cluster_std=3.0, random_state=0)
    training, test = rows(points[:120], labels[:120]), rows(points[120:], labels[120:])
    outcome = fit_model(METHODS["kmp-compact"], training, Request((4,), {}, {}, seed=0)).outcome(test, with_scores=True)
    peer = CompactKernelClassifier(4).fit(training.X, training.labels).predict_proba(test.X)
    assert METRICS["auc"].values(outcome).item() == pytest.approx(roc_auc_score(test.labels, peer, multi_class="ovr"))


@given(st.lists(st.integers(1, 500), min_size=1), st.integers(1, 30))
def test_a_chains_nodes_share_a_size_evenly(sizes, n_nodes):
    parts = np.array(divided(tuple(sizes), n_nodes))
    assert parts.sum(axis=0).tolist() == sizes and np.ptp(parts, axis=0).max() <= 1


@pytest.mark.parametrize("name", ["kmp-sse", "kmp-loo", "p-lssvm", "fs-lssvm", "spsvm"])
def test_a_size_is_the_whole_models(name):
    points, labels = make_blobs(150, centers=7, cluster_std=3.0, random_state=0)
    method, sizes = METHODS[name], (1, 4, 6, 13, 24)
    request = Request(sizes, {"log2_lambda": -3, "log2_C": 4}, method.options().model_dump(), seed=0)
    model = fit_model(method, rows(points, labels), request)
    kept = [
        {tuple(centre) for node in model.nodes for centre in centres_at(node, position)}
        for position in range(len(sizes))
    ]
    assert model.n_used.tolist() == list(map(len, kept)) and (model.n_used <= sizes).all()


def centres_at(node, position):
    if not node.sizes[position]:
        return []
    path = node.paths[0]
    return path.centres[path.weights[:, sorted(set(node.sizes) - {0}).index(node.sizes[position])] != 0]


def test_a_row_that_several_nodes_keep_counts_once():
    points, labels = make_blobs(90, centers=6, random_state=0)
    method = Method(lambda X, y, request: KernelPath(X, y[:, None], np.zeros(1), 1.0), sized=False)
    assert fit_model(method, rows(points, labels), Request((), {}, {}, seed=0)).n_used.tolist() == [90]
