"""The keys that one method takes, and checking the values that a config gives them."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..core.errors import ConfigError, suggestion
from ..core.kernels import kernel_parameters
from ..methods.fields import DEFAULT_AXES, Axes, Parameters, checked_axes, checked_value, validated
from ..methods.lookup import find_method, plugin_of
from ..methods.method import KernelOptions, Method, Tuner
from ..methods.plugins import Plugin
from .config.schema import Design, Grid, MethodEntry


def checked_options(method: Method, given: dict[str, Any], place: str) -> dict[str, Any]:
    # An estimator's arguments are plain already, and JSON would turn the keys of its `class_weight` into text.
    mode = "python" if hasattr(method.options, "accepted") else "json"
    return validated(method.options, given, place).model_dump(mode=mode)


@dataclass(frozen=True)
class ConfiguredMethod:
    """A method with its options. Any option may also be fixed, tuned or varied, like a parameter."""

    name: str
    method: Method
    options: dict[str, Any]

    @property
    def _has_no_lambda(self) -> bool:
        takes_kernels = issubclass(self.method.options, KernelOptions)
        return takes_kernels and "gamma" not in kernel_parameters(self.options["kernel"])

    @property
    def needed(self) -> list[str]:
        """The parameters that must be given values."""
        return [key for key in self.method.parameters if not (key == "log2_lambda" and self._has_no_lambda)]

    def options_at(self, values: Parameters) -> dict[str, Any]:
        return self.options | {key: value for key, value in values.items() if key in self.method.option_names}

    def checked_values(self, given: Parameters, place: str) -> Parameters:
        values = {key: checked_value(key, value, place) for key, value in given.items()}
        self.check({key: (value,) for key, value in values.items()}, place)
        return values

    def checked_axes(self, given: dict[str, Any], place: str) -> Axes:
        axes = checked_axes(given, place)
        self.check(axes, place)
        return axes

    def check(self, axes: Axes, place: str) -> None:
        """Each key must be a parameter, or an option that takes all these values."""
        for key, values in axes.items():
            if key in self.method.parameters:
                continue
            if key not in self.method.option_names:
                known = [*self.method.parameters, *self.method.option_names]
                raise ConfigError(f"{place}: {self.name} has no {key}; {suggestion(key, known)}")
            if key == "kernel" and self._has_no_lambda:
                raise ConfigError(f"{place}.kernel: leave out the entry's own `kernel`, which has no lambda to share")
            for value in values:
                checked_options(self.method, self.options | {key: value}, place)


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


MAX_PAIRS = 100_000


@dataclass(frozen=True)
class MethodPlan(ConfiguredMethod):
    """All that an experiment does with one entry under `methods`."""

    label: str
    version: str
    plugin: Plugin | None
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
        return ["tuned"] if self.grid or not self.needed else []

    def tuning_size(self, search: Search) -> int | None:
        """The vectors in each node of the models that a search scores; None if they have no size."""
        if not (self.sizes and self.grid) or (search.tuner and search.tuner.borrowed):
            return None
        largest = self.node_sizes[0][-1]
        return largest if search.tuner and search.tuner.whole_path else min(largest, self.grid.vectors)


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
    configured = ConfiguredMethod(name, method, checked_options(method, entry.model_extra or {}, place))

    fixed = configured.checked_values(entry.fixed_values, f"{place}.fixed")
    if fixed and (missing := [key for key in configured.needed if key not in fixed]):
        raise ConfigError(f"{place}.fixed: {name} also needs {missing[0]}")
    vary = configured.checked_axes(entry.vary or {}, f"{place}.vary")
    grid, axes = own_grid(configured, entry.grid, config.grid, fixed, f"{place}.grid")
    varied_options = [key for key in (*fixed, *axes, *vary) if key in method.option_names]
    parameters = tuple(dict.fromkeys([*configured.needed, *varied_options]))
    folds, grouped = (grid or Grid()).folds, bool(config.split.group)
    criteria = searches(method, parameters, axes, folds, grouped, entry.tune_by, f"{place}.tune_by")

    nodes = 1 if method.multiclass or config.numeric else n_classes - 1
    own_nodes = bool(config.node_sweeps and method.sized and not method.multiclass and not entry.sweep)
    return MethodPlan(
        label=label,
        name=name,
        method=method,
        version=version,
        plugin=plugin,
        options=configured.options,
        parameters=parameters,
        node_sizes=_node_sweeps(config, nodes) if own_nodes else (_sizes(entry, config, method, place),) * nodes,
        pairs=own_nodes and nodes == 2,
        fixed={key: fixed[key] for key in parameters if key in fixed} if fixed else None,
        grid=grid,
        searches=criteria if grid else (),
        vary=vary,
    )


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
