"""From a config to a plan for each of its data sets. All that can be refused is refused here, before any work."""

import math
import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ..core.errors import ConfigError, suggestion
from ..core.notice import InputError, as_key, listed
from ..datasets.dataset import Dataset
from ..datasets.patterns import NUMBER, is_pattern, matching
from ..fitting.label_check import check_label
from ..methods.fields import DEFAULT_AXES
from ..methods.scikit_learn import class_number
from ..storage.folder import RESULTS_FILES
from .config.loading import as_in_yaml, checked_config, find_config, read_config
from .config.schema import MAX_SETS, Config, Design, Grid, StudyConfig, can_name_a_folder
from .config.sources import DataSource, StudySource
from .data import load_data
from .entries import MethodPlan, plan_method
from .leaks import refuse_shared_groups
from .plan import Plan
from .protocol import (
    MAY_BE_SORTED,
    may_be_sorted,
    mixed_scheme_notices,
    usual_multiclass,
    with_possible_sizes,
    with_usual_scheme,
)
from .splits import Splitter

MAX_TASKS = 100_000
MAX_TABLE_ROWS = 5_000_000
RESERVED_NAMES = {*RESULTS_FILES, "figures", "tables", "report.md", "report.html"}  # for a set, in lower case


@dataclass(frozen=True)
class Experiment:
    """A config, planned. It is a study if the config has `datasets`, and otherwise has one set."""

    file: Path | None  # the config's, as the user named it; None for a dict
    config: Config | StudyConfig
    sets: tuple[Plan, ...]

    @property
    def is_study(self) -> bool:
        return isinstance(self.config, StudyConfig)


def plan_experiment(given: str | Path | Mapping[str, Any], overrides: Sequence[str] = ()) -> Experiment:
    """Plan a config's file, a shipped config by its name, or a dict, whose paths start from the working folder."""
    source = "config" if isinstance(given, Mapping) else str(given)
    with refused_at(source):
        if isinstance(given, Mapping):
            file, folder, config = None, Path(), checked_config({"name": "experiment"} | as_in_yaml(given), overrides)
        else:
            found = find_config(source)
            file, folder, config = Path(given), found.parent, read_config(found, overrides)
        if isinstance(config, StudyConfig):
            return Experiment(file, config, _plan_sets(config, folder, source, overrides))
        return Experiment(file, config, (_new_plan(config, folder, source, overrides),))


@contextmanager
def refused_at(place: str) -> Iterator[None]:
    """Put the place in the config before the message of any refusal, and name options as config keys."""
    try:
        yield
    except InputError as error:
        raise ConfigError(f"{place}: {error.notice.sentence(as_key)}") from None
    except ConfigError as error:
        raise ConfigError(f"{place}: {error}") from None


def _new_plan(config: Config, folder: Path, source: str, overrides: Sequence[str]) -> Plan:
    """Plan one set for a new run. Stored results are verified without these checks and choices."""
    config = with_usual_scheme(config)
    dataset, files = load_data(config, folder)
    notices = []
    if files:
        refuse_shared_groups(dataset, config.split.scheme)
        if may_be_sorted(config, dataset):
            raise ConfigError(MAY_BE_SORTED)
        notices += check_label(dataset, config.scheme)
    n_classes = len(dataset.classes)
    entries = plan_entries(config, n_classes, folder)
    if n_classes > 2:
        scheme, about_scheme = usual_multiclass(config, entries)
        config = config.model_copy(update={"multiclass": scheme})
        entries, about_sizes = with_possible_sizes(plan_entries(config, n_classes, folder), n_classes)
        notices += [*about_scheme, *mixed_scheme_notices(entries), *about_sizes]
    dataset = replace(dataset, notices=(*dataset.notices, *notices))
    return checked_plan(config, folder, source, overrides, dataset, files, entries)


