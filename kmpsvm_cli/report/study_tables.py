"""What is said of a study's ranks, in tables and in words."""

import numpy as np
import pandas as pd

from ..storage.ranking import EITHER, LEVEL, Ranking, main_ranking
from ..storage.results import Results
from .document import Bold, TextTable
from .wording import capitalised, decimals_for, error_meaning, first_metric, sets_of, titles, with_error

MOST_SIZES = 12


def ranking_of(results: Results) -> Ranking | None:
    return main_ranking(results.tables()) if results.sets else None


def study_tables(study: Results) -> list[TextTable]:
    ranking = ranking_of(study)
    return [table(study, ranking) for table in (_ranks, _scores, _pairwise, _by_size)] if ranking else []


def how_ranked(study: Results) -> str:
    if not (ranking := ranking_of(study)):
        return ""
    metric = first_metric(study)
    best = "highest" if metric.higher_is_better else "lowest"
    text = f"On each set the method with the {best} mean test {metric.title} has rank 1, and ties share their ranks."
    if any(method.sizes for method in sets_of(study)[0].run.methods.values()):
        how = "chosen on the training rows alone" if ranking.is_of_chosen_sizes else "the largest that most sweep"
        text += f" Where a method has a size, it is {how}."
    if ranking.setting == EITHER and any(entry.get("fixed") for entry in study.run.config.methods.values()):
        text += " Each method is tuned if the config tunes it, and otherwise has its fixed parameters."
    if control := control_of(study, ranking):
        text += f" {titles(study)[control]} is the control: each other method is tested against it alone."
    return text


def control_of(study: Results, ranking: Ranking) -> str | None:
    return study.run.config.control if study.run.config.control in set(ranking.ranks["method"]) else None


def ranks_in_brief(study: Results) -> str:
    if not (ranking := ranking_of(study)):
        return ""
    ranks = ranking.ranks.set_index("method")["mean_rank"]
    best = ", ".join(f"{titles(study)[str(method)]} {rank:.2f}" for method, rank in ranks.head(3).items())
    return f"The best {ranking.title(study.run.metrics[0])}: {best}. {ranking.conclusion}"


def swept_ranks(study: Results, ranking: Ranking) -> pd.DataFrame:
    """Mean ranks (sizes, methods) at the ranking's setting, with the methods in its order."""
    ranks = study.table("ranks").dropna(subset="n_sv")
    wide = ranks[ranks["setting"] == ranking.setting].pivot(index="n_sv", columns="method", values="mean_rank")
    return wide[[method for method in ranking.ranks["method"] if method in wide]]


def _ranks(study: Results, ranking: Ranking) -> TextTable:
    names, methods, rows = titles(study), ranking.ranks["method"].tolist(), []
    sizes = ranking.scores.groupby("method")["mean_n_used"].median()
    for method, rank in zip(methods, ranking.ranks["mean_rank"], strict=True):
        beaten = ", ".join(names[other] for other in ranking.behind(method))
        rows.append([names[method], f"{rank:.2f}", with_error(sizes[method], decimals=0), beaten])
    title = ranking.title(study.run.metrics[0])
    header = ["method", "mean rank", "median size", "significantly ahead of"]
    notes = ["The size is the number of vectors in a whole model, or of features in a linear one."]
    return TextTable(capitalised(title), header, rows, notes, "ranks")


