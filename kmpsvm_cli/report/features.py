"""Feature selection: accuracy against the features kept, the effect of q, and which features were chosen."""

from collections.abc import Iterator
from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import FixedLocator, MaxNLocator, NullLocator

from ..storage.results import PARAMETERS, Results
from .curves import plot_with_band, standard_error
from .style import AXIS_NAMES, Drawing, add_legend, panels, style_of, title_of

Q_COLOURS = ["#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9"]
MOST_CHOSEN = 15


def draw_features(results: Results) -> Iterator[Drawing]:
    linear = [label for label, method in results.run.methods.items() if method.linear]
    if not linear:
        return
    summary, variations = (
        table[table["method"].isin(linear)] for table in map(results.table, ("summary", "variations"))
    )
    yield _accuracy(results, summary, variations)
    if len(varied := [label for label, rows in variations.groupby("method") if rows["q"].nunique() > 1]):
        yield _effect_of_q(results, varied[0], variations[variations["method"] == varied[0]])
    sparse = summary[summary["mean_n_used"] < results.run.data.features].groupby("method", sort=False)["setting"].last()
    if len(sparse):
        yield _most_chosen(results, sparse)


def _count_axis(axes: Axes, which: str) -> None:
    """Logarithmic, with room for zero."""
    getattr(axes, f"set_{which}scale")("symlog", linthresh=1, linscale=0.3)
    axis = getattr(axes, f"{which}axis")
    axis.set_major_locator(FixedLocator([0, *(step * 10**power for power in range(6) for step in (1, 3))]))
    axis.set_major_formatter("{x:,.0f}")
    axis.set_minor_locator(NullLocator())
    axes.set(**{f"{which}lim": (-0.3, 1.4 * max(1.0, axis.get_data_interval()[1]))})
    axis.set_label_text("features kept, on average")


def _accuracy(results: Results, summary: pd.DataFrame, variations: pd.DataFrame) -> Drawing:
    figure, (axes,) = panels(1, 1, 3.4)
    figure.set_figwidth(figure.get_figwidth() + 2.2)
    for label, rows in variations.groupby("method", sort=False):
        name = title_of(results, label)
        if rows["q"].nunique() > 1:
            middle = rows["q"].quantile(0.5, interpolation="lower")
            rows, name = rows[rows["q"] == middle], f"{name}, q = {middle:g}"
        plot_with_band(axes, rows["mean_n_used"], rows, name, **style_of(results, label, marker="."))
    for label, rows in summary.groupby("method", sort=False):
        row, style = rows.tail(1), style_of(results, label, linestyle="", markersize=8)
        point = row["mean_n_used"], row["mean_accuracy"]
        axes.errorbar(*point, yerr=standard_error(row).fillna(0), color=style["color"], linewidth=1)
        axes.plot(
            *point, gid=title_of(results, label, row["setting"].iloc[0]), markerfacecolor="none", zorder=4, **style
        )
    _count_axis(axes, "x")
    axes.set_ylabel("test accuracy")
    axes.grid(color="0.92")
    add_legend(figure, axes)
    caption = (
        "Lines sweep the penalty; reading the best point off one would choose it on the test rows. Open marks are "
        "single settings, and a tuned one is chosen inside each training set. Bands and bars are one standard error."
    )
    return Drawing("features", "Accuracy against the features kept", caption, figure)


def _effect_of_q(results: Results, label: str, rows: pd.DataFrame) -> Drawing:
    along = next((name for name in PARAMETERS if name != "q" and rows[name].nunique() > 1), "q")
    figure, (kept, accuracy) = panels(2, 2, 3.0)
    for place, (q, line) in enumerate(rows.groupby("q")):
        style: dict[str, Any] = {"color": Q_COLOURS[place % len(Q_COLOURS)], "marker": "os^Dv"[place % 5]}
        kept.plot(line[along], line["mean_n_used"], **style)
        plot_with_band(accuracy, line[along], line, f"q = {q:g}", **style)
    _count_axis(kept, "y")
    accuracy.set_ylabel("test accuracy")
    for axes in (kept, accuracy):
        axes.set_xlabel(AXIS_NAMES[along])
        axes.grid(color="0.92")
    add_legend(figure, accuracy)
    caption = "Means over the realisations, with bands of one standard error."
    return Drawing("effect-of-q", f"The effect of q on the {title_of(results, label)}", caption, figure)


def _most_chosen(results: Results, settings: pd.Series) -> Drawing:
    features = results.table("features")
    figure, all_axes = panels(len(settings), 3, 3.0)
    for axes, (label, setting) in zip(all_axes, settings.items(), strict=True):
        rows = features[(features["method"] == label) & (features["setting"] == setting)].head(MOST_CHOSEN)
        axes.barh(range(len(rows)), rows["times_chosen"], color=style_of(results, label)["color"])
        axes.set_yticks(range(len(rows)), [name[:30] for name in rows["feature"]], fontsize=8)
        count = results.run.data.realizations
        axes.set(title=title_of(results, label, setting), xlabel=f"times chosen, of {count}", xlim=(0, count))
        axes.set_ylim(max(len(rows), 1) - 0.4, -0.6)
        axes.xaxis.set_major_locator(MaxNLocator(4, integer=True))
    return Drawing("features-chosen", "The features chosen most often", "features.csv lists them all.", figure)
