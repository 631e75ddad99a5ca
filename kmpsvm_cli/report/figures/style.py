"""How figures look: one style for each method throughout, which tells it apart in grey and to colour-blind readers."""

from collections.abc import Collection
from typing import Any

from matplotlib import rcParams
from matplotlib.colors import to_rgb

from ...storage.results import Results

PAGE_WIDTH, COLUMN_WIDTH = 9.0, 3.4  # inches
PAGE_STYLE: dict[Any, Any] = {
    "figure.figsize": (PAGE_WIDTH, 4),
    "font.size": 9,
    "axes.titlesize": "medium",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.formatter.useoffset": False,
    "axes.axisbelow": True,
    "grid.color": "0.92",
    "legend.frameon": False,
    "legend.handlelength": 3.2,
    "lines.linewidth": 1.4,
    "lines.markersize": 5,
    "savefig.dpi": 170,
    "text.parse_math": False,  # Users' labels stay text.
    "pdf.fonttype": 42,
    "svg.hashsalt": "kmpsvm",
}
COLUMN_STYLE: dict[Any, Any] = {
    "figure.figsize": (COLUMN_WIDTH, 2.5),
    "font.size": 7,
    "axes.linewidth": 0.6,
    "legend.fontsize": 6.5,
    "legend.handlelength": 2.6,
    "legend.columnspacing": 1,
    "lines.linewidth": 1,
    "lines.markersize": 3.5,
    "lines.markeredgewidth": 0.7,
    "savefig.dpi": 400,
}

# Okabe and Ito's palette, with Tol's wine and indigo. Dashes and markers differ too, for print in grey.
_LONG_DASHES, _DASH_DOT_DOT = (0, (7, 1.5)), (0, (5, 1.2, 1, 1.2, 1, 1.2))
_STYLES: dict[str, tuple[str, Any, str]] = {
    "kmp-sse": ("#D55E00", "-", "o"),
    "kmp-loo": ("#0072B2", _LONG_DASHES, "s"),
    "kmp-loowb": ("#009E73", _DASH_DOT_DOT, "^"),
    "spsvm": ("#CC79A7", "--", "D"),
    "p-lssvm": ("#E69F00", "-.", "v"),
    "fs-lssvm": ("#56B4E9", "-", "P"),
    "l0-lssvm": ("#882255", ":", "X"),
    "kmp-compact": ("#332288", "-.", "h"),
    "svm": ("#000000", "--", "d"),
    "svr": ("#000000", "--", "d"),
    "lssvm": ("#777777", ":", "p"),
    "svm-ovr": ("#000000", "-.", "d"),
    "svm-ovo": ("#777777", _LONG_DASHES, "p"),
    "lq-lssvm": ("#D55E00", "-", "o"),
    "lq-svm": ("#0072B2", "--", "s"),
    "l1-svm": ("#009E73", "-.", "^"),
    "linear-svm": ("#000000", "--", "D"),
    "linear-lssvm": ("#777777", ":", "v"),
}
# For the other methods, each far from those above and from the others here.
_SPARE_COLOURS = ["#332288", "#999933", "#FF1F8F", "#000000", "#9B6BFF", "#6B3E00", "#6FDC3C", "#777777", "#00E0D0"]
_SPARE_COLOURS += ["#004D40", "#FFA89A", "#E8DC00", "#C400E0"]
_SPARE_DASHES = ["-", "--", "-.", ":"]
_SPARE_MARKERS = "<>dpH"


def in_a_column() -> bool:
    return rcParams["figure.figsize"][0] == COLUMN_WIDTH


def marker_size(times: float) -> float:
    return times * rcParams["lines.markersize"]


def darkened(colour: str) -> tuple[float, float, float]:
    """Darken a colour, so that a pale one stands out from grey lines, in grey print too."""
    red, green, blue = to_rgb(colour)
    return 0.7 * red, 0.7 * green, 0.7 * blue


def spare_style(place: int, taken: Collection[str] = ()) -> dict[str, Any]:
    """Return one of the spare styles. The lists differ in length, so a style recurs long after its colour does."""
    colours = [colour for colour in _SPARE_COLOURS if colour not in taken]
    return {
        "color": colours[place % len(colours)],
        "linestyle": _SPARE_DASHES[place % len(_SPARE_DASHES)],
        "marker": _SPARE_MARKERS[place % len(_SPARE_MARKERS)],
    }


def style_of(results: Results, label: str, **changes: Any) -> dict[str, Any]:
    """Return a method's colour, marker and line. One with no style of its own takes a colour that no other has."""
    if label not in _STYLES:
        labels = dict.fromkeys([*results.run.config.methods, *results.run.methods, label])
        others = [other for other in labels if other not in _STYLES]
        taken = {_STYLES[other][0] for other in labels if other in _STYLES}
        return spare_style(others.index(label), taken) | changes
    colour, dashes, marker = _STYLES[label]
    return {"color": colour, "linestyle": dashes, "marker": marker} | changes
