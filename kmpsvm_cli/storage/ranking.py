"""The rankings of a study's methods, taken from its tables, as the console and the report both give them.

Our test of a pair is Wilcoxon's, with Holm's correction. Nemenyi's test, which Demšar (2006) made the custom, needs
only the mean ranks, and so is worked out here.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from math import inf, sqrt

import numpy as np
import pandas as pd
from scipy.stats import studentized_range

from ..evaluation.metrics import METRICS

LEVEL = 0.05  # of the tests
MOST_SIZES = 12  # that are shown
MOST_NAMED = 3  # methods in one cell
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

    @property
    def size_name(self) -> str:
        return "chosen" if self.is_of_chosen_sizes else f"{self.size:.0f}"

    def beaten_by(self, method: str) -> list[str]:
        """Return the methods that Wilcoxon's test puts behind this one, in the order of their ranks."""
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

    @cached_property
    def mean_ranks(self) -> dict[str, float]:
        """Each method's mean rank, the best first."""
        return dict(zip(self.ranks["method"], self.ranks["mean_rank"], strict=True))

    @property
    def leaders(self) -> list[str]:
        """The methods with the best mean rank. There are several only if they tie."""
        return [method for method, rank in self.mean_ranks.items() if rank == min(self.mean_ranks.values())]

    @property
    def critical_difference(self) -> float:
        return critical_difference(len(self.ranks), int(self.friedman["sets"]))

    @property
    def has_nemenyi_test(self) -> bool:
        """Nemenyi's test follows Friedman's, which needs three methods and two sets."""
        return bool(pd.notna(self.friedman["p_value"]))

    def beaten_under_nemenyi(self, method: str) -> list[str]:
        """Return those whose mean rank is worse by over the critical difference, if Friedman's test finds any."""
        if not self.friedman["p_value"] < LEVEL:
            return []
        limit = self.mean_ranks[method] + self.critical_difference
        return [other for other, rank in self.mean_ranks.items() if rank > limit]

    @cached_property
    def apart_by_nemenyi(self) -> set[frozenset[str]]:
        return {frozenset((method, other)) for method in self.mean_ranks for other in self.beaten_under_nemenyi(method)}

    @property
    def conclusion(self) -> str:
        """What each test shows, in whole sentences."""
        test, sentences = self.friedman, []
        if self.has_nemenyi_test:
            finding = "that the methods differ" if test["p_value"] < LEVEL else "no difference among the methods"
            sentences.append(f"Friedman's test finds {finding} (p = {test['p_value']:.2g}).")
        if not self.has_enough_sets:
            sentences.append(
                f"Wilcoxon's test has too few sets to decide any pair: {test['methods']:.0f} methods need at least "
                f"{test['sets_needed']:.0f}, and this ranking has {test['sets']:.0f}."
            )
        elif self.apart or not test["p_value"] >= LEVEL:
            sentences.append(
                f"Pairs that Wilcoxon's test tells apart at the {LEVEL:.0%} level, with Holm's correction: "
                f"{len(self.apart)} of {len(self.pairwise)}."
            )
        if test["p_value"] < LEVEL:
            sentences.append(
                f"Pairs that Nemenyi's test tells apart, by a critical difference of {self.critical_difference:.2f}: "
                f"{len(self.apart_by_nemenyi)} of {len(self.ranks) * (len(self.ranks) - 1) // 2}."
            )
        return " ".join(sentences)

    @cached_property
    def apart(self) -> set[frozenset[str]]:
        differing = self.pairwise[self.pairwise["ahead"] != ""]
        return set(map(frozenset, zip(differing["method"], differing["against"], strict=True)))


def critical_difference(n_methods: int, n_sets: int) -> float:
    """Return the least difference in mean ranks that Nemenyi's test accepts: q sqrt(k (k + 1) / (6 N))."""
    return _studentized_quantile(n_methods) / sqrt(2) * sqrt(n_methods * (n_methods + 1) / (6 * n_sets))


