"""The model file: versioned JSON that holds the columns and the model. Loading one runs no code."""

import json
from dataclasses import asdict
from os import PathLike
from pathlib import Path
from typing import Literal, Self

import numpy as np
from pydantic import Field, NonNegativeFloat, TypeAdapter, ValidationError, model_validator

from ..core.columns import Column, Record
from ..core.encoding import Encoding
from ..core.errors import ModelError
from ..core.kernels import KERNELS, Kernel, kernel_name, kernel_parameters
from ..core.model import Model
from ..core.problem import Chain, OneVsRest, Problem, Regression
from ..core.scaling import Bend, Transform
from ..core.stated import Stated
from ..core.table_model import Familiar, TableModel
from ..core.windowing import Windowing
from .checksums import CHECKSUM_KEY, model_with_checksum
from .model_migrations import FORMAT_VERSION, migrate_model
from .writing import one_key_a_line


class BendRecord(Record):
    feature: int = Field(ge=0)
    knots: list[float] = Field(min_length=2)
    levels: list[float]

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if len(self.levels) != len(self.knots) or np.any(np.diff(self.knots) <= 0):
            raise ValueError("the knots must increase, and each must have a level")
        return self


class ModelRecord(Record):
    format: Literal["kmpsvm-model"] = "kmpsvm-model"
    format_version: Literal[4] = 4
    label: str
    label_missing: float | None = None
    classes: list[str]  # empty for a numeric target
    chain: list[int] | None = None  # the classes in a chain's order
    probabilities: bool  # whether the outputs are log-odds
    rare: int | None = Field(default=None, ge=0, le=1)  # of two classes, the one that training had few rows of
    file_columns: list[str]
    file_has_names: bool
    group: str | None = None
    stated: Stated = Stated()
    windowing: Windowing | None = None
    columns: list[Column] = Field(min_length=1)  # with `windowing`, its statistics
    kernel: dict[str, str | int | float]  # its `name` and its parameters
    limits: tuple[list[float], list[float]] | None = None  # the lows, then the highs
    bends: list[BendRecord] = Field(default_factory=list)
    offsets: list[float]
    factors: list[float]
    centres: list[list[float]]
    weights: list[list[float]]
    biases: list[float]
    familiar: Familiar = Familiar()
    error_percentiles: list[NonNegativeFloat] = Field(default_factory=list, max_length=99)

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if len(self.classes) == 1 or len(set(self.classes)) < len(self.classes):
            raise ValueError("a classifier needs two or more classes, and no name may repeat")
        if self.chain is not None and (not self.classes or sorted(self.chain) != list(range(len(self.classes)))):
            raise ValueError("the chain must list every class once")
        typed_names = [(column.kind, column.name) for column in self.columns]
        if self.windowing and typed_names != [("number", name) for name in self.windowing.names]:
            raise ValueError("the columns must be the statistics of the window's channels")
        inputs = [column.name for column in Encoding(self.columns, windowing=self.windowing).inputs]
        if len(set(inputs)) < len(inputs) or not set(inputs) <= set(self.file_columns):
            raise ValueError("the columns must have distinct names, all of them in `file_columns`")
        feature_counts = {len(row) for row in (self.offsets, self.factors, *self.centres, *(self.limits or ()))}
        output_counts = {len(row) for row in (self.biases, *self.weights)}
        if (
            feature_counts != {len(Encoding(self.columns).owners)}
            or output_counts != {self._n_outputs()}
            or len(self.weights) != len(self.centres)
        ):
            raise ValueError("the arrays' sizes do not agree with the columns and classes")
        if self.limits and np.any(np.greater(*self.limits)):
            raise ValueError("a low limit lies above its high one")
        bent = [bend.feature for bend in self.bends]
        if len(set(bent)) < len(bent) or max(bent, default=0) >= len(self.offsets):
            raise ValueError("each bend must belong to a different one of the features")
        self._kernel()
        return self

    def _n_outputs(self) -> int:
        if len(self.classes) <= 2:
            return 1
        return len(self.classes) - 1 if self.chain else len(self.classes)

    def _kernel(self) -> Kernel:
        values = dict(self.kernel)
        name = str(values.pop("name", ""))
        if name not in KERNELS or set(values) != set(kernel_parameters(name)):
            raise ValueError(f"the kernel must be one of {', '.join(KERNELS)}, with just its own parameters")
        return TypeAdapter(KERNELS[name]).validate_python(values)

    def _problem(self) -> Problem:
        if not self.classes:
            return Regression()
        return Chain(tuple(self.chain)) if self.chain else OneVsRest(len(self.classes))

    def to_model(self) -> TableModel:
        centres = np.reshape(self.centres, (len(self.centres), len(self.offsets)))
        weights = np.reshape(self.weights, (len(self.centres), len(self.biases)))
        limits = np.array(self.limits) if self.limits else None
        bends = {bend.feature: Bend(np.array(bend.knots), np.array(bend.levels)) for bend in self.bends}
        transform = Transform(np.array(self.offsets), np.array(self.factors), limits, bends)
        model = Model(self._kernel(), centres, weights, np.array(self.biases), transform)
        return TableModel(
            model=model,
            problem=self._problem(),
            label=self.label,
            classes=self.classes,
            encoding=Encoding(self.columns, windowing=self.windowing),
            file_columns=self.file_columns,
            file_has_names=self.file_has_names,
            familiar=self.familiar,
            error_percentiles=self.error_percentiles,
            label_missing=self.label_missing,
            calibrated=self.probabilities,
            group=self.group,
            rare=self.rare,
            stated=self.stated,
        )

    @classmethod
    def of(cls, named: TableModel) -> Self:
        model, transform = named.model, named.model.transform
        return cls(
            label=named.label,
            label_missing=named.label_missing,
            classes=named.classes,
            chain=list(named.problem.order) if isinstance(named.problem, Chain) else None,
            probabilities=named.has_probabilities,
            rare=named.rare,
            file_columns=named.file_columns,
            file_has_names=named.file_has_names,
            group=named.group,
            stated=named.stated,
            windowing=named.windowing,
            columns=list(named.columns),
            kernel={"name": kernel_name(model.kernel)}
            | {key: np.array(value).item() for key, value in asdict(model.kernel).items()},
            limits=None if transform.limits is None else transform.limits.tolist(),
            bends=[
                BendRecord(feature=feature, knots=bend.knots.tolist(), levels=bend.levels.tolist())
                for feature, bend in transform.bends.items()
            ],
            offsets=transform.offsets.tolist(),
            factors=transform.factors.tolist(),
            centres=model.centres.tolist(),
            weights=model.weights.tolist(),
            biases=model.biases.tolist(),
            familiar=named.familiar,
            error_percentiles=named.error_percentiles,
        )


