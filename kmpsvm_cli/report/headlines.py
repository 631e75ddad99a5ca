"""The table that a report opens with: for each data set, what was claimed, what we found, and the verdict."""

from collections import Counter, defaultdict
from collections.abc import Sequence

import pandas as pd

from ..evaluation.claims import FAILS, HOLDS, IN_PART, THIS_TABLE
from . import claim_wording as words
from .claim_tables import ON_NEW_DATA
from .document import TextTable
from .judged import JudgedClaim
from .wording import capitalised, listed

MOST_ROWS = 8  # Among more claims than this, and with no headline, only those on accuracy and ranking are shown.


def headline_table(experiments: Sequence[Sequence[JudgedClaim]], from_a_paper: bool) -> TextTable:
    """Make a row for each headline of each experiment, whose claims are given in turn."""
    rows, are_many = [], sum(map(len, experiments)) > MOST_ROWS
    for claims in experiments:
        counted = [claim for claim in claims if words.is_counted(claim)]
        headlines = _headlines(counted, are_many)
        shown = {claim.number for _, group in headlines for claim in group}
        others = words.tally(claim.verdict for claim in counted if claim.number not in shown)
        for headline, group in headlines:
            verdict = _joint_verdict([claim.verdict for claim in group])
            has_second_verdict = group[0].about == THIS_TABLE
            on_new_data = _joint_verdict([claim.verdict_on_new_data for claim in group]) if has_second_verdict else ""
            rows.append([group[0].where, headline, _what_we_found(group), verdict, on_new_data, others])
            others = ""
    says = "the paper says" if from_a_paper else "claim"
    table = TextTable("", ["data set", says, "we found", "verdict", ON_NEW_DATA, "its other claims"], rows)
    return (table if len(experiments) > 1 else table.without("data set")).without_empty_columns()


def _headlines(claims: Sequence[JudgedClaim], are_many: bool) -> list[tuple[str, list[JudgedClaim]]]:
    """Group the claims by their headline. Where none has one, each claim stands alone."""
    groups = defaultdict(list)
    for claim in claims:
        if claim.headline:
            groups[claim.headline].append(claim)
    if groups:
        return list(groups.items())
    if are_many:
        claims = [claim for claim in claims if claim.topic in ("accuracy", "ranking")] or claims
    return [(claim.claim, [claim]) for claim in claims]


def _joint_verdict(verdicts: Sequence[str]) -> str:
    """Return the verdict on a headline that has several claims as its parts.

    It holds in part if some parts hold, and others do not or are open.
    """
    if len(set(verdicts)) == 1:
        return words.verdict_cell(verdicts[0])
    joint = IN_PART if HOLDS in verdicts or IN_PART in verdicts else FAILS
    return words.verdict_cell(joint, f"{joint} (of its {len(verdicts)} parts, {words.tally(verdicts)})")


def _what_we_found(group: Sequence[JudgedClaim]) -> str:
    if not group[0].about:  # Earlier releases measured other things, which the tables of claims describe.
        return ""
    if len(group) > 1 and all(pd.notna(claim.paper_crossover) for claim in group):
        return _crossovers(group)
    sentences = []
    for claim in group:
        judgements = list(claim.interpretations.values())
        if len({found.verdict for found in judgements}) == 1:
            judgements = [claim]
        sentences += [f"{capitalised(words.what_we_found(claim, found))}." for found in judgements]
    return " ".join(sentences)


def _crossovers(group: Sequence[JudgedClaim]) -> str:
    """Give ours for each of the paper's, all under the one interpretation that most of the verdicts come from."""
    ((name, _),) = Counter(claim.reading for claim in group).most_common(1)
    ours: dict[str, str] = {}
    for claim in group:
        ours.setdefault(f"{claim.paper_crossover:.0f}", words.crossover(claim.interpretations.get(name, claim)))
    under = f", with {words.title(group[0], name)}" if name else ""
    return f"For its crossovers at {listed(ours)} vectors, ours are {listed(ours.values())}{under}."
