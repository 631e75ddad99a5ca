"""Seeded splits. A realisation depends on its number and the seed alone, not on how many are asked for."""

from dataclasses import dataclass

import numpy as np

from .dataset import Dataset
from .errors import DataError


@dataclass(frozen=True)
class Splitter:
    train: int | float | None = None  # rows, or a fraction of them
    folds: int | None = None
    stratify: bool = False
    seed: int = 0

    def rows(self, dataset: Dataset, realization: int) -> tuple[np.ndarray, np.ndarray]:
        """Training and test rows, each in the file's order."""
        pool, fixed_test = np.arange(dataset.n_pool), np.arange(dataset.n_pool, len(dataset.labels))
        generator = np.random.default_rng([self.seed, realization // (self.folds or 1)])
        if dataset.population and realization:
            pool = np.sort(generator.choice(fixed_test, len(pool), replace=False))
        labels = dataset.labels[pool]
        order = generator.permutation(len(pool))
        training = np.ones(len(pool), dtype=bool)
        if self.folds:
            if self.folds > len(pool):
                raise DataError(f"split.folds: {self.folds} folds need as many rows, and there are {len(pool)}")
            if self.stratify:
                order = order[np.argsort(labels[order], kind="stable")]
            training[order[realization % self.folds :: self.folds]] = False
        elif self.train:
            count = self._training_rows(len(pool), spare=0 if dataset.n_test else 1)
            if self.stratify:
                order = order[proportional_order(labels[order])]
            training[order[count:]] = False
        if len(np.unique(labels[training])) < 2:
            raise DataError(
                f"split: the training rows of realisation {realization} hold only one class; "
                "train on more rows or set split.stratify"
            )
        return pool[training], fixed_test if dataset.n_test and not self.folds else pool[~training]

    def _training_rows(self, available: int, spare: int) -> int:
        count = self.train if isinstance(self.train, int) else int((self.train or 0) * available + 1e-9)
        if count > available - spare:
            raise DataError(f"split.train: {count} training rows are too many, as the data has {available} in all")
        return count


def proportional_order(labels: np.ndarray) -> np.ndarray:
    """An order of the rows whose every beginning holds the classes in proportion, and each as early as possible."""
    progress = np.zeros(len(labels))
    for label in np.unique(labels):
        members = np.flatnonzero(labels == label)
        progress[members[1:]] = (np.arange(1, len(members)) + 0.5) / len(members)
    return np.argsort(progress, kind="stable")
