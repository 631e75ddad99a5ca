"""The words for one claim: our figure, the verdict, what we found, and what would decide it."""

import math
import re
from collections import Counter
from collections.abc import Iterable

import pandas as pd

from ..evaluation.claims import FAILS, HOLDS, IN_PART, INCONCLUSIVE, NOT_COUNTED
from .judged import NOWHERE, JudgedClaim, Measured
from .wording import decimals_for, listed, mean_column, titles, with_error

_DECIMALS_OF_UNIT = {"count": 1, "correlation": 2}
_SINGULAR_AND_PLURAL = {
    HOLDS: ("holds", "hold"),
    IN_PART: ("holds in part", "hold in part"),
    FAILS: ("does not hold", "do not hold"),
    INCONCLUSIVE: ("is open", "are open"),
}


class Verdict(str):
    """A cell that the HTML colours by its verdict."""

    verdict: str


def verdict_cell(verdict: str, text: str = "") -> Verdict:
    cell = Verdict(text or verdict)
    cell.verdict = verdict
    return cell


def title(claim: JudgedClaim, label: str) -> str:
    return titles(claim.results).get(label, label)


def decimals(claim: JudgedClaim) -> int:
    if claim.unit in _DECIMALS_OF_UNIT:
        return _DECIMALS_OF_UNIT[claim.unit]
    return decimals_for(claim.results.table("summary")[mean_column(claim.results)])


def figure(claim: JudgedClaim, value: float) -> str:
    """Write a value of the claim's quantity."""
    return with_error(value, decimals=decimals(claim))


def interval(claim: JudgedClaim, found: Measured) -> str:
    if pd.isna(found.low) or pd.isna(found.high):
        return ""
    return f"{figure(claim, found.low)} to {figure(claim, found.high)}"


def stated_value(claim: JudgedClaim) -> str:
    """Write the paper's number, or else the range in which the claim is true."""
    low, high = claim.true_low, claim.true_high
    if pd.notna(claim.paper) and not claim.quantity:
        return f"{claim.paper:g}"
    if pd.isna(high):
        return "" if pd.isna(low) else f">{low:.3g}"
    if low == -high:
        return f"±{high:.3g}"
    return f"≤{high:.4g}" if pd.isna(low) or low == 0 else f"{low:.3g} to {high:.3g}"


def verdict_in_full(claim: JudgedClaim) -> Verdict:
    """Give the verdict under each interpretation, and that on the paper's printed values if we ran others."""
    text, verdicts = claim.verdict, {name: found.verdict for name, found in claim.interpretations.items()}
    if len(set(verdicts.values())) > 1:
        text = "; ".join(f"{verdict} for {title(claim, name)}" for name, verdict in verdicts.items())
    elif len(verdicts) > 1 and claim.verdict != NOT_COUNTED:
        text += ", either way" if len(verdicts) == 2 else ", in every interpretation"
    for printed in claim.judged_again("printed"):
        text += f"; as printed ({values_in_words(printed.change)}): {printed.verdict}"
    return verdict_cell(claim.verdict, text)


def values_in_words(values: str) -> str:
    """Turn "log2_C = 3" into "C = 2^3"."""
    return re.sub(r"log2_(\w+) = ", r"\1 = 2^", values).replace("lambda", "λ").replace("rho", "ρ")


def tally(verdicts: Iterable[str]) -> str:
    """Count the verdicts, as in "2 hold and 1 is open"."""
    counts = Counter(verdicts)
    parts = [
        f"{counts[verdict]} {singular if counts[verdict] == 1 else plural}"
        for verdict, (singular, plural) in _SINGULAR_AND_PLURAL.items()
        if counts[verdict]
    ]
    return listed(parts)


def is_counted(claim: JudgedClaim) -> bool:
    return claim.verdict in _SINGULAR_AND_PLURAL


def crossover(found: Measured) -> str:
    """Write our crossover with its interval, an end of which may lie outside the swept sizes."""
    if pd.isna(found.crossover):
        return "none"
    low, high = found.crossover_low, found.crossover_high
    if pd.isna(low) and pd.isna(high):
        return f"{found.crossover:.0f} (unsure)"
    if pd.isna(low):
        return f"{found.crossover:.0f} (at most {high:.0f})"
    if pd.isna(high):
        return f"{found.crossover:.0f} (at least {low:.0f})"
    return f"{found.crossover:.0f} ({low:.0f}–{high:.0f})" if low < high else f"{found.crossover:.0f}"


