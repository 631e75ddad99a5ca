"""Adding the rows of a test file to the data set of the training file."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from ..core.notice import Fact, Notice
from .classes import MAX_CLASSES, class_key, match_classes
from .dataset import Dataset
from .errors import DataError, naming
from .groups import group_names, groups_of_paths
from .labels import without_unlabelled
from .matching import Layout, later_timeline, match_file, unlabelled_rows
from .options import ReadOptions
from .table import Table

MOST_NEW = 0.2  # If a larger share of the test rows have new classes, those are likelier to be spelt in another way.


def with_test_rows(
    dataset: Dataset, layout: Layout, path: Path, options: ReadOptions, labels_file: Path | None
) -> Dataset:
    """Return the data set with the rows of `path` after its own, as its fixed test set.

    A class that only the test rows have comes last. No model predicts it, so its rows count as errors.
    """
    table, features, truth = match_file(path, layout, options, labels_file, empty_rows=False)
    with naming(path):
        if truth is None:
            raise DataError(f"a test file needs the label {layout.label!r}")
        unlabelled = unlabelled_rows(truth, layout.classes)
        if unlabelled.all():
            raise DataError(f"no row has a label in {layout.label!r}")
        table, truth = without_unlabelled(table, unlabelled, layout.label), truth[~unlabelled]
        classes = _with_new_classes(table, truth, dataset.classes) if dataset.classes else ()
        groups = None if dataset.groups is None else _with_test_groups(dataset.groups, table, layout, options)
    files = _with_test_files(dataset, table, path)
    return replace(
        dataset,
        features=pd.concat([dataset.features, features[~unlabelled]], ignore_index=True),
        labels=np.append(dataset.labels, match_classes(truth, classes) if classes else truth),
        classes=classes,
        n_test=len(truth),
        groups=groups,
        group=None if groups is None else dataset.group,
        files=files,
        sittings=None if files is None else _with_test_sittings(dataset, table),
        timeline=dataset.timeline.followed_by(later_timeline(table, layout), len(dataset.labels), len(truth)),
        weights=_with_test_weights(dataset, table),
        notices=(*dataset.notices, *(notice.about("test file") for notice in table.notices)),
    )


def shared_groups(column: str, shared: list[str]) -> Notice:
    wording = "the scores are not for new groups, as these of {column!r} are in the training file too: {groups}"
    return Notice("shared-groups", wording, {"column": column, "groups": shared}, warning=True)


def _with_new_classes(table: Table, truth: np.ndarray, classes: tuple[str, ...]) -> tuple[str, ...]:
    is_new = match_classes(truth, classes) < 0
    new = list({class_key(text): text for text in pd.unique(truth[is_new])}.values())
    if not new:
        return classes
    facts: dict[str, Fact] = {"new": new, "classes": list(classes), "count": int(is_new.sum())}
    if is_new.mean() > MOST_NEW or len(classes) + len(new) > MAX_CLASSES:
        wording = (
            "{count:,} rows have the labels {new}, and the training file's classes are {classes}; spell them alike"
        )
        raise DataError(Notice("new-classes", wording, facts))
    wording = "no training row has the classes {new}, so their rows count as errors: {count:,}"
    table.notices.append(Notice("new-classes", wording, facts))
    return (*classes, *new)


def _with_test_weights(dataset: Dataset, table: Table) -> np.ndarray | None:
    if dataset.weights is None:
        return None
    return np.append(dataset.weights, np.ones(len(table)) if table.weights is None else table.weights)


def _with_test_files(dataset: Dataset, table: Table, path: Path) -> pd.Categorical | None:
    """Return each row's file, or None if each side is a single file."""
    if dataset.files is None and table.files is None:
        return None
    training = ["the training file"] * len(dataset.labels) if dataset.files is None else dataset.files
    test = [str(path)] * len(table) if table.files is None else table.files
    return pd.Categorical([*training, *test])


def _with_test_sittings(dataset: Dataset, table: Table) -> np.ndarray:
    training = np.zeros(len(dataset.labels), int) if dataset.sittings is None else dataset.sittings
    return np.append(training, training.max(initial=0) + 1 + table.file_numbers)


def _with_test_groups(groups: np.ndarray, table: Table, layout: Layout, options: ReadOptions) -> np.ndarray | None:
    """Return the groups of all rows. A test file that names no group is one new group.

    The result is None if a group lies on both sides and the user did not name it, since the given split then stands.
    """
    if column := table.find(layout.group or ""):
        names = group_names(table, column)
    elif layout.groups and not layout.group and table.path_groups:
        column, names = "{group}", groups_of_paths(table)
    else:
        return np.append(groups, groups.max() + 1 + table.file_numbers)
    known = np.array(layout.groups, dtype=object)
    test_groups = pd.factorize(np.append(known, names))[0][len(known) :]
    shared = known[np.unique(test_groups[test_groups < len(known)])].tolist()
    if shared:
        table.notices.append(shared_groups(column, shared))
        if not options.group:
            return None
    return np.append(groups, test_groups)
