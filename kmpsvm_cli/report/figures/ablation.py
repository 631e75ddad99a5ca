"""An ablation: one method at each combination of the values under its `vary`."""

from collections.abc import Iterator

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from ...storage.results import Results
from ..wording import (
    axis_name,
    error_meaning,
    first_metric,
    mean_column,
    metric_label,
    parameters_text,
    title_of,
    value_text,
)
from .drawing import Drawing, Key, add_band, add_legend, error_key, key, panels
from .method_curve import kept_sizes
from .size_panels import KEPT, LONG_CURVE, MOST_BANDS
from .style import spare_style

MOST_CURVES = 12
MOST_TICKS = 12


def draw_ablations(results: Results) -> Iterator[Drawing]:
    """Draw each method that has a `vary`, but for the linear ones, which get the figures of feature selection."""
    variations = results.table("variations").dropna(subset=mean_column(results))
    linear = [label for label, method in results.run.methods.items() if method.linear]
    of_methods = variations[~variations["method"].isin(linear)].groupby("method", sort=False)
    for number, (label, rows) in enumerate(of_methods, 1):
        yield _ablation(results, "ablation" if number == 1 else f"ablation-{number}", str(label), rows)


def _ablation(results: Results, name: str, label: str, rows: pd.DataFrame) -> Drawing:
    """Draw against the size if there are several and the curves are few, and else against the longest parameter."""
    varied = [parameter for parameter in results.run.parameters if rows[parameter].notna().any()]
    figure, (axes,) = panels(1, 1, 3.6)
    caption = f"Means over the realisations. Bands are {error_meaning(results)}"
    has_several_sizes = rows["n_sv"].nunique() > 1
    n_combinations = len(rows.drop_duplicates(varied))
    if has_several_sizes and n_combinations <= MOST_CURVES:
        rows = _placed_by_size(axes, rows)
    else:
        if rows["n_sv"].notna().any():
            rows = rows[rows["n_sv"] == rows["n_sv"].max()]
            caption += f" The size is {rows['n_sv'].max():.0f}."
        longest = max(varied, key=lambda parameter: rows[parameter].nunique())
        varied.remove(longest)
        rows = _placed_by_parameter(axes, rows, longest)
    add_legend(figure, _draw_lines(axes, results, label, rows, varied))
    axes.set_ylabel(metric_label(results))
    axes.grid()
    return Drawing(name, f"An ablation of {title_of(results, label)}", caption, figure)


def _placed_by_size(axes: Axes, rows: pd.DataFrame) -> pd.DataFrame:
    """Put the size on the horizontal axis, and return the rows with each one's `place` along it."""
    axes.set_xlabel(KEPT)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    return rows.assign(place=kept_sizes(rows))


def _placed_by_parameter(axes: Axes, rows: pd.DataFrame, parameter: str) -> pd.DataFrame:
    """Space a parameter's values evenly on the horizontal axis, and return the rows with each one's `place`."""
    is_number = pd.api.types.is_numeric_dtype(rows[parameter])
    places, values = pd.factorize(rows[parameter], sort=is_number)
    step = 1 + len(values) // MOST_TICKS
    axes.set_xticks(range(0, len(values), step), [value_text(value) for value in values[::step]])
    axes.set_xlabel(axis_name(parameter))
    return rows.assign(place=places).sort_values("place")


def _draw_lines(axes: Axes, results: Results, label: str, rows: pd.DataFrame, varied: list[str]) -> list[Key]:
    """Draw a line for each setting and each combination of the varied parameters, and return the legend's keys."""
    lines = rows.groupby(["setting", *varied], sort=False)
    has_bands = len(lines) <= MOST_BANDS
    keys = []
    for number, (_, line) in enumerate(lines):
        style, means = spare_style(number), line[mean_column(results)]
        axes.plot(line["place"], means, markevery=0.1 if len(line) > LONG_CURVE else None, **style)
        if has_bands:
            ends = first_metric(results).error_ends(means, line["standard_error"])
            add_band(axes, line["place"], ends, style["color"], alpha=0.15)
        keys.append(key(parameters_text(line.iloc[0], varied) or title_of(results, label), **style))
    return [*keys, error_key(results)] if has_bands else keys
