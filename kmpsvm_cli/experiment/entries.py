"""The keys that one method takes, and checking the values that a config gives them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from pathlib import Path
from typing import Any

from ..core.errors import ConfigError, suggestion
from ..core.kernels import kernel_parameters
from ..methods.fields import DEFAULT_AXES, Axes, Parameters, checked_axes, checked_value, validated
from ..methods.fitted import Sizes
from ..methods.lookup import find_method, plugin_of
from ..methods.method import KernelOptions, Method, SharingOptions, Tuner
from ..methods.plugins import Plugin
from ..methods.pursuits import PATH_LOO
from ..methods.registry import METHODS
from .config.schema import Design, Grid, MethodEntry
from .tasks import SizeSpan
from .tuning import cells_of, probes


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

    @property
    def multiclass(self) -> str:
        """How it takes three or more classes: as a `chain`, with `shared` vectors, or by a scheme that it names."""
        if self.method.multiclass:
            return self.method.scheme
        return "shared" if self.options.get("multiclass") == "shared" else "chain"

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
            if not self.method.has_option(key):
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

    @cached_property
    def cells(self) -> list[Parameters]:
        return cells_of(self.axes)

    @property
    def for_all_sizes(self) -> bool:
        return self.tuner is not None and self.tuner.borrowed


@dataclass(frozen=True)
class Band:
    """Sizes that are tuned together."""

    sizes: Sizes  # those that are swept; empty where the choice serves all
    probes: Sizes  # at which it is scored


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
    return shared.model_copy(update=changes), axes


def searches(
    configured: ConfiguredMethod, parameters: Sequence[str], known: Axes, grid: Grid, place: str
) -> tuple[Search, ...]:
    """The first chooses, and the others are only recorded."""
    method = configured.method
    axes = {key: known[key] for key in sorted(parameters, key=lambda key: key == "log2_C") if key in known}
    offered = {f"{grid.folds}-fold-cv": None} | {tuner.criterion: tuner for tuner in method.tuners}
    if "log2_lambda" in method.parameters:
        offered |= {tuner.criterion: tuner for tuner in METHODS["lssvm"].tuners}
    found = []
    for name in grid.tune_by or list(offered)[:1]:
        if name not in offered:
            raise ConfigError(f"{place}: {configured.name} cannot be tuned by {name}; {suggestion(name, offered)}")
        found.append(Search(axes, offered[name], name))
        if tuner := offered[name]:
            for key, values in axes.items():
                if key not in tuner.parameters and len(values) > 1:
                    raise ConfigError(f"{place}: {name} cannot choose {key}; give it one value, or tune by folds")
            if "log2_C" in tuner.parameters and "log2_C" not in axes:  # It chooses a C, which the method does not need.
                found[-1] = Search(axes | {"log2_C": known["log2_C"]}, tuner, name)
    return tuple(found)


MAX_PAIRS = 100_000


@dataclass(frozen=True)
class MethodPlan(ConfiguredMethod):
    """All that an experiment does with one entry under `methods`."""

    label: str
    version: str
    plugin: Plugin | None
    parameters: tuple[str, ...]  # the method's own, and those of its options that the entry fixes, tunes or varies
    sizes: Sizes  # of the whole model; empty for a method that has no size
    node_sizes: tuple[Sizes, ...] | None  # where the config gives each node of a chain its own
    fixed: Parameters | None
    grid: Grid | None
    searches: tuple[Search, ...]  # the first chooses
    vary: Axes

    @property
    def pairs(self) -> bool:
        return len(self.node_sizes or ()) == 2

    @property
    def can_share_vectors(self) -> bool:
        """Whether it can give all classes the same vectors, and be tuned in the way that is asked while it does."""
        if self.method.multiclass:
            return True
        scores_one_output = any(search.tuner is PATH_LOO for search in self.searches)
        return issubclass(self.method.options, SharingOptions) and not scores_one_output

    @property
    def at_defaults(self) -> bool:
        """Whether nothing chose its values, although the tables list it among the tuned methods."""
        return self.fixed is None and not (self.grid or self.method.tunes_itself)

    @property
    def settings(self) -> list[str]:
        """A method that needs no values is said to tune itself."""
        if self.fixed is not None:
            return ["fixed", "tuned"] if self.grid else ["fixed"]
        return ["tuned"] if self.grid or not self.needed else []

    def bands(self, search: Search) -> list[Band]:
        if search.for_all_sizes or not self.sizes or not self.grid:
            return [Band((), ())]
        most = self.grid.vectors
        return [Band(tuple(sizes), own) for own, sizes in groupby(self.sizes, lambda size: probes(size, most))]

    @property
    def tuning(self) -> str:
        """How it is tuned, in words."""
        if self.at_defaults:
            return "none: it ran at its defaults, apart from any options that it was given"
        if not (grid := self.grid):
            return "by itself, on each training set" if self.method.tunes_itself else "none"
        search, first = self.searches[0], "the first training set"
        cells = " × ".join(str(len(values)) for values in search.axes.values())
        sets = {"each": "each training set", 1: first}.get(
            grid.realizations, f"each of the first {grid.realizations} training sets"
        )
        words = f"{search.criterion} over {cells} values{', coarse to fine' * (grid.search != 'full')}"
        words += f", on {f'{grid.rows:,} rows of ' if grid.rows else ''}{sets}"
        if self.bands(search)[0].sizes:
            words += ", for each band of sizes"
            words += f" up to {grid.vectors}" if grid.vectors and grid.vectors < self.sizes[-1] else ""
        return words

    def spans(self, parameters: Sequence[Parameters]) -> tuple[SizeSpan, ...]:
        """From the parameters of each size, or from one set of them for all sizes."""
        if len(parameters) == 1:
            return (SizeSpan(parameters[0], self.sizes, self.node_sizes),)
        spans, start = [], 0
        for values, run in groupby(parameters):
            own = slice(start, start + len(list(run)))
            node_sizes = self.node_sizes and tuple(node[own] for node in self.node_sizes)
            spans.append(SizeSpan(values, self.sizes[own], node_sizes))
            start = own.stop
        return tuple(spans)


def plan_method(label: str, config: Design, n_classes: int, folder: Path) -> MethodPlan:
    entry, place = config.methods[label], f"methods.{label}"
    name = entry.method or label
    try:
        plugin = entry.plugin or plugin_of(name, folder)
        method, version = find_method(name, plugin)
    except ConfigError as error:
        raise ConfigError(f"{place}: {error}") from None
    if config.task not in method.tasks:
        raise ConfigError(f"{place}: {name} does not suit `task: {config.task}`; it can only {method.tasks[0]}")
    for key in entry.model_extra or {}:
        if not method.has_option(key):
            known = [*MethodEntry.model_fields, *method.option_names]
            advice = "put it under `fixed` or `grid`" if key in method.parameters else suggestion(key, known)
            raise ConfigError(f"{place}: unknown key {key!r}; {advice}")
    options = dict(entry.model_extra or {})
    if config.multiclass and n_classes > 2 and issubclass(method.options, SharingOptions):
        options.setdefault("multiclass", config.multiclass)
    configured = ConfiguredMethod(name, method, checked_options(method, options, place))

    fixed = configured.checked_values(entry.fixed_values, f"{place}.fixed")
    if fixed and (missing := [key for key in configured.needed if key not in fixed]):
        raise ConfigError(f"{place}.fixed: {name} also needs {missing[0]}")
    vary = configured.checked_axes(entry.vary or {}, f"{place}.vary")
    grid, axes = own_grid(configured, entry.grid, config.grid, fixed, f"{place}.grid")
    varied_options = [key for key in (*fixed, *axes, *vary) if method.has_option(key)]
    parameters = tuple(dict.fromkeys([*configured.needed, *varied_options]))
    criteria: tuple[Search, ...] = ()
    if grid:
        if entry.tune_by:
            grid = grid.model_copy(update={"tune_by": entry.tune_by})
        elif "log2_lambda" not in configured.needed and not (isinstance(entry.grid, dict) and "tune_by" in entry.grid):
            grid = grid.model_copy(update={"tune_by": ()})  # The experiment's applies to the methods with a lambda.
        criteria = searches(configured, parameters, axes, grid, f"{place}.tune_by")

    node_sizes = None
    if config.node_sweeps and method.sized and configured.multiclass == "chain" and not entry.sweep:
        node_sizes = _node_sweeps(config, 1 if config.numeric else n_classes - 1)
    return MethodPlan(
        label=label,
        name=name,
        method=method,
        version=version,
        plugin=plugin,
        options=configured.options,
        parameters=parameters,
        sizes=_sizes(entry, config, method, place),
        node_sizes=node_sizes,
        fixed={key: fixed[key] for key in parameters if key in fixed} if fixed else None,
        grid=grid,
        searches=criteria,
        vary=vary,
    )


def _sizes(entry: MethodEntry, config: Design, method: Method, place: str) -> tuple[int, ...]:
    if not method.sized:
        if entry.sweep:
            raise ConfigError(f"{place}.sweep: this method has no size to sweep")
        return ()
    totals = tuple(map(sum, zip(*config.node_sweeps or (), strict=False)))
    if not (sizes := entry.sweep or config.sweep or totals):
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
