"""A config's method entries, checked against the registry and with every default filled in."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ...core.kernels import kernel_parameters
from ..config.fields import validated
from ..config.parameters import DEFAULT_AXES, Axes, Parameters, checked_axes, checked_value
from ..config.schema import Design, Grid, MethodEntry
from ..errors import ConfigError, suggestion
from .kernel_options import KernelOptions
from .lookup import find_method, plugin_of
from .method import Method, Tuner
from .plugins import Plugin

MAX_PAIRS = 100_000


@dataclass(frozen=True)
class Search:
    """One criterion over one grid."""

    axes: Axes
    tuner: Tuner | None  # None stands for cross-validation
    criterion: str


@dataclass(frozen=True)
class MethodPlan:
    """All that an experiment does with one entry under `methods`."""

    label: str
    name: str
    method: Method
    version: str
    plugin: Plugin | None
    options: dict[str, Any]
    parameters: tuple[str, ...]  # the method's own, and those of its options that the entry fixes, tunes or varies
    node_sizes: tuple[tuple[int, ...], ...]  # one tuple for each node of the chain
    pairs: bool
    fixed: Parameters | None
    grid: Grid | None
    searches: tuple[Search, ...]  # the first chooses
    vary: Axes

    @property
    def sizes(self) -> tuple[int, ...]:
        """The sizes in the tables: for a chain, the total of its nodes'."""
        return tuple(map(sum, zip(*self.node_sizes, strict=True)))

    @property
    def settings(self) -> list[str]:
        """A method that needs no values is said to tune itself."""
        if self.fixed is not None:
            return ["fixed", "tuned"] if self.grid else ["fixed"]
        return ["tuned"] if self.grid or not _needed(self.method, self.options) else []

    def tuning_size(self, search: Search) -> int | None:
        """The vectors in each node of the models that a search scores; None if they have no size."""
        if not (self.sizes and self.grid) or (search.tuner and search.tuner.borrowed):
            return None
        largest = self.node_sizes[0][-1]
        return largest if search.tuner and search.tuner.whole_path else min(largest, self.grid.vectors)

    def options_at(self, values: Parameters) -> dict[str, Any]:
        return self.options | {key: value for key, value in values.items() if key in self.method.option_names}

    def checked_values(self, given: Parameters, place: str) -> Parameters:
        values = {key: checked_value(key, value, place) for key, value in given.items()}
        _check_axes(self.name, self.method, self.options, {key: (value,) for key, value in values.items()}, place)
        return values


def plan_method(label: str, config: Design, n_classes: int, folder: Path) -> MethodPlan:
    entry, place = config.methods[label], f"methods.{label}"
    name = entry.method or label
    try:
        plugin = plugin_of(name, folder)
        method, version = find_method(name, plugin)
    except ConfigError as error:
        raise ConfigError(f"{place}: {error}") from None
    if config.task not in method.tasks:
        raise ConfigError(f"{place}: {name} does not suit `task: {config.task}`; it can only {method.tasks[0]}")
    for key in entry.model_extra or {}:
        if key not in method.option_names:
            known = [*MethodEntry.model_fields, *method.option_names]
            advice = "put it under `fixed` or `grid`" if key in method.parameters else suggestion(key, known)
            raise ConfigError(f"{place}: unknown key {key!r}; {advice}")
    options = _checked_options(method, entry.model_extra or {}, place)
    needed = _needed(method, options)

    fixed = {key: checked_value(key, value, f"{place}.fixed") for key, value in entry.fixed_values.items()}
    _check_axes(name, method, options, {key: (value,) for key, value in fixed.items()}, f"{place}.fixed")
    if fixed and (missing := [key for key in needed if key not in fixed]):
        raise ConfigError(f"{place}.fixed: {name} also needs {missing[0]}")
    vary = checked_axes(entry.vary or {}, f"{place}.vary")
    _check_axes(name, method, options, vary, f"{place}.vary")
    grid, axes = _own_grid(entry, config.grid, name, method, options, fixed, place)
    as_parameters = [key for key in {**fixed, **axes, **vary} if key in method.option_names and key not in needed]
    parameters = (*needed, *as_parameters)
    searches = _searches(entry, method, parameters, grid, axes, bool(config.split.group), place)

    nodes = 1 if method.multiclass or config.numeric else n_classes - 1
    own_nodes = bool(config.node_sweeps and method.sized and not method.multiclass and not entry.sweep)
    return MethodPlan(
        label=label,
        name=name,
        method=method,
        version=version,
        plugin=plugin,
        options=options,
        parameters=parameters,
        node_sizes=_node_sweeps(config, nodes) if own_nodes else (_sizes(entry, config, method, place),) * nodes,
        pairs=own_nodes and nodes == 2,
        fixed={key: fixed[key] for key in parameters if key in fixed} if fixed else None,
        grid=grid,
        searches=searches,
        vary=vary,
    )


def _checked_options(method: Method, given: dict[str, Any], place: str) -> dict[str, Any]:
    # An estimator's arguments are plain already, and JSON would turn the keys of its `class_weight` into text.
    mode = "python" if hasattr(method.options, "accepted") else "json"
    return validated(method.options, given, place).model_dump(mode=mode)


