"""What a reader should know of the tuning and the test rows: what was sampled, copies of rows, and the grids' edges."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from ..storage.results import Results
from .document import TextTable
from .wording import sets_of


def sampling_table(found: Sequence[Results]) -> TextTable:
    """Every way in which tuning falls short of each whole grid, on each whole training set, at each size."""
    places = defaultdict(list)
    for results in found:
        for each in sets_of(results):
            methods = defaultdict(list)
            for label in each.table("grid")["method"].unique():
                if limits := _limits(each, label):
                    methods[limits].append(each.run.methods[label].title)
            for limits, names in methods.items():
                places["; ".join(names), limits].append(results.run.name)
    rows = [[", ".join(dict.fromkeys(names)), methods, limits] for (methods, limits), names in places.items()]
    notes = ["Tuned values are scored only on the realisations that chose them."]
    return TextTable("What is sampled in tuning", ["experiment", "methods", "limits"], rows, notes)


def _limits(results: Results, label: str) -> str:
    config, data, sizes = results.run.config.as_given(), results.run.data, results.run.methods[label].sizes
    own = config["methods"].get(label, {}).get("grid")
    grid = (config.get("grid") or {}) | (own if isinstance(own, dict) else {})
    cells = results.table("grid")
    limits = []
    if grid.get("realizations", "each") != "each" and grid["realizations"] < data.realizations:
        limits.append(f"{grid['realizations']}/{data.realizations} realisations")
    if (grid.get("rows") or data.training_rows) < data.training_rows:
        limits.append(f"{grid['rows']:,} rows")
    by_size = cells.loc[cells["method"] == label, "n_sv"].notna().any()
    if by_size and grid.get("vectors") and grid["vectors"] < sizes[-1]:
        limits.append(f"up to {grid['vectors']} vectors")
    if grid.get("search", "full") != "full":
        limits.append(grid["search"])
    return ", ".join(limits)


def checks_table(found: Sequence[Results]) -> TextTable:
    rows = [[results.run.name, _copies(results), *_edges(results)] for results in found]
    rows = [row for row in rows if any(row[1:])]
    counted = {results.run.name for results in found if not results.run.outdated}
    rows = [[name, *(cell or "0" * (name in counted) for cell in row[:2]), *row[2:]] for name, *row in rows]
    header = ["experiment", "test rows with a copy in training", "tuned values on an edge", "mean gain", "largest"]
    notes = ["A gain is in the tuning score, on going beyond the grid's edge."] * any(row[-1] for row in rows)
    if any(row[2] not in ("", "0") and not row[-1] for row in rows):
        notes.append("Where no gain is given, a better value may lie beyond: widen the grid, or set grid.beyond.")
    return TextTable("Copied rows and grid edges", header, rows, notes).without_empty_columns()


def _copies(results: Results) -> str:
    texts = []
    for each in sets_of(results):
        for notice in each.run.notices("shared-rows"):
            texts.append(f"{each.run.name} " * bool(results.sets) + "{count:,g}/{rows:,}".format_map(notice.facts))
    return "; ".join(texts)


def _edges(results: Results) -> list[str]:
    facts = [notice.facts for each in sets_of(results) for notice in each.run.notices("grid-edge")]
    count = str(np.sum([each.get("count", 1) for each in facts])) if facts else ""
    tried = [[each["count"], each["mean_gain"], each["most_gain"]] for each in facts if "mean_gain" in each]
    if not tried:
        return [count, "", ""]
    counts, means, largest = np.array(tried).T
    return [count, f"{np.average(means, weights=counts):z.4f}", f"{largest.max():z.4f}"]
