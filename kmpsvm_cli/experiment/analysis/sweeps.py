"""A sweep: one method at one setting, over its realisations and sizes."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import groupby, product
from typing import Literal, cast

import numpy as np

from ...core.arrays import Floats
from ...evaluation.estimate import Estimate
from ...evaluation.metrics import METRICS, Outcome
from ...methods.fields import Parameters
from ..entries import MethodPlan
from ..plan import Plan
from ..row_scores import RowScores
from ..task_results import Failed, FitResult, ModelScores, Result, SizeResult, row_scores_of
from ..tasks import FitTask, SizeTask, Task

# A "main" sweep fills the tables. A "variation" has the values of the entry's `vary`, and a "tried" one has other
# values that a claim asks to see. A "claims" sweep is a main one on the further realisations of `claim_repeats`.
Role = Literal["main", "variation", "tried", "claims"]


@dataclass
class Sweep:
    """The tasks of one method at one setting, and their results once they have run."""

    plan: Plan
    entry: MethodPlan
    setting: str
    fits: list[FitTask]  # one for each realisation
    role: Role = "main"
    varied: Parameters = field(default_factory=dict)  # values that replace the setting's
    choices: list[SizeTask] = field(default_factory=list)  # one for each realisation, under `choose_size`
    task_results: Mapping[str, Result] = field(default_factory=dict)  # by the tasks' keys, once they have run

    @property
    def tasks(self) -> list[Task]:
        return [*self.fits, *self.choices]

    @property
    def numbers(self) -> list[int]:
        """The numbers of the realisations that the sweep has."""
        return [task.realization.number for task in self.fits]

    def on(self, numbers: Collection[int]) -> "Sweep":
        """Return the same sweep, cut down to the realisations with these numbers."""
        if all(number in numbers for number in self.numbers):
            return self
        fits = [task for task in self.fits if task.realization.number in numbers]
        return replace(self, fits=fits, choices=[task for task in self.choices if task.realization.number in numbers])

    def finished(self, task_results: Mapping[str, Result]) -> "Sweep":
        """Return the sweep with its tasks' results, cut down to the realisations in which no task failed."""
        failed = {task.realization.number for task in self.tasks if isinstance(task_results[task.key], Failed)}
        return replace(self, task_results=task_results).on(set(self.numbers) - failed)

    @property
    def _fit_results(self) -> list[FitResult]:
        return [cast(FitResult, self.task_results[task.key]) for task in self.fits]  # `finished` dropped the failures.

    @cached_property
    def results(self) -> list[FitResult]:
        """The result of each realisation, with any pooled metrics filled in."""
        return self._pooled(self._fit_results)

    @cached_property
    def chosen_positions(self) -> list[int]:
        """For each realisation, the position along the sweep of the size that its training rows chose."""
        if not self.choices:
            return [0] * len(self.fits)
        return [cast(SizeResult, self.task_results[task.key]).position for task in self.choices]

    @cached_property
    def chosen_results(self) -> list[FitResult]:
        """For each realisation, the result of the one model whose size its training rows chose."""
        chosen = zip(self._fit_results, self.chosen_positions, strict=True)
        return self._pooled([result.of_model(position) for result, position in chosen])

    @property
    def n_used(self) -> np.ndarray:
        """The vectors that each model uses, as (realisations, sizes)."""
        return np.array([result.n_used for result in self.results])

    def values(self, metric: str) -> Floats:
        """Return a metric's value for each model, as (realisations, sizes)."""
        return np.array([scores.values[metric] for scores in self.size_scores])

    @property
    def size_scores(self) -> list[ModelScores]:
        """Each realisation's scores at each size."""
        return [result.scores for result in self.results]

    @property
    def pair_scores(self) -> list[ModelScores]:
        """Each realisation's scores at each pair of sizes, if the sweep has those."""
        return [result.pair_scores for result in self.results if result.pair_scores]

    @property
    def has_pairs(self) -> bool:
        return len(self.pair_scores) == len(self.fits)

    @cached_property
    def curve(self) -> Estimate:
        """The first metric at each size."""
        return self._estimates(self.size_scores)

    @cached_property
    def at_chosen_size(self) -> Estimate:
        """The first metric at the size that each training set chose."""
        return self._estimates([result.scores for result in self.chosen_results]) if self.choices else self.curve

    @cached_property
    def every_model(self) -> Estimate:
        """The first metric of every model: at each size, or at each pair of sizes."""
        return self._estimates(self.pair_scores) if self.has_pairs else self.curve

    @property
    def model_sizes(self) -> np.ndarray:
        """A row for each model, with each node's size where pairs are scored, or else with its whole size."""
        if self.has_pairs and self.entry.node_sizes:
            return np.array(list(product(*self.entry.node_sizes)))
        return np.array([[size] for size in self.entry.sizes])

    def standard_errors(self, estimate: Estimate) -> Floats:
        """Return the error of each score by itself, for `curve`, `at_chosen_size` or `every_model`.

        The errors that those estimates carry are only for comparing one method with another.
        """
        metric = METRICS[self.plan.metrics[0]]
        return self.plan.resampling(self.numbers).score_error(estimate, metric).standard_error

    def _estimates(self, by_realization: Sequence[ModelScores]) -> Estimate:
        metric = self.plan.metrics[0]
        values = np.array(
            [scores.values[metric] if scores.fold_values is None else scores.fold_values for scores in by_realization]
        )
        row_scores = (scores.rows.unpack() if scores.rows else None for scores in by_realization)
        return self.plan.resampling(self.numbers).estimates(values, row_scores, counted=not self.plan.config.numeric)

    def _pooled(self, results: list[FitResult]) -> list[FitResult]:
        """Give each fold the metrics of its whole cross-validation, where a fold alone cannot have them."""
        if not self.plan.pooled_metrics:
            return results
        per_repeat = self.plan.splitter.folds or self.plan.n_realizations
        pooled = []
        for _, members in groupby(zip(self.numbers, results, strict=True), lambda member: member[0] // per_repeat):
            numbers, folds = zip(*members, strict=True)
            pooled += _pooled_folds(self.plan, numbers, folds)
        return pooled


def _pooled_folds(plan: Plan, numbers: Sequence[int], folds: Sequence[FitResult]) -> list[FitResult]:
    """Return the results of one cross-validation's folds, each with the pooled metrics of all their rows together."""
    truths = [plan.dataset.labels[plan.splits[number][1]] for number in numbers]
    outcomes = []
    for truth, fold in zip(truths, folds, strict=True):
        assert fold.predicted is not None
        outcomes.append(Outcome(truth, fold.predicted, fold.class_scores))
    outcome = Outcome.of_more_rows(outcomes)
    whole = ModelScores.of(outcome, plan.metrics).values
    pooled_values = {name: whole[name] for name in plan.pooled_metrics}
    by_fold = [replace(fold.scores, values=fold.scores.values | pooled_values) for fold in folds]

    lead = plan.metrics[0]
    if lead in plan.pooled_metrics:
        fold_ends = np.cumsum([len(truth) for truth in truths])
        row_scores = np.split(row_scores_of(outcome, lead), fold_ends[:-1])
        # The error of a comparison needs to know how much the folds differ, so their means are kept, round the whole's.
        fold_means = np.array([rows.mean(axis=0) for rows in row_scores])
        fold_values = fold_means - fold_means.mean(axis=0) + whole[lead]
        by_fold = [
            ModelScores(scores.values, RowScores.pack(rows), recentred)
            for scores, rows, recentred in zip(by_fold, row_scores, fold_values, strict=True)
        ]
    return [replace(fold, scores=scores) for fold, scores in zip(folds, by_fold, strict=True)]


def _whole_sweep(
    plan: Plan, entry: MethodPlan, setting: str, parameters: Mapping[int, list[Parameters]], role: Role
) -> Sweep:
    """Return a sweep with its tasks that choose a size, if the config asks for those."""
    fits = [plan.fit_task(entry, number, by_size) for number, by_size in parameters.items()]
    sweep = Sweep(plan, entry, setting, fits, role)
    if plan.chooses_size(entry):
        sweep.choices = [plan.size_task(entry, number, by_size) for number, by_size in parameters.items()]
    return sweep


def plan_sweeps(plan: Plan, entry: MethodPlan, tuned: Mapping[int, list[Parameters]]) -> Iterator[Sweep]:
    """Yield the fixed and the tuned sweep, those that `vary` adds to the first of them, and those that claims try.

    `tuned` holds the parameters of the realisations for which they are known.
    """

    def fits(parameters: Mapping[int, list[Parameters]], changes: Parameters) -> list[FitTask]:
        return [
            plan.fit_task(entry, number, [values | changes for values in by_size])
            for number, by_size in parameters.items()
        ]

    for setting in entry.settings:
        parameters = tuned
        if setting != "tuned":
            parameters = {number: [entry.fixed or {}] for number in plan.numbers(entry, setting)}
        yield _whole_sweep(plan, entry, setting, parameters, "main")
        if plan.repeats_for_claims(entry, setting):
            repeated = {number: [entry.fixed or {}] for number in plan.for_claims.numbers(entry, setting)}
            yield _whole_sweep(plan.for_claims, entry, setting, repeated, "claims")
        if entry.vary and setting == entry.settings[0]:
            for values in product(*entry.vary.values()):
                varied = dict(zip(entry.vary, values, strict=True))
                yield Sweep(plan, entry, setting, fits(parameters, varied), "variation", varied)
        for changes in plan.tried_values(entry, setting):
            yield Sweep(plan, entry, setting, fits(parameters, changes), "tried", changes)
