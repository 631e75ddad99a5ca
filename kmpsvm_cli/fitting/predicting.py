"""What `kmpsvm predict` makes of a model and later files: an answer for each row or window, and a report."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
import pandas as pd

from ..core.columns import GAP, CategoryColumn
from ..core.errors import ModelError
from ..core.events import require_spotter, spot
from ..core.notice import Fact, InputError, Notice
from ..core.table_model import Alarm, TableModel
from ..core.windows import Spans, Window, runs
from ..datasets.classes import match_classes
from ..datasets.matching import carried, unlabelled_rows
from ..datasets.table import Table
from ..datasets.training import gap_notices
from ..datasets.windowed import held_gaps, short_files
from ..evaluation.metrics import Outcome
from ..training.outcomes import class_scores
from .scores import Confusion, metric_values
from .steps import notices_as_json

USUALLY_UNFAMILIAR = 0.03  # More than this share of a file is cause for a warning.
MOST_LISTED = 5  # unfamiliar rows


@dataclass(frozen=True)
class PredictOptions:
    probabilities: bool = False
    alarm: Alarm | None = None
    interval: int | None = None  # in per cent
    spot: bool = False  # whether to answer once for each event, rather than for each window

    def check(self, model: TableModel) -> None:
        """Refuse what this model cannot give."""
        if self.probabilities and not model.has_probabilities:
            raise ModelError("--probabilities: this model has no probabilities; only a kmp-compact classifier has")
        if self.spot:
            require_spotter(model)
        if self.interval and model.classes:
            raise ModelError("--interval needs a model that predicts a number; for classes there is --probabilities")
        if self.interval and not model.error_percentiles:
            raise ModelError("--interval needs held-out errors, which `kmpsvm fit` stores unless it has --folds 0")
        if self.interval and self.interval > (widest := len(model.error_percentiles)):
            raise ModelError(f"--interval: the model was fitted to too few rows for more than {widest}%")


@dataclass(frozen=True)
class Scored:
    """The scores of the predictions for the rows or windows that have a label."""

    labelled_rows: int
    metrics: dict[str, float]
    right: int | None = None
    confusion: Confusion | None = None
    covered: float | None = None  # the share that lies within the interval


@dataclass(frozen=True)
class Predictions:
    table: pd.DataFrame
    scored: Scored | None
    notices: list[Notice]

    def as_json(self) -> dict[str, Any]:
        document: dict[str, Any] = {"rows": len(self.table), "unfamiliar": int(self.table["unfamiliar"].sum())}
        if scored := self.scored:
            document |= {"labelled_rows": scored.labelled_rows}
            if scored.confusion:
                document |= {"right": scored.right, **scored.metrics, **asdict(scored.confusion)}
            else:
                document |= {"r2": None, **scored.metrics, "covered": scored.covered}
        return document | notices_as_json(self.notices)


@dataclass(frozen=True)
class _Examples:
    """The rows or windows that each get an answer."""

    features: pd.DataFrame
    truth: np.ndarray | None
    places: dict[str, Any]  # the output's columns that say where an example comes from
    has_unfamiliar_gaps: np.ndarray
    notices: list[Notice]


def predict(
    model: TableModel,
    source: Table,
    features: pd.DataFrame,
    truth: np.ndarray | None,
    options: PredictOptions,
) -> Predictions:
    """Return the model's answers for the table, the features and the labels that `match_file` gives."""
    if model.windowing:
        examples = _window_examples(model, source, features, truth, options)
    else:
        examples = _row_examples(model, source, features, truth)
    notices = [*source.notices, *examples.notices]
    if model.windowing and not len(examples.places["first_row"]):
        return _no_events(model, examples.places, options, notices)

    outputs = model.of_statistics.outputs(examples.features)
    unfamiliar = model.of_statistics.unfamiliar(examples.features) | examples.has_unfamiliar_gaps
    table = pd.DataFrame(examples.places | _answers(model, outputs, options) | {"unfamiliar": unfamiliar.astype(int)})
    if options.alarm:
        notices.append(_threshold_notice(model, options.alarm))
    scored = None
    if examples.truth is not None:
        scored, label_notices = _scored(model, table, outputs, examples.truth)
        notices += label_notices
    return Predictions(table, scored, notices + _unfamiliar_notices(unfamiliar, model))


