"""Writing *views*: the figures, pages and LaTeX tables that are made from stored results.

The ledger records which results each view shows, by their fingerprints, so that no view outlives them.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from .fingerprints import fingerprint_of_times
from .folder import TIMES, Changes, open_ledger
from .ownership import Ledger
from .results import Results

_SHOWS_TIMES = re.compile(r"figures/cost\b.*|REPORT\.html")  # The page holds a copy of the figure.


@dataclass(frozen=True)
class Views:
    """Files in or below a folder, and the results that they were made from."""

    folder: Path
    files: Mapping[Path, bytes]
    sources: Sequence[Results]  # in this folder or below it

    def named(self) -> dict[str, bytes]:
        """Return the files by their names in the folder's ledger."""
        return {file.relative_to(self.folder).as_posix(): data for file, data in self.files.items()}


def check_views(all_views: Sequence[Views], force: bool) -> None:
    """Raise OSError unless all of these files may be written, and can be."""
    for views in all_views:
        ledger = open_ledger(views.folder)
        ledger.begun_late |= any(open_ledger(source.folder).begun_late for source in views.sources)
        ledger.check(views.named(), force)


def write_views(all_views: Sequence[Views], force: bool) -> Changes:
    """Write all of the files, or refuse and write none. Views of earlier results are removed."""
    check_views(all_views, force)
    removed: list[Path] = []
    kept: dict[Path, Path] = {}
    for views in all_views:
        tables, times = _fingerprints(views.folder, views.sources)
        ledger = open_ledger(views.folder)
        removed += ledger.remove(ledger.stale_views(tables | times))
        files = views.named()
        with_times = {name: data for name, data in files.items() if _SHOWS_TIMES.fullmatch(name)}
        without_times = {name: data for name, data in files.items() if name not in with_times}
        kept |= ledger.write(without_times, shows=tables)
        kept |= ledger.write(with_times, shows=tables | times)
    written = {file for views in all_views for file in views.files}
    return Changes([file for file in removed if file not in written], kept)


def current_views(folder: Path, sources: Sequence[Results]) -> list[str]:
    """Return the names of a folder's unedited views that show these results, as they are now, and no others."""
    tables, times = _fingerprints(folder, sources)
    ledger = Ledger(folder)
    entries = filter(None, map(ledger.entry_of, ledger.views()))
    return [entry.name for entry in entries if entry.shows.items() <= (tables | times).items()]


def _fingerprints(folder: Path, sources: Sequence[Results]) -> tuple[dict[str, str], dict[str, str]]:
    """Return those of the tables and those of the times, keyed as the ledger of this folder has them."""
    places = {source.folder.relative_to(folder).as_posix(): source for source in sources}
    tables = {place: source.fingerprint() for place, source in places.items()}
    times = {place + TIMES: fingerprint_of_times(source.run) for place, source in places.items()}
    return tables, times
