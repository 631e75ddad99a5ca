"""A two-node chain at every pair of sizes, as in the paper's figure 8."""

from collections.abc import Iterator
from string import ascii_lowercase

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import Normalize

from ..storage.best import best_models
from ..storage.results import Results
from .curves import standard_error
from .grids import mark_best
from .style import Drawing, panels, style_of, title_of


def draw_pairs(results: Results) -> Iterator[Drawing]:
    pairs = results.table("pairs")
    if pairs.empty:
        return
    several = pairs["setting"].nunique() > 1
    groups = [
        (label, title_of(results, label, setting if several else None), rows)
        for (label, setting), rows in pairs.groupby(["method", "setting"], sort=False)
    ]
    low, high = pairs["mean_accuracy"].min(), pairs["mean_accuracy"].max()

    figure, all_axes = panels(len(groups) + 1, 3, 2.4)
    for axes, (label, title, rows) in zip(all_axes, groups, strict=False):
        colour = style_of(results, label)["color"]
        axes.scatter(np.arange(len(rows)) + 1, rows["mean_accuracy"], 2, colour, linewidths=0, rasterized=True)
        axes.set(title=title, xlabel="pair of sizes", ylabel="test accuracy", ylim=(low - 0.005, high + 0.005))
        axes.grid(color="0.92")
        axes.set_axisbelow(True)
    _best(
        all_axes[-1],
        results,
        best_models(results.table("summary"), results.table("pairs"), results.run.metrics[0]),
        several,
    )
    for letter, axes in zip(ascii_lowercase, all_axes, strict=False):
        axes.set_title(f"({letter}) {axes.get_title()}")
    caption = (
        "Mean test accuracy for every pair of sizes, the second node's changing fastest. The last panel gives each "
        "method's best, which is chosen on the test rows, with one standard error."
    )
    yield Drawing("pairs", "Accuracy at every pair of sizes", caption, figure)

    figure, all_axes = panels(len(groups), 4 if len(groups) > 6 else 3, 2.3)
    shared = Normalize(pairs["mean_accuracy"].quantile(0.08), high)
    for axes, (_, title, rows) in zip(all_axes, groups, strict=True):
        surface = rows.pivot(index="n_sv_2", columns="n_sv_1", values="mean_accuracy")
        mesh = axes.pcolormesh(surface.columns, surface.index, surface, shading="nearest", norm=shared, rasterized=True)
        mark_best(axes, *rows.loc[rows["mean_accuracy"].idxmax(), ["n_sv_1", "n_sv_2"]])
        axes.set(title=title, xlabel="vectors in node 1", ylabel="vectors in node 2")
    figure.colorbar(mesh, ax=all_axes, label="test accuracy", extend="min", shrink=0.8)
    caption = "Mean test accuracy on one colour scale. A star marks the best pair, which is chosen on the test rows."
    yield Drawing("pairs-heat-map", "Accuracy by the sizes of the two nodes", caption, figure)


def _best(axes: Axes, results: Results, best: pd.DataFrame, several: bool) -> None:
    for place, (row, error) in enumerate(zip(best.itertuples(), standard_error(best).fillna(0), strict=True)):
        axes.errorbar(row.mean_accuracy, place, xerr=error, **style_of(results, row.method, linestyle=""))
    names = [title_of(results, row.method, row.setting if several else None) for row in best.itertuples()]
    axes.set_yticks(range(len(best)), names, fontsize=7.5)
    axes.set(title="best of each", xlabel="test accuracy", ylim=(len(best) - 0.5, -0.5))
    axes.locator_params("x", nbins=3)
