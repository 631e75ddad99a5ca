"""Stratified folds that cope with tiny classes."""

import numpy as np

from ..core.arrays import Indices


def stratified_folds(labels: np.ndarray, count: int, seed: int) -> list[tuple[Indices, Indices]]:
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
