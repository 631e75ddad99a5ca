"""What both `fit` and `predict` print and write."""

import json
from collections.abc import Sequence
from typing import Any

from ..evaluation.metrics import METRICS
from ..fitting.scores import Confusion

MOST_COLUMNS = 12  # of a confusion matrix; with more classes, each names its commonest mistake instead
LONGEST_NAME = 24


def json_bytes(document: dict[str, Any]) -> bytes:
    return (json.dumps(document, indent=2) + "\n").encode()


def aligned(rows: Sequence[Sequence[str]]) -> str:
    """Return the rows as an indented table, with names on the left and numbers on the right."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    cells = ([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])] for row in rows)
    return "\n".join(("  " + "  ".join(row)).rstrip() for row in cells)


def shown(name: str) -> str:
    """Return the name in a form that fits a table's cell."""
    name = name if name.isprintable() else repr(name)
    return name if len(name) <= LONGEST_NAME else name[: LONGEST_NAME - 3] + "..."


def decimals(share: float | None) -> str:
    return "-" if share is None else f"{share:z.3f}"


def amount(value: float) -> str:
    """Return a quantity in the user's units as text, with about four digits."""
    return f"{value:,.0f}" if 1000 <= abs(value) < 1e12 else f"{value:.4g}"


def metric_text(name: str, value: float | None) -> str:
    return amount(value) if value is not None and METRICS[name].in_target_units else decimals(value)


def confusion_table(scores: Confusion) -> str:
    classes = list(scores.recall)
    narrow = len(classes) <= MOST_COLUMNS
    rows = [["", *(map(shown, classes) if narrow else ["rows", "most often taken for"]), "recall", "precision"]]
    for label, (name, counts) in enumerate(zip(classes, scores.confusion, strict=True)):
        cells = [*map(amount, counts)]
        if not narrow:
            count, other = max((count, classes[j]) for j, count in enumerate(counts) if j != label)
            cells = [amount(sum(counts)), f"{shown(other)} ({amount(count)})" if count else "-"]
        rows.append([shown(name), *cells, decimals(scores.recall[name]), decimals(scores.precision[name])])
    title = "confusion matrix (true class down, predicted class across):" if narrow else "each true class:"
    return f"{title}\n{aligned(rows)}"
