"""A sweep: one method at one setting, over all realisations and sizes."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import product

import numpy as np

from ..execution.tasks import FitTask, Result
from ..methods.entries import MethodPlan
from ..plan import Plan


@dataclass
class Sweep:
    entry: MethodPlan
    setting: str
    tasks: list[FitTask]  # one for each realisation
    varied: dict[str, float] = field(default_factory=dict)  # values that replace the setting's
    results: list[Result] = field(default_factory=list)

    def collect(self, results: Mapping[str, Result]) -> None:
        self.results = [results[task.key] for task in self.tasks]

    def stacked(self, name: str) -> np.ndarray:
        """One of the tasks' arrays, with realisations along the first axis."""
        return np.array([result[name] for result in self.results])


def plan_sweeps(plan: Plan, entry: MethodPlan, tuned: list[dict[str, float]] | None) -> Iterator[Sweep]:
    """The fixed and the tuned sweep, and those that `vary` adds to the first of them.

    `tuned` holds each realisation's parameters, or None if they are not known.
    """
    for setting in entry.settings:
        parameters = [entry.fixed or {}] * plan.n_realizations if setting == "fixed" else tuned
        if parameters is None:
            continue
        variations: list[dict[str, float]] = [{}]
        if entry.vary and setting == entry.settings[0]:
            variations += [dict(zip(entry.vary, values, strict=True)) for values in product(*entry.vary.values())]
        for varied in variations:
            tasks = [plan.fit_task(entry, number, own | varied) for number, own in enumerate(parameters)]
            yield Sweep(entry, setting, tasks, varied)
