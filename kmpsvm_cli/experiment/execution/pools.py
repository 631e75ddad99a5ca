"""Where tasks run: what any pool of workers offers, and the pool of this machine's cores."""

import os
import pickle
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from typing import Protocol

from joblib import Parallel, cpu_count, delayed, parallel_config

from ...core.memory import available_bytes
from ...datasets.dataset import Dataset
from ..tasks import Result, Task
from . import worker
from .local_start import start_local_worker

WORKER_BYTES = 250 * 2**20  # an idle worker's libraries
Outcomes = Iterator[tuple[str, Result | str]]
Dispatch = Callable[[Sequence[Task]], AbstractContextManager[Outcomes]]


class Pool(Protocol):
    def memory(self) -> int:
        """The most that one task may take."""

    def workers(self, task_bytes: int) -> int: ...

    def holding(self, datasets: Sequence[Dataset], task_bytes: int) -> AbstractContextManager[Dispatch]:
        """Workers that have this data, for any number of rounds of tasks."""


@contextmanager
def _dispatched(tasks: Sequence[Task], workers: int) -> Iterator[Outcomes]:
    """Outcomes as they finish. Leaving early cancels the rest."""
    parallel = Parallel(workers, return_as="generator_unordered", batch_size=1)
    outcomes = parallel(delayed(worker.execute)(task) for task in tasks)
    try:
        yield outcomes
    finally:
        with warnings.catch_warnings(action="ignore", category=UserWarning):  # joblib's advice about unused results
            outcomes.close()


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
        start = {"initializer": start_local_worker, "initargs": (packed, os.getpid())}
        for dataset in datasets:
            worker.receive(dataset)  # With one job, this process is the worker.
        try:
            with parallel_config("loky", inner_max_num_threads=1, **start):
                yield partial(_dispatched, workers=workers)
        finally:
            for dataset in datasets:
                worker.forget(dataset.digest)