def _plan_sets(study: StudyConfig, folder: Path, source: str, overrides: Sequence[str]) -> tuple[Plan, ...]:
    """Plan each set of a study. All are tried, so that one stop names the problems of all."""
    with refused_at("datasets"):
        configs = [config for entry in study.datasets for config in _set_configs(study, entry, folder)]
        _check_names(configs)
    plan_entries(study, 2, folder)  # A mistake under `methods` is no set's fault.
    plans = []
    sets_by_fault: dict[str, list[str]] = {}
    for config in configs:
        try:
            plans.append(_new_plan(config, folder, source, overrides))
        except (InputError, ConfigError, OSError) as error:
            fault = error.notice.sentence(as_key) if isinstance(error, InputError) else str(error)
            sets_by_fault.setdefault(fault, []).append(config.name)
    if sets_by_fault:
        lines = [f"{len(configs) - len(plans)} of {len(configs)} sets cannot be run:"]
        for fault, names in sets_by_fault.items():
            lines.append(f"{'set' if len(names) == 1 else 'sets'} {listed(names, most=MAX_SETS)}: {fault}")
        if MAY_BE_SORTED in sets_by_fault:
            lines.append(
                "A set can have a `split` of its own, as in {path: log.csv, split: {folds: 5, scheme: stretches}}."
            )
        raise ConfigError("\n  ".join(lines))
    return tuple(plans)


def _set_configs(study: StudyConfig, entry: StudySource, folder: Path) -> Iterator[Config]:
    """Yield the config of each set that one entry under `datasets` stands for."""
    is_several = entry.path is not None and is_pattern(entry.path, folder)
    every_paths = matching(entry.paths, folder) if is_several else [entry.paths]
    shared = {key: getattr(study, key) for key in Design.model_fields} | {"split": entry.split or study.split}
    given = entry.model_dump(include=set(DataSource.model_fields), exclude_unset=True)
    for paths in every_paths:
        name = entry.called or entry.name or _stem(paths["path"])
        values: dict[str, Any] = shared | {"name": name, "dataset": DataSource.model_validate(given | paths)}
        yield Config.model_construct(study.model_fields_set, **values)


def _stem(path: str) -> str:
    """Return a set's name: that of its file without a split's number, or its folder's if that leaves nothing."""
    file = Path(path)
    if NUMBER not in file.stem:
        return file.stem
    return re.sub(rf"[-_. ]*{re.escape(NUMBER)}", "", file.stem).strip("-_. ") or file.parent.name


def _check_names(configs: Sequence[Config]) -> None:
    if len(configs) > MAX_SETS:
        raise ConfigError(f"{len(configs):,} sets are past the limit of {MAX_SETS:,}")
    remedy = "rename it, or list it by itself as {path: ..., called: NAME}"
    origins: dict[str, str | None] = {}
    for config in configs:
        origin = config.dataset.path or config.dataset.name
        # Some file systems ignore case, the form of accents, and closing dots and spaces.
        folder = unicodedata.normalize("NFC", config.name).casefold().rstrip(". ")
        if not can_name_a_folder(config.name) or folder in RESERVED_NAMES:
            raise ConfigError(f"{origin!r}: {config.name!r} cannot name a set's folder; {remedy}")
        if folder in origins:
            raise ConfigError(f"two sets have the name {config.name!r}: {origins[folder]} and {origin}; {remedy}")
        origins[folder] = origin


def plan_entries(config: Design, n_classes: int, folder: Path) -> tuple[MethodPlan, ...]:
    entries = (plan_method(label, config, n_classes, folder.resolve()) for label in config.methods)
    return tuple(entry for entry in entries if entry.settings)


def checked_plan(
    config: Config,
    folder: Path,
    source: str,
    overrides: Sequence[str],
    dataset: Dataset,
    files: tuple[Path, ...],
    entries: tuple[MethodPlan, ...],
) -> Plan:
    split = config.split
    stratify = bool(split.folds) if split.stratify is None else split.stratify
    splitter = Splitter(split.train, split.folds, stratify, split.seed, config.scheme)
    count = len(dataset.published) or split.realizations or split.folds or 1
    if split.folds and not dataset.published and splitter.pool_holdout(dataset).scheme == "stretches":
        count = min(count, len(splitter.repeat(dataset, 0)))
    plan = Plan(source, config, (*overrides,), folder.resolve(), dataset, files, splitter, count, entries)
    _check(plan)
    return plan


