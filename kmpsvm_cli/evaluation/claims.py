"""The kinds of claim, and the verdicts that a claim can get. Configs, judges and reports all read this one table."""

from dataclasses import dataclass
from typing import Literal

FAILS, INCONCLUSIVE, IN_PART, HOLDS = "does not hold", "inconclusive", "holds in part", "holds"
VERDICTS = (FAILS, INCONCLUSIVE, IN_PART, HOLDS)  # from the least favourable to the most
SEE_BENCHMARK, NOT_COUNTED = "see benchmark", "not counted"  # These stand in place of a verdict.

# The two questions that a verdict can answer.
NEW_DATA, THIS_TABLE = "new-data", "this-table"

# The default margins. For an error in the target's units, they are shares of that error.
ACCURACY_MARGIN = 0.005
SIMILARITY_MARGIN = 0.01


@dataclass(frozen=True)
class Kind:
    """All that is known of one kind of claim."""

    judge: str  # "module:function" in experiment/analysis/judges, or empty if no run can judge it
    needs: tuple[str, ...]  # the keys that such a claim must have
    topic: Literal["accuracy", "ranking", "size", "parameters", "cost"]  # Reports count each topic apart.
    quantity: str = ""  # a word for what is measured, where the claim's own words do not say it
    unit: Literal["metric", "count", "correlation"] = "metric"
    rule: str = ""  # what a report tells its reader of how such claims are judged


_PRINTED_RULE = (
    "A printed figure comes from the same rows as ours, so only our splits and the paper's are luck. By default ours "
    f"must be within {ACCURACY_MARGIN} of an accuracy, {ACCURACY_MARGIN:.1%} of an error, or 10% of a size."
)
KINDS = {
    "accuracy": Kind("printed:judge_accuracy", ("method", "paper"), "accuracy", rule=_PRINTED_RULE),
    "size": Kind("printed:judge_size", ("method", "paper"), "size", unit="count", rule=_PRINTED_RULE),
    "peak": Kind(
        "shortfall:judge_peak",
        ("method",),
        "size",
        "shortfall",
        rule=f"A stated peak holds if no other size beats it by more than a margin, by default {ACCURACY_MARGIN}. Our "
        "best size is chosen without the realisation that scores it.",
    ),
    "falls": Kind("comparisons:judge_fall", ("method", "size", "sizes"), "ranking", "fall"),
    "leads": Kind(
        "comparisons:judge_lead",
        ("method", "against"),
        "ranking",
        "lead",
        rule="A lead over a range of sizes is judged on average, against the nearest rival. A claim about every size "
        "holds in part if the method leads on average but is behind, beyond error, at some sizes.",
    ),
    "similar": Kind(
        "comparisons:judge_similarity",
        ("method", "against"),
        "ranking",
        "difference",
        rule=f"Methods are alike if every pair differs by no more than a margin, by default {SIMILARITY_MARGIN}. The "
        "comparison that speaks most against the claim is shown.",
    ),
    "sparser": Kind("sparsity:judge_sparsity", ("method", "against"), "size", "saving", "count"),
    "optimum": Kind(
        "shortfall:judge_optimum",
        ("method",),
        "parameters",
        "shortfall",
        rule="Stated parameters hold if no other cell of our grid beats them in tuning by more than a margin, by "
        f"default {SIMILARITY_MARGIN}. Our best cell is chosen without the realisation that scores it.",
    ),
    "selects": Kind("sparsity:judge_selection", ("method", "size"), "size", "number kept", "count"),
    "adjusts": Kind("sparsity:judge_adjustment", ("method", "parameter"), "parameters", "correlation", "correlation"),
    "benchmark": Kind("", (), "cost"),
}
