"""Names, numbers and remarks that figures and tables must give alike."""

import math

import pandas as pd

from ..evaluation.metrics import METRICS, Metric
from ..storage.results import Results

_SYMBOLS = {"log2_lambda": "λ", "log2_rho": "ρ", "log2_C": "C"}


def first_metric(results: Results) -> Metric:
    return METRICS[results.run.metrics[0]]


def mean_column(results: Results) -> str:
    return f"mean_{results.run.metrics[0]}"


def metric_label(results: Results) -> str:
    metric = first_metric(results)
    return f"test {metric.title}" if metric.higher_is_better else f"test {metric.title} (lower is better)"


def title_of(results: Results, label: str, setting: str | None = None) -> str:
    title = results.run.methods[label].title
    return f"{title}, {setting}" if setting else title


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" if count == 1 else f"{count:,} {noun}s"


def axis_name(parameter: str) -> str:
    return f"log₂ {_SYMBOLS[parameter]}" if parameter in _SYMBOLS else parameter.removeprefix("parameter_")


def value_text(value: object) -> str:
    return f"{value:g}" if isinstance(value, float) else str(value)


def parameter_text(parameter: str, values: pd.Series) -> str:
    """`values` holds one for each realisation, or one for all. If they differ, the commonest is given."""
    name = _SYMBOLS.get(parameter, axis_name(parameter))
    base = "2^" if parameter in _SYMBOLS else ""
    counts = values.value_counts(sort=False)
    text = f"{name} = {base}{value_text(counts.idxmax())}"
    return text if len(counts) == 1 else f"{text} (in {counts.max()} of {len(values)})"


def decimals_for(values: pd.Series) -> int:
    """Four, unless the values are in a target's units and far from 1. Those get four significant digits."""
    typical = values.abs().median() if values.notna().any() else 0
    if typical == 0 or 0.01 <= typical < 10:
        return 4
    return min(max(3 - math.floor(math.log10(typical)), 0), 15)


def with_error(value: float, error: float = math.nan, decimals: int = 4) -> str:
    if pd.isna(value):
        return ""
    if pd.isna(error):
        return f"{value:z.{decimals}f}"
    return f"{value:z.{decimals}f} ± {error:.{decimals}f}"


def error_meaning(results: Results) -> str:
    """To follow "Bands are" or "± is"."""
    if results.run.outdated:
        return "one standard error by an older rule, which may be too small."
    return "one standard error, which allows for the luck of the splits and of the rows."


def caveats(results: Results) -> list[str]:
    """What a reader of any figure or table must be told."""
    run, remarks = results.run, []
    if run.overrides:
        remarks.append(f"Run with --set {' --set '.join(run.overrides)}.")
    if others := [method.title for method in run.methods.values() if not method.in_paper]:
        remarks.append(f"Not from the paper: {', '.join(others)}.")
    return remarks