@cache
def _studentized_quantile(n_methods: int) -> float:
    return float(studentized_range.ppf(1 - LEVEL, n_methods, inf))


def main_ranking(tables: Mapping[str, pd.DataFrame]) -> Ranking | None:
    """Return the ranking of most methods. Chosen sizes come before the largest swept, and tuned before fixed.

    No score has a say in this choice.
    """
    tests = tables["friedman"]
    if tests.empty:
        return None
    preference = tests.assign(n_sv=tests["n_sv"].fillna(inf), tuned=tests["setting"] != "fixed")
    return _ranking(tables, tests.loc[preference.sort_values(["methods", "n_sv", "tuned"]).index[-1]])


def rankings_by_size(tables: Mapping[str, pd.DataFrame]) -> list[Ranking]:
    """Return the rankings at the main one's setting, from the smallest size up, and then that of the chosen sizes.

    Of many swept sizes only some are taken, more of them small, and the scores have no say in which.
    """
    if not (main := main_ranking(tables)):
        return []
    tests = tables["friedman"][tables["friedman"]["setting"] == main.setting].sort_values("n_sv")
    swept, chosen = tests[tests["n_sv"].notna()], tests[tests["n_sv"].isna()]
    if len(swept) > MOST_SIZES:
        swept = swept.iloc[np.unique(np.geomspace(1, len(swept), MOST_SIZES).round().astype(int)) - 1]
    return [_ranking(tables, test) for shown in (swept, chosen) for _, test in shown.iterrows()]


def _ranking(tables: Mapping[str, pd.DataFrame], test: pd.Series) -> Ranking:
    """Gather the rows that belong with one row of friedman.csv."""

    def rows(name: str) -> pd.DataFrame:
        table = tables[name]
        same_size = table["n_sv"].isna() if pd.isna(test["n_sv"]) else table["n_sv"] == test["n_sv"]
        return table[same_size & (table["setting"] == test["setting"])]

    ranks = rows("ranks").sort_values("mean_rank", kind="stable")
    return Ranking(test["setting"], test["n_sv"], ranks, rows("pairwise"), rows("scores"), test)


def leaders_table(
    rankings: Sequence[Ranking], titles: Mapping[str, str], sized: Collection[str]
) -> tuple[list[str], list[list[str]]]:
    """Return the header and the rows of the table that says who is ahead at each size.

    Where the leader has no size, as a full SVM has none, the best of the `sized` methods is named beside it.
    """
    rows = []
    for ranking in rankings:
        leader = ranking.leaders[0]
        best = f"{' = '.join(titles[method] for method in ranking.leaders)} ({ranking.mean_ranks[leader]:.2f})"
        best_sized = next((method for method in ranking.mean_ranks if method in sized), leader)
        if best_sized not in ranking.leaders:
            best += f"; with a size, {titles[best_sized]} ({ranking.mean_ranks[best_sized]:.2f})"
        by_wilcoxon = _those_behind(ranking, ranking.beaten_by(leader), titles)
        by_nemenyi = _those_behind(ranking, ranking.beaten_under_nemenyi(leader), titles)
        rows.append(
            [
                ranking.size_name,
                f"{ranking.friedman['sets']:.0f}",
                best,
                f"{ranking.friedman['p_value']:.2g}" if ranking.has_nemenyi_test else "",
                by_wilcoxon if ranking.has_enough_sets else "too few sets",
                by_nemenyi if ranking.has_nemenyi_test else "",
            ]
        )
    return ["size", "sets", "best mean rank", "Friedman's p", "ahead of, by Wilcoxon", "by Nemenyi"], rows


def _those_behind(ranking: Ranking, behind: Sequence[str], titles: Mapping[str, str]) -> str:
    if len(behind) == len(ranking.ranks) - 1 > 1:
        return "all the others"
    if len(behind) > MOST_NAMED:
        return f"{len(behind)} of {len(ranking.ranks) - 1} others"
    return ", ".join(titles[method] for method in behind) or "none"
