"""Whose file it is. A file is ours only while its exact bytes show it, and every other file is the user's.

They show it by a checksum inside the file (see checksums.py), or by a hash in the *ledger* of the file's folder.

A results folder has two copies of its ledger. The shared copy is committed with the results. The local copy outlasts a
checkout that leaves ignored files behind, and is written ahead of the files, so that a kill disowns nothing. A file
that the user named, such as a table of predictions, is listed in the local copy alone.
"""

import hashlib
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from pathlib import Path

from pydantic import BaseModel, ValidationError

from .checksums import MODEL_START, is_unedited_header, is_unedited_model, with_unix_line_ends
from .writing import is_among, is_taken, refuse_inputs, refuse_unwritable, remove_drafts, set_aside, write_atomically

SHARED, LOCAL = ".kmpsvm-ledger", ".kmpsvm-ledger.local"
LOCAL_FILES = {"run.json", "sweep.csv", "timings.csv", "REPORT.html"}  # They differ in every run, or are not committed.
RESULTS_KIND, MODEL_KIND, HEADER_KIND = "results", "model", "header"
MOST_SPARE_LINES = 1000  # of a local ledger, about files as they no longer are
_HEADING = b"# The files that kmpsvm wrote here. It replaces or deletes no others.\n"
_BEGUN_LATE = b"# The results are older than this list, so a file that it lacks is renamed to make room."

Fingerprints = Mapping[str, str]  # for each experiment that a file shows: its folder from here, and its fingerprint


class Entry(BaseModel):
    """A line of a ledger: one file, as it was written at one time."""

    name: str  # relative to the folder, with forward slashes
    sha256: str
    kind: str = RESULTS_KIND  # or the kind of a file that the user named
    shows: dict[str, str] = {}  # for a figure or a page, the fingerprints of what it was made from
    config: str | None = None  # for a table or a record, a hash of the path to the config that was run


def digest(data: bytes) -> str:
    return hashlib.sha256(with_unix_line_ends(data)).hexdigest()


