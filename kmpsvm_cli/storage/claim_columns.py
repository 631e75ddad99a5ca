"""The columns of claims.csv and trials.csv, and how those of earlier formats become today's."""

from typing import Any, Literal

import pandas as pd

from ..evaluation.claims import NOT_COUNTED, SEE_BENCHMARK, VERDICTS

_BY_SIZE = ["agrees_at", "holds_at", "fails_at"]
_CROSSOVER = ["crossover", "crossover_low", "crossover_high"]
_SUBJECTS = ["method", "against", "n_sv", "n_sv_last", "realizations"]
CLAIM_COLUMNS = [
    *["claim", "kind", "paper", "ours", "standard_error", "verdict", "verdict_on_new_data", "about"],
    *["chosen_on_test", "detail", "low", "high", "true_low", "true_high", "reason", "needs", "needed"],
    *[*_BY_SIZE, "paper_crossover", *_CROSSOVER, "our_best", *_SUBJECTS, "reading", "holds_under", "fails_under"],
    *["source", "figure", "topic", "quantity", "unit", "headline", "remark", "expected"],
]
TRIAL_COLUMNS = ["number", "cause", "change", "ours", "verdict", "low", "high", *_BY_SIZE, *_CROSSOVER, *_SUBJECTS]

_TEXT = ["claim", "kind", "about", "detail", "reason", "needs", *_BY_SIZE, "our_best", "reading", "holds_under"]
_TEXT += ["fails_under", "source", "topic", "quantity", "unit", "headline", "remark", "expected", "cause", "change"]
# What the cells of these tables' further columns may hold. A column that is not listed anywhere holds numbers.
CLAIM_CELLS: dict[str, Any] = {
    **dict.fromkeys(_TEXT, str),
    **dict.fromkeys(["verdict", "verdict_on_new_data"], Literal[*VERDICTS[::-1], SEE_BENCHMARK, NOT_COUNTED]),
}

# What format 3 measured for each kind, where that was not the metric itself. Its peaks were sizes.
_MEASURED_IN_3 = {
    "size": ("", "count"),
    "peak": ("", "count"),
    "falls": ("fall", "metric"),
    "leads": ("lead", "metric"),
    "similar": ("difference", "metric"),
    "sparser": ("saving", "count"),
    "optimum": ("shortfall", "metric"),
    "selects": ("number kept", "count"),
    "adjusts": ("correlation", "correlation"),
}


def claim_table_from_3(name: str, table: pd.DataFrame) -> pd.DataFrame:
    """Return the text cells of a table of format 3 with the columns of format 4. Other tables pass unchanged.

    `about` stays empty, which marks a verdict as given by an earlier release's rules.
    """
    if name == "trials":
        return table.assign(**dict.fromkeys(["low", "high", *_BY_SIZE, *_CROSSOVER, *_SUBJECTS], ""))
    if name != "claims":
        return table
    measured = [_MEASURED_IN_3.get(kind, ("", "metric")) for kind in table["kind"]]
    # A table that the folder lacks is empty, and already has today's columns.
    averages = table.get("on_average", [""] * len(table))
    details = [
        f"{detail}; on average: {average}" if average else detail
        for detail, average in zip(table["detail"], averages, strict=True)
    ]
    unknown = ["about", "needs", "needed", "paper_crossover", *_CROSSOVER, "our_best", "headline", "expected"]
    return table.assign(
        **dict.fromkeys(unknown, ""),
        verdict_on_new_data=table["verdict"],
        quantity=[quantity for quantity, _ in measured],
        unit=[unit for _, unit in measured],
        detail=details,
    )
