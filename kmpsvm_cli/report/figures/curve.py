"""One method's first metric at each size, and how it is drawn."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import LogLocator, MaxNLocator, NullLocator

from ...storage.results import Results
from ...storage.stored_config import StoredClaim
from ..wording import mean_column, title_of
from .stated import stated_claims
from .style import in_a_column, style_of

MOST_MARKERS = 12


@dataclass(frozen=True)
class Curve:
    label: str
    name: str
    style: dict[str, Any]
    sizes: pd.Series  # A method without a size has one value, at NaN.
    mean: pd.Series
    error: pd.Series
    stated: list[StoredClaim]

    @property
    def sized(self) -> bool:
        return bool(self.sizes.notna().any())

    def draw(self, axes: Axes, place: int = 0) -> None:
        """`place` staggers the markers of curves that share a panel."""
        if not self.sized:
            axes.axhline(self.mean.iloc[0], **self.style | {"linewidth": 0.9})
            return
        markers = (0.013 * place, 0.11) if len(self.sizes) > MOST_MARKERS else None
        axes.plot(self.sizes, self.mean, markevery=markers, **self.style)


def read_curves(results: Results, summary: pd.DataFrame, settings: pd.Series) -> list[Curve]:
    """`settings` gives one for each method. A curve ends at its method's mean stopping size."""
    stops, curves = results.table("stops"), []
    for label, setting in settings.items():
        of_method = summary[summary["method"] == label]
        rows = of_method[of_method["setting"] == setting]
        own_stops = stops[(stops["method"] == label) & (stops["setting"] == setting)]
        if len(own_stops):
            end = np.round(np.average(own_stops["mean_size"], weights=own_stops["realizations"]))
            past_the_end = rows["n_sv"].shift() >= end
            rows = rows[~past_the_end]
        if rows[mean_column(results)].isna().all():
            continue
        name = title_of(results, label, setting if settings.nunique() > 1 else None)
        style = style_of(results, label, markerfacecolor="white")
        if rows["n_sv"].isna().all():
            style["marker"] = ""
            if rows["mean_n_used"].notna().all():
                name += f" ({rows['mean_n_used'].iloc[0]:,.0f})"
        stated = stated_claims(results, label, setting, of_method["setting"].iloc[0])
        stated = [claim for claim in stated if claim.node is None]
        values = rows["n_sv"], rows[mean_column(results)], rows["standard_error"]
        curves.append(Curve(label, name, style, *values, stated))
    return curves


def size_axis(axes: Axes, smallest: float, largest: float, logarithmic: bool, small: bool = False) -> None:
    if logarithmic:
        axes.set(xscale="log", xlim=(smallest / 1.1, largest * 1.1))
        steps: tuple[int, ...] = (1, 2, 5)
        if small and largest > 12 * smallest:
            steps = (1,) if in_a_column() and largest >= 1000 else (1, 3)
        axes.xaxis.set_major_locator(LogLocator(subs=steps))
        axes.xaxis.set_minor_locator(NullLocator())
    else:
        axes.set_xlim(0, 1.06 * largest)
        axes.xaxis.set_major_locator(MaxNLocator(4 if small else 6, integer=True, steps=[1, 2, 4, 5, 10]))
    axes.xaxis.set_major_formatter("{x:,.0f}")
    axes.grid()
