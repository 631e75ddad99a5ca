"""What a study concludes: who is ahead at each size, what the tests show, and what the leaders cost to fit."""

from collections.abc import Sequence
from itertools import groupby

import pandas as pd

from ..storage.ranking import LEVEL, Ranking, leaders_table
from ..storage.results import Results
from .document import Block, Bullets, Paragraph, TextTable
from .study_tables import median_seconds, methods_in_order, ranking_of, rankings_of, seconds_text
from .wording import capitalised, listed, titles


def study_conclusion(study: Results) -> list[Block]:
    """Return the blocks of a study's conclusion, or none for an experiment or a study that ranks nothing."""
    main, rankings = ranking_of(study), rankings_of(study)
    if not main:
        return []
    sized = [label for label, method in study.run.methods.items() if method.sizes]
    header, rows = leaders_table(rankings, titles(study), sized)
    notes = [f"Both tests of pairs are at the {LEVEL:.0%} level, and each size is tested separately."]
    table = TextTable("Who is ahead at each size", header, rows, notes, "leaders").without_empty_columns()
    seconds = median_seconds(study, main)
    stretches = [list(stretch) for _, stretch in groupby(rankings, key=_who_leads)]
    advice = [
        Paragraph(_advice(study, stretch, seconds), _best_with_a_size(study, stretch, sized)) for stretch in stretches
    ]
    on_times = "Times are CPU seconds for one fit of all the swept sizes, as medians over the sets."
    return [
        table,
        Bullets(advice),
        Paragraph(on_times if seconds["fit"].notna().any() else ""),
        Paragraph(f"{capitalised(main.title(study.run.metrics[0]))}:", main.conclusion),
    ]


def _who_leads(ranking: Ranking) -> tuple[list[str], bool]:
    return ranking.leaders, ranking.is_of_chosen_sizes


def _advice(study: Results, stretch: Sequence[Ranking], seconds: pd.DataFrame) -> str:
    """Say which method to use over sizes that have one leader, what it costs, and how sure its lead is."""
    leaders = stretch[0].leaders

    def with_cost(method: str) -> str:
        fit, tuning = seconds.loc[method]
        if pd.isna(fit):
            return titles(study)[method]
        in_all = "" if pd.isna(tuning) else f", or {seconds_text(fit + tuning)} s with tuning"
        return f"{titles(study)[method]} ({seconds_text(fit)} s{in_all})"

    verb = "has" if len(leaders) == 1 else "share"
    sentence = f"{_where(study, stretch)}{listed(map(with_cost, leaders))} {verb} the best mean rank"
    others = [method for method in methods_in_order(stretch) if method not in leaders]
    worse = [method for method in others if any(_is_shown_worse(ranking, method) for ranking in stretch)]
    if not worse:
        return f"{sentence}, but no test shows any method to be worse."
    somewhere = " at one or more of these sizes" if len(stretch) > 1 else ""
    if worse == others:
        return f"{sentence}, and every other method is shown to be worse{somewhere}."
    runner_up = next(method for method in others if method not in worse)
    return (
        f"{sentence}, and a test puts it ahead of {len(worse)} of the {len(others)} others{somewhere}. The best of the "
        f"rest is {with_cost(runner_up)}, which may be as good."
    )


def _best_with_a_size(study: Results, stretch: Sequence[Ranking], sized: Sequence[str]) -> str:
    """Name the best method that has a size, if no leader has one.

    A method with no size enters at every size with its whole model, so it is no choice where size matters.
    """
    in_order = [method for method in methods_in_order(stretch) if method in sized]
    if not in_order or set(stretch[0].leaders) & set(sized):
        return ""
    return f"The leader's model is not held to a size. Of those that are, {titles(study)[in_order[0]]} ranks best."


def _is_shown_worse(ranking: Ranking, method: str) -> bool:
    leader = ranking.leaders[0]
    return method in ranking.beaten_by(leader) or method in ranking.beaten_under_nemenyi(leader)


def _where(study: Results, stretch: Sequence[Ranking]) -> str:
    first, last = stretch[0], stretch[-1]
    if first.is_of_chosen_sizes:
        return "At the sizes that the training rows chose, " if study.run.config.choose_size else ""
    return f"At size {first.size_name}, " if first is last else f"From size {first.size_name} to {last.size_name}, "
