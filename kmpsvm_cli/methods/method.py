"""What a method is: the options that it takes, what its fit is told, and how it may be tuned."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, fields
from typing import TYPE_CHECKING, Any, Literal, Self

import numpy as np
from pydantic import BaseModel, create_model, model_validator

from ..core.arrays import Floats
from ..core.errors import suggestion
from ..core.kernels import KERNELS, Kernel, kernel_parameters, make_kernel
from ..core.path import ModelPath
from ..evaluation.holdout import Holdout
from .fields import DEFAULT_AXES, Section

if TYPE_CHECKING:
    from ..datasets.dataset import Dataset
    from .fitted import EncodedRows, FittedMethod

# Each kernel's parameters, other than the gamma that experiments tune, are config keys.
_KERNEL_KEYS: dict[str, Any] = {
    field.name: (field.type | None, None)  # type: ignore[operator]
    for kind in KERNELS.values()
    for field in fields(kind)
    if field.name != "gamma"
}
if TYPE_CHECKING:
    _KernelKeys = Section
else:
    _KernelKeys = create_model("KernelKeys", __base__=Section, **_KERNEL_KEYS)


class KernelOptions(_KernelKeys):
    """The options of a method that works with any kernel, which it reads from `request.kernel`."""

    kernel: str = "gaussian"

    @model_validator(mode="after")
    def _names_a_kernel(self) -> Self:
        if self.kernel not in KERNELS:
            raise ValueError(f"unknown kernel {self.kernel!r}; {suggestion(self.kernel, KERNELS)}")
        for key in _KERNEL_KEYS:
            if getattr(self, key) is not None and key not in kernel_parameters(self.kernel):
                raise ValueError(f"the {self.kernel} kernel has no {key}")
        try:
            kernel = make_kernel(self.kernel, dict(self) | {"gamma": 1.0})
        except TypeError:
            raise ValueError(f"the {self.kernel} kernel needs {', '.join(kernel_parameters(self.kernel))}") from None
        if not kernel.positive_semidefinite:
            raise ValueError(f"with these values the {self.kernel} kernel is not positive semidefinite")
        return self


class SharingOptions(KernelOptions):
    """The options of a method whose vectors can serve all classes.

    With `multiclass: shared` and more than two classes, its `y` is (rows, classes): +1 for a row's class, else -1.
    """

    multiclass: Literal["chain", "shared"] = "chain"


def kernel_keys(options: Mapping[str, Any]) -> dict[str, Any]:
    return {key: options[key] for key in KernelOptions.model_fields if key in options}


@dataclass(frozen=True)
class Request:
    """All that a fit is told besides its data."""

    sizes: tuple[int, ...]  # rising; empty for a method that has no size
    parameters: Mapping[str, Any]
    options: Mapping[str, Any]
    seed: int
    numeric: bool = False  # y is a numeric target
    holdout: Holdout | None = None  # for a method that holds rows out itself
    metric: str = "accuracy"  # the one that tuning follows
    class_names: tuple[str, ...] = ()  # the user's label for each class number

    @property
    def shares_vectors(self) -> bool:
        return self.options.get("multiclass") == "shared"

    @property
    def gamma(self) -> float:
        return 2.0 ** self.parameters["log2_lambda"]

    @property
    def kernel(self) -> Kernel:
        """The kernel that the options name, by default the Gaussian, with this request's lambda."""
        width = {"gamma": self.gamma} if "log2_lambda" in self.parameters else {}
        return make_kernel(self.options.get("kernel", "gaussian"), {**self.options, **width})

    @property
    def C(self) -> float:
        return 2.0 ** self.parameters["log2_C"]

    @property
    def rho(self) -> float:
        return 2.0 ** self.parameters["log2_rho"]

    @property
    def q(self) -> float:
        return self.parameters["q"]


@dataclass(frozen=True)
class Tuner:
    """A closed form for a line of the grid: every C, with the other parameters held."""

    criterion: str
    parameters: tuple[str, ...]
    # From X, y, the request and the values of C: each row's left-out output, (rows, Cs), and a loss that breaks ties.
    left_out: Callable[[Floats, Floats, Request, Floats], tuple[Floats, Floats]]
    memory: Callable[[int, Request], int] | None = None  # by default, the method's
    borrowed: bool = False  # scores the full LS-SVM, so methods share its tasks


def kernel_matrices(count: float) -> Callable[[int, Request], int]:
    """Return a bound on a method's memory: `count` square matrices, and a few copies of the chosen columns."""
    return lambda rows, request: int(8 * rows * (count * rows + 6 * min(rows, max(request.sizes, default=0))))


@dataclass(frozen=True)
class Method:
    """`fit(X, y, request)` gets labels in {-1, +1}, or a numeric target, and returns a path.

    `parameters` names what is fixed or tuned, and may map each name to its default grid. `options` is a pydantic model
    of the method's other config keys.
    """

    fit: Callable[[Floats, np.ndarray, Request], ModelPath]
    parameters: Sequence[str] | Mapping[str, Iterable[Any] | None] = ("log2_lambda",)
    title: str = ""
    _: KW_ONLY
    sized: bool = True
    options: type[BaseModel] = Section
    version: int = 1  # Raise it when results change, so that stored tasks run again.
    # The fields below serve the built-in methods.
    tuners: Sequence[Tuner] = ()  # that `tune_by` may name
    fit_each_C: Callable[[Floats, np.ndarray, Request, Floats], Sequence[ModelPath]] | None = None  # shares work
    multiclass: bool = False  # takes all classes at once, numbered from 0, and a numeric target unscaled
    scheme: str = "built in"  # for the tables, how a `multiclass` method takes the classes
    linear: bool = False
    in_paper: bool = False
    memory: Callable[[int, Request], int] = field(default=kernel_matrices(1))
    tasks: tuple[str, ...] = ("classify", "regress")
    tunes_itself: bool = False
    # A method that reads the table itself, and not its encoding, is fitted by this from its rows, sizes and seed.
    fit_to_rows: Callable[["Dataset", "EncodedRows", tuple[int, ...], int], "FittedMethod"] | None = None

    def __post_init__(self) -> None:
        if self.options is None:
            object.__setattr__(self, "options", Section)

    @property
    def default_axes(self) -> dict[str, list[Any]]:
        if not isinstance(self.parameters, Mapping):
            return {}
        return {name: list(values) for name, values in self.parameters.items() if values is not None}

    @property
    def option_names(self) -> list[str]:
        """The config keys that the method takes. A model of options with no fields lists them as `accepted`."""
        return list(getattr(self.options, "accepted", self.options.model_fields))

    def has_option(self, name: str) -> bool:
        takes_any = getattr(self.options, "takes_any", False) and name not in DEFAULT_AXES
        return takes_any or name in self.option_names
