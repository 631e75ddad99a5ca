"""The page of a folder of experiments: the findings, each paper's figures in its order, and then our own studies."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from ..storage.results import Results
from .claim_tables import brief_table
from .conclusion import conclusion, rules_of_claims, two_interpretations
from .document import Block, Heading, Link, Page, Paragraph, Picture
from .experiment_page import section, warnings_of
from .figures.catalogue import main_pictures
from .judged import judged_claims
from .method_tables import scores_in_brief
from .study_conclusion import study_conclusion
from .wording import capitalised, overrides

Pictures = Mapping[Path, Sequence[Picture]]  # for each folder
_BOOKKEEPING = (
    "Each experiment's details say what was sampled in tuning, which tuned values lie on a grid's edge, and how many "
    "test rows have a copy in training."
)


@dataclass(frozen=True)
class _Part:
    """The blocks under one heading of the front page."""

    figure_number: float  # in the paper, or infinity for a part that redraws no figure
    blocks: list[Block]


def front_page(found: Sequence[Results], pictures: Pictures, edits: Mapping[Path, Sequence[str]]) -> Page:
    """Lay out the front page. `edits` holds the warnings about each folder's stored tables."""
    found = sorted(found, key=_place)
    sources = list(dict.fromkeys(results.run.config.source for results in found))
    blocks = section("Findings", conclusion(found))
    for source in sources:
        of_source = [results for results in found if results.run.config.source == source]
        blocks.append(Heading(capitalised(source) or ("Our own studies" if any(sources) else "Experiments")))
        parts = [part for results in of_source for part in _parts(results, pictures, edits.get(results.folder, ()))]
        for part in sorted(parts, key=lambda part: part.figure_number):
            blocks += part.blocks
    claims = [claim for results in found for claim in judged_claims(results)]
    guide = [*rules_of_claims(claims), " ".join(two_interpretations(found)) if claims else "", _BOOKKEEPING]
    blocks += section("How to read this page", list(map(Paragraph, guide)))
    return Page("Reproduction report" if any(sources) else "Report", blocks)


def _place(results: Results) -> tuple[bool, float, str, bool, bool]:
    """Order papers first, by their figures, then experiments with claims, and studies last."""
    config = results.run.config
    return (
        not config.source,
        min(config.figures, default=float("inf")),
        config.source,
        not config.claims,
        bool(results.sets),
    )


def _parts(results: Results, pictures: Pictures, edits: Sequence[str]) -> list[_Part]:
    """Return a part for each of the paper's figures that it redraws, with that figure's number, or else one in all."""
    run, claims = results.run, judged_claims(results)
    main = [replace(picture, caption=picture.brief) for picture in main_pictures(results, pictures[results.folder])]
    description = "" if len(run.config.figures) == 1 else run.description  # One figure's heading says enough.
    opening: list[Block] = [Paragraph(description, *overrides(results), Link("Details", results.folder))]
    opening += map(Paragraph, warnings_of(results, edits))
    if not run.config.figures:
        shown: list[Block]
        if results.sets:
            shown = [*study_conclusion(results), *main[:1]]
        else:
            shown = [*main, Paragraph(scores_in_brief(results))]
        return [_Part(math.inf, [Heading(run.name, 3), *opening, *shown, brief_table(results, claims)])]
    # The last of the main pictures is the chief one, so it is the last that a config with fewer figures loses.
    drawn = dict(zip(run.config.figures, main[-len(run.config.figures) :], strict=False))
    parts: list[_Part] = []
    of_claims = {int(claim.figure) for claim in claims if not math.isnan(claim.figure)}
    for number in sorted({*run.config.figures, *of_claims}):
        picture = [drawn[number]] if number in drawn else []
        table = brief_table(results, [claim for claim in claims if claim.figure == number])
        parts.append(_Part(number, [Heading(f"Figure {number}: {run.name}", 3), *opening, *picture, table]))
        opening = []
    return parts
