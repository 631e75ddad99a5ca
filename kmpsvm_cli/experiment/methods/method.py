"""What a method is: a function from training data to a path of models, and how it is tuned."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

import numpy as np
from pydantic import BaseModel

from ...core.arrays import Floats, Indices
from ...core.kernels import Kernel, make_kernel
from ..config.fields import Section


class Path(Protocol):
    """One model for each requested size."""

    @property
    def n_used(self) -> Indices: ...

    @property
    def stop(self) -> str: ...

    def decisions(self, X: Floats) -> Floats:
        """(rows, sizes), positive for the label +1; or (rows, sizes, classes) from a multiclass method."""


@dataclass(frozen=True)
class Request:
    """All that a fit is told besides its data."""

    sizes: tuple[int, ...]  # rising; empty for a method that has no size
    parameters: Mapping[str, float]
    options: Mapping[str, Any]
    seed: int

    @property
    def gamma(self) -> float:
        return 2.0 ** self.parameters["log2_lambda"]

    @property
    def kernel(self) -> Kernel:
        """The one that the options name, by default the Gaussian, with this request's lambda."""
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


Scores = tuple[Floats, Floats]  # for each C: the accuracy, and a loss that breaks its ties


@dataclass(frozen=True)
class Tuner:
    """A closed-form score for a line of the grid: every C, with the other parameters held."""

    criterion: str
    parameters: tuple[str, ...]
    score: Callable[[Floats, Floats, Request, Floats], Scores]
    memory: Callable[[int, Request], int] | None = None  # by default, the method's
    borrowed: bool = False  # scores the full LS-SVM, so methods share its tasks
    whole_path: bool = False  # is given the largest size swept rather than `grid.vectors`


def kernel_matrices(count: float) -> Callable[[int, Request], int]:
    """A bound on memory: `count` square matrices, and a few copies of the chosen columns."""
    return lambda rows, request: int(8 * rows * (count * rows + 6 * min(rows, max(request.sizes, default=0))))


@dataclass(frozen=True)
class Method:
    """`fit(X, y, request)` gets labels in {-1, +1}, or class numbers from 0 if `multiclass`, and returns a path."""

    fit: Callable[[Floats, np.ndarray, Request], Path]
    parameters: tuple[str, ...] = ("log2_lambda",)
    title: str = ""
    sized: bool = True
    options: type[BaseModel] = Section
    version: int = 1  # Raise it when results change, so that stored tasks run again.
    # The fields below serve the built-in methods.
    tuners: Sequence[Tuner] = ()  # the first chooses, and all are recorded; with none, cross-validation chooses
    fit_each_C: Callable[[Floats, np.ndarray, Request, Floats], Sequence[Path]] | None = None  # shares work among Cs
    multiclass: bool = False
    linear: bool = False
    in_paper: bool = False
    memory: Callable[[int, Request], int] = field(default=kernel_matrices(1))
