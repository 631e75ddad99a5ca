"""What the report says, as plain text. The templates add the markup."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from ..core.notice import Notice, as_key
from ..storage.results import Results
from ..storage.run_record import RunRecord
from . import rules
from .claim_tables import NOT_COUNTED, claim_tables
from .figures.drawing import Picture
from .method_tables import best_table, by_size_table, parameters_table, selected_table
from .text_table import TextTable
from .wording import caveats, counted, first_metric

VERDICTS = ["holds", "does not hold", "inconclusive", "see benchmark", NOT_COUNTED]


@dataclass(frozen=True)
class Section:
    name: str
    paragraphs: list[str]
    verdicts: Counter[str]
    tables: list[TextTable]
    pictures: list[Picture]
    provenance: str
    seconds: float
    old_rule: bool = False
    is_study: bool = False


def describe(results: Results, pictures: list[Picture], warnings: Sequence[str] = ()) -> Section:
    run, edits = results.run, [Notice.plain(text, warning=True) for text in warnings]
    paragraphs = [run.description, " ".join(caveats(results)), _setup(results)]
    paragraphs += [f"How we read the paper: {text}" for text in run.config.readings]
    paragraphs += map(as_note, filter(None, [run.outdated, *edits, *run.notes]))
    tables = [selected_table(results), *claim_tables(results)]
    tables += [by_size_table(results), best_table(results), parameters_table(results)]
    return Section(
        run.name,
        [text for text in paragraphs if text],
        Counter(results.table("claims")["verdict"]),
        [table for table in tables if table.rows],
        pictures,
        provenance(run),
        run.task_seconds,
        run.outdated is not None,
    )


def _setup(results: Results) -> str:
    run, data = results.run, results.run.data
    target = "a numeric target" if run.task == "regress" else f"{len(data.classes)} classes"
    text = (
        f"{counted(data.realizations, 'realisation')} of {data.training_rows:,} training and {data.test_rows:,} test "
        f"rows, with {counted(data.features, 'feature')} and {target}."
    )
    if not first_metric(results).higher_is_better:
        text += f" A lower {first_metric(results).title} is better."
    return text


def as_note(notice: Notice) -> str:
    return f"{'Warning' if notice.warning else 'Note'}: {notice.sentence(as_key).removesuffix('.')}."


def provenance(run: RunRecord) -> str:
    versions = ", ".join(f"{name} {version}" for name, version in run.versions.items())
    commit = f" Commit {run.git_commit[:10]}." if run.git_commit else ""
    return f"{run.tasks:,} tasks took {run.task_seconds:,.0f} s of CPU time on {run.hardware}. {versions}.{commit}"


def overview(sections: list[Section]) -> TextTable:
    """Verdicts by the old rule are never added to the others."""
    any_circular = any(section.verdicts[NOT_COUNTED] for section in sections)
    shown = [verdict for verdict in VERDICTS if any_circular or verdict != NOT_COUNTED]

    def row(name: str, members: list[Section]) -> list[str]:
        counts = [sum(section.verdicts[verdict] for section in members) for verdict in shown]
        return [name, *map(str, counts), f"{sum(section.seconds for section in members) / 60:.1f}"]

    rows = []
    for old_rule, suffix in ((False, ""), (True, " (old rule)")):
        members = [section for section in sections if section.old_rule == old_rule]
        rows += [row(section.name + suffix, [section]) for section in members]
        if len(members) > 1:
            rows.append(row("all" + suffix, members))
    notes = [rules.CIRCULAR] if any_circular else []
    if any(section.old_rule for section in sections):
        notes.append(rules.OLD_RULE)
    return TextTable("Verdicts", ["experiment", *shown, "CPU minutes"], rows, notes)


def how_to_read(sections: list[Section]) -> list[str]:
    """Only what applies to some section."""
    current = [section for section in sections if not section.old_rule]
    if any(section.verdicts for section in current):
        return rules.ERRORS + rules.VERDICTS
    return rules.ERRORS if current else []
