"""Each sweep's best model, as both the console and the report give it."""

import pandas as pd

from ..evaluation.metrics import METRICS


def best_models(summary: pd.DataFrame, pairs: pd.DataFrame | None, metric: str) -> pd.DataFrame:
    """Rows like the summary's, with `size` as text, and `chosen_on_test` where there was a choice of sizes."""
    pairs_of = {} if pairs is None else dict(list(pairs.groupby(["method", "setting"])))
    rows = []
    for key, curve in summary.groupby(["method", "setting"], sort=False):
        best = curve.iloc[METRICS[metric].best(curve[f"mean_{metric}"])].to_dict()
        kept = f"{best['mean_n_used']:,.1f}".removesuffix(".0")
        if key in pairs_of:
            pair = pairs_of[key].iloc[METRICS[metric].best(pairs_of[key][f"mean_{metric}"])].to_dict()
            best |= pair | {"size": f"{pair['n_sv_1']:,.0f} + {pair['n_sv_2']:,.0f}"}
        elif pd.isna(best["mean_n_used"]):
            best["size"] = ""
        elif pd.isna(best["n_sv"]) or best["n_sv"] == best["mean_n_used"]:
            best["size"] = kept
        else:
            best["size"] = f"{best['n_sv']:,.0f} (keeps {kept})"
        rows.append(best | {"chosen_on_test": len(curve) > 1})
    return pd.DataFrame(rows)
