"""Warnings that the label was a guess, and that another reading of the file is likely too."""

from collections import Counter

import numpy as np
import pandas as pd

from ..options import ReadOptions
from ..table import Table, as_text, folded
from .classes import MAX_CLASSES
from .labels import (
    LIKELY_NAMES,
    MOST_GUESSED_CLASSES,
    Choice,
    Label,
    candidates,
    class_count,
    distinct_labels,
    has_fractions,
    holds_text,
)
from .numbers import holds_numbers, is_number

MOST_COMPARED = 60  # columns
SAMPLE_ROWS = 1000
_STATE_NAMES = {"status", "state", "condition", "category", "activity", "gesture", "fault", "failure"}


def label_warnings(table: Table, label: Label, options: ReadOptions) -> list[str]:
    warnings = []
    if options.task is None and label.name not in table.categorical:
        warnings += _task_warnings(table, label)
    if label.choice in (Choice.ASKED, Choice.FORMAT):
        return warnings
    names = [name for name in candidates(table, options) if name == label.name or name not in table.set_aside]
    if label.choice == Choice.FIRST:
        if options.task is None and holds_numbers(table.columns[names[-1]]):
            warnings.append(
                f"the label is taken to be the first column, {label.name!r}, but the last, {names[-1]!r}, may be a "
                f"quantity to predict; choose that with --task regress, or confirm with --target {label.name!r}"
            )
    elif options.task != "regress" and (rival := _rival(table, label, names)):
        warnings.append(
            f"the label is taken to be {label.name!r}, but {rival!r} could be the label too; "
            f"say which with --target {rival!r} or --target {label.name!r}"
        )
    return warnings


def _task_warnings(table: Table, label: Label) -> list[str]:
    if holds_text(table, label.name):
        return []
    values = distinct_labels(table, label.name, MAX_CLASSES)
    if values is None or not all(map(is_number, values)):
        return []
    rarest = min(Counter(as_text(table.columns[label.name])).values(), default=0)
    fractional = has_fractions(table, values)
    if label.is_quantity:
        if fractional or rarest < 5:
            return []
        return [
            f"{label.name!r} is taken as a quantity, but its {len(values)} values may be classes; "
            f"choose that with --target {label.name!r} --task classify"
        ]
    many_and_uneven = len(values) > MOST_GUESSED_CLASSES // 2 and rarest < 3
    if (fractional and len(values) > 2) or many_and_uneven:
        return [
            f"{label.name!r} is taken as {len(values)} classes, but may be a quantity; "
            "choose with --task regress or --task classify"
        ]
    return []


def _rival(table: Table, label: Label, names: list[str]) -> str | None:
    others = [name for name in names if name != label.name]
    if not others:
        return None
    if label.is_quantity:
        return _classes_beside_a_quantity(table, label, others)
    if label.choice == Choice.LAST:
        return others[0] if class_count(table, others[0]) and _first_is_a_rival(table, names) else None

    if likely := [name for name in others if folded(name) in LIKELY_NAMES - {"y"} and class_count(table, name)]:
        return likely[0]
    last = names[-1]
    if last == label.name or not (count := class_count(table, last)):
        return None
    between = others[:-1][-MOST_COMPARED:]
    if folded(last) in LIKELY_NAMES or not any(class_count(table, name) for name in between):
        return last
    # A column named `class` may be a class of ticket or of vehicle, as `label` and `target` hardly are.
    may_be_a_feature = folded(label.name) == "class"
    return last if may_be_a_feature and count == 2 and not _has_a_twin(table, last, between) else None


def _classes_beside_a_quantity(table: Table, label: Label, others: list[str]) -> str | None:
    """As in a table of an ID, a diagnosis and measurements."""
    if label.choice != Choice.LAST:
        return None
    with_classes = [name for name in others[:MOST_COMPARED] if class_count(table, name)]
    if len(with_classes) != 1:
        return None
    follows_an_id = with_classes[0] in others[1:2] and distinct_labels(table, others[0], len(table) // 2) is None
    is_whole_or_text = holds_text(table, others[0]) or not has_fractions(
        table, set(as_text(table.columns[others[0]][:20]))
    )
    stands_out = (follows_an_id and is_whole_or_text) or not table.named or folded(with_classes[0]) in _STATE_NAMES
    return with_classes[0] if stands_out else None


def _first_is_a_rival(table: Table, names: list[str]) -> bool:
    """Both ends hold classes. A label tends to have values of its own, and to be what the other columns tell of."""
    first, last = names[0], names[-1]
    between = names[1:-1][:: len(names) // MOST_COMPARED + 1]
    first_has_twin, last_has_twin = _has_a_twin(table, first, between), _has_a_twin(table, last, between)
    if first_has_twin and not last_has_twin:
        return False
    text_first, text_last = holds_text(table, first), holds_text(table, last)
    if text_last and not text_first:
        return False
    if last_has_twin and not first_has_twin and not table.named:
        return True
    rows = np.random.default_rng(0).permutation(len(table))[:SAMPLE_ROWS]
    sample = table.only(rows)
    levels = [_levels(sample, name) for name in between]
    lead = _explained(_levels(sample, first), levels) - _explained(_levels(sample, last), levels)
    looks_the_part = (text_first and not text_last) or (text_first and last_has_twin and not first_has_twin)
    if looks_the_part:
        return lead > -0.05
    return lead > (0.15 if table.named or text_last else 0.0)


def _has_a_twin(table: Table, name: str, others: list[str]) -> bool:
    """Whether another column has just the same values, as the answers to a questionnaire do."""
    values = distinct_labels(table, name, MAX_CLASSES)
    return any(distinct_labels(table, other, MAX_CLASSES) == values for other in others)


def _levels(table: Table, name: str) -> np.ndarray:
    """A code for each cell: its value if the column has few, or else its quarter of the column."""
    column = table.columns[name]
    codes, values = pd.factorize(column, use_na_sentinel=False)
    if class_count(table, name) or len(values) <= 4:
        return codes
    if not holds_numbers(column):
        return np.zeros(len(column), dtype=int)
    numbers = pd.to_numeric(pd.Series(column).astype(str).str.replace(",", "."), errors="coerce")
    return pd.factorize(np.ceil(4 * numbers.rank(pct=True)), use_na_sentinel=False)[0]


def _explained(target: np.ndarray, others: list[np.ndarray]) -> float:
    """From 0 to 1: the mean of the three largest squared Cramér's V with `target`, less what chance gives."""
    scores = [0.0]
    for other in others:
        counts = np.zeros((target.max() + 1, other.max() + 1))
        np.add.at(counts, (target, other), 1)
        if min(counts.shape) > 1:
            dependence = np.sum(counts**2 / np.outer(counts.sum(axis=1), counts.sum(axis=0))) - 1
            by_chance = (counts.shape[0] - 1) * (counts.shape[1] - 1) / len(target)
            scores.append((dependence - by_chance) / (min(counts.shape) - 1))
    return float(np.mean(sorted(scores)[-3:]))
