"""The steps of `kmpsvm fit`, and the record of what they found, which is printed and written as JSON."""

from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np

from ..core.notice import InputError, Notice
from ..core.table_model import TableModel
from ..datasets.dataset import Dataset
from ..datasets.matching import Layout
from ..evaluation.copies import coded
from ..evaluation.holdout import Fold, Holdout, if_independent
from ..evaluation.metrics import METRICS, Metric
from ..training.table_fit import fit_table
from ..training.trainer import FitSettings, TableFit, Tried
from ..training.window_length import WindowOption, in_windows
from .diagnostics import (
    check_leakage,
    check_learnt,
    may_be_independent,
    recorded_once,
    table_notices,
    window_advice,
    window_hint,
)
from .validation import Validation, grouped, leading_metric, plan_folds, validate


@dataclass(frozen=True)
class Examples:
    """What a model learns from: the rows of a table, or the windows of recordings."""

    dataset: Dataset
    layout: Layout
    holdout: Holdout
    independent: Holdout | None  # the other holdout, where the file does not show whether it is a log
    n_rows: int  # that were read
    notices: list[Notice]

    @property
    def class_counts(self) -> dict[str, int]:
        classes = self.dataset.classes
        return dict(zip(classes, np.bincount(self.dataset.labels).tolist(), strict=True)) if classes else {}


def prepare(
    dataset: Dataset, layout: Layout, window: WindowOption | None, scheme: str, group_named: bool, settings: FitSettings
) -> Examples:
    """Cut any windows, and find which examples must be held out together."""
    n_rows = len(dataset.labels)
    if scheme != "auto" and not group_named:
        dataset = dataset.without_groups()
    if window:
        dataset = in_windows(dataset, window, scheme, settings)
    dataset, holdout = grouped(dataset, scheme)
    independent = None
    if may_be_independent(dataset, holdout):
        independent = if_independent(coded(dataset.features), dataset.labels)
    notices = [*dataset.notices, *table_notices(dataset, holdout), *check_leakage(dataset), *window_hint(dataset)]
    return Examples(dataset, layout, holdout, independent, n_rows, notices)


def train(examples: Examples, settings: FitSettings) -> TableFit:
    label = examples.layout.label
    if settings.balanced and not examples.dataset.classes:
        wording = "{--balanced} weighs classes, and {label!r} is taken as a quantity; see {--task}"
        raise InputError(Notice("nothing-to-balance", wording, {"label": label}))
    fitted = fit_table(examples.dataset, examples.holdout, settings)
    if settings.budget is not None and fitted.bytes is not None and fitted.bytes > settings.budget:
        wording = "no model of this table" + (" with {--vectors} {size}" if settings.size else "")
        wording += " fits in {budget:,} bytes; the smallest budget that does is {--bytes} {least}"
        facts = {"size": settings.size or 0, "budget": settings.budget, "least": fitted.bytes}
        raise InputError(Notice("over-budget", wording, facts))
    return fitted


@dataclass(frozen=True)
class FoldPlan:
    """The folds of the estimate, and those of the second one that takes the rows as independent."""

    cautious: list[Fold]
    independent: list[Fold]

    @classmethod
    def of(cls, examples: Examples, count: int | None, seed: int) -> "FoldPlan":
        dataset = examples.dataset
        independent = plan_folds(dataset, examples.independent, count, seed) if examples.independent else []
        return cls(plan_folds(dataset, examples.holdout, count, seed), independent)

    def __len__(self) -> int:
        return len(self.cautious) + len(self.independent)


def with_estimate(report: "FitReport", folds: FoldPlan, advance: Callable[[], None]) -> "FitReport":
    """Cross-validate. Raises InputError where the scores show that a guessed label is probably the wrong one."""
    examples, settings = report.examples, report.settings
    dataset, holdout = examples.dataset, examples.holdout
    cautious = validate(dataset, holdout, settings, folds.cautious, advance) if folds.cautious else None
    independent = None
    if examples.independent and folds.independent:
        independent = validate(dataset, examples.independent, settings, folds.independent, advance)
    judged = independent if independent and independent.beats_guessing else cautious
    notices = _judge_scores(examples, judged) if judged else []
    return replace(report, validation=cautious, if_independent=independent, notices=tuple(notices))


