"""Claims that our figure equals one that the paper states.

Both come from the same table, so the luck of its rows cancels. That of the splits does not, and the paper's mean has
its own share of it.
"""

from dataclasses import replace

import numpy as np

from ....evaluation.estimate import Estimate
from ...config.claim import Claim
from .finding import Case, Finding, Range, Skipped, finding, positions

ACCURACY_TOLERANCE = 0.005


def _against_the_paper(claim: Claim, ours: Estimate, true_in: Range, detail: str, optimism: Range = (0, 0)) -> Finding:
    count = len(ours.splits)
    with_theirs = np.sqrt(1 + count / (claim.paper_realizations or count))
    return finding(
        ours.mean[0], with_theirs * ours.error[0], with_theirs * ours.margin()[0], true_in, detail, None, optimism
    )


def judge_accuracy(case: Case) -> Finding:
    claim, (sweep,), metric = case.claim, case.subjects, case.metric
    chosen = not claim.size and len(sweep.models.mean) > 1
    optimism = (0.0, 0.0)
    if claim.size:
        values, detail = (
            sweep.curve.splits[:, positions(sweep, [claim.size])],
            f"mean {metric.title} at {claim.size} vectors",
        )
    else:
        signed = Estimate.of_splits(metric.sign * sweep.models.splits)
        values, detail = sweep.models.splits[:, [signed.best]], f"{'best ' if chosen else ''}mean {metric.title}"
        optimism = (signed.optimism, 0.0) if metric.higher_is_better else (0.0, signed.optimism)
    if not np.ptp(values):
        values = values[:1]  # Realisations that repeat one split tell nothing of the luck of splits.
    paper = claim.paper or 0
    tolerance = case.metric_tolerance(ACCURACY_TOLERANCE, paper)
    found = _against_the_paper(
        claim, Estimate.of_splits(values), (paper - tolerance, paper + tolerance), detail, optimism
    )
    return replace(found, chosen_on_test=chosen)


def judge_size(case: Case) -> Finding:
    (sweep,) = case.subjects
    if sweep.entry.sizes and sweep.entry.sizes[-1] <= case.around_size[1]:
        raise Skipped(f"the sweep of {sweep.entry.label} ends at {sweep.entry.sizes[-1]}, before it could stop")
    final_sizes = Estimate.of_splits(sweep.stacked("n_used")[:, -1:].astype(float))
    return _against_the_paper(case.claim, final_sizes, case.around_size, "mean final size")
