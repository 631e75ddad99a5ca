"""All that `fit` has to say, as the plain values that it prints and writes as JSON."""

from dataclasses import asdict, replace

import numpy as np

from ..core.arrays import Floats
from ..datasets.dataset import Dataset
from ..datasets.matching import Layout
from ..evaluation.cross_validation import HeldOut
from ..evaluation.estimate import Estimate
from ..evaluation.holdout import Holdout
from ..evaluation.metrics import METRICS
from .doubts import guessing_warning, table_notes, table_warnings
from .scores import Facts, class_scores, value_scores
from .training import FitSettings, Fitted, balanced


def table_facts(dataset: Dataset, layout: Layout, holdout: Holdout) -> Facts:
    counts = np.bincount(dataset.labels).tolist() if dataset.classes else []
    return {
        "rows": len(dataset.labels),
        "label": layout.label,
        "task": "classify" if dataset.classes else "regress",
        "inputs": list(dataset.features),
        "classes": dict(zip(dataset.classes, counts, strict=True)),
        "notes": [*dataset.notes, *table_notes(dataset, holdout)],
        "warnings": [*dataset.warnings, *table_warnings(dataset, holdout, layout.label)],
        "metric": "accuracy" if dataset.classes else "r2",
        "estimate": None,
        "interval": None,
        "scheme": holdout.scheme,
        "held_out": holdout.description.replace("whole groups", f"whole groups of {layout.group!r}, as asked"),
    }


def model_facts(fitted: Fitted, settings: FitSettings) -> Facts:
    tried = [{key: value for key, value in asdict(one).items() if value is not None} for one in fitted.tried]
    facts = {"vectors": fitted.model.n_vectors, "unused": fitted.model.unused, "size_curve": tried}
    return facts | {"balanced": settings.balanced}


def estimate_facts(
    dataset: Dataset, holdout: Holdout, held: HeldOut, importance: Floats, label: str
) -> tuple[Facts, list[str]]:
    """The held-out scores, and any warning that they call for."""
    outcome, groups = held.outcome, holdout.groups[held.rows]
    truth, predicted = outcome.truth, outcome.predicted[:, 0]
    metric = METRICS["accuracy" if dataset.classes else "r2"]
    estimate = Estimate.of_held_out(outcome, metric, groups)
    (low,), (high,) = estimate.interval(metric.limits)
    if dataset.classes:
        evenly = replace(outcome, weights=balanced(outcome.shares, truth))
        by_class, guess = Estimate.of_held_out(evenly, metric, groups), np.bincount(truth, outcome.shares).max()
        facts = {"mean_over_classes": by_class.mean[0], "guessing": {"accuracy": guess}}
        facts |= class_scores(truth, predicted, dataset.classes, None if dataset.weights is None else outcome.weights)
        # A model that finds a rare class is of use even if its accuracy is no higher than the largest class's share.
        beats_guessing = low > guess or by_class.interval(metric.limits)[0][0] > 1 / len(dataset.classes)
    else:
        guessed, guess = value_scores(truth, np.full(len(truth), outcome.mean(truth)), outcome.weights), 0.0
        facts, beats_guessing = value_scores(truth, predicted, outcome.weights) | {"guessing": guessed}, low > 0
    facts |= {
        "estimate": estimate.mean[0],
        "standard_error": estimate.error[0],
        "interval": [low, high],
        "importance": dict(sorted(zip(dataset.features, importance.tolist(), strict=True), key=lambda pair: -pair[1])),
    }
    return facts, [] if beats_guessing else [guessing_warning(dataset, label, estimate.mean[0], guess)]
