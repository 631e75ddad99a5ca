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
FREQUENT = 0.15  # of the usual spelling's rows
_WHOLE_NUMBER = re.compile(r"\+?(-?(?:0|[1-9]\d*))(?:[.,]0{1,2}|\.0{4,}(?:[eE]\+?0+)?)?")


def cased_key(text: str) -> str:
    """Equal for `1`, `+1` and `1.0`, but not `01`, and for a word with and without a closing full stop."""
    text = " ".join(unicodedata.normalize("NFKC", text).split()).replace("−", "-")
    if text.endswith(".") and text.strip("."):
        text = text[:-1].rstrip()
    whole = _WHOLE_NUMBER.fullmatch(text)
    return whole[1] if whole else text


def class_key(text: str) -> str:
    """Equal for `Yes` and `yes` too."""
    return cased_key(text).casefold()


def merged_spellings(counts: Counter[str], keep_case: bool) -> dict[str, str]:
    """For each value that is another spelling of a more usual one, that one. Only a rare change of case is a slip."""
    usual: dict[str, str] = {}
    totals: Counter[str] = Counter()
    for text, count in counts.most_common():
        totals[usual.setdefault(cased_key(text), text)] += count
    commonest: dict[str, str] = {}
    meant = {}
    for text, count in totals.most_common():
        other = commonest.setdefault(class_key(text), text)
        meant[text] = text if keep_case or count >= max(3, FREQUENT * totals[other]) else other
    return {text: spelling for text in counts if (spelling := meant[usual[cased_key(text)]]) != text}


def note_case(table: Table, name: str, values: Sequence[str]) -> None:
    counts = Counter(map(class_key, values))
    if alike := [text for text in values if counts[class_key(text)] > 1]:
        wording = "in {column!r}, these differ only in case, and are told apart: {values}"
        table.note("case", wording, column=name, values=sorted(alike, key=class_key))


def read_classes(table: Table, name: str, keep_case: bool) -> tuple[np.ndarray, tuple[str, ...]]:
    """Each row's class, and the classes, from a column with no gaps."""
    codes, texts = pd.factorize(as_text(table.columns[name]))
    counts = Counter(dict(zip(texts, np.bincount(codes).tolist(), strict=True)))
    merged = {} if name in table.categorical else merged_spellings(counts, keep_case)
    classes = [text for text in counts if text not in merged]
    if len(classes) < 2:
        wording = "the label {label!r} has only one class, {classes}; a classifier needs two"
        raise refusal("one-class", wording, label=name, classes=classes or "or none")
    if len(classes) > min(MAX_CLASSES, max(2, 0.6 * len(table))):
        wording = (
            "{label!r} has {count:,} different values in {rows:,} rows, so it is not a class label (the limit is "
            "{most} classes); "
            + ("predict its value with {--task regress}, or " if is_number(classes[0]) else "")
            + "name another column with {--target}"
        )
        raise refusal("many-classes", wording, label=name, count=len(classes), rows=len(table), most=MAX_CLASSES)
    classes.sort(key=lambda text: (_order(text), folded(text), text))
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


def _order(text: str) -> float:
    return (parse_number(text, ".") or 0.0) if is_number(text) else np.inf


def match_classes(column: np.ndarray, classes: Sequence[str]) -> np.ndarray:
    """Each label's position in `classes`, or -1. Case counts only if it tells two of the classes apart."""
    key = class_key if len(set(map(class_key, classes))) == len(classes) else cased_key
    exact = {text: position for position, text in enumerate(classes)}
    alike = {key(text): position for text, position in exact.items()}
    return mapped(column, lambda text: exact.get(text, alike.get(key(text), -1)), np.intp)


def respelled(table: Table, name: str, classes: Sequence[str]) -> np.ndarray:
    """A later file's labels in the spellings of `classes`. Gaps and other labels stay as they are."""
    column = as_text(table.columns[name])
    texts = np.array([text for text in pd.unique(column) if text not in GAPS], dtype=object)
    found = zip(texts, match_classes(texts, classes), strict=True)
    changed = {text: classes[position] for text, position in found if position >= 0 and text != classes[position]}
    _note_spellings(table, changed)
    return mapped(column, lambda text: changed.get(text, text))
