"""The few findings that a referee would quote, in whole sentences.

Each function looks for one pattern among a paper's claims, and yields nothing if it is not there. Every number, and
every word that says which way a result went, comes from the stored tables. No remark from a config is used.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence

import pandas as pd

from ..evaluation.claims import FAILS, HOLDS, IN_PART
from . import claim_wording as words
from .document import Bold, Paragraph
from .judged import JudgedClaim, Measured
from .outcomes import best_on_test
from .wording import counted, first_metric, listed, mean_column, without_interpretations

Claims = Sequence[JudgedClaim]
_NUMBERS: dict[float, str] = {2: "twice", 3: "three times", 4: "four times", 5: "five times"}


def findings(claims: Claims) -> list[Paragraph]:
    """Return what stands out among one paper's claims, of those that today's rules judged."""
    claims = [claim for claim in claims if claim.about and words.is_counted(claim)]
    finders: list[Callable[[Claims], Iterator[Paragraph]]] = [
        _how_sparse,
        _contradictions,
        _conjecture_on_sizes,
        _best_scores,
        _deciding_interpretations,
        _other_values_than_printed,
    ]
    return [finding for find in finders for finding in find(claims)]


def _by_experiment(claims: Iterable[JudgedClaim]) -> dict[str, list[JudgedClaim]]:
    groups = defaultdict(list)
    for claim in claims:
        groups[claim.where].append(claim)
    return groups


def _tally(judgements: Iterable[Measured]) -> str:
    return words.tally(found.verdict for found in judgements)


def _span(claim: JudgedClaim, values: Sequence[float]) -> str:
    least, most = words.figure(claim, min(values)), words.figure(claim, max(values))
    return least if least == most else f"{least} to {most}"


def _how_sparse(claims: Claims) -> Iterator[Paragraph]:
    """Say how many vectors the methods save on a rival, and whether more vectors harm them."""
    sparser = (claim for claim in claims if claim.kind == "sparser" and claim.results.run.methods[claim.method].sizes)
    for where, group in _by_experiment(sparser).items():
        savings = []
        for claim in group:
            is_open = claim.verdict not in (HOLDS, FAILS)
            savings.append(words.what_we_found(claim, claim) + (" (which may be luck)" if is_open else ""))
        sentences = [
            f"We count the vectors that a method needs to come close to its rival's best score, over "
            f"{counted(int(group[0].realizations), 'split')}: {listed(savings)}."
        ]
        falls = [claim for claim in claims if claim.where == where and claim.kind == "falls"]
        if falls and len({claim.stated.size for claim in falls}) == 1:
            sentences.append(_whether_score_falls(falls))
        yield Paragraph(Bold(f"Sparsity on {where}."), *sentences)


def _whether_score_falls(falls: Claims) -> str:
    """Say how our score moves beyond the size after which all these claims have it fall."""
    changes = [-claim.ours for claim in falls]
    movement = "changes by"
    if all(claim.verdict == FAILS for claim in falls):
        movement = "rises instead, by"
    elif all(claim.verdict == HOLDS for claim in falls):
        movement = "does fall, by"
        changes = [claim.ours for claim in falls]
    return (
        f"The paper has the score fall after {falls[0].stated.size} vectors. Averaged over the sizes up to "
        f"{falls[0].n_sv_last:.0f}, ours {movement} {_span(falls[0], changes)}."
    )


def _contradictions(claims: Claims) -> Iterator[Paragraph]:
    """Find a method that the paper has peak at one size, and reach its best score at another."""
    for peak in (claim for claim in claims if claim.kind == "peak"):
        of_method = [
            claim for claim in claims if (claim.where, claim.stated.method) == (peak.where, peak.stated.method)
        ]
        scores = [claim for claim in of_method if claim.kind == "accuracy"]
        best_scores = {claim.paper for claim in scores if not claim.stated.size}
        for claim in scores:
            if claim.paper in best_scores and claim.stated.size not in (None, peak.paper):
                method = without_interpretations(peak.results)[peak.stated.method[0]]
                yield Paragraph(
                    Bold(f"The paper contradicts itself on {peak.where}."),
                    f"It has {method} peak at {peak.paper:g} vectors, and also reach its best score of {claim.paper:g} "
                    f"with {claim.stated.size}. Our curve for {words.title(peak, peak.method)} peaks at "
                    f"{peak.our_best}.",
                )


def _conjecture_on_sizes(claims: Claims) -> Iterator[Paragraph]:
    """Report printed scores that fail at the paper's sizes, and were all tried at one multiple of those sizes."""
    failed = (claim for claim in claims if claim.kind == "accuracy" and claim.verdict == FAILS and claim.stated.size)
    for where, group in _by_experiment(claim for claim in failed if claim.judged_again("size")).items():
        again = [claim.judged_again("size")[-1] for claim in group]
        multiples = {other.n_sv / claim.n_sv for claim, other in zip(group, again, strict=True)}
        if len(multiples) > 1:
            continue
        (multiple,) = multiples
        times = _NUMBERS.get(multiple, f"{multiple:.3g} times")
        are_near = all(
            claim.true_low <= other.ours <= claim.true_high for claim, other in zip(group, again, strict=True)
        )
        opening = f"A conjecture: the sizes on {where} may be {times} those printed."
        if not are_near:
            opening = f"A conjecture that fails: {times} the printed sizes do not give the scores on {where}."
        ours = listed(words.figure(group[0], other.ours) for other in again)
        yield Paragraph(
            Bold(opening),
            f"With {listed(f'{other.n_sv:.0f}' for other in again)} vectors we get {ours}, where the paper prints "
            f"{listed(f'{claim.paper:g}' for claim in group)}.",
            _other_sizes_that_match(group[0], again[0].method),
            "The multiple was chosen after seeing the curves, so it changes no verdict.",
        )


