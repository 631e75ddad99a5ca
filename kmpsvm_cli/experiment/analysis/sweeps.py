"""A sweep: one method at one setting, over all realisations and sizes."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import product
from typing import Literal

import numpy as np

from ...evaluation.estimate import Estimate
from ...methods.fields import Parameters
from ..entries import MethodPlan
from ..plan import Plan
from ..row_scores import Result, unpacked
from ..tasks import FitTask, SizeTask, Task


@dataclass
class Sweep:
    plan: Plan
    entry: MethodPlan
    setting: str
    fits: list[FitTask]  # one for each realisation
    role: Literal["main", "variation", "trial"] = "main"  # the others are for `vary`, and for a claim's `tried`
    varied: Parameters = field(default_factory=dict)  # values that replace the setting's
    choices: list[SizeTask] = field(default_factory=list)  # one for each realisation, under `choose_size`
    results: list[Result] = field(default_factory=list)
    chosen_positions: list[int] = field(default_factory=list)

    @property
    def tasks(self) -> list[Task]:
        return [*self.fits, *self.choices]

    def collect(self, results: Mapping[str, Result]) -> None:
        self.results = [results[task.key] for task in self.fits]
        self.chosen_positions = [int(results[task.key]["position"]) for task in self.choices] or [0] * len(self.fits)

    def has(self, name: str) -> bool:
        return all(name in result for result in self.results)

    def stacked(self, name: str) -> np.ndarray:
        """One of the tasks' arrays, with realisations along the first axis."""
        return np.array([result[name] for result in self.results])

    @property
    def has_pairs(self) -> bool:
        return self.has(f"pair_{self.plan.metrics[0]}")

    @cached_property
    def curve(self) -> Estimate:
        """The first metric at each size."""
        return self._estimates("")

    @property
    def selected(self) -> Estimate:
        """The first metric at the size that each training set chose."""
        if not self.choices:
            return self.curve
        chosen = list(zip(self.results, self.chosen_positions, strict=True))
        values = np.array([result[self.plan.metrics[0]][[position]] for result, position in chosen])
        every_size = ((unpacked("rows", result), position) for result, position in chosen)
        row_scores = (None if scores is None else scores[:, [position]] for scores, position in every_size)
        return self.plan.sample.estimates(values, row_scores, not self.plan.config.numeric)

    @cached_property
    def models(self) -> Estimate:
        """The first metric of every model: at each size, or at each pair of sizes."""
        return self._estimates("pair_") if self.has_pairs else self.curve

    @property
    def model_sizes(self) -> np.ndarray:
        """(models, nodes), or (models, 1) for the nodes' total."""
        return np.array(
            list(product(*self.entry.node_sizes)) if self.has_pairs else [[size] for size in self.entry.sizes]
        )

    def _estimates(self, prefix: str) -> Estimate:
        row_scores = (unpacked(f"{prefix}rows", result) for result in self.results)
        return self.plan.sample.estimates(
            self.stacked(prefix + self.plan.metrics[0]), row_scores, not self.plan.config.numeric
        )


def plan_sweeps(plan: Plan, entry: MethodPlan, tuned: list[Parameters] | None) -> Iterator[Sweep]:
    """The fixed and the tuned sweep, those that `vary` adds to the first of them, and those that claims try.

    `tuned` holds each realisation's parameters, or None if they are not known.
    """

    def fits(parameters: list[Parameters], changes: Parameters) -> list[FitTask]:
        return [plan.fit_task(entry, number, own | changes) for number, own in enumerate(parameters)]

    for setting in entry.settings:
        parameters = [entry.fixed or {}] * plan.n_realizations if setting == "fixed" else tuned
        if parameters is None:
            continue
        main = Sweep(plan, entry, setting, fits(parameters, {}))
        if plan.chooses_size(entry):
            main.choices = [plan.size_task(entry, number, own) for number, own in enumerate(parameters)]
        yield main
        if entry.vary and setting == entry.settings[0]:
            for values in product(*entry.vary.values()):
                varied = dict(zip(entry.vary, values, strict=True))
                yield Sweep(plan, entry, setting, fits(parameters, varied), "variation", varied)
        for changes in plan.trials(entry, setting):
            yield Sweep(plan, entry, setting, fits(parameters, changes), "trial", changes)
