"""Which rows belong together, and the splits and folds that keep them on one side."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from ..core.arrays import Floats, Indices
from ..core.equal_rows import row_patterns
from ..core.errors import suggestion
from ..core.notice import InputError, Notice
from .copies import copied_rows, joined_by_copies
from .stretches import cut_stretches, looks_recorded, run_length

Fold = tuple[Indices, Indices]  # the training rows and the held-out rows, each in the file's order

TARGET_BINS = 10
PLACED_SINGLY = 1000  # the largest groups; the rest are small enough to be dealt out in turn
WIDEST_BUFFER = 0.02  # of the rows
NEVER_HELD_OUT = -1


@dataclass(frozen=True)
class Holdout:
    """Rows with one number in `groups` are held out together. `strata` are classes, or what `strata_of` gives."""

    scheme: str
    groups: Indices  # (rows,) numbers from 0, with none missing
    description: str  # what is held out, and why
    # Whether stretches were chosen only because neighbouring rows are alike, as they also are in a sorted table.
    by_resemblance: bool = field(default=False, kw_only=True)

    @classmethod
    def of_rows(cls, n_rows: int) -> "Holdout":
        return cls("rows", np.arange(n_rows), "rows at random, as they look independent")

    @cached_property
    def n_groups(self) -> int:
        return int(self.groups.max()) + 1

    @property
    def independent(self) -> bool:
        """Whether every row stands alone."""
        return self.n_groups == len(self.groups)

    def take(self, rows: Indices) -> Self:
        return replace(self, groups=np.unique(self.groups[rows], return_inverse=True)[1])

    def folds(self, strata: Indices, count: int, seed: int, repeat: int = 0) -> list[Fold]:
        """Up to `count` folds with like shares of each stratum. Every row is held out once, if any can be."""
        return self._folds(self._places(strata, count, np.random.default_rng([seed, repeat])))

    def tuning_folds(self, labels: np.ndarray, numeric: bool, count: int, seed: int) -> list[Fold]:
        """Every class stays in every training part, so a class's only row or group is never held out."""
        strata = strata_of(labels, numeric)
        places, sizes = self._places(strata, count, np.random.default_rng(seed)), np.bincount(self.groups)
        for label in () if numeric else range(strata.max() + 1):
            groups = np.unique(self.groups[strata == label])
            lies_in_one_fold = np.ptp(places[groups]) == 0
            if lies_in_one_fold:  # Its smallest group is always trained on, so that the class can be learnt.
                places[groups[sizes[groups].argmin()]] = NEVER_HELD_OUT
        return [fold for fold in self._folds(places) if numeric or np.ptp(strata[fold[0]])]

    def split(self, strata: Indices | None, n_training: int, random: np.random.Generator) -> Fold:
        """Whole groups that come nearest to `n_training` rows, and the rest. Only all rows leave none to hold out."""
        order, sizes = self._order(strata, random), np.bincount(self.groups)
        nearest = 1 + np.abs(np.cumsum(sizes[order]) - n_training).argmin()
        most = self.n_groups - (n_training < len(self.groups))
        return self._fold(np.isin(self.groups, order[min(nearest, most) :]))

    def _folds(self, places: Indices) -> list[Fold]:
        folds = (self._fold(places[self.groups] == place) for place in np.unique(places[places != NEVER_HELD_OUT]))
        return [fold for fold in folds if len(fold[0])]

    def _fold(self, held_out: np.ndarray) -> Fold:
        return np.flatnonzero(~held_out), np.flatnonzero(held_out)

    def _order(self, strata: Indices | None, random: np.random.Generator) -> Indices:
        """Return the groups, in the order in which a growing training set takes them."""
        order = random.permutation(self.n_groups)
        return order if strata is None else order[proportional_order(self._usual(strata)[order])]

    def _usual(self, strata: Indices) -> Indices:
        """Return each group's most frequent stratum."""
        counts = np.zeros((self.n_groups, strata.max() + 1), dtype=np.int32)
        np.add.at(counts, (self.groups, strata), 1)
        return counts.argmax(axis=1)

    def _places(self, strata: Indices, count: int, random: np.random.Generator) -> Indices:
        """Return each group's fold. Large groups go first, each to the fold that has least of its strata."""
        sizes, stratum_sizes = np.bincount(self.groups), np.maximum(1, np.bincount(strata))
        if self.independent:
            large, small = np.arange(0), random.permutation(self.n_groups)
        else:
            order = np.argsort(-sizes * random.uniform(0.5, 1.0, len(sizes)))  # The noise lets the seed matter.
            large, small = order[:PLACED_SINGLY], order[PLACED_SINGLY:]
        by_group, starts = np.argsort(self.groups, kind="stable"), np.cumsum(sizes) - sizes
        places, held = np.empty(len(sizes), dtype=np.intp), np.zeros((count, len(stratum_sizes)), dtype=np.intp)
        for group in large:
            rows = by_group[starts[group] : starts[group] + sizes[group]]
            counts = np.bincount(strata[rows], minlength=len(stratum_sizes))
            crowding = held @ (counts / stratum_sizes**2)
            # Rounding differs between processors, so it must not choose among equally crowded folds.
            least_crowded = np.flatnonzero(crowding <= crowding.min() * (1 + 1e-12))
            places[group] = least_crowded[held[least_crowded].sum(axis=1).argmin()]
            held[places[group]] += counts
        small = small[np.argsort(strata[by_group[starts[small]]], kind="stable")]
        places[small] = np.arange(len(small)) % count
        return places


