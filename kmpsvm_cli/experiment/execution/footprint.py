"""How much memory a plan's largest task needs."""

from ...core.encoding import Encoding
from ...core.errors import ConfigError
from ...core.memory import gibibytes
from ...methods.method import Request
from ..plan import Plan


def task_bytes(plan: Plan, available: int) -> int:
    """Refuses a plan that cannot fit, rather than approximating it."""
    training, test = map(len, plan.splits[0])
    width = len(Encoding.learn(plan.dataset.features).owners)
    data = 8 * width * (8 * training + 3 * test)
    largest = 0
    for entry in plan.entries:
        sizes = max(entry.node_sizes or [entry.sizes], key=lambda sizes: sizes[-1:])
        request = Request(sizes, {}, entry.options, 0)
        scores = 8 * (2 + 2 * max(2, len(plan.dataset.classes))) * (training + test) * len(sizes)
        remedy = "lower split.train"
        if "candidates" in entry.method.options.model_fields:
            remedy = f"set methods.{entry.label}.candidates to choose among a sample of rows, or {remedy}"
        needs = [("fitting", training, entry.method.memory(training, request) + scores, remedy)]
        if entry.grid:
            rows = min(training, entry.grid.rows or training)
            for search in entry.searches:
                size = (getattr(search.tuner, "memory", None) or entry.method.memory)(rows, request)
                needs.append(("tuning", rows, size, "set grid.rows to tune on a sample of rows"))
        for doing, rows, size, advice in needs:
            if data + size > available:
                raise ConfigError(
                    f"{plan.source}: methods.{entry.label}: {doing} on {rows:,} rows needs {gibibytes(data + size)} of "
                    f"memory, and {gibibytes(available)} is available; {advice}"
                )
            largest = max(largest, data + size)
    return largest
