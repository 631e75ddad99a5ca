"""How figures look: one style for each method throughout, in colours that colour-blind readers can tell apart."""

import math
from dataclasses import dataclass
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ..storage.results import Results

WIDTH = 9.0  # inches
RC: dict[Any, Any] = {
    "font.size": 9,
    "axes.titlesize": 9.5,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.formatter.useoffset": False,
    "legend.frameon": False,
    "legend.handlelength": 3.2,
    "lines.linewidth": 1.4,
    "lines.markersize": 4,
    "savefig.dpi": 170,
    "text.parse_math": False,  # Users' labels stay text.
    "pdf.fonttype": 42,
    "svg.hashsalt": "kmpsvm",
}
AXIS_NAMES = {"log2_lambda": "log₂ λ", "log2_C": "log₂ C", "log2_rho": "log₂ ρ", "q": "q"}

# Okabe and Ito's palette, with Tol's wine and indigo. Dashes and markers differ too, for print in grey.
_STYLES = {
    "kmp-sse": ("#D55E00", "-", "o"),
    "kmp-loo": ("#0072B2", "-", "s"),
    "kmp-loowb": ("#009E73", "-", "^"),
    "spsvm": ("#CC79A7", "--", "D"),
    "p-lssvm": ("#E69F00", "-.", "v"),
    "fs-lssvm": ("#56B4E9", "--", "P"),
    "l0-lssvm": ("#882255", ":", "X"),
    "kmp-compact": ("#332288", "-", "*"),
    "svm": ("#000000", "--", "o"),
    "lssvm": ("#777777", ":", "s"),
    "svm-ovr": ("#000000", "--", "o"),
    "svm-ovo": ("#777777", ":", "s"),
    "lq-lssvm": ("#D55E00", "-", "o"),
    "lq-svm": ("#0072B2", "--", "s"),
    "l1-svm": ("#009E73", "-.", "^"),
    "linear-svm": ("#000000", "--", "D"),
    "linear-lssvm": ("#777777", ":", "v"),
}
_SPARE_COLOURS = ["#332288", "#999933", "#44AA99", "#AA4499", "#117733"]


@dataclass(frozen=True)
class Drawing:
    name: str  # of its file
    title: str
    caption: str
    figure: Figure


def style_of(results: Results, label: str, **changes: Any) -> dict[str, Any]:
    if label in _STYLES:
        colour, dashes, marker = _STYLES[label]
    else:
        place = [other for other in results.run.methods if other not in _STYLES].index(label)
        colour, dashes, marker = _SPARE_COLOURS[place % 5], ["-", "--", "-.", ":"][place // 5 % 4], "<>phd*"[place % 6]
    return {"color": colour, "linestyle": dashes, "marker": marker} | changes


def title_of(results: Results, label: str, setting: str | None = None) -> str:
    return results.run.methods[label].title + (f", {setting}" if setting else "")


def panels(count: int, across: int, height: float, **sharing: Any) -> tuple[Figure, list[Axes]]:
    """`height` is that of one row of panels."""
    across = min(count, across)
    down = math.ceil(count / across)
    figure = Figure((WIDTH if across > 1 else 0.7 * WIDTH, down * height + 0.9), layout="constrained")
    axes = list(figure.subplots(down, across, squeeze=False, **sharing).flat)
    for spare in axes[count:]:
        spare.remove()
    return figure, axes[:count]


def add_legend(figure: Figure, axes: Axes) -> None:
    """Of the lines that have a `gid`. matplotlib's own labels would hide any that starts with an underscore."""
    lines = [line for line in axes.get_lines() if line.get_gid()]
    figure.legend(lines, [str(line.get_gid()) for line in lines], loc="outside right center")
    for line in lines:
        line.set_gid("")