@dataclass(frozen=True)
class StretchHoldout(Holdout):
    """For a log. It holds out the same unbroken part of every class, such as its second fifth."""

    positions: Indices  # (rows,) in the file
    classes: Indices  # (rows,) all 0 for a numeric target
    buffer: int  # Rows this near to a held-out one are not trained on.
    unbroken: list[int]  # the classes whose stretches all come from one run

    def take(self, rows: Indices) -> Self:
        return replace(super().take(rows), positions=self.positions[rows], classes=self.classes[rows])

    def _fold(self, held_out: np.ndarray) -> Fold:
        held = self.positions[held_out]
        first_near = np.searchsorted(held, self.positions - self.buffer)
        far = first_near == np.searchsorted(held, self.positions + self.buffer, side="right")
        return np.flatnonzero(far), np.flatnonzero(held_out)

    def _progress(self) -> Floats:
        """Return how far each stretch lies along the rows of its class, from 0 to 1."""
        by_class = pd.Series(self.positions).groupby(self.classes)
        return ((by_class.cumcount() + 0.5) / by_class.transform("size")).groupby(self.groups).mean().to_numpy()

    def _order(self, strata: Indices | None, random: np.random.Generator) -> Indices:
        return np.argsort((self._progress() + random.random()) % 1, kind="stable")

    def _places(self, strata: Indices, count: int, random: np.random.Generator) -> Indices:
        return (self._progress() * count).astype(np.intp)


def _rows(X: Floats, labels: np.ndarray, numeric: bool) -> Holdout:
    return replace(Holdout.of_rows(len(X)), description="rows at random, as asked")


def _copies(X: Floats, labels: np.ndarray, numeric: bool) -> Holdout:
    return _of_copies(row_patterns(X))


def _of_copies(patterns: Indices) -> Holdout:
    why = f"each of {patterns.max() + 1:,} distinct rows with its copies, as a copy would give the answer away"
    return Holdout("copies", patterns, why)


def _stretches(X: Floats, labels: np.ndarray, numeric: bool) -> Holdout:
    classes = _classes(labels, numeric)
    stretches = cut_stretches(X, classes)
    buffer = min(run_length(X, classes, labels if numeric else None), int(WIDEST_BUFFER * len(X)))
    groups = joined_by_copies(stretches.numbers, copied_rows(X, labels))
    why = "unbroken stretches of rows, as neighbours resemble each other"
    return StretchHoldout("stretches", groups, why, np.arange(len(X)), classes, buffer, stretches.unbroken)


