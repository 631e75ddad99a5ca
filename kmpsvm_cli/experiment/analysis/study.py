"""A study's tables: every ranking of the methods over the sets, from the sets' own tables."""

import hashlib
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ...core.notice import Notice
from ...datasets.dataset import Dataset
from ...evaluation.estimate import Estimate
from ...evaluation.metrics import METRICS
from ...storage.layout import STUDY_TABLES
from ...storage.ranking import EITHER, LEVEL
from ...storage.run_record import RunRecord
from ..plan import Plan
from .ranks import compare_pairs, friedman, ranks_in_each_set, sets_needed
from .sweeps import Sweep

CHOSEN = 0  # in place of a swept size: the one that the training rows chose, or the only model there is
_USED = ("summary", "sweep", "selected", "failures")


class Entrant(NamedTuple):
    """One method in one ranking."""

    method: str
    setting: str
    size: int


class Contest(NamedTuple):
    """The methods that are ranked together, at one setting and one size."""

    setting: str
    size: int
    entrants: list[Entrant]


class Score(NamedTuple):
    """The first metric on one set, and the mean size of the models."""

    mean: float = np.nan
    standard_error: float = np.nan
    mean_n_used: float = np.nan


class ScoredSet:
    """One of a study's sets, with the results of every method on it."""

    def __init__(
        self, plan: Plan, run: RunRecord, tables: Mapping[str, pd.DataFrame], sweeps: Sequence[Sweep] = ()
    ) -> None:
        self.dataset, self.run, self.name = plan.dataset, run, run.name
        # A table with no rows may have no columns either.
        self.tables = {name: tables.get(name, pd.DataFrame()).reindex(columns=run.columns(name)) for name in _USED}
        scored = self.tables["summary"].groupby(["method", "setting"])["realizations"].max().to_dict()
        planned = {
            (entry.label, setting): len(plan.numbers(entry, setting))
            for entry in plan.entries
            for setting in entry.settings
        }
        self.planned = list(planned)  # each method, with each of its settings
        self.failed = {sweep for sweep in planned if scored.get(sweep, 0) < planned[sweep]}
        # Methods may be scored on different numbers of realisations, and are ranked on those that all have.
        self.shared_realizations = min(planned.values())
        self.is_uneven = self.shared_realizations < max(planned.values())
        shared = range(self.shared_realizations)
        self._sweeps = {(sweep.entry.label, sweep.setting): sweep.on(shared) for sweep in sweeps}

    @cached_property
    def scores(self) -> dict[Entrant, Score]:
        """The score of every entrant that did not fail, on the realisations that all methods have."""
        metric, keys = self.run.metrics[0], ["method", "setting", "n_sv"]
        errors = self.tables["summary"].fillna({"n_sv": CHOSEN}).set_index(keys)["standard_error"].to_dict()
        for label, by_setting in self.run.selected_errors.items():
            errors |= {(label, setting, CHOSEN): error for setting, error in by_setting.items()}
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
                scores[Entrant(label, setting, int(size))] = Score(mean, error, used)
        return scores

    def deficit_margins(self, entrants: Sequence[Entrant]) -> list[float]:
        """Return how far luck could put each entrant behind the best of them, by the paired comparison of the two."""
        scored = [entrant for entrant in entrants if np.isfinite(self.scores.get(entrant, Score()).mean)]
        if not (scored and self._sweeps):
            return [np.nan] * len(entrants)
        means = np.array([self.scores[entrant].mean for entrant in scored])
        best = self._estimate(scored[METRICS[self.run.metrics[0]].best(means)])
        margins = {entrant: (best - self._estimate(entrant)).margin()[0] for entrant in scored}
        return [float(f"{margins.get(entrant, np.nan):.5g}") for entrant in entrants]

    def _estimate(self, entrant: Entrant) -> Estimate:
        sweep = self._sweeps[entrant.method, entrant.setting]
        return sweep.at_chosen_size if entrant.size == CHOSEN else sweep.curve[[sweep.entry.sizes.index(entrant.size)]]


