"""The start of a worker on this machine.

The parent waits until a worker has read these arguments, which it does after importing this module. So the slow
imports come later, and all the workers make them at the same time.
"""

import gc
import os
import pickle
import signal
import threading
import time
from contextlib import suppress

import psutil


def start_local_worker(packed_datasets: bytes, parent: int, folder: str) -> None:
    """Set a worker up with its data. It leaves Ctrl-C to the parent, and ends if the parent is killed outright."""
    os.chdir(folder)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_follow, args=(parent,), daemon=True).start()
    gc.disable()  # The libraries' objects live for good, and the collector would walk them again and again.
    from .workers import receive

    gc.freeze()
    gc.enable()
    for dataset in pickle.loads(packed_datasets):
        receive(dataset)


def _follow(parent: int) -> None:
    with suppress(psutil.NoSuchProcess):  # Not os.getppid(), which on Windows stays the same.
        process = psutil.Process(parent)
        while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
            time.sleep(0.2)
    os._exit(1)
