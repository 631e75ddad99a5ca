"""The rule for writing, for a results folder: a file is ours while the folder's ledger lists its hash.

The ledger is written twice. The shared copy is committed with the results. The local copy outlasts a checkout that
leaves ignored files behind, and is written ahead of the files, so that a kill disowns nothing.
"""

import hashlib
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path

from pydantic import BaseModel, ValidationError

from .writing import is_among, is_taken, refuse_inputs, set_aside, write_atomically

SHARED, LOCAL = ".kmpsvm-ledger", ".kmpsvm-ledger.local"
LOCAL_FILES = {"run.json", "sweep.csv", "timings.csv", "REPORT.html"}  # They differ in every run, or are not committed.
_HEADING = b"# The files that kmpsvm wrote here. It replaces or deletes no others.\n"
_BEGUN_LATE = b"# The results are older than this list, so a file that it lacks is renamed to make room."

Sources = Mapping[str, str]  # for each experiment that a file shows: its folder from here, and its fingerprint


class Entry(BaseModel):
    name: str  # relative to the folder, with forward slashes
    sha256: str
    shows: dict[str, str] = {}
    config: str | None = None  # for a table or a record, a hash of the path to the config that was run


def digest(data: bytes) -> str:
    """Line ends do not count, since git may change them on checkout."""
    return hashlib.sha256(data.replace(b"\r\n", b"\n")).hexdigest()


class Ledger:
    """A folder's files as they are at this moment. Open it afresh after any long work."""

    def __init__(self, folder: Path, inputs: Iterable[Path] = ()) -> None:
        """`inputs` are being read, so they count as the user's."""
        self.folder = folder
        self.inputs = list(inputs)
        self.listed: dict[str, Entry] = {}
        self.ours: set[str] = set()
        copies = [file for file in (folder / SHARED, folder / LOCAL) if file.is_file()]
        lines = list(dict.fromkeys(line for file in copies for line in file.read_bytes().splitlines()))
        self.begun_late = _BEGUN_LATE in lines  # If so, files that it lacks may be ours all the same.
        for entry in _entries(lines):
            self.listed.setdefault(entry.name, entry)
            if self._digest_of(entry.name) == entry.sha256:
                self.listed[entry.name] = entry
                self.ours.add(entry.name)

    def check(self, names: Iterable[str], force: bool) -> None:
        """Raises FileExistsError unless all these files may be written."""
        files = {name: self.folder / name for name in names}
        refuse_inputs(files.values(), self.inputs)
        folders = {folder for file in files.values() for folder in file.parents}
        refuse_obstacles(folder for folder in folders if is_taken(folder) and not folder.is_dir())
        refuse_obstacles(file for file in (self.folder / SHARED, self.folder / LOCAL) if not _is_ledger_or_absent(file))
        listed = "".join(f"\n  {file}" for name, file in files.items() if self._is_foreign(name))
        if listed and not (force or self.begun_late):
            raise FileExistsError(
                "these files are in the way, as kmpsvm did not write them or they have been changed since. Move or "
                f"delete them, use another folder, or give --force, which keeps each as NAME.bak:{listed}"
            )

    def write(
        self, contents: Mapping[str, bytes], shows: Sources | None = None, config: str | None = None
    ) -> dict[Path, Path]:
        """Call `check` first. What is not ours is set aside, and the new name of each such file is returned."""
        new = {
            name: Entry(name=name, sha256=digest(data), shows=dict(shows or {}), config=config)
            for name, data in contents.items()
        }
        for name in contents:
            (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        write_atomically({self.folder / LOCAL: self._bytes([*self.listed.values(), *new.values()])})
        differing = [name for name in new if self._is_foreign(name) and self._digest_of(name) != new[name].sha256]
        kept = {self.folder / name: set_aside(self.folder / name) for name in differing}
        write_atomically({self.folder / name: data for name, data in contents.items()})
        self.listed |= new
        self.ours |= new.keys()
        ledger = self._bytes(self.listed[name] for name in sorted(self.listed))
        write_atomically({self.folder / SHARED: ledger, self.folder / LOCAL: ledger})
        return kept

    def remove(self, names: Iterable[str]) -> list[Path]:
        """Delete those of these files that are ours, and return them."""
        removed = sorted(self.ours.intersection(names))
        for name in removed:
            (self.folder / name).unlink(missing_ok=True)
            self.ours.remove(name)
            del self.listed[name]
        return [self.folder / name for name in removed]

    def outdated(self, current: Sources) -> list[str]:
        """The files that show other results than these experiments' current ones."""
        return [
            name
            for name, entry in self.listed.items()
            if any(current.get(source, shown) != shown for source, shown in entry.shows.items())
        ]

    def _is_foreign(self, name: str) -> bool:
        return is_taken(self.folder / name) and name not in self.ours

    def _digest_of(self, name: str) -> str | None:
        """None for what cannot be ours. We make no links, and write nothing outside the folder."""
        file = self.folder / name
        outside = Path(name).is_absolute() or ".." in Path(name).parts
        if outside or file.is_symlink() or not file.is_file() or is_among(file, self.inputs):
            return None
        return digest(file.read_bytes())

    def _bytes(self, entries: Iterable[Entry]) -> bytes:
        lines = [_BEGUN_LATE] if self.begun_late else []
        lines += [entry.model_dump_json(exclude_defaults=True).encode() for entry in entries]
        return _HEADING + b"".join(line + b"\n" for line in lines)


def refuse_obstacles(files: Iterable[Path]) -> None:
    """For what stands where a folder, the lock or the ledger must go. Not even --force moves these."""
    if listed := "".join(f"\n  {file}" for file in files):
        raise FileExistsError(
            f"these files are in the way, and kmpsvm did not write them. Move them, or use another folder:{listed}"
        )


def _is_ledger_or_absent(file: Path) -> bool:
    if not is_taken(file):
        return True
    if file.is_symlink() or not file.is_file():
        return False
    text = file.read_bytes()
    return _HEADING.strip() in text or _HEADING.startswith(text)


def _entries(lines: Iterable[bytes]) -> list[Entry]:
    """An entry is one line, so damage or a merge conflict loses no other."""
    entries = []
    for line in lines:
        with suppress(ValidationError):
            entries.append(Entry.model_validate_json(line))
    return entries
