"""Running an experiment: the tasks of all its sets, then each set's tables, and then a study's ranks."""

import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import pandas as pd

from ...core.errors import ConfigError, RunError
from ...core.notice import Notice
from ...storage.folder import Changes, Destination
from ...storage.layout import tables_called_for
from ...storage.ownership import refuse_obstacles
from ...storage.results import Results, open_results
from ...storage.run_record import RUN_FILE, STUDY_FILE, MethodRecord, RunRecord, StoredConfig
from ..analysis.study import ScoredSet, analyse_study
from ..plan import Plan
from ..planning import Experiment
from .provenance import file_digests, run_record
from .redaction import Redaction
from .scheduling import Progress, Work, finish, task_bytes
from .store import lock_obstacles, locked
from .workers import Pool

_SAME_IN_EVERY_SET = {"format_version", "rules", "description", "overrides", "task", "metrics"}


@dataclass(frozen=True)
class RunOptions:
    force: bool = False  # Another experiment's results are replaced, and a file of the user's is set aside.
    recompute: bool = False  # Stored tasks run again.
    with_cells: bool = False  # Notes and tables may quote cells of the user's data.


class Run:
    """One experiment or study on its way to a results folder.

    Each set of a study has a folder in the study's folder. An experiment's one set has the experiment's folder itself.
    """

    def __init__(self, experiment: Experiment, folder: Path, pool: Pool, options: RunOptions | None = None) -> None:
        """Raise ConfigError if some task would not fit in memory."""
        self.experiment = experiment
        self.folder = folder
        self.pool = pool
        self.options = options or RunOptions()
        self.name = experiment.config.name
        self.changes = Changes()
        self.notices: list[Notice] = []  # about the results, once there are any, and with nothing withheld
        data_bytes = sum(8 * plan.dataset.features.size for plan in experiment.sets)  # Every worker has every set.
        self.sets = [self._work_for(plan, max(0, pool.memory() - data_bytes)) for plan in experiment.sets]
        self.task_bytes = data_bytes + max(work.task_bytes for work in self.sets)

    def plan_notices(self) -> Iterator[Notice]:
        """Yield what the user should know before the run."""
        for plan in self.experiment.sets:
            for notice in plan.notices:
                yield notice.about(plan.config.name) if self.experiment.is_study else notice

    @property
    def n_failed_fits(self) -> int:
        return sum(work.analysis.n_failed_fits for work in self.sets)

    @cached_property
    def n_planned_tasks(self) -> int:
        """The tasks that are known before any tuning. A few more may follow from its choices."""
        plans = self.experiment.sets
        return sum(len([*plan.grid_tasks(entry)]) + plan.count_fits(entry) for plan in plans for entry in plan.entries)

    @property
    def n_finished_tasks(self) -> int:
        return min(self.n_planned_tasks, sum(len(work.results) for work in self.sets))

    def check_destination(self) -> None:
        """Raise OSError if this run would have to replace what it may not, or could not write its results."""
        refuse_obstacles(lock_obstacles(self.folder))
        if self.experiment.is_study:
            config = self.experiment.config.model_dump(mode="json", exclude_none=True)
            tables = tables_called_for(config, any_linear=False)
            self._destination(self.folder).check([STUDY_FILE, *(f"{name}.csv" for name in tables)], config)
        for work in self.sets:
            work.store.check()
            config = work.plan.config.model_dump(mode="json", exclude_none=True)
            tables = tables_called_for(config, any(entry.method.linear for entry in work.plan.entries))
            names = [RUN_FILE, *(f"{name}.csv" for name in tables)]
            self._destination(work.folder).check(names, config, file_digests(work.plan).values())

    def complete(self, progress: Progress, allow_empty: bool = False) -> Results:
        """Run the tasks that are not stored, and write the results.

        No table is replaced until every set is finished, so that all the tables agree with each other.
        """
        start = time.perf_counter()
        self.check_destination()
        with locked(self.folder):
            for work in self.sets:
                work.store.remove_drafts()
            finish(self.sets, self.name, self.pool, self.task_bytes, progress)
            if not allow_empty:
                self._refuse_no_results()
            self.check_destination()  # Again, after the long work and before the first table is replaced.
            records = [self._write_set(work, time.perf_counter() - start) for work in self.sets]
            self.notices = self._write_ranks(records) if self.experiment.is_study else self.sets[0].analysis.notices
            return open_results(self.folder)

    def _work_for(self, plan: Plan, available_bytes: int) -> Work:
        is_study = self.experiment.is_study
        try:
            needed_bytes = task_bytes(plan, available_bytes)
        except ConfigError as error:
            raise ConfigError(f"set {plan.config.name!r} of {error}" if is_study else error) from None
        folder = self.folder / plan.config.name if is_study else self.folder
        return Work(plan, folder, needed_bytes, self.options.recompute)

    def _destination(self, folder: Path) -> Destination:
        config_file = self.experiment.file
        sets = [work for work in self.sets if folder in (self.folder, work.folder)]
        inputs = [file for work in sets for file in work.plan.files]
        return Destination(folder, config_file, [config_file, *inputs] if config_file else inputs, self.options.force)

    def _refuse_no_results(self) -> None:
        """Tables of nothing must not replace earlier ones."""
        if all(work.analysis.tables["summary"].empty for work in self.sets):
            failures = self.sets[0].analysis.tables["failures"].drop_duplicates(["method", "error"]).head(10)
            listed = "".join(f"\n  {row.method}: {row.error}" for row in failures.itertuples())
            raise RunError(f"{self.sets[0].plan.source}: every fit failed, so no table is written.{listed}")

    def _write_set(self, work: Work, seconds: float) -> RunRecord:
        record = run_record(work.plan, work.folder, work.analysis, work.n_computed, seconds)
        with locked(work.folder) if self.experiment.is_study else nullcontext():
            self._write(work.folder, work.analysis.tables, record, [work.plan])
        return record

    def _write_ranks(self, records: list[RunRecord]) -> list[Notice]:
        sets = list(zip(self.sets, records, strict=True))
        config = StoredConfig(**self.experiment.config.model_dump(mode="json", exclude_defaults=True))
        scored = [ScoredSet(work.plan, record, work.analysis.tables, work.analysis.sweeps) for work, record in sets]
        tables, notices = analyse_study(scored, config.control)
        study = RunRecord(
            **records[0].model_dump(include=_SAME_IN_EVERY_SET),
            name=self.name,
            notes=notices,
            methods=_methods_of_all(records),
            sets={record.name: Results(work.folder, record).fingerprint() for work, record in sets},
            config=config,
        )
        self._write(self.folder, tables, study, self.experiment.sets)
        return notices

    def _write(
        self, folder: Path, tables: Mapping[str, pd.DataFrame], record: RunRecord, plans: Sequence[Plan]
    ) -> None:
        """All results are written through here, so that none escapes the redaction."""
        if self.options.with_cells:
            record = record.model_copy(update={"holds_cells": True})
        else:
            redaction = Redaction(plans)
            tables, record = redaction.tables(tables), redaction.record(record)
        self.changes += self._destination(folder).write_results(tables, record)


def _methods_of_all(records: Sequence[RunRecord]) -> dict[str, MethodRecord]:
    """Describe a study's methods. A set with many classes may lack the small sizes, and one with two has no scheme."""
    methods = {}
    for label, method in records[0].methods.items():
        in_sets = [record.methods[label] for record in records]
        sizes = sorted({size for in_set in in_sets for size in in_set.sizes})
        scheme = max(in_set.multiclass for in_set in in_sets)
        methods[label] = method.model_copy(update={"sizes": sizes, "multiclass": scheme})
    return methods
