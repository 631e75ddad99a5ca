"""A two-node chain at every pair of sizes, as in the paper's figure 8."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from string import ascii_lowercase

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import Normalize

from ...storage.results import Results
from ...storage.run_record import StoredClaim
from ..outcomes import best_on_test
from ..wording import error_meaning, first_metric, mean_column, metric_label, title_of, tuned_methods
from .drawing import Drawing, mark_best, panels, wrapped
from .paper_marks import claimed_pair, claims_to_mark, mark_kind
from .style import in_a_column, marker_size, style_of


@dataclass(frozen=True)
class _Panel:
    label: str
    setting: str
    title: str
    rows: pd.DataFrame
    claims: list[StoredClaim]  # those with a figure of the paper's to mark


def draw_pairs(results: Results) -> Iterator[Drawing]:
    pairs = results.table("pairs").dropna(subset=mean_column(results))
    if pairs.empty:
        return
    several_settings = pairs["setting"].nunique() > 1
    first_settings = pairs.groupby("method")["setting"].first()
    sweeps = []
    for (label, setting), rows in pairs.groupby(["method", "setting"], sort=False):
        title = wrapped(title_of(results, label, setting if several_settings else None), 26)
        claims = claims_to_mark(results, label, setting, first_settings[label])
        sweeps.append(_Panel(label, setting, title, rows, claims))
    firsts = [sweep for sweep in sweeps if sweep.setting == first_settings[sweep.label]]
    if results.run.config.figures:  # A paper's figure gives titles alone, and its caption says what is tuned.
        firsts = [replace(sweep, title=wrapped(title_of(results, sweep.label), 26)) for sweep in firsts]
    yield _in_order(results, firsts)
    yield _heat_maps(results, sweeps, pairs[mean_column(results)])


def _in_order(results: Results, sweeps: list[_Panel]) -> Drawing:
    title = first_metric(results).title
    figure, all_axes = panels(len(sweeps) + 1, 3, 2.4)
    any_marked = False
    for axes, sweep in zip(all_axes, sweeps, strict=False):
        colour, means = style_of(results, sweep.label)["color"], sweep.rows[mean_column(results)]
        area = 2 if len(means) > 200 else 12
        axes.scatter(np.arange(len(means)) + 1, means, area, colour, linewidths=0, rasterized=True)
        for claim in sweep.claims:
            if mark_kind(claim) == "best":
                axes.axhline(claim.paper or 0, color="black", linestyle="--", linewidth=0.8)
                any_marked = True
        axes.set(title=sweep.title, xlabel="pair of sizes", ylabel=metric_label(results))
        axes.grid()
    limits = [limit for axes in all_axes[:-1] for limit in axes.get_ylim()]
    for axes in all_axes[:-1]:
        axes.set_ylim(min(limits), max(limits))
    _draw_best_pairs(all_axes[-1], results, sweeps)
    for letter, axes in zip(ascii_lowercase, all_axes, strict=False):
        axes.set_title(f"({letter}) {axes.get_title()}")
    caption = (
        f"Mean test {title} for every pair of sizes, the second node's changing fastest. The last panel gives each "
        f"method's best, which is chosen on the test rows and so is optimistic. Bars are {error_meaning(results)}"
    )
    if any_marked:
        caption += " A dashed line is the best value that the paper states."
    settings = results.table("summary").groupby("method", sort=False)["setting"].first()
    remarks = " ".join(
        [_size_meaning(results), *tuned_methods(results, dict(settings) if results.run.config.figures else {})]
    )
    brief = f"The last panel's sizes are chosen on test rows. {remarks}"
    return Drawing("pairs", f"Test {title} at every pair of sizes", f"{caption} {remarks}", figure, brief)


def _size_meaning(results: Results) -> str:
    pruning = [method.title for method in results.run.methods.values() if method.method == "l0-lssvm"]
    return "A size here is one node's" + (f", and {pruning[0]}'s counts prototypes before pruning." if pruning else ".")


def _draw_best_pairs(axes: Axes, results: Results, sweeps: list[_Panel]) -> None:
    best = best_on_test(results).dropna(subset=mean_column(results))
    best = best.groupby("method", sort=False).head(1)
    several_settings = best["setting"].nunique() > 1 and not results.run.config.figures
    letters = {(sweep.label, sweep.setting): letter for sweep, letter in zip(sweeps, ascii_lowercase, strict=False)}
    names = []
    for place, row in enumerate(best.to_dict("records")):
        label, setting = row["method"], row["setting"]
        style = style_of(results, label, linestyle="")
        mean = row[mean_column(results)]
        axes.hlines(place, *first_metric(results).error_ends(mean, row["standard_error"]), color=style["color"])
        axes.plot(mean, place, **style)
        if in_a_column() and (label, setting) in letters:
            names.append(f"({letters[label, setting]})")
        else:
            names.append(title_of(results, label, setting if several_settings and not in_a_column() else None)[:30])
    axes.set_yticks(range(len(best)), names, fontsize="small")
    axes.set(title="best of each", xlabel=metric_label(results), ylim=(len(best) - 0.5, -0.5))
    axes.locator_params("x", nbins=1 if in_a_column() else 3)


def _heat_maps(results: Results, sweeps: list[_Panel], means: pd.Series) -> Drawing:
    metric, column = first_metric(results), mean_column(results)
    figure, all_axes = panels(len(sweeps), 4 if len(sweeps) > 6 else 3, 2.3)
    shared = Normalize(means.quantile(0.08), means.max())
    any_marked = False
    for axes, sweep in zip(all_axes, sweeps, strict=True):
        surface = sweep.rows.pivot(index="n_sv_2", columns="n_sv_1", values=column)
        mesh = axes.pcolormesh(surface.columns, surface.index, surface, shading="nearest", norm=shared, rasterized=True)
        best = sweep.rows.iloc[metric.best(sweep.rows[column])]
        mark_best(axes, best["n_sv_1"], best["n_sv_2"])
        if pair := claimed_pair(sweep.claims):
            ring = {"markerfacecolor": "none", "markeredgecolor": "black", "markersize": marker_size(1.6)}
            axes.plot(*pair, "o", clip_on=False, in_layout=False, zorder=4, **ring)  # type: ignore[arg-type]
            any_marked = True
        axes.set(title=sweep.title, xlabel="vectors in node 1", ylabel="vectors in node 2")
    side = {"location": "bottom", "aspect": 30} if in_a_column() else {}
    figure.colorbar(mesh, ax=all_axes, label=metric_label(results), extend="min", shrink=0.8, **side)  # type: ignore[arg-type]
    caption = f"Mean test {metric.title} on one colour scale. A star marks the best pair, chosen on the test rows."
    caption += f" {_size_meaning(results)}"
    if any_marked:
        caption += " A ring marks the paper's best pair."
    return Drawing("pairs-heat-map", f"Test {metric.title} by the sizes of the two nodes", caption, figure)
