"""The best model that fits in a number of bytes."""

from ..datasets.dataset import Dataset
from .training import FitSettings, Fitted, Trainer


def fit_table(dataset: Dataset, settings: FitSettings) -> Fitted:
    return Trainer(dataset, settings).fit(settings.size, settings.quantiles)
