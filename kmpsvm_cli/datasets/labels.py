"""Which column is the label, and what its classes are."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Sequence

import numpy as np
import pandas as pd

from .errors import DataError
from .numbers import is_number, parse_number
from .table import GAPS, Table, as_text, folded, listed

MAX_CLASSES = 100
LABEL_NAMES = {"class", "classes", "label", "labels", "target", "class label", "class_label"}
# These often name the label, but may name a feature.
_LIKELY_NAMES = {"y", "outcome", "diagnosis", "species", "survived", "churn", "response", "result"}


def choose_label(table: Table, wanted: str | None, ignored: Collection[str]) -> tuple[str, str]:
    """The column's name, and how it was chosen."""
    if wanted:
        return table.require(wanted), "as asked"
    if table.target:
        return table.target, "by the file's format"
    names = [name for name in table.columns if name not in ignored]
    found = [name for name in names if folded(name) in LABEL_NAMES] or [
        name for name in names if folded(name) in _LIKELY_NAMES and _class_count(table, name)
    ]
    if len(found) == 1:
        return found[0], "by its name"
    if not found and len(names) > 1:
        first, last = _class_count(table, names[0]), _class_count(table, names[-1])
        text_first, text_last = (not is_number(as_text(table.columns[name][:1])[0]) for name in (names[0], names[-1]))
        rival = text_first > text_last or (text_first == text_last and first < last and not table.named)
        if last and not (first and last > 2 and rival):
            return names[-1], "as the last column"
        # Where columns have names, a first column of text is as likely to be a feature beside a numeric target.
        if first and not last and (not table.named or not any(_class_count(table, name) for name in names[1:])):
            return names[0], "as the first column, since the last holds no classes"
    raise DataError(f"it is unclear which column is the label; name one of {listed(found or names)} with --target")


def _class_count(table: Table, name: str) -> int:
    """The number of values, or zero if they do not look like classes."""
    values = {_label_key(text) for text in pd.unique(as_text(table.columns[name]))} - GAPS
    if not 2 <= len(values) <= min(30, max(2, len(table) // 2)):
        return 0
    fractional = any((parse_number(text, table.decimal or ".") or 0) % 1 > 0 for text in values)
    return 0 if fractional else len(values)


def _label_key(text: str) -> str:
    """Equal for spellings of one class: `Yes` and `yes`, or `1`, `+1` and `1.0`, but not `01`."""
    whole = re.fullmatch(r"\+?(-?(?:0|[1-9]\d*))(?:[.,]0{1,2}|\.0{4,}(?:[eE]\+?0+)?)?", text.replace("−", "-"))
    return whole[1] if whole else folded(text)


def merged_spellings(column: np.ndarray, key: Callable[[str], str] = folded) -> dict[str, str]:
    """For each value that has a more usual spelling, that spelling."""
    usual: dict[str, str] = {}
    spellings = {text: usual.setdefault(key(text), text) for text, _ in Counter(column).most_common()}
    return {text: spelling for text, spelling in spellings.items() if text != spelling}


def read_classes(column: np.ndarray, name: str) -> tuple[np.ndarray, tuple[str, ...], list[str]]:
    """Each row's class, the classes, and notes, from a column of text with no gaps."""
    merged = merged_spellings(column, _label_key)
    classes = sorted(set(column) - merged.keys(), key=lambda text: (_order(text), folded(text)))
    if len(classes) < 2:
        raise DataError(
            f"the label {name!r} has only one class, {listed(classes) or 'or none'}; a classifier needs two"
        )
    if len(classes) > min(MAX_CLASSES, max(2, 0.6 * len(column))):
        raise DataError(
            f"{name!r} has {len(classes):,} different values in {len(column):,} rows, so it is not a class label "
            f"(the limit is {MAX_CLASSES} classes); name another column with --target"
        )
    labels = match_classes(column, classes)
    notes = [f"the label {text!r} is taken as {spelling!r}" for text, spelling in merged.items()]
    if single := [text for text, count in zip(classes, np.bincount(labels), strict=True) if count == 1]:
        notes.append(f"classes with a single row, which are hard to learn and may be slips: {listed(single)}")
    return labels, (*classes,), notes


def _order(text: str) -> float:
    return (parse_number(text, ".") or 0.0) if is_number(text) else np.inf


def match_classes(column: np.ndarray, classes: Sequence[str]) -> np.ndarray:
    """Each label's position in `classes`, or -1."""
    positions = {_label_key(text): position for position, text in enumerate(classes)}
    codes, texts = pd.factorize(column)
    return np.array([positions.get(_label_key(text), -1) for text in texts], dtype=np.intp)[codes]
