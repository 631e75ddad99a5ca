"""How one method is tuned: the values to try, and the criteria that score them."""

from dataclasses import dataclass
from typing import Any

from ..config.fields import validated
from ..config.parameters import DEFAULT_AXES, Axes, Parameters, checked_axes
from ..config.schema import Grid
from ..errors import ConfigError, suggestion
from .keys import ConfiguredMethod
from .method import Method, Tuner


@dataclass(frozen=True)
class Search:
    """One criterion over one grid."""

    axes: Axes
    tuner: Tuner | None  # None stands for cross-validation
    criterion: str


def own_grid(
    configured: ConfiguredMethod, given: Any, shared: Grid | None, fixed: Parameters, place: str
) -> tuple[Grid | None, Axes]:
    """The way of tuning and the values to try: the entry's, else the experiment's, else the defaults."""
    method, needed = configured.method, configured.needed
    if given is False or given is None:
        return None, {}
    given = {} if given is True else given
    if not isinstance(given, dict):
        raise ConfigError(f"{place}: expected false, or keys and values as in {{log2_C: [0, 4]}}")
    how = {key: value for key, value in given.items() if key in Grid.model_fields and key not in method.parameters}
    entry_axes = checked_axes({str(key): given[key] for key in given if key not in how}, place)
    # One of the papers' parameters may be listed for any method, and alone it does not ask for tuning.
    own_axes = {key: entry_axes[key] for key in entry_axes if key not in DEFAULT_AXES or key in method.option_names}
    configured.check(own_axes, place)
    brings_its_grid = bool(method.default_axes) and not fixed
    if shared is None and not (own_axes or brings_its_grid):
        return None, {}

    shared = shared or Grid()
    axes = DEFAULT_AXES | checked_axes(method.default_axes, f"{place}: the method's default") | shared.axes | entry_axes
    axes = {key: values for key, values in axes.items() if key in method.parameters or key not in method.option_names}
    all_fixed = bool(fixed) and not any(key in axes for key in needed)
    if not own_axes and (not needed or all_fixed):
        return None, {}
    axes = {key: (value,) for key, value in fixed.items()} | axes | own_axes
    if missing := [key for key in needed if key not in axes]:
        raise ConfigError(f"{place}: {configured.name} needs values for {missing[0]}, as in {{{missing[0]}: [1, 2]}}")

    checked = validated(Grid, how, place)
    changes = {key: getattr(checked, key) for key in how}
    if method.linear:
        # With so few rows, a shared setting would leak the other realisations' test rows into the choice of features.
        changes["realizations"] = "each"
    return shared.model_copy(update=changes), axes


def searches(
    method: Method, parameters: tuple[str, ...], axes: Axes, folds: int, grouped: bool, tune_by: str | None, place: str
) -> tuple[Search, ...]:
    """The first chooses, and the others are only recorded."""
    own_axes = {key: axes[key] for key in parameters if key in axes}
    by_folds = Search(own_axes, None, f"{folds}-fold-cv")
    closed_forms = []
    # A closed form leaves out single rows, and knows only the method's own parameters.
    if not grouped and all(key in method.parameters for key in own_axes):
        for tuner in method.tuners:
            names = [key for key in tuner.parameters if key in parameters or key not in method.parameters]
            closed_forms.append(Search({key: axes[key] for key in names if key in axes}, tuner, tuner.criterion))
    if tune_by is None:
        return tuple(closed_forms) or (by_folds,)
    offered = {search.criterion: search for search in [*closed_forms, by_folds]}
    if tune_by not in offered:
        why = "with split.group, tuning leaves out whole groups; " if grouped else ""
        raise ConfigError(f"{place}: {why}{suggestion(tune_by, offered)}")
    return (offered[tune_by],)
