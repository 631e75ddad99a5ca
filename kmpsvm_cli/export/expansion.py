"""A model taken apart input by input, which is the form that every export starts from."""

from dataclasses import dataclass

import numpy as np

from ..core.arrays import Floats
from ..core.encoding import CategoryColumn, NumberColumn
from ..core.problem import Chain
from ..core.table_model import TableModel
from .inputs import Category, Number, flat_input, number_input
from .kernels import KernelForm, kernel_form


@dataclass(frozen=True, eq=False)
class Expansion:
    """It has at least one input and one vector, since C has no empty arrays. Unused inputs are left out."""

    source: TableModel
    kernel: KernelForm
    numbers: list[Number]
    categories: list[Category]
    weights: Floats  # (vectors, outputs)
    biases: Floats  # (outputs,)
    farthest: float | None  # A row is unfamiliar if its squared distance from every centre is greater.

    @property
    def places(self) -> list[int]:
        """Where in a row each number is, and then each category."""
        return [number.place for number in self.numbers] + [category.place for category in self.categories]

    @property
    def n_inputs(self) -> int:
        """Of a row, with the unused ones."""
        return len(self.source.columns)

    @property
    def decided_by_signs(self) -> bool:
        """Whether a label is the sign of a sum with no bias, which counts however tiny it is far from the centres."""
        problem = self.source.problem
        by_signs = isinstance(problem, Chain) or (not problem.numeric and len(self.biases) == 1)
        return by_signs and self.kernel.decays and not self.biases.any()

    @property
    def reordered(self) -> bool:
        return self.places != list(range(len(self.places)))

    @property
    def first_segments(self) -> list[int]:
        """Where each number's segments begin in a list of them all, and where that ends. Empty if each has just one."""
        counts = [len(number.starts) for number in self.numbers]
        return np.cumsum([0, *counts]).tolist() if sum(counts) > len(counts) else []


def expand(source: TableModel) -> Expansion:
    model, kernel = source.model, kernel_form(source.model.kernel)
    stand_ins = 0 if source.n_vectors else 1  # a vector with no weight
    padding = ((0, stand_ins), (0, 0))
    centres, weights = np.pad(kernel.scale * model.centres, padding), np.pad(model.weights, padding)
    transform = model.transform.rescaled(np.full(centres.shape[1], kernel.scale))

    # Row i sets the i-th indicator of every category, and none of one that has no more than i.
    owners = source.encoding.owners
    firsts = np.searchsorted(owners, np.arange(len(source.columns)))
    ranks = np.arange(len(owners)) - firsts[owners]
    points = transform.apply((np.arange(ranks.max() + 2)[:, None] == ranks).astype(float))

    numbers, categories = [], []
    for place, (column, first) in enumerate(zip(source.columns, firsts.tolist(), strict=True)):
        count = len(column.feature_names)
        features = slice(first, first + count)
        if column.unused and not centres[:, features].any():
            continue
        if isinstance(column, CategoryColumn):
            categories.append(Category(place, column, points[: count + 1, features], centres[:, features]))
        else:
            numbers.append(number_input(place, column, transform, first, centres[:, first], source.familiar.margin))
    if not numbers and not categories:
        numbers.append(flat_input(0, NumberColumn(name=source.inputs[0], fill=0.0), np.zeros(len(centres))))

    distance = source.familiar.distance if source.n_vectors else None
    farthest = None if distance is None else distance * kernel.scale**2
    return Expansion(source, kernel, numbers, categories, weights, model.biases, farthest)
