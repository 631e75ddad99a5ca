"""From finished sweeps to the tables of a results folder."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence

import numpy as np
import pandas as pd

from ..execution.tasks import GridTask, Result, Task
from ..plan import Plan
from .claims import judge_claims
from .sweeps import Sweep


def build_tables(
    plan: Plan,
    grids: Sequence[pd.DataFrame],
    sweeps: Sequence[Sweep],
    tasks: Mapping[str, Task],
    results: Mapping[str, Result],
) -> dict[str, pd.DataFrame]:
    main = [sweep for sweep in sweeps if not sweep.varied]

    def having(array: str) -> list[Sweep]:
        return [sweep for sweep in main if array in sweep.results[0]]

    tables = {
        "sweep": _joined(_accuracies, main),
        "summary": _joined(_summary, main),
        "grid": pd.concat(grids) if grids else pd.DataFrame(),
        "parameters": _joined(_parameters, main),
        "stops": _joined(_stops, main),
        "claims": judge_claims(plan.config.claims, main),
        "timings": pd.DataFrame(_timing(task, results[key]) for key, task in tasks.items()),
    }
    optional = {
        "pairs": _joined(_pairs, having("pairs")),
        "variations": _joined(lambda sweep: _summary(sweep).assign(**sweep.varied), (s for s in sweeps if s.varied)),
        "features": _joined(_features, having("features")),
        "models": _joined(_models, having("centres")),
        "points": _points(plan) if plan.config.regions else pd.DataFrame(),
    }
    return tables | {name: table for name, table in optional.items() if len(table)}


def _joined(part: Callable[[Sweep], pd.DataFrame], sweeps: Iterable[Sweep]) -> pd.DataFrame:
    parts = [part(sweep).assign(method=sweep.entry.label, setting=sweep.setting) for sweep in sweeps]
    return pd.concat(parts, ignore_index=True) if parts else pd.DataFrame()


def _sizes(sweep: Sweep) -> np.ndarray:
    return np.array(sweep.entry.sizes or [np.nan], dtype=float)


def _spread(accuracy: np.ndarray) -> dict[str, np.ndarray | float]:
    deviation = accuracy.std(axis=0, ddof=1).ravel().round(12) if len(accuracy) > 1 else np.nan
    return {"mean_accuracy": accuracy.mean(axis=0).ravel(), "std_accuracy": deviation}


def _accuracies(sweep: Sweep) -> pd.DataFrame:
    index = pd.MultiIndex.from_product([range(len(sweep.tasks)), _sizes(sweep)], names=["realization", "n_sv"])
    return pd.DataFrame({name: sweep.stacked(name).ravel() for name in ("n_used", "accuracy")}, index).reset_index()


def _summary(sweep: Sweep) -> pd.DataFrame:
    means = {"mean_n_used": sweep.stacked("n_used").mean(axis=0), **_spread(sweep.stacked("accuracy"))}
    return pd.DataFrame({"n_sv": _sizes(sweep), **means, "realizations": len(sweep.tasks)})


def _parameters(sweep: Sweep) -> pd.DataFrame:
    shared = sweep.setting == "fixed" or (sweep.entry.grid is not None and sweep.entry.grid.realizations != "each")
    rows = [task.parameters | {"realization": task.realization.number} for task in sweep.tasks]
    return pd.DataFrame([sweep.tasks[0].parameters] if shared else rows)


def _stops(sweep: Sweep) -> pd.DataFrame:
    ends = pd.DataFrame({"reason": sweep.stacked("stop"), "length": sweep.stacked("length")})
    return ends.groupby("reason")["length"].agg(realizations="size", mean_size="mean").reset_index()


def _pairs(sweep: Sweep) -> pd.DataFrame:
    index = pd.MultiIndex.from_product(sweep.entry.node_sizes, names=["n_sv_1", "n_sv_2"])
    return pd.DataFrame(_spread(sweep.stacked("pairs")), index).round(6).reset_index()


def _features(sweep: Sweep) -> pd.DataFrame:
    counts = Counter(str(name) for result in sweep.results for name in result["features"])
    rows = sorted(counts.items(), key=lambda item: (-item[1], item[0]))
    return pd.DataFrame(rows, columns=["feature", "times_chosen"]).assign(realizations=len(sweep.tasks))


def _models(sweep: Sweep) -> pd.DataFrame:
    """The first realisation's models, a row for each vector."""
    result, parts = sweep.results[0], []
    for position, weights, bias in zip(sweep.tasks[0].regions, result["weights"].T, result["biases"], strict=True):
        vectors = pd.DataFrame(result["centres"], columns=["x1", "x2"]).assign(weight=weights)[weights != 0]
        accuracy = result["accuracy"][position]
        parts.append(vectors.assign(n_sv=_sizes(sweep)[position], accuracy=accuracy, gamma=result["gamma"], bias=bias))
    return pd.concat(parts)


def _points(plan: Plan) -> pd.DataFrame:
    ((X, labels),), _ = plan.realization(0).arrays(plan.dataset, with_test=False)
    return pd.DataFrame(X, columns=["x1", "x2"]).assign(label=np.array(plan.dataset.classes)[labels])


def _timing(task: Task, result: Result) -> dict[str, object]:
    stage = "grid" if isinstance(task, GridTask) else "sweep"
    described = {"task": task.key, "stage": stage, "solver": task.method, "realization": task.realization.number}
    return described | {"seconds": round(float(result["seconds"]), 4)}
