"""A study's tables: every ranking of the methods over the sets, from the sets' own tables."""

import hashlib
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ...core.notice import Notice
from ...datasets.dataset import Dataset
from ...evaluation.metrics import METRICS
from ...storage.layout import STUDY_TABLES
from ...storage.ranking import EITHER, LEVEL
from ...storage.run_record import RunRecord
from ..plan import Plan
from .ranks import compare_pairs, friedman, ranks_in_each_set, sets_needed

CHOSEN = 0  # in place of a swept size: the one that the training rows chose, or the only model there is
_USED = ("summary", "sweep", "selected", "failures")
_NO_SCORE = (np.nan, np.nan, np.nan)


class Entrant(NamedTuple):
    method: str
    setting: str
    size: int


class ScoredSet:
    def __init__(self, plan: Plan, run: RunRecord, tables: Mapping[str, pd.DataFrame]) -> None:
        self.dataset, self.run = plan.dataset, run
        # A table with no rows may have no columns either.
        self.tables = {name: tables.get(name, pd.DataFrame()).reindex(columns=run.columns(name)) for name in _USED}
        scored = self.tables["summary"].groupby(["method", "setting"])["realizations"].max().to_dict()
        planned = {(each.label, own): len(plan.numbers(each, own)) for each in plan.entries for own in each.settings}
        self.sweeps = list(planned)  # each method, with each of its settings
        self.failed = {sweep for sweep in planned if scored.get(sweep, 0) < planned[sweep]}
        # Methods may be scored on different numbers of realisations, and are ranked on those that all have.
        self.shared_realizations = min(planned.values())
        self.is_uneven = self.shared_realizations < max(planned.values())

    @cached_property
    def scores(self) -> dict[Entrant, tuple[float, float, float]]:
        """The first metric's mean and its standard error, and the mean size."""
        metric, keys = self.run.metrics[0], ["method", "setting", "n_sv"]
        errors = self.tables["summary"].fillna({"n_sv": CHOSEN}).set_index(keys)["standard_error"].to_dict()
        for label, own in self.run.selected_errors.items():
            errors |= {(label, setting, CHOSEN): error for setting, error in own.items()}
        sized = [label for label, method in self.run.methods.items() if method.sizes]
        selected = self.tables["selected"][self.tables["selected"]["method"].isin(sized)].assign(n_sv=CHOSEN)
        every = pd.concat([self.tables["sweep"].fillna({"n_sv": CHOSEN}), selected])
        is_shared = every["realization"] < self.shared_realizations
        on_more = set(zip(every["method"][~is_shared], every["setting"][~is_shared], strict=True))
        means = every[is_shared].groupby(keys, sort=False)[[metric, "n_used"]].mean(skipna=False)
        scores = {}
        for (label, setting, size), (mean, used) in zip(means.index, means.to_numpy(), strict=True):
            if (label, setting) not in self.failed:
                error = np.nan if (label, setting) in on_more else errors.get((label, setting, size), np.nan)
                scores[Entrant(label, setting, int(size))] = mean, error, used
        return scores


def analyse_study(sets: Sequence[ScoredSet], control: str | None) -> tuple[dict[str, pd.DataFrame], list[Notice]]:
    """With a `control`, each other method is tested against that one alone."""
    first, originals = sets[0].run, _originals(sets)
    metric, names = METRICS[first.metrics[0]], np.array([each.run.name for each in sets], dtype=object)
    rows: dict[str, list[dict[str, Any]]] = {name: [] for name in STUDY_TABLES if name != "failures"}
    notes = []
    # Wilcoxon's test weighs differences, so an error in the target's units counts as a share of the target's spread.
    units = np.array([(each.dataset.labels.std() or 1.0) if metric.in_target_units else 1.0 for each in sets])
    for setting, size, entrants in _contests(first, sets[0].sweeps):
        methods = np.array([entrant.method for entrant in entrants], dtype=object)
        figures = np.array([[each.scores.get(entrant, _NO_SCORE) for entrant in entrants] for each in sets])
        failed = np.array([[(own.method, own.setting) in each.failed for own in entrants] for each in sets])
        merits = metric.sign * figures[:, :, 0] / units[:, None]  # The tests take NaN as a failure, which ranks last.
        missing = np.isnan(merits) & ~failed
        ranked = ~missing.all(axis=0)
        complete = ~missing[:, ranked].any(axis=1)
        if not ranked.all():
            facts = {"metric": metric.title, "methods": ", ".join(methods[~ranked])}
            notes.append(
                Notice("unranked-methods", "left out of the ranks, for want of any {metric}: {methods}", facts)
            )
        if not complete.all():
            lacking = methods[ranked & missing.any(axis=0)]
            facts = {"metric": metric.title, "methods": ", ".join(lacking), "sets": ", ".join(names[~complete])}
            notes.append(Notice("unranked-sets", "left out of the ranks, as {methods} gave no {metric}: {sets}", facts))
        counted = complete & (names == originals)
        if ranked.sum() < 2 or not counted.any():
            continue
        place = {"setting": setting, "n_sv": size or np.nan}
        ranks = np.full(merits[:, ranked].shape, np.nan)
        ranks[counted] = ranks_in_each_set(merits[counted][:, ranked])
        for table, row in _tests(methods[ranked].tolist(), merits[counted][:, ranked], control):
            rows[table].append(place | row)
        for (row_number, column), rank in np.ndenumerate(ranks):
            mean, error, used = figures[:, ranked][row_number, column]
            score = {"mean": mean, "standard_error": error, "mean_n_used": used, "rank": rank}
            rows["scores"].append(place | score | {"set": names[row_number], "method": methods[ranked][column]})
    tables = {name: pd.DataFrame(own, columns=STUDY_TABLES[name]) for name, own in rows.items()}
    failures = [each.tables["failures"].assign(set=each.run.name) for each in sets]
    tables["failures"] = pd.concat([table for table in failures if len(table)] or failures[:1])
    distinct = {notice.sentence(): notice for notice in notes}
    return tables, [*distinct.values(), *_cautions(sets, originals)]


