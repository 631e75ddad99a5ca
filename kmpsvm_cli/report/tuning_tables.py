"""The tables on tuning and test rows: what was sampled, copies of rows, and the grids' edges."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from ..storage.results import Results
from .document import TextTable
from .wording import has_older_errors, sets_of, title_of


@dataclass(frozen=True)
class _EdgeCells:
    """The cells on tuned values that lie on a grid's edge. A cell is empty if nothing was recorded for it."""

    count: str
    mean_gain: str = ""
    largest_gain: str = ""


def sampling_table(results: Results) -> TextTable:
    """List every way in which tuning falls short of each whole grid, on each whole training set, at each size."""
    methods: dict[str, dict[str, None]] = defaultdict(dict)  # Each title is kept once, in order.
    for of_set in sets_of(results):
        for label in of_set.table("grid")["method"].unique():
            if limits := _limits(of_set, label):
                methods[limits][title_of(of_set, label)] = None
    rows = [["; ".join(titles), limits] for limits, titles in methods.items()]
    notes = ["Tuned values are scored only on the realisations that chose them."]
    return TextTable("What is sampled in tuning", ["methods", "limits"], rows, notes)


def _limits(results: Results, label: str) -> str:
    """List the ways in which one method's tuning is sampled, or return an empty string if there are none."""
    config, data, sizes = results.run.config.as_given(), results.run.data, results.run.methods[label].sizes
    of_entry = config["methods"].get(label, {}).get("grid")
    grid = (config.get("grid") or {}) | (of_entry if isinstance(of_entry, dict) else {})
    cells = results.table("grid")
    limits = []
    tunes_every_realization = grid.get("realizations", "each") == "each"
    if not tunes_every_realization and grid["realizations"] < data.realizations:
        limits.append(f"{grid['realizations']}/{data.realizations} realisations")
    if (grid.get("rows") or data.training_rows) < data.training_rows:
        limits.append(f"{grid['rows']:,} rows")
    is_tuned_by_size = cells.loc[cells["method"] == label, "n_sv"].notna().any()
    if is_tuned_by_size and grid.get("vectors") and grid["vectors"] < sizes[-1]:
        limits.append(f"up to {grid['vectors']} vectors")
    if grid.get("search", "full") != "full":
        limits.append(grid["search"])
    return ", ".join(limits)


def checks_table(results: Results) -> TextTable:
    """Give the test rows that have a copy in training, and the tuned values that lie on an edge of their grid."""
    copies = _copies(results)
    edges = _edges(results)
    n_on_edge = edges.count
    if not has_older_errors(results) and (copies or n_on_edge):  # Early releases did not count, so theirs are unknown.
        copies, n_on_edge = copies or "0", n_on_edge or "0"
    notes = []
    if edges.largest_gain:
        notes.append("A gain is in the tuning score, on going beyond the grid's edge.")
    elif n_on_edge not in ("", "0"):
        notes.append("A better value may lie beyond the edge: widen the grid, or set grid.beyond.")
    header = ["test rows with a copy in training", "tuned values on an edge", "mean gain", "largest"]
    rows = [[copies, n_on_edge, edges.mean_gain, edges.largest_gain]] if copies or n_on_edge else []
    return TextTable("Copied rows and grid edges", header, rows, notes).without_empty_columns()


def _copies(results: Results) -> str:
    texts = []
    for of_set in sets_of(results):
        name = f"{of_set.run.name} " if results.sets else ""
        for notice in of_set.run.notices("shared-rows"):
            texts.append(name + "{count:,g}/{rows:,}".format_map(notice.facts))
    return "; ".join(texts)


def _edges(results: Results) -> _EdgeCells:
    """Return how many tuned values lie on an edge, and the mean and the largest gain from going beyond it."""
    edges = [notice.facts for of_set in sets_of(results) for notice in of_set.run.notices("grid-edge")]
    count = str(np.sum([edge.get("count", 1) for edge in edges])) if edges else ""
    passed = [[edge["count"], edge["mean_gain"], edge["most_gain"]] for edge in edges if "mean_gain" in edge]
    if not passed:
        return _EdgeCells(count)
    counts, means, largest = np.array(passed).T
    return _EdgeCells(count, f"{np.average(means, weights=counts):z.4f}", f"{largest.max():z.4f}")
