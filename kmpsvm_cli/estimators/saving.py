"""From a fitted estimator to a model file."""

from os import PathLike
from pathlib import Path
from typing import Any

from sklearn.utils.validation import check_is_fitted

from ..core.encoding import Encoding, number_columns
from ..core.table_model import TableModel
from ..storage.model_file import model_bytes
from ..storage.outputs import MODEL, check_outputs
from ..storage.writing import write_atomically
from .base import KernelEstimator


def save_model(estimator: Any, file: str | PathLike[str], *, force: bool = False) -> None:
    """Write a fitted kernel estimator, or a loaded model, for `load_model`, `kmpsvm predict` and `kmpsvm export`.

    Inputs take the names of the DataFrame that it was fitted on, or else are matched by position. Classes become text.
    An earlier model file is replaced. Any other file raises FileExistsError, unless `force` is true.
    """
    model = estimator if isinstance(estimator, TableModel) else _table_model(estimator)
    check_outputs([(Path(file), MODEL)], [], force, "force=True")
    write_atomically({Path(file): model_bytes(model)})


def _table_model(estimator: Any) -> TableModel:
    if not isinstance(estimator, KernelEstimator):
        raise TypeError(f"save_model takes one of kmpsvm's kernel estimators, not a {type(estimator).__name__}")
    check_is_fitted(estimator)
    named = hasattr(estimator, "feature_names_in_")
    names = list(estimator.feature_names_in_) if named else [f"x{j + 1}" for j in range(estimator.n_features_in_)]
    label = estimator._label
    while label in names:
        label += "_"
    encoding = Encoding(number_columns(names, estimator._input_facts))
    classes = [str(name) for name in estimator._model_classes()]
    return TableModel(estimator._model, estimator._problem, label, classes, encoding, [*names, label], named)
