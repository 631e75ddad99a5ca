"""A config's method entries, checked against the registry and with every default filled in."""

from dataclasses import dataclass
from pathlib import Path

from ..config.parameters import Axes, Parameters
from ..config.schema import Design, Grid, MethodEntry
from ..errors import ConfigError, suggestion
from .keys import ConfiguredMethod, checked_options
from .lookup import find_method, plugin_of
from .method import Method
from .plugins import Plugin
from .searches import Search, own_grid, searches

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
