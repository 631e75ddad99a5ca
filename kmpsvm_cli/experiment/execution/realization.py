"""One division of a data set into training and test rows."""

from dataclasses import dataclass

import numpy as np

from ...core.columns import encode, feature_names, learn_columns
from ...core.scaling import scaled
from ...datasets.dataset import Dataset
from ...datasets.splits import Splitter
from ..methods.fitted import Rows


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
        training, test = self.splitter.rows(dataset, self.number)
        parts = [training, test] if with_test else [training]
        columns = learn_columns(dataset.features.iloc[training])
        matrices = scaled(self.scale, *(encode(dataset.features.iloc[rows], columns) for rows in parts))
        encoded = [
            Rows(X, dataset.labels[rows], None if dataset.groups is None else dataset.groups[rows])
            for X, rows in zip(matrices, parts, strict=True)
        ]
        return encoded, feature_names(columns)
