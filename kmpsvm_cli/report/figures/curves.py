"""The first metric against the number of support vectors: all methods together, each by itself, and set by set."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure, SubFigure
from matplotlib.ticker import LogLocator, MaxNLocator, NullLocator
from pandas.api.typing import SeriesGroupBy

from ...core.arrays import Floats
from ...storage.results import Results
from ...storage.run_record import StoredClaim
from ..study_tables import methods_in_order, ranking_of, rankings_of
from ..wording import error_meaning, first_metric, mean_column, metric_label, title_of, tuned_methods
from . import claimed_ranges, two_scales
from .drawing import HEADING_HEIGHT, KEY_HEIGHT, Drawing, add_band, add_legend, error_key, key, panels, wrapped
from .paper_marks import claimed_size, claims_to_mark, draw_paper_mark, mark_kind, mark_style, paper_keys
from .style import COLUMN_WIDTH, PAGE_WIDTH, darkened, in_a_column, marker_size, style_of
from .tuning_dips import dips_in_words

MOST_MARKERS = 12  # on one curve
MOST_BANDS = 4  # in one panel
MOST_IN_COLOUR = 6  # methods in a study's panels
MOST_SETS = 20  # in one figure
KEPT = "distinct vectors in the whole model"
LONG_CURVE = 30  # sizes
WIDE_RANGE = 40  # the ratio of the largest size to the smallest, from which the axis is logarithmic
WIDE_PANEL = 6  # the same in one set's panel, which has less room for the small sizes
_GREY: dict[str, Any] = {"color": "0.78", "linewidth": 0.7, "zorder": 1}


@dataclass(frozen=True)
class Curve:
    """One method's first metric at each size."""

    label: str
    name: str
    style: dict[str, Any]
    sizes: pd.Series  # A method without a size has one value, at NaN.
    mean: pd.Series
    ends: Floats  # of one standard error, below and above
    realizations: int
    claims: list[StoredClaim]  # those with a figure of the paper's to mark

    @property
    def sized(self) -> bool:
        return bool(self.sizes.notna().any())

    def draw(self, axes: Axes, place: int = 0) -> None:
        """Draw the curve, or a level line if it has no size. `place` staggers the markers of curves in one panel."""
        if not self.sized:
            axes.axhline(self.mean.iloc[0], **self.style | {"linewidth": 0.9})
            return
        markers = (0.013 * place, 0.11) if len(self.sizes) > MOST_MARKERS else None
        axes.plot(self.sizes, self.mean, markevery=markers, **self.style)


def draw_curves(results: Results) -> Iterator[Drawing]:
    """Draw each method at its first setting, and again at its tuned values if any method has both."""
    settings, config = _settings(results), results.run.config
    name, title = results.run.metrics[0], f"Test {first_metric(results).title}"
    is_the_papers_figure = bool(config.figures) and not (config.node_sweeps or results.has("points"))
    yield from _drawing(results, name, title, settings.first(), is_the_papers_figure)
    if (settings.nunique() > 1).any():
        yield from _drawing(results, f"{name}-tuned", f"{title} at the tuned values", settings.last(), False)


def _drawing(results: Results, name: str, title: str, settings: pd.Series, as_in_paper: bool) -> Iterator[Drawing]:
    """Only a paper's figure counts as that paper does: the size that was asked for, whatever survives of it."""
    curves = _read_curves(results, settings, as_in_paper)
    if not curves:
        return
    remarks = tuned_methods(results, dict(settings)) if results.run.config.figures else []
    if any(curve.sized for curve in curves):
        figure, on_the_panels = _against_size(results, curves, as_in_paper)
        remarks += [*on_the_panels, *dips_in_words(results, dict(settings))]
    else:
        figure = _side_by_side(results, curves)
    caption = " ".join([_caption(results, curves, list(settings.index), as_in_paper), *remarks])
    yield Drawing(name, title, caption, figure, " ".join(remarks) if as_in_paper else "")


def draw_curves_of_sets(study: Results) -> Iterator[Drawing]:
    """Draw a panel for each of a study's sets, at the setting that is ranked."""
    ranking, of_set = ranking_of(study), {}
    for results in study.sets.values():
        settings = _settings(results)
        curves = _read_curves(results, settings.first() if ranking and ranking.setting == "fixed" else settings.last())
        if any(curve.sized for curve in curves):
            of_set[results.run.name] = curves
    metric, names = study.run.metrics[0], list(of_set)
    caption = (
        "Means over each set's realisations, at the vectors that a model really keeps. A method with no size is a "
        f"level line. Bands, drawn for up to {MOST_BANDS} curves, are {error_meaning(study)}"
    )
    in_colour = list(study.run.methods)
    if len(in_colour) > MOST_IN_COLOUR and ranking:
        in_colour = methods_in_order(rankings_of(study))[:MOST_BANDS]
        caption += f" The {len(in_colour)} methods with the best mean ranks are in colour."
    for page, start in enumerate(range(0, len(names), MOST_SETS), 1):
        figure = _set_by_set(study, {name: of_set[name] for name in names[start : start + MOST_SETS]}, in_colour)
        title = f"Test {first_metric(study).title} on each set"
        yield Drawing(metric if page == 1 else f"{metric}-{page}", title, caption, figure)


