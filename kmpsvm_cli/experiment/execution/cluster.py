"""A dask cluster as the pool. Its workers share no files with the client, which stores every result itself."""

import logging
import pickle
import uuid
import warnings
from collections.abc import Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from typing import Any

from joblib import parallel_config

from ...core.errors import ConfigError, RunError
from ...datasets.dataset import Dataset
from ..tasks import Task
from .pools import WORKER_BYTES, Dispatch, Outcomes, dispatched
from .worker import fingerprint

CONNECT_SECONDS = 5
WORKER_SECONDS = 10


@contextmanager
def connect(address: str) -> Iterator["ClusterPool"]:
    try:
        from distributed import Client
        from distributed.versions import VersionMismatchWarning
    except ImportError:
        raise ConfigError("--scheduler needs the extra kmpsvm[cluster]: run `pip install distributed`") from None
    logging.disable(logging.ERROR)  # dask logs tracebacks, where our own messages say what went wrong.
    try:
        with warnings.catch_warnings(action="ignore", category=VersionMismatchWarning):  # Ours names what matters.
            client = Client(address, timeout=CONNECT_SECONDS)
    except (OSError, ValueError, RuntimeError) as error:
        raise ConfigError(f"--scheduler {address}: cannot reach a dask scheduler there ({error})") from None
    with client:
        try:
            client.wait_for_workers(1, timeout=WORKER_SECONDS)
        except TimeoutError:
            raise ConfigError(f"--scheduler {address}: it has no workers; start one with `dask worker`") from None
        _check_pythons(client, address)
        _check_versions(client, address)
        yield ClusterPool(client)


def _check_pythons(client: Any, address: str) -> None:
    """Before any code is sent, since code from another Python crashes the process that runs it."""
    versions = client.get_versions()
    places = {f"the worker {name}": found for name, found in versions["workers"].items()}
    ours = versions["client"]["host"]["python"].split(".")[:2]
    for place, found in (places | {"the scheduler": versions["scheduler"]}).items():
        if (theirs := found["host"]["python"].split(".")[:2]) != ours:
            raise ConfigError(
                f"--scheduler {address}: Python is version {'.'.join(ours)} here but {'.'.join(theirs)} on {place}; "
                "use the same one everywhere"
            )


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
        import dask.config

        self.client = client
        # Past this share of its memory limit, a worker starts no more tasks.
        pauses = client.run(dask.config.get, "distributed.worker.memory.pause")
        self._memory = min(
            int((pauses.get(name) or 1) * (each["memory_limit"] or 2**62) - WORKER_BYTES) // each["nthreads"]
            for name, each in client.scheduler_info(n_workers=-1)["workers"].items()
        )

    def memory(self) -> int:
        return max(0, self._memory)

    def workers(self, task_bytes: int) -> int:
        return sum(self.client.nthreads().values())

    @contextmanager
    def holding(self, datasets: Sequence[Dataset], task_bytes: int) -> Iterator[Dispatch]:
        from distributed import KilledWorker
        from distributed.client import ClosedClientError
        from distributed.comm import CommClosedError

        from .dask_adapters import DataDelivery

        name = f"kmpsvm-{uuid.uuid4().hex}"
        try:
            self.client.register_plugin(DataDelivery(pickle.dumps(datasets), fingerprint()), name=name)
            yield self._dispatched
        except (KilledWorker, CommClosedError, ClosedClientError, CancelledError) as error:
            raise RunError(f"the cluster failed ({type(error).__name__}); finished tasks are kept") from None
        finally:
            if self.client.status == "running":
                with suppress(OSError, KeyError, ValueError):  # The scheduler or a worker may be gone.
                    self.client.unregister_worker_plugin(name)

    @contextmanager
    def _dispatched(self, tasks: Sequence[Task]) -> Iterator[Outcomes]:
        from .dask_adapters import RemoteBackend

        with parallel_config(RemoteBackend(client=self.client)), dispatched(tasks, -1) as outcomes:
            yield outcomes
