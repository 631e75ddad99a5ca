"""A label's classes, and the spellings of a class or category."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Mapping, Sequence

import numpy as np
import pandas as pd

from ...core.notice import Notice
from ..errors import DataError, listed
from ..table import GAPS, Table, as_text, folded, mapped
from .numbers import is_number, parse_number

MAX_CLASSES = 100
_WHOLE_NUMBER = re.compile(r"\+?(-?(?:0|[1-9]\d*))(?:[.,]0{1,2}|\.0{4,}(?:[eE]\+?0+)?)?")


def spaced(text: str) -> str:
    """Equal for texts that differ only in their spaces, or in how an accent is stored."""
    return " ".join(unicodedata.normalize("NFKC", text).split())


def cased_key(text: str) -> str:
    """Equal for `1`, `+1` and `1.0`, but not `01`, and for a word with and without a closing full stop."""
    text = spaced(text).replace("−", "-")
    if text.endswith(".") and text.strip("."):
        text = text[:-1].rstrip()
    whole = _WHOLE_NUMBER.fullmatch(text)
    return whole[1] if whole else text


def class_key(text: str) -> str:
    """Equal for `Yes` and `yes` too."""
    return cased_key(text).casefold()


def merged_spellings(counts: Counter[str], key: Callable[[str], str]) -> dict[str, str]:
    """For each value that has a more usual spelling, that spelling."""
    usual: dict[str, str] = {}
    spellings = {text: usual.setdefault(key(text), text) for text, _ in counts.most_common()}
    return {text: spelling for text, spelling in spellings.items() if text != spelling}


def case_warnings(name: str, counts: Counter[str], merged: Mapping[str, str]) -> list[str]:
    """A rare spelling is a slip, but two frequent ones may be two things."""
    pairs = [
        f"{text!r} and {usual!r}"
        for text, usual in merged.items()
        if cased_key(text) != cased_key(usual) and counts[text] >= max(3, 0.15 * counts[usual])
    ]
    if not pairs:
        return []
    return [
        f"in {name!r}, {', '.join(pairs[:3])} are both frequent, and are taken as one; --keep-case tells them apart"
    ]


def most_classes(n_rows: int) -> float:
    return min(MAX_CLASSES, max(2, 0.6 * n_rows))


def read_classes(table: Table, name: str, keep_case: bool) -> tuple[np.ndarray, tuple[str, ...]]:
    """Each row's class, and the classes, from a column with no gaps."""
    codes, texts = pd.factorize(as_text(table.columns[name]))
    counts = Counter(dict(zip(texts, np.bincount(codes).tolist(), strict=True)))
    merged = {} if name in table.categorical else merged_spellings(counts, cased_key if keep_case else class_key)
    classes = [text for text in counts if text not in merged]
    if len(classes) < 2:
        raise DataError(
            f"the label {name!r} has only one class, {listed(classes) or 'or none'}; a classifier needs two"
        )
    if len(classes) > most_classes(len(table)):
        remedy = "predict its value with --task regress, or " if is_number(classes[0]) else ""
        raise DataError(
            f"{name!r} has {len(classes):,} different values in {len(table):,} rows, so it is not a class label "
            f"(the limit is {MAX_CLASSES} classes); {remedy}name another column with --target"
        )
    classes.sort(key=lambda text: (_order(text), folded(text), text))
    positions = {text: position for position, text in enumerate(classes)}
    labels = np.array([positions[merged.get(text, text)] for text in texts])[codes]
    table.notices += map(
        Notice.plain, [f"the label {text!r} is taken as {spelling!r}" for text, spelling in merged.items()]
    )
    table.notices += [Notice.plain(text, warning=True) for text in case_warnings(name, counts, merged)]
    if single := [text for text, count in zip(classes, np.bincount(labels), strict=True) if count == 1]:
        table.notices.append(
            Notice.plain(f"classes with a single row, which are hard to learn and may be slips: {listed(single)}")
        )
    return labels, (*classes,)


def _order(text: str) -> float:
    return (parse_number(text, ".") or 0.0) if is_number(text) else np.inf


def match_classes(column: np.ndarray, classes: Sequence[str]) -> np.ndarray:
    """Each label's position in `classes`, or -1. Case counts only if it tells two of the classes apart."""
    key = class_key if len(set(map(class_key, classes))) == len(classes) else cased_key
    exact = {text: position for position, text in enumerate(classes)}
    alike = {key(text): position for text, position in exact.items()}
    return mapped(column, lambda text: exact.get(text, alike.get(key(text), -1)), np.intp)


def respelled(column: np.ndarray, classes: Sequence[str]) -> tuple[np.ndarray, list[str]]:
    """A later file's labels in the spellings of `classes`, and notes. Gaps and other labels stay as they are."""
    texts = np.array([text for text in pd.unique(column) if text not in GAPS], dtype=object)
    found = zip(texts, match_classes(texts, classes), strict=True)
    changed = {text: classes[position] for text, position in found if position >= 0 and text != classes[position]}
    notes = [f"the label {text!r} is taken as {spelling!r}" for text, spelling in changed.items()]
    return mapped(column, lambda text: changed.get(text, text)), notes[:10]
