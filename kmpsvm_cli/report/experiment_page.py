"""The page of one experiment or study: its conclusion and main figures first, and then all the rest."""

from collections.abc import Sequence

from ..core.notice import Notice, as_key
from ..storage.results import Results
from .claim_tables import claim_tables
from .conclusion import conclusion, rules, two_interpretations
from .document import Block, Bullets, Heading, Link, Page, Paragraph, Picture
from .figures.catalogue import main_pictures
from .method_tables import ablation_table, best_table, by_size_table, parameters_table, selected_table
from .study_conclusion import study_conclusion
from .study_tables import how_ranked, sets_table, study_tables
from .tuning_tables import checks_table, sampling_table
from .wording import capitalised, caveats, counted, first_metric, sets_of


def experiment_page(results: Results, pictures: Sequence[Picture], edits: Sequence[str] = ()) -> Page:
    """Lay out the page. `edits` are the warnings about its stored tables."""
    run, main = results.run, main_pictures(results, pictures)
    further = [picture for picture in pictures if picture not in main]
    notes = [notice for notice in run.notes if not notice.warning]
    claims = [table for table in claim_tables(results) if table.rows]
    interpretations = [*run.config.readings, " ".join(two_interpretations([results]))]
    blocks: list[Block] = [Paragraph(run.description, _setup(results), *caveats(results))]
    blocks += map(Paragraph, warnings_of(results, edits))
    blocks += section("Conclusion", [*study_conclusion(results), *conclusion([results])])
    if results.sets:
        scores: list[Block] = [Paragraph(how_ranked(results)), *main, *study_tables(results)]
        tuning: list[Block] = []
    else:
        scores = [*main, selected_table(results), by_size_table(results), best_table(results)]
        tuning = [parameters_table(results)]
    blocks += section(_results_heading(results), [*scores, ablation_table(results)])
    blocks += section("Claims", claims)
    blocks += section(
        "How we read the paper" if run.config.source else "Interpretations", list(map(Paragraph, interpretations))
    )
    blocks += section("Further figures", further)
    blocks += section("Tuning and test rows", [*tuning, sampling_table(results), checks_table(results)])
    if results.sets:
        links = [Paragraph(Link(of_set.run.name, of_set.folder)) for of_set in results.sets.values()]
        blocks += section("The data sets", [sets_table(results), Paragraph("Each has a page:"), Bullets(links)])
    blocks += section("Notes", [Bullets([Paragraph(_sentence(notice)) for notice in notes])])
    blocks += section("How to read this page", list(map(Paragraph, rules(results))))
    return Page(run.name, [*blocks, Paragraph(_provenance(results))])


def section(heading: str, blocks: Sequence[Block], level: int = 2) -> list[Block]:
    """Return the blocks under their heading, or nothing if they are all empty."""
    filled = Page(heading, blocks).blocks
    return [Heading(heading, level), *filled] if filled else []


def warnings_of(results: Results, edits: Sequence[str]) -> list[str]:
    """Return what the reader must know before any figure, without opening each set's page."""
    notices = [notice for notice in results.run.notes if notice.warning]
    for of_set in results.sets.values():
        new = [notice for notice in of_set.run.notes if notice.warning and notice not in results.run.notes]
        notices += [notice.about(of_set.run.name) for notice in new]
    notices += [Notice.plain(text, warning=True) for text in edits]
    return [f"Warning: {_sentence(notice)}" for notice in notices]


def _sentence(notice: Notice) -> str:
    return f"{notice.sentence(as_key).removesuffix('.')}."


def _results_heading(results: Results) -> str:
    config = results.run.config
    if not config.figures:
        return "Results"
    noun = "Figures" if len(config.figures) > 1 else "Figure"
    numbers = f"{noun} {', '.join(map(str, config.figures))}"
    return capitalised(f"{config.source}: {numbers}") if config.source else numbers


def _setup(results: Results) -> str:
    run, data = results.run, results.run.data
    if results.sets:
        return f"It compares {counted(len(run.config.methods), 'method')} on {counted(len(results.sets), 'data set')}."
    target = "a numeric target" if run.task == "regress" else f"{len(data.classes)} classes"
    text = (
        f"{counted(data.realizations, 'realisation')} of {data.training_rows:,} training and {data.test_rows:,} test "
        f"rows, with {counted(data.features, 'feature')} and {target}."
    )
    if data.protocol:
        text += f" The protocol is {data.protocol}."
    if not first_metric(results).higher_is_better:
        text += f" A lower {first_metric(results).title} is better."
    return text


def _provenance(results: Results) -> str:
    runs = [of_set.run for of_set in sets_of(results)]
    tasks, seconds, first = sum(run.tasks for run in runs), sum(run.task_seconds for run in runs), runs[0]
    versions = ", ".join(f"{name} {version}" for name, version in first.versions.items())
    commit = f" Commit {first.git_commit[:10]}." if first.git_commit else ""
    return f"{tasks:,} tasks took {seconds:,.0f} s of CPU time on {first.hardware}. {versions}.{commit}"
