"""Whether one entry under `methods` is tuned, over which values, and by which criteria."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from ..core.errors import ConfigError, suggestion
from ..methods.fields import DEFAULT_AXES, Axes, Parameters, checked_axes, validated
from ..methods.method import Method, Tuner
from ..methods.registry import METHODS
from .config.schema import Grid, MethodEntry
from .configured import ConfiguredMethod
from .tuning import cells_of


@dataclass(frozen=True)
class Search:
    """One criterion over one grid."""

    axes: Axes
    tuner: Tuner | None  # None stands for cross-validation
    criterion: str

    @cached_property
    def cells(self) -> list[Parameters]:
        return cells_of(self.axes)

    @property
    def for_all_sizes(self) -> bool:
        return self.tuner is not None and self.tuner.borrowed


def entry_grid(
    configured: ConfiguredMethod, entry: MethodEntry, of_experiment: Grid | None, fixed: Parameters, place: str
) -> tuple[Grid | None, Axes]:
    """Return how an entry is tuned and the values to try, or no grid and no values if it is not tuned."""
    if entry.grid is False or entry.grid is None:
        return None, {}
    method = configured.method
    settings, listed = _settings_and_axes({} if entry.grid is True else entry.grid, method, place)
    # One of the papers' parameters, such as C, may be listed for any method, and alone it does not ask for tuning.
    asked = {key: values for key, values in listed.items() if key not in DEFAULT_AXES or key in method.option_names}
    configured.check(asked, place)
    brings_a_grid = bool(method.default_axes) and not fixed
    if not (asked or brings_a_grid or of_experiment):
        return None, {}

    of_experiment = of_experiment or Grid()
    # Each source of values overrules those before it. An option is tuned only if the entry itself asks for that.
    of_method = checked_axes(method.default_axes, f"{place}: the method's default")
    offered = DEFAULT_AXES | of_method | of_experiment.axes | listed
    offered = {key: values for key, values in offered.items() if not _is_only_an_option(key, method)}
    if not (asked or _has_something_to_tune(configured.needed, offered, fixed)):
        return None, {}
    axes = {key: (value,) for key, value in fixed.items()} | offered | asked
    if missing := [key for key in configured.needed if key not in axes]:
        raise ConfigError(f"{place}: {configured.name} needs values for {missing[0]}, as in {{{missing[0]}: [1, 2]}}")

    checked = validated(Grid, settings, place)
    changes = {key: getattr(checked, key) for key in settings}
    if entry.tune_by:
        changes["tune_by"] = entry.tune_by
    elif "log2_lambda" not in configured.needed:  # The experiment's criteria apply to the methods that have a lambda.
        changes.setdefault("tune_by", ())
    return of_experiment.model_copy(update=changes), axes


def _settings_and_axes(given: Any, method: Method, place: str) -> tuple[dict[str, Any], Axes]:
    """Divide an entry's `grid` into the keys that say how to tune, such as `folds`, and those that list values."""
    if not isinstance(given, dict):
        raise ConfigError(f"{place}: expected false, or keys and values as in {{log2_C: [0, 4]}}")
    settings = {key: given[key] for key in given if key in Grid.model_fields and key not in method.parameters}
    return settings, checked_axes({str(key): given[key] for key in given if key not in settings}, place)


def _is_only_an_option(key: str, method: Method) -> bool:
    return key in method.option_names and key not in method.parameters


def _has_something_to_tune(needed: Sequence[str], offered: Axes, fixed: Parameters) -> bool:
    """Return whether an entry is tuned. One with fixed values is too, if a grid has values for any of them."""
    if fixed:
        return any(key in offered for key in needed)
    return bool(needed)


def plan_searches(
    configured: ConfiguredMethod, parameters: Sequence[str], known: Axes, grid: Grid, place: str
) -> tuple[Search, ...]:
    """Return a search for each criterion. The first chooses, and the others are only recorded."""
    with_C_last = sorted(parameters, key=lambda key: key == "log2_C")
    axes = {key: known[key] for key in with_C_last if key in known}
    by_folds = f"{grid.folds}-fold-cv"
    criteria = {by_folds: None} | _closed_forms(configured.method)
    searches = []
    for name in grid.tune_by or [by_folds]:
        if name not in criteria:
            raise ConfigError(f"{place}: {configured.name} cannot be tuned by {name}; {suggestion(name, criteria)}")
        tuner = criteria[name]
        searches.append(Search(_axes_of_closed_form(tuner, axes, known, place) if tuner else axes, tuner, name))
    return tuple(searches)


def _closed_forms(method: Method) -> dict[str, Tuner]:
    """Any method that has a lambda may also borrow those of the full LS-SVM."""
    borrowed = METHODS["lssvm"].tuners if "log2_lambda" in method.parameters else ()
    return {tuner.criterion: tuner for tuner in (*method.tuners, *borrowed)}


def _axes_of_closed_form(tuner: Tuner, axes: Axes, known: Axes, place: str) -> Axes:
    for key, values in axes.items():
        if key not in tuner.parameters and len(values) > 1:
            raise ConfigError(f"{place}: {tuner.criterion} cannot choose {key}; give it one value, or tune by folds")
    chooses_a_C_that_the_method_lacks = "log2_C" in tuner.parameters and "log2_C" not in axes
    return axes | {"log2_C": known["log2_C"]} if chooses_a_C_that_the_method_lacks else axes
