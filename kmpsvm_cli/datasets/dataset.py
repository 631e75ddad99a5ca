"""A labelled data set, as experiments and `kmpsvm fit` see it."""

import hashlib
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd

from ..core.notice import Notice
from ..core.stated import Stated
from ..core.window_table import WindowTable
from .timeline import Timeline


@dataclass(frozen=True)
class Dataset:
    features: pd.DataFrame  # numeric or text columns; a gap is NaN
    labels: np.ndarray  # (rows,) positions in `classes`, or the values of a numeric target
    classes: tuple[str, ...]  # empty for a numeric target
    n_test: int = 0  # this many last rows are a fixed test set
    population: bool = False  # the test rows are a whole population, and the others one sample of it
    notices: tuple[Notice, ...] = ()  # what reading it involved
    groups: np.ndarray | None = None  # (rows,) a number for each group, such as a subject, whose rows stay together
    weights: np.ndarray | None = None  # (rows,)
    published: tuple[tuple[np.ndarray, np.ndarray], ...] = ()  # the training and test rows of splits that came as files
    group: str | None = None  # the column that gave `groups`; None if there are none, or if they are the files
    files: pd.Categorical | None = None  # (rows,) each row's file, if there are several
    missing: dict[str, float] = field(default_factory=dict)  # each column's code for no reading, the label's too
    recordings: bool = False  # whether each file is an unbroken series of readings
    sittings: np.ndarray | None = None  # (rows,) a number for each file, shared by files whose clock runs on
    timeline: Timeline = field(default_factory=Timeline)  # the rows' clock and trials
    kept: tuple[str, ...] = ()  # the columns that the user has vouched for with --keep
    shows_log: bool = False  # whether a clock, a serial log or recordings show that the rows are in time order
    stated: Stated = field(default_factory=Stated)  # what the files say of their step, units and names
    windows: WindowTable | None = None  # if each row is a window, whose `features` are its basic statistics
    far_labels: dict[int, str] = field(default_factory=dict)  # their places in the file, by the index of `features`
    label: str = "label"  # its column
    label_guessed: bool = False  # only its place at an end of the table made it the label
    other_labels: tuple[str, ...] = ()  # the likeliest other columns, if so

    @property
    def n_pool(self) -> int:
        """The number of rows that splits divide."""
        return len(self.labels) - self.n_test

    @property
    def model_table(self) -> pd.DataFrame:
        """The table in which a fitted model finds its columns: the features, or every statistic of the windows."""
        return self.features if self.windows is None else self.windows.statistics

    @property
    def input_names(self) -> list[str]:
        """The columns of the user's files that a model takes. For windows they are the channels."""
        if self.windows is None:
            return list(self.features)
        return [channel.name for channel in self.windows.windowing.channels]

    def take(self, rows: np.ndarray) -> "Dataset":
        """Return some of the rows, with just the classes that they hold."""
        labels, classes = self.labels[rows], self.classes
        if classes:
            present, labels = np.unique(labels, return_inverse=True)
            classes = tuple(classes[label] for label in present)
        return replace(
            self,
            features=self.features.iloc[rows],
            labels=labels,
            classes=classes,
            n_test=0,
            published=(),
            groups=None if self.groups is None else self.groups[rows],
            weights=None if self.weights is None else self.weights[rows],
            files=None if self.files is None else self.files[rows],
            sittings=None if self.sittings is None else self.sittings[rows],
            timeline=self.timeline.take(rows),
            windows=None if self.windows is None else self.windows.take(rows),
        )

    def without_groups(self) -> "Dataset":
        """Drop the groups that were only found, which a scheme that the user names overrules."""
        notices = [notice for notice in self.notices if notice.kind != "group"]
        if self.group:
            wording = "{column!r} is no feature, and {--scheme} lets its groups lie on both sides of a split"
            notices.append(Notice("groups-overruled", wording, {"column": self.group}, warning=True))
        return replace(self, groups=None, group=None, notices=tuple(notices))

    @cached_property
    def most_independent(self) -> int:
        """The most rows, or groups, that can be independent.

        Published splits may each scale a row afresh, so that it looks like several. Only one split's rows count,
        therefore.
        """
        units = np.arange(len(self.labels)) if self.groups is None else self.groups
        splits = [units[np.concatenate(parts)] for parts in self.published] or [units]
        return max(len(np.unique(split)) for split in splits)

    @cached_property
    def digest(self) -> str:
        """A hash of the contents, whatever form they were saved in."""
        numbers, text = self.features.select_dtypes("number"), self.features.select_dtypes(exclude="number")
        layout = (list(self.features), text.to_dict("list"), self.classes, self.n_test, self.population)
        digest = hashlib.sha256(repr(layout).encode())
        digest.update(numbers.to_numpy(float).tobytes())
        digest.update(self.labels.astype("<i8" if self.classes else "<f8").tobytes())
        if self.groups is not None:
            digest.update(self.groups.astype("<i8").tobytes())
        if self.weights is not None:
            digest.update(self.weights.astype("<f8").tobytes())
        for training, test in self.published:
            digest.update(np.concatenate([training, [-1], test, [-1]]).astype("<i8").tobytes())
        return digest.hexdigest()
