"""Running a plan: the grid, then the sweeps, then the tables."""

import time
from collections.abc import Callable, Iterable
from concurrent.futures import BrokenExecutor
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from pathlib import Path

from ...storage.folder import open_ledger, write_results
from ...storage.ownership import refuse_obstacles
from ...storage.results import RUN_FILE, tables_called_for
from ..analysis.selection import ScoredGrid, scored_grids, tuned_parameters
from ..analysis.sweeps import Sweep, plan_sweeps
from ..analysis.tables import Analysis, analyse
from ..config.loading import find_config
from ..errors import RunError
from ..plan import Plan
from .pools import Pool
from .provenance import run_record
from .store import Store
from .tasks import Result, Task

RESTARTS = 2  # of the workers, should one be killed
# Given a stage's name, its number of tasks and how many are stored, this yields a function to call after each task.
Progress = Callable[[str, int, int], AbstractContextManager[Callable[[], None]]]


@dataclass
class Run:
    plan: Plan
    folder: Path
    pool: Pool
    task_bytes: int
    force: bool = False
    tasks: dict[str, Task] = field(default_factory=dict)
    results: dict[str, Result] = field(default_factory=dict)
    failures: list[str] = field(default_factory=list)
    n_computed: int = 0
    removed: list[Path] = field(default_factory=list)  # figures and reports of the results that this run replaced

    def obstacles(self) -> list[Path]:
        """The files that this run would have to replace, and may not."""
        config = self.plan.config.model_dump(mode="json", exclude_none=True)
        tables = tables_called_for(config, any(entry.method.linear for entry in self.plan.entries))
        names = [RUN_FILE, *(f"{name}.csv" for name in tables)]
        return open_ledger(self.folder, self._inputs()).obstacles(names) + Store(self.folder).obstacles()

    def _inputs(self) -> list[Path]:
        source = self.plan.config.dataset
        names = (source.path, source.labels, source.test, source.test_labels)
        return [find_config(self.plan.source), *(self.plan.folder / name for name in names if name)]

    def complete(self, progress: Progress) -> Analysis:
        """Run what the store lacks, and write the tables."""
        start = time.perf_counter()
        refuse_obstacles(self.obstacles())
        with Store(self.folder).locked():
            self._execute(
                "grid", (task for entry in self.plan.entries for task in self.plan.grid_tasks(entry)), progress
            )
            grids, sweeps = self.known_sweeps()
            self._execute("sweep", (task for sweep in sweeps for task in sweep.tasks), progress)
            if self.failures:
                listed = "".join(f"\n  {failure}" for failure in sorted(self.failures)[:10])
                raise RunError(f"{self.plan.source}: {len(self.failures)} tasks failed; the others are kept.{listed}")
            for sweep in sweeps:
                sweep.collect(self.results)
            analysis = analyse(self.plan, grids, sweeps, self.tasks, self.results)
            record = run_record(self.plan, analysis, self.n_computed, time.perf_counter() - start)
            self.removed = write_results(self.folder, analysis.tables, record, self._inputs())
        return analysis

    def pending(self, tasks: Iterable[Task]) -> dict[str, Task]:
        """Load what the store has, and return the rest. Ordering by hash mixes long tasks with short ones."""
        wanted = {task.key: task for task in tasks}
        self.tasks |= wanted
        for key in wanted.keys() - self.results.keys():
            if not self.force and (result := Store(self.folder).load(wanted[key])):
                self.results[key] = result
        return {key: wanted[key] for key in sorted(wanted.keys() - self.results.keys())}

    def known_sweeps(self) -> tuple[list[ScoredGrid], list[Sweep]]:
        """The grids that are complete, and every sweep that does not wait for one that is not."""
        grids: list[ScoredGrid] = []
        sweeps: list[Sweep] = []
        for entry in self.plan.entries:
            tuned = None
            if all(task.key in self.results for task in self.plan.grid_tasks(entry)):
                own = scored_grids(self.plan, entry, self.results)
                grids += own
                tuned = tuned_parameters(self.plan, entry, own)
            sweeps += plan_sweeps(self.plan, entry, tuned)
        return grids, sweeps

    def _execute(self, stage: str, tasks: Iterable[Task], progress: Progress) -> None:
        before = len(self.tasks)
        pending = self.pending(tasks)
        if not pending:
            return
        total = len(self.tasks) - before
        with progress(f"{self.plan.config.name}: {stage}", total, total - len(pending)) as advance:
            for _ in range(1 + RESTARTS):
                try:
                    return self._drain(pending, advance)
                except BrokenExecutor:
                    continue
        raise RunError("workers keep being killed, perhaps for memory; finished tasks are kept. Try a lower --jobs")

    def _drain(self, pending: dict[str, Task], advance: Callable[[], None]) -> None:
        with self.pool.run(list(pending.values()), self.plan.dataset, self.task_bytes) as outcomes:
            for key, outcome in outcomes:
                if isinstance(outcome, str):
                    self.failures.append(outcome)
                else:
                    Store(self.folder).save(pending[key], outcome)
                    self.results[key] = outcome
                    self.n_computed += 1
                del pending[key]
                advance()