def analyse_study(sets: Sequence[ScoredSet], control: str | None) -> tuple[dict[str, pd.DataFrame], list[Notice]]:
    """Rank the methods in every contest. With a `control`, each other method is tested against that one alone."""
    first, originals = sets[0].run, _originals(sets)
    names = np.array([scored.name for scored in sets], dtype=object)
    rows: dict[str, list[dict[str, Any]]] = {name: [] for name in STUDY_TABLES if name != "failures"}
    contests, gaps = list(_contests(sets)), defaultdict(list)
    for contest in contests:
        methods = np.array([entrant.method for entrant in contest.entrants], dtype=object)
        merits, missing = _merits(sets, contest.entrants)
        is_ranked = ~missing.all(axis=0)
        is_complete = ~missing[:, is_ranked].any(axis=1)
        if not is_ranked.all():
            gaps[", ".join(methods[~is_ranked]), ""].append(contest)
        if not is_complete.all():
            gaps[", ".join(methods[is_ranked & missing.any(axis=0)]), ", ".join(names[~is_complete])].append(contest)
        is_counted = is_complete & (names == originals)
        if is_ranked.sum() < 2 or not is_counted.any():
            continue

        place = {"setting": contest.setting, "n_sv": contest.size or np.nan}
        counted_merits = merits[is_counted][:, is_ranked]
        for table, row in _tests(methods[is_ranked].tolist(), counted_merits, control):
            rows[table].append(place | row)
        ranks = np.full((len(sets), is_ranked.sum()), np.nan)
        ranks[is_counted] = ranks_in_each_set(counted_merits)
        entrants = [contest.entrants[column] for column in np.flatnonzero(is_ranked)]
        for scored, ranks_on_set in zip(sets, ranks, strict=True):
            rows["scores"] += [place | row for row in _score_rows(scored, entrants, ranks_on_set)]

    tables = {name: pd.DataFrame(of_table, columns=STUDY_TABLES[name]) for name, of_table in rows.items()}
    failures = [scored.tables["failures"].assign(set=scored.name) for scored in sets]
    tables["failures"] = pd.concat([table for table in failures if len(table)] or failures[:1])
    notices = [_gap_notice(first, *gap, where, contests) for gap, where in gaps.items()]
    return tables, [*notices, *_cautions(sets, originals)]


def _merits(sets: Sequence[ScoredSet], entrants: Sequence[Entrant]) -> tuple[np.ndarray, np.ndarray]:
    """Return the scores (sets, entrants), signed so that higher is better, and where one is missing but did not fail.

    The tests take NaN as a failure, which ranks last. Wilcoxon's test weighs differences, so an error in the target's
    units counts as a share of the target's spread.
    """
    metric = METRICS[sets[0].run.metrics[0]]
    means = np.array([[scored.scores.get(entrant, Score()).mean for entrant in entrants] for scored in sets])
    failed = np.array([[(entrant.method, entrant.setting) in scored.failed for entrant in entrants] for scored in sets])
    if metric.in_target_units:
        means /= np.array([[scored.dataset.labels.std() or 1.0] for scored in sets])
    return metric.sign * means, np.isnan(means) & ~failed


def _score_rows(scored: ScoredSet, entrants: Sequence[Entrant], ranks: np.ndarray) -> Iterator[dict[str, Any]]:
    for entrant, rank, margin in zip(entrants, ranks, scored.deficit_margins(entrants), strict=True):
        score = scored.scores.get(entrant, Score())._asdict()
        yield score | {"set": scored.name, "method": entrant.method, "rank": rank, "deficit_margin": margin}


def _gap_notice(run: RunRecord, methods: str, sets: str, where: list[Contest], contests: list[Contest]) -> Notice:
    """Say that these sets, or else the methods themselves, are left out of some rankings for want of a score."""
    sizes = sorted({contest.size for contest in where} - {CHOSEN})
    at_sizes = ""
    if sizes and {contest.size for contest in where} != {contest.size for contest in contests}:
        at_sizes = f" at size {sizes[0]}" if len(sizes) == 1 else f" at sizes {sizes[0]} to {sizes[-1]}"
    facts = {"metric": METRICS[run.metrics[0]].title, "methods": methods}
    if not sets:
        wording = f"left out of the ranks{at_sizes}, for want of any {{metric}}: {{methods}}"
        return Notice("unranked-methods", wording, facts)
    wording = f"left out of the ranks{at_sizes}, as {{methods}} gave no {{metric}}: {{sets}}"
    return Notice("unranked-sets", wording, facts | {"sets": sets})


