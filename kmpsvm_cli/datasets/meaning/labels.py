"""Which column is the label."""

from collections.abc import Collection

import pandas as pd

from ..errors import DataError, listed
from ..table import GAPS, Table, as_text, folded
from .classes import class_key
from .numbers import is_number, parse_number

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
        first_is_likelier = text_first if text_first != text_last else first < last and not table.named
        in_doubt = first > 0 and last > 2 and first_is_likelier
        if last and not in_doubt:
            return names[-1], "as the last column"
        # Where columns have names, a first column of text is as likely to be a feature beside a numeric target.
        if first and not last and (not table.named or not any(_class_count(table, name) for name in names[1:])):
            return names[0], "as the first column, since the last holds no classes"
    raise DataError(f"it is unclear which column is the label; name one of {listed(found or names)} with --target")


def _class_count(table: Table, name: str) -> int:
    """The number of values, or zero if they do not look like classes."""
    values = {class_key(text) for text in pd.unique(as_text(table.columns[name]))} - GAPS
    if not 2 <= len(values) <= min(30, max(2, len(table) // 2)):
        return 0
    fractional = any((parse_number(text, table.decimal or ".") or 0) % 1 > 0 for text in values)
    return 0 if fractional else len(values)
