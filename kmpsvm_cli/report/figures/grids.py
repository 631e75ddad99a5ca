"""Heat maps of the tuning grids, with the chosen cells marked."""

import math
import textwrap
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.colors import PowerNorm

from ...evaluation.metrics import Metric
from ...storage.results import Results
from ..wording import axis_name, decimals_for, first_metric, title_of, value_text
from .drawing import Drawing, mark_best, panels, wrapped
from .style import marker_size

EMPHASIS = 2.5  # Most of the colours go to the best scores, where the choice is made.
MOST_TICKS = 6
LEAST_SPAN = 0.02  # of a line's axis; for an error in the target's units, it is a share of that error


class _Surface(NamedTuple):
    labels: list[str]  # of the methods that were tuned on it
    cells: pd.DataFrame  # its rows of grid.csv


def draw_grids(results: Results) -> Iterator[Drawing]:
    """Draw a panel for each different grid, with those that chose parameters first."""
    grid, metric, parameters = results.table("grid"), first_metric(results), results.run.parameters
    grid = grid[np.isfinite(grid["score"]) & grid[parameters].notna().any(axis=1)]
    if grid.empty:
        return
    surfaces = sorted(_distinct_surfaces(results, grid), key=lambda surface: not surface.cells["chosen"].any())
    figure, all_axes = panels(len(surfaces), 2 if len(surfaces) == 4 else 3, 2.6)
    most_varied, any_optimum_marked = 0, False
    for axes, (labels, cells) in zip(all_axes, surfaces, strict=True):
        present = [name for name in parameters if cells[name].notna().any()]
        varied = [name for name in present if cells[name].nunique() > 1]
        most_varied = max(most_varied, len(varied))
        shown = varied[-2:] or present[:1]
        optima = _paper_optima(results, labels) if cells["chosen"].any() else []
        any_optimum_marked |= _draw_surface(axes, cells, present, shown, metric, optima)
        axes.set_title(_panel_title(results, labels, cells))
    yield Drawing("grid", "The tuning grid", _caption(grid, metric, any_optimum_marked, most_varied), figure)


def _distinct_surfaces(results: Results, grid: pd.DataFrame) -> list[_Surface]:
    """Return one band's cells for each method and criterion. Methods that borrow the LS-SVM's grid share theirs."""
    by_contents: dict[str, _Surface] = {}
    for (label, _), cells in grid.groupby(["method", "criterion"], sort=False):
        if cells["n_sv"].notna().any():
            cells = cells[cells["n_sv"] == _shown_band(results, str(label), cells["n_sv"])]
        contents = cells.drop(columns="method").to_csv(index=False)
        by_contents.setdefault(contents, _Surface([], cells)).labels.append(str(label))
    return list(by_contents.values())


def _panel_title(results: Results, labels: list[str], cells: pd.DataFrame) -> str:
    criterion = cells["criterion"].iloc[0]
    if criterion == "path-loo":
        criterion += " (optimistic)"
    if cells["n_sv"].notna().any():
        criterion += f", band of {cells['n_sv'].iloc[0]:,.0f}"
    return f"{_in_lines([title_of(results, label) for label in labels])}\n{criterion}"


def _in_lines(names: list[str]) -> str:
    """Return the names with commas between them, breaking a line within a name only if it fills one by itself."""
    lines = [names[0]]
    for name in names[1:]:
        joined = f"{lines[-1]}, {name}"
        if "\n" in wrapped(joined):
            lines[-1] += ","
            lines.append(name)
        else:
            lines[-1] = joined
    return "\n".join(wrapped(line) for line in lines)


def _caption(grid: pd.DataFrame, metric: Metric, ringed: bool, most_varied: int) -> str:
    sentences = [f"Each criterion's {metric.title} on training rows. A star marks a chosen cell."]
    if ringed:
        sentences.append("A ring marks the pair that a claim calls the best, and a dashed line such a single value.")
    if grid["realization"].notna().any():
        sentences.append("Where each realisation is tuned alone, scores are their mean and every choice is marked.")
    if grid["n_sv"].notna().any():
        sentences.append("Sizes are tuned in bands. One is shown, named by its largest size; grid.csv has all.")
    sentences.append("A blank cell failed or was never tried.")
    sentences.append("Where only some realisations tried a cell, it is shown by how far it fell below their own best.")
    if most_varied > 2:
        sentences.append("Of three or more parameters, two are shown, at the best values of the others.")
    if (grid["criterion"] == "path-loo").any():
        sentences.append("path-loo is scored on the rows that chose the vectors, so it says little of new rows.")
    return " ".join(sentences)


def _shown_band(results: Results, label: str, bands: pd.Series) -> float:
    """Return the band for which a claim names the best parameters, or else the last. It goes by its largest size."""
    sizes = [claim.size for claim in results.run.config.claims if claim.kind == "optimum" and label in claim.method]
    shown_size = min([bands.max(), *filter(None, sizes)])
    return float(bands[bands >= shown_size].min())


def _paper_optima(results: Results, labels: list[str]) -> list[dict[str, Any]]:
    """Return the fixed values of each of these methods, where a claim calls them the best."""
    config = results.run.config
    claimed = {label for claim in config.claims if claim.kind == "optimum" for label in claim.method}
    return [config.methods.get(label, {}).get("fixed") or {} for label in labels if label in claimed]


