"""Saving a fitted estimator as a model file."""

from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.model_selection import FixedThresholdClassifier, TunedThresholdClassifierCV
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.validation import check_is_fitted

from ..core.arrays import Floats
from ..core.columns import NumberColumn
from ..core.encoding import Encoding
from ..core.problem import Chain, OneVsRest, Regression
from ..core.table_model import TableModel
from ..storage.model_file import model_bytes
from ..storage.outputs import MODEL, check_outputs
from .base import KernelEstimator, input_names, unlike

ROUNDING = 1e-14  # of a column's magnitude: what scaling and unscaling may leave


def save_model(estimator: Any, file: str | PathLike[str], *, force: bool = False) -> None:
    """Write a fitted estimator, or a loaded model, for `load_model`, `kmpsvm predict` and `kmpsvm export`.

    It may be inside a fitted search, or a pipeline that begins with a `StandardScaler`, which joins the model.
    Inputs take the names of the DataFrame that it was fitted on, or else are matched by position. Classes become text.
    An earlier model file is replaced. Any other file raises FileExistsError, unless `force` is true.
    """
    model = estimator if isinstance(estimator, TableModel) else _table_model(estimator)
    check_outputs([(Path(file), MODEL)], [], force, "force=True").write({Path(file): model_bytes(model)})


def _table_model(estimator: Any) -> TableModel:
    if isinstance(estimator, Pipeline):
        *steps, last = (step for _, step in estimator.steps if step not in (None, "passthrough"))
        model = _table_model(last)
        for step in reversed(steps):
            model = _after_scaler(model, step)
        return model
    if isinstance(estimator, TunedThresholdClassifierCV | FixedThresholdClassifier):
        raise TypeError(
            f"a model file has no place for the threshold of a {type(estimator).__name__}; save its `estimator_`, "
            "and give the threshold to `kmpsvm predict` or `kmpsvm export` as --threshold"
        )
    if hasattr(estimator, "refit"):  # a search
        check_is_fitted(estimator)
        if not hasattr(estimator, "best_estimator_"):
            raise ValueError("this search kept no model; fit it with refit=True")
        return _table_model(estimator.best_estimator_)
    if not isinstance(estimator, KernelEstimator):
        raise TypeError(f"save_model takes one of kmpsvm's estimators, not a {type(estimator).__name__}")
    check_is_fitted(estimator)
    return _storable(estimator._table_model())


def _storable(named: TableModel) -> TableModel:
    """Return the model as a file can hold it. A regressor's outputs are then in the target's own units."""
    model, problem = named.model, named.problem
    if isinstance(problem, Regression):
        model = replace(model, weights=problem.scale * model.weights, biases=problem.scores(model.biases))
        return replace(named, model=model, problem=Regression())
    if not isinstance(problem, Chain | OneVsRest):
        raise ValueError("a model file cannot hold a model for each pair of classes")
    return named


def _after_scaler(named: TableModel, scaler: Any) -> TableModel:
    """Return the model with the scaler folded in, so that it takes unscaled rows."""
    if type(scaler) is not StandardScaler:
        raise TypeError(f"a pipeline can be saved with a StandardScaler, but not with a {type(scaler).__name__}")
    check_is_fitted(scaler)
    names = input_names(scaler)
    label = unlike(named.label, names)
    means = scaler.mean_ if scaler.with_mean else np.zeros(len(names))
    scales = scaler.scale_ if scaler.with_std else np.ones(len(names))
    columns = [_unscaled(*facts) for facts in zip(named.columns, names, means, scales, strict=True)]
    return replace(
        named,
        model=replace(named.model, transform=named.model.transform.after_standardising(means, scales)),
        encoding=Encoding(columns),
        label=label,
        file_columns=[*names, label],
        file_has_names=hasattr(scaler, "feature_names_in_"),
    )


def _unscaled(column: Any, name: str, mean: float, scale: float) -> NumberColumn:
    values: Floats = mean + scale * np.array([column.fill, column.low, column.high])
    nearest = np.round(values)
    was_whole = np.abs(values - nearest) <= ROUNDING * np.abs(values).max()
    fill, low, high = np.where(was_whole, nearest, values).tolist()
    return NumberColumn(name=name, fill=fill, low=low, high=high, gaps=column.gaps)
