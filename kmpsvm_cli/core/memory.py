"""How much memory a fit may take."""

from contextlib import suppress
from pathlib import Path

import psutil


def available_bytes() -> int:
    """The least of the free memory, a container's limit and this process's limit."""
    limits = [psutil.virtual_memory().available]
    with suppress(OSError, ValueError):
        limits.append(int(Path("/sys/fs/cgroup/memory.max").read_text()))
    if hasattr(psutil, "RLIMIT_AS"):
        process = psutil.Process()
        if (cap := process.rlimit(psutil.RLIMIT_AS)[0]) != psutil.RLIM_INFINITY:
            limits.append(cap - process.memory_info().vms)
    return max(0, min(limits))


def gibibytes(size: float) -> str:
    return f"{size / 2**30:,.2f} GiB"