def _scores(study: Results, ranking: Ranking) -> TextTable:
    """The longer side runs down the page."""
    methods, rows = ranking.ranks["method"].tolist(), []
    failed = set(study.table("failures")[["set", "method"]].itertuples(index=False))
    for name, scores in ranking.scores.groupby("set", sort=False):
        own = scores.set_index("method").loc[methods]
        decimals, cells = max(decimals_for(own["mean"]) - 1, 0), []
        for (method, score), is_bold in zip(own.iterrows(), _not_shown_worse(study, own), strict=True):
            cell = with_error(score["mean"], score["standard_error"], decimals)
            if cell and pd.notna(score["mean_n_used"]):
                cell += f" ({score['mean_n_used']:,.0f})"
            cells.append(Bold(cell) if is_bold else cell or "failed" * ((name, method) in failed))
        rows.append([str(name), *cells])
    behind, ranks = ranking.behind(methods[0]), ranking.ranks.set_index("method")["mean_rank"].map("{:.2f}".format)
    rows.append(["mean rank", *(rank if method in behind else Bold(rank) for method, rank in ranks.items())])
    header = ["set", *(titles(study)[method] for method in methods)]
    if len(methods) > len(rows):
        header, *rows = map(list, zip(["method", *header[1:]], *rows, strict=True))
    notes = [
        f"± is {error_meaning(study)} In brackets are the vectors of the whole model, or a linear one's features.",
        "Bold marks the best on a set, and those within two standard errors of the difference, which takes the two "
        "errors as independent. Among mean ranks it marks the best, and those that no test puts behind it.",
    ]
    return TextTable(f"Mean test {first_metric(study).title} on each set", header, rows, notes, "scores")


def _not_shown_worse(study: Results, scores: pd.DataFrame) -> pd.Series:
    """Without an error, nothing is shown."""
    metric = first_metric(study)
    best = scores.iloc[metric.best(scores["mean"])]
    deficits = metric.sign * (best["mean"] - scores["mean"])
    return scores["mean"].notna() & ~(deficits > 2 * np.hypot(scores["standard_error"], best["standard_error"]))


def _pairwise(study: Results, ranking: Ranking) -> TextTable:
    names, place = titles(study), {method: place for place, method in enumerate(ranking.ranks["method"])}
    rows, control = {}, control_of(study, ranking)
    if control:
        place[control] = -1
    for pair in ranking.pairwise.itertuples():
        first, second = sorted((pair.method, pair.against), key=place.__getitem__)
        counts = [pair.wins, pair.ties, pair.losses] if first == pair.method else [pair.losses, pair.ties, pair.wins]
        figures = [*(f"{count:.0f}" for count in counts), _p_text(pair.p_value), _p_text(pair.p_holm)]
        rows[place[first], place[second]] = [names[first], names[second], *figures, names.get(pair.ahead, "undecided")]
    header = ["method", "against", "wins", "ties", "losses", "p", "p, corrected", "ahead"]
    notes = [
        f"p is from Wilcoxon's two-sided signed-rank test over the sets. Holm's correction keeps the chance of any "
        f"false finding in this table under {LEVEL:.0%}."
    ]
    title = f"{names[control]}, the control, against each other method" if control else "Each pair of methods"
    return TextTable(title, header, [rows[key] for key in sorted(rows)], notes, "pairwise")


def _by_size(study: Results, ranking: Ranking) -> TextTable:
    ranks = swept_ranks(study, ranking)
    if len(ranks) > MOST_SIZES:
        ranks = ranks.iloc[np.unique(np.geomspace(1, len(ranks), MOST_SIZES).round().astype(int)) - 1]
    rows = [[f"{size:.0f}", *(with_error(rank, decimals=2) for rank in row)] for size, row in ranks.iterrows()]
    notes = ["ranks.csv and pairwise.csv hold every size. Each one's tests are corrected on their own."]
    header = ["size", *(titles(study)[method] for method in ranks)]
    return TextTable("Mean ranks at each swept size", header, rows, notes, "ranks-by-size")


def sets_table(study: Results) -> TextTable:
    rows = []
    for results in study.sets.values():
        data = results.run.data
        counts = (data.training_rows, data.test_rows, data.features, len(data.classes), data.realizations)
        rows.append([results.run.name, *(f"{count:,}" if count else "" for count in counts)])
    header = ["set", "training rows", "test rows", "features", "classes", "realisations"]
    return TextTable("Rows, features and classes", header, rows, name="sets")


def _p_text(p_value: float) -> str:
    return "< 0.0001" if p_value < 0.0001 else f"{p_value:.4f}"
