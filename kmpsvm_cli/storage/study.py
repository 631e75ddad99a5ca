"""The format of a study's folder: study.json, tables across the sets, and an experiment's folder for each set."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd
from pydantic import BaseModel

from ..evaluation.metrics import METRICS
from .errors import ResultsError
from .fingerprint import stored_fingerprint
from .migrations import FORMAT_VERSION
from .ownership import digest
from .results import Results
from .run_record import RUN_FILE
from .spreadsheet import unescaped

STUDY_FILE = "study.json"
LEVEL = 0.05  # of the tests
EITHER = "either"  # the setting of a ranking in which each method is tuned if it can be, and otherwise fixed
# An empty n_sv stands for the sizes that the training rows chose, and a number for that size in each node.
STUDY_TABLES = {
    "ranks": ["method", "setting", "n_sv", "mean_rank", "sets"],
    "pairwise": ["method", "against", "setting", "n_sv", "wins", "ties", "losses", "p_value", "p_holm"],
    "friedman": ["setting", "n_sv", "methods", "sets", "statistic", "p_value", "sets_needed"],
    "scores": ["set", "method", "setting", "n_sv", "mean", "standard_error", "mean_n_used", "rank"],
}
STUDY_FILES = [STUDY_FILE, *(f"{name}.csv" for name in STUDY_TABLES)]
RESERVED_NAMES = {*STUDY_FILES, RUN_FILE, "figures", "tables", "report.md", "report.html"}  # for a set, in lower case
_TEXT = {"set", "method", "against", "setting"}
_REMEDY = "run the study again"


class StudyRecord(BaseModel):
    format_version: int = FORMAT_VERSION
    name: str
    description: str
    overrides: list[str]
    notes: list[str]
    metric: str
    sets: dict[str, str]  # each one's folder, and the fingerprint of the results there that were ranked
    tables: dict[str, str] = {}  # a hash of each
    config: dict[str, Any]

    def fingerprint(self) -> str:
        return digest(self.model_dump_json().encode())[:16]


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
        """Those that are told apart from this method, and have a worse mean rank."""
        methods = self.ranks["method"].tolist()
        return [other for other in methods[methods.index(method) + 1 :] if {method, other} in self.apart]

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
        if test["p_value"] >= LEVEL:
            return f"Friedman's test finds no difference among the methods (p = {test['p_value']:.2g})."
        overall = f"Friedman's test finds that the methods differ (p = {test['p_value']:.2g}). "
        return (
            f"{overall if pd.notna(test['p_value']) else ''}Pairs that Wilcoxon's test tells apart at the {LEVEL:.0%} "
            f"level, with Holm's correction: {len(self.apart)} of {len(self.pairwise)}."
        )

    @cached_property
    def apart(self) -> set[frozenset[str]]:
        """The pairs that differ. None does unless Friedman's test, where it applies, finds that some method does."""
        if self.friedman["p_value"] >= LEVEL:
            return set()
        differing = self.pairwise[self.pairwise["p_holm"] < LEVEL]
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


@dataclass(frozen=True)
class Study:
    folder: Path
    record: StudyRecord
    sets: list[Results]

    def tables(self) -> dict[str, pd.DataFrame]:
        """Refused if they were not made from the sets' results as those are stored."""
        for results in self.sets:
            if stored_fingerprint(results) != self.record.sets[results.folder.name]:
                raise ResultsError(f"{results.folder}: these results have changed since they were ranked; {_REMEDY}")
        return {name: self.table(name) for name in STUDY_TABLES}

    def table(self, name: str) -> pd.DataFrame:
        file, columns = self.folder / f"{name}.csv", STUDY_TABLES[name]
        types = {column: str if column in _TEXT else float for column in columns}
        try:
            table = pd.read_csv(file, dtype=types, keep_default_na=False, na_values=[""])[columns]
        except (OSError, ValueError, KeyError) as error:
            raise ResultsError(f"{file}: cannot read this table ({error}); delete it and {_REMEDY}") from None
        if digest(file.read_bytes()) != self.record.tables.get(name):
            raise ResultsError(f"{file}: this table has been changed or cut short; delete it and {_REMEDY}")
        return table.assign(**{column: table[column].map(unescaped) for column in _TEXT.intersection(columns)})
