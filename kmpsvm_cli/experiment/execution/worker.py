"""What runs in a worker, on this machine or another."""

import hashlib
import os
import pickle
import signal
import threading
import time
from collections import Counter
from functools import cache
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

import kmpsvm_cli

from ...datasets.dataset import Dataset
from .tasks import Result, Task

_DATASETS: dict[str, Dataset] = {}  # by digest: data arrives once, and tasks only name it
_HOLDERS: Counter[str] = Counter()  # Two clients of one cluster may use the same data.


@cache
def fingerprint() -> str:
    """The version, and a hash of the source so that two commits of one version differ."""
    sources = sorted(Path(kmpsvm_cli.__file__).parent.rglob("*.py"), key=Path.as_posix)
    digest = hashlib.sha256("".join(file.read_text("utf-8") for file in sources).encode()).hexdigest()
    return f"{kmpsvm_cli.__version__} (source {digest[:8]})"


def receive(dataset: Dataset) -> None:
    _DATASETS[dataset.digest] = dataset
    _HOLDERS[dataset.digest] += 1


def forget(digest: str) -> None:
    _HOLDERS[digest] -= 1
    if not _HOLDERS[digest]:
        del _DATASETS[digest]


def start_local_worker(packed_dataset: bytes, parent: int) -> None:
    """The parent answers Ctrl-C. Should it be killed outright, the worker notices and follows."""

    def follow_parent() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=follow_parent, daemon=True).start()
    receive(pickle.loads(packed_dataset))


def execute(task: Task) -> tuple[str, Result | str]:
    """The task's key, with its result or the reason that it failed."""
    start = time.thread_time()  # A task has one thread, and its CPU time does not depend on other load.
    try:
        if task.realization.digest not in _DATASETS:
            raise LookupError(f"a worker with kmpsvm {fingerprint()} joined, which is not the client's version")
        with threadpool_limits(1):  # BLAS results differ in their last bits between thread counts.
            result = task.run(_DATASETS[task.realization.digest])
    except Exception as error:  # One task's failure must not stop the others.
        return task.key, f"{task}: {type(error).__name__}: {error}"
    return task.key, result | {"seconds": np.array(time.thread_time() - start)}
