"""The checks of a label that was only guessed. `fit` and `run` make the same ones."""

import numpy as np

from ..core.notice import Notice
from ..datasets.dataset import Dataset
from ..evaluation.holdout import Holdout, strata_of, stratified_sample
from ..training.table_fit import fit_table
from ..training.trainer import FitSettings, TableFit, row_weights
from .diagnostics import check_leakage, check_learnt
from .validation import grouped, plan_folds, validate

SAMPLE_ROWS = 3000
SETTINGS = FitSettings(size=16)
CLEARLY = 3.0  # standard errors, for a score that tuning chose


def check_label(dataset: Dataset, scheme: str) -> list[Notice]:
    """Check an experiment's label on its training rows. Raises InputError if a guessed one is in doubt.

    Scores at chance are a fair result, so classes that cannot be learnt pass if no other column holds classes.
    """
    training = np.sort(dataset.published[0][0]) if dataset.published else np.arange(dataset.n_pool)
    dataset, holdout = grouped(dataset.take(training), scheme)
    notices = check_leakage(dataset)
    has_alternative = bool(dataset.other_labels) or not dataset.classes
    if dataset.label_guessed and len(dataset.classes) != 1 and has_alternative:
        rows = stratified_sample(strata_of(dataset.labels, not dataset.classes), SAMPLE_ROWS, SETTINGS.seed)
        dataset, holdout = dataset.take(rows), holdout.take(rows)
        check_learnable(dataset, holdout, SETTINGS, fit_table(dataset, holdout, SETTINGS))
    return notices


def check_learnable(dataset: Dataset, holdout: Holdout, settings: FitSettings, fitted: TableFit) -> list[Notice]:
    """Raise InputError unless a guessed label can be learnt. Folds are run only if the fit's tuning leaves doubt."""
    if not dataset.label_guessed or _clearly_learnt(dataset, settings, fitted):
        return []
    folds = plan_folds(dataset, holdout, None, settings.seed)
    return check_learnt(dataset, holdout, validate(dataset, holdout, settings, folds)) if folds else []


def _clearly_learnt(dataset: Dataset, settings: FitSettings, fitted: TableFit) -> bool:
    guess = 0.0
    if dataset.classes:
        totals = np.bincount(dataset.labels, row_weights(dataset))
        guess = 1 / len(totals) if settings.balanced else totals.max() / totals.sum()
    return any(tried.score - CLEARLY * tried.standard_error > guess for tried in fitted.tried)
