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


def sets_of(results: Results) -> list[Results]:
    """A study's sets, or the experiment alone."""
    return list(results.sets.values()) or [results]


def titles(results: Results) -> dict[str, str]:
    return {label: method.title for each in sets_of(results) for label, method in each.run.methods.items()}


def title_of(results: Results, label: str, setting: str | None = None) -> str:
    """The setting is named only where the results have more than one."""
    title = titles(results)[label]
    return f"{title}, {setting}" if setting and has_both_settings(results) else title


def has_both_settings(results: Results) -> bool:
    return any(each.table("summary")["setting"].nunique() > 1 for each in sets_of(results))


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" if count == 1 else f"{count:,} {noun}s"


def axis_name(parameter: str) -> str:
    return f"log₂ {_SYMBOLS[parameter]}" if parameter in _SYMBOLS else parameter.removeprefix("parameter_")


def value_text(value: object) -> str:
    return f"{value:g}" if isinstance(value, float) else str(value)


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


def parameters_text(row: pd.Series, parameters: list[str]) -> str:
    names = {name: f"{_SYMBOLS[name]} = 2^" if name in _SYMBOLS else f"{axis_name(name)} = " for name in parameters}
    return ", ".join(names[name] + value_text(row[name]) for name in parameters if pd.notna(row[name]))


def overrides(results: Results) -> list[str]:
    return [f"Run with --set {' --set '.join(results.run.overrides)}."] if results.run.overrides else []


def caveats(results: Results) -> list[str]:
    """What a reader of any figure or table must be told."""
    methods = sets_of(results)[0].run.methods.values()
    others = [method.title for method in methods if not method.in_paper]
    if results.run.config.source and 0 < len(others) < len(methods):
        return [*overrides(results), f"In neither the KMP nor the Lq-norm paper: {', '.join(others)}."]
    return overrides(results)


def reading_options(results: Results) -> dict[str, str]:
    """For each entry that is one of a method's readings, the options that set it apart."""
    described = {}
    for each in sets_of(results):
        methods = each.run.methods
        for label, entry in each.run.config.methods.items():
            if label in methods and (first := entry.get("reading_of")) in methods:
                ours, theirs = methods[first].options, methods[label].options
                differing = [key for key in ours if key in theirs and ours[key] != theirs[key]]
                for own, options in ((first, ours), (label, theirs)):
                    described[own] = ", ".join(f"{key} = {value_text(options[key])}" for key in differing)
    return described