def _contests(sets: Sequence[ScoredSet]) -> Iterator[Contest]:
    """Say who is ranked with whom. A method that has no size takes part at every size, with its one model."""
    run = sets[0].run
    # A chain has no size below its number of nodes, so the sets may differ in their sizes.
    sizes = {label: {size for scored in sets for size in scored.run.methods[label].sizes} for label in run.methods}
    for name, settings in _settings_by_contest(sets[0]).items():
        contest_sizes = {size for label in settings for size in sizes[label]}
        if run.config.choose_size or not contest_sizes:
            contest_sizes.add(CHOSEN)
        for size in sorted(contest_sizes):
            entrants = []
            for label, setting in settings.items():
                if not sizes[label]:
                    entrants.append(Entrant(label, setting, CHOSEN))
                elif size == CHOSEN or size in sizes[label]:
                    entrants.append(Entrant(label, setting, size))
            if len(entrants) > 1:
                yield Contest(name, size, entrants)


def _settings_by_contest(scored: ScoredSet) -> dict[str, dict[str, str]]:
    """Return, for each kind of contest, the setting at which each of its methods enters.

    If neither setting has all the methods, a third kind takes each at its tuned values, or else at its fixed ones.
    """
    labels = scored.run.methods
    fixed = {label: setting for label, setting in scored.planned if setting == "fixed"}
    tuned = {label: setting for label, setting in scored.planned if setting == "tuned"}
    by_contest = {"fixed": fixed, "tuned": tuned}
    if len(fixed) < len(labels) and len(tuned) < len(labels):
        by_contest[EITHER] = {label: tuned.get(label, "fixed") for label in labels}
    return by_contest


def _tests(methods: list[str], merits: np.ndarray, control: str | None) -> Iterator[tuple[str, dict[str, Any]]]:
    """Yield the rows of the ranks and the tests, each with its table's name. `merits` is (sets, methods)."""
    ranks = ranks_in_each_set(merits)
    for method, mean_rank in zip(methods, ranks.mean(axis=0), strict=True):
        yield "ranks", {"method": method, "mean_rank": mean_rank, "sets": len(merits)}
    statistic, p_value = friedman(ranks)
    reference = methods.index(control) if control in methods else None
    needed = sets_needed(len(methods), LEVEL, reference is not None)
    counts = {"methods": len(methods), "sets": len(merits), "sets_needed": needed}
    yield "friedman", counts | {"statistic": statistic, "p_value": p_value}
    # Among all pairs, none differs unless Friedman's test, where it applies, finds that some method does.
    all_are_alike = reference is None and p_value >= LEVEL
    for pair in compare_pairs(merits, LEVEL, reference):
        ahead = "" if all_are_alike or pair.ahead is None else methods[pair.ahead]
        yield "pairwise", vars(pair) | {"method": methods[pair.first], "against": methods[pair.second], "ahead": ahead}


def _originals(sets: Sequence[ScoredSet]) -> np.ndarray:
    """For each set, give the name of the first that holds the same rows."""
    firsts: dict[str, str] = {}
    return np.array([firsts.setdefault(_contents(scored.dataset), scored.name) for scored in sets], dtype=object)


def _contents(dataset: Dataset) -> str:
    """Return a hash that does not depend on the order of rows and columns, or on the names of columns and classes."""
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
    for scored, original in zip(sets, originals, strict=True):
        name, failures = scored.name, scored.tables["failures"]
        if name != original:
            wording = "{original} and {set} hold the same rows, so only {original} counts in the ranks and tests"
            yield Notice("copied-set", wording, {"original": original, "set": name})
        for label in sorted({label for label, _ in scored.failed}):
            errors = failures.loc[failures["method"] == label, "error"]
            wording = "{method} failed on {set}, and is ranked last there; see failures.csv. {error}"
            facts = {"method": label, "set": name, "error": errors.iloc[0][:300]}
            yield Notice("failed-on-set", wording, facts, warning=True)
    if uneven := [scored.name for scored in sets if scored.is_uneven]:
        wording = "some methods are scored on fewer realisations, so all are ranked on those alone, in {sets}"
        yield Notice("shared-realizations", wording, {"sets": uneven})
