"""What is being predicted: how labels become a solver's targets, and its outputs become predictions.

Labels are class numbers from 0, or the values of a numeric target. Outputs lie along an array's last axis, so that one
call serves a model, (rows, outputs), or a whole path, (rows, sizes, outputs).
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from itertools import combinations
from typing import ClassVar

import numpy as np
from scipy.special import log_softmax

from .arrays import Floats, Indices

Part = tuple[Indices, Floats]  # the rows that one output is fitted to, and their targets


class Problem(ABC):
    numeric: ClassVar[bool]

    @abstractmethod
    def parts(self, labels: np.ndarray) -> list[Part]:
        """Return for each output the rows that it is fitted to, and their targets."""

    @abstractmethod
    def predictions(self, outputs: Floats) -> np.ndarray: ...

    @abstractmethod
    def scores(self, outputs: Floats) -> Floats:
        """Return a score for each class, of which the largest wins, or else the one predicted value."""

    @abstractmethod
    def losses(self, outputs: Floats, targets: Floats) -> Floats:
        """Return the loss of each output against its target."""

    @property
    def graded(self) -> bool:
        """Whether a class's score orders the rows by how likely that class is."""
        return True


@dataclass(frozen=True)
class Regression(Problem):
    """A numeric target y, which solvers see as (y - offset) / scale."""

    numeric = True
    offset: float = 0.0
    scale: float = 1.0

    def parts(self, labels: np.ndarray) -> list[Part]:
        return [(np.arange(len(labels)), (labels - self.offset) / self.scale)]

    def predictions(self, outputs: Floats) -> Floats:
        return self.scores(outputs)[..., 0]

    def scores(self, outputs: Floats) -> Floats:
        return self.offset + self.scale * outputs

    def losses(self, outputs: Floats, targets: Floats) -> Floats:
        return (outputs - targets) ** 2


class Classification(Problem):
    """Each output has the target +1 on one side and -1 on the other. Its loss is the squared hinge."""

    numeric = False

    def predictions(self, outputs: Floats) -> Indices:
        return self.scores(outputs).argmax(axis=-1)

    def losses(self, outputs: Floats, targets: Floats) -> Floats:
        return np.maximum(1 - targets * outputs, 0) ** 2


@dataclass(frozen=True)
class OneVsRest(Classification):
    """An output for each class. Two classes share one, which is the second's lead over the first."""

    n_classes: int

    def parts(self, labels: np.ndarray) -> list[Part]:
        positives = [1] if self.n_classes == 2 else range(self.n_classes)
        return [(np.arange(len(labels)), np.where(labels == positive, 1.0, -1.0)) for positive in positives]

    def joint_part(self, labels: np.ndarray) -> Part:
        """Return all rows, with a column of targets for each output, for a solver that shares its vectors."""
        return np.arange(len(labels)), np.column_stack([targets for _, targets in self.parts(labels)])

    def scores(self, outputs: Floats) -> Floats:
        if self.n_classes == 2:
            return np.concatenate([np.zeros_like(outputs), outputs], axis=-1)
        return outputs


class LogOdds(OneVsRest):
    """Outputs that are calibrated, so that their softmax is each class's probability."""

    def scores(self, outputs: Floats) -> Floats:
        """Return log-probabilities if there are several classes, since an output alone then cannot order rows."""
        return log_softmax(outputs, axis=-1) if self.n_classes > 2 else super().scores(outputs)


@dataclass(frozen=True)
class OneVsOne(Classification):
    """An output for each pair of classes, which votes for one of them. Tied votes go to the first class."""

    n_classes: int

    @property
    def _sides(self) -> Floats:
        """A row for each output, which has +1 and -1 for its two classes and 0 for the others."""
        return np.array([first - second for first, second in combinations(np.eye(self.n_classes), 2)])

    def parts(self, labels: np.ndarray) -> list[Part]:
        return [(np.flatnonzero(signs), signs[signs != 0]) for signs in self._sides[:, labels]]

    def scores(self, outputs: Floats) -> Floats:
        if self.n_classes == 2:  # The one vote has a strength. As in the vote, zero goes to the second class.
            return np.where(outputs == 0, -np.finfo(float).tiny, outputs) @ self._sides
        return np.where(outputs > 0, 1.0, -1.0) @ self._sides

    @property
    def graded(self) -> bool:
        return self.n_classes == 2


@dataclass(frozen=True)
class Chain(Classification):
    """The paper's way with several classes: each output, or node, accepts one class and passes the rest down."""

    order: tuple[int, ...]  # the class of each node, then the class of rows that none accepts

    @classmethod
    def largest_first(cls, labels: Indices) -> "Chain":
        """Order the classes by their number of rows. Of just two, the later leads, as a positive class does."""
        classes, counts = np.unique(labels, return_counts=True)
        order = classes[::-1] if len(classes) == 2 else classes[np.argsort(-counts, kind="stable")]
        return cls(tuple(order.tolist()))

    def parts(self, labels: np.ndarray) -> list[Part]:
        parts = []
        for node, accepted in enumerate(self.order[:-1]):
            rows = np.flatnonzero(np.isin(labels, self.order[node:]))
            parts.append((rows, np.where(labels[rows] == accepted, 1.0, -1.0)))
        return parts

    def predictions(self, outputs: Floats) -> Indices:
        predicted = np.full(outputs.shape[:-1], self.order[-1])
        for node in reversed(range(len(self.order) - 1)):  # The first node that accepts a row has the last word.
            np.copyto(predicted, self.order[node], where=outputs[..., node] > 0)
        return predicted

    def scores(self, outputs: Floats) -> Floats:
        """Score each class by the least margin with which a row reaches its node and is accepted there."""
        accepts = np.where(outputs == 0, -np.finfo(float).tiny, outputs)  # A node that gives zero passes the row on.
        scores = np.full((*outputs.shape[:-1], max(self.order) + 1), -np.inf)
        reaches = np.full(outputs.shape[:-1], np.inf)
        for node, accepted in enumerate(self.order[:-1]):
            scores[..., accepted] = np.minimum(reaches, accepts[..., node])
            reaches = np.minimum(reaches, -accepts[..., node])
        scores[..., self.order[-1]] = reaches
        return scores

    @property
    def graded(self) -> bool:
        return len(self.order) == 2
