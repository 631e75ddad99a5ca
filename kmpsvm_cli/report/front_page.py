"""The page of a folder of experiments: the conclusion, each paper's figures in its order, and then our own studies."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import pandas as pd

from ..storage.results import Results
from .claim_tables import brief_table, claims_of
from .conclusion import conclusion, two_readings
from .document import Block, Heading, Link, Page, Paragraph, Picture
from .experiment_page import older_rules, section, warnings_of
from .figures.catalogue import main_pictures
from .method_tables import scores_in_brief
from .study_tables import ranks_in_brief
from .tuning_tables import checks_table, sampling_table
from .wording import capitalised, overrides

Pictures = Mapping[Path, Sequence[Picture]]  # for each folder


def front_page(found: Sequence[Results], pictures: Pictures, edits: Mapping[Path, Sequence[str]]) -> Page:
    found = sorted(found, key=_place)
    sources = list(dict.fromkeys(results.run.config.source for results in found))
    outdated = [results.run.name for results in found if results.run.outdated]
    blocks = older_rules(found)
    if 0 < len(outdated) < len(found):
        blocks.append(Paragraph(f"That concerns only {', '.join(outdated)}."))
    blocks += section("Conclusion", conclusion(found))
    blocks += section("How to read the claims", [Paragraph(*_guide(found), *two_readings(found))], level=3)
    for source in sources:
        own = [results for results in found if results.run.config.source == source]
        blocks.append(Heading(capitalised(source) or ("Our own studies" if any(sources) else "Experiments")))
        parts = [part for results in own for part in _parts(results, pictures, edits.get(results.folder, ()))]
        blocks += [block for _, part in sorted(parts, key=lambda part: part[0]) for block in part]
    blocks += section("Tuning and test rows", [sampling_table(found), checks_table(found)])
    return Page("Reproduction report" if any(sources) else "Report", blocks)


def _place(results: Results) -> tuple[bool, float, str, bool, bool]:
    config = results.run.config
    return (
        not config.source,
        min(config.figures, default=float("inf")),
        config.source,
        not config.claims,
        bool(results.sets),
    )


def _parts(results: Results, pictures: Pictures, edits: Sequence[str]) -> list[tuple[float, list[Block]]]:
    """One for each of the paper's figures that it redraws, under that figure's number, or else one in all."""
    run, claims = results.run, claims_of(results)
    main = [replace(each, caption=each.brief) for each in main_pictures(results, pictures[results.folder])]
    description = "" if len(run.config.figures) == 1 else run.description  # One figure's heading says enough.
    opening: list[Block] = [Paragraph(description, *overrides(results), Link("Details", results.folder))]
    opening += map(Paragraph, warnings_of(results, edits))
    if not run.config.figures:
        scores = Paragraph(ranks_in_brief(results) if results.sets else scores_in_brief(results))
        return [(float("inf"), [Heading(run.name, 3), *opening, *main, scores, brief_table(results, claims)])]
    # The last of the main pictures is the chief one, so it is the last that a config with fewer figures loses.
    drawn = dict(zip(run.config.figures, main[-len(run.config.figures) :], strict=False))
    parts: list[tuple[float, list[Block]]] = []
    for number in sorted({*run.config.figures, *claims["figure"].dropna().astype(int)}):
        picture = [drawn[number]] if number in drawn else []
        table = brief_table(results, claims[claims["figure"] == number])
        parts.append((number, [Heading(f"Figure {number}: {run.name}", 3), *opening, *picture, table]))
        opening = []
    return parts


def _guide(found: Sequence[Results]) -> list[str]:
    claims = [table for table in map(claims_of, found) if len(table)]
    if not claims:
        return []
    every = pd.concat(claims)
    sentences = [
        "Ours is a mean over splits, with its interval in brackets. A claim holds if the interval lies in "
        "the range that the claim allows, and does not hold if it lies outside."
    ]
    if every["kind"].isin(["leads", "similar"]).any():
        sentences.append("For a comparison it is one method's lead over another, the least favourable of all.")
    if (every["kind"] == "optimum").any():
        sentences.append("A shortfall is how far the stated parameters score below our grid's best.")
    if every["chosen_on_test"].any():
        sentences.append("† marks a size chosen on test rows, which flatters.")
    return sentences
