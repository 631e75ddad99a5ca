"""kmp-compact from unscaled rows to a model."""

from dataclasses import dataclass, replace

import numpy as np

from ...core.arrays import Floats, Indices
from ...core.model import Model
from ...core.problem import Problem
from ...core.scaling import standard_scaling
from .tuning import SizeScore, tuned_model

# Scaled values are rounded to this step. The descent magnifies last-bit differences, and without the rounding a
# change of a feature's unit or origin would give another model.
RESOLUTION = 2.0**-14


@dataclass(frozen=True)
class CompactFit:
    model: Model  # Its outputs are calibrated log-odds, or values in the target's units.
    curve: list[SizeScore]  # each size that was tried, from the smallest


def fit_compact(
    X: Floats,
    labels: np.ndarray,
    problem: Problem,
    *,
    weights: Floats | None = None,
    groups: Indices | None = None,
    size: int | None = None,
    seed: int = 0,
    quantiles: bool = True,
    max_inputs: int | None = None,
    input_of: Indices | None = None,
) -> CompactFit:
    """`labels` are a numeric target, or classes from 0 with none missing. `weights` are positive.

    Rows with the same number in `groups` stay on one side of every fold. `input_of` numbers each feature's input from
    0; an input's features are kept or dropped together, and at most `max_inputs` inputs are kept.
    """
    weights = np.ones(len(X)) if weights is None else weights
    input_of = np.arange(X.shape[1]) if input_of is None else input_of
    scaling = standard_scaling(X, weights)
    scaled = np.round(scaling.apply(X) / RESOLUTION) * RESOLUTION
    model, curve = tuned_model(scaled, labels, problem.numeric, weights, groups, size, seed)
    kept = np.ones(X.shape[1])
    if max_inputs is not None and max_inputs <= input_of.max():
        changes = (model.outputs(scaled * (input_of != lost)) - model.outputs(scaled) for lost in np.unique(input_of))
        reach = np.array([change.var(axis=0).sum() for change in changes])
        kept = np.isin(input_of, np.argsort(-reach)[:max_inputs]).astype(float)
        model, curve = tuned_model(scaled * kept, labels, problem.numeric, weights, groups, size, seed)
    transform = replace(scaling, factors=scaling.factors * model.transform.factors * kept)
    return CompactFit(replace(model, transform=transform), curve)
