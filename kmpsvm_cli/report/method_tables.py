"""The report's tables of each method's results and parameters."""

from dataclasses import replace
from itertools import groupby

import numpy as np
import pandas as pd

from ..evaluation.metrics import METRICS
from ..storage.results import Results
from .document import TextTable
from .outcomes import at_largest_size, best_on_test, chosen_in_training
from .wording import (
    decimals_for,
    error_meaning,
    first_metric,
    has_both_settings,
    how_methods_ran,
    mean_column,
    parameters_text,
    sets_of,
    setting_of,
    title_of,
    with_error,
)

ROUND_SIZES = (5, 10, 25, 50, 100, 200, 400)
MOST_SIZES = len(ROUND_SIZES)


def scores_in_brief(results: Results) -> str:
    """Give in one sentence the score of each method's last setting, at a size in which no test row had a say."""
    models, where = chosen_in_training(results), " at the sizes that training rows chose"
    if models.empty:
        models = at_largest_size(results)
        where = " at the largest size" if models["n_sv"].notna().any() else ""
    column, scores = mean_column(results), []
    models = models.groupby("method", sort=False).tail(1).dropna(subset=column)
    for model in models.to_dict("records"):
        kept = "" if pd.isna(model["mean_n_used"]) else f" ({model['mean_n_used']:,.0f})"
        score = with_error(model[column], decimals=max(decimals_for(models[column]) - 1, 0))
        title = title_of(results, model["method"])
        is_fixed_among_tuned = model["setting"] == "fixed" and has_both_settings(results)
        if is_fixed_among_tuned or results.run.methods[model["method"]].at_defaults:
            title = f"untuned {title}"
        scores.append(f"{title} {score}{kept}")
    return f"Test {first_metric(results).title}{where} (number kept): {'; '.join(scores)}." if scores else ""


def selected_table(results: Results) -> TextTable:
    models = chosen_in_training(results)
    sizes = [with_error(size, decimals=1).removesuffix(".0") for size in models["mean_n_used"]]
    models = models.assign(size=sizes, chosen_on_test=False)
    notes = ["No test row had a say in these sizes. Each is the mean of what the chosen models keep."]
    return _metrics_table(results, models, "At the size that each training set chose", notes, "selected")


def best_table(results: Results) -> TextTable:
    models = best_on_test(results)
    if not models["chosen_on_test"].any():
        return _metrics_table(results, models, "Test results", [], "best")
    notes = ["† The size is chosen on the test rows, so these figures are optimistic."]
    if not results.run.config.choose_size:
        notes.append("With choose_size: true in the config, the training rows choose a size too.")
    if (models["chosen_on_test"] & models[mean_column(results)].isna()).any():
        notes.append(f"A method with no {first_metric(results).title} has no best size, and is shown at its smallest.")
    return _metrics_table(results, models, "At the best size, chosen on the test rows", notes, "best")


def _metrics_table(results: Results, models: pd.DataFrame, title: str, notes: list[str], name: str) -> TextTable:
    metrics, summary = results.run.metrics, results.table("summary")
    decimals = {metric: decimals_for(summary[f"mean_{metric}"]) for metric in metrics}
    rows = []
    for model in models.to_dict("records"):
        first = with_error(model[mean_column(results)], model["standard_error"], decimals[metrics[0]])
        if first and model["chosen_on_test"]:
            first += " †"
        others = [with_error(model[f"mean_{metric}"], decimals=decimals[metric]) for metric in metrics[1:]]
        setting = setting_of(results, model["method"], model["setting"])
        subject = [title_of(results, model["method"]), setting, f"{model['realizations']:.0f}"]
        rows.append([*subject, model["size"], first, *others])
    unit = "features" if all(method.linear for method in results.run.methods.values()) else "size"
    header = ["method", "setting", "realisations", unit, *(METRICS[metric].title for metric in metrics)]
    table = TextTable(title, header, rows, [*notes, f"± is {error_meaning(results)}"], name)
    return _with_notes_on_methods(results, table)


def _with_notes_on_methods(results: Results, table: TextTable) -> TextTable:
    """Drop the columns in which all methods are alike, and add the notes on how the methods ran."""
    table = replace(table, notes=[*table.notes, *how_methods_ran(results)])
    if (results.table("summary")["realizations"] == results.run.data.realizations).all():
        table = table.without("realisations")
    return table if has_both_settings(results) else table.without("setting")


