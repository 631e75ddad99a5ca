"""From a drawn figure to the bytes of its files."""

import io
import textwrap
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from matplotlib import style
from matplotlib.figure import Figure

from ..document import Picture
from .style import COLUMN_STYLE, PAGE_STYLE, in_a_column

_UNDATED: dict[str, dict[str, None]] = {"png": {"Software": None}, "pdf": {"CreationDate": None}, "svg": {"Date": None}}


@dataclass(frozen=True)
class Drawing:
    name: str  # of its file
    title: str
    caption: str
    figure: Figure
    brief: str = ""  # what the front page must say of it, beyond its axes and legend


@contextmanager
def house_style(column: bool = False) -> Iterator[None]:
    """Both drawing and saving happen inside this. With `column`, figures fit one column of a two-column paper."""
    with style.context(["default", PAGE_STYLE, COLUMN_STYLE if column else {}]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        yield


def pictures_of(
    drawing: Drawing, folder: Path, formats: Sequence[str], subject: str, remarks: Sequence[str] = ()
) -> list[Picture]:
    """A picture in each format, for `folder`/figures. `subject` and `remarks` head the figure.

    A figure for a column has no heading, since the paper gives it a caption.
    """
    name = drawing.name
    if in_a_column():
        name += "-column"
    else:
        width = int(12 * drawing.figure.get_figwidth())
        lines = [f"{subject}: {drawing.title}", *textwrap.wrap(" ".join(remarks), width, max_lines=3)]
        drawing.figure.suptitle("\n".join(lines), fontsize=10)
    pictures = []
    for kind in formats:
        stream = io.BytesIO()
        drawing.figure.savefig(stream, format=kind, metadata=_UNDATED[kind])
        file = folder / "figures" / f"{name}.{kind}"
        pictures.append(Picture(file, drawing.title, drawing.caption, stream.getvalue(), drawing.brief))
    return pictures
