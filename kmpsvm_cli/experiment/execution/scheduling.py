"""Getting a result for every task, from the store or else from the workers: first the grids, and then the sweeps."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import BrokenExecutor
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from ...core.encoding import Encoding
from ...core.errors import ConfigError, RunError
from ...core.memory import require_memory
from ...methods.method import Request
from ..analysis.selection import ScoredGrid, scored_grids, tuned_parameters
from ..analysis.sweeps import Sweep, plan_sweeps
from ..analysis.tables import Analysis, analyse
from ..entries import MethodPlan
from ..plan import Plan
from ..task_results import Failed, GridResult, Result
from ..tasks import Task
from .redaction import CategoryAliases, is_private
from .store import Store
from .workers import Dispatch, Pool

TRAINING_COPIES, TEST_COPIES = 8, 3  # of the encoded rows, which a task may hold at once
RESTARTS = 2  # of the workers, should one be killed
# Given a stage's name, its number of tasks and how many are stored, this yields a function to call after each task.
Progress = Callable[[str, int, int], AbstractContextManager[Callable[[], None]]]


@dataclass(eq=False)
class Work:
    """The tasks of one set, and the results that they have so far."""

    plan: Plan
    folder: Path
    task_bytes: int
    recompute: bool  # Stored tasks run again.
    tasks: dict[str, Task] = field(default_factory=dict)
    results: dict[str, Result] = field(default_factory=dict)
    waiting: dict[str, Task] = field(default_factory=dict)  # known to be needed, and not yet run
    n_computed: int = 0

    @cached_property
    def store(self) -> Store:
        return Store(self.folder)

    @cached_property
    def _aliases(self) -> CategoryAliases:
        return CategoryAliases(self.plan.dataset)

    def queue_grids(self) -> None:
        self._queue(task for entry in self.plan.entries for task in self.plan.grid_tasks(entry))

    def queue_sweeps(self) -> None:
        grids, sweeps = self.known_sweeps
        self._queue(task for sweep in sweeps for task in sweep.tasks)
        self._queue(task for grid in grids for task in grid.beyond_edges.values())

    def _queue(self, tasks: Iterable[Task]) -> None:
        """Load what the store has. The rest wait."""
        for task in tasks:
            if task.key not in self.tasks:
                self.tasks[task.key] = task
                if not self.recompute and (result := self.store.load(task)):
                    self.results[task.key] = self._aliases.restored_in(result)
                else:
                    self.waiting[task.key] = task

    def receive(self, key: str, result: Result) -> None:
        task = self.waiting.pop(key)
        has_failed_cells = isinstance(result, GridResult) and result.errors
        if not isinstance(result, Failed) and not has_failed_cells:  # What failed is tried again by the next run.
            self.store.save(task, self._aliases.hidden_in(result) if is_private(self.plan) else result)
        self.results[key] = result
        self.n_computed += 1

    @cached_property
    def known_sweeps(self) -> tuple[list[ScoredGrid], list[Sweep]]:
        """The grids that are complete, and every sweep that does not wait for one that is not. Worked out once."""
        grids: list[ScoredGrid] = []
        sweeps: list[Sweep] = []
        for entry in self.plan.entries:
            tuned = {}
            of_entry = list(scored_grids(self.plan, entry, self.results))
            if all(task.key in self.results for grid in of_entry for task in grid.tasks):
                grids += of_entry
                tuned = tuned_parameters(self.plan, entry, of_entry)
            sweeps += plan_sweeps(self.plan, entry, tuned)
        return grids, sweeps

    @cached_property
    def analysis(self) -> Analysis:
        """The tables and notes. Ask for them only once every task has its result."""
        return analyse(self.plan, *self.known_sweeps, self.tasks, self.results)


def finish(sets: Sequence[Work], name: str, pool: Pool, task_bytes: int, progress: Progress) -> None:
    """Get a result for every task of these sets, which share one group of workers. The caller holds the lock."""
    for work in sets:
        work.queue_grids()
    n_grid_tasks = sum(len(work.tasks) for work in sets)
    # The largest go first, so that no long task is left for the end.
    sets = sorted(sets, key=lambda work: -work.task_bytes)
    tuning = [work for work in sets if work.waiting]
    for work in sets:
        if not work.waiting:
            work.queue_sweeps()
    if busy := [work for work in sets if work.waiting]:
        with pool.holding([work.plan.dataset for work in busy], task_bytes) as dispatch:
            _stage(f"{name}: grid", n_grid_tasks, tuning, dispatch, progress, Work.queue_sweeps)
            n_sweep_tasks = sum(len(work.tasks) for work in sets) - n_grid_tasks
            _stage(f"{name}: sweep", n_sweep_tasks, busy, dispatch, progress, lambda work: work.analysis)


def _stage(
    title: str, total: int, sets: Sequence[Work], dispatch: Dispatch, progress: Progress, then: Callable[[Work], object]
) -> None:
    """Run the waiting tasks. `then` is done for each set as its last task ends, while the workers go on."""
    owners: dict[str, list[Work]] = {}  # Two sets with the same rows share their tasks.
    for work in sets:
        # A worker keeps a realisation's arrays for a while. Within one, the hash mixes long tasks with short ones.
        for task in sorted(work.waiting.values(), key=lambda task: (task.realization.number, task.key)):
            owners.setdefault(task.key, []).append(work)
    if not owners:
        return
    with progress(title, total, total - len(owners)) as advance:
        for _ in range(1 + RESTARTS):
            tasks = [works[0].waiting[key] for key, works in owners.items()]
            with suppress(BrokenExecutor), dispatch(tasks) as task_results:
                for key, result in task_results:
                    for work in owners.pop(key):
                        work.receive(key, result)
                        if not work.waiting:
                            then(work)
                    advance()
            if not owners:
                return
    raise RunError("workers keep being killed, perhaps for memory; finished tasks are kept. Try a lower --jobs")


def task_bytes(plan: Plan, available: int) -> int:
    """Return the memory that the plan's largest task needs. A plan that cannot fit is refused, not approximated."""
    n_training, n_test = map(len, plan.splits[0])
    width = len(Encoding.learn(plan.dataset.features).owners)
    data_bytes = 8 * width * (TRAINING_COPIES * n_training + TEST_COPIES * n_test)
    largest = 0
    for entry in plan.entries:
        for need in _needs(plan, entry):
            work = f"{plan.source}: methods.{entry.label}: {need.work}"
            require_memory(data_bytes + need.size, work, need.remedy, ConfigError, available)
            largest = max(largest, data_bytes + need.size)
    return largest


