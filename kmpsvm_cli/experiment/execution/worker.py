"""What runs in a worker, on this machine or another."""

import hashlib
import sys
import time
from collections import Counter
from functools import cache
from pathlib import Path

import numpy as np

import kmpsvm_cli

from ...datasets.dataset import Dataset
from ...methods.lookup import in_use
from ...solvers.compiled import one_thread
from ..tasks import Result, Task

_DATASETS: dict[str, Dataset] = {}  # by digest: data arrives once, and tasks only name it
_HOLDERS: Counter[str] = Counter()  # Two clients of one cluster may use the same data.


@cache
def fingerprint() -> str:
    """The version, and a hash of the source so that two commits of one version differ."""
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


def execute(task: Task) -> tuple[str, Result | str]:
    """The task's key, with its result or the reason that it failed."""
    try:
        if task.realization.digest not in _DATASETS:
            raise LookupError(f"a worker with kmpsvm {fingerprint()} joined, which is not the client's version")
        # BLAS results differ in their last bits between thread counts.
        with in_use(task.method, task.plugin, task.version) as method, one_thread():
            start = time.thread_time()  # A task has one thread, and its CPU time does not depend on other load.
            result = task.compute(method, _DATASETS[task.realization.digest])
            seconds = time.thread_time() - start
    except Exception as error:  # One task's failure must not stop the others.
        return task.key, f"{task}: {type(error).__name__}: {error}"
    return task.key, result | {"seconds": np.array(seconds)}
