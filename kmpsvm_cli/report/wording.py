"""Names, numbers and remarks that figures and tables must give alike."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping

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
    """Return a study's sets, or else the experiment alone."""
    return list(results.sets.values()) or [results]


def titles(results: Results) -> dict[str, str]:
    """Return each method's title. Interpretations of one method share its title, and add what sets them apart."""
    plain, options = without_interpretations(results), reading_options(results)
    named = {label: f"{plain[label]} ({options[label]})" for label in options if options[label]}
    are_distinct = len(set(named.values())) == len(named)
    return _stored_titles(results) | (named if are_distinct else {})


def without_interpretations(results: Results) -> dict[str, str]:
    """Return each method's title as a paper would give it, which is the same for all its interpretations."""
    stored, entries = _stored_titles(results), results.run.config.methods
    return {label: stored.get(entries.get(label, {}).get("reading_of") or label, stored[label]) for label in stored}


def _stored_titles(results: Results) -> dict[str, str]:
    return {label: method.title for of_set in sets_of(results) for label, method in of_set.run.methods.items()}


def title_of(results: Results, label: str, setting: str | None = None) -> str:
    """Return a method's title, with the setting if one is given and the results have more than one."""
    title = titles(results)[label]
    return f"{title}, {setting_of(results, label, setting)}" if setting and has_both_settings(results) else title


def setting_of(results: Results, label: str, setting: str) -> str:
    """Name a setting. A method that had no grid is stored as tuned, but ran at its defaults."""
    return sets_of(results)[0].run.methods[label].setting_in_words(setting)


def how_methods_ran(results: Results) -> list[str]:
    """Say which methods ran at their defaults, and how each dealt with more than two classes."""
    names = titles(results)
    schemes: dict[str, list[str]] = defaultdict(list)
    for of_set in sets_of(results):
        for label, method in of_set.run.methods.items():
            if method.multiclass and names[label] not in schemes[method.multiclass]:
                schemes[method.multiclass].append(names[label])
    sentences = []
    if untuned := [names[label] for label, method in sets_of(results)[0].run.methods.items() if method.at_defaults]:
        sentences.append(
            f"{listed(untuned)} ran at {'its' if len(untuned) == 1 else 'their'} defaults, with no tuning."
        )
    if schemes:
        uses = [
            f"{scheme} for {'every method' if len(users) == len(names) > 1 else listed(users)}"
            for scheme, users in schemes.items()
        ]
        sentences.append(f"With more than two classes, the scheme is {'; '.join(uses)}.")
    return sentences


def tuned_methods(results: Results, settings: Mapping[str, str]) -> list[str]:
    """Say which of these methods are tuned, for the caption of a paper's figure, whose legend gives titles alone."""
    tuned = [title_of(results, label) for label in settings if setting_of(results, label, settings[label]) == "tuned"]
    if not tuned or "fixed" not in settings.values():
        return []
    separator = "; " if any("," in title for title in tuned) else ", "
    return [f"We tuned {listed(tuned, separator)}. The rest have the paper's values."]


def has_both_settings(results: Results) -> bool:
    return any(of_set.table("summary")["setting"].nunique() > 1 for of_set in sets_of(results))


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" if count == 1 else f"{count:,} {noun}s"


def listed(items: Iterable[str], separator: str = ", ") -> str:
    """Join items as in "a, b and c"."""
    *others, last = list(items) or [""]
    return f"{separator.join(others)} and {last}" if others else last


def axis_name(parameter: str) -> str:
    return f"log₂ {_SYMBOLS[parameter]}" if parameter in _SYMBOLS else parameter.removeprefix("parameter_")


def value_text(value: object) -> str:
    return f"{value:g}" if isinstance(value, float) else str(value)


def decimals_for(values: pd.Series) -> int:
    """Return how many decimals to show: four, or enough for four significant digits if values are far from 1."""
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


def has_older_errors(results: Results) -> bool:
    """Return whether an early release made these results, whose errors and verdicts are overconfident."""
    return bool(results.run.notices("older-rules"))


def error_meaning(results: Results) -> str:
    """Return the end of a sentence that begins "Bands are" or "± is"."""
    if has_older_errors(results):
        return "one standard error by an older rule, which may be too small."
    return "one standard error, which allows for the luck of the splits and of the rows."


def parameters_text(row: pd.Series, parameters: list[str]) -> str:
    names = {name: f"{_SYMBOLS[name]} = 2^" if name in _SYMBOLS else f"{axis_name(name)} = " for name in parameters}
    return ", ".join(names[name] + value_text(row[name]) for name in parameters if pd.notna(row[name]))


def overrides(results: Results) -> list[str]:
    return [f"Run with --set {' --set '.join(results.run.overrides)}."] if results.run.overrides else []


def caveats(results: Results) -> list[str]:
    """Return what a reader of any figure or table must be told."""
    methods = sets_of(results)[0].run.methods.values()
    others = [method.title for method in methods if not method.in_paper]
    if results.run.config.source and 0 < len(others) < len(methods):
        return [*overrides(results), f"In neither the KMP nor the Lq-norm paper: {', '.join(others)}."]
    return overrides(results)


def reading_options(results: Results) -> dict[str, str]:
    """For each entry that is one of a method's interpretations, give the options that set it apart."""
    described = {}
    for of_set in sets_of(results):
        methods = of_set.run.methods
        for label, entry in of_set.run.config.methods.items():
            if label in methods and (first := entry.get("reading_of")) in methods:
                firsts, others = methods[first].options, methods[label].options
                differing = [key for key in firsts if key in others and firsts[key] != others[key]]
                described[first] = ", ".join(_option_in_words(key, firsts[key]) for key in differing)
                described[label] = ", ".join(_option_in_words(key, others[key]) for key in differing)
    return described


def _option_in_words(key: str, value: object) -> str:
    """Write an option as in "free bias", "no bias" or "degree = 2"."""
    if isinstance(value, str):
        return f"{'no' if value == 'none' else value} {key}"
    return f"{key} = {value_text(value)}"
