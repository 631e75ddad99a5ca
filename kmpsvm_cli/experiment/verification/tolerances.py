"""How far a figure may move between processors. docs/verify.md says how these were measured."""

from ...evaluation.metrics import METRICS

MEAN = 0.0002  # for a metric's mean over the realisations
LOOSER_MEANS = {"kmp-compact": 0.03}  # Its descent magnifies rounding.
ONE_REALIZATION = 5  # times that, since one test row weighs more there
GRID_SCORE = 0.01  # The grid's corners hold nearly singular fits. The chosen cell must still be the same.
ROUNDING = 1e-5  # for any other number, as a share of it


def mean_tolerance(method: str) -> float:
    return LOOSER_MEANS.get(method, MEAN)


def has_units(metric: str) -> bool:
    """An error is in the target's units, so its tolerance is a share of it."""
    return METRICS[metric].numeric and METRICS[metric].sign < 0
