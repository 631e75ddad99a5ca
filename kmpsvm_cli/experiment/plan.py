"""From a config to its tasks. Everything that can be refused is refused here, before any work."""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from pathlib import Path

from ..core.errors import ConfigError, suggestion
from ..datasets.bundled import DESCRIPTIONS
from ..datasets.dataset import Dataset
from ..datasets.errors import DataError
from ..evaluation.estimate import Sample
from ..methods.fields import DEFAULT_AXES, Parameters
from ..methods.method import kernel_keys
from ..methods.registry import METHODS
from .config.loading import find_config, read_config
from .config.schema import Config, Design, Grid, StudyConfig
from .data import load_data
from .entries import MethodPlan, Search, plan_method
from .splits import Splitter
from .tasks import FitTask, GridTask, Realization, SizeTask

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

    @property
    def notes(self) -> list[str]:
        left_out = [label for label in self.config.methods if label not in {entry.label for entry in self.entries}]
        notes = [
            *self.dataset.notes,
            *(f"{label} is left out: it has no fixed values and no grid" for label in left_out),
        ]
        if self.dataset.weights is not None:
            notes.append("the file gives its rows weights, which experiments do not use")
        return notes

    @cached_property
    def metrics(self) -> tuple[str, ...]:
        return self.config.recorded_metrics

    @cached_property
    def sample(self) -> Sample:
        tested = [self.splitter.rows(self.dataset, number)[1] for number in range(self.n_realizations)]
        population = self.dataset.population and not self.splitter.folds
        return Sample(tested, self.dataset.groups, population, self.dataset.most_independent)

    def realization(self, number: int) -> Realization:
        scale = self.config.dataset.scale or ("none" if self.config.dataset.name in DESCRIPTIONS else "standard")
        return Realization(self.dataset.digest, scale, self.splitter, number)

    def tuning_sets(self, grid: Grid) -> range:
        return range(self.n_realizations if grid.realizations == "each" else grid.realizations)

    def grid_lines(self, entry: MethodPlan, search: Search, number: int) -> list[GridTask]:
        """One task for each combination of the parameters other than C."""
        grid, tuner = entry.grid or Grid(), search.tuner
        borrowed = tuner is not None and tuner.borrowed
        size = entry.tuning_size(search)
        others = {name: values for name, values in search.axes.items() if name != "log2_C"}
        cells = [dict(zip(others, values, strict=True)) for values in product(*others.values())]
        return [
            GridTask(
                self.realization(number),
                method="lssvm" if borrowed else entry.name,
                version=str(METHODS["lssvm"].version) if borrowed else entry.version,
                options=kernel_keys(entry.options) if borrowed else entry.options_at(cell),
                parameters=cell,
                metrics=self.metrics[:1],
                criterion=search.criterion,
                log2_Cs=search.axes.get("log2_C", (0.0,)),
                sizes=(size,) if size else (),
                rows=grid.rows,
                folds=0 if tuner else grid.folds,
                plugin=None if borrowed else entry.plugin,
            )
            for cell in cells
        ]

    def grid_tasks(self, entry: MethodPlan) -> Iterator[GridTask]:
        if entry.grid:
            for search, number in product(entry.searches, self.tuning_sets(entry.grid)):
                yield from self.grid_lines(entry, search, number)

    def _identity(
        self, entry: MethodPlan, number: int, parameters: Parameters
    ) -> tuple[Realization, str, str, Parameters, Parameters]:
        return self.realization(number), entry.name, entry.version, entry.options_at(parameters), parameters

    def fit_task(self, entry: MethodPlan, number: int, parameters: Parameters) -> FitTask:
        drawn = self.config.regions if number == 0 else None
        regions = [k for k, size in enumerate(entry.sizes or [None]) if drawn and (size is None or size in drawn)]
        identity = self._identity(entry, number, parameters)
        return FitTask(*identity, self.metrics, entry.node_sizes, entry.pairs, tuple(regions), plugin=entry.plugin)

    def chooses_size(self, entry: MethodPlan) -> bool:
        return self.config.choose_size and len(entry.sizes) > 1

    def size_task(self, entry: MethodPlan, number: int, parameters: Parameters) -> SizeTask:
        folds = (entry.grid or self.config.grid or Grid()).folds
        identity = self._identity(entry, number, parameters)
        return SizeTask(*identity, self.metrics[:1], entry.node_sizes, folds, plugin=entry.plugin)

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
        sweeps = math.prod(map(len, entry.vary.values())) if entry.vary else 0
        for setting in entry.settings:
            sweeps += (2 if self.chooses_size(entry) else 1) + len(self.trials(entry, setting))
        return self.n_realizations * sweeps


@contextmanager
def refused_at(place: str) -> Iterator[None]:
    try:
        yield
    except (ConfigError, DataError) as error:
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
    splitter = Splitter(split.train, split.folds, stratify, split.seed)
    count = len(dataset.published) or split.realizations or split.folds or 1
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

    tasks, rows, realizations = 0, 0, plan.n_realizations
    for entry in plan.entries:
        tasks += plan.count_fits(entry)
        rows += plan.count_fits(entry) * max(1, len(entry.sizes)) ** (2 if entry.pairs else 1)
        if grid := entry.grid:
            realizations = max(realizations, len(plan.tuning_sets(grid)))
            for search in entry.searches:
                cells = len(plan.tuning_sets(grid)) * math.prod(map(len, search.axes.values()))
                tasks += cells // len(search.axes.get("log2_C", [0]))
                rows += cells
    if tasks > MAX_TASKS or rows > MAX_TABLE_ROWS:
        raise ConfigError(
            f"the plan has {tasks:,} tasks and {rows:,} scores, and the limits are {MAX_TASKS:,} and "
            f"{MAX_TABLE_ROWS:,}; reduce the grid, the sweep or the realisations"
        )
    for number in range(realizations):
        plan.splitter.rows(plan.dataset, number)
