"""From a config to its tasks. Everything that can be refused is refused here, before any work."""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product
from pathlib import Path

import numpy as np

from ..core.arrays import Indices
from ..core.errors import ConfigError, suggestion
from ..core.notice import InputError, Notice, as_key
from ..datasets.bundled import DESCRIPTIONS
from ..datasets.dataset import Dataset
from ..evaluation.estimate import Sample
from ..evaluation.holdout import Fold
from ..evaluation.metrics import METRICS
from ..methods.fields import DEFAULT_AXES, Axes, Parameters
from ..methods.method import KernelOptions, kernel_keys
from ..methods.registry import METHODS
from ..methods.scikit_learn import class_number
from .config.loading import find_config, read_config
from .config.schema import Config, Design, Grid, StudyConfig
from .data import load_data
from .entries import Band, MethodPlan, Search, plan_method
from .leaks import shared_rows_notice
from .splits import Realization, Splitter
from .tasks import FitTask, SizeTask
from .tuning import GridTask, cells_of

MAX_TASKS = 100_000
MAX_TABLE_ROWS = 5_000_000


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
            notices.append(Notice("unused-weights", "the file gives its rows weights, which experiments do not use"))
        holdout = self.splitter.training_holdout(dataset, self.splits[0][0])
        if holdout.scheme not in ("rows", "groups"):
            wording = "splits and tuning folds hold out {description}; {--scheme} overrules that"
            notices.append(Notice("holdout", wording, {"scheme": holdout.scheme, "description": holdout.description}))
        folds = 0 if dataset.published else self.splitter.folds
        if folds and self.n_realizations < (self.config.split.realizations or folds):
            wording = "the stretches make {count} folds, and repeating them would give the same ones"
            notices.append(Notice("fewer-folds", wording, {"count": self.n_realizations}))
        may_stop = self.given_test_rows and self.splitter.scheme != "rows" and not dataset.population
        shared = shared_rows_notice(dataset, self.splits, may_stop)
        return [*notices, shared] if shared else notices

    @property
    def notes(self) -> list[str]:
        return [notice.sentence(as_key) for notice in self.notices if not notice.warning]

    @cached_property
    def metrics(self) -> tuple[str, ...]:
        return self.config.recorded_metrics

    @cached_property
    def splits(self) -> list[Fold]:
        return [self.splitter.rows(self.dataset, number) for number in range(self.n_realizations)]

    @property
    def given_test_rows(self) -> bool:
        return bool(self.dataset.published or (self.dataset.n_test and not self.splitter.folds))

    @cached_property
    def groups(self) -> Indices | None:
        """A number for each row, which those that are not independent of each other share."""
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
        """Those that some realisation's test rows cannot have by themselves."""
        truths = [self.dataset.labels[test] for _, test in self.splits]
        if len(truths) == 1:
            return ()
        n_classes = len(np.unique(np.concatenate(truths))) if self.dataset.classes else 0
        return tuple(name for name in self.metrics if not all(METRICS[name].suits(own, n_classes) for own in truths))

    @cached_property
    def _samples(self) -> dict[tuple[int, ...], Sample]:
        return {}

    def sample(self, numbers: Sequence[int]) -> Sample:
        """The rows of these realisations."""
        if tuple(numbers) not in self._samples:
            tested = [self.splits[number][1] for number in numbers]
            population = self.dataset.population and not self.splitter.folds
            self._samples[*numbers,] = Sample(tested, self.groups, population, self.dataset.most_independent)
        return self._samples[*numbers,]

    def realization(self, number: int) -> Realization:
        scale = self.config.dataset.scale or ("none" if self.config.dataset.name in DESCRIPTIONS else "standard")
        return Realization(self.dataset.digest, scale, self.splitter, number)

    def numbers(self, entry: MethodPlan, setting: str) -> range:
        """The realisations on which it is scored. A tuned sweep has only those that are tuned, each on its own rows."""
        if setting == "tuned" and entry.grid and entry.grid.realizations != "each":
            return range(min(self.n_realizations, entry.grid.realizations))
        return range(self.n_realizations)

    def grid_task(self, entry: MethodPlan, search: Search, number: int, axes: Axes, bands: list[Band]) -> GridTask:
        grid, realization = entry.grid or Grid(), self.realization(number)
        task = GridTask(
            *(realization, entry.name, entry.version, entry.options, self.metrics[:1]),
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
        """One for each line of the grid along C, or a single one for a search that goes from coarse to fine."""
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
        """With the parameters of each size, or one set of them for all sizes."""
        drawn = self.config.regions if number == 0 else None
        regions = [k for k, size in enumerate(entry.sizes or [None]) if drawn and (size is None or size in drawn)]
        identity = self.realization(number), entry.name, entry.version, entry.options, self.metrics
        spans = entry.spans(parameters)
        return FitTask(*identity, spans, self.pooled_metrics, entry.pairs, tuple(regions), plugin=entry.plugin)

    def chooses_size(self, entry: MethodPlan) -> bool:
        return self.config.choose_size and len(entry.sizes) > 1

    def size_task(self, entry: MethodPlan, number: int, parameters: Sequence[Parameters]) -> SizeTask:
        folds = (entry.grid or self.config.grid or Grid()).folds
        identity = self.realization(number), entry.name, entry.version, entry.options, self.metrics[:1]
        return SizeTask(*identity, entry.spans(parameters), folds, plugin=entry.plugin)

    def trials(self, entry: MethodPlan, setting: str) -> list[Parameters]:
        """The other values at which claims ask to see this method."""
        trials: list[Parameters] = []
        for position, claim in enumerate(self.config.claims):
            if entry.label in claim.method and setting == (claim.setting or entry.settings[0]):
                for given in claim.tried:
                    changes = {key: value for key, value in given.items() if key != "size"}
                    changes = entry.checked_values(changes, f"claims.{position}.tried")
                    if changes and changes not in trials:
                        trials.append(changes)
        return trials

    def count_fits(self, entry: MethodPlan) -> int:
        """With the tasks that choose a size."""
        count = 0
        for setting in entry.settings:
            sweeps = (2 if self.chooses_size(entry) else 1) + len(self.trials(entry, setting))
            if entry.vary and setting == entry.settings[0]:
                sweeps += math.prod(map(len, entry.vary.values()))
            count += sweeps * len(self.numbers(entry, setting))
        return count


@contextmanager
def refused_at(place: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise ConfigError(f"{place}: {error.notice.sentence(as_key)}") from None
    except ConfigError as error:
        raise ConfigError(f"{place}: {error}") from None


def make_plan(source: str, overrides: Sequence[str] = ()) -> Plan:
    """Of one experiment."""
    with refused_at(source):
        file = find_config(source)
        config = read_config(file, overrides)
        if isinstance(config, StudyConfig):
            raise ConfigError("this is a study, not one experiment")
        return plan_config(config, file.parent, source, overrides)


def plan_config(config: Config, folder: Path, source: str, overrides: Sequence[str] = ()) -> Plan:
    """Paths and plug-ins are looked for in `folder`."""
    dataset, files = load_data(config, folder)
    entries = plan_entries(config, len(dataset.classes), folder)
    return checked_plan(config, folder, source, overrides, dataset, files, entries)


def plan_entries(config: Design, n_classes: int, folder: Path) -> tuple[MethodPlan, ...]:
    entries = (plan_method(label, config, n_classes, folder.resolve()) for label in config.methods)
    return tuple(entry for entry in entries if entry.settings)


def checked_plan(
    config: Config,
    folder: Path,
    source: str,
    overrides: Sequence[str],
    dataset: Dataset,
    files: tuple[Path, ...],
    entries: tuple[MethodPlan, ...],
) -> Plan:
    split = config.split
    stratify = bool(split.folds) if split.stratify is None else split.stratify
    splitter = Splitter(split.train, split.folds, stratify, split.seed, split.scheme)
    count = len(dataset.published) or split.realizations or split.folds or 1
    if split.folds and not dataset.published and splitter.pool_holdout(dataset).scheme == "stretches":
        count = min(count, len(splitter.repeat(dataset, 0)))
    plan = Plan(source, config, (*overrides,), folder.resolve(), dataset, files, splitter, count, entries)
    _check(plan)
    return plan


def _check(plan: Plan) -> None:
    known = [*DEFAULT_AXES, *Grid.model_fields, *(name for entry in plan.entries for name in entry.method.parameters)]
    for key in plan.config.grid.axes if plan.config.grid else ():
        if key not in known:
            raise ConfigError(f"grid: unknown key {key!r}; {suggestion(key, known)}")
    if not plan.entries:
        raise ConfigError("methods: nothing to run; give a method `fixed` values, or add a `grid`")
    if not (plan.splitter.train or plan.splitter.folds or plan.dataset.n_test or plan.dataset.published):
        raise ConfigError("split: give `train` or `folds`, or a `test` file under `dataset`")
    features = plan.dataset.features
    in_a_plane = features.shape[1] == features.select_dtypes("number").shape[1] == 2
    if plan.config.regions and not (in_a_plane and len(plan.dataset.classes) == 2):
        raise ConfigError("regions: these are drawn for two numeric features and two classes only")

    tasks, rows = 0, 0
    for entry in plan.entries:
        tasks += plan.count_fits(entry)
        rows += plan.count_fits(entry) * max(1, len(entry.sizes)) ** (2 if entry.pairs else 1)
        for search in entry.searches:
            cells = len(plan.numbers(entry, "tuned")) * math.prod(map(len, search.axes.values()))
            tasks += cells // len(search.axes.get("log2_C", [0]))
            rows += cells * len(entry.bands(search))
    if tasks > MAX_TASKS or rows > MAX_TABLE_ROWS:
        raise ConfigError(
            f"the plan has {tasks:,} tasks and {rows:,} scores, and the limits are {MAX_TASKS:,} and "
            f"{MAX_TABLE_ROWS:,}; reduce the grid, the sweep or the realisations"
        )
    plan.notices  # noqa: B018 (It makes every split, and stops at one that is not fit to use.)
    for entry in plan.entries:
        _check_leave_one_out(plan, entry)
        _check_class_weights(plan, entry)


def _check_leave_one_out(plan: Plan, entry: MethodPlan) -> None:
    """A row's neighbours or its subject's other rows would give its answer away. Its copies can be set aside."""
    closed_forms = [search.criterion for search in entry.searches if search.tuner]
    for number in plan.numbers(entry, "tuned") if closed_forms else ():
        holdout = plan.splitter.training_holdout(plan.dataset, plan.splits[number][0])
        if holdout.scheme not in ("rows", "copies"):
            remedy = "" if holdout.scheme == "groups" else ", or set split.scheme: rows"
            raise ConfigError(
                f"methods.{entry.label}.tune_by: {closed_forms[0]} leaves out single rows, and this data needs "
                f"whole {holdout.scheme} left out; remove tune_by to tune by folds{remedy}"
            )


def _check_class_weights(plan: Plan, entry: MethodPlan) -> None:
    settings = [entry.options, entry.fixed or {}]
    listed = [
        value for axes in (entry.vary, *(own.axes for own in entry.searches)) for value in axes.get("class_weight", ())
    ]
    for weights in [*(own.get("class_weight") for own in settings), *listed]:
        for label in weights if isinstance(weights, dict) else ():
            if class_number(label, plan.dataset.classes) is None:
                advice = suggestion(str(label), plan.dataset.classes)
                raise ConfigError(f"methods.{entry.label}.class_weight: the data has no class {label!r}; {advice}")
