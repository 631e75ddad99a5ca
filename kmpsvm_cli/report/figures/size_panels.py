"""The panels that show curves against size: the main one, a strip of claimed ranges, and close-ups."""

import math

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure, SubFigure
from matplotlib.ticker import LogLocator, MaxNLocator, NullLocator

from ...storage.results import Results
from ..wording import first_metric, metric_label, title_of
from . import claimed_ranges, two_scales
from .drawing import HEADING_HEIGHT, KEY_HEIGHT, add_band, add_legend, error_key, key, wrapped
from .method_curve import Curve
from .paper_marks import claimed_size, draw_paper_mark, mark_kind, paper_keys
from .style import COLUMN_WIDTH, PAGE_WIDTH, darkened, in_a_column

MOST_BANDS = 4  # in one panel
KEPT = "distinct vectors in the whole model"
LONG_CURVE = 30  # sizes
WIDE_RANGE = 40  # the ratio of the largest size to the smallest, from which the axis is logarithmic


def against_size(results: Results, curves: list[Curve], as_in_paper: bool) -> tuple[Figure, list[str]]:
    """Return the figure, and the sentences that its caption needs for what the main panel turned out to hold."""
    count = _swept_count(results, curves) if as_in_paper else KEPT
    ranges = claimed_ranges.claims_on_ranges(results) if as_in_paper else []
    enlarged = [curve for curve in curves if curve.sized] if needs_close_ups(curves) else []
    keys = [key(curve.name, **curve.style) for curve in curves] + [error_key(results)]
    keys += paper_keys([claim for curve in curves for claim in curve.claims])
    keys += claimed_ranges.range_keys(ranges)
    figure, main, strip, small = _layout(len(enlarged), len(keys), len(ranges))
    sizes = pd.concat([curve.sizes for curve in curves])
    logarithmic = sizes.max() > WIDE_RANGE * sizes.min()
    size_axis(main, sizes.min(), sizes.max(), logarithmic)
    main.set(xlabel=wrapped(count, 70), ylabel=metric_label(results))
    _draw_main_curves(main, curves, sizes.min(), has_close_ups=bool(enlarged))
    _draw_level_errors(main, [curve for curve in curves if not curve.sized])
    main.autoscale_view(scalex=False)
    sign, remarks = first_metric(results).sign, []
    if enlarged:
        _close_ups(small, curves, sign, logarithmic)
    if enlarged and as_in_paper and two_scales.stretch_axis(main, _knee(enlarged, sign), sign):
        remarks.append(two_scales.CAPTION)
    if strip:
        claimed_ranges.draw_ranges(strip, main, ranges)
        remarks.append(claimed_ranges.CAPTION)
    add_legend(figure, keys, beside=main)
    return figure, remarks


def _draw_main_curves(main: Axes, curves: list[Curve], smallest_size: float, has_close_ups: bool) -> None:
    """Draw the curves and the paper's marks, leaving bands and marks on an edge to the close-ups if there are any."""
    for place, curve in enumerate(curves):
        curve.draw(main, place)
        if curve.sized and not has_close_ups:
            add_band(main, curve.sizes, curve.ends, curve.style["color"])
        is_enlarged = has_close_ups and curve.sized
        for claim in curve.claims:
            if claim.kind == "accuracy":
                main.update_datalim([(smallest_size, claim.paper or 0)])
            if mark_kind(claim) == "point" or not is_enlarged:
                draw_paper_mark(main, claim, curve.style["color"])


def _draw_level_errors(main: Axes, levels: list[Curve]) -> None:
    """Draw the error bars of the methods without a size, side by side at the right edge."""
    for place, level in enumerate(levels):
        at_the_edge = {"transform": main.get_yaxis_transform(), "color": level.style["color"], "linewidth": 1}
        main.plot([0.99 - 0.012 * place] * 2, level.ends[:, 0], scalex=False, **at_the_edge)


def needs_close_ups(curves: list[Curve]) -> bool:
    """Return whether the curves are too many or too long to be told apart in one panel."""
    n_sized = sum(curve.sized for curve in curves)
    return n_sized > MOST_BANDS or (n_sized > 1 and has_long_curves(curves))


def has_long_curves(curves: list[Curve]) -> bool:
    """Return whether any curve has so many sizes that a close-up may leave out its first ones."""
    return any(len(curve.sizes) > LONG_CURVE for curve in curves)


def _swept_count(results: Results, curves: list[Curve]) -> str:
    """Return the label of an axis that counts the sizes that were asked for."""
    pruning = [curve.label for curve in curves if results.run.methods[curve.label].method == "l0-lssvm"]
    if not pruning:
        return "support vectors"
    return f"support vectors ({title_of(results, pruning[0])}: prototypes, before pruning)"


def _knee(curves: list[Curve], sign: int) -> float:
    """Return the score below which the curves are only climbing towards the region where the methods differ."""
    return _finer_scale(curves, sign)[0 if sign > 0 else 1]


