"""Compilation and thread control for the few loops that BLAS cannot express."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import Any

import numba
import numpy as np
import scipy.linalg  # noqa: F401 (its BLAS must be loaded before the controller looks for libraries)
from threadpoolctl import ThreadpoolController

from ..core.arrays import Indices


def compiled(function: Callable[..., Any]) -> Callable[..., Any]:
    """Machine code that releases the GIL, vectorises its sums, and is kept on disk where a folder is writable."""
    options: dict[str, Any] = {"nogil": True, "fastmath": {"reassoc", "contract", "nsz"}, "error_model": "numpy"}
    try:
        return numba.njit(cache=True, **options)(function)
    except RuntimeError:
        return numba.njit(**options)(function)


@cache
def blas_pools() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")


def allowed_threads() -> int:
    """As many as BLAS may use, so that one limit governs both."""
    return min((pool["num_threads"] for pool in blas_pools().info()), default=1)


class ThreadTeam:
    """Threads for work that releases the GIL. While it is entered they own the cores, and BLAS keeps to one thread."""

    WORTH_SHARING = 2**20  # matrix entries

    def __enter__(self) -> "ThreadTeam":
        self._threads = allowed_threads()
        self._pool = ThreadPoolExecutor(self._threads)
        self._blas_limit = blas_pools().limit(limits=1)
        return self

    def __exit__(self, *_: object) -> None:
        self._pool.shutdown()
        self._blas_limit.restore_original_limits()

    def share(self, loop: Callable[[Indices], None], items: Indices, entries_each: int) -> None:
        threads = min(self._threads, len(items), 1 + len(items) * entries_each // self.WORTH_SHARING)
        if threads:
            own, *others = np.array_split(items, threads)
            running = [self._pool.submit(loop, part) for part in others]
            loop(own)
            for future in running:
                future.result()

    def map(self, function: Callable[[Any], Any], items: Iterable[Any]) -> Iterable[Any]:
        """Results in the items' order, so that sums over them do not depend on the number of threads."""
        items = list(items)
        return (self._pool.map if min(self._threads, len(items)) > 1 else map)(function, items)
