"""A benchmark that comes as training and test files for each split, as one data set.

Errors count distinct rows, so a row that recurs in several splits' files becomes one row.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from ..core.notice import Notice
from .appending import shared_groups, with_test_rows
from .dataset import Dataset
from .errors import naming, refusal
from .groups import group_names
from .limits import check_size
from .matching import Layout, match_file, unlabelled_rows
from .options import ReadOptions
from .timeline import Timeline
from .training import read_dataset

SIDES = (("path", "labels"), ("test", "test_labels"))  # the keys of each side's file, and of its file of labels
NOTICES_PASSED_ON = ("new-classes", "rows-left-out")  # Other notices about the many test files are dropped.


class _Split(NamedTuple):
    """The rows of one split's files, with the training rows first."""

    features: pd.DataFrame
    labels: np.ndarray
    groups: np.ndarray  # each row's group by name, or zeros if there are none
    n_training: int
    classes: tuple[str, ...]  # those of the splits before, followed by any that are new
    test_notices: tuple[Notice, ...]

    @property
    def groups_on_both_sides(self) -> list[str]:
        return sorted(set(self.groups[: self.n_training]) & set(self.groups[self.n_training :]))


def read_published(splits: Sequence[Mapping[str, Path]], options: ReadOptions) -> Dataset:
    """Read splits that name their files by the keys in SIDES. The first training file decides what the columns mean."""
    first, layout = read_dataset(splits[0]["path"], options, splits[0].get("labels"))
    first = replace(first, groups=None, weights=None, files=None, sittings=None, timeline=Timeline())
    classes, notices, is_grouped = first.classes, list(first.notices), bool(layout.group)
    row_numbers: dict[tuple[int, int], int] = {}
    published: list[tuple[np.ndarray, np.ndarray]] = []
    features, labels, groups = [], [], []
    for files in splits:
        split = _read_split(files, replace(first, classes=classes), layout, options)
        classes = split.classes
        if is_grouped and (shared := split.groups_on_both_sides):
            if options.group:
                wording = "{--group}: {training} and {test} both hold the groups {groups}"
                raise refusal("group", wording, training=str(files["path"]), test=str(files["test"]), groups=shared)
            notices.append(shared_groups(str(layout.group), shared))
            is_grouped = False

        n_known = len(row_numbers)
        rows = np.array([row_numbers.setdefault(identity, len(row_numbers)) for identity in _identities(split)])
        with naming(f"the first {len(published) + 1} splits together"):
            check_size(len(row_numbers), split.features.shape[1])
        is_new = rows >= n_known
        features.append(split.features[is_new])
        labels.append(split.labels[is_new])
        groups.append(split.groups[is_new])
        published.append((rows[: split.n_training], rows[split.n_training :]))
        notices += [notice for notice in split.test_notices if notice not in notices]

    dataset = replace(
        first,
        features=pd.concat(features, ignore_index=True),
        labels=np.concatenate(labels),
        groups=pd.factorize(np.concatenate(groups))[0] if is_grouped else None,
        group=layout.group if is_grouped else None,
        classes=classes,
        published=tuple(published),
    )
    return replace(dataset, notices=(*notices, Notice.plain(_note(dataset), "published", public=True)))


def _read_split(files: Mapping[str, Path], first: Dataset, layout: Layout, options: ReadOptions) -> _Split:
    """Read both sides as test files of a data set with no rows, so that they are matched to the very first file."""
    no_rows = replace(first, features=first.features[:0], labels=first.labels[:0], notices=())
    training = with_test_rows(no_rows, layout, files["path"], options, files.get("labels"))
    no_rows = replace(no_rows, classes=training.classes)
    test = with_test_rows(no_rows, layout, files["test"], options, files.get("test_labels"))
    labels = np.concatenate([training.labels, test.labels])
    return _Split(
        features=pd.concat([training.features, test.features], ignore_index=True),
        labels=labels,
        groups=_group_names(files, layout, options) if layout.group else np.zeros(len(labels)),
        n_training=len(training.labels),
        classes=test.classes,
        test_notices=tuple(notice for notice in test.notices if notice.kind in NOTICES_PASSED_ON),
    )


def _identities(split: _Split) -> list[tuple[int, int]]:
    """Return each row's hash, and how many like it come before, since equal rows within a split are several rows."""
    whole = pd.concat([split.features, pd.Series(split.labels), pd.Series(split.groups)], axis=1, ignore_index=True)
    hashes = pd.util.hash_pandas_object(whole, index=False)
    return list(zip(hashes.tolist(), hashes.groupby(hashes).cumcount().tolist(), strict=True))


def _group_names(files: Mapping[str, Path], layout: Layout, options: ReadOptions) -> np.ndarray:
    sides = []
    for file, labels in SIDES:
        table, _, truth = match_file(files[file], layout, options, files.get(labels), empty_rows=False)
        assert truth is not None
        labelled = ~unlabelled_rows(truth, layout.classes)
        with naming(files[file]):
            sides.append(group_names(table.only(labelled), table.require(layout.group or "")))
    return np.concatenate(sides)


def _note(dataset: Dataset) -> str:
    in_one = max(len(training) + len(test) for training, test in dataset.published)
    text = f"published splits: {len(dataset.published)}, with {len(dataset.labels):,} distinct rows"
    if len(dataset.labels) > in_one:
        text += f". Some may be one row scaled afresh, so errors count no more than the {in_one:,} of one split"
    return text
