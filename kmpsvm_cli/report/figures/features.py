"""Feature selection: the first metric against the features kept, the effect of q, and which features were chosen."""

from collections.abc import Iterator

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import FixedLocator, MaxNLocator, NullLocator

from ...storage.results import Results
from ..wording import axis_name, error_meaning, first_metric, mean_column, metric_label, title_of
from .drawing import Drawing, add_band, add_legend, error_key, key, panels, wrapped
from .style import in_a_column, marker_size, spare_style, style_of

MOST_CHOSEN = 15


def draw_features(results: Results) -> Iterator[Drawing]:
    linear = [label for label, method in results.run.methods.items() if method.linear]

    def drawable(name: str) -> pd.DataFrame:
        table = results.table(name)
        return table[table["method"].isin(linear)].dropna(subset=["mean_n_used", mean_column(results)])

    summary, variations = drawable("summary"), drawable("variations")
    if summary.empty:
        return
    yield _against_features(results, summary, variations)
    for label, rows in variations.groupby("method"):
        if rows["q"].nunique() > 1:
            yield _effect_of_q(results, label, rows)
            break
    sparse = summary[summary["mean_n_used"] < results.run.data.features]
    if len(sparse):
        yield _most_chosen(results, sparse.groupby("method", sort=False)["setting"].last())


def _count_axis(axes: Axes, horizontal: bool) -> None:
    """Give the count of features a logarithmic axis that has room for zero."""
    if horizontal:
        axis, set_scale, set_limits = axes.xaxis, axes.set_xscale, axes.set_xlim
    else:
        axis, set_scale, set_limits = axes.yaxis, axes.set_yscale, axes.set_ylim  # type: ignore[assignment]
    set_scale("symlog", linthresh=1, linscale=0.3)
    steps = (1,) if in_a_column() else (1, 3)
    axis.set_major_locator(FixedLocator([0, *(step * 10**power for power in range(6) for step in steps)]))
    axis.set_major_formatter("{x:,.0f}")
    axis.set_minor_locator(NullLocator())
    set_limits(-0.3, 1.4 * max(1.0, axis.get_data_interval()[1]))
    axis.set_label_text("features kept, on average")


def _against_features(results: Results, summary: pd.DataFrame, variations: pd.DataFrame) -> Drawing:
    figure, (axes,) = panels(1, 1, 3.6)
    column, keys = mean_column(results), []
    for label, rows in variations.groupby("method", sort=False):
        name, style = title_of(results, label), style_of(results, label, marker=".")
        if rows["q"].nunique() > 1:
            middle = rows["q"].quantile(0.5, interpolation="lower")
            rows, name = rows[rows["q"] == middle], f"{name}, q = {middle:g}"
        axes.plot(rows["mean_n_used"], rows[column], **style)
        ends = first_metric(results).error_ends(rows[column], rows["standard_error"])
        add_band(axes, rows["mean_n_used"], ends, style["color"], alpha=0.15)
        keys.append(key(name, **style))
    for row in summary.groupby("method", sort=False).tail(1).to_dict("records"):
        style = style_of(results, row["method"], linestyle="", markersize=marker_size(1.6), markerfacecolor="none")
        ends = first_metric(results).error_ends(row[column], row["standard_error"])
        axes.vlines(row["mean_n_used"], *ends, color=style["color"], linewidth=1)
        axes.plot(row["mean_n_used"], row[column], zorder=4, **style)
        keys.append(key(title_of(results, row["method"], row["setting"]), **style))
    _count_axis(axes, horizontal=True)
    axes.set_ylabel(metric_label(results))
    axes.grid()
    add_legend(figure, [*keys, error_key(results)])
    caption = (
        "Lines sweep the penalty; reading the best point off one would choose it on the test rows. Open marks are "
        f"single settings, and a tuned one is chosen on training rows. Bands and bars are {error_meaning(results)}"
    )
    return Drawing("features", f"Test {first_metric(results).title} against the features kept", caption, figure)


def _effect_of_q(results: Results, label: str, rows: pd.DataFrame) -> Drawing:
    others = [name for name in results.run.parameters if name != "q" and rows[name].nunique() > 1]
    along = others[0] if others else "q"
    figure, (kept, scored) = panels(2, 2, 3.0)
    column, keys = mean_column(results), []
    for place, (q, line) in enumerate(rows.dropna(subset=along).groupby("q")):
        style = spare_style(place)
        kept.plot(line[along], line["mean_n_used"], **style)
        scored.plot(line[along], line[column], **style)
        ends = first_metric(results).error_ends(line[column], line["standard_error"])
        add_band(scored, line[along], ends, style["color"], alpha=0.15)
        keys.append(key(f"q = {q:g}", **style))
    _count_axis(kept, horizontal=False)
    scored.set_ylabel(metric_label(results))
    for axes in (kept, scored):
        axes.set_xlabel(axis_name(along))
        axes.grid()
    add_legend(figure, [*keys, error_key(results)])
    caption = f"Means over the realisations. Bands are {error_meaning(results)}"
    return Drawing("effect-of-q", f"The effect of q on the {title_of(results, label)}", caption, figure)


def _most_chosen(results: Results, settings: pd.Series) -> Drawing:
    features, count = results.table("features"), results.run.data.realizations
    figure, all_axes = panels(len(settings), 3, 3.6)
    for axes, (label, setting) in zip(all_axes, settings.items(), strict=True):
        rows = features[(features["method"] == label) & (features["setting"] == setting)].head(MOST_CHOSEN)
        axes.barh(range(len(rows)), rows["times_chosen"], color=style_of(results, label)["color"])
        longest = 16 if in_a_column() else 30
        axes.set_yticks(range(len(rows)), [name[:longest] for name in rows["feature"]], fontsize="small")
        axes.set(title=wrapped(title_of(results, label, setting), 22), xlabel=f"times chosen, of {count}")
        axes.set(xlim=(0, count), ylim=(max(len(rows), 1) - 0.4, -0.6))
        axes.xaxis.set_major_locator(MaxNLocator(4, integer=True))
    return Drawing("features-chosen", "The features chosen most often", "features.csv lists them all.", figure)
