"""Data with a marked value in every column, and a search for the marks in every byte of a folder."""

import gzip
import io
import re
import shutil
import zipfile
from pathlib import Path

from samples import ROOT

RELEASE = ROOT / "tests/formats/release-0.3"
# Every text cell but the label's, and every recording's name, holds the word. One salary is the number.
MARKS = re.compile(rb"marked(name|flu|gout|anna|bert|cleo|dirk|logger)|87,?654,?321|8\.765\d*e\+0?7", re.IGNORECASE)


def copy_project(with_results):
    """Copy release 0.3's configs, data and plug-in to the working folder."""
    ignored = None if with_results else shutil.ignore_patterns("results")
    shutil.copytree(RELEASE, ".", dirs_exist_ok=True, ignore=ignored)


def unpacked(data):
    """The bytes, and those of each member if they are compressed. numpy pads the letters of its text with zeros."""
    yield data.replace(b"\0", b"")
    if data.startswith(b"\x1f\x8b"):
        yield from unpacked(gzip.decompress(data))
    elif data.startswith(b"PK"):
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            for name in archive.namelist():
                yield from unpacked(archive.read(name))


def marked_files(folder):
    """The names of the files that hold a mark, or whose paths do."""
    files = [file for file in Path(folder).rglob("*") if file.is_file()]
    assert files
    return {file.name for file in files if any(map(MARKS.search, [bytes(file), *unpacked(file.read_bytes())]))}
