"""Decision regions in the plane, as in the paper's checkerboard figures."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from ..storage.results import Results
from .style import Drawing, panels, title_of

FILLS, INKS = ["#DCECF7", "#FBE6C8"], ["#0072B2", "#B35900"]
MARKED_UP_TO = 400  # vectors


def draw_regions(results: Results) -> Iterator[Drawing]:
    points, models = results.table("points"), results.table("models")
    if points.empty:
        return
    full, sparse = models[models["n_sv"].isna()], models.dropna(subset="n_sv")
    explanation = "Circles mark the support vectors. The accuracy is on all test points, for the first realisation."
    for name, title, rows, lead in (
        ("regions-full", "The training data and the full models", full, 1),
        ("regions", "Regions of the sparse models", sparse.sort_values("n_sv", kind="stable"), 0),
    ):
        groups = list(rows.groupby(["n_sv", "method", "setting"], sort=False, dropna=False))
        if not groups and not lead:
            continue
        figure, all_axes = panels(lead + len(groups), 3, 3.1)
        for axes in all_axes:
            for label, ink, marker in zip(results.run.data.classes, INKS, ".+", strict=True):
                own = points[points["label"] == label]
                axes.scatter(own["x1"], own["x2"], 9, ink, marker=marker, linewidths=0.5, zorder=2)
            axes.set(box_aspect=1, xticks=[], yticks=[], title=f"{len(points):,} training points")
            axes.spines[:].set_visible(True)
            axes.margins(0.01)
        for axes, ((_, label, setting), vectors) in zip(all_axes[lead:], groups, strict=True):
            _model(axes, vectors)
            title_text = title_of(results, label, setting if models["setting"].nunique() > 1 else None)
            axes.set_title(f"{title_text}\n{len(vectors):,} vectors, accuracy {vectors['accuracy'].iloc[0]:.3f}")
        yield Drawing(name, title, explanation, figure)


def _model(axes: Axes, vectors: pd.DataFrame) -> None:
    limits = {"xlim": axes.get_xlim(), "ylim": axes.get_ylim()}
    x, y = (np.linspace(*ends, 300) for ends in limits.values())
    gamma, bias = vectors["gamma"].iloc[0], vectors["bias"].iloc[0]
    # The Gaussian is a product of one factor for each axis.
    along_x, along_y = (
        np.exp(-gamma * np.subtract.outer(t, vectors[n].to_numpy()) ** 2) for t, n in ((x, "x1"), (y, "x2"))
    )
    decisions = (along_y * vectors["weight"].to_numpy()) @ along_x.T + bias
    axes.contourf(x, y, decisions, [-np.inf, 0, np.inf], colors=FILLS)
    if decisions.min() < 0 < decisions.max():
        axes.contour(x, y, decisions, [0], colors="0.3", linewidths=0.6)
    if len(vectors) <= MARKED_UP_TO:
        axes.scatter(vectors["x1"], vectors["x2"], 30, "none", edgecolors="black", linewidths=0.9, zorder=3)
    axes.set(**limits)