def _set_by_set(study: Results, of_set: dict[str, list[Curve]], in_colour: list[str]) -> Figure:
    across = 2 if len(of_set) in (2, 4) else 3
    figure, all_axes = panels(len(of_set), across, 2.5)
    keys = {}
    for axes, (name, curves) in zip(all_axes, of_set.items(), strict=True):
        sizes, sized = pd.concat([curve.sizes for curve in curves]), [curve for curve in curves if curve.sized]
        _size_axis(axes, sizes.min(), sizes.max(), sizes.max() > WIDE_PANEL * sizes.min(), small=True)
        axes.set_title(wrapped(name, 24))
        for place, curve in enumerate(curves):
            if curve.label not in in_colour:
                replace(curve, style=_GREY).draw(axes)
                continue
            replace(curve, style=curve.style | {"markersize": marker_size(0.8)}).draw(axes, place)
            keys[curve.label] = key(title_of(study, curve.label), **curve.style)
        for curve in sized if len(sized) <= MOST_BANDS else ():
            add_band(axes, curve.sizes, curve.ends, curve.style["color"], alpha=0.12)
    for axes in all_axes[-2 if in_a_column() else -across :]:
        axes.set_xlabel("distinct vectors")
    figure.supylabel(metric_label(study), fontsize="medium")
    others = [key("the other methods", **_GREY)] if len(in_colour) < len(study.run.methods) else []
    add_legend(figure, [*keys.values(), *others])
    return figure


def _settings(results: Results) -> "SeriesGroupBy[str, Any]":
    """Return the settings of each method that keeps vectors, which is all but the linear ones."""
    linear = [label for label, method in results.run.methods.items() if method.linear]
    summary = results.table("summary")
    return summary[~summary["method"].isin(linear)].groupby("method", sort=False)["setting"]


def _swept_count(results: Results, curves: list[Curve]) -> str:
    pruning = [curve.label for curve in curves if results.run.methods[curve.label].method == "l0-lssvm"]
    return "support vectors" + "".join(
        f" ({title_of(results, label)}: prototypes, before pruning)" for label in pruning[:1]
    )


def _read_curves(results: Results, settings: pd.Series, as_swept: bool = False) -> list[Curve]:
    """Read each method's curve at its setting. Against the swept size, a curve ends at the mean stopping size."""
    summary, stops, curves = results.table("summary"), results.table("stops"), []
    for label, setting in settings.items():
        of_method = summary[summary["method"] == label]
        rows = of_method[of_method["setting"] == setting]
        its_stops = stops[(stops["method"] == label) & (stops["setting"] == setting)]
        if not as_swept:
            rows = rows.assign(n_sv=kept_sizes(rows))
        elif len(its_stops):
            end = np.round(np.average(its_stops["mean_size"], weights=its_stops["realizations"]))
            past_the_end = rows["n_sv"].shift() >= end
            rows = rows[~past_the_end]
        if rows[mean_column(results)].isna().all():
            continue
        names_setting = settings.nunique() > 1 and not results.run.config.figures  # A paper's caption says it.
        name = title_of(results, label, setting if names_setting else None)
        style = style_of(results, label, markerfacecolor="white")
        if rows["n_sv"].isna().all():
            style["marker"] = ""
            if rows["mean_n_used"].notna().all():
                name += f" ({rows['mean_n_used'].iloc[0]:,.0f})"
        claims = claims_to_mark(results, label, setting, of_method["setting"].iloc[0])
        claims = [claim for claim in claims if claim.node is None and claim.paper is not None]
        mean = rows[mean_column(results)]
        values = rows["n_sv"], mean, first_metric(results).error_ends(mean, rows["standard_error"])
        curves.append(Curve(label, name, style, *values, int(rows["realizations"].max()), claims))
    return curves


def kept_sizes(rows: pd.DataFrame) -> pd.Series:
    """Return the vectors that each model of a sweep keeps, with a half for none, which a logarithm cannot show."""
    return rows["mean_n_used"].clip(lower=0.5).fillna(rows["n_sv"]).where(rows["n_sv"].notna())


def _caption(results: Results, curves: list[Curve], labels: list[str], as_swept: bool) -> str:
    counts = sorted({curve.realizations for curve in curves})
    mean = f"Means over {' or '.join(map(str, counts))} realisation{'s' * (counts != [1])}."
    sentences = [mean, f"Bands and bars are {error_meaning(results)}"]
    if as_swept:
        sentences.append(
            "As in the paper, a model stands at the size that was asked for, up to its mean stopping size."
        )
    elif any(curve.sized for curve in curves):
        sentences.append("A model stands at the mean number of distinct vectors that it keeps.")
    if not all(curve.sized for curve in curves):
        sentences.append("A method with no size to sweep has one value, and in brackets any vectors that it keeps.")
    if _needs_close_ups(curves):
        sentences.append("The small panels show each method on a finer scale, with the others in grey.")
    if any(curve.claims for curve in curves):
        sentences.append("Filled marks are what the claims state; one on an edge gives only that coordinate.")
    if as_swept and any(results.run.methods[label].method == "l0-lssvm" for label in labels):
        sentences.append("L0 LS-SVM is drawn against its prototypes, of which it keeps only some.")
    if len(curves) < len(labels):
        drawn = {curve.label for curve in curves}
        missing = [title_of(results, label) for label in labels if label not in drawn]
        sentences.append(f"Left out, having no {first_metric(results).title}: {', '.join(missing)}.")
    return " ".join(sentences)


