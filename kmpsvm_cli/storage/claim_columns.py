"""The columns of claims.csv and trials.csv, and how those of earlier formats become today's."""

from typing import Any

import pandas as pd

CLAIM_COLUMNS = ["claim", "kind", "paper", "ours", "standard_error", "verdict", "chosen_on_test", "detail", "low"]
CLAIM_COLUMNS += ["high", "by_size", "tried", "remark", "on_average", "agrees_at", "holds_at", "fails_at"]
CLAIM_COLUMNS += ["reason", "source", "topic", "reading", "holds_under", "fails_under"]
CLAIM_COLUMNS += ["figure", "method", "against", "n_sv", "n_sv_last", "realizations", "true_low", "true_high"]
TRIAL_COLUMNS = ["number", "cause", "change", "ours", "verdict"]
# What the cells of these tables' further columns may hold. A column that is not listed anywhere holds numbers.
CLAIM_CELLS: dict[str, Any] = {}


def claim_table_from_3(name: str, table: pd.DataFrame) -> pd.DataFrame:
    """Return the text cells of a table of format 3 with the columns of format 4. Other tables pass unchanged."""
    return table
