"""The schema of an experiment's YAML file."""

import re
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, ConfigDict, Field, field_validator, model_validator

from ...core.metrics import METRICS
from ...core.problem import Classification, Regression
from ...datasets.bundled import DESCRIPTIONS
from ..errors import suggestion
from .claim import Claim
from .fields import Count, Names, Section, Values, number
from .parameters import DEFAULT_AXES, Axes, checked_axes

MAX_REALIZATIONS = 1000
Folds = Annotated[int, Field(ge=2, le=MAX_REALIZATIONS), BeforeValidator(number)]


class DataSource(Section):
    name: str | None = None  # a bundled set
    path: str | None = None
    test: str | None = None
    labels: str | None = None  # a file of labels alone
    test_labels: str | None = None
    target: str | None = None
    features: str | None = None
    header: bool | None = None
    decimal: Literal[".", ","] | None = None
    encoding: str | None = None
    categorical: Names = ()
    ignore: Names = ()
    keep: Names = ()
    keep_case: bool = False
    sheet: str | None = None
    scale: Literal["none", "standard", "range"] | None = None  # by default none if bundled, otherwise standard

    @model_validator(mode="after")
    def _one_source(self) -> "DataSource":
        if (self.name is None) == (self.path is None):
            raise ValueError("give either the `name` of a bundled set or the `path` of a file")
        if self.name is not None:
            if self.name not in DESCRIPTIONS:
                hint = suggestion(self.name, DESCRIPTIONS)
                raise ValueError(f"no bundled set is called {self.name!r} (a file is {{path: ...}}); {hint}")
            if extra := self.model_fields_set - {"name", "scale"}:
                raise ValueError(f"`{min(extra)}` applies to a file, not to a bundled set")
        return self


class Split(Section):
    train: int | float | None = None
    folds: Folds | None = None
    realizations: Annotated[int, Field(ge=1, le=MAX_REALIZATIONS), BeforeValidator(number)] | None = None
    stratify: bool | None = None
    group: str | None = None  # a column; rows with one value of it stay on one side
    seed: Annotated[int, Field(ge=0, lt=2**32), BeforeValidator(number)] = 0

    @field_validator("train", mode="before")
    @classmethod
    def _rows_or_fraction(cls, train: Any) -> Any:
        if train is None or 0 < number(train) < 1:
            return train
        if train < 2 or train != int(train):
            raise ValueError("expected a whole number of rows from 2 up, or a fraction between 0 and 1")
        return int(train)

    @model_validator(mode="after")
    def _train_or_folds(self) -> "Split":
        if self.train and self.folds:
            raise ValueError("give `train` or `folds`, not both")
        return self


class Grid(Section):
    """How to tune. Keys other than these are parameters, each with the values to try."""

    model_config = ConfigDict(extra="allow")

    realizations: int | Literal["each"] = "each"
    rows: Annotated[int, Field(ge=4), BeforeValidator(number)] | None = None
    folds: Folds = 3
    vectors: Count = 100

    @field_validator("realizations", mode="before")
    @classmethod
    def _count_or_each(cls, given: Any) -> Any:
        is_count = isinstance(given, int) and not isinstance(given, bool)
        if given != "each" and not (is_count and 1 <= given <= MAX_REALIZATIONS):
            raise ValueError(f"expected `each` or a whole number from 1 to {MAX_REALIZATIONS}")
        return given

    @property
    def axes(self) -> Axes:
        return checked_axes(self.model_extra or {}, "grid")


class MethodEntry(Section):
    """Keys other than these are the method's own options."""

    model_config = ConfigDict(extra="allow")

    method: str | None = None
    fixed: dict[str, Any] | None = None
    sweep: Values[Count] | None = None
    grid: Any = True  # false, or keys that replace the experiment's
    tune_by: str | None = None
    vary: dict[str, Any] | None = None

    @property
    def fixed_values(self) -> dict[str, Any]:
        """For one of the papers' parameters, null means that it is not given."""
        return {key: value for key, value in (self.fixed or {}).items() if value is not None or key not in DEFAULT_AXES}


class Config(Section):
    name: str
    description: str = ""
    dataset: Annotated[DataSource, BeforeValidator(lambda given: {"name": given} if isinstance(given, str) else given)]
    readings: Names = ()  # where we read the paper differently, for the report
    task: Literal["classify", "regress"] = "classify"
    metrics: Names = ()
    choose_size: bool = False
    split: Split = Split()
    grid: Grid | None = None
    sweep: Values[Count] | None = None
    node_sweeps: tuple[Values[Count], ...] | None = None
    regions: Values[Count] | None = None
    methods: dict[str, MethodEntry] = Field(min_length=1, max_length=100)
    claims: Annotated[tuple[Claim, ...], BeforeValidator(lambda given: given or ())] = ()

    @property
    def numeric(self) -> bool:
        return self.task == "regress"

    @property
    def recorded_metrics(self) -> tuple[str, ...]:
        """The first leads. Accuracy is always among a classifier's, and by default all of a regressor's are."""
        if self.numeric:
            default = [Regression.default_metric, *(name for name, metric in METRICS.items() if metric.numeric)]
            return tuple(dict.fromkeys(self.metrics or default))
        return tuple(dict.fromkeys([*self.metrics, Classification.default_metric]))

    @model_validator(mode="after")
    def _metrics_suit_the_task(self) -> "Config":
        suitable = [name for name, metric in METRICS.items() if metric.numeric == self.numeric]
        for name in self.metrics:
            if name not in METRICS:
                raise ValueError(f"metrics: unknown metric {name!r}; {suggestion(name, suitable)}")
            if name not in suitable:
                raise ValueError(f"metrics: {name} does not suit `task: {self.task}`, which has {', '.join(suitable)}")
        return self

    @field_validator("name")
    @classmethod
    def _folder_name(cls, name: str) -> str:
        if not re.fullmatch(r"\w[\w. +-]{0,59}", name):
            raise ValueError(f"{name!r} cannot name a results folder: use up to 60 letters, digits, '.', '_' and '-'")
        return name

    @field_validator("methods")
    @classmethod
    def _short_labels(cls, methods: dict[str, MethodEntry]) -> dict[str, MethodEntry]:
        for label in methods:
            if not (0 < len(label) <= 80 and label.isprintable()):
                raise ValueError(f"the label {label!r} must be one line of 1 to 80 characters")
        return methods
