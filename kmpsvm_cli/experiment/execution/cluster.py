"""A dask cluster as the pool. Its workers share no files with the client, which stores every result itself."""

import logging
import pickle
import uuid
from collections.abc import Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from typing import Any

from joblib import parallel_config

from ...datasets.dataset import Dataset
from ..errors import ConfigError, RunError
from .pools import Outcomes, dispatched
from .tasks import Task
from .worker import fingerprint

CONNECT_SECONDS = 5
WORKER_SECONDS = 10


@contextmanager
def connect(address: str) -> Iterator["ClusterPool"]:
    try:
        from distributed import Client
    except ImportError:
        raise ConfigError('--scheduler needs the extra `cluster`: run pip install ".[cluster]" in a clone') from None
    logging.disable(logging.ERROR)  # dask logs tracebacks, where our own messages say what went wrong.
    try:
        client = Client(address, timeout=CONNECT_SECONDS)
    except (OSError, ValueError, RuntimeError) as error:
        raise ConfigError(f"--scheduler {address}: cannot reach a dask scheduler there ({error})") from None
    with client:
        try:
            client.wait_for_workers(1, timeout=WORKER_SECONDS)
        except TimeoutError:
            raise ConfigError(f"--scheduler {address}: it has no workers; start one with `dask worker`") from None
        _check_versions(client, address)
        pool = ClusterPool(client)
        try:
            yield pool
        finally:
            pool.withdraw_data()


def _check_versions(client: Any, address: str) -> None:
    def installed() -> str:  # Being local, it travels as code and so runs even where kmpsvm is missing.
        from importlib import import_module

        try:
            return import_module("kmpsvm_cli.experiment.execution.worker").fingerprint()
        except (ImportError, AttributeError):
            return "not installed"

    for name, version in client.run(installed).items():
        if version != fingerprint():
            raise ConfigError(
                f"--scheduler {address}: kmpsvm is version {fingerprint()} here but {version} on the worker {name}; "
                "install the same one everywhere"
            )


class ClusterPool:
    def __init__(self, client: Any) -> None:
        self.client = client
        self.plugins: dict[str, str] = {}  # by the data's digest

    def memory(self) -> int:
        workers = self.client.scheduler_info(n_workers=-1)["workers"].values()
        return min((each["memory_limit"] or 2**62) // each["nthreads"] for each in workers)

    def workers(self, task_bytes: int) -> int:
        return sum(self.client.nthreads().values())

    @contextmanager
    def run(self, tasks: Sequence[Task], dataset: Dataset, task_bytes: int) -> Iterator[Outcomes]:
        from distributed import KilledWorker
        from distributed.client import ClosedClientError
        from distributed.comm import CommClosedError

        from .dask_adapters import DataDelivery, RemoteBackend

        try:
            if dataset.digest not in self.plugins:
                self.plugins[dataset.digest] = name = f"kmpsvm-{uuid.uuid4().hex}"
                self.client.register_plugin(DataDelivery(pickle.dumps(dataset), fingerprint()), name=name)
            with parallel_config(RemoteBackend(client=self.client)), dispatched(tasks, -1) as outcomes:
                yield outcomes
        except (KilledWorker, CommClosedError, ClosedClientError, CancelledError) as error:
            raise RunError(f"the cluster failed ({type(error).__name__}); finished tasks are kept") from None

    def withdraw_data(self) -> None:
        for name in self.plugins.values():
            if self.client.status == "running":
                with suppress(OSError, KeyError, ValueError):  # The scheduler or a worker may be gone.
                    self.client.unregister_worker_plugin(name)
