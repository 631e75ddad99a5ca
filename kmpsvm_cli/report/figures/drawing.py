"""What all figures share: panels, legends and marks, on a page or in a column, and the way to their files."""

import io
import math
import textwrap
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd
from matplotlib import patheffects, style
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from ...core.arrays import Floats
from ...storage.results import Results
from ..document import Picture
from ..wording import has_older_errors
from .fonts import add_fallback_fonts
from .reuse import stamp
from .style import COLUMN_STYLE, COLUMN_WIDTH, PAGE_STYLE, PAGE_WIDTH, in_a_column, marker_size

Key = tuple[Line2D, str]  # one entry of a legend
HEADING_HEIGHT, KEY_HEIGHT = 0.7, 0.19  # inches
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
    """Apply the style in which figures must be both drawn and saved.

    With `column`, figures fit one column of a two-column paper.
    """
    with style.context(["default", PAGE_STYLE, COLUMN_STYLE if column else {}]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        yield


def pictures_of(
    drawing: Drawing,
    folder: Path,
    formats: Sequence[str],
    subject: str,
    remarks: Sequence[str] = (),
    whole_set: Sequence[str] = (),
) -> list[Picture]:
    """Render a picture in each format, for `folder`/figures. `subject` and `remarks` head the figure.

    A figure for a column has no heading, since the paper gives it a caption. `whole_set` names all the figures of
    these results, if all are being drawn, so that a later report can use them again.
    """
    name = drawing.name
    if in_a_column():
        name += "-column"
    else:
        width = int(12 * drawing.figure.get_figwidth())
        lines = [f"{subject}: {drawing.title}", *textwrap.wrap(" ".join(remarks), width, max_lines=3)]
        drawing.figure.suptitle("\n".join(lines), fontsize=10)
    add_fallback_fonts(drawing.figure)
    pictures = []
    for kind in formats:
        stream = io.BytesIO()
        metadata: dict[str, str | None] = dict(_UNDATED[kind])
        if kind == "png" and whole_set and not in_a_column():
            metadata |= stamp(drawing.title, drawing.caption, drawing.brief, whole_set)
        drawing.figure.savefig(stream, format=kind, metadata=metadata)
        file = folder / "figures" / f"{name}.{kind}"
        pictures.append(Picture(file, drawing.title, drawing.caption, stream.getvalue(), drawing.brief))
    return pictures


def panels(count: int, across: int, height: float) -> tuple[Figure, list[Axes]]:
    """Return a figure and its `count` panels.

    `across` and `height` are those of one row of panels on a page. A column takes fewer and lower ones.
    """
    across = min(count, across)
    width, heading = PAGE_WIDTH, HEADING_HEIGHT
    if in_a_column():
        across = 1 if count <= 2 else 2
        width, heading, height = COLUMN_WIDTH, 0.1, height * (0.7 if across == 1 else 0.58)
    elif count == 1:
        width *= 0.9
    down = math.ceil(count / across)
    figure = Figure((width, down * height + heading), layout="constrained")
    return figure, [figure.add_subplot(down, across, place + 1) for place in range(count)]


def wrapped(text: str, width: int = 30) -> str:
    """Return the text in lines of `width` characters on a page, or in shorter ones in a column."""
    return textwrap.fill(text, int(0.8 * width) if in_a_column() else width, break_on_hyphens=False)


def key(name: str, **style: Any) -> Key:
    return Line2D([], [], **style), name


def error_key(results: Results, bars: bool = False) -> Key:
    """Return the legend's entry for the errors, since a figure is often seen without its caption."""
    luck = "older rule" if has_older_errors(results) else "splits and rows"
    if bars:
        return key(f"± 1 s.e. ({luck})", color="0.4", linestyle="", marker="|", markersize=marker_size(2.2))
    return key(f"± 1 s.e. ({luck})", color="0.85", linewidth=marker_size(1.4), solid_capstyle="butt")


def add_legend(figure: Figure, keys: Sequence[Key], beside: Axes | None = None) -> None:
    """Add a legend to the right, or below in a column. The figure grows if the legend needs the room."""
    lines, names = [line for line, _ in keys], [wrapped(name, 34) for _, name in keys]
    text_lines = sum(name.count("\n") + 1 for name in names)
    if in_a_column():
        figure.legend(lines, names, loc="outside lower center", ncols=2)
        figure.set_figheight(figure.get_figheight() + 0.75 * KEY_HEIGHT * math.ceil(text_lines / 2))
    elif beside is not None:
        beside.legend(lines, names, loc="center left", bbox_to_anchor=(1.02, 0.5))
    else:
        figure.legend(lines, names, loc="outside right center")
        figure.set_figheight(max(figure.get_figheight(), KEY_HEIGHT * text_lines + 2 * HEADING_HEIGHT))


def add_band(axes: Axes, x: pd.Series, ends: Floats, colour: str, alpha: float = 0.2) -> None:
    if len(x) == 1:
        axes.vlines(x, *ends, color=colour)
    else:
        axes.fill_between(x, *ends, color=colour, alpha=alpha, linewidth=0)


def mark_best(axes: Axes, x: Any, y: Any) -> None:
    outline = [patheffects.withStroke(linewidth=2, foreground="black")]
    (star,) = axes.plot(x, y, "*", color="white", markersize=marker_size(1.8), markeredgewidth=0)
    star.set(path_effects=outline, in_layout=False, clip_on=False, zorder=3)
