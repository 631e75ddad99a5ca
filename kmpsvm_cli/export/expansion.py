"""A model taken apart input by input, which is the form that every export starts from.

A reading is an input's value as given, and a position is what the kernel sees of it. Each kernel that can be exported
is a sum of one term for each feature, and then a function of that sum.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..core.arrays import Floats
from ..core.columns import CategoryColumn, Column, NumberColumn
from ..core.encoding import Encoding
from ..core.errors import ModelError
from ..core.kernels import Kernel, kernel_name
from ..core.problem import Chain
from ..core.scaling import Transform
from ..core.table_model import Alarm, TableModel
from .stream_plan import StreamPlan

TERMS: dict[str, Callable[[Any, Any], Any]] = {
    "square": lambda position, centre: (position - centre) ** 2,
    "absolute": lambda position, centre: np.abs(position - centre),
    "product": lambda position, centre: position * centre,
}


@dataclass(frozen=True)
class KernelForm:
    """With s the sum of terms: exp(-s) if the terms are distances, and (gain s + constant)^degree if products."""

    term: str
    scale: float = 1.0  # multiplies the features and the centres, and so absorbs gamma
    gain: float = 1.0
    constant: float = 0.0
    degree: int = 1

    @property
    def decays(self) -> bool:
        return self.term != "product"

    def finish(self, sums: np.ndarray) -> np.ndarray:
        if self.decays:
            return np.exp(-sums)
        return (self.gain * sums + self.constant) ** self.degree


FORMS: dict[str, Callable[[Any], KernelForm]] = {
    "gaussian": lambda kernel: KernelForm("square", scale=float(np.sqrt(kernel.gamma))),
    "laplacian": lambda kernel: KernelForm("absolute", scale=float(kernel.gamma)),
    "polynomial": lambda kernel: KernelForm("product", 1, float(kernel.gamma), float(kernel.coef0), int(kernel.degree)),
    "linear": lambda kernel: KernelForm("product"),
}


def kernel_form(kernel: Kernel) -> KernelForm:
    name = kernel_name(kernel)
    if name not in FORMS:
        raise ModelError(f"the {name} kernel cannot be exported; these can: {', '.join(FORMS)}")
    if getattr(kernel, "gamma", 0) < 0:
        raise ModelError("a kernel whose gamma is negative cannot be exported")
    return FORMS[name](kernel)


@dataclass(frozen=True)
class Number:
    """A numeric input. Its position rises with its reading along straight segments, and is clipped to [low, high].

    A reading belongs to the last segment that starts at or below it, or else to the first.
    """

    place: int  # among the model's inputs
    column: NumberColumn
    starts: Floats  # (segments,) readings
    levels: Floats  # (segments,) the positions there
    slopes: Floats  # (segments,)
    low: float  # infinite if the model does not clip
    high: float
    centres: Floats  # (vectors,) positions
    familiar: tuple[float, float]  # Readings outside this range are unfamiliar.

    @property
    def flat(self) -> bool:
        return not self.slopes.any()

    @property
    def fill(self) -> float:
        return float(self.positions(np.array(self.column.fill)))

    def gaps(self, readings: np.ndarray) -> np.ndarray:
        """Say which of these float readings are gaps. An infinite reading counts as one."""
        code = np.nan if self.column.missing is None else self.column.missing
        return ~np.isfinite(readings) | (readings == np.float32(code))

    def segments_of(self, readings: Floats) -> np.ndarray:
        return np.searchsorted(self.starts[1:], readings, side="right")

    def positions(self, readings: Floats) -> Floats:
        k = self.segments_of(readings)
        return np.clip(self.levels[k] + (readings - self.starts[k]) * self.slopes[k], self.low, self.high)

    def readings(self, positions: Floats) -> Floats:
        """Return the inverse of `positions`, without the clipping."""
        if self.flat:
            return np.full(np.shape(positions), self.column.fill)
        k = np.searchsorted(self.levels[1:], positions, side="right")
        return self.starts[k] + (positions - self.levels[k]) / self.slopes[k]

    def segments(self, real: type[np.floating]) -> Floats:
        """The start, level and slope of each segment. A level allows for its start's rounding, which may be large."""
        starts = self.starts.astype(real).astype(float)
        return np.column_stack([starts, self.levels + (starts - self.starts) * self.slopes, self.slopes])


@dataclass(frozen=True)
class Category:
    """An input of text. Its reading is a level: a category's index, or the number of categories for a new one."""

    place: int
    column: CategoryColumn
    points: Floats  # (levels + 1, features) the positions of each level
    centres: Floats  # (vectors, features)

    @property
    def n_levels(self) -> int:
        return len(self.column.categories)

    @property
    def fill(self) -> int:
        return self.column.categories.index(self.column.fill)

    def levels_of(self, readings: np.ndarray) -> np.ndarray:
        known = (readings >= 0) & (readings < self.n_levels)
        return np.select([known, np.isfinite(readings)], [readings, self.n_levels], self.fill).astype(int)

    def sums(self, term: str) -> Floats:
        """What each level adds to each vector's sum of terms, as (levels + 1, vectors)."""
        return np.array([TERMS[term](point, self.centres).sum(axis=1) for point in self.points])


