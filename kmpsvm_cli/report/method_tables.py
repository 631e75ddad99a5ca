"""The report's tables of each method's results and parameters."""

import numpy as np
import pandas as pd

from ..evaluation.metrics import METRICS
from ..storage.results import Results
from .outcomes import best_on_test, chosen_in_training
from .text_table import TextTable
from .wording import decimals_for, error_meaning, first_metric, mean_column, parameter_text, title_of, with_error

ROUND_SIZES = (5, 10, 25, 50, 100, 200, 400)
MOST_SIZES = len(ROUND_SIZES)


def selected_table(results: Results) -> TextTable:
    models = chosen_in_training(results)
    sizes = [with_error(size, decimals=1).removesuffix(".0") for size in models["mean_n_used"]]
    models = models.assign(size=sizes, chosen_on_test=False)
    notes = ["No test row had a say in these sizes. Each is the mean of what the chosen models keep."]
    return _of_all_metrics(results, models, "At the size that each training set chose", notes, "selected")


def best_table(results: Results) -> TextTable:
    models = best_on_test(results)
    if not models["chosen_on_test"].any():
        return _of_all_metrics(results, models, "Test results", [], "best")
    notes = ["† The size is chosen on the test rows, so these figures are optimistic."]
    if not results.run.config.choose_size:
        notes.append("With choose_size: true in the config, the training rows choose a size too.")
    if (models["chosen_on_test"] & models[mean_column(results)].isna()).any():
        notes.append(f"A method with no {first_metric(results).title} has no best size, and is shown at its smallest.")
    return _of_all_metrics(results, models, "At the best size, chosen on the test rows", notes, "best")


def _of_all_metrics(results: Results, models: pd.DataFrame, title: str, notes: list[str], name: str) -> TextTable:
    metrics, summary = results.run.metrics, results.table("summary")
    decimals = {metric: decimals_for(summary[f"mean_{metric}"]) for metric in metrics}
    rows = []
    for model in models.to_dict("records"):
        first = with_error(model[mean_column(results)], model["standard_error"], decimals[metrics[0]])
        if first and model["chosen_on_test"]:
            first += " †"
        others = [with_error(model[f"mean_{metric}"], decimals=decimals[metric]) for metric in metrics[1:]]
        rows.append([title_of(results, model["method"]), model["setting"], model["size"], first, *others])
    unit = "features" if all(method.linear for method in results.run.methods.values()) else "size"
    header = ["method", "setting", unit, *(METRICS[metric].title for metric in metrics)]
    return TextTable(title, header, rows, [*notes, f"± is {error_meaning(results)}"], name)


def by_size_table(results: Results) -> TextTable:
    curves, column = results.table("summary").dropna(subset="n_sv"), mean_column(results)
    sizes, decimals = _shown_sizes(sorted(curves["n_sv"].unique())), decimals_for(curves[column])
    rows = []
    for (label, setting), curve in curves.groupby(["method", "setting"], sort=False):
        means = curve.set_index("n_sv")[column].reindex(sizes)
        rows.append([title_of(results, label), setting, *(with_error(mean, decimals=decimals) for mean in means)])
    header = ["method", "setting", *(f"{size:.0f}" for size in sizes)]
    return TextTable(f"Mean test {first_metric(results).title} by size", header, rows, name="by-size")


def _shown_sizes(swept: list[float]) -> list[float]:
    if len(swept) <= MOST_SIZES:
        return swept
    if len(round_sizes := [size for size in swept if size in ROUND_SIZES]) > 2:
        return round_sizes
    return [swept[round(place)] for place in np.linspace(0, len(swept) - 1, MOST_SIZES)]


def parameters_table(results: Results) -> TextTable:
    parameters, rows = results.table("parameters"), []
    for label, setting in results.table("summary")[["method", "setting"]].drop_duplicates().itertuples(index=False):
        method = results.run.methods[label]
        used = parameters[(parameters["method"] == label) & (parameters["setting"] == setting)]
        names = [name for name in results.run.parameters if used[name].notna().any()]
        values = ", ".join(parameter_text(name, used[name].dropna()) for name in names)
        rows.append([method.title, setting, values, method.swept, method.tuning if setting == "tuned" else ""])
    header = ["method", "setting", "parameters", "sizes swept", "tuning"]
    return TextTable("Parameters", header, rows, name="parameters")
