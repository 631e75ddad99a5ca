"""The stops that `fit` makes for a label that was only guessed, for an experiment, which fits no model of ours."""

import numpy as np

from ..datasets.dataset import Dataset
from ..evaluation.holdout import strata_of, stratified_sample
from .budget import fit_table
from .diagnostics import check_leakage, check_learnt, clearly_learnt
from .trainer import FitSettings
from .validation import grouped, plan_folds, validate

SAMPLE_ROWS = 3000
SETTINGS = FitSettings(size=16)


def check_guessed_label(dataset: Dataset, scheme: str, windowed: bool) -> None:
    """Raises InputError if the label is given away or cannot be learnt. Only training rows are looked at.

    Scores at chance are a fair result, so classes that cannot be learnt pass if no other column holds classes.
    """
    if not dataset.label_guessed:
        return
    training = np.sort(dataset.published[0][0]) if dataset.published else np.arange(dataset.n_pool)
    dataset, holdout = grouped(dataset.take(training), scheme)
    if not windowed:
        check_leakage(dataset)
    if len(dataset.classes) == 1 or (dataset.classes and not dataset.other_labels):
        return
    rows = stratified_sample(strata_of(dataset.labels, not dataset.classes), SAMPLE_ROWS, SETTINGS.seed)
    dataset, holdout = dataset.take(rows), holdout.take(rows)
    if clearly_learnt(dataset, SETTINGS, fit_table(dataset, holdout, SETTINGS)):
        return
    if folds := plan_folds(dataset, holdout, None, SETTINGS.seed):
        check_learnt(dataset, holdout, validate(dataset, holdout, SETTINGS, folds, advance=lambda: None))
