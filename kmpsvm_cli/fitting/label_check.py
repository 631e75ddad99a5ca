"""The checks that `fit` makes of a table's label, for an experiment, which fits no model of ours."""

import numpy as np

from ..core.notice import Notice
from ..datasets.dataset import Dataset
from ..evaluation.holdout import Holdout, strata_of, stratified_sample
from .budget import fit_table
from .diagnostics import check_leakage, check_learnt, clearly_learnt
from .trainer import FitSettings
from .validation import grouped, plan_folds, validate

SAMPLE_ROWS = 3000
SETTINGS = FitSettings(size=16)


def check_label(dataset: Dataset, scheme: str, windowed: bool) -> list[Notice]:
    """Raises InputError if a guessed label is given away or cannot be learnt. Only training rows are looked at.

    Scores at chance are a fair result, so classes that cannot be learnt pass if no other column holds classes.
    """
    training = np.sort(dataset.published[0][0]) if dataset.published else np.arange(dataset.n_pool)
    dataset, holdout = grouped(dataset.take(training), scheme)
    notices = [] if windowed else check_leakage(dataset)
    if dataset.label_guessed and len(dataset.classes) != 1 and (dataset.other_labels or not dataset.classes):
        _check_learnable(dataset, holdout)
    return notices


def _check_learnable(dataset: Dataset, holdout: Holdout) -> None:
    rows = stratified_sample(strata_of(dataset.labels, not dataset.classes), SAMPLE_ROWS, SETTINGS.seed)
    dataset, holdout = dataset.take(rows), holdout.take(rows)
    if clearly_learnt(dataset, SETTINGS, fit_table(dataset, holdout, SETTINGS)):
        return
    if folds := plan_folds(dataset, holdout, None, SETTINGS.seed):
        check_learnt(dataset, holdout, validate(dataset, holdout, SETTINGS, folds, advance=lambda: None))
