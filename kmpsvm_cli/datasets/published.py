"""A benchmark that comes as training and test files for each split, as one data set.

Errors count distinct rows, so a row that recurs in several splits' files becomes one row.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from ..core.columns import GAPS
from ..core.notice import Notice
from .dataset import Dataset
from .errors import naming, refusal
from .groups import group_names
from .limits import check_size
from .matching import Layout, match_file
from .options import ReadOptions
from .table import mapped
from .timeline import Timeline
from .training import read_dataset, shared_groups, with_test_rows

SIDES = (("path", "labels"), ("test", "test_labels"))
TOLD = ("new-classes", "rows-left-out")  # of the notices about each test file


def read_published(splits: Sequence[Mapping[str, Path]], options: ReadOptions) -> Dataset:
    """Each split names its files by the keys in SIDES. The first training file decides what the columns mean."""
    first, layout = read_dataset(splits[0]["path"], options, splits[0].get("labels"))
    # Later files are matched to the first, and added to none of its rows.
    empty = replace(first, features=first.features[:0], labels=first.labels[:0], notices=())
    empty = replace(empty, groups=None, weights=None, files=None, sittings=None, timeline=Timeline())
    places: dict[tuple[int, int], int] = {}
    fresh: list[tuple[pd.DataFrame, np.ndarray]] = []
    published: list[tuple[np.ndarray, np.ndarray]] = []
    groups, notices, is_grouped = [], [*first.notices], bool(layout.group)
    for split in splits:
        sides = []
        for file, labels_file in SIDES:
            sides.append(with_test_rows(empty, layout, split[file], options, split.get(labels_file)))
            empty = replace(empty, classes=sides[-1].classes)
        features = pd.concat([side.features for side in sides], ignore_index=True)
        labels = np.concatenate([side.labels for side in sides])
        names = _group_names(split, layout, options) if layout.group else np.zeros(len(labels))
        if layout.group and (shared := sorted(set(names[: sides[0].n_test]) & set(names[sides[0].n_test :]))):
            if options.group:
                wording = "{--group}: {training} and {test} both hold the groups {groups}"
                raise refusal("group", wording, training=str(split["path"]), test=str(split["test"]), groups=shared)
            notices += [shared_groups(layout.group, shared)] if is_grouped else []
            is_grouped = False
        known = len(places)
        rows = np.array([places.setdefault(key, len(places)) for key in _identities(features, labels, names)])
        with naming(f"the first {len(published) + 1} splits together"):
            check_size(len(places), features.shape[1])
        fresh.append((features[rows >= known], labels[rows >= known]))
        groups.append(names[rows >= known])
        published.append((rows[: sides[0].n_test], rows[sides[0].n_test :]))
        notices += [notice for notice in sides[1].notices if notice.kind in TOLD and notice not in notices]
    dataset = replace(
        first,
        features=pd.concat([features for features, _ in fresh], ignore_index=True),
        labels=np.concatenate([labels for _, labels in fresh]),
        groups=pd.factorize(np.concatenate(groups))[0] if is_grouped else None,
        group=layout.group if is_grouped else None,
        classes=empty.classes,
        files=None,
        sittings=None,
        timeline=Timeline(),
        weights=None,
        published=tuple(published),
    )
    return replace(dataset, notices=(*notices, Notice.plain(_note(dataset), "published", public=True)))


def _identities(features: pd.DataFrame, labels: np.ndarray, groups: np.ndarray) -> list[tuple[int, int]]:
    """A hash of each row, and how many like it come before, since equal rows within a split are several rows."""
    whole = pd.concat([features, pd.Series(labels), pd.Series(groups)], axis=1, ignore_index=True)
    hashes = pd.util.hash_pandas_object(whole, index=False)
    return list(zip(hashes.tolist(), hashes.groupby(hashes).cumcount().tolist(), strict=True))


def _group_names(split: Mapping[str, Path], layout: Layout, options: ReadOptions) -> np.ndarray:
    sides = []
    for file, labels in SIDES:
        table, _, truth = match_file(split[file], layout, options, split.get(labels), empty_rows=False)
        assert truth is not None
        labelled = ~mapped(truth, GAPS.__contains__, bool) if layout.classes else ~np.isnan(truth)
        with naming(split[file]):
            sides.append(group_names(table.only(labelled), table.require(layout.group or "")))
    return np.concatenate(sides)


def _note(dataset: Dataset) -> str:
    in_one = max(len(training) + len(test) for training, test in dataset.published)
    text = f"published splits: {len(dataset.published)}, with {len(dataset.labels):,} distinct rows"
    if len(dataset.labels) > in_one:
        text += f". Some may be one row scaled afresh, so errors count no more than the {in_one:,} of one split"
    return text
