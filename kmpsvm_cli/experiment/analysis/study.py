"""A study's tables: every ranking of the methods over the sets, from the sets' own tables."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ...evaluation.metrics import METRICS
from ...storage.run_record import RunRecord
from ...storage.study import EITHER, LEVEL, STUDY_TABLES
from .ranks import compare_pairs, friedman, ranks_in_each_set, sets_needed

CHOSEN = 0  # in place of a swept size: the one that the training rows chose, or the only model there is
Entrant = tuple[str, str, int]  # a method, its setting and its size
Scores = dict[Entrant, tuple[float, float, float]]  # the mean, its standard error, and the mean size


@dataclass(frozen=True)
class StudyAnalysis:
    tables: dict[str, pd.DataFrame]
    notes: list[str]


def set_scores(run: RunRecord, tables: Mapping[str, pd.DataFrame]) -> Scores:
    """From one set's `summary` and `selected`. Sizes are those that the config sweeps, not a chain's totals."""
    metric = run.metrics[0]
    scores: Scores = {}
    curves: dict[tuple[str, str], list[tuple[float, float, float]]] = {}
    columns = ["method", "setting", f"mean_{metric}", "standard_error", "mean_n_used"]
    for method, setting, mean, error, used in zip(*(tables["summary"][name].tolist() for name in columns), strict=True):
        curves.setdefault((method, setting), []).append((mean, error, used))
    for (method, setting), curve in curves.items():
        sizes = run.config["methods"][method].get("sweep") or run.config.get("sweep", [])
        swept = sizes if run.methods[method].sizes else [CHOSEN]
        scores |= {(method, setting, size): point for size, point in zip(swept, curve, strict=True)}
    if run.config.get("choose_size"):
        means = tables["selected"].groupby(["method", "setting"])[[metric, "n_used"]].mean(skipna=False)
        for (method, setting), (mean, used) in zip(means.index, means.to_numpy(), strict=True):
            scores[method, setting, CHOSEN] = mean, run.selected_errors.get(method, {}).get(setting, np.nan), used
    return scores


def analyse_study(runs: Sequence[RunRecord], scores: Sequence[Scores]) -> StudyAnalysis:
    metric, names = METRICS[runs[0].metrics[0]], np.array([run.name for run in runs], dtype=object)
    rows: dict[str, list[dict[str, Any]]] = {name: [] for name in STUDY_TABLES}
    notes = []
    for setting, size, entrants in _contests(runs[0], list(scores[0])):
        figures = np.array([[own[entrant] for entrant in entrants] for own in scores], dtype=float)
        methods, scored = np.array([entrant[0] for entrant in entrants], dtype=object), np.isfinite(figures[:, :, 0])
        ranked = scored.any(axis=0)
        complete = scored[:, ranked].all(axis=1)
        if not ranked.all():
            notes.append(f"left out of the ranks, for want of any {metric.title}: {', '.join(methods[~ranked])}")
        if not complete.all():
            lacking = ", ".join(methods[ranked & ~scored.all(axis=0)])
            notes.append(f"left out of the ranks, as {lacking} gave no {metric.title}: {', '.join(names[~complete])}")
        if ranked.sum() < 2 or not complete.any():
            continue
        place = {"setting": setting, "n_sv": size or np.nan}
        for table, row in _ranking(names, methods[ranked], figures[:, ranked], complete, metric.sign):
            rows[table].append(place | row)
    tables = {name: pd.DataFrame(rows[name], columns=columns) for name, columns in STUDY_TABLES.items()}
    return StudyAnalysis(tables, list(dict.fromkeys(notes)) + _cautions(runs))


def _contests(run: RunRecord, entrants: list[Entrant]) -> Iterator[tuple[str, int, list[Entrant]]]:
    """Who is ranked with whom. A method that has no size takes part at every size, with its one model."""
    known = set(entrants)
    held = {(method, setting) for method, setting, _ in entrants}
    fields = {each: {name: each for name in run.methods if (name, each) in held} for each in ("fixed", "tuned")}
    if all(len(field) < len(run.methods) for field in fields.values()):
        fields[EITHER] = {name: fields["tuned"].get(name, "fixed") for name in run.methods}
    for name, field in fields.items():
        for size in sorted({size for method, setting, size in entrants if field.get(method) == setting}):
            if size == CHOSEN and not run.config.get("choose_size") and any(run.methods[each].sizes for each in field):
                continue
            wanted = [(method, field[method], size if run.methods[method].sizes else CHOSEN) for method in field]
            if len(present := [entrant for entrant in wanted if entrant in known]) > 1:
                yield name, size, present


def _ranking(
    sets: np.ndarray, methods: np.ndarray, figures: np.ndarray, complete: np.ndarray, sign: int
) -> Iterator[tuple[str, dict[str, Any]]]:
    """Rows of each table. `figures` is (sets, methods, 3), and only the `complete` sets are ranked."""
    merits, count = sign * figures[complete, :, 0], int(complete.sum())
    ranks = np.full(figures.shape[:2], np.nan)
    ranks[complete] = ranks_in_each_set(merits)
    for method, mean_rank in zip(methods, ranks[complete].mean(axis=0), strict=True):
        yield "ranks", {"method": method, "mean_rank": mean_rank, "sets": count}
    for pair in compare_pairs(merits):
        yield "pairwise", vars(pair) | {"method": methods[pair.first], "against": methods[pair.second]}
    statistic, p_value = friedman(ranks[complete])
    sizes = {"methods": len(methods), "sets": count, "sets_needed": sets_needed(len(methods), LEVEL)}
    yield "friedman", sizes | {"statistic": statistic, "p_value": p_value}
    for (row, column), rank in np.ndenumerate(ranks):
        values = dict(zip(("mean", "standard_error", "mean_n_used"), figures[row, column], strict=True))
        yield "scores", values | {"set": sets[row], "method": methods[column], "rank": rank}


def _cautions(runs: Sequence[RunRecord]) -> list[str]:
    first, notes = runs[0], []
    if len(first.methods) < 2:
        notes.append("there is only one method, so nothing is ranked")
    elif not first.config.get("choose_size") and any(method.sizes for method in first.methods.values()):
        notes.append("the methods are ranked at each swept size; `choose_size: true` lets each choose its own")
    if first.metrics[0] in ("rmse", "mae"):
        notes.append(
            "Wilcoxon's test weighs differences in each set's own units, so sets with large targets count for more; "
            "`metrics: [r2]` has no units"
        )
    if shared := [label for label, method in first.methods.items() if method.shared_tuning]:
        notes.append(
            f"tuned once for all the splits of a set, so partly on rows that later splits test: {', '.join(shared)}"
        )
    twins: dict[str, list[str]] = {}
    for run in runs:
        twins.setdefault(run.data.sha256, []).append(run.name)
    for same in twins.values():
        if len(same) > 1:
            notes.append(f"warning: {' and '.join(same)} hold the same rows, but the tests take them as independent")
    return notes
