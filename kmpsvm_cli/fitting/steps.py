"""The steps of `kmpsvm fit`, and the record of what they found, which is printed and written as JSON."""

from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np

from ..core.notice import InputError, Notice
from ..core.table_model import TableModel
from ..core.windowing import Windowing
from ..core.windows import Length
from ..datasets.dataset import Dataset
from ..datasets.matching import Layout
from ..datasets.windowed import windowed
from ..evaluation.holdout import Holdout, scheme_for_windows
from ..evaluation.metrics import METRICS, Metric
from .budget import fit_table
from .diagnostics import check_leakage, check_learnt, recorded_once, table_notices, window_advice
from .trainer import FitSettings, TableFit
from .validation import Validation, grouped, leading_metric


@dataclass(frozen=True)
class Examples:
    """What a model learns from: the rows of a table, or the windows of recordings."""

    dataset: Dataset
    layout: Layout
    holdout: Holdout
    windowing: Windowing | None
    n_rows: int  # that were read
    notices: list[Notice]

    @property
    def inputs(self) -> list[str]:
        return [one.name for one in self.windowing.channels] if self.windowing else list(self.dataset.features)

    @property
    def class_counts(self) -> dict[str, int]:
        classes = self.dataset.classes
        return dict(zip(classes, np.bincount(self.dataset.labels).tolist(), strict=True)) if classes else {}


def prepare(dataset: Dataset, layout: Layout, window: Length | None, scheme: str, group_named: bool) -> Examples:
    n_rows, windowing = len(dataset.labels), None
    if window:
        dataset, windowing = windowed(dataset, window)
    if scheme != "auto" and not group_named:
        dataset = dataset.without_groups()
    dataset, holdout = grouped(dataset, scheme_for_windows(scheme) if window else scheme)
    # One statistic of a window often does tell a class, such as rest, from all the others.
    leakage = [] if window else check_leakage(dataset)
    notices = [*dataset.notices, *table_notices(dataset, holdout), *leakage]
    return Examples(dataset, layout, holdout, windowing, n_rows, notices)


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


def judge_scores(examples: Examples, validation: Validation) -> list[Notice]:
    """Raises InputError where the scores show that a guessed label is probably the wrong one."""
    dataset, holdout = examples.dataset, examples.holdout
    advice = [] if examples.windowing else window_advice(dataset, validation)
    try:
        return [*check_learnt(dataset, holdout, validation), *advice]
    except InputError as error:
        wording = ". Or else ".join(notice.wording for notice in (error.notice, *advice))
        raise InputError(replace(error.notice, wording=wording)) from None


@dataclass(frozen=True)
class FitReport:
    examples: Examples
    settings: FitSettings
    fitted: TableFit
    validation: Validation | None = None
    notices: tuple[Notice, ...] = ()  # about the scores

    @property
    def within_recordings(self) -> bool:
        """Whether the held-out scores say nothing of a new recording."""
        return bool(recorded_once(self.examples.dataset, self.examples.holdout))

    @property
    def tuning_metric(self) -> Metric:
        """What the scores of the size curve measure."""
        return METRICS["balanced_accuracy" if self.settings.balanced else leading_metric(self.examples.dataset)]

    def model(self) -> TableModel:
        """With all that its file holds."""
        layout = self.examples.layout
        return replace(
            self.fitted.model,
            label=layout.label,
            label_missing=self.examples.dataset.missing.get(layout.label),
            file_columns=list(layout.names),
            file_has_names=layout.named,
            group=layout.group,
            stated=self.examples.dataset.stated,
            error_percentiles=self.validation.error_percentiles if self.validation else [],
        )

    def as_json(self) -> dict[str, Any]:
        examples, dataset, model = self.examples, self.examples.dataset, self.fitted.model
        tried = [{key: value for key, value in asdict(one).items() if value is not None} for one in self.fitted.tried]
        document = {
            "rows": examples.n_rows,
            "label": examples.layout.label,
            "task": "classify" if dataset.classes else "regress",
            "inputs": examples.inputs,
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
            "size_curve": tried,
            "balanced": self.settings.balanced,
        }
        if examples.windowing:
            document |= {"window": asdict(examples.windowing.window), "windows": len(dataset.labels)}
        if self.settings.budget is not None:
            document |= {"budget": self.settings.budget, "bytes": self.fitted.bytes}
        if self.validation:
            scores = _validation_as_json(self.validation)
            document |= {"within_recordings": scores} if self.within_recordings else scores
        return document


def _validation_as_json(validation: Validation) -> dict[str, Any]:
    values = {name: score.estimate for name, score in validation.scores.items()}
    document = {"folds": validation.folds, **asdict(validation.score), **values}
    document["metrics"] = {name: asdict(score) for name, score in validation.scores.items()}
    if validation.confusion:
        document |= {"mean_over_classes": values["balanced_accuracy"], **asdict(validation.confusion)}
        document["thresholds"] = [asdict(point) for point in validation.thresholds]
    return document | {"guessing": validation.guessing, "importance": validation.importance}


def notices_as_json(notices: list[Notice]) -> dict[str, list[str]]:
    return {
        "notes": [notice.sentence() for notice in notices if not notice.warning],
        "warnings": [notice.sentence() for notice in notices if notice.warning],
    }