class _Need(NamedTuple):
    work: str
    size: int  # in bytes, beside the data's
    remedy: str


def _needs(plan: Plan, entry: MethodPlan) -> Iterator[_Need]:
    """Yield what fitting a method takes, and what each way of tuning it takes."""
    n_training, n_test = map(len, plan.splits[0])
    largest_sweep = max(entry.node_sizes or [entry.sizes], key=lambda sizes: sizes[-1:])
    request = Request(largest_sweep, {}, entry.options, 0)
    numbers_a_row = 2 + 2 * max(2, len(plan.dataset.classes))
    scores_bytes = 8 * numbers_a_row * (n_training + n_test) * len(largest_sweep)
    remedy = "lower split.train"
    if "candidates" in entry.method.options.model_fields:
        remedy = f"set methods.{entry.label}.candidates to choose among a sample of rows, or {remedy}"
    yield _Need(f"fitting on {n_training:,} rows", entry.method.memory(n_training, request) + scores_bytes, remedy)
    if entry.grid:
        rows = min(n_training, entry.grid.rows or n_training)
        for search in entry.searches:
            memory = getattr(search.tuner, "memory", None) or entry.method.memory
            yield _Need(f"tuning on {rows:,} rows", memory(rows, request), "set grid.rows to tune on a sample of rows")
