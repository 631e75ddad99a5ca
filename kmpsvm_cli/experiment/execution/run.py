"""Running an experiment: the tasks of all its sets, then each set's tables, and then a study's ranks."""

import time
from collections.abc import Iterator
from contextlib import nullcontext
from pathlib import Path

from ...core.errors import ConfigError, RunError
from ...core.notice import Notice
from ...storage.folder import Changes, Destination
from ...storage.layout import tables_called_for
from ...storage.ownership import refuse_obstacles
from ...storage.results import Results, open_results
from ...storage.run_record import RUN_FILE, STUDY_FILE, RunRecord, StoredConfig
from ..analysis.study import ScoredSet, analyse_study
from ..planning import Experiment
from .provenance import file_digests, run_record
from .scheduling import Progress, Work, finish, task_bytes
from .store import Store
from .workers import Pool

_SAME_IN_EVERY_SET = {"format_version", "rules", "description", "overrides", "task", "metrics", "methods"}


class Run:
    """A study's sets each have a folder in the study's. A lone set has the experiment's folder itself."""

    def __init__(self, experiment: Experiment, folder: Path, pool: Pool, force: bool = False) -> None:
        """Refuses what does not fit in memory."""
        self.experiment, self.folder, self.pool, self.force = experiment, folder, pool, force
        self.name = experiment.config.name
        self.changes = Changes()
        self.notices: list[Notice] = []  # about the results, once there are any
        held = sum(8 * plan.dataset.features.size for plan in experiment.sets)  # Every worker has every set.
        self.sets = []
        for plan in experiment.sets:
            try:
                needed = task_bytes(plan, max(0, pool.memory() - held))
            except ConfigError as error:
                raise ConfigError(f"set {plan.config.name!r} of {error}" if experiment.is_study else error) from None
            self.sets.append(Work(plan, folder / plan.config.name if experiment.is_study else folder, needed, force))
        self.task_bytes = held + max(work.task_bytes for work in self.sets)

    def plan_notices(self) -> Iterator[Notice]:
        """What the user should know before the run."""
        for plan in self.experiment.sets:
            yield from (each.about(plan.config.name) if self.experiment.is_study else each for each in plan.notices)

    @property
    def n_failed_fits(self) -> int:
        return sum(work.analysis.n_failed_fits for work in self.sets)

    def check_destination(self) -> None:
        """Raises FileExistsError if this run would have to replace what it may not."""
        if self.experiment.is_study:
            refuse_obstacles(Store(self.folder).lock_obstacles())
            config = self.experiment.config.model_dump(mode="json", exclude_none=True)
            tables = tables_called_for(config, any_linear=False)
            self._destination(self.folder).check([STUDY_FILE, *(f"{name}.csv" for name in tables)], config)
        for work in self.sets:
            refuse_obstacles(work.store.obstacles())
            config = work.plan.config.model_dump(mode="json", exclude_none=True)
            tables = tables_called_for(config, any(entry.method.linear for entry in work.plan.entries))
            names = [RUN_FILE, *(f"{name}.csv" for name in tables)]
            self._destination(work.folder).check(names, config, file_digests(work.plan).values())

    def complete(self, progress: Progress, allow_empty: bool = False) -> Results:
        """Runs what the store lacks. No table is replaced until every set is finished, so all agree with each other."""
        start = time.perf_counter()
        self.check_destination()
        with Store(self.folder).locked():
            finish(self.sets, self.name, self.pool, self.task_bytes, progress)
            if not allow_empty:
                self._refuse_no_results()
            self.check_destination()  # Again, after the long work and before the first table is replaced.
            records = [self._write_set(work, time.perf_counter() - start) for work in self.sets]
            self.notices = self._write_ranks(records) if self.experiment.is_study else self.sets[0].analysis.notices
            return open_results(self.folder)

    def _destination(self, folder: Path) -> Destination:
        file = self.experiment.file
        inputs = [each for work in self.sets if folder in (self.folder, work.folder) for each in work.plan.files]
        return Destination(folder, file, [file, *inputs] if file else inputs, self.force)

    def _refuse_no_results(self) -> None:
        """Tables of nothing must not replace earlier ones."""
        if all(work.analysis.tables["summary"].empty for work in self.sets):
            failures = self.sets[0].analysis.tables["failures"].drop_duplicates(["method", "error"]).head(10)
            listed = "".join(f"\n  {row.method}: {row.error}" for row in failures.itertuples())
            raise RunError(f"{self.sets[0].plan.source}: every fit failed, so no table is written.{listed}")

    def _write_set(self, work: Work, seconds: float) -> RunRecord:
        record = run_record(work.plan, work.folder, work.analysis, work.n_computed, seconds)
        with work.store.locked() if self.experiment.is_study else nullcontext():
            self.changes += self._destination(work.folder).write_results(work.analysis.tables, record)
        return record

    def _write_ranks(self, records: list[RunRecord]) -> list[Notice]:
        sets = list(zip(self.sets, records, strict=True))
        config = StoredConfig(**self.experiment.config.model_dump(mode="json", exclude_defaults=True))
        scored = [ScoredSet(work.plan, record, work.analysis.tables) for work, record in sets]
        tables, notices = analyse_study(scored, config.control)
        study = RunRecord(
            **records[0].model_dump(include=_SAME_IN_EVERY_SET),
            name=self.name,
            notes=notices,
            sets={record.name: Results(work.folder, record).fingerprint() for work, record in sets},
            config=config,
        )
        self.changes += self._destination(self.folder).write_results(tables, study)
        return notices