def _layout(n_small: int, n_keys: int, n_ranges: int) -> tuple[Figure, Axes, Axes | None, list[Axes]]:
    """Make one large panel, a strip above it if there are claimed ranges, and rows of small panels beneath it."""
    if in_a_column():
        width, across, main_height, row_height = COLUMN_WIDTH, 2 if n_small in (2, 4) else 3, 2.2, 1.05
    else:
        across = 3 if n_small in (5, 6, 9) else min(n_small, 4)
        width, main_height, row_height = PAGE_WIDTH, max(3.4, KEY_HEIGHT * (n_keys + 3)) + HEADING_HEIGHT, 1.9
    strip_height = claimed_ranges.ROW_HEIGHT * n_ranges
    if not n_small:
        figure = Figure((width, main_height + strip_height), layout="constrained")
        return figure, *_main_and_strip(figure, main_height, strip_height), []
    down = math.ceil(n_small / across)
    heights = [main_height + strip_height, down * row_height + 0.2]
    figure = Figure((width, sum(heights)), layout="constrained")
    halves = figure.add_gridspec(2, height_ratios=heights)
    above, below = figure.add_subfigure(halves[0]), figure.add_subfigure(halves[1])
    small = [below.add_subplot(down, across, place + 1) for place in range(n_small)]
    for place, axes in enumerate(small):
        axes.tick_params(labelleft=place % across == 0, labelsize="small")
    below.supxlabel("vectors", fontsize="medium")
    return figure, *_main_and_strip(above, main_height, strip_height), small


def _main_and_strip(place: Figure | SubFigure, main_height: float, strip_height: float) -> tuple[Axes, Axes | None]:
    if not strip_height:
        return place.add_subplot(), None
    rows = place.add_gridspec(2, height_ratios=[strip_height, 0.8 * main_height])
    main = place.add_subplot(rows[1])
    return main, place.add_subplot(rows[0], sharex=main)


def size_axis(axes: Axes, smallest: float, largest: float, logarithmic: bool, small: bool = False) -> None:
    if logarithmic:
        axes.set(xscale="log", xlim=(smallest / 1.1, largest * 1.1))
        steps: tuple[int, ...] = (1, 2, 5)
        if small and largest > 12 * smallest:
            steps = (1,) if in_a_column() and largest >= 1000 else (1, 3)
        axes.xaxis.set_major_locator(LogLocator(subs=steps))
        axes.xaxis.set_minor_locator(NullLocator())
    else:
        axes.set_xlim(0, 1.06 * largest)
        axes.xaxis.set_major_locator(MaxNLocator(4 if small else 6, integer=True, steps=[1, 2, 4, 5, 10]))
    axes.xaxis.set_major_formatter("{x:,.10g}")
    axes.grid()


def _close_ups(all_axes: list[Axes], curves: list[Curve], sign: int, logarithmic: bool) -> None:
    sized = [curve for curve in curves if curve.sized]
    low, high = _finer_scale(sized, sign) if has_long_curves(curves) else _whole_scale(curves)
    in_view = pd.concat([curve.sizes[curve.mean.between(low, high)] for curve in sized])
    claimed = [size for curve in sized for claim in curve.claims if (size := claimed_size(claim))]
    everything = pd.concat([curve.sizes for curve in sized])
    smallest = max(min([in_view.min(), *claimed]) / 1.3, everything.min())
    for axes, curve in zip(all_axes, sized, strict=True):
        size_axis(axes, smallest, everything.max(), logarithmic, small=True)
        axes.set(title=wrapped(curve.name, 24), ylim=(low, high))
        axes.locator_params("y", nbins=5)
        axes.grid(False)
        for other in curves:
            if other.sized:
                axes.plot(other.sizes, other.mean, color="0.8", linewidth=0.5, zorder=0.9)
            else:
                other.draw(axes)
        add_band(axes, curve.sizes, curve.ends, curve.style["color"], alpha=0.25)
        marker = "." if len(curve.sizes) <= LONG_CURVE else ""
        axes.plot(curve.sizes, curve.mean, color=darkened(curve.style["color"]), marker=marker, zorder=3)
        for claim in curve.claims:
            draw_paper_mark(axes, claim, curve.style["color"])


def _whole_scale(curves: list[Curve]) -> tuple[float, float]:
    """Return limits that hold the paper's values and every point of every curve, with its error."""
    values = _paper_values(curves) + [end for curve in curves for end in curve.ends.ravel()]
    low, high = np.nanmin(values), np.nanmax(values)
    margin = _margin(low, high)
    return low - margin, high + margin


def _finer_scale(curves: list[Curve], sign: int) -> tuple[float, float]:
    """Return limits that hold the paper's values and every curve from its best onwards, but not its first sizes."""
    values = _paper_values(curves)
    for curve in curves:
        best = int(np.nanargmax(sign * curve.mean))
        values += curve.ends[:, best:].ravel().tolist()
    low, high = np.nanmin(values), np.nanmax(values)
    means = pd.concat([curve.mean for curve in curves])
    margin = _margin(low, high)
    approach = max(margin, 0.04 * (means.max() - means.min()))  # to show how the curves arrive
    return (low - approach, high + margin) if sign > 0 else (low - margin, high + approach)


def _paper_values(curves: list[Curve]) -> list[float]:
    claims = [claim for curve in curves for claim in curve.claims if claim.kind == "accuracy"]
    return [claim.paper for claim in claims if claim.paper is not None]


def _margin(low: float, high: float) -> float:
    """Return the room to leave beyond these values, which is never zero, even if they are equal."""
    return 0.06 * (high - low) or 0.01 * abs(high) or 0.01
