"""Accuracy against the number of support vectors."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from ..storage.results import Results
from .style import Drawing, add_legend, panels, style_of, title_of

CLOSE_UP = 50  # vectors


def standard_error(rows: pd.DataFrame) -> pd.Series:
    return rows["std_accuracy"] / np.sqrt(rows["realizations"])


def plot_with_band(axes: Axes, x: pd.Series, rows: pd.DataFrame, name: str, **style: Any) -> None:
    mean, error = rows["mean_accuracy"], standard_error(rows).fillna(0)
    axes.plot(x, mean, gid=name, **style)
    axes.fill_between(x, mean - error, mean + error, color=style["color"], alpha=0.17, linewidth=0)


def draw_curves(results: Results) -> Iterator[Drawing]:
    summary = results.table("summary")
    summary = summary[[not results.run.methods[label].linear for label in summary["method"]]]
    if summary.empty:
        return
    lengths = results.table("stops").eval("total = mean_size * realizations").groupby(["method", "setting"])
    ends = lengths["total"].sum() / lengths["realizations"].sum()
    settings = summary.groupby("method", sort=False)["setting"]
    views = [("accuracy", "Test accuracy", settings.first())]
    if (settings.nunique() > 1).any():
        views.append(("accuracy-tuned", "Test accuracy at the tuned values", settings.last()))
    for name, title, chosen in views:
        curves = {}
        for label, setting in chosen.items():
            rows = summary[(summary["method"] == label) & (summary["setting"] == setting)]
            past_the_end = rows["n_sv"].shift() >= np.round(ends.get((label, setting), np.inf))
            curves[label, setting if chosen.nunique() > 1 else None] = rows[~past_the_end]
        caption = (
            f"Mean over {results.run.data.realizations} realisations, with bands of one standard error. A curve ends "
            "at its method's mean stopping size. Level lines are full models, with their mean number of vectors."
        )
        if any(results.run.methods[label].method == "l0-lssvm" for label in chosen.index):
            caption += " L0 LS-SVM is drawn against its prototypes, of which it keeps only some."
        yield Drawing(name, title, caption, _figure(results, curves))


def _figure(results: Results, curves: dict[tuple[str, str | None], pd.DataFrame]) -> Any:
    sized = pd.concat(curves.values()).dropna(subset="n_sv")
    largest = sized["n_sv"].max() if len(sized) else pd.concat(curves.values())["mean_n_used"].max()
    close_up = largest > 1.5 * CLOSE_UP and sized.loc[sized["n_sv"] <= CLOSE_UP, "n_sv"].nunique() > 2
    figure, all_axes = panels(1 + close_up, 2, 3.4)
    figure.set_figwidth(figure.get_figwidth() + 1.6)
    for axes, limit in zip(all_axes, [CLOSE_UP, largest][-len(all_axes) :], strict=True):
        for place, ((label, setting), rows) in enumerate(curves.items()):
            name = title_of(results, label, setting)
            if rows["n_sv"].isna().all():
                name += f" ({rows['mean_n_used'].iloc[0]:,.0f})"
                axes.axhline(
                    rows["mean_accuracy"].iloc[0], gid=name, linewidth=1, **style_of(results, label, marker="")
                )
            else:
                rows = rows[rows["n_sv"] <= limit]
                marks = (0.02 * place, 0.16) if len(rows) > 12 else None
                plot_with_band(axes, rows["n_sv"], rows, name, markevery=marks, **style_of(results, label))
        axes.set(xlabel="support vectors", xlim=(0, 1.02 * limit))
        axes.xaxis.set_major_locator(MaxNLocator(integer=True, steps=[1, 2, 4, 5, 10], nbins=6))
        axes.grid(color="0.92")
        axes.set_axisbelow(True)
    all_axes[0].set_ylabel("test accuracy")
    if close_up:
        # The first few sizes would squeeze the differences among all the others, and the close-up shows them.
        low = sized.loc[sized["n_sv"] >= CLOSE_UP / 2, "mean_accuracy"].min()
        low = max(low, sized.loc[sized["n_sv"] >= 2 * CLOSE_UP, "mean_accuracy"].min() - 0.02)
        high = max((rows["mean_accuracy"] + standard_error(rows).fillna(0)).max() for rows in curves.values())
        margin = 0.06 * (high - low) + 1e-3
        all_axes[0].set_title(f"the first {CLOSE_UP} vectors")
        all_axes[1].set(title="all sizes, on a finer scale", ylim=(low - margin, high + margin))
    add_legend(figure, all_axes[-1])
    return figure
