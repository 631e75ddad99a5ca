"""The choices that a config may leave open: which rows are held out together, and how several classes are handled.

They are made once, for a new run, and written into the config that its results record. Verifying those results then
repeats what was done, whatever a later release would choose.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from ..core.errors import ConfigError
from ..core.notice import Notice
from ..datasets.bundled import USUAL_SCHEME
from ..datasets.dataset import Dataset
from .config.schema import Config
from .entries import MethodPlan
from .splits import Splitter

MAY_BE_SORTED = (
    "rows resemble their neighbours, and nothing in the file shows whether it is a log or a table that someone sorted. "
    "Set `split.scheme: rows` if the rows are independent, as in most benchmark tables, or `split.scheme: stretches` "
    "if they were logged in this order"
)


def with_usual_scheme(config: Config) -> Config:
    """Give a bundled set the protocol by which it is usually tested, unless the config names another."""
    if config.dataset.name is None or config.split.scheme != "auto":
        return config
    return config.model_copy(update={"split": config.split.model_copy(update={"scheme": USUAL_SCHEME})})


def may_be_sorted(config: Config, dataset: Dataset) -> bool:
    """Tell whether only the resemblance of neighbouring rows suggests a log.

    Holding out stretches of a sorted table gives far too low a score, and holding out single rows of a log far too
    high a one. So the researcher must say which it is.
    """
    if config.scheme != "auto" or dataset.shows_log:
        return False
    training = dataset.published[0][0] if dataset.published else np.arange(dataset.n_pool)
    return Splitter(scheme="auto").holdout(dataset, training).by_resemblance


def usual_multiclass(config: Config, entries: Sequence[MethodPlan]) -> tuple[str, list[Notice]]:
    """Choose one scheme for a comparison on three or more classes: shared vectors, if every sized method has them."""
    unable = [entry.label for entry in entries if entry.sizes and not entry.can_share_vectors]
    if config.multiclass == "shared" and unable:
        raise ConfigError(f"multiclass: {unable[0]} cannot share its vectors among the classes; use `chain`")
    if config.multiclass or config.node_sweeps:
        return config.multiclass or "chain", []
    if not unable:
        return "shared", []
    wording = "{methods} cannot share vectors among the classes, so every method that can be a chain is one"
    return "chain", [Notice("multiclass", wording, {"methods": unable})]


def mixed_scheme_notices(entries: Sequence[MethodPlan]) -> Iterator[Notice]:
    """Warn if entries that name a scheme, or a method that has only one, leave the comparison with two."""
    sized = [entry for entry in entries if entry.sizes]
    chains = [entry.label for entry in sized if entry.multiclass == "chain"]
    if 0 < len(chains) < len(sized):
        wording = (
            "the other methods share their vectors among the classes, and a chain is used for {methods}; "
            "at equal size, that alone can decide a comparison"
        )
        yield Notice("mixed-multiclass", wording, {"methods": chains}, warning=True)


def with_possible_sizes(entries: Sequence[MethodPlan], n_classes: int) -> tuple[tuple[MethodPlan, ...], list[Notice]]:
    """Leave out the sizes at which some node of a chain would have no vector, and so could tell nothing apart."""
    n_nodes = n_classes - 1
    kept, shortened = [], []
    for entry in entries:
        is_divided = entry.multiclass == "chain" and entry.sizes and not entry.node_sizes
        if is_divided and entry.sizes[0] < n_nodes:
            if entry.sizes[-1] < n_nodes:
                raise ConfigError(
                    f"methods.{entry.label}: a chain for {n_classes} classes needs at least {n_nodes} vectors, and "
                    f"the largest size is {entry.sizes[-1]}; add a larger one to `sweep`"
                )
            entry = replace(entry, sizes=tuple(size for size in entry.sizes if size >= n_nodes))
            shortened.append(entry.label)
        kept.append(entry)
    wording = "a chain for {count} classes needs {needed} vectors or more, so smaller sizes have no score for {methods}"
    notice = Notice("impossible-sizes", wording, {"count": n_classes, "needed": n_nodes, "methods": shortened})
    return tuple(kept), [notice] if shortened else []
