"""The model file: versioned JSON that holds the preprocessing and the expansion. Loading one runs no code."""

import json
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any, Literal, Self

import numpy as np
import pandas as pd
from pydantic import Field, ValidationError, model_validator
from scipy.special import softmax

from ..solvers.calibration import class_scores
from ..solvers.expansion import Expansion
from ..solvers.kernel import Floats, row_blocks
from .encoding import Column, Record, encode, feature_names

FORMAT_VERSION = 1


class ModelError(ValueError):
    """A model cannot be loaded or exported."""


class Model(Record):
    """A classifier of raw table rows. Its public part is `classes`, `inputs`, `n_vectors` and the `predict` methods."""

    format: Literal["kmpsvm-model"] = "kmpsvm-model"
    format_version: Literal[1] = 1
    label: str
    classes: list[str] = Field(min_length=2)
    file_columns: list[str]  # all of the training file's, for matching files that have no header
    file_has_names: bool
    columns: list[Column] = Field(min_length=1)
    offsets: list[float]
    factors: list[float]
    centres: list[list[float]]
    weights: list[list[float]]
    biases: list[float]

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        features, outputs = len(feature_names(self.columns)), 1 if len(self.classes) == 2 else len(self.classes)
        if (
            {len(row) for row in (self.offsets, self.factors, *self.centres)} != {features}
            or {len(row) for row in (self.biases, *self.weights)} != {outputs}
            or len(self.weights) != len(self.centres)
            or len(set(self.inputs)) < len(self.inputs)
            or not set(self.inputs) <= set(self.file_columns)
        ):
            raise ValueError("the arrays' sizes do not agree with the columns and classes")
        return self

    @property
    def inputs(self) -> list[str]:
        """The columns that it needs, in the training file's order."""
        return [column.name for column in self.columns]

    @property
    def n_vectors(self) -> int:
        return len(self.centres)

    @cached_property
    def _expansion(self) -> Expansion:
        centres = np.reshape(self.centres, (self.n_vectors, len(self.offsets)))
        weights = np.reshape(self.weights, (self.n_vectors, len(self.biases)))
        return Expansion(np.array(self.offsets), np.array(self.factors), centres, weights, np.array(self.biases))

    def _scores(self, rows: Any) -> Floats:
        table = rows if isinstance(rows, pd.DataFrame) else pd.DataFrame(rows, columns=self.inputs)
        if missing := [name for name in self.inputs if name not in table]:
            raise ValueError(f"the model needs columns that the table lacks: {missing}")
        scores = np.empty((len(table), len(self.classes)))
        for block in row_blocks(len(table), len(self.offsets), 2**22):
            X = encode(table.iloc[block], self.columns)
            if not np.isfinite(X).all():
                raise ValueError("the table holds an infinite value")
            scores[block] = class_scores(self._expansion.outputs(X))
        return scores

    def predict(self, rows: Any) -> np.ndarray:
        """Labels, as text, for a DataFrame with the columns in `inputs`, or for rows of values in that order."""
        return np.array(self.classes, dtype=object)[self._scores(rows).argmax(axis=1)]

    def predict_proba(self, rows: Any) -> Floats:
        """(rows, classes), in the order of `classes`."""
        return softmax(self._scores(rows), axis=1)


def one_key_a_line(document: dict[str, Any]) -> bytes:
    """JSON that stays short and readable although it holds long lists."""
    lines = (f"  {json.dumps(key)}: {json.dumps(value)}" for key, value in document.items())
    return ("{\n" + ",\n".join(lines) + "\n}\n").encode()


def load_model(file: str | PathLike[str]) -> Model:
    """The model that `kmpsvm fit` wrote to `file`. A damaged file, or one from a newer version, raises ValueError."""
    try:
        document = json.loads(Path(file).read_bytes())
    except (ValueError, RecursionError) as error:
        raise ModelError(f"{file}: not a whole model file; it is cut short or not JSON ({error})") from None
    if not isinstance(document, dict) or document.get("format") != "kmpsvm-model":
        raise ModelError(f"{file}: not a model file; `kmpsvm fit` writes one")
    if isinstance(version := document.get("format_version"), int) and version > FORMAT_VERSION:
        raise ModelError(f"{file}: format version {version} is from a newer kmpsvm; upgrade to use it")
    try:
        return Model.model_validate({"format_version": None} | document)
    except ValidationError as error:
        first = error.errors()[0]
        raise ModelError(
            f"{file}: damaged at {'.'.join(map(str, first['loc'])) or 'the top'}: {first['msg']}"
        ) from None
