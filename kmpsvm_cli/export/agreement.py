"""How closely an export's answers follow the model's, and the rule for stopping where they do not."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from scipy.special import bdtrc

from ..core.arrays import Floats
from ..core.errors import ModelError
from .expansion import Expansion
from .probe_rows import Given, ProbeRows, likely_rows

MOST_CHANGED = 0.01  # the share that may change, toss-ups apart
MOST_OF_A_CLASS = 0.05  # toss-ups included
TOSS_UP = 0.05  # log-odds: 51 to 49, where either label is as often right
MOST_MOVEMENT = 0.02  # of a predicted value, as a share of the values' standard deviation
SIGNIFICANCE = 0.05  # A count is over its limit if one so high is less likely than this at the limit.
FEWEST_VALUES = 10  # Fewer may have next to no spread, so their movement is not judged.
ENOUGH_ROWS = 100  # of the user's, to outweigh the made-up ones


@dataclass(frozen=True)
class Agreement:
    """How an export's answers on some rows compare with the model's."""

    change: float  # the share of labels that differ; or the values' RMS difference over their standard deviation
    within_limits: bool
    text: str
    points_lost: float = 0.0  # of accuracy, where that is known
    by_class: dict[str, tuple[int, int]] = field(default_factory=dict)  # the rows that lose a label, and that had it

    @property
    def classes_text(self) -> str:
        return ", ".join(f"{name!r} {lost:,} of {had:,}" for name, (lost, had) in self.by_class.items())


def require_agreement(
    expansion: Expansion,
    user_rows: ProbeRows[Given] | None,
    run_export: Callable[[Given], Floats],
    cause: str,
    remedy: str,
) -> Agreement:
    """Return the agreement on the user's rows, or else on made-up ones.

    An export that changes too many answers is refused.
    """
    samples = [user_rows] if user_rows else []
    user_rows_suffice = (
        user_rows is not None and len(user_rows.readings) >= ENOUGH_ROWS and not _lacks_a_class(expansion, user_rows)
    )
    if not user_rows_suffice:
        samples.append(likely_rows(expansion))
    agreements = [compare(expansion, rows, run_export(rows.readings)) for rows in samples]
    for rows, agreement in zip(samples, agreements, strict=True):
        if agreement.within_limits:
            continue
        by_class = f" (by class: {agreement.classes_text})" if agreement.by_class else ""
        if rows is not user_rows:
            remedy += f". To judge by real data instead, name a file of {ENOUGH_ROWS} or more answers after the model"
            remedy += ", with every class among them" if agreement.by_class else ""
        raise ModelError(f"{cause}, so nothing is written: {agreement.text}{by_class}; {remedy}")
    return agreements[0]


def _lacks_a_class(expansion: Expansion, rows: ProbeRows[Given]) -> bool:
    """Return whether some class has none of these rows.

    A row with no label counts for the class that the model gives it.
    """
    if expansion.source.problem.numeric:
        return False
    labels = np.array(expansion.source.classes, dtype=object)[expansion.predictions(rows.outputs)]
    if rows.truth is not None:
        labels = np.where(pd.isna(rows.truth), labels, rows.truth)
    return not set(expansion.source.classes) <= set(labels)


def compare(expansion: Expansion, rows: ProbeRows[Given], outputs: Floats) -> Agreement:
    of_model, of_export = expansion.predictions(rows.outputs), expansion.predictions(outputs)
    if expansion.source.problem.numeric:
        return _compare_values(rows, of_model, of_export)
    return _compare_labels(expansion, rows, of_model, of_export)


def _compare_values(rows: ProbeRows[Given], of_model: Floats, of_export: Floats) -> Agreement:
    difference = _rms(of_export - of_model)
    change = difference / spread(of_model)
    text = f"on {rows.name}, values move by {difference:.2g} (RMS), which is {change:.2%} of their spread"
    if rows.truth is not None and (known := ~pd.isna(rows.truth)).any():
        before, after = (_rms(values[known] - rows.truth[known]) for values in (of_model, of_export))
        text += f", and the RMSE goes from {before:.5g} to {after:.5g}"

    return Agreement(change, change <= MOST_MOVEMENT or len(of_model) < FEWEST_VALUES, text)


def _compare_labels(
    expansion: Expansion, rows: ProbeRows[Given], of_model: np.ndarray, of_export: np.ndarray
) -> Agreement:
    changed, classes, points_lost = of_model != of_export, expansion.source.classes, 0.0
    text = f"on {rows.name}, {changed.mean():.2%} of labels change ({changed.sum():,})"
    if rows.truth is not None and (known := ~pd.isna(rows.truth)).any():
        names = np.array(classes, dtype=object)
        before, after = (float(np.mean(names[labels[known]] == rows.truth[known])) for labels in (of_model, of_export))
        text += f", and the accuracy goes from {before:.4f} to {after:.4f}"
        points_lost = round(100 * (before - after), 9)

    by_class = {name: (int(changed[of_model == k].sum()), int(np.sum(of_model == k))) for k, name in enumerate(classes)}
    clear = changed & ~_toss_ups(expansion, rows.outputs, of_model, of_export)
    too_many_in_all = _chance(int(clear.sum()), len(changed), MOST_CHANGED) < SIGNIFICANCE
    class_chances = [_chance(lost, had, MOST_OF_A_CLASS) for lost, had in by_class.values()]
    too_many_of_a_class = min(class_chances) < SIGNIFICANCE / len(classes)  # Bonferroni's correction
    return Agreement(float(changed.mean()), not (too_many_in_all or too_many_of_a_class), text, points_lost, by_class)


def _toss_ups(expansion: Expansion, outputs: Floats, of_model: np.ndarray, of_export: np.ndarray) -> np.ndarray:
    """Return the rows for which the model itself finds the export's label about as likely as its own."""
    if not expansion.source.has_probabilities:
        return np.zeros(len(outputs), dtype=bool)
    scores = expansion.source.problem.scores(outputs - (expansion.alarm.cut if expansion.alarm else 0.0))
    rows = np.arange(len(scores))
    with np.errstate(invalid="ignore"):  # A threshold of 0 or 1 is an infinite cut.
        return scores[rows, of_model] - scores[rows, of_export] < TOSS_UP


def _chance(count: int, rows: int, share: float) -> float:
    """Return the binomial chance of `count` or more changes, if `share` of all rows change.

    A single change may be a tie, so it proves nothing and has the chance 1.
    """
    return float(bdtrc(count - 1, rows, share)) if count > 1 else 1.0


def spread(values: Floats) -> float:
    """Return the values' standard deviation or, if they are all alike, their size."""
    varied = np.ptp(values) > 1e-12 * np.abs(values).max()
    return float(values.std() if varied else np.abs(values).max() or 1.0)


def _rms(values: Floats) -> float:
    return float(np.sqrt(np.mean(values**2)))
