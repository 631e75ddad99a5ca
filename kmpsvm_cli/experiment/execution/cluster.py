"""A dask cluster as the pool. Its workers share no files with the client, which stores every result itself."""

import logging
import pickle
import uuid
import warnings
from collections.abc import Generator, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import closing, contextmanager, suppress
from typing import Any

from threadpoolctl import threadpool_limits

from ...core.errors import ConfigError, RunError
from ...datasets.dataset import Dataset
from ..task_results import Result
from ..tasks import Task
from .workers import WORKER_BYTES, Dispatch, FinishedTasks, execute, fingerprint, forget, receive

CONNECT_SECONDS = 5
WORKER_SECONDS = 10
NO_MEMORY_LIMIT = 2**62
TASKS_A_MESSAGE = 500  # dask warns of a large message, and workers wait until it is read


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
    """Check this before any code is sent, since code from another Python crashes the process that runs it."""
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
            return import_module("kmpsvm_cli.experiment.execution.workers").fingerprint()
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
        workers = client.scheduler_info(n_workers=-1)["workers"]
        self._memory = min(_bytes_for_a_task(worker, pauses.get(name) or 1) for name, worker in workers.items())

    def memory(self) -> int:
        return max(0, self._memory)

    def workers(self, task_bytes: int) -> int:
        return sum(self.client.nthreads().values())

    @contextmanager
    def holding(self, datasets: Sequence[Dataset], task_bytes: int) -> Iterator[Dispatch]:
        from distributed import KilledWorker
        from distributed.client import ClosedClientError
        from distributed.comm import CommClosedError

        name = f"kmpsvm-{uuid.uuid4().hex}"
        try:
            self.client.register_plugin(_data_delivery(datasets), name=name)
            yield self._dispatched
        except (KilledWorker, CommClosedError, ClosedClientError, CancelledError) as error:
            raise RunError(f"the cluster failed ({type(error).__name__}); finished tasks are kept") from None
        finally:
            if self.client.status == "running":
                with suppress(OSError, KeyError, ValueError):  # The scheduler or a worker may be gone.
                    self.client.unregister_worker_plugin(name)

    @contextmanager
    def _dispatched(self, tasks: Sequence[Task]) -> Iterator[FinishedTasks]:
        """Yield the tasks' results as they finish. Leaving early cancels the rest."""
        from distributed import as_completed

        unfinished = set(self.client.map(execute, tasks, pure=False, batch_size=TASKS_A_MESSAGE))

        def task_results() -> Generator[tuple[str, Result], None, None]:
            for future in as_completed(unfinished):
                unfinished.remove(future)  # A worker keeps a result until its future is dropped.
                yield future.result()

        try:
            with closing(task_results()) as finished:
                yield finished
        finally:
            if unfinished and self.client.status == "running":
                with suppress(OSError):  # The scheduler may be gone.
                    self.client.cancel(list(unfinished))


def _bytes_for_a_task(worker: dict[str, Any], usable_share: float) -> int:
    limit = worker["memory_limit"] or NO_MEMORY_LIMIT
    return int(usable_share * limit - WORKER_BYTES) // worker["nthreads"]


def _data_delivery(datasets: Sequence[Dataset]) -> Any:
    """Return a dask plug-in that brings the data sets to each worker once, also to those that join later."""
    from distributed import WorkerPlugin

    packed, version, digests = pickle.dumps(datasets), fingerprint(), [dataset.digest for dataset in datasets]

    class DataDelivery(WorkerPlugin):
        def setup(self, worker: Any) -> None:
            if fingerprint() == version:
                # For good: one task's limit would otherwise be lifted while another thread's task still runs.
                threadpool_limits(1)
                for dataset in pickle.loads(packed):
                    receive(dataset)

        def teardown(self, worker: Any) -> None:
            if fingerprint() == version:
                for digest in digests:
                    forget(digest)

    return DataDelivery()
