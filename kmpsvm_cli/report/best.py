"""Each sweep's best model. Where there was a choice of sizes, it is made on the test rows."""

import pandas as pd

from ..storage.results import Results


def best_models(results: Results) -> pd.DataFrame:
    """Rows like the summary's, with `size` as text and `chosen_on_test`."""
    pairs, rows = dict(list(results.table("pairs").groupby(["method", "setting"]))), []
    for key, curve in results.table("summary").groupby(["method", "setting"], sort=False):
        best = curve.loc[curve["mean_accuracy"].idxmax()].to_dict()
        kept = f"{best['mean_n_used']:,.1f}".removesuffix(".0")
        if key in pairs:
            pair = pairs[key].loc[pairs[key]["mean_accuracy"].idxmax()].to_dict()
            best |= pair | {"size": f"{pair['n_sv_1']:,.0f} + {pair['n_sv_2']:,.0f}"}
        elif pd.isna(best["n_sv"]) or best["n_sv"] == best["mean_n_used"]:
            best["size"] = kept
        else:
            best["size"] = f"{best['n_sv']:,.0f} (keeps {kept})"
        rows.append(best | {"chosen_on_test": len(curve) > 1})
    return pd.DataFrame(rows)