@dataclass(frozen=True, eq=False)
class Expansion:
    """A model, input by input. It has at least one input and one vector, since C has no empty arrays.

    Unused inputs are left out.
    """

    source: TableModel  # With a window, it takes a row of the statistics in use, and those are the inputs here.
    plan: StreamPlan | None  # how a board gets those statistics
    alarm: Alarm | None
    kernel: KernelForm
    numbers: list[Number]
    categories: list[Category]
    weights: Floats  # (vectors, outputs)
    biases: Floats  # (outputs,)
    farthest: float | None  # A row is unfamiliar if its squared distance from every centre is greater.

    @property
    def channels(self) -> list[NumberColumn]:
        """The columns of a row of readings, with the unused ones. A model without a window has none."""
        return self.plan.windowing.channels if self.plan else []

    @property
    def window(self) -> int:
        """The rows of a window, or 0 for a model without one."""
        return self.plan.rows if self.plan else 0

    @property
    def places(self) -> list[int]:
        """Where in a row each number is, and then each category."""
        return [number.place for number in self.numbers] + [category.place for category in self.categories]

    @property
    def used(self) -> list[Column]:
        """The columns at `places`."""
        return [number.column for number in self.numbers] + [category.column for category in self.categories]

    @property
    def n_inputs(self) -> int:
        """The length of a row of inputs, which includes the unused ones."""
        return len(self.source.columns)

    @property
    def decided_by_signs(self) -> bool:
        """Whether a label is the sign of a sum with no bias, which counts however tiny it is far from the centres."""
        problem = self.source.problem
        two_classes = not problem.numeric and len(self.biases) == 1
        by_signs = isinstance(problem, Chain) or two_classes
        return by_signs and self.kernel.decays and not self.biases.any()

    @property
    def bounded(self) -> bool:
        """Whether a reading can be unfamiliar by its size alone."""
        return bool(np.isfinite([number.familiar for number in self.numbers]).any())

    @property
    def gapless(self) -> list[bool]:
        """For each input in use, whether a gap is unfamiliar, as training had none."""
        return [column.gaps is False and not column.unused for column in self.used]

    @property
    def reordered(self) -> bool:
        """Whether the inputs in use are other than the first few of a row, in order."""
        return self.places != list(range(len(self.places)))

    @property
    def first_segments(self) -> list[int]:
        """Where each number's segments begin in a list of them all, and where that ends. Empty if each has just one."""
        counts = [len(number.starts) for number in self.numbers]
        return np.cumsum([0, *counts]).tolist() if sum(counts) > len(counts) else []

    def predictions(self, outputs: Floats) -> np.ndarray:
        return (self.alarm or self.source.problem).predictions(outputs)


def expand(table_model: TableModel, alarm: Alarm | None = None) -> Expansion:
    """Take a model apart for export. It raises ModelError if the model has no exported form."""
    source, plan = table_model.of_statistics, None
    if table_model.windowing:
        plan = StreamPlan.of(table_model.windowing, _columns_in_use(source))
        source = _with_only(source, plan.columns)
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
            numbers.append(_number(place, column, transform, first, centres[:, first], source.familiar.margin))
    if not numbers and not categories:
        numbers.append(
            _flat_number(0, NumberColumn(name=source.inputs[0], fill=0.0, unused=True), np.zeros(len(centres)))
        )

    distance = source.familiar.distance if source.n_vectors else None
    farthest = None if distance is None else distance * kernel.scale**2
    return Expansion(source, plan, alarm, kernel, numbers, categories, weights, model.biases, farthest)


def _columns_in_use(model: TableModel) -> list[int]:
    """Return the positions of the columns that matter to a model of numbers, or else just the first."""
    centres = model.model.centres
    return [j for j, column in enumerate(model.columns) if not column.unused or centres[:, j].any()] or [0]


def _with_only(model: TableModel, columns: list[int]) -> TableModel:
    """Return the same model of numbers, without its other columns."""
    whole = model.model.transform
    transform = Transform(
        whole.offsets[columns],
        whole.factors[columns],
        None if whole.limits is None else whole.limits[:, columns],
        {place: whole.bends[column] for place, column in enumerate(columns) if column in whole.bends},
    )
    narrow = replace(model.model, centres=model.model.centres[:, columns], transform=transform)
    return replace(model, model=narrow, encoding=Encoding([model.columns[column] for column in columns]))


def _number(
    place: int, column: NumberColumn, transform: Transform, feature: int, centres: Floats, margin: float
) -> Number:
    offset, factor = transform.offsets[feature], transform.factors[feature]
    if not factor:
        return _flat_number(place, column, centres)
    if factor < 0:  # No kernel can tell if a feature and its centres both change sign.
        factor, centres = -factor, -centres

    least, most, familiar = -np.inf, np.inf, (-np.inf, np.inf)
    if transform.limits is not None:
        least, most = transform.limits[:, feature]
        familiar = (least - margin * (most - least), most + margin * (most - least))

    if bend := transform.bends.get(feature):
        if np.any(np.diff(bend.levels) <= 0):
            raise ModelError(f"the map of {column.name!r} does not rise everywhere, so it cannot be exported")
        starts, bent, slopes = bend.knots[:-1], bend.levels[:-1], np.diff(bend.levels) / np.diff(bend.knots)
        least, most = np.interp([least, most], bend.knots, bend.levels)
    else:
        starts = bent = np.clip([offset], least, most)
        slopes = np.ones(1)
    low, high = (least - offset) * factor, (most - offset) * factor
    return Number(place, column, starts, (bent - offset) * factor, slopes * factor, low, high, centres, familiar)


def _flat_number(place: int, column: NumberColumn, centres: Floats) -> Number:
    """Return a numeric input whose position is always 0."""
    return Number(place, column, np.zeros(1), np.zeros(1), np.zeros(1), 0.0, 0.0, centres, (-np.inf, np.inf))
