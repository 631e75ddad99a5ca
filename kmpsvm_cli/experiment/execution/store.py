"""Finished tasks on disk, each in a .npz file that is named by the task's hash, and the lock on a results folder."""

import io
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from zipfile import ZipFile

import numpy as np
from filelock import FileLock, Timeout

from ...core.errors import ConfigError
from ...storage.ownership import refuse_obstacles
from ...storage.writing import is_taken, refuse_unwritable, remove_drafts, write_atomically
from ..task_results import Result
from ..tasks import Task
from .stored_form import as_arrays, from_arrays

LOCK = ".lock"
# The lock is an empty file. On a file system without flock, filelock writes the process, its host and its start there.
_LOCK_CONTENTS = re.compile(rb"(\d+\n\S+\n(\d+\n)?)?")
_TASK_FILE = re.compile(r"[0-9a-f]{32}\.npz")


class Store:
    def __init__(self, results_folder: Path) -> None:
        self.folder = results_folder / "tasks"

    def check(self) -> None:
        """Raise OSError unless tasks can be stored here, and the results folder can be locked."""
        is_blocked = is_taken(self.folder) and not self.folder.is_dir()
        refuse_obstacles([self.folder] if is_blocked else lock_obstacles(self.folder.parent))
        refuse_unwritable([self.folder / "task.npz"])

    def remove_drafts(self) -> None:
        """Delete what a killed run left half written. The caller holds the lock."""
        remove_drafts(self.folder, _TASK_FILE.fullmatch)

    def load(self, task: Task) -> Result | None:
        """Return None unless the file is there and whole. Zip's checksums find damage, and nothing is unpickled."""
        try:
            with ZipFile(self.folder / f"{task.key}.npz") as archive:
                record = np.lib.format.read_array(io.BytesIO(archive.read(f"{task.key}.npy")))
            return from_arrays(task.stage, {name: record[name].copy() for name in record.dtype.names or ()})
        except Exception:  # Damage surfaces as many types, from zipfile, zlib and numpy; each means "run it again".
            return None

    def save(self, task: Task, result: Result) -> None:
        """Store a result as the fields of one array, since each member of an archive takes long to write and read."""
        arrays = as_arrays(result)
        record = np.zeros((), [(name, array.dtype, array.shape) for name, array in arrays.items()])
        for name, array in arrays.items():
            record[name] = array
        archive = io.BytesIO()
        np.savez_compressed(archive, allow_pickle=False, **{task.key: record})
        self.folder.mkdir(parents=True, exist_ok=True)
        write_atomically({self.folder / f"{task.key}.npz": archive.getvalue()})


def lock_obstacles(results_folder: Path) -> list[Path]:
    """Return what stands in the place of the folder's lock and is not one, since locking would empty it."""
    file = results_folder / LOCK
    if not is_taken(file):
        return []
    is_lock = file.is_file() and not file.is_symlink()
    if is_lock and file.stat().st_size:  # An empty one is not opened, as Windows forbids reading a held lock.
        is_lock = bool(_LOCK_CONTENTS.fullmatch(file.read_bytes()))
    return [] if is_lock else [file]


@contextmanager
def locked(results_folder: Path) -> Iterator[None]:
    """Hold a results folder for this process alone. The lock ends with the process."""
    results_folder.mkdir(parents=True, exist_ok=True)
    try:
        with warnings.catch_warnings(action="ignore", category=UserWarning):  # filelock's, where flock is missing
            lock = FileLock(results_folder / LOCK).acquire(timeout=0.5)
    except Timeout:
        raise ConfigError(
            f"{results_folder}: another run is using this folder; wait, or change --out. "
            f"If none is, delete {results_folder / LOCK}"
        ) from None
    with lock:
        yield
