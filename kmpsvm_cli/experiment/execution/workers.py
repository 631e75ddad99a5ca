"""Where tasks run: what a worker does, what any pool of workers offers, and the pool of this machine's cores."""

import hashlib
import os
import pickle
import sys
import time
import warnings
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import Protocol

from joblib import Parallel, cpu_count, delayed, parallel_config

import kmpsvm_cli

from ...core.memory import available_bytes
from ...datasets.dataset import Dataset
from ...methods.lookup import in_use
from ...solvers.compiled import one_thread
from ..task_results import Failed, Result
from ..tasks import Task
from .local_start import start_local_worker

WORKER_BYTES = 250 * 2**20  # an idle worker's libraries
FinishedTasks = Iterator[tuple[str, Result]]
Dispatch = Callable[[Sequence[Task]], AbstractContextManager[FinishedTasks]]

_DATASETS: dict[str, Dataset] = {}  # by digest: data arrives once, and tasks only name it
_HOLDERS: Counter[str] = Counter()  # Two clients of one cluster may use the same data.


@cache
def fingerprint() -> str:
    """Return the version, and a hash of the source so that two commits of one version differ."""
    sources = sorted(Path(kmpsvm_cli.__file__).parent.rglob("*.py"), key=Path.as_posix)
    digest = hashlib.sha256("".join(file.read_text("utf-8") for file in sources).encode()).hexdigest()
    return f"{kmpsvm_cli.__version__} (source {digest[:8]}, Python {sys.version_info.major}.{sys.version_info.minor})"


def receive(dataset: Dataset) -> None:
    _DATASETS[dataset.digest] = dataset
    _HOLDERS[dataset.digest] += 1


def forget(digest: str) -> None:
    _HOLDERS[digest] -= 1
    if not _HOLDERS[digest]:
        del _DATASETS[digest]


def execute(task: Task) -> tuple[str, Result]:
    """Run a task, and return its key and its result. Any error becomes a result too."""
    try:
        if task.realization.digest not in _DATASETS:
            raise LookupError(f"a worker with kmpsvm {fingerprint()} joined, which is not the client's version")
        # BLAS results differ in their last bits between thread counts.
        with in_use(task.method, task.plugin, task.version) as method, one_thread():
            start = time.thread_time()  # A task has one thread, and its CPU time does not depend on other load.
            result = task.compute(method, _DATASETS[task.realization.digest])
            seconds = time.thread_time() - start
    except Exception as error:  # One task's failure must not stop the others.
        return task.key, Failed(f"{type(error).__name__}: {error}")
    return task.key, replace(result, seconds=seconds)


class Pool(Protocol):
    def memory(self) -> int:
        """Return the most bytes that one task may take."""

    def workers(self, task_bytes: int) -> int:
        """Return how many tasks of this size run at once."""

    def holding(self, datasets: Sequence[Dataset], task_bytes: int) -> AbstractContextManager[Dispatch]:
        """Start workers that hold this data, and yield a function that gives them a round of tasks."""


@contextmanager
def _dispatched(tasks: Sequence[Task], workers: int) -> Iterator[FinishedTasks]:
    """Yield the tasks' results as they finish. Leaving early cancels the rest."""
    parallel = Parallel(workers, return_as="generator_unordered", batch_size=1)
    task_results = parallel(delayed(execute)(task) for task in tasks)
    try:
        yield task_results
    finally:
        with warnings.catch_warnings(action="ignore", category=UserWarning):  # joblib's advice about unused results
            task_results.close()


class LocalPool:
    def __init__(self, jobs: int | None) -> None:
        self.jobs = jobs or cpu_count()
        self._available = available_bytes()  # before workers take their share

    def memory(self) -> int:
        return self._available

    def workers(self, task_bytes: int) -> int:
        return max(1, min(self.jobs, self._available // (task_bytes + WORKER_BYTES)))

    @contextmanager
    def holding(self, datasets: Sequence[Dataset], task_bytes: int) -> Iterator[Dispatch]:
        workers = self.workers(task_bytes)
        packed = pickle.dumps(datasets if workers > 1 else [])
        # joblib reuses workers only while these stay the same, so none is left in an earlier working folder.
        start = {"initializer": start_local_worker, "initargs": (packed, os.getpid(), str(Path.cwd()))}
        for dataset in datasets:
            receive(dataset)  # With one job, this process is the worker.
        try:
            with parallel_config("loky", inner_max_num_threads=1, **start):
                yield partial(_dispatched, workers=workers)
        finally:
            for dataset in datasets:
                forget(dataset.digest)
