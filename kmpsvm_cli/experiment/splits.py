"""Seeded splits. A realisation depends on its number and the seed alone, not on how many are asked for."""

from dataclasses import dataclass

import numpy as np

from ..datasets.dataset import Dataset
from ..datasets.errors import DataError
from ..evaluation.holdout import proportional_order


@dataclass(frozen=True)
class Splitter:
    train: int | float | None = None  # rows, or a fraction of them
    folds: int | None = None
    stratify: bool = False
    seed: int = 0

    def rows(self, dataset: Dataset, realization: int) -> tuple[np.ndarray, np.ndarray]:
        """Training and test rows, each in the file's order."""
        if dataset.published:
            return _published_rows(dataset, realization)
        pool, fixed_test = np.arange(dataset.n_pool), np.arange(dataset.n_pool, len(dataset.labels))
        generator = np.random.default_rng([self.seed, realization // (self.folds or 1)])
        if dataset.population and realization:
            pool = np.sort(generator.choice(fixed_test, len(pool), replace=False))
        labels = dataset.labels[pool]
        members = (
            np.arange(len(pool)) if dataset.groups is None else np.unique(dataset.groups[pool], return_inverse=True)[1]
        )
        strata = _usual_classes(labels, members) if self.stratify and dataset.classes else None
        training = self._training_groups(members, strata, generator, realization, bool(dataset.n_test))[members]
        if dataset.classes and len(np.unique(labels[training])) < 2:
            raise DataError(
                f"split: the training rows of realisation {realization} hold only one class; "
                "train on more rows or set split.stratify"
            )
        if self.folds or not dataset.n_test:
            return pool[training], pool[~training]
        if dataset.groups is not None and np.isin(dataset.groups[fixed_test], dataset.groups[pool]).any():
            raise DataError(
                "split.group: some groups are in both the training and the test file; give each to one side"
            )
        return pool[training], fixed_test

    def _training_groups(
        self,
        members: np.ndarray,
        strata: np.ndarray | None,
        generator: np.random.Generator,
        realization: int,
        has_test: bool,
    ) -> np.ndarray:
        """A flag for each group. Without groups, each row is one."""
        sizes = np.bincount(members)
        order = generator.permutation(len(sizes))
        training = np.ones(len(sizes), dtype=bool)
        if self.folds:
            if self.folds > len(sizes):
                what = "rows" if len(sizes) == len(members) else "groups"
                raise DataError(f"split.folds: {self.folds} folds need as many {what}, and there are {len(sizes)}")
            if strata is not None:
                order = order[np.argsort(strata[order], kind="stable")]
            training[order[realization % self.folds :: self.folds]] = False
        elif self.train:
            spare = 0 if has_test else 1
            wanted = self._training_rows(len(members), spare)
            if strata is not None:
                order = order[proportional_order(strata[order])]
            nearest = 1 + np.abs(np.cumsum(sizes[order]) - wanted).argmin()
            training[order[min(nearest, len(sizes) - spare) :]] = False
        return training

    def _training_rows(self, available: int, spare: int) -> int:
        count = self.train if isinstance(self.train, int) else int((self.train or 0) * available + 1e-9)
        if count > available - spare:
            raise DataError(f"split.train: {count} training rows are too many, as the data has {available} in all")
        return count


def _published_rows(dataset: Dataset, realization: int) -> tuple[np.ndarray, np.ndarray]:
    if realization >= len(dataset.published):
        raise DataError(f"grid.realizations: there are only {len(dataset.published)} published splits to tune on")
    training, test = dataset.published[realization]
    if dataset.classes and len(np.unique(dataset.labels[training])) < 2:
        raise DataError(f"the training file of realisation {realization} holds only one class")
    return training, test


def _usual_classes(labels: np.ndarray, members: np.ndarray) -> np.ndarray:
    """Each group's most frequent class."""
    if members.max() + 1 == len(members):
        return labels[np.argsort(members)]
    counts = np.zeros((members.max() + 1, labels.max() + 1))
    np.add.at(counts, (members, labels), 1)
    return counts.argmax(axis=1)
