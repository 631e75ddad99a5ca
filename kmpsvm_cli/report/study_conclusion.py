"""What a study concludes: who is ahead at each size, what the tests show, and what the leaders cost to fit."""

from collections.abc import Sequence
from itertools import groupby

import pandas as pd

from ..storage.ranking import LEVEL, Ranking, leaders_table
from ..storage.results import Results
from .document import Block, Bullets, Paragraph, TextTable
from .study_tables import median_seconds, ranking_of, rankings_of, seconds_text
from .wording import capitalised, listed, titles


def study_conclusion(study: Results) -> list[Block]:
    """Return nothing for an experiment, or for a study that ranks nothing."""
    main, rankings = ranking_of(study), rankings_of(study)
    if not main:
        return []
    header, rows = leaders_table(rankings, titles(study))
    notes = [f"Both tests of pairs are at the {LEVEL:.0%} level, and each size is tested separately."]
    table = TextTable("Who is ahead at each size", header, rows, notes, "leaders").without_empty_columns()
    seconds = median_seconds(study, main)
    stretches = [list(stretch) for _, stretch in groupby(rankings, key=_who_leads)]
    advice = [Paragraph(_advice(study, stretch, seconds)) for stretch in stretches]
    on_times = "Times are CPU seconds for one fit of all the swept sizes, without tuning, as medians over the sets."
    return [
        table,
        Bullets(advice),
        Paragraph(on_times if seconds["fit"].notna().any() else ""),
        Paragraph(f"{capitalised(main.title(study.run.metrics[0]))}:", main.conclusion),
    ]


def _who_leads(ranking: Ranking) -> tuple[list[str], bool]:
    return ranking.leaders, ranking.is_of_chosen_sizes


def _advice(study: Results, stretch: Sequence[Ranking], seconds: pd.DataFrame) -> str:
    """Say which method to use over sizes that have one leader, how sure that is, and which rival is quickest."""
    names, leaders = titles(study), stretch[0].leaders

    def with_time(method: str) -> str:
        time = seconds_text(seconds["fit"][method])
        return f"{names[method]} ({time} s)" if time else names[method]

    verb = "has" if len(leaders) == 1 else "share"
    sentence = f"{_where(study, stretch)}{listed(map(with_time, leaders))} {verb} the best mean rank"
    ever_behind: set[str] = set()
    for ranking in stretch:
        ever_behind.update(ranking.behind(leaders[0]), ranking.behind_by_nemenyi(leaders[0]))
    others = [method for method in stretch[0].mean_ranks if method not in leaders]
    contenders = [method for method in others if method not in ever_behind]
    if not ever_behind:
        return f"{sentence}, but no test shows any method to be worse."
    if not contenders:
        somewhere = " at one or more of these sizes" if len(stretch) > 1 else ""
        return f"{sentence}, and every other method is shown to be worse{somewhere}."
    if len(contenders) == 1:
        return f"{sentence}. Only {with_time(contenders[0])} is not shown to be worse."
    sentence += f". {len(contenders)} others are not shown to be worse"
    times = seconds["fit"][contenders].dropna()
    return f"{sentence}, of which the quickest is {with_time(str(times.idxmin()))}." if len(times) else f"{sentence}."


def _where(study: Results, stretch: Sequence[Ranking]) -> str:
    first, last = stretch[0], stretch[-1]
    if first.is_of_chosen_sizes:
        return "At the sizes that the training rows chose, " if study.run.config.choose_size else ""
    return f"At size {first.size_name}, " if first is last else f"From size {first.size_name} to {last.size_name}, "
