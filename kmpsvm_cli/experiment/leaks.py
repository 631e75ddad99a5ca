"""Test rows and test subjects that a method has already seen."""

import numpy as np

from ..core.equal_rows import row_patterns
from ..core.notice import Notice
from ..datasets.dataset import Dataset
from ..datasets.errors import DataError
from ..evaluation.copies import coded, copied_rows
from ..evaluation.holdout import Fold

MOST_SHARED = 0.5  # of the test rows
MOST_EXCESS = 0.1  # over the share of training rows that repeat one another, as new rows would do too


def refuse_shared_groups(dataset: Dataset, scheme: str) -> None:
    """Stop if the training and test files hold the same subjects, unless the scheme `rows` makes that the protocol.

    A model that merely recognises each subject would score perfectly, even if the labels were random.
    """
    shared = next((notice for notice in dataset.notices if notice.kind == "shared-groups"), None)
    if shared and scheme != "rows":
        wording = (
            "the training and test files both hold {groups} of {column!r}, so the scores would not be for new ones; "
            "give each to one file, or set {--scheme rows} if that is the protocol"
        )
        raise DataError(Notice("tested-on-training-groups", wording, shared.facts))


def shared_rows_notice(dataset: Dataset, splits: list[Fold], may_stop: bool) -> Notice | None:
    """Count the test rows that have a copy among the training rows.

    With `may_stop`, raise DataError if there are more than new rows would have, and they give their labels away.
    """
    X = coded(dataset.features)
    patterns = row_patterns(X)
    counts = []
    for training, test in splits:
        count = int(np.isin(patterns[test], patterns[training]).sum())
        counts.append(count)
        repeated_in_training = 1 - len(np.unique(patterns[training])) / len(training)
        is_too_many = count / len(test) > min(MOST_SHARED, repeated_in_training + MOST_EXCESS)
        both = np.concatenate([training, test])
        if may_stop and is_too_many and copied_rows(X[both], dataset.labels[both]) is not None:
            wording = (
                "{count:,} of the {rows:,} test rows are also training rows, so the scores would be too high; "
                "test on other rows, or set {--scheme rows} if that is the protocol"
            )
            raise DataError(Notice("tested-on-training-rows", wording, {"count": count, "rows": len(test)}))
    if not any(counts):
        return None
    facts = {"count": round(float(np.mean(counts)), 1), "rows": round(np.mean([len(test) for _, test in splits]))}
    wording = "{count:,g} of the {rows:,} test rows have a copy among the training rows"
    return Notice("shared-rows", wording + (", on average" if len(splits) > 1 else ""), facts)
