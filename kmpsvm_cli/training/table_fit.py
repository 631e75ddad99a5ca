"""The one way from a table to a kmp-compact model. The same rows, settings and seed always give the same model."""

from dataclasses import replace

from ..core.windowing import Windowing
from ..datasets.dataset import Dataset
from ..evaluation.copies import coded
from ..evaluation.holdout import Holdout, find_holdout, scheme_for_windows
from .budget import fit_within_budget
from .families import cheapest_good, score_families
from .trainer import FitSettings, TableFit, Trainer


def holdout_of(dataset: Dataset, scheme: str = "auto") -> Holdout:
    """Return which of the data set's rows, or windows, are held out together."""
    scheme = scheme_for_windows(scheme) if dataset.windows else scheme
    return find_holdout(coded(dataset.features), dataset.labels, not dataset.classes, scheme, dataset.groups)


def fit_table(dataset: Dataset, holdout: Holdout, settings: FitSettings) -> TableFit:
    """Fit and tune a model, with every choice made from these rows alone.

    For windows that includes which statistics to measure. If no model fits in the budget, this gives the smallest.
    """
    if dataset.windows is None:
        return _fit(dataset, holdout, settings, None)
    scored = score_families(dataset, holdout, settings)
    basic = dataset.windows.windowing
    windowing = cheapest_good(scored).choice if scored else basic
    fitted = _fit(dataset, holdout, settings, windowing)
    is_over_budget = settings.budget is not None and (fitted.bytes or 0) > settings.budget
    if is_over_budget and windowing.families != basic.families:
        fitted = _fit(dataset, holdout, settings, basic)
    return replace(fitted, family_scores={family.choice.description: family.score for family in scored})


def _fit(dataset: Dataset, holdout: Holdout, settings: FitSettings, windowing: Windowing | None) -> TableFit:
    clips = dataset.windows.clips if dataset.windows and dataset.classes else None
    trainer = Trainer(dataset, holdout, settings, windowing, clips)
    if settings.budget is None:
        return trainer.fit(settings.size, settings.quantiles)
    return fit_within_budget(trainer, settings.budget)
