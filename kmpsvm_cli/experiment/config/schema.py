"""The schema of an experiment's YAML file."""

import re
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, ConfigDict, Field, field_validator, model_validator

from ...datasets.bundled import DESCRIPTIONS
from ..errors import suggestion
from .fields import Count, Exponent, Fraction, Number, Section, Values, number

MAX_REALIZATIONS = 1000
Folds = Annotated[int, Field(ge=2, le=MAX_REALIZATIONS), BeforeValidator(number)]
Names = Annotated[tuple[str, ...], BeforeValidator(lambda given: [given] if isinstance(given, str | int) else given)]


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


class Fixed(Section):
    log2_lambda: Exponent | None = None
    q: Fraction | None = None
    log2_rho: Exponent | None = None
    log2_C: Exponent | None = None


class Vary(Section):
    log2_lambda: Values[Exponent] | None = None
    q: Values[Fraction] | None = None
    log2_rho: Values[Exponent] | None = None
    log2_C: Values[Exponent] | None = None


class Grid(Section):
    log2_lambda: Values[Exponent] = tuple(map(float, range(-10, 11)))
    q: Values[Fraction] = (0.5,)
    log2_rho: Values[Exponent] = tuple(map(float, range(0, 13, 2)))
    log2_C: Values[Exponent] = tuple(map(float, range(-10, 11)))
    realizations: int | Literal["each"] = "each"
    rows: Annotated[int, Field(ge=4), BeforeValidator(number)] | None = None
    folds: Folds = 3
    vectors: Count = 100

    @field_validator("realizations", mode="before")
    @classmethod
    def _count_or_each(cls, given: Any) -> Any:
        if given != "each" and (type(given) is not int or not 1 <= given <= MAX_REALIZATIONS):
            raise ValueError(f"expected `each` or a whole number from 1 to {MAX_REALIZATIONS}")
        return given


class MethodEntry(Section):
    """Keys other than these are the method's own options."""

    model_config = ConfigDict(extra="allow")

    method: str | None = None
    fixed: Fixed | None = None
    sweep: Values[Count] | None = None
    grid: Any = True  # false, or keys that replace the experiment's
    tune_by: str | None = None
    vary: Vary = Vary()


class Claim(Section):
    claim: str
    kind: Literal["accuracy", "size", "peak", "falls", "leads", "similar", "benchmark"]
    method: Names = ()
    against: Names = ()
    paper: Number | None = None
    size: Count | None = None
    sizes: Values[Count] | None = None
    every_size: bool = False
    setting: Literal["fixed", "tuned"] | None = None
    tolerance: Annotated[float, Field(ge=0), BeforeValidator(number)] | None = None

    @model_validator(mode="after")
    def _complete(self) -> "Claim":
        needs = {
            "accuracy": ("method", "paper"),
            "size": ("method", "paper"),
            "peak": ("method", "paper"),
            "falls": ("method", "size", "sizes"),
            "leads": ("method", "against"),
            "similar": ("method", "against"),
        }.get(self.kind, ())
        for key in needs:
            if getattr(self, key) in (None, ()):
                raise ValueError(f"a claim of kind {self.kind} needs `{key}`")
        if len(self.method) > 1 and "against" not in needs:
            raise ValueError(f"a claim of kind {self.kind} is about one method")
        return self


class Config(Section):
    name: str
    description: str = ""
    dataset: Annotated[DataSource, BeforeValidator(lambda given: {"name": given} if isinstance(given, str) else given)]
    split: Split = Split()
    grid: Grid | None = None
    sweep: Values[Count] | None = None
    node_sweeps: tuple[Values[Count], ...] | None = None
    regions: Values[Count] | None = None
    methods: dict[str, MethodEntry] = Field(min_length=1, max_length=100)
    claims: Annotated[tuple[Claim, ...], BeforeValidator(lambda given: given or ())] = ()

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
