"""A config's method entries, checked against the registry and with every default filled in."""

from dataclasses import dataclass
from typing import Any

from ..config.fields import validated
from ..config.schema import Config, Grid, MethodEntry
from ..errors import ConfigError, suggestion
from .method import Method, Tuner
from .registry import find_method, solver_version
from .tuners import tuners_of

MAX_PAIRS = 100_000


@dataclass(frozen=True)
class MethodPlan:
    label: str
    name: str
    method: Method
    version: str
    options: dict[str, Any]
    node_sizes: tuple[tuple[int, ...], ...]  # one tuple for each node of the chain
    pairs: bool
    fixed: dict[str, float] | None
    grid: Grid | None
    tuners: tuple[Tuner, ...]  # the first chooses
    vary: dict[str, tuple[float, ...]]

    @property
    def sizes(self) -> tuple[int, ...]:
        """The sizes in the tables: for a chain, the total of its nodes'."""
        return tuple(map(sum, zip(*self.node_sizes, strict=True)))

    @property
    def settings(self) -> list[str]:
        """A method without parameters tunes itself."""
        return ["fixed"] * bool(self.fixed) + ["tuned"] * bool(self.grid or not self.method.parameters)


def plan_method(label: str, config: Config, n_classes: int, folder: str) -> MethodPlan:
    entry, place = config.methods[label], f"methods.{label}"
    name = entry.method or label
    try:
        method = find_method(name, folder)
    except ConfigError as error:
        raise ConfigError(f"{place}: {error}") from None
    for key in entry.model_extra or {}:
        if key not in method.options.model_fields:
            known = [*MethodEntry.model_fields, *method.options.model_fields]
            raise ConfigError(f"{place}: unknown key {key!r}; {suggestion(key, known)}")
    options = validated(method.options, entry.model_extra, place).model_dump(mode="json")

    fixed = entry.fixed.model_dump(exclude_none=True) if entry.fixed else {}
    vary = entry.vary.model_dump(exclude_none=True)
    if unused := [key for key in fixed | vary if key not in method.parameters]:
        raise ConfigError(f"{place}: {name} has no {unused[0]}; its parameters are {list(method.parameters)}")
    if fixed and (missing := [key for key in method.parameters if key not in fixed]):
        raise ConfigError(f"{place}.fixed: {name} also needs {missing[0]}")

    grid = _own_grid(entry, config.grid, method, place)
    tuners = tuners_of(method, grid.folds if grid else 3)
    if entry.tune_by is not None:
        if entry.tune_by not in tuners:
            raise ConfigError(f"{place}.tune_by: {suggestion(entry.tune_by, tuners)}")
        tuners = {entry.tune_by: tuners[entry.tune_by]}

    nodes = 1 if method.multiclass else n_classes - 1
    own_nodes = bool(config.node_sweeps and method.sized and not method.multiclass and not entry.sweep)
    node_sizes = _checked_node_sweeps(config, nodes) if own_nodes else (_sizes(entry, config, method, place),) * nodes
    version = solver_version(name, method)
    pairs = own_nodes and nodes == 2
    return MethodPlan(
        label, name, method, version, options, node_sizes, pairs, fixed or None, grid, (*tuners.values(),), vary
    )


def _own_grid(entry: MethodEntry, shared: Grid | None, method: Method, place: str) -> Grid | None:
    if shared is None or entry.grid in (False, None) or not method.parameters:
        return None
    own = validated(Grid, {} if entry.grid is True else entry.grid, place, "grid")
    changes = {key: getattr(own, key) for key in own.model_fields_set}
    # With so few rows, a shared setting would leak the other realisations' test rows into the choice of features.
    return shared.model_copy(update=changes | ({"realizations": "each"} if method.linear else {}))


def _sizes(entry: MethodEntry, config: Config, method: Method, place: str) -> tuple[int, ...]:
    if not method.sized:
        if entry.sweep:
            raise ConfigError(f"{place}.sweep: this method has no size to sweep")
        return ()
    if not (sizes := entry.sweep or config.sweep):
        raise ConfigError(f"sweep: {place} needs sizes, as in sweep: {{from: 1, to: 400}}")
    return sizes


def _checked_node_sweeps(config: Config, nodes: int) -> tuple[tuple[int, ...], ...]:
    sweeps = config.node_sweeps or ()
    if config.sweep:
        raise ConfigError("node_sweeps: give this or `sweep`, not both")
    if len(sweeps) != nodes or len(set(map(len, sweeps))) > 1:
        raise ConfigError(f"node_sweeps: {nodes + 1} classes need {nodes} sweeps with equally many sizes")
    if nodes == 2 and len(sweeps[0]) ** 2 > MAX_PAIRS:
        raise ConfigError(f"node_sweeps: more than the limit of {MAX_PAIRS:,} pairs of sizes")
    return sweeps
