"""What the report says, as plain text. The templates add the markup."""

from collections import Counter
from dataclasses import dataclass

import pandas as pd

from ..storage.best import best_models
from ..storage.results import PARAMETERS, Results
from .curves import standard_error
from .figures import Picture, caveats
from .style import title_of

VERDICTS = ["holds", "does not hold", "inconclusive", "see benchmark"]
SHOWN_SIZES = (5, 10, 25, 50, 100, 200, 400)
_SYMBOLS = {"log2_lambda": "λ = 2^", "q": "q = ", "log2_rho": "ρ = 2^", "log2_C": "C = 2^"}


@dataclass(frozen=True)
class TextTable:
    title: str
    header: list[str]
    rows: list[list[str]]


@dataclass(frozen=True)
class Section:
    name: str
    paragraphs: list[str]
    verdicts: Counter[str]
    tables: list[TextTable]
    pictures: list[Picture]
    provenance: str
    seconds: float


def describe(results: Results, pictures: list[Picture]) -> Section:
    run, data = results.run, results.run.data
    setup = (
        f"{data.realizations} realisations of {data.training_rows:,} training and {data.test_rows:,} test rows, with "
        f"{data.features:,} features and {len(data.classes)} classes."
    )
    if data.realizations > 1 and any(method.shared_tuning for method in run.methods.values()):
        setup += (
            " Where one tuned setting serves all realisations, as in the paper, the rows that chose it are test rows "
            "of other realisations, so tuned accuracies may be a little optimistic."
        )
    claims = results.table("claims")
    tables = [_claims(claims), _methods(results), _by_size(results)]
    versions = ", ".join(f"{name} {version}" for name, version in run.versions.items())
    commit = f" Commit {run.git_commit[:10]}." if run.git_commit else ""
    return Section(
        run.name,
        [
            text
            for text in (run.description, " ".join(caveats(results)), setup, *map("Note: {}.".format, run.notes))
            if text
        ],
        Counter(claims["verdict"]),
        [table for table in tables if table.rows],
        pictures,
        f"{run.tasks:,} tasks took {run.task_seconds:,.0f} s of CPU time on {run.hardware}. {versions}.{commit}",
        run.task_seconds,
    )


def overview(sections: list[Section]) -> TextTable:
    rows = [[each.name, *(each.verdicts[verdict] for verdict in VERDICTS), each.seconds / 60] for each in sections]
    rows.append(["all", *(sum(column) for column in list(zip(*rows, strict=True))[1:])])
    text = [[str(name), *map(str, counts), f"{minutes:.1f}"] for name, *counts, minutes in rows]
    return TextTable("Verdicts", ["experiment", *VERDICTS, "CPU minutes"], text)


def _with_error(value: float, error: float, digits: int = 4) -> str:
    return "" if pd.isna(value) else f"{value:.{digits}f}" + ("" if pd.isna(error) else f" ± {error:.{digits}f}")


def _claims(claims: pd.DataFrame) -> TextTable:
    rows = [
        [
            row.claim,
            "" if pd.isna(row.paper) else f"{row.paper:g}",
            _with_error(row.ours, row.standard_error, 1 if row.kind in ("size", "peak") else 4)
            + " †" * row.chosen_on_test,
            row.verdict,
            row.detail,
        ]
        for row in claims.itertuples()
    ]
    return TextTable("Claims", ["claim", "paper", "ours", "verdict", "what ours measures"], rows)


def _methods(results: Results) -> TextTable:
    best, rows = best_models(results.table("summary"), results.table("pairs"), results.run.metrics[0]), []
    parameters = dict(list(results.table("parameters").groupby(["method", "setting"])))
    for row, error in zip(best.itertuples(), standard_error(best), strict=True):
        method = results.run.methods[row.method]
        used = parameters.get((row.method, row.setting), pd.DataFrame(columns=PARAMETERS))[PARAMETERS]
        used = used.dropna(axis=1).drop_duplicates()
        values = [f"{_SYMBOLS[name]}{used[name].iloc[0]:g}" for name in used] if len(used) == 1 else []
        how = "fixed" if row.setting == "fixed" else f"tuned: {method.tuning}"
        accuracy = _with_error(row.mean_accuracy, error) + " †" * row.chosen_on_test
        rows.append([method.title, accuracy, row.size, method.sizes, ", ".join(values) or "vary", how])
    unit = "features" if all(method.linear for method in results.run.methods.values()) else "size"
    return TextTable("Methods", ["method", "accuracy", unit, "sizes swept", "parameters", "setting"], rows)


def _by_size(results: Results) -> TextTable:
    curves = results.table("summary").dropna(subset="n_sv")
    swept = sorted(curves["n_sv"].unique())
    sizes = swept if len(swept) <= len(SHOWN_SIZES) else [size for size in SHOWN_SIZES if size in swept]
    rows = []
    for (label, setting), curve in curves.groupby(["method", "setting"], sort=False) if sizes else ():
        means = curve.set_index("n_sv")["mean_accuracy"].reindex(sizes)
        rows.append([title_of(results, label, setting), *(_with_error(mean, float("nan")) for mean in means)])
    return TextTable("Mean accuracy by size", ["method", *(f"{size:.0f}" for size in sizes)], rows)