def what_we_found(claim: JudgedClaim, found: Measured) -> str:
    """State one judgement as a sentence without its full stop."""
    method, rival = title(claim, found.method), title(claim, found.against)
    if claim.kind == "sparser" and pd.isna(found.ours):
        return f"{method} is never as accurate as {rival}"
    if pd.isna(found.ours):
        return claim.detail
    ours, size = figure(claim, found.ours), figure(claim, abs(found.ours)).removesuffix(".0")
    match claim.kind:
        case "leads" | "similar":
            return _comparison(claim, found)
        case "accuracy":
            return (
                f"{method} scores {ours} {'at its best' if pd.isna(found.n_sv) else f'with {found.n_sv:.0f} vectors'}"
            )
        case "size" | "selects":
            kept = "features" if claim.results.run.methods[found.method].linear else "vectors"
            return f"{method} keeps {ours} {kept} on average"
        case "sparser" if found.ours == 0:
            return f"{method} needs as many as {rival}"
        case "sparser":
            return f"{method} needs {size} {'fewer' if found.ours > 0 else 'more'} than {rival}"
        case "peak" | "optimum":
            return f"For {method}, the best other choice is {size} {'better' if found.ours > 0 else 'worse'}"
    return f"For {method}, the {claim.quantity} is {ours}"


def _comparison(claim: JudgedClaim, found: Measured) -> str:
    method, rival = title(claim, found.method), title(claim, found.against)
    if found.ours == 0:
        return f"{method} ties with {rival}"
    has_other_rivals = claim.kind == "leads" and len(claim.key("against") or ()) > 1
    if found.ours > 0 and has_other_rivals:
        rival = f"its nearest rival, {rival},"
    sentence = f"{method} {'leads' if found.ours > 0 else 'trails'} {rival} by {figure(claim, abs(found.ours))}"
    if found.n_sv < found.n_sv_last:
        sentence += " on average"
    elif pd.notna(found.n_sv):
        sentence += f" at size {found.n_sv:.0f}"
    elif claim.chosen_on_test:
        sentence += " at their best sizes"
    if claim.kind != "leads":
        return sentence

    if found.verdict == INCONCLUSIVE:
        sentence += ", which may be luck" if claim.true_low == 0 else ", which is unsure"
    if found.verdict != FAILS and found.fails_at not in NOWHERE:
        sizes = f"size {found.fails_at}" if found.fails_at.isdigit() else f"sizes {found.fails_at}"
        sentence += f", {'but' if found.ours > 0 else 'and'} is behind at {sizes}"
    elif found.verdict == HOLDS and claim.key("every_size") and _means_disagree(found):
        sentence += ", though at some sizes our means are behind, within their error"
    return sentence


def _means_disagree(found: Measured) -> bool:
    """Return whether the means go against the claim at some size of its range."""
    first, last = f"{found.n_sv:.0f}", f"{found.n_sv_last:.0f}"
    return found.agrees_at not in ("", f"{first}–{last}", f"{first}, {last}")


def what_would_decide(claim: JudgedClaim) -> str:
    """Say what an open claim lacks. A number supposes that our figure stays where it is."""
    match claim.needs:
        case "realizations":
            return f"about {_roughly(claim.needed)} realisations in place of {claim.realizations:.0f}"
        case "rows":
            return f"about {_roughly(claim.needed)} times as many rows"
        case "training-sets":
            return "more training sets"
        case "paper-splits":
            return "the paper's splits, whose luck no run of ours removes"
        case "tie":
            return "no practical run, as our figure lies at the claim's very edge"
        case "grid":
            return f"a grid of {claim.needed:,.0f} fits{_cost_of_grid(claim)}"
    return ""


def _cost_of_grid(claim: JudgedClaim) -> str:
    """Return a clause on the grid's time: an upper bound, as a fold has fewer rows than the timed fit."""
    seconds = claim.needed * claim.results.run.seconds.get(claim.method, {}).get("fixed", math.nan)
    if pd.isna(seconds):
        return ""
    time = f"{_roughly(seconds / 3600)} CPU hours" if seconds > 3600 else f"{_roughly(seconds / 60)} CPU min"
    return f", or up to {time}"


def _roughly(amount: float) -> str:
    """Round up to a whole number of two significant digits."""
    step = 10 ** max(0, len(str(math.ceil(amount))) - 2)
    return f"{math.ceil(amount / step) * step:,}"


def remark_on(claim: JudgedClaim) -> str:
    """Quote the config's remark as no finding of ours, and hold it back if it was written for another verdict."""
    if not claim.remark:
        return ""
    if not claim.expected:
        return f"The config remarks, and nothing checks it: {claim.remark}"
    if claim.expected != claim.verdict:
        return f"The config's remark is left out, since it was written for the verdict “{claim.expected}”."
    return f"The config remarks, for this verdict: {claim.remark}"
