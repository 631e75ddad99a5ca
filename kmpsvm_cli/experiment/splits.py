"""Seeded splits into training and test rows. A realisation depends on its number and the seed alone."""

from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass
from threading import local
from typing import Any, NamedTuple, TypeVar

import numpy as np

from ..core.arrays import Indices
from ..core.encoding import Encoding
from ..datasets.dataset import Dataset
from ..datasets.errors import DataError
from ..evaluation.copies import coded
from ..evaluation.holdout import Fold, Holdout, find_holdout, strata_of
from ..methods.fitted import EncodedRows

Found = TypeVar("Found")
_LATEST = local()
MOST_KEPT_CELLS = 10**6


def _remembered(kind: str, key: object, make: Callable[[], Found]) -> Found:
    """Return what `make` gives, or this thread's latest of this kind if it had the same key.

    Preparing a small set takes as long as fitting it, so each thread keeps its latest for the next task.
    """
    kept: dict[str, tuple[object, Any]] = vars(_LATEST)
    if kind not in kept or kept[kind][0] != key:
        kept[kind] = key, make()
    return kept[kind][1]


@dataclass(frozen=True)
class Splitter:
    """How a config divides the rows into training and test rows."""

    train: int | float | None = None  # rows, or a fraction of them
    folds: int | None = None
    stratify: bool = False
    seed: int = 0
    scheme: str = "rows"

    def holdout(self, dataset: Dataset, rows: Indices) -> Holdout:
        """Return which of these rows belong together, as `fit` would find in a file of them."""
        scheme = "rows" if dataset.population else self.scheme  # A population's samples are drawn by us.
        groups = None if dataset.groups is None else dataset.groups[rows]
        if scheme == "rows" and groups is None:
            return Holdout.of_rows(len(rows))
        X = coded(dataset.features.iloc[rows])
        return find_holdout(X, dataset.labels[rows], not dataset.classes, scheme, groups)

    def pool_holdout(self, dataset: Dataset) -> Holdout:
        """Return which rows belong together in the pool, which is all rows but those of a test file."""
        key = dataset.digest, self.scheme
        return _remembered("holdout", key, lambda: self.holdout(dataset, np.arange(dataset.n_pool)))

    def training_holdout(self, dataset: Dataset, training: Indices) -> Holdout:
        if dataset.published or dataset.population:
            return self.holdout(dataset, training)
        return self.pool_holdout(dataset).take(training)

    def rows(self, dataset: Dataset, realization: int) -> Fold:
        """Return one realisation's training and test rows, each in the file's order."""
        training, test = dataset.published[realization] if dataset.published else self._drawn(dataset, realization)
        if not len(training) or (dataset.classes and len(np.unique(dataset.labels[training])) < 2):
            advice = "" if dataset.published else "; train on more rows or set split.stratify"
            raise DataError(f"split: the training rows of realisation {realization} hold only one class{advice}")
        return training, test

    def repeat(self, dataset: Dataset, number: int) -> list[Fold]:
        """Return the folds of one cross-validation of the pool. A log has only as many as it has stretches for."""
        holdout, count = self.pool_holdout(dataset), self.folds or 1
        if count > holdout.n_groups and holdout.scheme != "stretches":
            what = "rows" if holdout.independent else "groups"
            raise DataError(f"split.folds: {count} folds need as many {what}, and there are {holdout.n_groups}")
        strata = self._strata(dataset, np.arange(dataset.n_pool))
        return holdout.folds(np.zeros(dataset.n_pool, np.intp) if strata is None else strata, count, self.seed, number)

    def _strata(self, dataset: Dataset, pool: Indices) -> Indices | None:
        return strata_of(dataset.labels[pool], numeric=False) if self.stratify and dataset.classes else None

    def _drawn(self, dataset: Dataset, realization: int) -> Fold:
        """Draw one realisation's training and test rows. Of a population, each later sample is drawn afresh."""
        pool, fixed_test = np.arange(dataset.n_pool), np.arange(dataset.n_pool, len(dataset.labels))
        generator = np.random.default_rng([self.seed, realization // (self.folds or 1)])
        if dataset.population and realization >= (self.folds or 1):
            pool = np.sort(generator.choice(fixed_test, len(pool), replace=False))
        if self.folds:
            number, fold = divmod(realization, self.folds)
            folds = _remembered("repeat", (dataset.digest, self, number), lambda: self.repeat(dataset, number))
            return pool[folds[fold][0]], pool[folds[fold][1]]
        training, test = pool, pool[:0]
        if self.train:
            count = self._training_rows(len(pool), spare=0 if dataset.n_test else 1)
            parts = self.pool_holdout(dataset).split(self._strata(dataset, pool), count, generator)
            training, test = pool[parts[0]], pool[parts[1]]
        if not dataset.n_test:
            return training, test
        if dataset.groups is not None and np.isin(dataset.groups[fixed_test], dataset.groups[pool]).any():
            raise DataError(
                "split.group: some groups are in both the training and the test file; give each to one side"
            )
        return training, fixed_test

    def _training_rows(self, available: int, spare: int) -> int:
        count = self.train if isinstance(self.train, int) else int((self.train or 0) * available + 1e-9)
        if count > available - spare:
            raise DataError(f"split.train: {count} training rows are too many, as the data has {available} in all")
        return count


class Encoded(NamedTuple):
    training: EncodedRows
    test: EncodedRows
    feature_names: list[str]


@dataclass(frozen=True)
class Realization:
    """One division of a data set into training and test rows."""

    digest: str  # of the data set
    scale: str
    splitter: Splitter
    number: int

    @property
    def seed(self) -> int:
        return int(np.random.SeedSequence([self.splitter.seed, self.number, 1]).generate_state(1)[0])

    @property
    def fit_seed(self) -> int:
        """The seed that `kmpsvm fit` would use: the config's for the first split or cross-validation, then the next."""
        return self.splitter.seed + self.number // (self.splitter.folds or 1)

    def training(self, dataset: Dataset, sample: int | None = None) -> tuple[Indices, Holdout]:
        """Return the training rows, or about `sample` of them, and which of those belong together."""
        rows = self.splitter.rows(dataset, self.number)[0]
        holdout = self.splitter.training_holdout(dataset, rows)
        if not sample or sample >= len(rows):
            return rows, holdout
        strata = strata_of(dataset.labels[rows], numeric=False) if dataset.classes else None
        # Single rows, so that the sample has as many of the groups as it can.
        kept = Holdout.of_rows(len(rows)).split(strata, sample, np.random.default_rng(self.seed))[0]
        return rows[kept], holdout.take(kept)

    def encoded(self, dataset: Dataset) -> Encoded:
        def make() -> Encoded:
            return self._encoded(dataset, *self.training(dataset), self.splitter.rows(dataset, self.number)[1])

        return self._kept("split", None, dataset, make)

    def encoded_training(self, dataset: Dataset, sample: int | None) -> tuple[Indices, EncodedRows]:
        """Return the training rows for leave-one-out, by their numbers and encoded.

        Only one row of each set of copies is kept, since the others would give its answer away.
        """

        def make() -> tuple[Indices, EncodedRows]:
            rows, holdout = self.training(dataset, sample)
            rows = rows[np.sort(np.unique(holdout.groups, return_index=True)[1])]
            return rows, self._encoded(dataset, rows, Holdout.of_rows(len(rows)), rows[:1]).training

        return self._kept("training", sample, dataset, make)

    def encoded_folds(self, dataset: Dataset, count: int, sample: int | None) -> list[tuple[Encoded, Indices]]:
        """Return the folds of the training rows, each with its held-out rows' numbers in the data set."""

        def make() -> list[tuple[Encoded, Indices]]:
            rows, holdout = self.training(dataset, sample)
            return [
                (self._encoded(dataset, rows[kept], holdout.take(kept), rows[held_out]), rows[held_out])
                for kept, held_out in holdout.tuning_folds(dataset.labels[rows], not dataset.classes, count, self.seed)
            ]

        return self._kept("folds", (count, sample), dataset, make)

    def _kept(self, kind: str, key: object, dataset: Dataset, make: Callable[[], Found]) -> Found:
        if dataset.features.size > MOST_KEPT_CELLS:
            return make()
        return deepcopy(_remembered(kind, (self, key), make))  # A user's method may change what it is given.

    def _encoded(self, dataset: Dataset, training: Indices, holdout: Holdout, test: Indices) -> Encoded:
        """Encode both sides of a split, with an encoding that is learnt from the training rows alone."""
        taught, tested = dataset.features.iloc[training], dataset.features.iloc[test]
        encoding = Encoding.learn(taught, self.scale, dataset.missing)
        return Encoded(
            EncodedRows(encoding.apply(taught), dataset.labels[training], holdout, training),
            EncodedRows(encoding.apply(tested), dataset.labels[test], Holdout.of_rows(len(test)), test),
            encoding.feature_names,
        )
