"""kmp-compact as a method of an experiment. It takes the table itself, and so gives the models that `fit` would."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ..core.arrays import Floats
from ..core.path import ModelPath, Stop
from ..core.problem import LogOdds, Regression
from ..core.table_model import TableModel
from ..datasets.dataset import Dataset
from ..evaluation.holdout import Holdout
from ..evaluation.metrics import Outcome
from ..training.outcomes import outcome_on
from ..training.table_fit import fit_table
from ..training.trainer import FitSettings
from .fitted import EncodedRows, FittedMethod, Node, Sizes
from .method import Request


@dataclass(frozen=True)
class FittedTables(FittedMethod):
    """A model for each size, which reads the data set's rows as they are and not their encoding."""

    dataset: Dataset
    models: Sequence[TableModel]

    def outcome(self, test: EncodedRows, with_scores: bool = False, with_losses: bool = False) -> Outcome:
        assert test.rows is not None
        outcome = Outcome.of_more_models([outcome_on(model, self.dataset, test.rows) for model in self.models])
        return outcome if with_scores else replace(outcome, scores=None)


def fit_compact_to_rows(dataset: Dataset, training: EncodedRows, sizes: Sizes, seed: int) -> FittedTables:
    """Fit each size, tuned afresh, to those rows of the data set that `training` was encoded from."""
    assert training.rows is not None
    models = _models(dataset.take(training.rows), training.holdout, sizes, seed)
    node = Node(np.arange(len(training.rows)), sizes, [_path(models, sizes)], constant=0.0)
    return FittedTables([node], dataset, models)


def fit_compact_to_arrays(X: Floats, y: np.ndarray, request: Request) -> ModelPath:
    """Fit each size, tuned afresh, for a caller that has only arrays. Classes are numbered from 0."""
    classes = () if request.numeric else tuple(map(str, range(y.max() + 1)))
    dataset = Dataset(pd.DataFrame(X).rename(columns=str), y, classes)
    models = _models(dataset, request.holdout or Holdout.of_rows(len(X)), request.sizes, request.seed)
    return _path(models, request.sizes)


def _models(dataset: Dataset, holdout: Holdout, sizes: Sizes, seed: int) -> list[TableModel]:
    return [fit_table(dataset, holdout, FitSettings(size, seed=seed)).model for size in sizes]


def _path(models: Sequence[TableModel], sizes: Sizes) -> ModelPath:
    used = np.array([model.n_vectors for model in models])
    problem = LogOdds(len(models[0].classes)) if models[0].classes else Regression()
    return ModelPath(
        [model.model for model in models], used, Stop.SIZE if used[-1] == sizes[-1] else Stop.RANK, problem
    )