class Ledger:
    """The files that kmpsvm wrote in a folder. It reads each file once, so open it afresh after any long work."""

    def __init__(self, folder: Path, inputs: Iterable[Path] = ()) -> None:
        """The `inputs` are being read, so they count as the user's, whoever wrote them."""
        self.folder = folder
        self.inputs = list(inputs)
        lines = []
        for file in (folder / SHARED, folder / LOCAL):
            with suppress(OSError):
                lines += file.read_bytes().splitlines()
        self.begun_late = _BEGUN_LATE in lines  # If so, files that it lacks may be ours all the same.
        self.entries: dict[str, list[Entry]] = {}  # by name, the latest last
        for line in lines:
            with suppress(ValidationError):  # An entry is one line, so damage or a merge conflict loses no other.
                entry = Entry.model_validate_json(line)
                self.entries.setdefault(entry.name, []).append(entry)
        self._digests: dict[str, str | None] = {}

    def entry_of(self, name: str) -> Entry | None:
        """Return the entry for the file as it is now. There is none if the file is missing or the user's."""
        matching = (entry for entry in reversed(self.entries.get(name, [])) if entry.sha256 == self._digest_of(name))
        return next(matching, None)

    def owns(self, name: str) -> bool:
        return self.entry_of(name) is not None

    def is_edited(self, name: str) -> bool:
        """Tell whether kmpsvm wrote a file of this name, which now holds something else."""
        return name in self.entries and self._is_users(name)

    def current_entries(self) -> list[Entry]:
        """Return one entry for each name: that of the file as it is, or else the latest."""
        return [self.entry_of(name) or self.entries[name][-1] for name in sorted(self.entries)]

    def check(self, names: Collection[str], force: bool) -> None:
        """Raise OSError unless all of these files may be written, and can be."""
        files = [self.folder / name for name in names]
        copies = [self.folder / SHARED, self.folder / LOCAL]
        refuse_inputs(files, self.inputs)
        folders = {folder for file in files for folder in file.parents}
        refuse_obstacles(folder for folder in folders if is_taken(folder) and not folder.is_dir())
        refuse_obstacles(file for file in copies if not _is_ledger_or_absent(file))
        in_the_way = "".join(f"\n  {self.folder / name}" for name in names if self._is_users(name))
        if in_the_way and not (force or self.begun_late):
            raise FileExistsError(
                "these files are in the way, as kmpsvm did not write them or they have been changed since. Move or "
                f"delete them, use another folder, or give --force, which keeps each as NAME.bak:{in_the_way}"
            )
        refuse_unwritable([*files, *copies])

    def write(
        self, contents: Mapping[str, bytes], shows: Fingerprints | None = None, config: str | None = None
    ) -> dict[Path, Path]:
        """Write files that `check` has allowed. Those of the user are set aside, and their new names are returned."""
        new = [
            Entry(name=name, sha256=digest(data), shows=dict(shows or {}), config=config)
            for name, data in contents.items()
        ]
        for name in contents:
            (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        self._remove_drafts(contents)
        write_atomically({self.folder / LOCAL: self.text_of([*self.current_entries(), *new])})
        kept = {}
        for entry in new:
            if self._is_users(entry.name) and self._digest_of(entry.name) != entry.sha256:
                kept[self.folder / entry.name] = set_aside(self.folder / entry.name)
        write_atomically({self.folder / name: data for name, data in contents.items()})
        for entry in new:
            self.entries[entry.name] = [entry]
            self._digests[entry.name] = entry.sha256
        local = self.current_entries()
        shared = [entry for entry in local if entry.kind == RESULTS_KIND]
        write_atomically({self.folder / SHARED: self.text_of(shared), self.folder / LOCAL: self.text_of(local)})
        return kept

    def announce(self, name: str, data: bytes, kind: str) -> None:
        """List a file that the user named, just before it is written.

        The line is appended, since several commands may write to one folder at once. If the ledger is somebody else's,
        as it may be in /tmp, the file stays unlisted, and so replacing it will need --force.
        """
        file = self.folder / LOCAL
        with suppress(PermissionError):
            if not _is_ledger_or_absent(file):
                return
            if sum(map(len, self.entries.values())) > len(self.entries) + MOST_SPARE_LINES:
                write_atomically({file: self.text_of(self.current_entries())})
            with file.open("ab") as stream:
                heading = b"" if stream.tell() else _HEADING
                stream.write(heading + _line(Entry(name=name, sha256=digest(data), kind=kind)))

    def remove(self, names: Iterable[str]) -> list[Path]:
        """Delete those of these results and views that are ours, and return them."""
        entries = filter(None, map(self.entry_of, sorted(names)))
        removed = [entry.name for entry in entries if entry.kind == RESULTS_KIND]
        for name in removed:
            (self.folder / name).unlink(missing_ok=True)
            del self.entries[name], self._digests[name]
        return [self.folder / name for name in removed]

    def views(self) -> list[str]:
        """Return the names of the figures and pages that were written here."""
        return [name for name, entries in self.entries.items() if entries[-1].shows]

    def stale_views(self, current: Fingerprints) -> list[str]:
        """Return the files that show any of these experiments as it was before it had its current fingerprint."""
        return [
            entry.name
            for entry in filter(None, map(self.entry_of, self.views()))
            if any(current.get(source, shown) != shown for source, shown in entry.shows.items())
        ]

    def text_of(self, entries: Iterable[Entry]) -> bytes:
        """Return the contents of a ledger for this folder that lists just these entries."""
        return _HEADING + (_BEGUN_LATE + b"\n" if self.begun_late else b"") + b"".join(map(_line, entries))

    def _is_users(self, name: str) -> bool:
        return is_taken(self.folder / name) and not self.owns(name)

    def _digest_of(self, name: str) -> str | None:
        """Return None for what cannot be ours. We make no links, and write nothing outside the folder."""
        if name not in self._digests:
            file = self.folder / name
            is_plain_file = _is_inside(name) and file.is_file() and not file.is_symlink()
            may_be_ours = is_plain_file and not is_among(file, self.inputs)
            self._digests[name] = digest(file.read_bytes()) if may_be_ours else None
        return self._digests[name]

    def _remove_drafts(self, new_names: Iterable[str]) -> None:
        """Delete the drafts that a killed command left. The local ledger is written first, so it names them all."""
        listed = [name for name, entries in self.entries.items() if entries[-1].kind == RESULTS_KIND]
        files = {self.folder / name for name in (SHARED, LOCAL, *listed, *new_names) if _is_inside(name)}
        for folder in {file.parent for file in files}:
            remove_drafts(folder, {file.name for file in files if file.parent == folder}.__contains__)


def kind_of(file: Path) -> str | None:
    """Return the kind of output that a file is, if kmpsvm wrote exactly these bytes, and None if it is the user's."""
    if entry := Ledger(file.parent).entry_of(file.name):
        return entry.kind
    return kind_by_checksum(file.read_bytes()) if _may_hold_checksum(file) else None


def kind_by_checksum(data: bytes) -> str | None:
    if is_unedited_model(data):
        return MODEL_KIND
    return HEADER_KIND if is_unedited_header(data) else None


def our_outputs(files: Collection[Path]) -> set[Path]:
    """Return those of the files that kmpsvm wrote and nobody has changed, such as predictions in a folder of data."""
    ledgers = {folder: Ledger(folder) for folder in {file.parent for file in files}}
    listed = {file for file in files if ledgers[file.parent].owns(file.name)}
    return listed | {file for file in files if _may_hold_checksum(file) and kind_by_checksum(file.read_bytes())}


def refuse_obstacles(files: Iterable[Path]) -> None:
    """Refuse what stands where a folder, the lock or the ledger must go. Not even --force moves these."""
    if listed := "".join(f"\n  {file}" for file in files):
        raise FileExistsError(
            f"these files are in the way, and kmpsvm did not write them. Move them, or use another folder:{listed}"
        )


def _may_hold_checksum(file: Path) -> bool:
    """Return whether a file begins as ours do. That saves reading a large data file whole."""
    with file.open("rb") as stream:
        return with_unix_line_ends(stream.read(2 * len(MODEL_START))).startswith((MODEL_START, b"/*"))


def _is_inside(name: str) -> bool:
    return not Path(name).is_absolute() and ".." not in Path(name).parts


def _is_ledger_or_absent(file: Path) -> bool:
    if not is_taken(file):
        return True
    if file.is_symlink() or not file.is_file():
        return False
    text = file.read_bytes()
    is_cut_short = _HEADING.startswith(text)
    return _HEADING.strip() in text or is_cut_short


def _line(entry: Entry) -> bytes:
    return entry.model_dump_json(exclude_defaults=True).encode() + b"\n"
