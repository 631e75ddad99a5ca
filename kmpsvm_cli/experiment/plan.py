"""The plan for one data set: its realisations, and the tasks that tune and fit each method on them."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product
from pathlib import Path

import numpy as np

from ..core.arrays import Indices
from ..core.notice import Notice
from ..datasets.bundled import PREPARED_SETS
from ..datasets.dataset import Dataset
from ..evaluation.holdout import Fold
from ..evaluation.metrics import METRICS
from ..evaluation.resampling import Resampling
from ..fitting.diagnostics import recorded_once_notices
from ..methods.fields import DEFAULT_AXES, Axes, Parameters
from ..methods.method import KernelOptions, kernel_keys
from ..methods.registry import METHODS
from .config.schema import Config, Grid
from .entries import Band, MethodPlan
from .entry_grid import Search
from .leaks import shared_rows_notice
from .splits import Realization, Splitter
from .tasks import FitTask, SizeTask
from .tuning import GridTask, cells_of


@dataclass(frozen=True)
class Plan:
    source: str  # as the user named it
    config: Config
    overrides: tuple[str, ...]
    folder: Path  # the config's
    dataset: Dataset
    files: tuple[Path, ...]  # that the data was read from
    splitter: Splitter
    n_realizations: int
    entries: tuple[MethodPlan, ...]

    @cached_property
    def notices(self) -> list[Notice]:
        """What the user should know before the run. Raises DataError if the test rows have been trained on."""
        dataset, notices = self.dataset, list(self.dataset.notices)
        for label in self.config.methods:
            if label not in {entry.label for entry in self.entries}:
                wording = "{method} is left out: it has no fixed values and no grid"
                notices.append(Notice("method-left-out", wording, {"method": label}))
        if dataset.weights is not None:
            wording = "the file gives its rows weights; only kmp-compact learns by them, and no score uses them"
            notices.append(Notice("unused-weights", wording))
        if dataset.windows and {entry.method.tunes_itself for entry in self.entries} == {True, False}:
            wording = "kmp-compact chooses its statistics, and may lead by that, as the others get the basic ones"
            notices.append(Notice("unequal-statistics", wording))
        holdout = self.splitter.training_holdout(dataset, self.splits[0][0])
        if holdout.scheme not in ("rows", "groups"):
            wording = "splits and tuning folds hold out {description}; {--scheme} overrules that"
            notices.append(Notice("holdout", wording, {"scheme": holdout.scheme, "description": holdout.description}))
        if self.files and not (dataset.published or dataset.n_test):
            notices += recorded_once_notices(dataset, self.splitter.pool_holdout(dataset))
        folds = 0 if dataset.published else self.splitter.folds
        if folds and self.n_realizations < (self.config.split.realizations or folds):
            wording = "the stretches make {count} folds, and repeating them would give the same ones"
            notices.append(Notice("fewer-folds", wording, {"count": self.n_realizations}))
        may_stop = self.given_test_rows and self.splitter.scheme != "rows" and not dataset.population
        shared = shared_rows_notice(dataset, self.splits, may_stop)
        return [*notices, shared] if shared else notices

    @cached_property
    def metrics(self) -> tuple[str, ...]:
        return self.config.recorded_metrics

    @cached_property
    def splits(self) -> list[Fold]:
        return [self.splitter.rows(self.dataset, number) for number in range(self.n_realizations)]

    @property
    def protocol(self) -> str:
        """How the rows are divided, in words, such as "5 stratified folds of rows"."""
        dataset, splitter, count = self.dataset, self.splitter, self.n_realizations
        if dataset.published:
            return f"{count} published split{'s' if count > 1 else ''}"
        if not (splitter.train or splitter.folds or dataset.population):
            return "given test rows"
        units = splitter.pool_holdout(dataset).scheme
        units = "rows with their copies" if units == "copies" else units
        stratified = "stratified " if splitter.stratify and dataset.classes else ""
        if splitter.folds:
            folds = len(splitter.repeat(dataset, 0))
            in_all = "" if count == folds else f", {count} realisations"
            return f"{folds} {stratified}folds of {units}{in_all}"
        draws = f"{count} {stratified}draw{'s' if count > 1 else ''} of {units}"
        return f"{draws}, with given test rows" if dataset.n_test else draws

    @property
    def given_test_rows(self) -> bool:
        return bool(self.dataset.published or (self.dataset.n_test and not self.splitter.folds))

    @cached_property
    def groups(self) -> Indices | None:
        """A number for each row, shared by rows that are not independent. It is None if all rows are."""
        dataset = self.dataset
        if dataset.published or dataset.population:
            return dataset.groups
        groups = self.splitter.pool_holdout(dataset).groups
        if dataset.n_test:
            of_test = self.splitter.holdout(dataset, np.arange(dataset.n_pool, len(dataset.labels))).groups
            groups = np.concatenate([groups, groups.max() + 1 + of_test])
        return None if groups.max() + 1 == len(groups) else groups

    @cached_property
    def pooled_metrics(self) -> tuple[str, ...]:
        """The metrics that are taken over all folds together, since some realisation's test rows cannot have them."""
        truths = [self.dataset.labels[test] for _, test in self.splits]
        if len(truths) == 1:
            return ()
        n_classes = len(np.unique(np.concatenate(truths))) if self.dataset.classes else 0

        def suits_every_fold(metric: str) -> bool:
            return all(METRICS[metric].suits(truth, n_classes) for truth in truths)

        return tuple(metric for metric in self.metrics if not suits_every_fold(metric))

    @cached_property
    def _resamplings(self) -> dict[tuple[int, ...], Resampling]:
        return {}

    def resampling(self, numbers: Sequence[int]) -> Resampling:
        """Return which rows these realisations trained and were tested on, from which errors are estimated."""
        if (key := tuple(numbers)) not in self._resamplings:
            trained, tested = zip(*(self.splits[number] for number in numbers), strict=True)
            population = self.dataset.population and not self.splitter.folds
            self._resamplings[key] = Resampling(tested, self.groups, population, self.dataset.most_independent, trained)
        return self._resamplings[key]

    def realization(self, number: int) -> Realization:
        scale = self.config.dataset.scale or ("none" if self.config.dataset.name in PREPARED_SETS else "standard")
        return Realization(self.dataset.digest, scale, self.splitter, number)

    def numbers(self, entry: MethodPlan, setting: str) -> range:
        """Return the realisations on which a method is scored. A tuned sweep has only those that are tuned."""
        if setting == "tuned" and entry.grid and entry.grid.realizations != "each":
            return range(min(self.n_realizations, entry.grid.realizations))
        return range(self.n_realizations)

    @cached_property
    def for_claims(self) -> "Plan":
        """The same plan with the further realisations on which claims are judged."""
        return replace(self, n_realizations=self.n_realizations * self.config.claim_repeats)

    def repeats_for_claims(self, entry: MethodPlan, setting: str) -> bool:
        """Return whether this sweep is also run on further realisations, which only the claims see."""
        if self.config.claim_repeats == 1 or setting != "fixed":
            return False
        labels = {entry.label, self.config.methods[entry.label].reading_of}
        claims = [claim for claim in self.config.claims if claim.kind != "optimum" and claim.setting != "tuned"]
        return any(labels & {*claim.method, *claim.against} for claim in claims)

    def _identity(
        self, entry: MethodPlan, number: int, metrics: tuple[str, ...]
    ) -> tuple[Realization, str, str, Parameters, tuple[str, ...]]:
        """Return the fields that every task begins with."""
        return self.realization(number), entry.name, entry.version, entry.options, metrics

    def grid_task(self, entry: MethodPlan, search: Search, number: int, axes: Axes, bands: list[Band]) -> GridTask:
        grid = entry.grid or Grid()
        task = GridTask(
            *self._identity(entry, number, self.metrics[:1]),
            plugin=entry.plugin,
            axes=axes,
            criterion=search.criterion if search.tuner else None,
            folds=0 if search.tuner else grid.folds,
            bands=tuple(band.probes for band in bands),
            rows=grid.rows,
            coarse_to_fine=grid.search == "coarse-to-fine" and axes is search.axes,
        )
        if not search.for_all_sizes:
            return task
        # It scores the full LS-SVM, so all methods share its tasks.
        options = kernel_keys(KernelOptions().model_dump() | entry.options | task.parameters)
        axes = {name: values for name, values in axes.items() if name in DEFAULT_AXES}
        version = str(METHODS["lssvm"].version)
        return replace(task, method="lssvm", version=version, options=options, axes=axes, plugin=None)

    def search_tasks(self, entry: MethodPlan, search: Search, number: int) -> list[GridTask]:
        """Return a task for each line of the grid along C, or a single task for a search from coarse to fine."""
        lines = [search.axes]
        if not entry.grid or entry.grid.search == "full":
            others = cells_of({name: values for name, values in search.axes.items() if name != "log2_C"})
            lines = [search.axes | {name: (value,) for name, value in cell.items()} for cell in others]
        bands = entry.bands(search)
        return [self.grid_task(entry, search, number, axes, bands) for axes in lines]

    def grid_tasks(self, entry: MethodPlan) -> Iterator[GridTask]:
        for search, number in product(entry.searches, self.numbers(entry, "tuned")):
            yield from self.search_tasks(entry, search, number)

    def fit_task(self, entry: MethodPlan, number: int, parameters: Sequence[Parameters]) -> FitTask:
        """Return the task that fits one realisation. `parameters` has a set for each size, or one set for all."""
        regions = self._drawn_models(entry) if number == 0 else ()
        identity, spans = self._identity(entry, number, self.metrics), entry.spans(parameters)
        return FitTask(*identity, spans, self.pooled_metrics, entry.pairs, regions, plugin=entry.plugin)

    def _drawn_models(self, entry: MethodPlan) -> tuple[int, ...]:
        """Return the places, in a method's sweep, of the models whose regions are drawn."""
        if not self.config.regions:
            return ()
        if not entry.sizes:
            return (0,)
        return tuple(place for place, size in enumerate(entry.sizes) if size in self.config.regions)

    def chooses_size(self, entry: MethodPlan) -> bool:
        return self.config.choose_size and len(entry.sizes) > 1

    def size_task(self, entry: MethodPlan, number: int, parameters: Sequence[Parameters]) -> SizeTask:
        folds = (entry.grid or self.config.grid or Grid()).folds
        identity = self._identity(entry, number, self.metrics[:1])
        return SizeTask(*identity, entry.spans(parameters), folds, plugin=entry.plugin)

    def tried_values(self, entry: MethodPlan, setting: str) -> list[Parameters]:
        """Return the other values at which claims ask to see this method, under their key `tried`."""
        found: list[Parameters] = []
        for position, claim in enumerate(self.config.claims):
            if entry.label not in claim.method or setting != (claim.setting or entry.settings[0]):
                continue
            for given in claim.tried:
                changes = {key: value for key, value in given.items() if key != "size"}
                changes = entry.checked_values(changes, f"claims.{position}.tried")
                if changes and changes not in found:
                    found.append(changes)
        return found

    def count_fits(self, entry: MethodPlan) -> int:
        """Count a method's tasks other than tuning. Those that choose a size are included."""
        count = 0
        tasks_of_main_sweep = 2 if self.chooses_size(entry) else 1
        for setting in entry.settings:
            tasks_a_realization = tasks_of_main_sweep + len(self.tried_values(entry, setting))
            if entry.vary and setting == entry.settings[0]:
                tasks_a_realization += math.prod(map(len, entry.vary.values()))
            count += tasks_a_realization * len(self.numbers(entry, setting))
            if self.repeats_for_claims(entry, setting):
                count += tasks_of_main_sweep * self.for_claims.n_realizations
        return count
