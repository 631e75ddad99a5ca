"""An ablation: one method at each combination of the values under its `vary`."""

from collections.abc import Iterator

import pandas as pd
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
from .drawing import Drawing, add_band, add_legend, error_key, key, panels
from .method_curve import kept_sizes
from .size_panels import KEPT, LONG_CURVE, MOST_BANDS
from .style import spare_style

MOST_CURVES = 12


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
    if rows["n_sv"].nunique() > 1 and len(rows.drop_duplicates(varied)) <= MOST_CURVES:
        rows = rows.assign(place=kept_sizes(rows))
        axes.set_xlabel(KEPT)
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    else:
        if rows["n_sv"].notna().any():
            rows = rows[rows["n_sv"] == rows["n_sv"].max()]
            caption += f" The size is {rows['n_sv'].max():.0f}."
        along = max(varied, key=lambda parameter: rows[parameter].nunique())
        varied.remove(along)
        places, values = pd.factorize(rows[along], sort=pd.api.types.is_numeric_dtype(rows[along]))
        rows, step = rows.assign(place=places).sort_values("place"), 1 + len(values) // 12
        axes.set_xticks(range(0, len(values), step), [value_text(value) for value in values[::step]])
        axes.set_xlabel(axis_name(along))
    lines, keys = rows.groupby(["setting", *varied], sort=False), []
    for place, (_, line) in enumerate(lines):
        style, means = spare_style(place), line[mean_column(results)]
        axes.plot(line["place"], means, markevery=0.1 if len(line) > LONG_CURVE else None, **style)
        if len(lines) <= MOST_BANDS:
            ends = first_metric(results).error_ends(means, line["standard_error"])
            add_band(axes, line["place"], ends, style["color"], alpha=0.15)
        keys.append(key(parameters_text(line.iloc[0], varied) or title_of(results, label), **style))
    axes.set_ylabel(metric_label(results))
    axes.grid()
    add_legend(figure, [*keys, error_key(results)] if len(lines) <= MOST_BANDS else keys)
    return Drawing(name, f"An ablation of {title_of(results, label)}", caption, figure)
