"""The ranges of sizes that a paper makes claims about, as bars above our curves, with its crossovers and ours."""

import math
from collections.abc import Sequence
from typing import Any

import pandas as pd
from matplotlib.axes import Axes

from ...storage.results import Results
from ..judged import JudgedClaim, judged_claims
from ..wording import listed, without_interpretations
from .drawing import Key, key
from .style import in_a_column, marker_size, style_of

ROW_HEIGHT = 0.17  # inches
MOST_NAMED = 3  # methods in one bar's label
_PAPERS_CROSSOVER: dict[str, Any] = {"color": "0.35", "linestyle": (0, (2, 2)), "linewidth": 0.8}
CAPTION = "The bars at the top are the ranges of the paper's claims."


def claims_on_ranges(results: Results) -> list[JudgedClaim]:
    """Return the claims that compare methods over more than one size."""
    comparisons = (claim for claim in judged_claims(results) if claim.kind in ("leads", "similar"))
    return [claim for claim in comparisons if len(claim.key("sizes") or ()) > 1]


def draw_ranges(strip: Axes, main: Axes, claims: Sequence[JudgedClaim]) -> None:
    """Draw a bar for each claim in `strip`, which shares its sizes with `main`."""
    for row, claim in enumerate(claims):
        first, *_, last = claim.key("sizes")
        strip.plot([first, last], [row, row], color=_colour(claim), linewidth=marker_size(1), solid_capstyle="butt")
        if pd.notna(claim.paper_crossover):
            for axes in strip, main:
                axes.axvline(claim.paper_crossover, zorder=1, **_PAPERS_CROSSOVER)
        if pd.notna(claim.crossover):
            smallest, largest = main.get_xlim()
            low = claim.crossover_low if pd.notna(claim.crossover_low) else smallest
            high = claim.crossover_high if pd.notna(claim.crossover_high) else largest
            strip.plot([low, high], [row, row], color="black", linewidth=0.9, marker="|", markersize=marker_size(1.2))
            strip.plot(claim.crossover, row, **_our_crossover())
    strip.set_ylim(len(claims) - 0.4, -0.6)
    strip.tick_params(which="both", length=0, labelbottom=False, labelleft=False, labelright=True)
    strip.spines[:].set_visible(False)
    if in_a_column():
        _label_above_bars(strip, claims)
    else:
        strip.set_yticks(range(len(claims)), [_label(claim) for claim in claims], fontsize="small")
        strip.set_ylabel("paper", rotation=0, ha="right", va="center")


def _label_above_bars(strip: Axes, claims: Sequence[JudgedClaim]) -> None:
    """Write each claim's label above its bar, since a column has no room beside the bars.

    A label starts from the end of its bar that leaves it most room.
    """
    strip.set_yticks([])
    for row, claim in enumerate(claims):
        first, *_, last = claim.key("sizes")
        starts_early = first**2 < math.prod(strip.get_xlim())
        size, side = (first, "left") if starts_early else (last, "right")
        strip.text(size, row - 0.2, _label(claim), ha=side, va="bottom", fontsize="small", in_layout=False)


def range_keys(claims: Sequence[JudgedClaim]) -> list[Key]:
    keys = []
    if any(pd.notna(claim.paper_crossover) for claim in claims):
        keys.append(key("paper: a crossover", **_PAPERS_CROSSOVER))
    if any(pd.notna(claim.crossover) for claim in claims):
        keys.append(key("our crossover, and its interval", **_our_crossover()))
    return keys


def _our_crossover() -> dict[str, Any]:
    return {"color": "black", "linewidth": 0.9, "marker": "o", "markersize": marker_size(0.8)}


def _is_about_being_last(claim: JudgedClaim) -> bool:
    return claim.kind == "leads" and len(claim.key("against")) == 1 < len(claim.stated.method)


def _subjects(claim: JudgedClaim) -> list[str]:
    return claim.key("against") if _is_about_being_last(claim) else claim.stated.method


def _colour(claim: JudgedClaim) -> str:
    (first, *others) = _subjects(claim)
    return "0.65" if others else style_of(claim.results, first)["color"]


def _label(claim: JudgedClaim) -> str:
    subjects, titles = _subjects(claim), without_interpretations(claim.results)
    names = listed(titles[label] for label in subjects) if len(subjects) <= MOST_NAMED else f"{len(subjects)} methods"
    is_plural = len(subjects) > 1
    if claim.kind == "similar":
        is_among_themselves = set(claim.key("against")) <= set(subjects)
        return f"{names} are alike" if is_among_themselves else f"{names} {'are' if is_plural else 'is'} like others"
    if _is_about_being_last(claim):
        return f"{names} trails"
    return f"{names} {'lead' if is_plural else 'leads'}{_exceptions(claim)}"


def _exceptions(claim: JudgedClaim) -> str:
    """Name the methods on the figure that a claim of a lead leaves out, or say that there are some."""
    run, named = claim.results.run, {*claim.stated.method, *claim.key("against")}
    curves = [label for label, method in run.methods.items() if method.sizes]
    left_out = [label for label in curves if label not in named and not run.config.methods[label].get("reading_of")]
    titles = without_interpretations(claim.results)
    if len(left_out) == 1:
        return f" all but {titles[left_out[0]]}"
    return " some" if left_out else ""