def _check(plan: Plan) -> None:
    known = [*DEFAULT_AXES, *Grid.model_fields, *(name for entry in plan.entries for name in entry.method.parameters)]
    for key in plan.config.grid.axes if plan.config.grid else ():
        if key not in known:
            raise ConfigError(f"grid: unknown key {key!r}; {suggestion(key, known)}")
    if not plan.entries:
        raise ConfigError("methods: nothing to run; give a method `fixed` values, or add a `grid`")
    if not (plan.splitter.train or plan.splitter.folds or plan.dataset.n_test or plan.dataset.published):
        raise ConfigError("split: give `train` or `folds`, or a `test` file under `dataset`")
    if plan.config.claim_repeats > 1 and not _has_more_splits(plan):
        raise ConfigError("claim_repeats: this protocol has no further splits to draw, so leave it out")
    features = plan.dataset.features
    in_a_plane = features.shape[1] == features.select_dtypes("number").shape[1] == 2
    if plan.config.regions and not (in_a_plane and len(plan.dataset.classes) == 2):
        raise ConfigError("regions: these are drawn for two numeric features and two classes only")
    _check_size(plan)
    plan.notices  # noqa: B018 (It makes every split, and stops at one that is not fit to use.)
    for entry in plan.entries:
        _check_leave_one_out(plan, entry)
        _check_class_weights(plan, entry)


def _check_size(plan: Plan) -> None:
    """Refuse a plan with too many tasks, or whose tables would have too many rows."""
    tasks, rows = 0, 0
    for entry in plan.entries:
        tasks += plan.count_fits(entry)
        rows += plan.count_fits(entry) * max(1, len(entry.sizes)) ** (2 if entry.pairs else 1)
        for search in entry.searches:
            cells = len(plan.numbers(entry, "tuned")) * math.prod(map(len, search.axes.values()))
            tasks += cells // len(search.axes.get("log2_C", [0]))
            rows += cells * len(entry.bands(search))
    if tasks > MAX_TASKS or rows > MAX_TABLE_ROWS:
        raise ConfigError(
            f"the plan has {tasks:,} tasks and {rows:,} scores, and the limits are {MAX_TASKS:,} and "
            f"{MAX_TABLE_ROWS:,}; reduce the grid, the sweep or the realisations"
        )


def _has_more_splits(plan: Plan) -> bool:
    """Return whether further realisations would differ from those that the plan has."""
    if plan.dataset.published:
        return False
    if plan.splitter.folds:
        return plan.splitter.pool_holdout(plan.dataset).scheme != "stretches"
    return bool(plan.splitter.train or plan.dataset.population)


def _check_leave_one_out(plan: Plan, entry: MethodPlan) -> None:
    """Refuse tuning by leave-one-out where a row's neighbours or its subject would give its answer away."""
    closed_forms = [search.criterion for search in entry.searches if search.tuner]
    for number in plan.numbers(entry, "tuned") if closed_forms else ():
        holdout = plan.splitter.training_holdout(plan.dataset, plan.splits[number][0])
        if holdout.scheme not in ("rows", "copies"):
            remedy = "" if holdout.scheme == "groups" else ", or set split.scheme: rows"
            raise ConfigError(
                f"methods.{entry.label}.tune_by: {closed_forms[0]} leaves out single rows, and this data needs "
                f"whole {holdout.scheme} left out; remove tune_by to tune by folds{remedy}"
            )


def _check_class_weights(plan: Plan, entry: MethodPlan) -> None:
    """Refuse a `class_weight` that names a class which the data lacks, wherever the entry gives one."""
    given = [entry.options.get("class_weight"), (entry.fixed or {}).get("class_weight")]
    for axes in (entry.vary, *(search.axes for search in entry.searches)):
        given += axes.get("class_weight", ())
    for weights in given:
        for label in weights if isinstance(weights, dict) else ():
            if class_number(label, plan.dataset.classes) is None:
                advice = suggestion(str(label), plan.dataset.classes)
                raise ConfigError(f"methods.{entry.label}.class_weight: the data has no class {label!r}; {advice}")
