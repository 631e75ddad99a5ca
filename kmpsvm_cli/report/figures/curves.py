"""The first metric against the number of support vectors: all methods together, each by itself, and set by set."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import pandas as pd
from matplotlib.figure import Figure
from pandas.api.typing import SeriesGroupBy

from ...storage.results import Results
from ..study_tables import methods_in_order, ranking_of, rankings_of
from ..wording import error_meaning, first_metric, metric_label, title_of, tuned_methods
from .drawing import Drawing, add_band, add_legend, error_key, key, panels, wrapped
from .method_curve import SIZE_OF_NO_VECTORS, Curve, read_curves
from .paper_marks import mark_kind, mark_style, paper_keys
from .size_panels import MOST_BANDS, against_size, has_long_curves, needs_close_ups, size_axis
from .style import in_a_column, marker_size
from .tuning_dips import dips_in_words

MOST_IN_COLOUR = 6  # methods in a study's panels
MOST_SETS = 20  # in one figure
WIDE_PANEL = 6  # the same in one set's panel, which has less room for the small sizes
_GREY: dict[str, Any] = {"color": "0.78", "linewidth": 0.7, "zorder": 1}


def draw_curves(results: Results) -> Iterator[Drawing]:
    """Draw each method at its first setting, and again at its tuned values if any method has both."""
    settings, config = _settings(results), results.run.config
    name, title = results.run.metrics[0], f"Test {first_metric(results).title}"
    is_the_papers_figure = bool(config.figures) and not (config.node_sweeps or results.has("points"))
    yield from _drawing(results, name, title, settings.first(), is_the_papers_figure)
    if (settings.nunique() > 1).any():
        yield from _drawing(results, f"{name}-tuned", f"{title} at the tuned values", settings.last(), False)


def _drawing(results: Results, name: str, title: str, settings: pd.Series, as_in_paper: bool) -> Iterator[Drawing]:
    """Draw the methods at these settings, if any of them has a score.

    With `as_in_paper`, a model stands at the size that was asked for, however many of its vectors survive.
    """
    curves = read_curves(results, settings, as_in_paper)
    if not curves:
        return
    remarks = tuned_methods(results, dict(settings)) if results.run.config.figures else []
    if any(curve.sized for curve in curves):
        figure, on_the_panels = against_size(results, curves, as_in_paper)
        remarks += [*on_the_panels, *dips_in_words(results, dict(settings))]
    else:
        figure = _side_by_side(results, curves)
    caption = " ".join([_caption(results, curves, list(settings.index), as_in_paper), *remarks])
    yield Drawing(name, title, caption, figure, " ".join(remarks) if as_in_paper else "")


def draw_curves_of_sets(study: Results) -> Iterator[Drawing]:
    """Draw a panel for each of a study's sets, at the setting that is ranked."""
    ranking, curves_by_set = ranking_of(study), {}
    for results in study.sets.values():
        settings = _settings(results)
        curves = read_curves(results, settings.first() if ranking and ranking.setting == "fixed" else settings.last())
        if any(curve.sized for curve in curves):
            curves_by_set[results.run.name] = curves
    metric, names = study.run.metrics[0], list(curves_by_set)
    caption = (
        "Means over each set's realisations, at the vectors that a model really keeps. A method with no size is a "
        f"level line. Bands, drawn for up to {MOST_BANDS} curves, are {error_meaning(study)}"
    )
    in_colour = list(study.run.methods)
    if len(in_colour) > MOST_IN_COLOUR and ranking:
        in_colour = methods_in_order(rankings_of(study))[:MOST_BANDS]
        caption += f" The {len(in_colour)} methods with the best mean ranks are in colour."
    for page, start in enumerate(range(0, len(names), MOST_SETS), 1):
        figure = _set_by_set(study, {name: curves_by_set[name] for name in names[start : start + MOST_SETS]}, in_colour)
        title = f"Test {first_metric(study).title} on each set"
        yield Drawing(metric if page == 1 else f"{metric}-{page}", title, caption, figure)


def _set_by_set(study: Results, curves_by_set: dict[str, list[Curve]], in_colour: list[str]) -> Figure:
    across = 2 if len(curves_by_set) in (2, 4) else 3
    figure, all_axes = panels(len(curves_by_set), across, 2.5)
    keys = {}
    for axes, (name, curves) in zip(all_axes, curves_by_set.items(), strict=True):
        sizes = pd.concat([curve.sizes for curve in curves])
        sized = [curve for curve in curves if curve.sized]
        size_axis(axes, sizes.min(), sizes.max(), sizes.max() > WIDE_PANEL * sizes.min(), small=True)
        axes.set_title(wrapped(name, 24))
        for place, curve in enumerate(curves):
            if curve.label not in in_colour:
                replace(curve, style=_GREY).draw(axes)
                continue
            replace(curve, style=curve.style | {"markersize": marker_size(0.8)}).draw(axes, place)
            keys[curve.label] = key(title_of(study, curve.label), **curve.style)
        if len(sized) <= MOST_BANDS:
            for curve in sized:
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


def _caption(results: Results, curves: list[Curve], labels: list[str], as_swept: bool) -> str:
    counts = sorted({curve.realizations for curve in curves})
    noun = "realisation" if counts == [1] else "realisations"
    mean = f"Means over {' or '.join(map(str, counts))} {noun}."
    sentences = [mean, f"Bands and bars are {error_meaning(results)}"]
    if as_swept:
        sentences.append(
            "As in the paper, a model stands at the size that was asked for, up to its mean stopping size."
        )
    elif any(curve.sized for curve in curves):
        sentences.append("A model stands at the mean number of distinct vectors that it keeps.")
    if not as_swept and any((curve.sizes <= SIZE_OF_NO_VECTORS).any() for curve in curves):
        sentences.append(f"One that keeps none, or hardly ever any, stands at {SIZE_OF_NO_VECTORS}.")
    if not all(curve.sized for curve in curves):
        sentences.append("A method with no size to sweep has one value, and in brackets any vectors that it keeps.")
    if needs_close_ups(curves):
        how = "on a finer scale" if has_long_curves(curves) else "with its errors"
        sentences.append(f"The small panels show each method {how}, and the others in grey.")
    if any(curve.claims for curve in curves):
        sentences.append("Filled marks are what the claims state; one on an edge gives only that coordinate.")
    if as_swept and any(results.run.methods[label].method == "l0-lssvm" for label in labels):
        sentences.append("L0 LS-SVM is drawn against its prototypes, of which it keeps only some.")
    if len(curves) < len(labels):
        drawn = {curve.label for curve in curves}
        missing = [title_of(results, label) for label in labels if label not in drawn]
        sentences.append(f"Left out, having no {first_metric(results).title}: {', '.join(missing)}.")
    return " ".join(sentences)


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
