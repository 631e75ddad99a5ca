"""Which files in a folder are ours, so that no command deletes or replaces anyone else's.

A folder's ledger lists what we wrote there, with a hash of each file. A file is ours while its hash is listed. The
ledger has two parts. The shared part is committed with the results, and changes only when they do. The local part also
lists what is not committed or differs in every run. It is written ahead of the files, so a kill disowns nothing.
"""

import hashlib
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from pathlib import Path

from pydantic import BaseModel, ValidationError

from .errors import ResultsError
from .writing import write_atomically

SHARED, LOCAL = ".kmpsvm-ledger", ".kmpsvm-ledger.local"
LOCAL_FILES = {"run.json", "sweep.csv", "timings.csv", "REPORT.html"}
_HEADING = b"# The files that kmpsvm wrote here. It replaces or deletes no others.\n"

Sources = Mapping[str, str]  # for each experiment that a file shows: its folder from here, and its fingerprint


class Entry(BaseModel):
    name: str  # relative to the folder, with forward slashes
    sha256: str
    shows: dict[str, str] = {}


def digest(data: bytes) -> str:
    """Line ends do not count, since git may change them on checkout."""
    return hashlib.sha256(data.replace(b"\r\n", b"\n")).hexdigest()


class Ledger:
    """A folder's files as they are at this moment. Open it afresh after any long work."""

    def __init__(
        self, folder: Path, recognise: Callable[[Path], Mapping[str, Sources]], inputs: Iterable[Path] = ()
    ) -> None:
        """`recognise` names files that are ours though not listed. `inputs` are being read, so count as the user's."""
        self.folder = folder
        self.inputs = [file for file in inputs if file.exists()]
        self.ours: dict[str, Entry] = {}
        for name, shows in recognise(folder).items():
            if found := self._digest_of(name):
                self.ours[name] = Entry(name=name, sha256=found, shows=dict(shows))
        for entry in [*_read_entries(folder / SHARED), *_read_entries(folder / LOCAL)]:
            if self._digest_of(entry.name) == entry.sha256:
                self.ours[entry.name] = entry

    def obstacles(self, names: Iterable[str]) -> list[Path]:
        """What is not ours, and stands where these files or their folders would go."""
        found = {self.folder / name for name in (SHARED, LOCAL) if not _is_ledger_or_absent(self.folder / name)}
        for name in names:
            file = self.folder / name
            if is_taken(file) and name not in self.ours:
                found.add(file)
            found.update(folder for folder in file.parents if is_taken(folder) and not folder.is_dir())
        return sorted(found)

    def write(self, contents: Mapping[str, bytes], shows: Sources | None = None) -> None:
        """Write all of these files, or refuse and write none."""
        refuse_obstacles(self.obstacles(contents))
        new = {name: Entry(name=name, sha256=digest(data), shows=dict(shows or {})) for name, data in contents.items()}
        for name in contents:
            (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        write_atomically({self.folder / LOCAL: _ledger_bytes([*self.ours.values(), *new.values()])})
        write_atomically({self.folder / name: data for name, data in contents.items()})
        self.ours |= new
        entries = [self.ours[name] for name in sorted(self.ours)]
        shared = [entry for entry in entries if entry.name not in LOCAL_FILES]
        write_atomically({self.folder / SHARED: _ledger_bytes(shared), self.folder / LOCAL: _ledger_bytes(entries)})

    def remove(self, names: Iterable[str]) -> list[Path]:
        """Delete those of these files that are ours, and return them."""
        removed = []
        for name in sorted(self.ours.keys() & set(names)):
            (self.folder / name).unlink(missing_ok=True)
            del self.ours[name]
            removed.append(self.folder / name)
        return removed

    def outdated(self, current: Sources) -> list[str]:
        """Our files that show other results than these experiments' current ones."""
        return [
            name
            for name, entry in self.ours.items()
            if any(current.get(source, shown) != shown for source, shown in entry.shows.items())
        ]

    def _digest_of(self, name: str) -> str | None:
        """None for what cannot be ours. We make no links, and write nothing outside the folder."""
        file = self.folder / name
        outside = Path(name).is_absolute() or ".." in Path(name).parts
        if outside or file.is_symlink() or not file.is_file() or any(map(file.samefile, self.inputs)):
            return None
        return digest(file.read_bytes())


def is_taken(path: Path) -> bool:
    """Unlike `exists`, this is true of a link that leads nowhere."""
    return path.is_symlink() or path.exists()


def refuse_obstacles(files: Iterable[Path]) -> None:
    if listed := "".join(f"\n  {file}" for file in dict.fromkeys(files)):
        raise ResultsError(
            "these files are in the way. kmpsvm did not write them, or they have been changed since, or they are this "
            f"run's input. Move or delete them, or use another folder, and give the command again:{listed}"
        )


def _is_ledger_or_absent(file: Path) -> bool:
    if not is_taken(file):
        return True
    if file.is_symlink() or not file.is_file():
        return False
    text = file.read_bytes()
    return _HEADING.strip() in text or _HEADING.startswith(text)


def _read_entries(file: Path) -> list[Entry]:
    """An entry is one line, so damage or a merge conflict loses no other."""
    entries = []
    for line in file.read_bytes().splitlines() if file.is_file() else []:
        with suppress(ValidationError):
            entries.append(Entry.model_validate_json(line))
    return entries


def _ledger_bytes(entries: Iterable[Entry]) -> bytes:
    return _HEADING + "".join(f"{entry.model_dump_json(exclude_defaults=True)}\n" for entry in entries).encode()
