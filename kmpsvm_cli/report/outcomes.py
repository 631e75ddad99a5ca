"""One model for each method and setting: that which the training rows chose, the best on test rows, or the largest."""

from typing import Any

import numpy as np
import pandas as pd

from ..evaluation.metrics import METRICS
from ..storage.results import Results


def best_on_test(results: Results) -> pd.DataFrame:
    """Return each sweep's best row of the summary, with `size` as text and `chosen_on_test` if there was a choice."""
    summary, metric = results.table("summary"), results.run.metrics[0]
    pairs_of = dict(list(results.table("pairs").groupby(["method", "setting"])))
    rows = []
    for key, curve in summary.groupby(["method", "setting"], sort=False):
        best = curve.iloc[METRICS[metric].best(curve[f"mean_{metric}"])].to_dict()
        if key in pairs_of:
            pair = pairs_of[key].iloc[METRICS[metric].best(pairs_of[key][f"mean_{metric}"])].to_dict()
            best |= pair | {"size": f"{pair['n_sv_1']:,.0f} + {pair['n_sv_2']:,.0f}"}
        else:
            best["size"] = _size_text(best)
        rows.append(best | {"chosen_on_test": len(curve) > 1})
    return pd.DataFrame(rows, columns=[*summary, "size", "chosen_on_test"])


def _size_text(model: dict[Any, Any]) -> str:
    """Write a model's size, with the number of vectors that it keeps if that differs."""
    if pd.isna(model["mean_n_used"]):
        return ""
    kept = f"{model['mean_n_used']:,.1f}".removesuffix(".0")
    if pd.isna(model["n_sv"]) or model["n_sv"] == model["mean_n_used"]:
        return kept
    return f"{model['n_sv']:,.0f} (keeps {kept})"


def chosen_in_training(results: Results) -> pd.DataFrame:
    """Return the means of selected.csv in the summary's columns. There are none if the run chose no sizes."""
    columns = {name: f"mean_{name}" for name in ("n_used", *results.run.metrics)}
    sweeps = results.table("selected").groupby(["method", "setting"], sort=False)
    means = sweeps[list(columns)].mean(skipna=False).rename(columns=columns)
    errors = [results.run.selected_errors.get(label, {}).get(setting, np.nan) for label, setting in means.index]
    return means.assign(standard_error=np.array(errors, dtype=float), realizations=sweeps.size()).reset_index()


def at_largest_size(results: Results) -> pd.DataFrame:
    return results.table("summary").groupby(["method", "setting"], sort=False).tail(1)
