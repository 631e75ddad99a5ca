"""A method's curve of the first metric against its size, and how it is read from the results."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from ...core.arrays import Floats
from ...storage.results import Results
from ...storage.run_record import StoredClaim
from ..wording import first_metric, mean_column, title_of
from .paper_marks import claims_to_mark
from .style import style_of

MOST_MARKERS = 12  # on one curve
SIZE_OF_NO_VECTORS = 0.5  # A logarithmic axis cannot show zero.


@dataclass(frozen=True)
class Curve:
    """One method's first metric at each size."""

    label: str
    name: str
    style: dict[str, Any]
    sizes: pd.Series  # A method without a size has one value, at NaN.
    mean: pd.Series
    ends: Floats  # of one standard error, below and above
    realizations: int
    claims: list[StoredClaim]  # those with a figure of the paper's to mark

    @property
    def sized(self) -> bool:
        return bool(self.sizes.notna().any())

    def draw(self, axes: Axes, place: int = 0) -> None:
        """Draw the curve, or a level line if it has no size. `place` staggers the markers of curves in one panel."""
        if not self.sized:
            axes.axhline(self.mean.iloc[0], **self.style | {"linewidth": 0.9})
            return
        markers = (0.013 * place, 0.11) if len(self.sizes) > MOST_MARKERS else None
        axes.plot(self.sizes, self.mean, markevery=markers, **self.style)


def read_curves(results: Results, settings: pd.Series, as_swept: bool = False) -> list[Curve]:
    """Read each method's curve at its setting. Against the swept size, a curve ends at the mean stopping size."""
    summary, stops, curves = results.table("summary"), results.table("stops"), []
    for label, setting in settings.items():
        of_method = summary[summary["method"] == label]
        rows = of_method[of_method["setting"] == setting]
        stops_at_setting = stops[(stops["method"] == label) & (stops["setting"] == setting)]
        if not as_swept:
            rows = rows.assign(n_sv=kept_sizes(rows))
        elif len(stops_at_setting):
            end = np.round(np.average(stops_at_setting["mean_size"], weights=stops_at_setting["realizations"]))
            past_the_end = rows["n_sv"].shift() >= end
            rows = rows[~past_the_end]
        if rows[mean_column(results)].isna().all():
            continue
        names_setting = settings.nunique() > 1 and not results.run.config.figures  # A paper's caption says it.
        name = title_of(results, label, setting if names_setting else None)
        style = style_of(results, label, markerfacecolor="white")
        if rows["n_sv"].isna().all():
            style["marker"] = ""
            if rows["mean_n_used"].notna().all():
                name += f" ({rows['mean_n_used'].iloc[0]:,.0f})"
        claims = claims_to_mark(results, label, setting, of_method["setting"].iloc[0])
        claims = [claim for claim in claims if claim.node is None and claim.paper is not None]
        mean = rows[mean_column(results)]
        ends = first_metric(results).error_ends(mean, rows["standard_error"])
        realizations = int(rows["realizations"].max())
        curves.append(Curve(label, name, style, rows["n_sv"], mean, ends, realizations, claims))
    return curves


def kept_sizes(rows: pd.DataFrame) -> pd.Series:
    """Return the vectors that each model of a sweep keeps, and NaN for a method without a size."""
    kept = rows["mean_n_used"].clip(lower=SIZE_OF_NO_VECTORS).fillna(rows["n_sv"])
    return kept.where(rows["n_sv"].notna())
