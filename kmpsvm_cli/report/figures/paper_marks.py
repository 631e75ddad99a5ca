"""What the paper states, taken from the config's claims, as marks on our curves."""

from typing import Any

from matplotlib.axes import Axes

from ...storage.results import Results
from ...storage.run_record import StoredClaim
from .drawing import Key, key
from .style import marker_size

# For each thing that a paper may state: its marker, that marker's size, and its name in a legend.
_MARKS = {
    "point": ("*", 2.2, "paper: a point"),
    "best": ("<", 1.4, "paper: best value"),
    "peak": ("^", 1.4, "paper: size at the peak"),
    "size": ("s", 1.1, "paper: final size"),
}


def claims_to_mark(results: Results, label: str, setting: str, first_setting: str) -> list[StoredClaim]:
    """Return the claims that give a value to mark on this method's sweep at this setting.

    A claim that names no setting is about the method's first.
    """
    return [
        claim
        for claim in results.run.config.claims
        if claim.kind in ("accuracy", "peak", "size")
        and claim.method == [label]
        and (claim.setting or first_setting) == setting
    ]


def mark_kind(claim: StoredClaim) -> str:
    if claim.kind == "accuracy":
        return "point" if claim.size else "best"
    return claim.kind


def claimed_size(claim: StoredClaim) -> float | None:
    return claim.size if claim.kind == "accuracy" else claim.paper


def claimed_pair(claims: list[StoredClaim]) -> tuple[float, float] | None:
    """Return the sizes of two nodes at which these claims have a chain peak, whether in one claim or in two."""
    of_node = {claim.node: claim.paper or 0 for claim in claims if claim.kind == "peak"}
    pairs = [pair for claim in claims if (pair := claim.model_dump().get("pair"))]
    if pairs:
        return pairs[0][0], pairs[0][1]
    return (of_node[1], of_node[2]) if {1, 2} <= of_node.keys() else None


def draw_paper_mark(axes: Axes, claim: StoredClaim, colour: str) -> None:
    """Draw a point if the paper gives both coordinates, and else a mark on the edge. The limits of x must be set."""
    kind, size, (left, right) = mark_kind(claim), claimed_size(claim), axes.get_xlim()
    if size is not None and not left <= size <= right:
        return
    place: tuple[Any, Any]
    if kind == "point":
        place, transform = (size, claim.paper), axes.transData
    elif kind == "best":
        place, transform = (1, claim.paper), axes.get_yaxis_transform()
    else:
        place, transform = (size, 0), axes.get_xaxis_transform()
    axes.plot(*place, transform=transform, clip_on=False, in_layout=False, zorder=5, **mark_style(kind, colour))


def paper_keys(claims: list[StoredClaim]) -> list[Key]:
    kinds = {mark_kind(claim) for claim in claims}
    return [key(name, **mark_style(kind, "0.6")) for kind, (_, _, name) in _MARKS.items() if kind in kinds]


def mark_style(kind: str, colour: str) -> dict[str, Any]:
    marker, size, _ = _MARKS[kind]
    edge = {"markeredgecolor": "black", "markeredgewidth": 0.7}
    return {"linestyle": "", "marker": marker, "markersize": marker_size(size), "color": colour} | edge
