"""Using the figures of an earlier report again, so that only those of changed results are drawn.

A folder's ledger tells which figures still show its results. Each PNG holds the rest in its text fields: its title and
captions, the names of the figures that were drawn with it, and a hash of the code that drew it.
"""

import hashlib
import io
from collections.abc import Collection, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import matplotlib
from PIL import Image, UnidentifiedImageError

from ... import __version__
from ...storage.results import Results
from ..document import Picture


def stamp(title: str, caption: str, brief: str, whole_set: Sequence[str]) -> dict[str, str]:
    """Return the text fields from which `stored_pictures` can rebuild a picture."""
    fields = {"Title": title, "Description": caption, "Comment": brief, "Figures": " ".join(whole_set)}
    return fields | {"Source": _drawing_code()}


def stored_pictures(results: Results, current_views: Collection[str]) -> list[Picture] | None:
    """Return all of the results' pictures as they lie on disk, or None if any is missing, edited or out of date."""
    pictures, whole_set = {}, []
    for file in (results.folder / name for name in current_views if name.endswith(".png")):
        data = file.read_bytes()
        fields = _text_fields(data)
        if file.parent == results.folder / "figures" and fields.get("Source") == _drawing_code():
            pictures[file.stem] = Picture(file, fields["Title"], fields["Description"], data, fields["Comment"])
            whole_set = fields["Figures"].split()
    if not whole_set or not pictures.keys() >= set(whole_set):
        return None
    return [pictures[name] for name in whole_set]


def _text_fields(data: bytes) -> dict[Any, Any]:
    """Return a PNG's text fields, or none for a file that is no picture, so that it is drawn again."""
    try:
        return Image.open(io.BytesIO(data)).info
    except UnidentifiedImageError:
        return {}


@cache
def _drawing_code() -> str:
    """Return a hash that changes whenever the same results might be drawn differently."""
    sources = sorted(Path(__file__).parents[1].rglob("*.py"))
    parts = [__version__, matplotlib.__version__, *(file.read_text("utf-8") for file in sources)]
    return hashlib.sha256("\0".join(parts).encode()).hexdigest()[:16]
