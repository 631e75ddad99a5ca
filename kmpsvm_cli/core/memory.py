"""How much memory a fit may take."""

from contextlib import suppress
from pathlib import Path

import psutil


def available_bytes() -> int:
    """Return the least of the free memory, a container's limit and this process's limit."""
    limits = [psutil.virtual_memory().available, *container_limits()]
    if hasattr(psutil, "RLIMIT_AS"):
        process = psutil.Process()
        if (cap := process.rlimit(psutil.RLIMIT_AS)[0]) != psutil.RLIM_INFINITY:
            limits.append(cap - process.memory_info().vms)
    return max(0, min(limits))


def require_memory(
    needed: float, work: str, remedy: str, refusal: type[Exception], available: int | None = None
) -> None:
    """Raise `refusal` if some work needs more bytes than are available, by default to this process.

    `work` begins the message, as in "fitting on 90,000 rows", and `remedy` ends it.
    """
    if available is None:
        available = available_bytes()
    if needed > available:
        raise refusal(f"{work} needs {gibibytes(needed)} of memory, and {gibibytes(available)} is available; {remedy}")


def container_limits(root: Path = Path("/")) -> list[int]:
    """Return Linux's limits on this process's control group, of version 1 or 2, and on each group above it."""
    groups = {"": "/", "memory": "/"}  # by controller; version 2 names none
    with suppress(OSError):
        for line in (root / "proc/self/cgroup").read_text().splitlines():
            _, controllers, group = line.split(":", 2)
            groups |= dict.fromkeys(controllers.split(","), group)
    limits = []
    for controller, name in (("", "memory.max"), ("memory", "memory.limit_in_bytes")):
        group_folder = Path(groups[controller].lstrip("/"))
        for folder in (group_folder, *group_folder.parents):
            with suppress(OSError, ValueError):  # No limit is a missing file, or the word "max".
                limits.append(int((root / "sys/fs/cgroup" / controller / folder / name).read_text()))
    return limits


def gibibytes(size: float) -> str:
    return f"{size / 2**30:,.2f} GiB"
