"""Finished tasks on disk: one .npz file each, named by the task's hash."""

import io
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from zipfile import ZipFile

import numpy as np
from filelock import FileLock, Timeout

from ...core.errors import ConfigError
from ...storage.writing import is_taken, remove_drafts, write_atomically
from ..row_scores import Result
from ..tasks import Task


class Store:
    def __init__(self, results_folder: Path) -> None:
        self.folder = results_folder / "tasks"
        self.lock_file = results_folder / ".lock"

    def obstacles(self) -> list[Path]:
        """What is not ours, and stands where the tasks or the lock go. Our lock is an empty file."""
        blocked = is_taken(self.folder) and not self.folder.is_dir()
        return ([self.folder] if blocked else []) + self.lock_obstacles()

    def lock_obstacles(self) -> list[Path]:
        lock = self.lock_file
        return [lock] if lock.is_symlink() or lock.is_dir() or (lock.exists() and lock.stat().st_size) else []

    def load(self, task: Task) -> Result | None:
        """None unless the file is there and whole. Zip's checksums find damage, and nothing is unpickled."""
        try:
            with ZipFile(self.folder / f"{task.key}.npz") as archive:
                record = np.lib.format.read_array(io.BytesIO(archive.read(f"{task.key}.npy")))
            return {name: record[name].copy() for name in record.dtype.names or ()}
        except Exception:  # Damage surfaces as many types, from zipfile, zlib and numpy; each means "run it again".
            return None

    def save(self, task: Task, result: Result) -> None:
        """As the fields of one array, since each member of an archive takes longer than a small task's data."""
        record = np.zeros((), [(name, array.dtype, array.shape) for name, array in result.items()])
        for name, array in result.items():
            record[name] = array
        archive = io.BytesIO()
        np.savez_compressed(archive, allow_pickle=False, **{task.key: record})
        self.folder.mkdir(parents=True, exist_ok=True)
        write_atomically({self.folder / f"{task.key}.npz": archive.getvalue()})

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Sole use of the results folder. The system drops the lock if the process dies."""
        self.folder.parent.mkdir(parents=True, exist_ok=True)
        try:
            lock = FileLock(self.lock_file).acquire(timeout=0)
        except Timeout:
            raise ConfigError(
                f"{self.folder.parent}: another run is using this folder; wait, or change --out"
            ) from None
        with lock:
            remove_drafts(self.folder, re.compile(r"[0-9a-f]{32}\.npz").fullmatch)
            yield
