"""The time and peak memory of one `make reproduce-all`. It needs an empty results folder, and fills it."""

import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil
from measure import TARGET_HEADER, against, print_table

ROOT = Path(__file__).resolve().parent.parent


def resident_bytes(process):
    """Return the memory of a process and all under it. Libraries that they share count once for each."""
    total = 0
    for member in [process, *process.children(recursive=True)]:
        with suppress(psutil.NoSuchProcess):
            total += member.memory_info().rss
    return total


def main():
    if any((ROOT / "results").glob("*")):
        sys.exit("Move results/ aside first, since a run reuses what it finds there.")
    start, peak = time.perf_counter(), 0
    make = psutil.Popen(["make", "reproduce-all"], cwd=ROOT, stdin=subprocess.DEVNULL)
    while make.poll() is None:
        peak = max(peak, resident_bytes(make))
        time.sleep(0.25)
    if make.returncode:
        sys.exit(make.returncode)
    minutes = (time.perf_counter() - start) / 60
    rows = [against("minutes", minutes, high=60), against("peak GiB of all processes", peak / 2**30, high=4)]
    print_table("make reproduce-all", TARGET_HEADER, rows)


if __name__ == "__main__":
    main()