def _contests(run: RunRecord, sweeps: Sequence[tuple[str, str]]) -> Iterator[tuple[str, int, list[Entrant]]]:
    """Who is ranked with whom. A method that has no size takes part at every size, with its one model."""
    sizes = {label: set(method.sizes) for label, method in run.methods.items()}
    fields = {each: {label: each for label, own in sweeps if own == each} for each in ("fixed", "tuned")}
    if all(len(field) < len(run.methods) for field in fields.values()):
        fields[EITHER] = {label: fields["tuned"].get(label, "fixed") for label in run.methods}
    for name, field in fields.items():
        swept = {size for label in field for size in sizes[label]}
        for size in sorted(swept | {CHOSEN} if run.config.choose_size or not swept else swept):
            present = [label for label in field if size in {CHOSEN, *sizes[label]} or not sizes[label]]
            if len(present) > 1:
                yield name, size, [Entrant(each, field[each], size if sizes[each] else CHOSEN) for each in present]


def _tests(methods: list[str], merits: np.ndarray, control: str | None) -> Iterator[tuple[str, dict[str, Any]]]:
    """Rows of each table. `merits` is (sets, methods), where higher is better."""
    ranks = ranks_in_each_set(merits)
    for method, mean_rank in zip(methods, ranks.mean(axis=0), strict=True):
        yield "ranks", {"method": method, "mean_rank": mean_rank, "sets": len(merits)}
    statistic, p_value = friedman(ranks)
    reference = methods.index(control) if control in methods else None
    needed = sets_needed(len(methods), LEVEL, reference is not None)
    counts = {"methods": len(methods), "sets": len(merits), "sets_needed": needed}
    yield "friedman", counts | {"statistic": statistic, "p_value": p_value}
    for pair in compare_pairs(merits, LEVEL, reference):
        # Among all pairs, none differs unless Friedman's test, where it applies, finds that some method does.
        ahead = "" if pair.ahead is None or (reference is None and p_value >= LEVEL) else methods[pair.ahead]
        yield "pairwise", vars(pair) | {"method": methods[pair.first], "against": methods[pair.second], "ahead": ahead}


def _originals(sets: Sequence[ScoredSet]) -> np.ndarray:
    """For each set, the name of the first that holds the same rows."""
    firsts: dict[str, str] = {}
    return np.array([firsts.setdefault(_contents(each.dataset), each.run.name) for each in sets], dtype=object)


def _contents(dataset: Dataset) -> str:
    """A hash that the order of rows and columns does not change, nor the names of columns and classes."""
    rows = np.zeros(len(dataset.labels), np.uint64)
    columns = [column for _, column in dataset.features.items()]
    for column in columns if dataset.classes else [*columns, pd.Series(dataset.labels)]:
        is_numeric = pd.api.types.is_numeric_dtype(column)
        with np.errstate(over="ignore"):  # Single precision forgives a copy that was saved with fewer digits.
            cells = pd.util.hash_array(column.to_numpy(np.float32) + 0 if is_numeric else column.to_numpy(object))
        rows += pd.util.hash_array(cells + cells.sum())  # The sum stands for the column, wherever it is.
    classes = dataset.labels if dataset.classes else np.zeros(len(rows))
    parts = sorted(np.sort(rows[classes == label]).tobytes() for label in np.unique(classes))
    return hashlib.sha256(b"|".join(parts)).hexdigest()


def _cautions(sets: Sequence[ScoredSet], originals: np.ndarray) -> Iterator[Notice]:
    first = sets[0].run
    if len(first.methods) < 2:
        yield Notice("one-method", "there is only one method, so nothing is ranked")
    elif not first.config.choose_size and any(method.sizes for method in first.methods.values()):
        wording = "the methods are ranked at each swept size; `choose_size: true` lets each choose its own"
        yield Notice("swept-sizes", wording)
    for each, original in zip(sets, originals, strict=True):
        name, failures = each.run.name, each.tables["failures"]
        if name != original:
            wording = "{original} and {set} hold the same rows, so only {original} counts in the ranks and tests"
            yield Notice("copied-set", wording, {"original": original, "set": name})
        for label in sorted({label for label, _ in each.failed}):
            errors = failures.loc[failures["method"] == label, "error"]
            wording = "{method} failed on {set}, and is ranked last there; see failures.csv. {error}"
            facts = {"method": label, "set": name, "error": errors.iloc[0][:300]}
            yield Notice("failed-on-set", wording, facts, warning=True)
    if uneven := [each.run.name for each in sets if each.is_uneven]:
        wording = "some methods are scored on fewer realisations, so all are ranked on those alone, in {sets}"
        yield Notice("shared-realizations", wording, {"sets": uneven})
