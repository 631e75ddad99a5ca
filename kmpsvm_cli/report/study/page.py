"""What the report says of a study."""

from collections import Counter
from collections.abc import Sequence

from ...core.notice import Notice
from ...evaluation.metrics import METRICS
from ...storage.ranking import EITHER, Ranking, main_ranking
from ...storage.results import Results
from ..content import Section, as_note, provenance
from ..figures.drawing import Picture
from ..wording import counted
from .tables import by_size_table, first_set, pairwise_table, ranks_table, scores_table, sets_table


def describe_study(study: Results, pictures: list[Picture], sets: Sequence[Section]) -> Section:
    """`sets` are the sections of its sets' own reports."""
    record, stored = study.run, study.tables()
    paragraphs = [record.description]
    if record.overrides:
        paragraphs.append(f"Run with --set {' --set '.join(record.overrides)}.")
    tables = [sets_table(study)]
    if ranking := main_ranking(stored):
        paragraphs += [_method(study, ranking), ranking.conclusion]
        compared = [table(study, ranking) for table in (ranks_table, scores_table, pairwise_table)]
        tables = [*compared, by_size_table(study, ranking, stored), *tables]
    paragraphs += map(as_note, filter(None, [record.outdated, *record.notes, *_from_the_sets(study)]))
    runs = [results.run for results in study.sets.values()]
    seconds = sum(run.task_seconds for run in runs)
    totals = runs[0].model_copy(update={"tasks": sum(run.tasks for run in runs), "task_seconds": seconds})
    return Section(
        record.name,
        [text for text in paragraphs if text],
        sum((section.verdicts for section in sets), Counter[str]()),
        [table for table in tables if table.rows],
        pictures,
        provenance(totals),
        seconds,
        old_rule=record.outdated is not None,
        is_study=True,
    )


def _method(study: Results, ranking: Ranking) -> str:
    metric, methods = METRICS[study.run.metrics[0]], first_set(study).run.methods
    best = "highest" if metric.higher_is_better else "lowest"
    text = (
        f"This study compares {counted(len(methods), 'method')} on {counted(len(study.sets), 'data set')}. On each set "
        f"the method with the {best} mean test {metric.title} has rank 1, and methods that tie share their ranks."
    )
    if any(method.sizes for method in methods.values()):
        how = (
            "chosen on the training rows alone" if ranking.is_of_chosen_sizes else "the largest that most of them sweep"
        )
        text += f" Where a method has a size, it is {how}."
    if ranking.setting == EITHER:
        text += " Each method is tuned if the config tunes it, and otherwise has its fixed parameters."
    return text


def _from_the_sets(study: Results) -> list[Notice]:
    """What the reader of the ranks must know, without opening every set's report."""
    runs = [results.run for results in study.sets.values()]
    notes = [notice.about(run.name) for run in runs for notice in run.notes if notice.warning]
    if at_edge := sum(bool(run.notices("grid-edge")) for run in runs):
        text = f"a tuned value lies on its grid's edge in {counted(at_edge, 'set')}; their own reports say which"
        notes.append(Notice.plain(text))
    return notes
