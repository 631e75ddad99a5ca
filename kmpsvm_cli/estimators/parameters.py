"""Checking an estimator's parameters, which scikit-learn leaves until `fit`. A class lists its own in `_rules`."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator


@dataclass(frozen=True)
class Rule:
    """The values that a parameter may take. `first | second` allows what either rule does."""

    description: str
    allows: Callable[[Any], bool]

    def __or__(self, other: "Rule") -> "Rule":
        return Rule(f"{self.description} or {other.description}", lambda v: self.allows(v) or other.allows(v))


def whole(least: int, most: float = np.inf) -> Rule:
    description = f"a whole number from {least}" + (f" to {most}" if most < np.inf else " up")
    return Rule(description, lambda value: isinstance(value, Integral) and least <= int(value) <= most)


def between(low: float, high: float) -> Rule:
    """Return the rule for a number strictly between `low` and `high`."""
    description = f"a number above {low:g}" + (f" and below {high:g}" if high < np.inf else "")
    return Rule(description, lambda value: isinstance(value, Real) and low < float(value) < high)


def one_of(names: Iterable[str]) -> Rule:
    choices = list(names)
    return Rule(" or ".join(map(repr, choices)), lambda value: isinstance(value, str) and value in choices)


def instance_of(kind: type) -> Rule:
    return Rule(f"a {kind.__name__}", lambda value: isinstance(value, kind))


NONE = Rule("None", lambda value: value is None)
ZERO = Rule("0", lambda value: isinstance(value, Real) and value == 0)
POSITIVE = between(0, np.inf)
FINITE = Rule("a finite number", between(-np.inf, np.inf).allows)
FLAG = Rule("True or False", lambda value: isinstance(value, bool | np.bool_))
SEED = whole(0, 2**32 - 1) | instance_of(np.random.RandomState) | NONE


def check_parameters(estimator: BaseEstimator) -> None:
    for name, rule in getattr(estimator, "_rules", {}).items():
        if not rule.allows(value := getattr(estimator, name)):
            owner = type(estimator).__name__
            raise ValueError(f"The {name!r} parameter of {owner} must be {rule.description}. Got {value!r} instead.")
