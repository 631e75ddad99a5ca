"""All of a model's inputs in integers, and the arrays that hold them."""

from dataclasses import dataclass

import numpy as np

from ..expansion import Expansion
from ..tables import Table, float_bounds, index_tables, record_table
from .grid import Grid, choose_grid, to_bytes
from .numbers import WholeNumber, whole_number

INPUT_FIELDS = {"low": np.int16, "high": np.int16, "fill": np.int16, "step": np.uint8, "shift": np.uint8}
SEGMENT_FIELDS = {"start": np.int16, "level": np.int16, "slope": np.uint16}
BOUND_FIELDS = {"least": np.int16, "most": np.int16}


@dataclass(frozen=True)
class WholeInputs:
    expansion: Expansion
    grid: Grid
    numbers: list[WholeNumber]
    categories: list[tuple[np.ndarray, int]]  # each level's distance from each centre, as bytes and their step

    @classmethod
    def of(cls, expansion: Expansion) -> "WholeInputs":
        grid = choose_grid(expansion)
        numbers = [whole_number(number, grid) for number in expansion.numbers]
        categories = [to_bytes(np.sqrt(category.sums("square")) * grid.per_unit) for category in expansion.categories]
        return cls(expansion, grid, numbers, categories)

    @property
    def coarse(self) -> list[str]:
        """The columns that an int16 cannot hold finely enough. With any, floats go to the grid without becoming one."""
        pairs = zip(self.expansion.numbers, self.numbers, strict=True)
        return [number.column.name for number, whole in pairs if whole.coarse]

    @property
    def exponents(self) -> list[int]:
        """For every input of a row."""
        exponents = [0] * self.expansion.n_inputs
        for number, whole in zip(self.expansion.numbers, self.numbers, strict=True):
            exponents[number.place] = whole.exponent
        return exponents

    @property
    def doubled_multipliers(self) -> np.ndarray:
        return (2 * 10.0 ** np.array(self.exponents)).astype(np.float32)

    def tables(self) -> list[Table]:
        expansion, numbers = self.expansion, self.numbers
        inputs = [[number.low, number.high, number.fill, number.step, number.shift] for number in numbers]
        for category, (_, step) in zip(expansion.categories, self.categories, strict=True):
            inputs.append([0, category.n_levels, category.fill, step, 0])
        segments, fields = [row for number in numbers for row in number.segments], INPUT_FIELDS
        if len(segments) == len(numbers) == len(inputs):  # One array takes less code to read than two.
            inputs = [[*record, *segment] for record, segment in zip(inputs, segments, strict=True)]
            segments, fields = [], INPUT_FIELDS | SEGMENT_FIELDS
        centres = [number.centres for number in numbers] + [distances for distances, _ in self.categories]
        bounds = float_bounds(expansion)
        tables = [
            *index_tables(expansion),
            record_table("inputs", fields, inputs),
            record_table("segments_q", SEGMENT_FIELDS, segments),
            record_table("bounds_q", BOUND_FIELDS, [number.bounds for number in numbers] if bounds.values.size else []),
            Table("centres", np.vstack(centres)),
        ]
        if self.coarse:
            segments = [row for number in numbers for row in number.float_segments]
            tables += [record_table("segments", dict.fromkeys(SEGMENT_FIELDS, np.float32), segments), bounds]
        elif any(self.exponents):
            factors, factor_of = np.unique(self.doubled_multipliers[expansion.places], return_inverse=True)
            tables += [Table("factors", factors), Table("factor_of", factor_of.astype(np.uint8))]
        return [table for table in tables if table.values.size]
