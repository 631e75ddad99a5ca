"""The best model whose numbers fit in so many bytes of the int8 header: more inputs leave room for fewer vectors."""

import sys
from bisect import bisect_right
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from ..core.errors import ModelError
from ..core.table_model import TableModel
from ..export.int8.size import int8_bytes, planned_bytes
from .trainer import TableFit, Trainer, Tried

FIRST_MOST_VECTORS, MOST_VECTORS = 32, 256  # The search goes beyond the first only while that helps.
STEP = 1.5  # from one number of inputs to the next
WORTH_REFITTING = 1.25  # times the vectors
NO_INT8_FORM = sys.maxsize  # bytes


def fit_within_budget(trainer: Trainer, budget: int) -> TableFit:
    """Return the best model that the search finds within the budget, or the smallest one if none fits."""
    return _Search(trainer, budget).run()


def _bytes(model: TableModel) -> int:
    try:
        return int8_bytes(model)
    except ModelError:
        return NO_INT8_FORM


@dataclass(frozen=True)
class _Candidate:
    """A model that the search has fitted, with its cost and its score in tuning."""

    model: TableModel
    size: int
    inputs: int  # in use
    bytes: int
    tuning: Tried
    left_out: tuple[int, ...]


class _Search:
    """A search that climbs by held-out score: in inputs, each with the vectors that fit, then vectors, then the map."""

    def __init__(self, trainer: Trainer, budget: int) -> None:
        self.trainer = trainer
        self.budget = budget
        self.fixed_size = trainer.settings.size
        n_classes = len(trainer.dataset.classes)
        self.n_inputs = len(trainer.encoding.columns)
        self.n_outputs = n_classes if n_classes > 2 else 1
        self.tried: dict[tuple[int, int, bool], _Candidate] = {}

    def run(self) -> TableFit:
        wanted = self.fixed_size or max(4, self.n_outputs)
        start = max(1, self._most(self.n_inputs, lambda inputs: self._planned(wanted, inputs)))
        inputs = start
        while not self._fill(inputs) and inputs > 1:
            inputs = int(inputs / STEP)
        if not self._within_budget():
            self._fit(self.fixed_size or 1, 1)
        if not self._within_budget():
            return self._result(min(self.tried.values(), key=lambda candidate: candidate.bytes))
        if inputs == start:
            self._add_inputs(start)
        if not self.fixed_size:
            self._trade_inputs_for_vectors()
            self._resize()
        if self.trainer.settings.quantiles:
            self._fill(max(1, self._best().inputs), self._best().size, quantiles=True)
        return self._result(self._best())

    def _add_inputs(self, inputs: int) -> None:
        """Try more inputs for as long as the best model uses all that it was allowed."""
        while self._best().inputs == inputs < self.n_inputs:
            inputs = min(self.n_inputs, int(np.ceil(STEP * inputs)))
            if self._planned(self.fixed_size or 1, inputs) > self.budget:
                return
            self._fill(inputs)

    def _trade_inputs_for_vectors(self) -> None:
        """Try fewer inputs, which leave room for more vectors, for as long as that gives a better model."""
        best = self._best()
        while best.inputs > 1 and best.size < FIRST_MOST_VECTORS:
            self._fill(int(best.inputs / STEP))
            if self._best() is best:
                return
            best = self._best()

    def _resize(self) -> None:
        """Try up to twice the best model's vectors, or else half of them, until neither is better."""
        last = None
        while (best := self._best()) is not last:
            last, inputs = best, max(1, best.inputs)
            if (larger := min(2 * best.size, self._affordable(best))) >= WORTH_REFITTING * best.size:
                self._fit(larger, inputs)
            if self._best() is best and best.size > 4:
                self._fit(best.size // 2, inputs)

    def _fill(self, inputs: int, most_vectors: int = FIRST_MOST_VECTORS, quantiles: bool = False) -> bool:
        """Fit as many vectors as there is room for, and say whether any model fitted in the budget.

        Categories, bends and dropped inputs change the cost, so the first size is a guess that later ones correct.
        """
        if self.fixed_size:
            return self._fit(self.fixed_size, inputs, quantiles).bytes <= self.budget
        size = max(1, self._most(most_vectors, lambda size: self._planned(size, inputs)))
        found = False
        for _ in range(3):
            candidate = self._fit(size, inputs, quantiles)
            found |= candidate.bytes <= self.budget
            affordable = min(most_vectors, self._affordable(candidate))
            if affordable == 0 or size <= affordable < WORTH_REFITTING * size:
                break
            size, inputs = affordable, max(1, candidate.inputs)
        return found

    def _fit(self, size: int, inputs: int, quantiles: bool = False) -> _Candidate:
        if (size, inputs, quantiles) not in self.tried:
            fitted = self.trainer.fit(size, quantiles, inputs)
            model, used = fitted.model, sum(not column.unused for column in fitted.model.columns)
            candidate = _Candidate(model, size, used, _bytes(model), fitted.tried[-1], fitted.left_out)
            self.tried[size, inputs, quantiles] = candidate
        return self.tried[size, inputs, quantiles]

    def _planned(self, size: int, inputs: int) -> int:
        return planned_bytes(size, inputs, self.n_outputs, inputs < self.n_inputs, self.trainer.windowing)

    def _affordable(self, candidate: _Candidate) -> int:
        """Return the most vectors that would fit beside this model's inputs."""
        fitted = candidate.model.model
        if candidate.bytes == NO_INT8_FORM:
            return candidate.size // 2
        if not len(fitted.centres):
            return candidate.size
        doubled = replace(fitted, centres=np.tile(fitted.centres, (2, 1)), weights=np.tile(fitted.weights, (2, 1)))
        vector_bytes = (int8_bytes(replace(candidate.model, model=doubled)) - candidate.bytes) / len(fitted.centres)
        spare_vectors = (self.budget - candidate.bytes) // max(1, vector_bytes)  # negative if over the budget
        return int(np.clip(len(fitted.centres) + spare_vectors, 0, MOST_VECTORS))

    def _most(self, limit: int, cost: Callable[[int], int]) -> int:
        """Return the largest count, up to `limit`, whose cost is within the budget."""
        return bisect_right(range(1, limit + 1), self.budget, key=cost)

    def _within_budget(self) -> list[_Candidate]:
        return [candidate for candidate in self.tried.values() if candidate.bytes <= self.budget]

    def _best(self) -> _Candidate:
        return max(self._within_budget(), key=lambda candidate: (round(candidate.tuning.score, 4), -candidate.bytes))

    def _result(self, chosen: _Candidate) -> TableFit:
        """Return the chosen model with a list of those tried, in which each shape of model appears once."""
        ranked = sorted(self._within_budget(), key=lambda candidate: (candidate is chosen, candidate.tuning.score))
        shapes = {(candidate.inputs, candidate.model.n_vectors, candidate.bytes): candidate for candidate in ranked}
        tried = [
            replace(candidate.tuning, vectors=vectors, chosen=candidate is chosen, inputs=inputs, bytes=size)
            for (inputs, vectors, size), candidate in sorted(shapes.items())
        ]
        return TableFit(chosen.model, tried, int8_bytes(chosen.model), left_out=chosen.left_out)
