"""Heat maps of the tuning grids, with the chosen cells marked."""

import textwrap
from collections.abc import Iterator

import numpy as np
import pandas as pd
from matplotlib import patheffects
from matplotlib.axes import Axes
from matplotlib.colors import PowerNorm

from ..storage.results import PARAMETERS, Results
from .style import AXIS_NAMES, Drawing, panels, title_of


def draw_grids(results: Results) -> Iterator[Drawing]:
    grid = results.table("grid")
    if grid.empty:
        return
    surfaces: dict[str, tuple[list[str], pd.DataFrame]] = {}  # Methods that borrow the LS-SVM's grid share a panel.
    for (label, _), cells in grid.groupby(["method", "criterion"], sort=False):
        key = cells.drop(columns="method").to_csv(index=False)
        surfaces.setdefault(key, ([], cells))[0].append(title_of(results, label))
    ordered = sorted(surfaces.values(), key=lambda surface: not surface[1]["chosen"].any())
    figure, all_axes = panels(len(ordered), 2 if len(ordered) == 4 else 3, 2.6)
    for axes, (titles, cells) in zip(all_axes, ordered, strict=True):
        _surface(axes, cells)
        criterion = cells["criterion"].iloc[0]
        criterion += " (optimistic)" * (criterion == "path-loo")
        axes.set_title(f"{textwrap.fill(', '.join(titles), 30, break_on_hyphens=False)}\n{criterion}", fontsize=8.5)
    caption = "Each criterion's accuracy on training rows. A star marks a chosen cell."
    if grid["realization"].notna().any():
        caption += " Where each realisation is tuned alone, scores are their mean and every choice is marked."
    if grid["log2_rho"].notna().any():
        caption += " Of three parameters, two are shown, at the best value of the other."
    if (grid["criterion"] == "path-loo").any():
        caption += " path-loo is scored on the rows that chose the vectors, so it is no estimate of accuracy."
    yield Drawing("grid", "The tuning grid", caption, figure)


def _surface(axes: Axes, cells: pd.DataFrame) -> None:
    present = [name for name in PARAMETERS if cells[name].notna().any()]
    shown = [name for name in present if cells[name].nunique() > 1][-2:] or present[:1]
    scores = cells.groupby(present)["score"].mean().groupby(shown).max()
    chosen = cells[cells["chosen"]]
    if len(shown) == 1:
        axes.plot(scores.index, scores, color="0.2", marker=".")
        marks = chosen[shown[0]], scores[chosen[shown[0]]]
        axes.set(xlabel=AXIS_NAMES[shown[0]], ylabel="score")
    else:
        surface = scores.unstack(0)
        # Most of the colours go to the best scores, where the choice is made.
        mesh = axes.pcolormesh(surface.columns, surface.index, surface, shading="nearest", norm=PowerNorm(2.5))
        axes.figure.colorbar(mesh, ax=axes, pad=0.02, ticks=_colour_ticks(scores), format="%.3f")
        marks = chosen[shown[0]], chosen[shown[1]]
        axes.set(xlabel=AXIS_NAMES[shown[0]], ylabel=AXIS_NAMES[shown[1]])
    for axis, name in zip((axes.xaxis, axes.yaxis), shown, strict=False):
        values = np.unique(cells[name])
        axis.set_ticks(values[:: max(1, len(values) // 4)])
    mark_best(axes, *marks)


def _colour_ticks(scores: pd.Series) -> list[float]:
    return [scores.min() + (scores.max() - scores.min()) * share**0.4 for share in (0, 0.25, 0.5, 0.75, 1)]


def mark_best(axes: Axes, x: object, y: object) -> None:
    outline = [patheffects.withStroke(linewidth=2, foreground="black")]
    (star,) = axes.plot(x, y, "*", color="white", markersize=9, markeredgewidth=0)  # type: ignore[arg-type]
    star.set(path_effects=outline, in_layout=False, clip_on=False, zorder=3)