def by_size_table(results: Results) -> TextTable:
    curves, rows = results.table("summary").dropna(subset="n_sv"), []
    sizes = _shown_sizes(sorted(curves["n_sv"].unique()))
    for (label, setting), curve in curves.groupby(["method", "setting"], sort=False):
        count = f"{curve['realizations'].max():.0f}"
        rows.append(
            [title_of(results, label), setting_of(results, label, setting), count, *_at_sizes(results, curve, sizes)]
        )
    header = ["method", "setting", "realisations", *(f"{size:.0f}" for size in sizes)]
    notes = ["In brackets are the distinct vectors that a model keeps, where those are fewer."]
    title = f"Mean test {first_metric(results).title} by size"
    return _with_notes_on_methods(results, TextTable(title, header, rows, notes, "by-size"))


def _at_sizes(results: Results, curve: pd.DataFrame, sizes: list[float], errors: bool = False) -> list[str]:
    """Return the curve's cell for each of these sizes. A model without a size stands at infinity."""
    column, cells = mean_column(results), []
    decimals = decimals_for(results.table("summary")[column])
    for size, model in curve.fillna({"n_sv": np.inf}).set_index("n_sv").reindex(sizes).iterrows():
        score = with_error(model[column], model["standard_error"] if errors else np.nan, decimals)
        keeps_fewer = score and model["mean_n_used"] + 0.5 < size
        cells.append(f"{score} ({model['mean_n_used']:,.0f})" if keeps_fewer else score)
    return cells


def ablation_table(results: Results) -> TextTable:
    """Make a row for each combination under `vary`, and a column for each size, or in a study for each set."""
    columns: dict[str, dict[tuple[str, str], str]] = {}
    for of_set in sets_of(results):
        variations = of_set.table("variations")
        sizes = _shown_sizes(sorted(variations["n_sv"].fillna(np.inf).unique()))
        for _, curve in variations.groupby(["method", "setting", *of_set.run.parameters], sort=False, dropna=False):
            first = curve.iloc[0]
            subject = title_of(of_set, first["method"]), parameters_text(first, of_set.run.parameters)
            if results.sets:
                size_by_heading = {of_set.run.name: curve["n_sv"].fillna(np.inf).max()}
            else:
                size_by_heading = {f"{size:.0f}" if size < np.inf else "no size": size for size in sizes}
            scores = _at_sizes(of_set, curve, list(size_by_heading.values()), errors=True)
            for heading, cell in zip(size_by_heading, scores, strict=True):
                columns.setdefault(heading, {})[subject] = cell
    subjects = dict.fromkeys(subject for cells in columns.values() for subject in cells)
    rows = [[*subject, *(cells.get(subject, "") for cells in columns.values())] for subject in subjects]
    title = f"Ablation: mean test {first_metric(results).title}"
    if results.sets:
        title += " at the largest size"
    notes = [f"± is {error_meaning(results)} In brackets is the number kept, unless that is the size."]
    return TextTable(title, ["method", "with", *columns], rows, notes, "ablation")


def _shown_sizes(swept: list[float]) -> list[float]:
    """Return the sizes to show: all of them if they are few, or else round ones, or else evenly spaced ones."""
    if len(swept) <= MOST_SIZES:
        return swept
    if len(round_sizes := [size for size in swept if size in ROUND_SIZES]) > 2:
        return round_sizes
    return [swept[round(place)] for place in np.linspace(0, len(swept) - 1, MOST_SIZES)]


def parameters_table(results: Results) -> TextTable:
    rows = []
    for (label, setting), used in results.table("parameters").groupby(["method", "setting"], sort=False):
        method = results.run.methods[label]
        if used["n_sv"].notna().any():
            sizes = _shown_sizes(sorted(used["n_sv"].dropna().unique()))
            at_size = {f"{size:.0f}": used[used["n_sv"] == size] for size in sizes}
        else:
            at_size = {method.swept: used}
        texts = {size_name: _commonest(results, values) for size_name, values in at_size.items()}
        subject = [title_of(results, label), setting_of(results, label, setting)]
        tuning = method.tuning if setting == "tuned" else ""
        for text, same in groupby(texts, texts.__getitem__):
            rows.append([*subject, ", ".join(same), text, tuning])
            subject, tuning = ["", ""], ""
    notes = ["Where realisations differ, the commonest values are given. parameters.csv has them all."]
    header = ["method", "setting", "sizes", "parameters", "tuning"]
    return _with_notes_on_methods(results, TextTable("Parameters", header, rows, notes, "parameters"))


def _commonest(results: Results, used: pd.DataFrame) -> str:
    """Write the commonest combination of parameter values, with its count if some rows have another."""
    names = [name for name in results.run.parameters if used[name].notna().any()]
    if not names:
        return ""
    counts = used.groupby(names, sort=False, dropna=False)["method"].transform("size")
    text = parameters_text(used.loc[counts.idxmax()], names)
    return text if counts.max() == len(used) else f"{text} (in {counts.max()} of {len(used)})"