def model_bytes(model: TableModel) -> bytes:
    """Return the model's file. Its checksum shows that the file is unedited, wherever it is moved."""
    return model_with_checksum(one_key_a_line(ModelRecord.of(model).model_dump()))


def load_model(file: str | PathLike[str]) -> TableModel:
    """Load what `kmpsvm fit` or `save_model` wrote. A damaged file, or one from a newer version, raises ValueError."""
    try:
        document = json.loads(Path(file).read_bytes())
    except (ValueError, RecursionError) as error:
        raise ModelError(f"{file}: not a whole model file; it is cut short or not JSON ({error})") from None
    if not isinstance(document, dict) or document.get("format") != "kmpsvm-model":
        raise ModelError(f"{file}: not a model file; `kmpsvm fit` writes one")
    if isinstance(version := document.get("format_version"), int) and version > FORMAT_VERSION:
        raise ModelError(f"{file}: format version {version} is from a newer kmpsvm; upgrade to use it")
    document.pop(CHECKSUM_KEY, None)  # An edited model still loads. The checksum only guards it from being replaced.
    try:
        return ModelRecord.model_validate(migrate_model({"format_version": None} | document)).to_model()
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"])) or "the top"
        raise ModelError(f"{file}: damaged at {place}: {first['msg']}") from None
