"""Dips in a tuned curve at the size where tuning changes its parameters, which a caption must explain.

Sizes are tuned in bands, such as 17 to 32 and 33 to 64. Each band's values are chosen for its middle, and may suit its
first sizes less than the last band's did.
"""

from collections.abc import Mapping

import pandas as pd

from ...storage.results import Results
from ..wording import decimals_for, first_metric, listed, mean_column, title_of

VISIBLE_DIP = 0.003  # as a share of the score


def dips_in_words(results: Results, settings: Mapping[str, str]) -> list[str]:
    """Name each tuned method's largest such dip, if it has one that can be seen."""
    dips = []
    for label in (label for label, setting in settings.items() if setting == "tuned"):
        scores = _tuned_rows(results, "summary", label).set_index("n_sv")[mean_column(results)]
        falls = -first_metric(results).sign * scores.diff()
        falls = falls[falls.index.isin(_sizes_with_new_values(results, label)) & (falls > VISIBLE_DIP * scores.abs())]
        if len(falls):
            amount = f"{falls.max():.{decimals_for(scores)}f}"
            dips.append(f"{title_of(results, label)} dips by {amount} at size {falls.idxmax():.0f}")
    cause = "Sizes are tuned in bands, and there a new band begins, with other values of the parameters."
    return [f"{listed(dips)}.", cause] if dips else []


def _tuned_rows(results: Results, table: str, label: str) -> pd.DataFrame:
    rows = results.table(table)
    return rows[(rows["method"] == label) & (rows["setting"] == "tuned")].dropna(subset="n_sv")


def _sizes_with_new_values(results: Results, label: str) -> pd.Series:
    """Return the sizes at which some realisation has other values than at the size before."""
    used = _tuned_rows(results, "parameters", label)
    values = used[results.run.methods[label].parameters]
    before = values.groupby(used["realization"]).shift()
    return used.loc[(before.notna() & (values != before)).any(axis=1), "n_sv"]