def _other_sizes_that_match(claim: JudgedClaim, label: str) -> str:
    summary = claim.results.table("summary")
    curve = summary[summary["method"] == label]
    curve = curve[curve["setting"] == (claim.stated.setting or curve["setting"].iloc[0])]
    matching = curve.loc[curve[mean_column(claim.results)].between(claim.true_low, claim.true_high), "n_sv"]
    if len(matching) < 2:
        return ""
    return (
        f"That is weak evidence, as {len(matching)} sizes of {words.title(claim, label)}, from {matching.min():.0f} "
        "up, come within the margin of its printed score."
    )


def _best_scores(claims: Claims) -> Iterator[Paragraph]:
    """Where a headline ranks methods at their best sizes, say which others are ahead of them all."""
    for claim in claims:
        if not (claim.headline and claim.kind == "leads" and claim.chosen_on_test):
            continue
        results, sign = claim.results, first_metric(claim.results).sign
        best = _best_score_by_method(claim)
        entries = results.run.config.methods
        is_claimed = [(entries[label].get("reading_of") or label) in claim.stated.method for label in best.index]
        claimed, others = best[is_claimed], best.drop(best.index[is_claimed])
        ahead = others[sign * others > (sign * claimed).max()].sort_values(ascending=sign < 0)

        names = listed(without_interpretations(results)[label] for label in claim.stated.method)
        scores = [f"{words.title(claim, str(label))} at {words.figure(claim, score)}" for label, score in ahead.items()]
        sentences = [
            f"Even at sizes chosen on the test rows, the mean scores of {names} are {_span(claim, list(claimed))}.",
            f"Ahead of them all: {'; '.join(scores)}." if scores else "No other method is ahead of them all.",
        ]
        if peaks := [other for other in claims if other.where == claim.where and other.kind == "peak"]:
            sentences.append(f"Of the paper's {counted(len(peaks), 'claim')} on best sizes there, {_tally(peaks)}.")
        yield Paragraph(Bold(f"The ranking on {claim.where}."), *sentences)


def _best_score_by_method(claim: JudgedClaim) -> pd.Series:
    """Return each method's mean score at its best size, in the claim's setting or else in the method's first."""
    models = best_on_test(claim.results)
    if claim.stated.setting:
        models = models[models["setting"] == claim.stated.setting]
    return models.groupby("method", sort=False)[mean_column(claim.results)].first().dropna()


def _deciding_interpretations(claims: Claims) -> Iterator[Paragraph]:
    """Report the headlines that are true under one interpretation of a method, and false under another."""
    sentences = []
    for claim in (claim for claim in claims if claim.headline and claim.verdict in (HOLDS, IN_PART)):
        failing = [name for name, found in claim.interpretations.items() if found.verdict == FAILS]
        if failing:
            sentences.append(
                f"On {claim.where}, “{claim.claim}” {claim.verdict} for {words.title(claim, claim.reading)}, and does "
                f"not hold for {listed(words.title(claim, name) for name in failing)}."
            )
    if sentences:
        yield Paragraph(Bold("What the paper leaves unsaid decides a ranking."), *sentences)


def _other_values_than_printed(claims: Claims) -> Iterator[Paragraph]:
    """Say that we run other parameters than the paper prints, and how both fare on our grids."""
    optima = [claim for claim in claims if claim.kind == "optimum"]
    changed = [claim for claim in optima if claim.key("printed")]
    if not changed:
        return
    keys = dict.fromkeys(key.removeprefix("log2_") for claim in changed for key in claim.key("printed"))
    symbols = listed(map(words.values_in_words, keys))
    opening = f"We run other values of {symbols} than the paper prints."
    if all(map(_is_reciprocal, changed)):
        opening = f"We take the reciprocal of {counted(len(changed), 'printed value')} of {symbols}."

    sentences = []
    as_printed = [printed for claim in changed for printed in claim.judged_again("printed")]
    as_taken = [claim for claim in changed if claim.judged_again("printed")]
    if as_taken:
        worst_printed = words.figure(as_taken[0], max(0, *(printed.ours for printed in as_printed)))
        worst_taken = words.figure(as_taken[0], max(0, *(claim.ours for claim in as_taken)))
        sentences.append(
            f"We ran a grid for {len(as_taken)} of these settings. As printed they fall up to {worst_printed} short of "
            f"its best cell ({_tally(as_printed)}), and as we take them up to {worst_taken} ({_tally(as_taken)})."
        )
    sentences.append(f"Taken so, of the paper's {counted(len(optima), 'best setting')} in all, {_tally(optima)}.")
    yield Paragraph(Bold(opening), *sentences)


def _is_reciprocal(claim: JudgedClaim) -> bool:
    fixed = claim.results.run.config.methods[claim.stated.method[0]].get("fixed") or {}
    printed = claim.key("printed")
    return all(key.startswith("log2_") and fixed.get(key) == -value for key, value in printed.items())
