"""Running a plan: the grid, then the sweeps, then the tables."""

import time
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import BrokenExecutor
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import numpy as np

from ...core.errors import RunError
from ...storage.folder import Changes, Destination
from ...storage.layout import tables_called_for
from ...storage.ownership import refuse_obstacles
from ...storage.run_record import RUN_FILE
from ..analysis.selection import ScoredGrid, scored_grids, tuned_parameters
from ..analysis.sweeps import Sweep, plan_sweeps
from ..analysis.tables import Analysis, analyse
from ..plan import Plan
from ..tasks import Result, Task
from .origin import file_digests
from .pools import Dispatch, Pool
from .provenance import run_record
from .store import Store

RESTARTS = 2  # of the workers, should one be killed
# Given a stage's name, its number of tasks and how many are stored, this yields a function to call after each task.
Progress = Callable[[str, int, int], AbstractContextManager[Callable[[], None]]]


@dataclass(eq=False)
class Run:
    plan: Plan
    folder: Path
    pool: Pool
    task_bytes: int
    force: bool = False
    tasks: dict[str, Task] = field(default_factory=dict)
    results: dict[str, Result] = field(default_factory=dict)
    waiting: dict[str, Task] = field(default_factory=dict)  # known to be needed, and not yet run
    n_computed: int = 0
    changes: Changes = field(default_factory=Changes)

    @cached_property
    def store(self) -> Store:
        return Store(self.folder)

    @property
    def destination(self) -> Destination:
        config_file = Path(self.plan.source)
        return Destination(self.folder, config_file, [config_file, *self.plan.files], self.force)

    def check_destination(self) -> None:
        """Raises FileExistsError if this run would have to replace what it may not."""
        config = self.plan.config.model_dump(mode="json", exclude_none=True)
        tables = tables_called_for(config, any(entry.method.linear for entry in self.plan.entries))
        names = [RUN_FILE, *(f"{name}.csv" for name in tables)]
        refuse_obstacles(self.store.obstacles())
        self.destination.check(names, config, file_digests(self.plan).values())

    def complete(self, progress: Progress) -> Analysis:
        """Run what the store lacks, and write the tables."""
        start = time.perf_counter()
        self.check_destination()
        with self.store.locked():
            run_together([self], self.plan.config.name, self.task_bytes, progress)
            record = run_record(self.plan, self.folder, self.analysis, self.n_computed, time.perf_counter() - start)
            self.changes = self.destination.write_results(self.analysis.tables, record)
        return self.analysis

    def want_grids(self) -> None:
        self._want(task for entry in self.plan.entries for task in self.plan.grid_tasks(entry))

    def want_sweeps(self) -> None:
        grids, sweeps = self.known_sweeps
        self._want(task for sweep in sweeps for task in sweep.tasks)
        self._want(task for grid in grids for task in grid.beyond_edges.values())

    def _want(self, tasks: Iterable[Task]) -> None:
        """Load what the store has. The rest wait."""
        for task in tasks:
            if task.key not in self.tasks:
                self.tasks[task.key] = task
                if not self.force and (result := self.store.load(task)):
                    self.results[task.key] = result
                else:
                    self.waiting[task.key] = task

    def receive(self, key: str, outcome: Result | str) -> None:
        task = self.waiting.pop(key)
        if isinstance(outcome, str):
            outcome = {"error": np.array(outcome.removeprefix(f"{task}: ")), "seconds": np.array(0.0)}
        if not {"error", "errors"} & outcome.keys():  # What failed is tried again by the next run.
            self.store.save(task, outcome)
        self.results[key] = outcome
        self.n_computed += 1

    @cached_property
    def known_sweeps(self) -> tuple[list[ScoredGrid], list[Sweep]]:
        """The grids that are complete, and every sweep that does not wait for one that is not. Worked out once."""
        grids: list[ScoredGrid] = []
        sweeps: list[Sweep] = []
        for entry in self.plan.entries:
            tuned = {}
            own = list(scored_grids(self.plan, entry, self.results))
            if all(task.key in self.results for grid in own for task in grid.tasks):
                grids += own
                tuned = tuned_parameters(self.plan, entry, own)
            sweeps += plan_sweeps(self.plan, entry, tuned)
        return grids, sweeps

    @cached_property
    def analysis(self) -> Analysis:
        """Once every task has its result."""
        return analyse(self.plan, *self.known_sweeps, self.tasks, self.results)


def run_together(runs: Sequence[Run], name: str, task_bytes: int, progress: Progress) -> None:
    """All the runs' grids and then all their sweeps, on one set of workers. The caller holds the lock."""
    for run in runs:
        run.want_grids()
    n_grid_tasks = sum(len(run.tasks) for run in runs)
    # The largest go first, so that no long task is left for the end.
    runs = sorted(runs, key=lambda run: -run.task_bytes)
    tuning = [run for run in runs if run.waiting]
    for run in runs:
        if not run.waiting:
            run.want_sweeps()
    if busy := [run for run in runs if run.waiting]:
        with runs[0].pool.holding([run.plan.dataset for run in busy], task_bytes) as dispatch:
            _stage(f"{name}: grid", n_grid_tasks, tuning, dispatch, progress, Run.want_sweeps)
            n_sweep_tasks = sum(len(run.tasks) for run in runs) - n_grid_tasks
            _stage(f"{name}: sweep", n_sweep_tasks, busy, dispatch, progress, lambda run: run.analysis)
    if all(run.analysis.tables["summary"].empty for run in runs):  # No tables of nothing replace earlier ones.
        failures = runs[0].analysis.tables["failures"].drop_duplicates(["method", "error"]).head(10)
        listed = "".join(f"\n  {row.method}: {row.error}" for row in failures.itertuples())
        raise RunError(f"{runs[0].plan.source}: every fit failed, so no table is written.{listed}")


def _stage(
    title: str, total: int, runs: Sequence[Run], dispatch: Dispatch, progress: Progress, then: Callable[[Run], object]
) -> None:
    """Runs the waiting tasks. `then` is done for each run as its last task ends, while the workers go on."""
    owners: dict[str, list[Run]] = {}  # Two sets with the same rows share their tasks.
    for run in runs:
        # A worker keeps a realisation's arrays for a while. Within one, the hash mixes long tasks with short ones.
        for task in sorted(run.waiting.values(), key=lambda task: (task.realization.number, task.key)):
            owners.setdefault(task.key, []).append(run)
    if not owners:
        return
    with progress(title, total, total - len(owners)) as advance:
        for _ in range(1 + RESTARTS):
            tasks = [own[0].waiting[key] for key, own in owners.items()]
            with suppress(BrokenExecutor), dispatch(tasks) as outcomes:
                for key, outcome in outcomes:
                    for run in owners.pop(key):
                        run.receive(key, outcome)
                        if not run.waiting:
                            then(run)
                    advance()
            if not owners:
                return
    raise RunError("workers keep being killed, perhaps for memory; finished tasks are kept. Try a lower --jobs")
