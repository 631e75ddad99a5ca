"""A study's tables, as plain text."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from ...evaluation.metrics import METRICS
from ...storage.ranking import LEVEL, Ranking
from ...storage.results import Results
from ..text_table import TextTable
from ..wording import decimals_for, error_meaning, title_of, with_error

MOST_SIZES = 12


def first_set(study: Results) -> Results:
    return next(iter(study.sets.values()))


def titles(study: Results) -> dict[str, str]:
    return {label: title_of(first_set(study), label) for label in first_set(study).run.methods}


def swept_ranks(tables: Mapping[str, pd.DataFrame], ranking: Ranking) -> pd.DataFrame:
    """Mean ranks (sizes, methods) at the ranking's setting, with the methods in its order."""
    ranks = tables["ranks"].dropna(subset="n_sv")
    wide = ranks[ranks["setting"] == ranking.setting].pivot(index="n_sv", columns="method", values="mean_rank")
    return wide[[method for method in ranking.ranks["method"] if method in wide]]


def ranks_table(study: Results, ranking: Ranking) -> TextTable:
    names, methods, rows = titles(study), ranking.ranks["method"].tolist(), []
    sizes = ranking.scores.groupby("method")["mean_n_used"].median()
    for method, rank in zip(methods, ranking.ranks["mean_rank"], strict=True):
        beaten = ", ".join(names[other] for other in ranking.behind(method))
        rows.append([names[method], f"{rank:.2f}", with_error(sizes[method], decimals=0), beaten])
    title = ranking.title(study.run.metrics[0])
    header = ["method", "mean rank", "median size", "significantly ahead of"]
    notes = ["The size is the number of vectors in a whole model, or of features in a linear one."]
    return TextTable(title[0].upper() + title[1:], header, rows, notes, "ranks")


def scores_table(study: Results, ranking: Ranking) -> TextTable:
    names, methods, rows = titles(study), ranking.ranks["method"].tolist(), []
    for name, scores in ranking.scores.groupby("set", sort=False):
        own = scores.set_index("method").loc[methods]
        decimals = max(decimals_for(own["mean"]) - 1, 0)
        cells = [
            with_error(mean, error, decimals) + ("" if pd.isna(rank) else f" ({rank:g})")
            for mean, error, rank in zip(own["mean"], own["standard_error"], own["rank"], strict=True)
        ]
        rows.append([str(name), *cells])
    rows.append(["mean rank", *(f"{rank:.2f}" for rank in ranking.ranks["mean_rank"])])
    notes = [f"± is {error_meaning(first_set(study))} In brackets is the rank on that set, from the unrounded means."]
    title = f"Mean test {METRICS[study.run.metrics[0]].title} on each set"
    return TextTable(title, ["set", *(names[method] for method in methods)], rows, notes, "scores")


def pairwise_table(study: Results, ranking: Ranking) -> TextTable:
    names, place = titles(study), {method: place for place, method in enumerate(ranking.ranks["method"])}
    rows = {}
    for pair in ranking.pairwise.itertuples():
        first, second = sorted((pair.method, pair.against), key=place.__getitem__)
        counts = [pair.wins, pair.ties, pair.losses] if first == pair.method else [pair.losses, pair.ties, pair.wins]
        figures = [*(f"{count:.0f}" for count in counts), _p_text(pair.p_value), _p_text(pair.p_holm)]
        differ = "yes" if {first, second} in ranking.apart else "no"
        rows[place[first], place[second]] = [names[first], names[second], *figures, differ]
    header = ["method", "against", "wins", "ties", "losses", "p", "p, corrected", "told apart"]
    notes = [
        f"p is from Wilcoxon's two-sided signed-rank test over the sets. Holm's correction keeps the chance of any "
        f"false finding in this table under {LEVEL:.0%}."
    ]
    return TextTable("Each pair of methods", header, [rows[key] for key in sorted(rows)], notes, "pairwise")


def by_size_table(study: Results, ranking: Ranking, tables: Mapping[str, pd.DataFrame]) -> TextTable:
    ranks = swept_ranks(tables, ranking)
    if len(ranks) > MOST_SIZES:
        ranks = ranks.iloc[np.unique(np.geomspace(1, len(ranks), MOST_SIZES).round().astype(int)) - 1]
    rows = [[f"{size:.0f}", *(with_error(rank, decimals=2) for rank in row)] for size, row in ranks.iterrows()]
    notes = ["ranks.csv and pairwise.csv hold every size and setting. Each one's tests are corrected on their own."]
    header = ["size", *(titles(study)[method] for method in ranks)]
    return TextTable("Mean ranks at each swept size", header, rows, notes, "ranks-by-size")


def sets_table(study: Results) -> TextTable:
    rows = []
    for results in study.sets.values():
        data = results.run.data
        counts = (data.training_rows, data.test_rows, data.features, len(data.classes), data.realizations)
        rows.append([results.run.name, *(f"{count:,}" if count else "" for count in counts)])
    header = ["set", "training rows", "test rows", "features", "classes", "realisations"]
    return TextTable("The data sets", header, rows, ["Each set's folder has a report of its own."], "sets")


def _p_text(p_value: float) -> str:
    return "< 0.0001" if p_value < 0.0001 else f"{p_value:.4f}"
