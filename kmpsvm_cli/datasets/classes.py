"""A label's classes, and the spellings of a class or category."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence

import numpy as np
import pandas as pd

from ..core.columns import GAPS, folded
from .errors import refusal
from .numbers import is_number, parse_number
from .table import Table, as_text, mapped

MAX_CLASSES = 100
MOST_NOTES = 10
FREQUENT = 0.15  # A spelling with this share of the usual one's rows is meant, and is no slip.
MOST_CLASSES_PER_ROW = 0.6  # A column with more different values than this share of its rows holds no classes.
_WHOLE_NUMBER = re.compile(r"\+?(-?(?:0|[1-9]\d*))(?:[.,]0{1,2}|\.0{4,}(?:[eE]\+?0+)?)?")


def most_classes(n_rows: int) -> float:
    """Return how many different values a label of classes can have in a table of this many rows."""
    return min(MAX_CLASSES, max(2, MOST_CLASSES_PER_ROW * n_rows))


def cased_key(text: str) -> str:
    """Return a key that all spellings of a class share, where case counts.

    `1`, `+1` and `1.0` have one key, and `01` has another. A word has the same key with a closing full stop as without.
    """
    text = " ".join(unicodedata.normalize("NFKC", text).split()).replace("−", "-")
    if text.endswith(".") and text.strip("."):
        text = text[:-1].rstrip()
    whole = _WHOLE_NUMBER.fullmatch(text)
    return whole[1] if whole else text


def class_key(text: str) -> str:
    """Return a key that all spellings of a class share, where `Yes` and `yes` are the same too."""
    return cased_key(text).casefold()


def merged_spellings(counts: Counter[str], keep_case: bool) -> dict[str, str]:
    """Map each value that is another spelling of a more usual value to that value.

    Spellings with one `cased_key` are always merged. Those that differ in case are merged only if one of them is rare.
    """
    usual_by_key: dict[str, str] = {}
    totals: Counter[str] = Counter()
    for text, count in counts.most_common():
        usual = usual_by_key.setdefault(cased_key(text), text)
        totals[usual] += count

    commonest_by_key: dict[str, str] = {}
    meant = {}
    for text, count in totals.most_common():
        commonest = commonest_by_key.setdefault(class_key(text), text)
        is_slip = not keep_case and count < max(3, FREQUENT * totals[commonest])
        meant[text] = commonest if is_slip else text

    spellings = {text: meant[usual_by_key[cased_key(text)]] for text in counts}
    return {text: spelling for text, spelling in spellings.items() if spelling != text}


def note_case(table: Table, name: str, values: Sequence[str]) -> None:
    """Note the values of a column that differ only in case, since they are kept apart."""
    counts = Counter(map(class_key, values))
    if alike := [text for text in values if counts[class_key(text)] > 1]:
        wording = "in {column!r}, these differ only in case, and are told apart: {values}"
        table.note("case", wording, column=name, values=sorted(alike, key=class_key))


def read_classes(table: Table, name: str, keep_case: bool) -> tuple[np.ndarray, tuple[str, ...]]:
    """Return the position of each row's class, and the sorted classes. The column must have no gaps."""
    codes, texts = pd.factorize(as_text(table.columns[name]))
    counts = Counter(dict(zip(texts, np.bincount(codes).tolist(), strict=True)))
    merged = {} if name in table.categorical else merged_spellings(counts, keep_case)
    classes = [text for text in counts if text not in merged]
    if len(classes) < 2:
        wording = "the label {label!r} has only one class, {classes}; a classifier needs two"
        raise refusal("one-class", wording, label=name, classes=classes or "or none")
    if len(classes) > most_classes(len(table)):
        wording = (
            "{label!r} has {count:,} different values in {rows:,} rows, so it is not a class label (the limit is "
            "{most} classes); "
            + ("predict its value with {--task regress}, or " if is_number(classes[0]) else "")
            + "name another column with {--target}"
        )
        raise refusal("many-classes", wording, label=name, count=len(classes), rows=len(table), most=MAX_CLASSES)
    classes.sort(key=lambda text: (_numeric_order(text), folded(text), text))
    positions = {text: position for position, text in enumerate(classes)}
    labels = np.array([positions[merged.get(text, text)] for text in texts])[codes]
    _note_spellings(table, merged)
    note_case(table, name, classes)
    if single := [text for text, count in zip(classes, np.bincount(labels), strict=True) if count == 1]:
        wording = "classes with a single row, which are hard to learn and may be slips: {classes}"
        table.note("single-row-classes", wording, classes=single)
    return labels, (*classes,)


def _note_spellings(table: Table, meant: dict[str, str]) -> None:
    for text in [*meant][:MOST_NOTES]:
        table.note("spelling", "the label {text!r} is taken as {meant!r}", text=text, meant=meant[text])


def _numeric_order(text: str) -> float:
    """Sort classes that are numbers by their value, and put words after them."""
    return (parse_number(text, ".") or 0.0) if is_number(text) else np.inf


def match_classes(column: np.ndarray, classes: Sequence[str]) -> np.ndarray:
    """Return each label's position in `classes`, or -1. Case counts only if it tells two classes apart."""
    case_counts = len(set(map(class_key, classes))) < len(classes)
    key = cased_key if case_counts else class_key
    exact = {text: position for position, text in enumerate(classes)}
    alike = {key(text): position for text, position in exact.items()}
    return mapped(column, lambda text: exact.get(text, alike.get(key(text), -1)), np.intp)


def respelled(table: Table, name: str, classes: Sequence[str]) -> np.ndarray:
    """Return a later file's labels in the spellings of `classes`. Gaps and unknown labels stay as they are."""
    column = as_text(table.columns[name])
    texts = np.array([text for text in pd.unique(column) if text not in GAPS], dtype=object)
    found = zip(texts, match_classes(texts, classes), strict=True)
    changed = {text: classes[position] for text, position in found if position >= 0 and text != classes[position]}
    _note_spellings(table, changed)
    return mapped(column, lambda text: changed.get(text, text))
