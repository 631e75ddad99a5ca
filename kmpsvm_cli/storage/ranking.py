"""One ranking of a study's methods, taken from its tables, as the console and the report both give it."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from ..evaluation.metrics import METRICS

LEVEL = 0.05  # of the tests
EITHER = "either"  # the setting of a ranking in which each method is tuned if it can be, and otherwise fixed


@dataclass(frozen=True)
class Ranking:
    """The rows of each table for one setting and one size."""

    setting: str
    size: float  # NaN for the chosen sizes
    ranks: pd.DataFrame  # the best first
    pairwise: pd.DataFrame
    scores: pd.DataFrame
    friedman: pd.Series

    @property
    def is_of_chosen_sizes(self) -> bool:
        return bool(pd.isna(self.size))

    def behind(self, method: str) -> list[str]:
        """Those that the test puts behind this method."""
        beaten = self.pairwise[self.pairwise["ahead"] == method]
        others = {*beaten["method"], *beaten["against"]} - {method}
        return [other for other in self.ranks["method"] if other in others]

    @property
    def has_enough_sets(self) -> bool:
        return bool(self.friedman["sets"] >= self.friedman["sets_needed"])

    def title(self, metric: str) -> str:
        sizes = "" if self.is_of_chosen_sizes else f", at size {self.size:.0f}"
        sets = "one set" if self.friedman["sets"] == 1 else f"{self.friedman['sets']:.0f} sets"
        setting = ", at fixed parameters" if self.setting == "fixed" else ""
        return f"mean ranks by test {METRICS[metric].title} over {sets}{sizes}{setting}"

    @property
    def conclusion(self) -> str:
        test = self.friedman
        if not self.has_enough_sets:
            return (
                f"There are too few sets to decide anything: {test['methods']:.0f} methods need at least "
                f"{test['sets_needed']:.0f}, even if one wins on every set, and this study ranks {test['sets']:.0f}."
            )
        if test["p_value"] >= LEVEL and not self.apart:
            return f"Friedman's test finds no difference among the methods (p = {test['p_value']:.2g})."
        overall = f"Friedman's test finds that the methods differ (p = {test['p_value']:.2g}). "
        return (
            f"{overall if test['p_value'] < LEVEL else ''}Pairs that Wilcoxon's test tells apart at the {LEVEL:.0%} "
            f"level, with Holm's correction: {len(self.apart)} of {len(self.pairwise)}."
        )

    @cached_property
    def apart(self) -> set[frozenset[str]]:
        differing = self.pairwise[self.pairwise["ahead"] != ""]
        return set(map(frozenset, zip(differing["method"], differing["against"], strict=True)))


def main_ranking(tables: Mapping[str, pd.DataFrame]) -> Ranking | None:
    """The one of most methods; then chosen sizes before the largest swept, and tuned before fixed. No score counts."""
    tests = tables["friedman"]
    if tests.empty:
        return None
    preference = tests.assign(n_sv=tests["n_sv"].fillna(float("inf")), tuned=tests["setting"] != "fixed")
    test = tests.loc[preference.sort_values(["methods", "n_sv", "tuned"]).index[-1]]

    def rows(name: str) -> pd.DataFrame:
        table = tables[name]
        same_size = table["n_sv"].isna() if pd.isna(test["n_sv"]) else table["n_sv"] == test["n_sv"]
        return table[same_size & (table["setting"] == test["setting"])]

    ranks = rows("ranks").sort_values("mean_rank", kind="stable")
    return Ranking(test["setting"], test["n_sv"], ranks, rows("pairwise"), rows("scores"), test)
