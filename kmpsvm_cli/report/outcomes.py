"""One model for each method and setting: the one that the training rows chose, or the best on the test rows."""

import numpy as np
import pandas as pd

from ..storage.best import best_models
from ..storage.results import Results


def best_on_test(results: Results) -> pd.DataFrame:
    return best_models(results.table("summary"), results.table("pairs"), results.run.metrics[0])


def chosen_in_training(results: Results) -> pd.DataFrame:
    """The means of selected.csv, in the summary's columns. Empty if the run chose no sizes."""
    columns = {name: f"mean_{name}" for name in ("n_used", *results.run.metrics)}
    sweeps = results.table("selected").groupby(["method", "setting"], sort=False)
    means = sweeps[list(columns)].mean(skipna=False).rename(columns=columns)
    errors = [results.run.selected_errors.get(label, {}).get(setting, np.nan) for label, setting in means.index]
    return means.assign(standard_error=np.array(errors, dtype=float)).reset_index()
