"""Fitting kmp-compact to a table, and estimating how well that works."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..core.arrays import Indices
from ..core.columns import Column, encode, feature_names, learn_columns
from ..core.memory import available_bytes, gibibytes
from ..core.model import Model
from ..core.problem import OneVsRest
from ..core.table_model import ModelError
from ..solvers.compact.calibration import class_scores
from ..solvers.compact.fit import fit_compact
from ..solvers.folds import stratified_folds

COPIES = 6  # of the encoded table, at the peak of a fit


@dataclass(frozen=True)
class FitSettings:
    size: int | None
    balanced: bool
    seed: int

    def fit(self, table: pd.DataFrame, labels: Indices) -> tuple[list[Column], Model]:
        columns = learn_columns(table)
        width = len(feature_names(columns))
        if (needed := 8 * COPIES * len(table) * width) > (available := available_bytes()):
            raise ModelError(
                f"{len(table):,} rows of {width:,} encoded features need {gibibytes(needed)} of memory, and "
                f"{gibibytes(available)} is available; leave columns out with --ignore, or use fewer rows"
            )
        weights = 1 / np.bincount(labels)[labels] if self.balanced else np.ones(len(labels))
        return columns, fit_compact(
            encode(table, columns), labels, OneVsRest(labels.max() + 1), weights=weights, size=self.size, seed=self.seed
        ).model

    def held_out(self, table: pd.DataFrame, labels: Indices, folds: int) -> Iterator[tuple[Indices, Indices]]:
        """Each fold's rows and their predictions. Encoding, scaling, tuning and the choice of size are all redone."""
        for training, rows in stratified_folds(labels, folds, self.seed):
            columns, model = self.fit(table.iloc[training], labels[training])
            yield rows, class_scores(model.outputs(encode(table.iloc[rows], columns))).argmax(axis=1)
