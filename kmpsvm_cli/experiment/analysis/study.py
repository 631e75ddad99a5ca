"""A study's tables: every ranking of the methods over the sets, from the sets' own tables."""

import hashlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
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
from .ranks import compare_pairs, friedman, ranks_in_each_set, sets_needed

CHOSEN = 0  # in place of a swept size: the one that the training rows chose, or the only model there is
_NO_SCORE = (np.nan, np.nan, np.nan)


class Entrant(NamedTuple):
    method: str
    setting: str
    size: int


@dataclass(frozen=True)
class ScoredSet:
    run: RunRecord
    tables: Mapping[str, pd.DataFrame]
    dataset: Dataset
    failed: frozenset[str] = frozenset()  # the methods of which a final fit failed

    @cached_property
    def shared_realizations(self) -> int:
        """Methods may be scored on different numbers of them, and are ranked on those that all have."""
        summary = self.tables["summary"]
        return int(min(summary.loc[~summary["method"].isin(self.failed), "realizations"], default=0))

    @cached_property
    def scores(self) -> dict[Entrant, tuple[float, float, float]]:
        """The first metric's mean and its standard error, and the mean size."""
        metric, keys = self.run.metrics[0], ["method", "setting", "n_sv"]
        summary = self.tables["summary"].fillna({"n_sv": CHOSEN}).set_index(keys)
        errors, models = summary["standard_error"].to_dict(), [self.tables["sweep"].fillna({"n_sv": CHOSEN})]
        if len(selected := self.tables.get("selected", pd.DataFrame())):
            models.append(selected[[bool(self.run.methods[label].sizes) for label in selected["method"]]])
            models[-1] = models[-1].assign(n_sv=CHOSEN)
            for label, own in self.run.selected_errors.items():
                errors |= {(label, setting, CHOSEN): error for setting, error in own.items()}
        every = pd.concat(models).query("method not in @self.failed")
        on_more = set(every.loc[every["realization"] >= self.shared_realizations, "method"])
        shared = every[every["realization"] < self.shared_realizations]
        means = shared.groupby(keys, sort=False)[[metric, "n_used"]].mean(skipna=False)
        scores = {}
        for (label, setting, size), (mean, used) in zip(means.index, means.to_numpy(), strict=True):
            error = np.nan if label in on_more else errors.get((label, setting, size), np.nan)
            scores[Entrant(label, setting, int(size))] = mean, error, used
        return scores


@dataclass(frozen=True)
class StudyAnalysis:
    tables: dict[str, pd.DataFrame]
    notes: list[Notice]


def analyse_study(sets: Sequence[ScoredSet]) -> StudyAnalysis:
    first, originals = sets[0].run, _originals(sets)
    metric, names = METRICS[first.metrics[0]], np.array([each.run.name for each in sets], dtype=object)
    rows: dict[str, list[dict[str, Any]]] = {name: [] for name in STUDY_TABLES if name != "failures"}
    notes = []
    for setting, size, entrants in _contests(first, {entrant for each in sets for entrant in each.scores}):
        methods = np.array([entrant.method for entrant in entrants], dtype=object)
        figures = np.array([[each.scores.get(entrant, _NO_SCORE) for entrant in entrants] for each in sets])
        failed = np.array([[method in each.failed for method in methods] for each in sets])
        merits = metric.sign * figures[:, :, 0]  # The tests take NaN as a failure, which ranks last.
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
        for table, row in _tests(methods[ranked].tolist(), merits[counted][:, ranked], first.config.control):
            rows[table].append(place | row)
        for (row_number, column), rank in np.ndenumerate(ranks):
            mean, error, used = figures[:, ranked][row_number, column]
            score = {"mean": mean, "standard_error": error, "mean_n_used": used, "rank": rank}
            rows["scores"].append(place | score | {"set": names[row_number], "method": methods[ranked][column]})
    tables = {name: pd.DataFrame(own, columns=STUDY_TABLES[name]) for name, own in rows.items()}
    failures = [each.tables.get("failures", pd.DataFrame()).assign(set=each.run.name) for each in sets]
    tables["failures"] = pd.concat([table for table in failures if len(table)] or failures[:1])
    distinct = {notice.sentence(): notice for notice in notes}
    return StudyAnalysis(tables, [*distinct.values(), *_cautions(sets, originals)])


def _contests(run: RunRecord, known: set[Entrant]) -> Iterator[tuple[str, int, list[Entrant]]]:
    """Who is ranked with whom. A method that has no size takes part at every size, with its one model."""
    sizes = {label: set(method.sizes) for label, method in run.methods.items()}
    for entrant in known:  # A set of many classes may lack the smallest sizes.
        sizes[entrant.method].add(entrant.size)
    held = {(entrant.method, entrant.setting) for entrant in known}
    fields = {each: {name: each for name in run.methods if (name, each) in held} for each in ("fixed", "tuned")}
    for label in [label for label in run.methods if not any(label in field for field in fields.values())]:
        setting = "fixed" if run.config.methods[label].get("fixed") else "tuned"  # It failed on every set.
        fields[setting][label] = setting
    if all(len(field) < len(run.methods) for field in fields.values()):
        fields[EITHER] = {name: fields["tuned"].get(name, "fixed") for name in run.methods}
    for name, field in fields.items():
        swept = {size for label in field if run.methods[label].sizes for size in sizes[label]} - {CHOSEN}
        for size in sorted(swept | {CHOSEN} if run.config.choose_size or not swept else swept):
            present = [label for label in field if size in {CHOSEN, *sizes[label]} or not run.methods[label].sizes]
            if len(present) > 1:
                yield (
                    name,
                    size,
                    [Entrant(each, field[each], size if run.methods[each].sizes else CHOSEN) for each in present],
                )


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
    if METRICS[first.metrics[0]].in_target_units:
        yield Notice(
            "units",
            "Wilcoxon's test weighs differences in each set's own units, so sets with large targets count for more; "
            "`metrics: [r2]` has no units",
        )
    for each, original in zip(sets, originals, strict=True):
        name = each.run.name
        if name != original:
            wording = "{original} and {set} hold the same rows, so only {original} counts in the ranks and tests"
            yield Notice("copied-set", wording, {"original": original, "set": name})
        for label in sorted(each.failed):
            wording = "{method} failed on {set}, and is ranked last there; failures.csv says why"
            yield Notice("failed-on-set", wording, {"method": label, "set": name}, warning=True)
    if uneven := [
        each.run.name for each in sets if (each.tables["summary"]["realizations"] > each.shared_realizations).any()
    ]:
        wording = "some methods are scored on fewer realisations, so all are ranked on those alone, in {sets}"
        yield Notice("shared-realizations", wording, {"sets": uneven})
