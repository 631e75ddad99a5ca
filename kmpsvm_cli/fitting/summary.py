"""All that `fit` has to say, as the plain values that it prints and writes as JSON."""

from dataclasses import asdict

import numpy as np

from ..datasets.dataset import Dataset
from ..datasets.matching import Layout
from ..solvers.groups import Grouping, Scheme
from .doubts import guessing_warning, table_notes, table_warnings
from .held_out import HeldOut
from .intervals import Estimate, r2_estimate, share_estimate
from .scores import Facts, class_scores, value_scores
from .training import FitSettings, Fitted, balanced, row_weights


def table_facts(dataset: Dataset, layout: Layout, grouping: Grouping) -> Facts:
    counts = np.bincount(dataset.labels).tolist() if dataset.classes else []
    return {
        "rows": len(dataset.labels),
        "label": layout.label,
        "task": "classify" if dataset.classes else "regress",
        "inputs": list(dataset.features),
        "classes": dict(zip(dataset.classes, counts, strict=True)),
        "notes": [*dataset.notes, *table_notes(dataset, grouping)],
        "warnings": [*dataset.warnings, *table_warnings(dataset, grouping, layout.label)],
        "metric": "accuracy" if dataset.classes else "r2",
        "estimate": None,
        "interval": None,
        "scheme": grouping.scheme.value,
        "held_out": _held_out(grouping, layout),
    }


def _held_out(grouping: Grouping, layout: Layout) -> str:
    count = 0 if grouping.groups is None else grouping.groups.max() + 1
    return {
        Scheme.ROWS: "rows at random, as they look independent",
        Scheme.COPIES: f"each of {count:,} distinct rows with its copies, as a copy would give the answer away",
        Scheme.GROUPS: f"whole groups of {layout.group!r}, as asked; there are {count:,}",
        Scheme.STRETCHES: "unbroken stretches of rows, as neighbours resemble each other",
    }[grouping.scheme]


def model_facts(fitted: Fitted, settings: FitSettings) -> Facts:
    tried = [{key: value for key, value in asdict(one).items() if value is not None} for one in fitted.tried]
    facts = {"vectors": fitted.model.n_vectors, "unused": fitted.model.unused, "size_curve": tried}
    return facts | {"balanced": settings.balanced}


def estimate_facts(dataset: Dataset, held: HeldOut, label: str) -> tuple[Facts, list[str]]:
    """The held-out scores, and any warning that they call for."""
    estimate, facts, beats_guessing = (_of_classes if dataset.classes else _of_values)(dataset, held.predicted)
    importance = zip(dataset.features, held.importance.tolist(), strict=True)
    facts |= {
        "estimate": estimate.value,
        "standard_error": estimate.standard_error,
        "interval": [estimate.low, estimate.high],
        "importance": dict(sorted(importance, key=lambda pair: -pair[1])),
    }
    if beats_guessing:
        return facts, []
    guess_score = facts["guessing"]["accuracy"] if dataset.classes else 0.0
    return facts, [guessing_warning(dataset, label, estimate.value, guess_score)]


def _of_classes(dataset: Dataset, predicted: np.ndarray) -> tuple[Estimate, Facts, bool]:
    labels, weights = dataset.labels, row_weights(dataset)
    overall = share_estimate(predicted == labels, weights, dataset.groups)
    by_class = share_estimate(predicted == labels, balanced(weights, labels), dataset.groups)
    largest = np.bincount(labels, weights).max() / weights.sum()
    facts = {"mean_over_classes": by_class.value, "guessing": {"accuracy": largest}}
    facts |= class_scores(labels, predicted, dataset.classes, dataset.weights)
    # A model that finds a rare class is of use even if its accuracy is no higher than the largest class's share.
    return overall, facts, overall.low > largest or by_class.low > 1 / len(dataset.classes)


def _of_values(dataset: Dataset, predicted: np.ndarray) -> tuple[Estimate, Facts, bool]:
    truth, weights = dataset.labels, row_weights(dataset)
    estimate = r2_estimate(truth, predicted, weights, dataset.groups)
    mean = np.full(len(truth), np.average(truth, weights=weights))
    facts = value_scores(truth, predicted, weights) | {"guessing": value_scores(truth, mean, weights)}
    return estimate, facts, estimate.low > 0
