"""Panels, legends and the marks that several figures share, on a page or in a column."""

import math
import textwrap
from collections.abc import Sequence
from typing import Any

import pandas as pd
from matplotlib import patheffects
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from ...storage.results import Results
from .style import COLUMN_WIDTH, PAGE_WIDTH, in_a_column, marker_size

Key = tuple[Line2D, str]  # one entry of a legend
HEADING_HEIGHT, KEY_HEIGHT = 0.7, 0.19  # inches


def panels(count: int, across: int, height: float) -> tuple[Figure, list[Axes]]:
    """`across` and `height` are those of one row of panels on a page. A column takes fewer and lower ones."""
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
    """`width` is in characters on a page."""
    return textwrap.fill(text, int(0.8 * width) if in_a_column() else width, break_on_hyphens=False)


def key(name: str, **style: Any) -> Key:
    return Line2D([], [], **style), name


def error_key(results: Results, bars: bool = False) -> Key:
    """A figure is often seen without its caption."""
    luck = "older rule" if results.run.outdated else "splits and rows"
    if bars:
        return key(f"± 1 s.e. ({luck})", color="0.4", linestyle="", marker="|", markersize=marker_size(2.2))
    return key(f"± 1 s.e. ({luck})", color="0.85", linewidth=marker_size(1.4), solid_capstyle="butt")


def add_legend(figure: Figure, keys: Sequence[Key], beside: Axes | None = None) -> None:
    """To the right, or below in a column. The figure grows if the legend needs the room."""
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


def add_band(axes: Axes, x: pd.Series, mean: pd.Series, error: pd.Series, colour: str, alpha: float = 0.2) -> None:
    if len(x) == 1:
        axes.errorbar(x, mean, error.fillna(0), color=colour, linestyle="")
    else:
        axes.fill_between(x, mean - error, mean + error, color=colour, alpha=alpha, linewidth=0)


def mark_best(axes: Axes, x: Any, y: Any) -> None:
    outline = [patheffects.withStroke(linewidth=2, foreground="black")]
    (star,) = axes.plot(x, y, "*", color="white", markersize=marker_size(1.8), markeredgewidth=0)
    star.set(path_effects=outline, in_layout=False, clip_on=False, zorder=3)
