"""The findings on each paper's claims, with which a report opens, and the rules for reading its verdicts."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from ..evaluation.claims import KINDS, NEW_DATA, NOT_COUNTED, SEE_BENCHMARK, THIS_TABLE
from ..storage.results import Results
from . import claim_wording as words
from .document import Block, Bold, Bullets, Paragraph
from .findings import findings
from .headlines import headline_table
from .judged import JudgedClaim, judged_claims
from .wording import capitalised, counted, has_older_errors, listed, reading_options, titles

_TOPICS = dict.fromkeys(["accuracy", "ranking"], "accuracy and ranking") | {"size": "sizes", "parameters": "parameters"}
_QUESTIONS = {
    THIS_TABLE: "A verdict says whether the same protocol on the same data set gives the same finding. The one on new "
    "data is an inference to other rows from the same source. A claim that is open, or inconclusive, cannot be told.",
    NEW_DATA: "A verdict says whether the claim would hold on new data.",
    "": "An earlier release gave these verdicts, by its rules. Run the experiment again for today's.",
}
_OVERCONFIDENT = (
    "That rule is overconfident: it often calls a difference real between methods that are equal. These verdicts are "
    "counted apart."
)
_WRITTEN_AFTERWARDS = (
    "The rules and their margins were written after an earlier run of the KMP paper's experiments had been seen, and "
    "were fixed before they were applied."
)


@dataclass(frozen=True)
class _Group:
    """What experiments must have in common for their verdicts to be counted together."""

    source: str
    about: str
    is_overconfident: bool


def conclusion(found: Sequence[Results]) -> list[Block]:
    """Give the table and the findings for each source in turn. Verdicts on different questions are never added up."""
    groups = defaultdict(list)
    for results in found:
        if claims := judged_claims(results):
            group = _Group(results.run.config.source, claims[0].about, has_older_errors(results))
            groups[group].append((results, claims))
    blocks: list[Block] = []
    for group, members in groups.items():
        blocks += _opening(group, has_other_groups=len(groups) > 1)
        of_experiments = [claims for results, claims in members if not results.sets]
        blocks.append(headline_table(of_experiments, from_a_paper=bool(group.source)))
        if group.source:
            blocks.append(Bullets(findings([claim for claims in of_experiments for claim in claims])))
            blocks.append(Paragraph(*two_interpretations([results for results, _ in members])))
        counts = _counts([claim for _, claims in members for claim in claims])
        blocks.append(Paragraph(*counts, _WRITTEN_AFTERWARDS if group.source and group.about == THIS_TABLE else ""))
    return blocks


def _opening(group: _Group, has_other_groups: bool) -> list[Block]:
    """Say whose claims follow, and which question their verdicts answer."""
    subject = group.source or ("The other claims" if has_other_groups and group.about else "")
    return [
        Paragraph(Bold(f"{capitalised(subject)}." if subject else ""), _QUESTIONS.get(group.about, "")),
        Paragraph(_OVERCONFIDENT if group.is_overconfident else ""),
    ]


def _counts(claims: Sequence[JudgedClaim]) -> list[str]:
    sentences = []
    for topic in dict.fromkeys(_TOPICS.values()):
        if on_topic := [claim for claim in claims if words.is_counted(claim) and _TOPICS.get(claim.topic) == topic]:
            sentences.append(
                f"Of {counted(len(on_topic), 'claim')} on {topic}, {words.tally(claim.verdict for claim in on_topic)}."
            )
    if circular := sum(claim.verdict == NOT_COUNTED for claim in claims):
        sentences.append(f"We do not count {counted(circular, 'claim')} that we chose a setting to match.")
    if on_cost := sum(claim.verdict == SEE_BENCHMARK for claim in claims):
        sentences.append(f"The benchmarks measure {counted(on_cost, 'claim')} on cost.")
    return sentences


def two_interpretations(found: Sequence[Results]) -> list[str]:
    """Say which entries are interpretations of one method, and how their verdicts are joined."""
    sentences = []
    for results in found:
        names, described = titles(results), reading_options(results)
        for label, entry in results.run.config.methods.items():
            if label in described and (first := entry.get("reading_of")):
                sentences.append(f"One method has two interpretations: {names[first]} and {names[label]}.")
    joined = "A claim gets the more favourable verdict, so it is refuted only if it fails under both."
    return [*dict.fromkeys(sentences), joined] if sentences else []


def rules_of_claims(claims: Sequence[JudgedClaim]) -> list[str]:
    """Return a paragraph on verdicts, and one on the kinds of claim that today's rules judged among these."""
    if not claims:
        return []
    general = [
        "A claim is true if some quantity lies in a certain range. We put an interval round our figure for it, of two "
        "standard errors each way, or more where data are few or a best was chosen. The claim holds if the whole "
        "interval lies inside the range, and does not hold if it lies wholly outside. Otherwise it is inconclusive, "
        "or open."
    ]
    if any(claim.needs for claim in claims):
        general.append("What would decide it is an estimate, which supposes that our figure stays where it is.")
    if any(claim.chosen_on_test for claim in claims):
        general.append("† marks a size chosen on test rows, which flatters.")
    longer = {
        f"{claim.realizations:.0f} on {claim.where}": None
        for claim in claims
        if claim.realizations > claim.results.run.data.realizations
    }
    if longer:
        general.append(f"Claims on fixed values have more realisations than the figures: {listed(longer)}.")
    kinds = {claim.kind for claim in claims if claim.about}
    particular = dict.fromkeys(kind.rule for name, kind in KINDS.items() if name in kinds and kind.rule)
    return [" ".join(general), " ".join(particular)]


def rules(results: Results) -> list[str]:
    """Return the paragraphs that explain one experiment's page, of those that bear on it."""
    if has_older_errors(results):
        return []
    errors = (
        "A realisation is one split of the data into training and test rows, and each figure is a mean over them. ± is "
        "one standard error. It allows for the luck of the splits, which shrinks as more are run, and for the luck of "
        "the rows that happen to be in the data set, which does not."
    )
    claims = judged_claims(results)
    if any(claim.about == THIS_TABLE for claim in claims):
        errors += " In the table of verdicts, which are about this table, it allows for the splits alone."
    if claims and any(entry.get("fixed") for entry in results.run.config.methods.values()):
        errors += " A method is judged at its fixed values, unless the claim says otherwise."
    return [errors, *rules_of_claims(claims)]