def _row_examples(model: TableModel, source: Table, features: pd.DataFrame, truth: np.ndarray | None) -> _Examples:
    """Return an example for each row of the table."""
    files = _file_of_each_row(source)
    has_unfamiliar_gaps = model.encoding.unfamiliar_gaps(features)
    notices = _category_notices(model, features) + gap_notices(features.select_dtypes("number"))
    places = {"file": files} if len(files.categories) > 1 else {}
    return _Examples(features, truth, places, has_unfamiliar_gaps, notices)


def _window_examples(
    model: TableModel, source: Table, readings: pd.DataFrame, truth: np.ndarray | None, options: PredictOptions
) -> _Examples:
    """Return an example for each window of the recordings, or with `options.spot` for each event."""
    assert model.windowing
    files = _file_of_each_row(source)
    row_has_unfamiliar_gaps = model.encoding.unfamiliar_gaps(readings)
    notices = held_gaps(readings)
    is_gap = readings.isna().to_numpy(float)
    if options.spot:
        events = spot(model, readings, recordings_in(source, model, None), options.alarm)
        statistics, windows = events.statistics, events.windows
    else:
        recordings = recordings_in(source, model, truth)
        _refuse_if_no_window(model.windowing.window, recordings, files)
        statistics, windows = model.examples(readings, recordings)
        notices = short_files(files, windows, model.windowing.window.fewest_rows) + notices
    assert source.rows_in_file is not None
    places = {"file": files[windows.firsts], "first_row": 1 + source.rows_in_file[windows.firsts]}
    if not len(windows.firsts):
        return _Examples(statistics, None, places, np.zeros(0, dtype=bool), notices)

    has_a_dead_channel = np.any([windows.means(channel) == 1 for channel in is_gap.T], axis=0)
    has_unfamiliar_gaps = (windows.means(row_has_unfamiliar_gaps.astype(float)) > 0) | has_a_dead_channel
    labels = None if truth is None else _window_labels(model, windows, truth)
    return _Examples(statistics, labels, places, has_unfamiliar_gaps, notices)


