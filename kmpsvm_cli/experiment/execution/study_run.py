"""Running a study: all of its sets on one pool of workers, and then the tables across them."""

import time
from dataclasses import dataclass, field, replace
from pathlib import Path

from ...core.errors import ConfigError
from ...storage.folder import Changes, Destination
from ...storage.layout import STUDY_TABLES
from ...storage.ownership import refuse_obstacles
from ...storage.results import Results
from ...storage.run_record import STUDY_FILE, RunRecord, StoredConfig
from ..analysis.study import ScoredSet, StudyAnalysis, analyse_study
from ..plan import Plan
from ..study_plan import StudyPlan
from .footprint import task_bytes
from .pools import Pool
from .provenance import run_record
from .runner import Progress, Run, run_together
from .store import Store


@dataclass
class StudyRun:
    plan: StudyPlan
    folder: Path
    runs: list[Run]
    task_bytes: int
    changes: Changes = field(default_factory=Changes)

    @property
    def destination(self) -> Destination:
        inputs = dict.fromkeys(file for run in self.runs for file in run.destination.inputs)
        return replace(self.runs[0].destination, folder=self.folder, inputs=list(inputs))

    def check_destination(self) -> None:
        refuse_obstacles(Store(self.folder).lock_obstacles())
        self.destination.check(
            [STUDY_FILE, *(f"{name}.csv" for name in STUDY_TABLES)],
            self.plan.config.model_dump(mode="json", exclude_none=True),
        )
        for run in self.runs:
            run.check_destination()

    def complete(self, progress: Progress) -> StudyAnalysis:
        """No table is replaced until every set is finished, so the ranks always agree with the sets' own tables."""
        start, config = time.perf_counter(), self.plan.config
        with Store(self.folder).locked():
            run_together(self.runs, config.name, self.task_bytes, progress)
            self.check_destination()  # Again, after the long work and before the first table is replaced.
            sets = [self._write_set(run, time.perf_counter() - start) for run in self.runs]
            analysis = analyse_study(
                [
                    ScoredSet(results.run, run.analysis.tables, run.plan.dataset)
                    for results, run in zip(sets, self.runs, strict=True)
                ]
            )
            record = RunRecord(
                **sets[0].run.model_dump(
                    include={"format_version", "description", "overrides", "task", "metrics", "methods"}
                ),
                name=config.name,
                notes=analysis.notes,
                sets={results.run.name: results.fingerprint() for results in sets},
                config=StoredConfig(**config.model_dump(mode="json", exclude_defaults=True)),
            )
            self.changes += self.destination.write_results(analysis.tables, record)
        return analysis

    def _write_set(self, run: Run, seconds: float) -> Results:
        record = run_record(run.plan, run.folder, run.analysis, run.n_computed, seconds)
        with run.store.locked():
            self.changes += run.destination.write_results(run.analysis.tables, record)
        return Results(run.folder, record)


def prepare_run(plan: Plan | StudyPlan, folder: Path, pool: Pool, force: bool) -> Run | StudyRun:
    """Refuses what does not fit in memory."""
    if isinstance(plan, Plan):
        return Run(plan, folder, pool, task_bytes(plan, pool.memory()), force)
    held = sum(8 * each.dataset.features.size for each in plan.sets)  # Every worker has every set.
    runs = []
    for each in plan.sets:
        try:
            needed = task_bytes(each, max(0, pool.memory() - held))
        except ConfigError as error:
            raise ConfigError(f"set {each.config.name!r} of {error}") from None
        runs.append(Run(each, folder / each.config.name, pool, needed, force))
    return StudyRun(plan, folder, runs, held + max(run.task_bytes for run in runs))