def _needed(method: Method, options: dict[str, Any]) -> list[str]:
    """The parameters that must be given values. A kernel without gamma has no use for lambda."""
    no_width = issubclass(method.options, KernelOptions) and "gamma" not in kernel_parameters(options["kernel"])
    return [key for key in method.parameters if not (key == "log2_lambda" and no_width)]


def _check_axes(name: str, method: Method, options: dict[str, Any], axes: Axes, place: str) -> None:
    for key, values in axes.items():
        if key in method.parameters:
            continue
        if key not in method.option_names:
            known = [*method.parameters, *method.option_names]
            raise ConfigError(f"{place}: {name} has no {key}; {suggestion(key, known)}")
        if (
            key == "kernel"
            and issubclass(method.options, KernelOptions)
            and "log2_lambda" not in _needed(method, options)
        ):
            raise ConfigError(f"{place}.kernel: leave out the entry's own `kernel`, which has no lambda to share")
        for value in values:
            _checked_options(method, options | {key: value}, place)


def _own_grid(
    entry: MethodEntry,
    shared: Grid | None,
    name: str,
    method: Method,
    options: dict[str, Any],
    fixed: Parameters,
    place: str,
) -> tuple[Grid | None, Axes]:
    """The method's way of tuning and the values to try: its entry's, else the experiment's, else the defaults."""
    if entry.grid is False or entry.grid is None:
        return None, {}
    given = {} if entry.grid is True else entry.grid
    if not isinstance(given, dict):
        raise ConfigError(f"{place}.grid: expected false, or keys and values as in {{log2_C: [0, 4]}}")
    how = {key: value for key, value in given.items() if key in Grid.model_fields and key not in method.parameters}
    own_axes = checked_axes({str(key): given[key] for key in given if key not in how}, f"{place}.grid")
    own_names = [key for key in own_axes if key not in DEFAULT_AXES or key in method.option_names]
    _check_axes(name, method, options, {key: own_axes[key] for key in own_names}, f"{place}.grid")
    if shared is None and not own_names:
        return None, {}

    shared = shared or Grid()
    shared_axes = {key: shared.axes[key] for key in shared.axes if key in DEFAULT_AXES or key in method.parameters}
    axes = DEFAULT_AXES | checked_axes(method.default_axes, f"{place}: the default grid") | shared_axes | own_axes
    needed = _needed(method, options)
    if not own_names and (not needed or (fixed and not any(key in axes for key in needed))):
        return None, {}
    axes = {key: (value,) for key, value in fixed.items()} | axes
    if missing := [key for key in needed if key not in axes]:
        raise ConfigError(f"{place}.grid: {name} needs values for {missing[0]}, as in grid: {{{missing[0]}: [1, 2]}}")
    axes = {key: axes[key] for key in axes if key in own_names or key in fixed or key not in method.option_names}

    own = validated(Grid, how, place, "grid")
    changes = {key: getattr(own, key) for key in how}
    if method.linear:
        # With so few rows, a shared setting would leak the other realisations' test rows into the choice of features.
        changes["realizations"] = "each"
    return shared.model_copy(update=changes), axes


def _searches(
    entry: MethodEntry,
    method: Method,
    parameters: tuple[str, ...],
    grid: Grid | None,
    axes: Axes,
    grouped: bool,
    place: str,
) -> tuple[Search, ...]:
    own_axes = {key: axes[key] for key in parameters if key in axes}
    by_folds = Search(own_axes, None, f"{grid.folds if grid else 3}-fold-cv")
    closed_forms = []
    # A closed form leaves out single rows, and knows only the method's own parameters.
    if not grouped and all(key in method.parameters for key in own_axes):
        for tuner in method.tuners:
            names = [key for key in tuner.parameters if key in parameters or key not in method.parameters]
            closed_forms.append(Search({key: axes[key] for key in names if key in axes}, tuner, tuner.criterion))
    chosen = closed_forms or [by_folds]
    if entry.tune_by is not None:
        offered = {search.criterion: search for search in [*closed_forms, by_folds]}
        if entry.tune_by not in offered:
            why = "with split.group, tuning leaves out whole groups; " if grouped else ""
            raise ConfigError(f"{place}.tune_by: {why}{suggestion(entry.tune_by, offered)}")
        chosen = [offered[entry.tune_by]]
    return tuple(chosen) if grid else ()


def _sizes(entry: MethodEntry, config: Design, method: Method, place: str) -> tuple[int, ...]:
    if not method.sized:
        if entry.sweep:
            raise ConfigError(f"{place}.sweep: this method has no size to sweep")
        return ()
    if not (sizes := entry.sweep or config.sweep):
        raise ConfigError(f"sweep: {place} needs sizes, as in sweep: {{from: 1, to: 400}}")
    return sizes


def _node_sweeps(config: Design, nodes: int) -> tuple[tuple[int, ...], ...]:
    sweeps = config.node_sweeps or ()
    if config.sweep:
        raise ConfigError("node_sweeps: give this or `sweep`, not both")
    if len(sweeps) != nodes or len(set(map(len, sweeps))) > 1:
        raise ConfigError(f"node_sweeps: {nodes + 1} classes need {nodes} sweeps with equally many sizes")
    if nodes == 2 and len(sweeps[0]) ** 2 > MAX_PAIRS:
        raise ConfigError(f"node_sweeps: more than the limit of {MAX_PAIRS:,} pairs of sizes")
    return sweeps
