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
    """Brings a data set to each worker once, also to those that join or restart later."""

    def __init__(self, packed_dataset: bytes, client_version: str) -> None:
        self.packed_dataset, self.client_version = packed_dataset, client_version
        self.digest: str | None = None

    def setup(self, worker: Any) -> None:
        if fingerprint() == self.client_version:
            # For good: one task's limit would otherwise be lifted while another thread's task still runs.
            threadpool_limits(1)
            dataset = pickle.loads(self.packed_dataset)
            receive(dataset)
            self.digest = dataset.digest

    def teardown(self, worker: Any) -> None:
        if self.digest:
            forget(self.digest)
