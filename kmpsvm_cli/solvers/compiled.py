"""Compilation and thread control for the few loops that BLAS cannot express."""

import os
import sys
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from functools import cache, lru_cache
from typing import Any

import numba
import numpy as np
import scipy.linalg  # noqa: F401 (its BLAS must be loaded before the controller looks for libraries)
from joblib import cpu_count
from threadpoolctl import ThreadpoolController

from ..core.arrays import Indices

unsigned = np.uint64  # In a compiled loop, an unsigned index needs no test for counting from the end.
_SINGLE_THREADED = ContextVar("alone", default=False)


def compiled(function: Callable[..., Any]) -> Callable[..., Any]:
    """Compile to code that releases the GIL, vectorises its sums, and is kept on disk where a folder is writable."""
    options: dict[str, Any] = {"nogil": True, "fastmath": {"reassoc", "contract", "nsz"}, "error_model": "numpy"}
    # Otherwise fresh code and code read from disk call different copies of a helper, whose sums round differently.
    options["forceinline"] = True
    try:
        return numba.njit(cache=True, **options)(function)
    except RuntimeError:
        return numba.njit(**options)(function)


@cache
def blas_pools() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")


@lru_cache(maxsize=1)
def _all_pools(modules_loaded: int) -> ThreadpoolController:
    """Find the loaded libraries' thread pools, which takes milliseconds.

    `modules_loaded` is only the cache's key, since nothing but an import brings a new pool.
    """
    return ThreadpoolController()


@contextmanager
def one_thread() -> Iterator[None]:
    """Hold BLAS, OpenMP and our compiled loops to one thread."""
    token = _SINGLE_THREADED.set(True)
    try:
        with _all_pools(len(sys.modules)).limit(limits=1):
            yield
    finally:
        _SINGLE_THREADED.reset(token)


def allowed_threads() -> int:
    """Return the number of threads that BLAS may use, so that one limit governs it and our loops."""
    if _SINGLE_THREADED.get():
        return 1
    if pools := blas_pools().info():
        return min(pool["num_threads"] for pool in pools)
    # Apple's Accelerate cannot be asked. It takes every core, unless this variable says otherwise.
    limit = os.environ.get("VECLIB_MAXIMUM_THREADS", "")
    return max(1, int(limit)) if limit.isdecimal() else cpu_count()


class ThreadTeam:
    """Runs work that releases the GIL on several threads. While it is entered, BLAS keeps to one thread."""

    WORTH_SHARING = 2**20  # matrix entries

    def __enter__(self) -> "ThreadTeam":
        self._threads = allowed_threads()
        self._pool = ThreadPoolExecutor(self._threads)
        self._blas_limit = blas_pools().limit(limits=1)
        return self

    def __exit__(self, *_: object) -> None:
        self._pool.shutdown()
        self._blas_limit.restore_original_limits()

    def lent_to_blas(self) -> AbstractContextManager[Any]:
        """Let BLAS use all the threads for a while, as a large product of matrices can."""
        return blas_pools().limit(limits=self._threads)

    def share(self, loop: Callable[[Indices], None], items: Indices, entries_each: int) -> None:
        """Call `loop` on parts of the items, in as many threads as so many matrix entries are worth."""
        threads = min(self._threads, len(items), 1 + len(items) * entries_each // self.WORTH_SHARING)
        if threads == 1:
            loop(items)
        elif threads > 1:  # With no items, there is nothing to do.
            first, *others = np.array_split(items, threads)
            running = [self._pool.submit(loop, part) for part in others]
            loop(first)
            for future in running:
                future.result()

    def map(self, function: Callable[[Any], Any], items: Iterable[Any]) -> Iterable[Any]:
        """Return the results in the items' order, so that sums over them do not depend on the number of threads."""
        items = list(items)
        if min(self._threads, len(items)) > 1:
            return self._pool.map(function, items)
        return map(function, items)
