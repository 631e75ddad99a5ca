"""What the verdicts add up to, and the rules by which to read them."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import pandas as pd

from ..storage.results import Results
from .claim_tables import FAILS, HOLDS, INCONCLUSIVE, NOT_COUNTED, claims_of
from .document import Block, Bold, Bullets, Paragraph
from .wording import capitalised, counted, reading_options, titles

MOST_QUOTED = 8  # Among more claims than this, only those of accuracy and ranking are quoted, and the rest counted.
_HEADLINES = ["accuracy", "ranking"]
_TOPICS = dict.fromkeys(_HEADLINES, "accuracy and ranking") | {"size": "sizes", "parameters": "a parameter's effect"}
_KINDS = {
    "peak": "The size at which a method peaks",
    "size": "The size at which a method stops",
    "sparser": "Being sparser than a rival",
    "selects": "How many are kept",
    "adjusts": "A parameter's hold on the size",
    "optimum": "The best parameters",
}
_REASONS = {
    "too-wide": "the interval is too wide",
    "no-error": "no error can be estimated",
    "one-training-set": "there is only one training set",
}
_OLD_RULE = (
    "These verdicts are by an earlier release's rule, which is overconfident: it often calls a difference real between "
    "methods that are equal. They are counted apart. Run the experiment again for verdicts that can be trusted."
)


def conclusion(found: Sequence[Results]) -> list[Block]:
    """Of each source's claims in turn. Verdicts by an older rule are never added to the others."""
    groups = defaultdict(list)
    for results in found:
        if len(claims := claims_of(results)):
            groups[results.run.config.source, results.run.outdated is not None].append(claims)
    blocks: list[Block] = []
    for (source, is_old), tables in groups.items():
        claims = pd.concat(tables, ignore_index=True)
        subject = source or ("The other claims" if len(groups) > 1 and not is_old else "")
        blocks.append(Paragraph(Bold(f"{capitalised(subject)}." * bool(subject)), _tally(claims), _OLD_RULE * is_old))
        blocks += _findings(claims, reproduced=bool(source))
    return blocks


def _tally(claims: pd.DataFrame) -> str:
    judged = claims[claims["verdict"].isin([HOLDS, FAILS, INCONCLUSIVE])]
    about = judged["topic"].map(_TOPICS).mask(judged["kind"] == "optimum", "the best parameters")
    sentences = []
    for topic in about[judged["topic"].map(list(_TOPICS).index).sort_values(kind="stable").index].unique():
        own = judged[about == topic]
        holds, fails, undecided = (int((own["verdict"] == each).sum()) for each in (HOLDS, FAILS, INCONCLUSIVE))
        parts = {
            f"{holds} {'holds' if holds == 1 else 'hold'}": holds,
            f"{fails} {'does' if fails == 1 else 'do'} not hold": fails,
            f"{undecided} cannot be told": undecided,
        }
        sentences.append(f"Of {counted(len(own), 'claim')} on {topic}, {', '.join(filter(parts.get, parts))}.")
    if circular := int((claims["verdict"] == NOT_COUNTED).sum()):
        sentences.append(f"We do not count {counted(circular, 'claim')} that we chose a setting to match.")
    if of_cost := int((claims["kind"] == "benchmark").sum()):
        sentences.append(f"The benchmarks measure {counted(of_cost, 'claim')} on cost.")
    return " ".join(sentences)


def _findings(claims: pd.DataFrame, reproduced: bool) -> Iterator[Block]:
    openings = {HOLDS: "What holds", FAILS: "What does not hold", INCONCLUSIVE: "What cannot be told"}
    if reproduced:
        openings |= {HOLDS: "What reproduces", FAILS: "What does not reproduce"}
    is_quoted = claims["topic"].isin(_HEADLINES) | (claims["claim"].nunique() <= MOST_QUOTED)
    claims = claims.assign(finding=claims["claim"].where(is_quoted, claims["kind"].map(_KINDS)), quoted=is_quoted)
    totals = claims.loc[claims["verdict"] != NOT_COUNTED, "finding"].value_counts()
    several_places = claims["where"].nunique() > 1
    under_one = is_quoted & (claims["reading"] != "") & (claims["holds_under"] == claims["reading"])
    claims.loc[under_one, "finding"] += ", only " + claims["under_reading"]
    for verdict, opening in openings.items():
        own = claims[claims["verdict"] == verdict].sort_values("quoted", ascending=False, kind="stable")
        items = []
        for finding, same in own.groupby("finding", sort=False):
            places = f" ({', '.join(same['where'].unique())})" if several_places else ""
            share = "" if same["quoted"].all() else f": {len(same)} of {totals[finding]}"
            items.append(Paragraph(f"{finding}{share}{places}"))
        if items:
            reasons = " or ".join(_REASONS[reason] for reason in own["reason"].unique() if reason in _REASONS)
            yield Paragraph(Bold(f"{opening},"), f"as {reasons}:") if reasons else Paragraph(Bold(f"{opening}:"))
            yield Bullets(items)


def two_readings(found: Sequence[Results]) -> list[str]:
    """What sets apart the entries that are readings of one method."""
    sentences = []
    for results in found:
        names, described = titles(results), reading_options(results)
        for label, entry in results.run.config.methods.items():
            if label in described and (first := entry.get("reading_of")):
                one, other = (" with ".join(filter(None, [names[own], described[own]])) for own in (first, label))
                sentences.append(f"One method has two readings: {one}, and {other}.")
    return [*dict.fromkeys(sentences), "A claim is refuted only if it fails under both."] if sentences else []


def rules(results: Results) -> list[str]:
    """Only those that bear on these results."""
    if results.run.outdated:
        return []
    paragraphs = [
        "A realisation is one split of the data into training and test rows, and each figure is a mean over them. ± is "
        "one standard error. It allows for the luck of the splits, which shrinks as more are run, and for the luck of "
        "the rows that happen to be in the data set, which does not."
    ]
    claims = claims_of(results)
    kinds, sentences = set(claims["kind"]), []
    if kinds:
        paragraphs.append(
            "A claim is true if some quantity lies in a certain range. We put an interval round that quantity, of two "
            "standard errors each way, or more where data are few or a best size was chosen on test rows. The claim "
            "holds if the whole interval lies inside the range, and does not hold if it lies wholly outside. "
            "Otherwise, or if no error can be estimated, it is inconclusive."
        )
    if kinds and any(entry.get("fixed") for entry in results.run.config.methods.values()):
        sentences.append("A method is judged at its fixed values, unless the claim says otherwise.")
    if kinds & {"leads", "similar"}:
        sentences.append(
            "Methods are compared on the same test rows, so a lead can be sure although their bands overlap. A claim "
            "of several comparisons holds only if all do, and the one that speaks most against it is shown."
        )
    if kinds & {"accuracy", "size"}:
        sentences.append(
            "A stated figure comes from the same rows as ours, so only the luck of the splits counts. By default ours "
            "must be within 0.005 of an accuracy, 0.5% of an error, or 10% of a size."
        )
    if "peak" in kinds:
        sentences.append(
            "A peak is where it is said to be if the best model near that size beats the best elsewhere; its interval "
            "shows how far luck moves our peak."
        )
    if "optimum" in kinds:
        sentences.append("Parameters are the best only if every cell of our grid is shown to gain little on them.")
    return [*paragraphs, " ".join(sentences)]