def _auto(X: Floats, labels: np.ndarray, numeric: bool) -> Holdout:
    classes = _classes(labels, numeric)
    if run_length(X, classes, labels if numeric else None):
        log = _stretches(X, labels, numeric)
        if not (numeric or looks_recorded(X, classes)):
            # In a table of batches, only rows of one stretch are alike. So each fold can draw on all parts of the file.
            log = Holdout(log.scheme, log.groups, log.description)
        return replace(log, by_resemblance=True)
    return if_independent(X, labels)


def if_independent(X: Floats, labels: np.ndarray) -> Holdout:
    """Return the holdout for rows whose order means nothing: single rows, or each row with its copies."""
    copies = copied_rows(X, labels)
    return Holdout.of_rows(len(X)) if copies is None else _of_copies(copies)


# What `--scheme` and `split.scheme` can name. Each is given the rows, their labels, and whether those are numeric.
SCHEMES: dict[str, Callable[[Floats, np.ndarray, bool], Holdout]] = {
    "auto": _auto,
    "rows": _rows,
    "copies": _copies,
    "stretches": _stretches,
}


def scheme_for_windows(scheme: str) -> str:
    """Windows of one recording share its sensor's place and drift, even where that is too slight to detect."""
    return "stretches" if scheme == "auto" else scheme


def find_holdout(
    X: Floats, labels: np.ndarray, numeric: bool, scheme: str = "auto", groups: np.ndarray | None = None
) -> Holdout:
    """X is in the file's order and has no gaps; `copies.coded` makes it from a table. `groups` win over the scheme."""
    if scheme not in SCHEMES:
        facts = {"scheme": scheme, "advice": suggestion(scheme, SCHEMES)}
        raise InputError(Notice("unknown-scheme", "{--scheme}: there is no scheme {scheme!r}; {advice}", facts))
    if len(X) == 1:
        return Holdout.of_rows(1)
    if groups is None:
        # `take` numbers the groups from 0, whatever numbers the scheme gave them.
        return SCHEMES[scheme](X, labels, numeric).take(np.arange(len(X)))
    numbers = joined_by_copies(np.unique(groups, return_inverse=True)[1], copied_rows(X, labels))
    return Holdout("groups", numbers, f"whole groups; there are {numbers.max() + 1:,}")


def _classes(labels: np.ndarray, numeric: bool) -> Indices:
    return np.zeros(len(labels), dtype=np.intp) if numeric else strata_of(labels, numeric)


def strata_of(labels: np.ndarray, numeric: bool) -> Indices:
    """Class numbers from 0. A numeric target is cut into ranges that hold equally many rows."""
    if not numeric:
        return np.unique(labels, return_inverse=True)[1]
    ranks = np.argsort(np.argsort(labels, kind="stable"))
    return ranks * min(TARGET_BINS, max(1, len(labels) // 5)) // len(labels)


def proportional_order(labels: np.ndarray) -> np.ndarray:
    """Order the rows so that every beginning holds the classes in proportion, and each as early as possible."""
    progress = np.zeros(len(labels))
    for label in np.unique(labels):
        members = np.flatnonzero(labels == label)
        progress[members[1:]] = (np.arange(1, len(members)) + 0.5) / len(members)
    return np.argsort(progress, kind="stable")


def stratified_sample(labels: np.ndarray, limit: int, seed: int) -> Indices:
    """About `limit` rows in the classes' proportions, with a few of even the rarest; or all, if there are no more."""
    if len(labels) <= limit:
        return np.arange(len(labels))
    order = np.random.default_rng(seed).permutation(len(labels))
    members = (order[labels[order] == label] for label in np.unique(labels))
    return np.sort(np.concatenate([rows[: max(10, len(rows) * limit // len(labels))] for rows in members]))