def _window_labels(model: TableModel, windows: Spans, truth: np.ndarray) -> np.ndarray:
    """Return each window's label: the class of its middle row, or the mean of a quantity."""
    if model.classes:
        return carried(truth)[windows.firsts + windows.lengths // 2]
    return windows.means(truth)


def _file_of_each_row(source: Table) -> pd.Categorical:
    return pd.Categorical([source.first_file] * len(source)) if source.files is None else source.files


def _threshold_notice(model: TableModel, alarm: Alarm) -> Notice:
    wording = "{positive!r} is predicted from a probability of {threshold:g} up"
    facts: dict[str, Fact] = {"positive": model.classes[alarm.positive], "threshold": alarm.threshold}
    return Notice("threshold", wording, facts)


def recordings_in(source: Table, model: TableModel, truth: np.ndarray | None) -> Spans:
    """Return the recordings that `match_file` found. As in training, one also ends with its class."""
    return runs(len(source), source.recording_numbers, carried(truth) if truth is not None and model.classes else None)


def _refuse_if_no_window(window: Window, recordings: Spans, files: pd.Categorical) -> None:
    if recordings.lengths.max(initial=0) < window.fewest_rows:
        wording = "{files}: no recording has the {needed:,} rows of a window; the longest has {longest:,}"
        longest = int(recordings.lengths.max(initial=0))
        facts: dict[str, Fact] = {"files": list(files.categories), "needed": window.fewest_rows, "longest": longest}
        raise InputError(Notice("no-windows", wording, facts))


def _no_events(
    model: TableModel, places: dict[str, Any], options: PredictOptions, notices: list[Notice]
) -> Predictions:
    """Return a table that has the usual columns and no rows."""
    probabilities = [f"probability_{name}" for name in model.classes if options.probabilities]
    table = pd.DataFrame(columns=[*places, "prediction", *probabilities, "unfamiliar"], dtype=float)
    return Predictions(table, None, [*notices, Notice("no-events", "no event is found")])


def _answers(model: TableModel, outputs: np.ndarray, options: PredictOptions) -> dict[str, np.ndarray]:
    said = (options.alarm or model.problem).predictions(outputs)
    columns = {"prediction": np.array(model.classes, dtype=object)[said] if model.classes else said}
    if options.probabilities:
        probabilities = model.probabilities_of(outputs).T
        columns |= {f"probability_{name}": column for name, column in zip(model.classes, probabilities, strict=True)}
    if options.interval:
        reach = model.error_percentiles[options.interval - 1]
        columns |= {"lower": said - reach, "upper": said + reach}
    return columns


def _category_notices(model: TableModel, features: pd.DataFrame) -> list[Notice]:
    notices = []
    for column in model.columns:
        if isinstance(column, CategoryColumn) and not column.unused:
            values = features[column.name]
            if new := list(values[column.positions(values) < 0].unique()):
                wording = "categories of {column!r} that the model never saw: {new}"
                notices.append(Notice("new-categories", wording, {"column": column.name, "new": new}))
            if column.fill != GAP and (count := int(values.isna().sum())):
                wording = "gaps in {column!r} filled with its commonest category, {fill!r}: {count:,}"
                notices.append(Notice("gaps", wording, {"column": column.name, "fill": column.fill, "count": count}))
    return notices


def _unfamiliar_notices(unfamiliar: np.ndarray, model: TableModel) -> list[Notice]:
    """Return a notice of any unfamiliar rows. It warns only of many, since any new file has a few."""
    if not len(rows := np.flatnonzero(unfamiliar) + 1):
        return []
    unit = "window" if model.windowing else "row"
    first_rows = ", ".join(map(str, rows[:MOST_LISTED]))
    places = f"{unit} {first_rows}" if len(rows) == 1 else f"{unit}s {first_rows}"
    if len(rows) > MOST_LISTED:
        places += ", ..."
    wording = (
        "unfamiliar {unit}s, which are unlike all the training data, so that their predictions are guesses: "
        "{count:,} of {total:,} ({places})"
    )
    facts: dict[str, Fact] = {"unit": unit, "count": len(rows), "total": len(unfamiliar), "places": places}
    return [Notice("unfamiliar", wording, facts, warning=bool(unfamiliar.mean() > USUALLY_UNFAMILIAR))]


def _scored(
    model: TableModel, table: pd.DataFrame, outputs: np.ndarray, truth: np.ndarray
) -> tuple[Scored | None, list[Notice]]:
    labelled = ~unlabelled_rows(truth, model.classes)
    if not labelled.any():
        return None, []
    if model.classes:
        return _scored_classes(model, table[labelled], outputs[labelled], truth[labelled])
    return _scored_numbers(table[labelled], truth[labelled]), []


def _scored_numbers(table: pd.DataFrame, truth: np.ndarray) -> Scored:
    metrics = metric_values(Outcome(truth, table[["prediction"]].to_numpy()), numeric=True)
    if "lower" not in table:
        return Scored(len(truth), metrics)
    is_covered = (table["lower"] <= truth) & (truth <= table["upper"])
    return Scored(len(truth), metrics, covered=float(is_covered.mean()))


def _scored_classes(
    model: TableModel, table: pd.DataFrame, outputs: np.ndarray, truth: np.ndarray
) -> tuple[Scored, list[Notice]]:
    n_classes = len(model.classes)
    true_classes = _class_numbers(truth, model.classes)
    predicted_classes = _class_numbers(table["prediction"].to_numpy(), model.classes)
    unknown_labels = sorted(set(truth[true_classes == n_classes]))
    scores = None
    if model.has_probabilities and not unknown_labels:
        scores = class_scores(model.problem.scores(outputs), range(n_classes), n_classes)
    outcome = Outcome(true_classes, predicted_classes[:, None], scores)
    metrics = metric_values(outcome, numeric=False)
    scored = Scored(len(truth), metrics, int(outcome.hits.sum()), Confusion.of(outcome, model.classes))
    if not unknown_labels:
        return scored, []
    wording = "labels that the model never saw count as errors: {labels}"
    return scored, [Notice("new-labels", wording, {"labels": unknown_labels})]


def _class_numbers(labels: np.ndarray, classes: Sequence[str]) -> np.ndarray:
    """Return each label's position among the classes. A label that is no class gets the number after the last."""
    numbers = match_classes(labels, classes)
    return np.where(numbers < 0, len(classes), numbers)
