"""A label's classes, and the spellings of each."""

import re
from collections import Counter
from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd

from ..errors import DataError, listed
from ..table import folded
from .numbers import is_number, parse_number

MAX_CLASSES = 100


def class_key(text: str) -> str:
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
    merged = merged_spellings(column, class_key)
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
    positions = {class_key(text): position for position, text in enumerate(classes)}
    codes, texts = pd.factorize(column)
    return np.array([positions.get(class_key(text), -1) for text in texts], dtype=np.intp)[codes]
