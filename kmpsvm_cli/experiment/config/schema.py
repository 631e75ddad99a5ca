"""The schema of an experiment's YAML file."""

import re
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, ConfigDict, Field, field_validator, model_validator

from ...core.errors import suggestion
from ...evaluation.holdout import scheme_for_windows
from ...evaluation.metrics import METRICS
from ...methods.fields import Axes, Count, Names, Section, Values, checked_axes, number
from ...methods.lookup import named_object
from ...methods.method import Method
from ...methods.plugins import Plugin
from ...methods.scikit_learn import is_estimator
from .claim import Claim
from .sources import MAX_REALIZATIONS, DataSource, Folds, Split, StudySource

REGRESSION_METRICS = ("rmse", "mae", "r2")  # by default
MAX_SETS = 1000
MAX_READINGS = 6  # A claim is judged under every combination of them.


class Grid(Section):
    """How to tune. Keys other than these are parameters, each with the values to try."""

    model_config = ConfigDict(extra="allow")

    realizations: int | Literal["each"] = "each"
    rows: Annotated[int, Field(ge=4), BeforeValidator(number)] | None = None
    folds: Folds = 3
    vectors: Count | None = None
    tune_by: Names = ()
    search: Literal["full", "coarse-to-fine"] = "full"
    beyond: Annotated[int, Field(ge=0, le=10), BeforeValidator(number)] = 0  # doublings to try past an edge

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
    """One entry under `methods`. Keys other than these are the method's options."""

    model_config = ConfigDict(extra="allow")

    method: str | None = None
    fixed: dict[str, Any] | None = None
    sweep: Values[Count] | None = None
    grid: Any = True  # false, or keys that replace the experiment's
    tune_by: Annotated[Names, BeforeValidator(lambda given: given or ())] = ()
    vary: dict[str, Any] | None = None
    reading_of: str | None = None  # the entry whose claims are also judged with this one in its place
    _plugin: Plugin | None = None

    @model_validator(mode="wrap")
    @classmethod
    def _name_or_object(cls, given: Any, validate: Any) -> Any:
        """Validate an entry. In Python, it or its `method` may be a Method, an estimator, or an estimator's class."""
        keys = given if isinstance(given, dict) else {"method": given}
        method = keys.get("method")
        if not (isinstance(method, Method | type) or is_estimator(method)):
            if callable(method) or hasattr(method, "fit"):
                raise ValueError("expected a scikit-learn estimator, or a function given as Method(function)")
            return validate(given)
        name, plugin = named_object(method)
        entry = validate(keys | {"method": name})
        entry._plugin = plugin
        return entry

    @property
    def plugin(self) -> Plugin | None:
        """The code of a method that was given as a Python object."""
        return self._plugin

    @property
    def fixed_values(self) -> dict[str, Any]:
        return self.fixed or {}


class Design(Section):
    """What an experiment and a study have in common: all but their data."""

    name: str
    description: Annotated[str, BeforeValidator(lambda given: "" if given is None else given)] = ""
    source: str = ""  # the paper that it reproduces
    figures: tuple[Count, ...] = ()  # of that paper
    readings: Names = ()  # where we read the paper differently, for the report
    task: Literal["classify", "regress"] = "classify"
    metrics: Names = ()
    choose_size: bool = False
    split: Split = Split()
    grid: Grid | None = None
    sweep: Values[Count] | None = None
    node_sweeps: tuple[Values[Count], ...] | None = None
    multiclass: Literal["shared", "chain"] | None = None  # for the entries that name none; see protocol.py
    regions: Values[Count] | None = None
    methods: dict[str, MethodEntry] = Field(min_length=1, max_length=100)
    claims: Annotated[tuple[Claim, ...], BeforeValidator(lambda given: given or ())] = ()
    claims_about: Literal["new-data", "this-table"] = "new-data"
    # Claims about fixed values are judged on this many times the realisations.
    claim_repeats: Annotated[int, Field(ge=1, le=100), BeforeValidator(number)] = 1

    @property
    def numeric(self) -> bool:
        return self.task == "regress"

    @property
    def recorded_metrics(self) -> tuple[str, ...]:
        """The metrics that the tables hold. The first leads, and accuracy is always among a classifier's."""
        if self.numeric:
            return tuple(dict.fromkeys(self.metrics or REGRESSION_METRICS))
        return tuple(dict.fromkeys([*self.metrics, "accuracy"]))

    @model_validator(mode="after")
    def _metrics_suit_the_task(self) -> "Design":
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
        if not can_name_a_folder(name):
            raise ValueError(f"{name!r} cannot name a results folder: use letters, digits, '.', '_' and '-'")
        return name

    @field_validator("methods")
    @classmethod
    def _short_labels(cls, methods: dict[str, MethodEntry]) -> dict[str, MethodEntry]:
        for label in methods:
            if not (0 < len(label) <= 80 and label.isprintable()):
                raise ValueError(f"the label {label!r} must be one line of 1 to 80 characters")
        return methods

    @field_validator("methods")
    @classmethod
    def _readings_of_known_entries(cls, methods: dict[str, MethodEntry]) -> dict[str, MethodEntry]:
        first_readings = [label for label, entry in methods.items() if entry.reading_of is None]
        for label, entry in methods.items():
            if entry.reading_of is not None and entry.reading_of not in first_readings:
                advice = suggestion(entry.reading_of, first_readings)
                raise ValueError(f"{label}.reading_of must name an entry that has no reading_of itself; {advice}")
        if len(methods) - len(first_readings) > MAX_READINGS:
            raise ValueError(f"at most {MAX_READINGS} entries may have a reading_of")
        return methods


class Config(Design):
    dataset: Annotated[DataSource, BeforeValidator(lambda given: {"name": given} if isinstance(given, str) else given)]

    @property
    def scheme(self) -> str:
        """Which rows are held out together."""
        return scheme_for_windows(self.split.scheme) if self.dataset.window else self.split.scheme


class StudyConfig(Design):
    datasets: Annotated[
        tuple[StudySource, ...],
        Field(min_length=1, max_length=MAX_SETS),
        BeforeValidator(lambda given: [given] if isinstance(given, str | dict) else given),
    ]

    control: str | None = None  # the one method that the others are tested against

    @model_validator(mode="after")
    def _control_is_a_method(self) -> "StudyConfig":
        if self.control is not None and self.control not in self.methods:
            raise ValueError(
                f"control: no method has the label {self.control!r}; {suggestion(self.control, self.methods)}"
            )
        return self

    @model_validator(mode="after")
    def _one_sweep_for_all(self) -> "StudyConfig":
        if self.node_sweeps:
            raise ValueError("node_sweeps: a study's sets may differ in their number of classes, so give one `sweep`")
        return self


def can_name_a_folder(name: str) -> bool:
    """Return whether a name is safe for a folder. A set is named after its file, so all that is safe is allowed."""
    is_one_part = not re.search(r"[/\\]|^[.\s]|^\w:", name)
    return is_one_part and name.isprintable() and 0 < len(name.encode()) <= 240
