"""Stratified folds that cope with tiny classes, and keep groups of rows whole."""

import numpy as np

from ..core.arrays import Indices

Fold = tuple[Indices, Indices]  # the training rows and the held-out rows
TARGET_BINS = 10
PLACED_SINGLY = 1000  # the largest groups; the rest are small enough to be dealt out in turn


def make_folds(
    labels: np.ndarray,
    count: int,
    seed: int,
    groups: np.ndarray | None = None,
    numeric: bool = False,
    hold_all: bool = False,
) -> list[Fold]:
    """Up to `count` folds with like shares of each class, or of each range of a numeric target.

    No group lies on both sides of a fold. Every class stays in every training part, so a class's only row or group is
    never held out, unless `hold_all`. The list is empty if nothing can be held out.
    """
    if groups is None and not numeric and not hold_all:
        return stratified_folds(labels, count, seed)
    classes = strata(labels, numeric)
    members = np.arange(len(labels)) if groups is None else np.unique(groups, return_inverse=True)[1]
    place = _places(classes, members, count, np.random.default_rng(seed))
    if not numeric and not hold_all:
        sizes = np.bincount(members)
        for label in range(classes.max() + 1):
            own = np.unique(members[classes == label])
            if np.ptp(place[own]) == 0:
                place[own[sizes[own].argmin()]] = -1
    held_out = (place[members] == fold for fold in range(count))
    return [(np.flatnonzero(~rows), np.flatnonzero(rows)) for rows in held_out if rows.any() and not rows.all()]


def strata(labels: np.ndarray, numeric: bool) -> Indices:
    """Class numbers from 0. A numeric target is cut into ranges that hold equally many rows."""
    if not numeric:
        return np.unique(labels, return_inverse=True)[1]
    ranks = np.argsort(np.argsort(labels, kind="stable"))
    return ranks * min(TARGET_BINS, max(1, len(labels) // 5)) // len(labels)


def _places(classes: Indices, members: Indices, count: int, random: np.random.Generator) -> Indices:
    """Each group's fold. Large groups go first, each to the fold that has least of its classes."""
    sizes = np.bincount(members)
    order = np.argsort(-sizes * random.uniform(0.5, 1.0, len(sizes)))  # The noise lets the seed matter.
    large, small = order[:PLACED_SINGLY], order[PLACED_SINGLY:]
    by_group, starts, class_sizes = np.argsort(members, kind="stable"), np.cumsum(sizes) - sizes, np.bincount(classes)
    place, held = np.empty(len(sizes), dtype=np.intp), np.zeros((count, len(class_sizes)))
    for group in large:
        rows = by_group[starts[group] : starts[group] + sizes[group]]
        shares = np.bincount(classes[rows], minlength=len(class_sizes)) / class_sizes
        place[group] = np.lexsort((held @ class_sizes, np.round(held @ shares, 12)))[0]
        held[place[group]] += shares
    small = small[np.argsort(classes[by_group[starts[small]]], kind="stable")]
    place[small] = np.arange(len(small)) % count
    return place


def stratified_folds(labels: np.ndarray, count: int, seed: int) -> list[Fold]:
    """Up to `count` pairs of (training, held-out) rows. A class's only row is never held out."""
    _, classes, sizes = np.unique(labels, return_inverse=True, return_counts=True)
    order = np.random.default_rng(seed).permutation(np.flatnonzero(sizes[classes] > 1))
    order = order[np.argsort(classes[order], kind="stable")]
    held_out = (np.sort(order[fold::count]) for fold in range(min(count, len(order))))
    return [(np.delete(np.arange(len(labels)), rows), rows) for rows in held_out]


def stratified_sample(labels: np.ndarray, limit: int, seed: int) -> Indices:
    """About `limit` rows in the classes' proportions, with a few of even the rarest; or all, if there are no more."""
    if len(labels) <= limit:
        return np.arange(len(labels))
    order = np.random.default_rng(seed).permutation(len(labels))
    members = (order[labels[order] == label] for label in np.unique(labels))
    return np.sort(np.concatenate([rows[: max(10, len(rows) * limit // len(labels))] for rows in members]))