def _mark_paper_optima(axes: Axes, optima: list[dict[str, Any]], ticks: dict[str, list[Any]]) -> bool:
    """Mark the claimed values, and return whether any was on the grid. `ticks` holds the values along each axis."""
    marked = False
    for fixed in optima:
        places = [_place_among(values, fixed.get(name)) for name, values in ticks.items()]
        x, y = places if len(places) == 2 else (places[0], None)
        if x is not None and y is not None:
            ring = {"markerfacecolor": "none", "markeredgecolor": "red", "markersize": marker_size(2.6)}
            axes.plot(x, y, "o", clip_on=False, in_layout=False, zorder=4, **ring)  # type: ignore[arg-type]
        elif x is not None:
            axes.axvline(x, color="red", linestyle="--", linewidth=0.8)
        marked |= x is not None
    return marked


def _place_among(values: list[Any], value: Any) -> int | None:
    return values.index(value) if value in values else None


def _draw_surface(
    axes: Axes, cells: pd.DataFrame, present: list[str], shown: list[str], metric: Metric, optima: list[dict[str, Any]]
) -> bool:
    """Draw one grid as a line or a heat map, and return whether any of `optima` is marked on it.

    Values stand evenly spaced, since a parameter may be text, or on any scale.
    """
    cells, axis_values = cells.copy(), {}
    with_gaps = len(cells.drop_duplicates(shown)) < cells[shown].nunique().prod()
    for axis, name in zip((axes.xaxis, axes.yaxis), shown, strict=False):
        is_number = pd.api.types.is_numeric_dtype(cells[name])
        axis_values[name] = _axis_values(cells[name], is_number, with_gaps)
        cells[name] = pd.Index(axis_values[name]).get_indexer(cells[name])
        _name_values(axis, name, axis_values[name], is_number)
    merits = _mean_merits(cells, present, metric).groupby(shown).max()
    chosen = cells[cells["chosen"]].drop_duplicates(shown)
    if len(shown) == 1:
        scores = metric.sign * merits
        axes.plot(scores.index, scores, color="0.2", marker=".")
        axes.set(ylabel=metric.title, xlim=(-0.5, len(scores) - 0.5))
        _widen_if_flat(axes, scores, metric)
        mark_best(axes, chosen[shown[0]], scores[chosen[shown[0]]])
    else:
        x_values, y_values = axis_values.values()
        _draw_heat_map(
            axes, merits.unstack(0).reindex(index=range(len(y_values)), columns=range(len(x_values))), metric
        )
        mark_best(axes, chosen[shown[0]], chosen[shown[1]])
    return _mark_paper_optima(axes, optima, axis_values)


def _widen_if_flat(axes: Axes, scores: pd.Series, metric: Metric) -> None:
    """Keep a trifling difference from filling the panel, and the axis from going past what the metric can be."""
    middle = (scores.min() + scores.max()) / 2
    least_span = LEAST_SPAN * abs(middle) if metric.in_target_units else LEAST_SPAN
    if scores.max() - scores.min() < least_span:
        low, high = metric.error_ends(middle, least_span / 2)
        margin = 0.05 * least_span
        axes.set_ylim(low - margin, high + margin)


def _draw_heat_map(axes: Axes, surface: pd.DataFrame, metric: Metric) -> None:
    """Colour a table of merits, which are scores with the sign that makes higher better."""
    merits = surface.stack().dropna()
    # An error has no upper bound, and a few wild cells would leave one colour for all the others.
    worst, best = merits.quantile(0.2 if metric.numeric else 0), merits.max()
    if worst == best:
        worst -= 0.01 * abs(best) or 0.01

    norm = PowerNorm(EMPHASIS, worst, best, clip=True)
    mesh = axes.pcolormesh(surface.columns, surface.index, surface, shading="nearest", norm=norm)
    ticks = worst + (best - worst) * np.linspace(0, 1, 4) ** (1 / EMPHASIS)
    decimals = max(decimals_for(merits) - 1, 0)
    bar = axes.figure.colorbar(mesh, ax=axes, pad=0.02)
    bar.set_ticks(list(ticks), labels=[f"{metric.sign * tick:.{decimals}f}" for tick in ticks], fontsize="small")


def _mean_merits(cells: pd.DataFrame, parameters: list[str], metric: Metric) -> pd.Series:
    """Return each cell's mean score, signed so that higher is better.

    The realisations are first brought to one level, so that a cell which only an easy one tried does not look the best.
    """
    merits = metric.sign * cells["score"]
    by_realization = merits.groupby(cells["realization"], dropna=False)
    levelled = merits - by_realization.transform("max") + by_realization.max().mean()
    return levelled.groupby([cells[name] for name in parameters], dropna=False).mean()


def _axis_values(column: pd.Series, is_number: bool, with_gaps: bool) -> list[Any]:
    """Return a parameter's values in their order along an axis.

    A search that skips cells may skip a whole line of them, which keeps its place among evenly spaced exponents.
    """
    values = sorted(column.unique()) if is_number else list(column.unique())
    if with_gaps and is_number and len(values) > 1 and str(column.name).startswith("log2_"):
        step = np.diff(values).min()
        even = list(np.arange(values[0], values[-1] + step / 2, step))
        return even if set(values) <= set(even) else values
    return values


def _name_values(axis: Axis, parameter: str, values: list[Any], is_number: bool) -> None:
    """Label an axis with a parameter's values. Numbers are thinned out, since the reader can fill them in."""
    step = math.ceil(len(values) / (MOST_TICKS - 1 if is_number else 2 * MOST_TICKS))
    if len(values) <= MOST_TICKS:
        step = 1
    labels = [textwrap.fill(value_text(value)[:36], 12) for value in values[::step]]
    slanted = axis.axis_name == "x" and sum(map(len, labels)) > 24  # type: ignore[attr-defined]
    axis.set_ticks(range(0, len(values), step), labels, rotation=45 if slanted else 0)
    axis.set_label_text(axis_name(parameter))
