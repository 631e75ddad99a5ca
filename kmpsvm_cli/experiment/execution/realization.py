"""One division of a data set into training and test rows."""

import threading
from copy import deepcopy
from dataclasses import dataclass

import numpy as np

from ...core.columns import encode, feature_names, learn_columns
from ...core.scaling import scaled
from ...datasets.dataset import Dataset
from ...datasets.splits import Splitter
from ..methods.fitted import Rows

# Encoding a small set takes as long as fitting it, so each thread keeps its latest realisation for the next task.
_RECENT = threading.local()
MOST_KEPT_CELLS = 10**6


@dataclass(frozen=True)
class Realization:
    digest: str  # of the data set
    scale: str
    splitter: Splitter
    number: int

    @property
    def seed(self) -> int:
        return int(np.random.SeedSequence([self.splitter.seed, self.number, 1]).generate_state(1)[0])

    def arrays(self, dataset: Dataset, *, with_test: bool) -> tuple[list[Rows], list[str]]:
        """The training and the test rows, and the features' names. Only training rows teach."""
        if dataset.features.size > MOST_KEPT_CELLS:
            return self._encoded(dataset, with_test)
        recent = getattr(_RECENT, "arrays", None)
        if recent is None or recent[0] != self:
            recent = _RECENT.arrays = self, *self._encoded(dataset, with_test=True)
        # Copies, since a user's method may change what it is given.
        return deepcopy(recent[1] if with_test else recent[1][:1]), recent[2]

    def _encoded(self, dataset: Dataset, with_test: bool) -> tuple[list[Rows], list[str]]:
        training, test = self.splitter.rows(dataset, self.number)
        parts = [training, test] if with_test else [training]
        columns = learn_columns(dataset.features.iloc[training])
        matrices = scaled(self.scale, *(encode(dataset.features.iloc[rows], columns) for rows in parts))
        encoded = [
            Rows(X, dataset.labels[rows], None if dataset.groups is None else dataset.groups[rows])
            for X, rows in zip(matrices, parts, strict=True)
        ]
        return encoded, feature_names(columns)