def _judge_scores(examples: Examples, validation: Validation) -> list[Notice]:
    advice = window_advice(examples.dataset, examples.holdout, validation)
    try:
        return [*check_learnt(examples.dataset, examples.holdout, validation), *advice]
    except InputError as error:
        wording = ". Or else ".join(notice.wording for notice in (error.notice, *advice))
        raise InputError(replace(error.notice, wording=wording)) from None


@dataclass(frozen=True)
class FitReport:
    """All that `fit` found. The printed lines and the JSON are both made from it."""

    examples: Examples
    settings: FitSettings
    fitted: TableFit
    validation: Validation | None = None
    if_independent: Validation | None = None  # where the file does not show whether it is a log
    notices: tuple[Notice, ...] = ()  # about the scores

    @property
    def seconds_a_row(self) -> float | None:
        step = self.examples.dataset.stated.step
        return step.seconds if step else None

    @property
    def within_recordings(self) -> bool:
        """Whether the held-out scores say nothing of a new recording."""
        return bool(recorded_once(self.examples.dataset, self.examples.holdout))

    @property
    def tuning_metric(self) -> Metric:
        """What the scores of the size curve measure."""
        return METRICS["balanced_accuracy" if self.settings.balanced else leading_metric(self.examples.dataset)]

    def model(self) -> TableModel:
        """Return the fitted model, with all that its file holds."""
        layout = self.examples.layout
        return replace(
            self.fitted.model,
            label=layout.label,
            label_missing=self.examples.dataset.missing.get(layout.label),
            file_columns=list(layout.names),
            file_has_names=layout.named,
            group=layout.group,
            error_percentiles=self.validation.error_percentiles if self.validation else [],
        )

    def as_json(self) -> dict[str, Any]:
        examples, dataset, model = self.examples, self.examples.dataset, self.fitted.model
        document: dict[str, Any] = {
            "rows": examples.n_rows,
            "label": examples.layout.label,
            "task": "classify" if dataset.classes else "regress",
            "inputs": dataset.input_names,
            "classes": examples.class_counts,
            **notices_as_json([*examples.notices, *self.notices]),
            "metric": leading_metric(dataset),
            "estimate": None,
            "interval": None,
            "scheme": examples.holdout.scheme,
            "group": dataset.group,
            "held_out": examples.holdout.description,
            "vectors": model.n_vectors,
            "unused": model.unused,
            "size_curve": [_tried_as_json(tried) for tried in self.fitted.tried],
            "balanced": self.settings.balanced,
        }
        if model.windowing:
            document |= {"window": asdict(model.windowing.window), "windows": len(dataset.labels)}
            document |= {"families": model.windowing.families, "family_scores": self.fitted.family_scores}
            document["step"] = dataset.stated.step.model_dump() if dataset.stated.step else None
        if self.settings.budget is not None:
            document |= {"budget": self.settings.budget, "bytes": self.fitted.bytes}
        if self.validation:
            scores = _validation_as_json(self.validation)
            document |= {"within_recordings": scores} if self.within_recordings else scores
            if self.validation.stream:
                document["stream_estimate"] = self.validation.stream.as_json(self.seconds_a_row)
        if self.if_independent:
            score = self.if_independent.score
            document |= {"estimate_if_independent": score.estimate, "interval_if_independent": score.interval}
        return document


def _tried_as_json(tried: Tried) -> dict[str, Any]:
    return {key: value for key, value in asdict(tried).items() if value is not None and key != "margin"}


def _validation_as_json(validation: Validation) -> dict[str, Any]:
    values = {name: score.estimate for name, score in validation.scores.items()}
    document = {"folds": validation.folds, **asdict(validation.score), **values}
    document["metrics"] = {name: asdict(score) for name, score in validation.scores.items()}
    if validation.confusion:
        document |= {"mean_over_classes": values["balanced_accuracy"], **asdict(validation.confusion)}
        document["thresholds"] = [asdict(point) for point in validation.thresholds]
    if validation.doubtful_labels:
        document["doubtful_labels"] = asdict(validation.doubtful_labels)
    return document | {"guessing": validation.guessing, "importance": validation.importance}


def notices_as_json(notices: list[Notice]) -> dict[str, list[str]]:
    return {
        "notes": [notice.sentence() for notice in notices if not notice.warning],
        "warnings": [notice.sentence() for notice in notices if notice.warning],
    }
