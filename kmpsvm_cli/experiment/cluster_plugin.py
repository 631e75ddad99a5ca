"""Delivery of a data set to each dask worker, once, including workers that join or restart later."""

import pickle
from typing import Any

from distributed import WorkerPlugin
from threadpoolctl import threadpool_limits

from .worker import fingerprint, forget, receive


class DataDelivery(WorkerPlugin):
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
