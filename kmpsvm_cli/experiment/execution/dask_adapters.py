"""The classes that extend dask and its joblib back end. Importing this needs the extra `cluster`.

joblib has no public name for that back end's class. Only this file imports it, and test_dask_adapters.py pins what
it relies on.
"""

import pickle
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any

from distributed import WorkerPlugin
from joblib._dask import DaskDistributedBackend
from threadpoolctl import threadpool_limits

from .worker import fingerprint, forget, receive


class RemoteBackend(DaskDistributedBackend):
    def effective_n_jobs(self, n_jobs: int) -> int:
        """Given a cluster of one thread, joblib would run the tasks on the client."""
        return max(2, super().effective_n_jobs(n_jobs))

    def submit(self, func: Any, callback: Callable[[Any], None]) -> Future[Any]:
        """joblib never hears of a task that dask gave up on, and would wait for ever."""
        future = super().submit(func, callback)
        future.add_done_callback(lambda done: callback(done.exception()) if done.exception() else None)
        return future


class DataDelivery(WorkerPlugin):
    """Brings the data sets to each worker once, also to those that join or restart later."""

    def __init__(self, packed_datasets: bytes, client_version: str) -> None:
        self.packed_datasets, self.client_version = packed_datasets, client_version
        self.digests: list[str] = []

    def setup(self, worker: Any) -> None:
        if fingerprint() == self.client_version:
            # For good: one task's limit would otherwise be lifted while another thread's task still runs.
            threadpool_limits(1)
            for dataset in pickle.loads(self.packed_datasets):
                receive(dataset)
                self.digests.append(dataset.digest)

    def teardown(self, worker: Any) -> None:
        for digest in self.digests:
            forget(digest)
