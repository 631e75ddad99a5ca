"""Several classes from binary models: each node separates the largest remaining class and passes the rest down."""

from collections.abc import Sequence

import numpy as np

from .kernel import Floats, Indices


def class_order(labels: Indices) -> Indices:
    """The classes present, largest first. Of two classes the later leads, as the positive class does by convention."""
    classes, counts = np.unique(labels, return_counts=True)
    return classes[::-1] if len(classes) == 2 else classes[np.argsort(-counts, kind="stable")]


def node_problems(labels: Indices) -> list[tuple[Indices, Floats]]:
    """Each node's training rows, and their labels: +1 for the node's own class."""
    order = class_order(labels)
    remaining = (np.flatnonzero(np.isin(labels, order[node:])) for node in range(len(order) - 1))
    return [(rows, np.where(labels[rows] == order[node], 1.0, -1.0)) for node, rows in enumerate(remaining)]


def chain_predictions(decisions: Sequence[Floats], order: Indices) -> Indices:
    """The class of the first node that accepts a row, or else the last class. Shaped like each node's decisions."""
    return np.select([values > 0 for values in decisions], list(order[:-1]), order[-1])


def pair_accuracies(top: Floats, bottom: Floats, order: Indices, labels: Indices) -> Floats:
    """The accuracy of a two-node chain for every pair of its nodes' models, (top sizes, bottom sizes)."""
    right_at_top = np.count_nonzero(top[labels == order[0]] > 0, axis=0)
    right_below = np.where(bottom > 0, order[1], order[2]) == labels[:, None]
    return (right_at_top[:, None] + (top <= 0).T.astype(float) @ right_below) / len(labels)


def chain_scores(decisions: Floats, order: Indices) -> Floats:
    """From (rows, nodes), a score for each class that is positive only for the predicted one. Two classes get one."""
    if len(order) == 2:
        return decisions[:, 0]
    accepts = np.where(decisions == 0, -np.finfo(float).tiny, decisions)  # A node that gives zero passes the row on.
    reaches = np.minimum.accumulate(np.column_stack([np.full(len(accepts), np.inf), -accepts]), axis=1)
    return np.column_stack([np.minimum(reaches[:, :-1], accepts), reaches[:, -1]])[:, np.argsort(order)]


def winners(scores: Floats) -> Indices:
    """The predicted classes, from scores shaped as scikit-learn's `decision_function` shapes them."""
    return (scores > 0).astype(np.intp) if scores.ndim == 1 else scores.argmax(axis=1)