def _needs_close_ups(curves: list[Curve]) -> bool:
    lengths = [len(curve.sizes) for curve in curves if curve.sized]
    return len(lengths) > MOST_BANDS or (len(lengths) > 1 and max(lengths) > LONG_CURVE)


def _side_by_side(results: Results, curves: list[Curve]) -> Figure:
    """Draw each method's one score in a row, for an experiment in which no method has a size."""
    figure, (axes,) = panels(1, 1, 0.9 + 0.4 * len(curves))
    points = []
    for place, curve in enumerate(curves):
        axes.hlines(place, *curve.ends, color=curve.style["color"])
        axes.plot(curve.mean, place, color=curve.style["color"], marker="o")
        for claim in (claim for claim in curve.claims if claim.kind == "accuracy"):
            axes.plot(claim.paper or 0, place, **mark_style(mark_kind(claim), curve.style["color"]))
            points.append(claim)
    axes.set_yticks(range(len(curves)), [wrapped(curve.name) for curve in curves])
    axes.set(xlabel=metric_label(results), ylim=(len(curves) - 0.5, -0.5))
    axes.locator_params("x", nbins=5)
    axes.grid(axis="x")
    add_legend(figure, [error_key(results, bars=True), *paper_keys(points)])
    return figure


def _against_size(results: Results, curves: list[Curve], as_in_paper: bool) -> tuple[Figure, list[str]]:
    """Return the figure, and the sentences that its caption needs for what the main panel turned out to hold."""
    count = _swept_count(results, curves) if as_in_paper else KEPT
    ranges = claimed_ranges.claims_on_ranges(results) if as_in_paper else []
    enlarged = [curve for curve in curves if curve.sized] if _needs_close_ups(curves) else []
    keys = [key(curve.name, **curve.style) for curve in curves] + [error_key(results)]
    keys += paper_keys([claim for curve in curves for claim in curve.claims])
    keys += claimed_ranges.range_keys(ranges)
    figure, main, strip, small = _layout(len(enlarged), len(keys), len(ranges))
    sizes = pd.concat([curve.sizes for curve in curves])
    logarithmic = sizes.max() > WIDE_RANGE * sizes.min()
    _size_axis(main, sizes.min(), sizes.max(), logarithmic)
    main.set(xlabel=wrapped(count, 70), ylabel=metric_label(results))
    for place, curve in enumerate(curves):
        curve.draw(main, place)
        if curve.sized and not enlarged:
            add_band(main, curve.sizes, curve.ends, curve.style["color"])
        for claim in curve.claims:
            if claim.kind == "accuracy":
                main.update_datalim([(sizes.min(), claim.paper or 0)])
            if mark_kind(claim) == "point" or not (enlarged and curve.sized):
                draw_paper_mark(main, claim, curve.style["color"])
    for place, level in enumerate(curve for curve in curves if not curve.sized):
        at_the_edge = {"transform": main.get_yaxis_transform(), "color": level.style["color"], "linewidth": 1}
        main.plot([0.99 - 0.012 * place] * 2, level.ends[:, 0], scalex=False, **at_the_edge)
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


def _size_axis(axes: Axes, smallest: float, largest: float, logarithmic: bool, small: bool = False) -> None:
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
    low, high = _finer_scale(sized, sign)
    in_view = pd.concat([curve.sizes[curve.mean.between(low, high)] for curve in sized])
    claimed = [size for curve in sized for claim in curve.claims if (size := claimed_size(claim))]
    everything = pd.concat([curve.sizes for curve in sized])
    smallest = max(min([in_view.min(), *claimed]) / 1.3, everything.min())
    for axes, curve in zip(all_axes, sized, strict=True):
        _size_axis(axes, smallest, everything.max(), logarithmic, small=True)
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


def _finer_scale(curves: list[Curve], sign: int) -> tuple[float, float]:
    """Return limits that hold the paper's values and every curve from its best onwards, but not its first sizes."""
    values = [claim.paper for curve in curves for claim in curve.claims if claim.kind == "accuracy"]
    for curve in curves:
        best = int(np.nanargmax(sign * curve.mean))
        values += curve.ends[:, best:].ravel().tolist()
    low, high = np.nanmin(np.array(values, dtype=float)), np.nanmax(np.array(values, dtype=float))
    means = pd.concat([curve.mean for curve in curves])
    margin = 0.06 * (high - low) or 0.01 * abs(high) or 0.01
    approach = max(margin, 0.04 * (means.max() - means.min()))  # to show how the curves arrive
    return (low - approach, high + margin) if sign > 0 else (low - margin, high + approach)
