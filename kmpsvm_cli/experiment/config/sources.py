"""The part of a config that says which data is used, and how it is split."""

from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, field_validator, model_validator

from ...core.errors import suggestion
from ...core.windows import FEWEST_ROWS
from ...datasets.bundled import NAMED_SETS
from ...evaluation.holdout import SCHEMES
from ...methods.fields import Names, Section, number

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
    struct: str | None = None
    header: bool | None = None
    decimal: Literal[".", ","] | None = None
    encoding: str | None = None
    categorical: Names = ()
    ignore: Names = ()
    keep: Names = ()
    missing: str | None = None
    keep_case: bool = False
    sheet: str | None = None
    class_per_file: bool = False
    class_from: Literal["folder", "name"] | None = None
    names: str | None = None  # a pattern for the files' paths, such as {group}/{class}_*.csv
    window: Annotated[int, Field(ge=FEWEST_ROWS, lt=2**31, strict=True)] | Literal["file"] | None = None
    scale: Literal["none", "standard", "range"] | None = (
        None  # by default standard, but none for the sets that come prepared
    )

    @model_validator(mode="after")
    def _one_source(self) -> "DataSource":
        if (self.name is None) == (self.path is None):
            raise ValueError("give either the `name` of a bundled set or the `path` of a file")
        if self.name is not None:
            if self.name not in NAMED_SETS:
                hint = suggestion(self.name, NAMED_SETS)
                raise ValueError(f"no bundled set is called {self.name!r} (a file is {{path: ...}}); {hint}")
            if extra := self.model_fields_set & DataSource.model_fields.keys() - {"name", "scale"}:
                raise ValueError(f"`{min(extra)}` applies to a file, not to a bundled set")
        return self

    @property
    def paths(self) -> dict[str, str]:
        return self.model_dump(include={"path", "labels", "test", "test_labels"}, exclude_none=True)


class Split(Section):
    train: int | float | None = None
    folds: Folds | None = None
    realizations: Annotated[int, Field(ge=1, le=MAX_REALIZATIONS), BeforeValidator(number)] | None = None
    stratify: bool | None = None
    group: str | None = None  # a column; rows with one value of it stay on one side
    scheme: str = "auto"  # which other rows stay together
    seed: Annotated[int, Field(ge=0, lt=2**32), BeforeValidator(number)] = 0

    @field_validator("train", mode="before")
    @classmethod
    def _rows_or_fraction(cls, train: Any) -> Any:
        if train is None or 0 < number(train) < 1:
            return train
        if train < 2 or train != int(train):
            raise ValueError("expected a whole number of rows from 2 up, or a fraction between 0 and 1")
        return int(train)

    @field_validator("scheme")
    @classmethod
    def _known_scheme(cls, scheme: str) -> str:
        if scheme not in SCHEMES:
            raise ValueError(f"there is no scheme {scheme!r}; {suggestion(scheme, SCHEMES)}")
        return scheme

    @model_validator(mode="after")
    def _train_or_folds(self) -> "Split":
        if self.train and self.folds:
            raise ValueError("give `train` or `folds`, not both")
        return self


class StudySource(DataSource):
    """An entry under `datasets`. Its paths may hold wildcards."""

    called: str | None = None  # in place of the file's stem
    split: Split | None = None  # in place of the study's

    @model_validator(mode="wrap")
    @classmethod
    def _name_or_path(cls, given: Any, validate: Any) -> Any:
        if isinstance(given, str):
            given = {"path" if set(given) & set("./*?") else "name": given}
        return validate(given)
