"""From one entry under a config's `methods` to all that an experiment does with it."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

from ..core.errors import ConfigError, suggestion
from ..methods.fields import Axes, Parameters
from ..methods.fitted import Sizes
from ..methods.lookup import find_method, plugin_of
from ..methods.method import Method, SharingOptions
from ..methods.plugins import Plugin
from ..methods.pursuits import PATH_LOO
from .config.schema import Design, Grid, MethodEntry
from .configured import ConfiguredMethod, checked_options
from .entry_grid import Search, entry_grid, plan_searches
from .tasks import SizeSpan
from .tuning import probes

MAX_PAIRS = 100_000


@dataclass(frozen=True)
class Band:
    """Sizes that are tuned together."""

    sizes: Sizes  # those that are swept; empty where the choice serves all
    probes: Sizes  # at which it is scored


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
        """Whether it is a chain of two nodes that is scored at every pair of their sizes."""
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
        """The settings at which it is swept. A method that needs no values is listed among the tuned ones."""
        if self.fixed is not None:
            return ["fixed", "tuned"] if self.grid else ["fixed"]
        return ["tuned"] if self.grid or not self.needed else []

    def bands(self, search: Search) -> list[Band]:
        if search.for_all_sizes or not self.sizes or not self.grid:
            return [Band((), ())]
        most = self.grid.vectors
        return [Band(tuple(sizes), probed) for probed, sizes in groupby(self.sizes, lambda size: probes(size, most))]

    @property
    def tuning(self) -> str:
        """How it is tuned, in words."""
        if self.at_defaults:
            return "none: it ran at its defaults, apart from any options that it was given"
        if not (grid := self.grid):
            return "by itself, on each training set" if self.method.tunes_itself else "none"
        search = self.searches[0]
        cells = " × ".join(str(len(values)) for values in search.axes.values())
        phrases = [f"{search.criterion} over {cells} values"]
        if grid.search != "full":
            phrases.append("coarse to fine")
        phrases.append(f"on {_tuning_rows(grid)}")
        if self.bands(search)[0].sizes:
            stops_early = grid.vectors and grid.vectors < self.sizes[-1]
            phrases.append(f"for each band of sizes up to {grid.vectors}" if stops_early else "for each band of sizes")
        return ", ".join(phrases)

    def spans(self, parameters: Sequence[Parameters]) -> tuple[SizeSpan, ...]:
        """Group the sizes that have the same parameters, given those of each size, or one set of them for all."""
        if len(parameters) == 1:
            return (SizeSpan(parameters[0], self.sizes, self.node_sizes),)
        spans, start = [], 0
        for values, equal in groupby(parameters):
            positions = slice(start, start + len(list(equal)))
            node_sizes = self.node_sizes and tuple(node[positions] for node in self.node_sizes)
            spans.append(SizeSpan(values, self.sizes[positions], node_sizes))
            start = positions.stop
        return tuple(spans)


def _tuning_rows(grid: Grid) -> str:
    if grid.realizations == "each":
        sets = "each training set"
    elif grid.realizations == 1:
        sets = "the first training set"
    else:
        sets = f"each of the first {grid.realizations} training sets"
    return f"{grid.rows:,} rows of {sets}" if grid.rows else sets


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
    configured = _configured(name, method, entry, config.multiclass if n_classes > 2 else None, place)

    fixed = configured.checked_values(entry.fixed_values, f"{place}.fixed")
    if fixed and (missing := [key for key in configured.needed if key not in fixed]):
        raise ConfigError(f"{place}.fixed: {name} also needs {missing[0]}")
    vary = configured.checked_axes(entry.vary or {}, f"{place}.vary")
    grid, axes = entry_grid(configured, entry, config.grid, fixed, f"{place}.grid")
    varied_options = [key for key in (*fixed, *axes, *vary) if method.has_option(key)]
    parameters = tuple(dict.fromkeys([*configured.needed, *varied_options]))
    searches = plan_searches(configured, parameters, axes, grid, f"{place}.tune_by") if grid else ()

    is_sized_chain = method.sized and configured.multiclass == "chain"
    node_sizes = None
    if config.node_sweeps and is_sized_chain and not entry.sweep:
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
        searches=searches,
        vary=vary,
    )


def _configured(name: str, method: Method, entry: MethodEntry, multiclass: str | None, place: str) -> ConfiguredMethod:
    """Give a method the entry's options, and the experiment's multiclass scheme unless the entry names one."""
    options = dict(entry.model_extra or {})
    for key in options:
        if not method.has_option(key):
            known = [*MethodEntry.model_fields, *method.option_names]
            advice = "put it under `fixed` or `grid`" if key in method.parameters else suggestion(key, known)
            raise ConfigError(f"{place}: unknown key {key!r}; {advice}")
    if multiclass and issubclass(method.options, SharingOptions):
        options.setdefault("multiclass", multiclass)
    return ConfiguredMethod(name, method, checked_options(method, options, place))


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
