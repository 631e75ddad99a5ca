"""From a config to its tasks. Everything that can be refused is refused here, before any work."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields
from functools import partial
from itertools import product
from pathlib import Path

from ..datasets.bundled import load_bundled
from ..datasets.dataset import Dataset
from ..datasets.errors import DataError
from ..datasets.options import ReadOptions
from ..datasets.splits import Splitter
from ..datasets.training import read_dataset, with_test_rows
from .config.loading import find_config, read_config
from .config.schema import Config, DataSource, Grid
from .errors import ConfigError
from .execution.tasks import FitTask, GridTask, Realization
from .methods.entries import MethodPlan, plan_method
from .methods.method import Tuner
from .methods.registry import METHODS

MAX_TASKS = 100_000
MAX_TABLE_ROWS = 5_000_000


@dataclass(frozen=True)
class Plan:
    source: str  # as the user named it
    config: Config
    overrides: tuple[str, ...]
    folder: Path  # the config's
    dataset: Dataset
    splitter: Splitter
    n_realizations: int
    entries: tuple[MethodPlan, ...]

    @property
    def notes(self) -> list[str]:
        left_out = [label for label in self.config.methods if label not in {entry.label for entry in self.entries}]
        return [
            *self.dataset.notes,
            *(f"{label} is left out: it has no fixed values and no grid" for label in left_out),
        ]

    def realization(self, number: int) -> Realization:
        scale = self.config.dataset.scale or ("none" if self.config.dataset.name else "standard")
        return Realization(self.dataset.digest, scale, self.splitter, number)

    def tuning_sets(self, grid: Grid) -> range:
        return range(self.n_realizations if grid.realizations == "each" else grid.realizations)

    def grid_lines(self, entry: MethodPlan, grid: Grid, tuner: Tuner, number: int) -> list[GridTask]:
        """One task for each combination of the parameters other than C."""
        axes = [name for name in tuner.parameters if name != "log2_C"]
        largest = max(entry.node_sizes[0], default=0)
        sizes = (largest if tuner.whole_path else min(largest, grid.vectors),) if largest and not tuner.borrowed else ()
        name, version, options = entry.name, entry.version, entry.options
        if tuner.borrowed:
            name, version, options = "lssvm", str(METHODS["lssvm"].version), {}
        line = partial(
            GridTask,
            criterion=tuner.criterion,
            log2_Cs=grid.log2_C if "log2_C" in tuner.parameters else (0.0,),
            sizes=sizes,
            rows=grid.rows,
            folds=0 if entry.method.tuners else grid.folds,
            folder=str(self.folder),
        )
        return [
            line(self.realization(number), name, version, options, dict(zip(axes, values, strict=True)))
            for values in product(*(getattr(grid, axis) for axis in axes))
        ]

    def grid_tasks(self, entry: MethodPlan) -> Iterator[GridTask]:
        if entry.grid:
            for tuner, number in product(entry.tuners, self.tuning_sets(entry.grid)):
                yield from self.grid_lines(entry, entry.grid, tuner, number)

    def fit_task(self, entry: MethodPlan, number: int, parameters: dict[str, float]) -> FitTask:
        drawn = self.config.regions if number == 0 else None
        regions = [k for k, size in enumerate(entry.sizes or [None]) if drawn and (size is None or size in drawn)]
        identity = (entry.name, entry.version, entry.options, parameters)
        return FitTask(
            self.realization(number), *identity, entry.node_sizes, entry.pairs, (*regions,), folder=str(self.folder)
        )

    def count_fits(self, entry: MethodPlan) -> int:
        variations = math.prod(map(len, entry.vary.values())) if entry.vary else 0
        return self.n_realizations * (len(entry.settings) + variations)


def make_plan(source: str, overrides: Sequence[str] = ()) -> Plan:
    try:
        file = find_config(source)
        config = read_config(file, overrides)
        dataset = _load(config.dataset, file.parent)
        entries = (
            plan_method(label, config, len(dataset.classes), str(file.parent.resolve())) for label in config.methods
        )
        split = config.split
        splitter = Splitter(
            split.train, split.folds, bool(split.folds) if split.stratify is None else split.stratify, split.seed
        )
        count = split.realizations or split.folds or 1
        plan = Plan(
            source,
            config,
            (*overrides,),
            file.parent.resolve(),
            dataset,
            splitter,
            count,
            (*(entry for entry in entries if entry.settings),),
        )
        _check(plan)
    except (ConfigError, DataError) as error:
        raise ConfigError(f"{source}: {error}") from None
    return plan


def _load(source: DataSource, folder: Path) -> Dataset:
    if source.path is None:
        return load_bundled(source.name or "")
    options = ReadOptions(task="classify", **source.model_dump(include={field.name for field in fields(ReadOptions)}))
    labels, test_labels = (folder / name if name else None for name in (source.labels, source.test_labels))
    dataset, layout = read_dataset(folder / source.path, options, labels)
    return with_test_rows(dataset, layout, folder / source.test, options, test_labels) if source.test else dataset


def _check(plan: Plan) -> None:
    if not plan.entries:
        raise ConfigError("methods: nothing to run; give a method `fixed` values, or add a `grid`")
    if not (plan.splitter.train or plan.splitter.folds or plan.dataset.n_test):
        raise ConfigError("split: give `train` or `folds`, or a `test` file under `dataset`")
    features = plan.dataset.features
    in_a_plane = features.shape[1] == features.select_dtypes("number").shape[1] == 2
    if plan.config.regions and not (in_a_plane and len(plan.dataset.classes) == 2):
        raise ConfigError("regions: these are drawn for two numeric features and two classes only")

    tasks, rows, realizations = 0, 0, plan.n_realizations
    for entry in plan.entries:
        tasks += plan.count_fits(entry)
        rows += plan.count_fits(entry) * max(1, len(entry.sizes)) ** (1 + entry.pairs)
        if grid := entry.grid:
            realizations = max(realizations, len(plan.tuning_sets(grid)))
            for tuner in entry.tuners:
                cells = len(plan.tuning_sets(grid)) * math.prod(len(getattr(grid, name)) for name in tuner.parameters)
                tasks += cells // (len(grid.log2_C) if "log2_C" in tuner.parameters else 1)
                rows += cells
    if tasks > MAX_TASKS or rows > MAX_TABLE_ROWS:
        raise ConfigError(
            f"the plan has {tasks:,} tasks and {rows:,} scores, and the limits are {MAX_TASKS:,} and "
            f"{MAX_TABLE_ROWS:,}; reduce the grid, the sweep or the realisations"
        )
    for number in range(realizations):
        plan.splitter.rows(plan.dataset, number)
