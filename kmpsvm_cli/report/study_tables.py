"""What is said of a study's ranks, in tables and in words."""

from collections.abc import Sequence

import pandas as pd

from ..core.ties import TIE
from ..storage.ranking import EITHER, LEVEL, Ranking, main_ranking, rankings_by_size
from ..storage.results import Results
from .document import Best, Bold, TextTable
from .wording import (
    capitalised,
    decimals_for,
    error_meaning,
    first_metric,
    how_methods_ran,
    sets_of,
    titles,
    with_error,
)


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


def rankings_of(study: Results) -> list[Ranking]:
    """Return the rankings that are shown side by side: at the swept sizes, and then at the chosen ones."""
    return rankings_by_size(study.tables()) if study.sets else []


def median_seconds(study: Results, ranking: Ranking) -> pd.DataFrame:
    """Return each method's CPU time to `fit` all its sizes once, and for `tuning`, as the median over the sets."""
    rows = []
    for results in study.sets.values():
        for method, seconds in results.run.seconds.items():
            is_tuned = ranking.setting != "fixed" and "tuned" in seconds
            fit = seconds.get("tuned" if is_tuned else "fixed")
            rows.append((method, fit, seconds.get("tuning") if is_tuned else None))
    table = pd.DataFrame(rows, columns=["method", "fit", "tuning"]).astype({"fit": float, "tuning": float})
    return table.groupby("method").median().reindex(list(ranking.mean_ranks))


def seconds_text(seconds: float) -> str:
    return "" if pd.isna(seconds) else f"{float(f'{seconds:.2g}'):,g}"


def _ranks(study: Results, ranking: Ranking) -> TextTable:
    names, rows = titles(study), []
    sizes = ranking.scores.groupby("method")["mean_n_used"].median()
    seconds = median_seconds(study, ranking)
    for method, rank in ranking.mean_ranks.items():
        beaten = ", ".join(names[other] for other in ranking.beaten_by(method))
        times = map(seconds_text, seconds.loc[method])
        rows.append([names[method], f"{rank:.2f}", with_error(sizes[method], decimals=0), *times, beaten])
    title = ranking.title(study.run.metrics[0])
    timed = "seconds to fit", "seconds to tune"
    header = ["method", "mean rank", "median size", *timed, "significantly ahead of"]
    notes = ["The size is the number of vectors in a whole model, or of features in a linear one."]
    notes += how_methods_ran(study)
    return TextTable(capitalised(title), header, rows, notes, "ranks", timed).without_empty_columns()


def _scores(study: Results, ranking: Ranking) -> TextTable:
    """Give each method's score on each set. The longer side runs down the page."""
    methods, rows = list(ranking.mean_ranks), []
    failed = set(study.table("failures")[["set", "method"]].itertuples(index=False))
    for name, scores in ranking.scores.groupby("set", sort=False):
        cells = _score_cells(study, scores.set_index("method").loc[methods])
        for place, method in enumerate(methods):
            if not cells[place] and (name, method) in failed:
                cells[place] = "failed"
        rows.append([str(name), *cells])
    rows.append(["mean rank", *(rank_cell(ranking, method) for method in methods)])
    header = ["set", *(titles(study)[method] for method in methods)]
    if len(methods) > len(rows):  # Then the table is transposed.
        header, *rows = map(list, zip(["method", *header[1:]], *rows, strict=True))
    notes = [
        f"± is {error_meaning(study)} In brackets are the vectors of the whole model, or a linear one's features.",
        "The best on each set, and the best mean rank, are underlined.",
    ]
    if ranking.scores["deficit_margin"].notna().any():
        notes[-1] += " Bold also marks the scores that a paired comparison on the same rows cannot tell from the best."
    if ranking.has_enough_sets:
        notes[-1] += " Among mean ranks, bold marks those that Wilcoxon's test does not put behind the best."
    notes += how_methods_ran(study)
    return TextTable(f"Mean test {first_metric(study).title} on each set", header, rows, notes, "scores")


def _score_cells(study: Results, scores: pd.DataFrame) -> list[str]:
    """Write one set's scores. Where no paired error is known, only the best is marked."""
    merits, decimals = first_metric(study).sign * scores["mean"], max(decimals_for(scores["mean"]) - 1, 0)
    cells: list[str] = []
    for score, deficit in zip(scores.to_dict("records"), merits.max() - merits, strict=True):
        cell = with_error(score["mean"], score["standard_error"], decimals)
        if cell and pd.notna(score["mean_n_used"]):
            cell += f" ({score['mean_n_used']:,.0f})"
        if deficit <= TIE * abs(merits.max()):
            cell = Best(cell)
        elif deficit <= score["deficit_margin"]:
            cell = Bold(cell)
        cells.append(cell)
    return cells


def rank_cell(ranking: Ranking, method: str) -> str:
    """Write a mean rank. With too few sets for Wilcoxon's test, only the best is marked."""
    if method not in ranking.mean_ranks:
        return ""
    cell = f"{ranking.mean_ranks[method]:.2f}"
    if method in ranking.leaders:
        return Best(cell)
    return Bold(cell) if ranking.has_enough_sets and method not in ranking.beaten_by(ranking.leaders[0]) else cell


def _pairwise(study: Results, ranking: Ranking) -> TextTable:
    """Give a row for each tested pair, in the order of the ranks. The control, or else the better one, comes first."""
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
    rankings = rankings_of(study)
    has_swept_sizes = any(not at_size.is_of_chosen_sizes for at_size in rankings)
    rows = [
        [titles(study)[method], *(rank_cell(at_size, method) for at_size in rankings)]
        for method in (methods_in_order(rankings) if has_swept_sizes else [])
    ]
    notes = [
        "The best at each size is underlined. Bold also marks those that Wilcoxon's test does not put behind it.",
        "ranks.csv and pairwise.csv hold every size. Each size's tests are corrected separately.",
    ]
    header = ["method", *(at_size.size_name for at_size in rankings)]
    return TextTable("Mean ranks at each size", header, rows, notes, "ranks-by-size")


def methods_in_order(rankings: Sequence[Ranking]) -> list[str]:
    """Return the methods from the best to the worst, by their mean rank over these rankings."""
    ranks = pd.DataFrame([ranking.mean_ranks for ranking in rankings])
    return list(ranks.mean().sort_values(kind="stable").index)


def sets_table(study: Results) -> TextTable:
    rows = []
    for results in study.sets.values():
        data = results.run.data
        counts = (data.training_rows, data.test_rows, data.features, len(data.classes), data.realizations)
        rows.append([results.run.name, *(f"{count:,}" if count else "" for count in counts), data.protocol])
    header = ["set", "training rows", "test rows", "features", "classes", "realisations", "protocol"]
    return TextTable("Rows, features, classes and protocol", header, rows, name="sets").without_empty_columns()


def _p_text(p_value: float) -> str:
    return "< 0.0001" if p_value < 0.0001 else f"{p_value:.4f}"
