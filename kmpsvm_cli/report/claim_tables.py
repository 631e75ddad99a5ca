"""The tables of claims: their verdicts in brief and in full, the sizes at which they hold, and what else was tried."""

from collections import defaultdict
from collections.abc import Sequence

import pandas as pd

from ..evaluation.claims import FAILS, HOLDS, IN_PART, INCONCLUSIVE, NOT_COUNTED, SEE_BENCHMARK, THIS_TABLE
from ..storage.results import Results
from . import claim_wording as words
from .document import TextTable
from .judged import NOWHERE, JudgedClaim, judged_claims
from .wording import with_error

ON_NEW_DATA, TO_DECIDE = "on new data", "what would decide it"


def brief_table(results: Results, claims: Sequence[JudgedClaim]) -> TextTable:
    """Return the table that stands under a figure on the front page."""
    if results.sets:
        return _over_the_sets(claims)
    rows = [[claim.claim, words.stated_value(claim), _ours_in_brief(claim), *_verdict_cells(claim)] for claim in claims]
    header = ["claim", _stated_heading(results), "ours", "verdict", ON_NEW_DATA, TO_DECIDE]
    return TextTable("", header, rows).without_empty_columns()


def claim_tables(results: Results) -> list[TextTable]:
    """Return the tables for the page of an experiment or a study."""
    claims = judged_claims(results)
    if results.sets:
        return [_over_the_sets(claims, "Claims on each set", "claims"), _open_on_sets(claims)]
    counted = [claim for claim in claims if claim.verdict != NOT_COUNTED]
    circular = [claim for claim in claims if claim.verdict == NOT_COUNTED]
    return [
        _verdicts(results, claims),
        _by_size(claims),
        _tried(counted, "What else was tried"),
        _tried(circular, "How the circular claims depend on our choice").without("it would be"),
    ]


def _stated_heading(results: Results) -> str:
    return "paper" if results.run.config.source else "stated"


def _verdict_cells(claim: JudgedClaim) -> list[str]:
    has_second_verdict = claim.about == THIS_TABLE and words.is_counted(claim)
    on_new_data = words.verdict_cell(claim.verdict_on_new_data) if has_second_verdict else ""
    return [words.verdict_in_full(claim), on_new_data, words.what_would_decide(claim)]


def _ours_in_brief(claim: JudgedClaim) -> str:
    if pd.isna(claim.ours):
        return "never as accurate" if claim.kind == "sparser" else ""
    dagger = "†" if claim.chosen_on_test else ""
    text = f"{claim.quantity} {words.figure(claim, claim.ours)}{dagger}".strip()
    if interval := words.interval(claim, claim):
        text += f" ({interval})"
    if claim.kind in ("leads", "similar") and claim.against:
        text += f" of {words.title(claim, claim.method)} over {words.title(claim, claim.against)}"
        text += f" at {claim.n_sv:.0f}" if claim.n_sv == claim.n_sv_last else ""
    if claim.fails_at not in NOWHERE:
        text += f"; fails at {claim.fails_at}"
    if claim.verdict == FAILS and claim.holds_at not in NOWHERE:
        text += f"; holds at {claim.holds_at}"
    if pd.notna(claim.paper_crossover):
        text += f"; crossover {words.crossover(claim)} for the paper's {claim.paper_crossover:.0f}"
    if claim.our_best:
        preposition = "at " if claim.kind == "peak" else ""
        text += f"; our best is {preposition}{words.values_in_words(claim.our_best)}"
    return text


def _verdicts(results: Results, claims: Sequence[JudgedClaim]) -> TextTable:
    rows = []
    for claim in claims:
        ours = with_error(claim.ours, claim.standard_error, words.decimals(claim))
        if ours and claim.chosen_on_test:
            ours += " †"
        figures = [words.stated_value(claim), ours, words.interval(claim, claim)]
        count = with_error(claim.realizations, decimals=0)
        rows.append([str(claim.number), claim.claim, *figures, *_verdict_cells(claim), count, claim.detail])
    header = ["no.", "claim", _stated_heading(results), "ours", "interval", "verdict"]
    page_only = ON_NEW_DATA, TO_DECIDE, "realisations", "what ours measures"

    notes = []
    if any(claim.chosen_on_test for claim in claims):
        notes.append("† A best size chosen on the test rows, and so optimistic.")
    if any(claim.verdict == NOT_COUNTED for claim in claims):
        notes.append("A claim that is not counted is circular: we chose a setting so as to match it.")
    title = "Verdicts" if all(claim.about for claim in claims) else "Verdicts by older rules"
    table = TextTable(title, [*header, *page_only], rows, [*notes, *_remarks(claims)], "claims", page_only)
    return table.without_empty_columns()


def _remarks(claims: Sequence[JudgedClaim]) -> list[str]:
    """Return a note for each distinct remark, with the numbers of the claims that share it."""
    numbers = defaultdict(list)
    for claim in claims:
        if remark := words.remark_on(claim):
            numbers[remark].append(str(claim.number))
    return [f"On no. {', '.join(sharing)}. {remark}" for remark, sharing in numbers.items()]


def _over_the_sets(claims: Sequence[JudgedClaim], title: str = "", name: str = "") -> TextTable:
    verdicts = [HOLDS, IN_PART, FAILS, INCONCLUSIVE, SEE_BENCHMARK, NOT_COUNTED]
    sets: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for claim in claims:
        sets[claim.claim][claim.verdict].append(claim.where)
    rows = [[claim, *(", ".join(places[verdict]) for verdict in verdicts)] for claim, places in sets.items()]
    return TextTable(title, ["claim", *verdicts], rows, name=name).without_empty_columns()


def _open_on_sets(claims: Sequence[JudgedClaim]) -> TextTable:
    rows = [[claim.claim, claim.where, words.what_would_decide(claim)] for claim in claims if claim.needs]
    return TextTable("Claims that are still open", ["claim", "set", TO_DECIDE], rows)


def _by_size(claims: Sequence[JudgedClaim]) -> TextTable:
    rows = []
    for claim in claims:
        heading = [str(claim.number), claim.claim]
        for name, found in claim.interpretations.items():
            if found.agrees_at:
                crossover = words.crossover(found) if pd.notna(claim.paper_crossover) else ""
                sizes = [found.agrees_at, found.holds_at, found.fails_at]
                rows.append([*heading, words.title(claim, name), *sizes, crossover])
                heading = ["", ""]
    header = ["no.", "claim", "for", "the means agree at", "holds at", "fails at", "our crossover"]
    notes = ["The means may agree with a claim by luck. Where it holds or fails, it does so beyond error."]
    return TextTable("Claims over a range of sizes", header, rows, notes).without_empty_columns()


def _tried(claims: Sequence[JudgedClaim], title: str) -> TextTable:
    rows = []
    for claim in claims:
        heading = [str(claim.number), claim.claim]
        for other in claim.further:
            change = words.title(claim, other.change) if other.cause == "reading" else other.change
            change += ", as printed" if other.cause == "printed" else ""
            rows.append([*heading, change, words.figure(claim, other.ours), other.verdict])
            heading = ["", ""]
    return TextTable(title, ["no.", "claim", "with", "ours", "it would be"], rows)
