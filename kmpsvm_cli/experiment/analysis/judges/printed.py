"""Claims about a figure that a paper prints: an accuracy, or the size at which a method stops.

The paper's figure comes from the same table as ours, so the rows add no error, whichever question is asked. With J
splits of ours and J' of the paper's, SE^2 = var(d) (1/J + 1/J').
"""

from dataclasses import replace

import numpy as np

from ....evaluation.claims import ACCURACY_MARGIN
from ....evaluation.estimate import Estimate
from .case import Case, Skipped, positions
from .verdict import Judgement, Measurement, Range, measured

SIZE_TOLERANCE = 0.1  # of the paper's size, and at least one vector


def judge_accuracy(case: Case) -> Judgement:
    """Is our score at the claim's size, or else at our best size, within a margin of the paper's?"""
    claim, (sweep,), metric = case.claim, case.subjects, case.metric
    is_best_of_many = not claim.size and len(sweep.every_model.mean) > 1
    optimism = 0.0, 0.0
    if claim.size:
        ours = sweep.curve[positions(sweep, [claim.size])]
        detail = f"mean {metric.title} at {claim.size} vectors"
    else:
        merits = Estimate.of_splits(metric.sign * sweep.every_model.splits)
        ours = sweep.every_model[[merits.best]]
        detail = f"{'best ' if is_best_of_many else ''}mean {metric.title}"
        if not ours.one_training_set:
            optimism = (merits.optimism, 0.0) if metric.higher_is_better else (0.0, merits.optimism)
    paper = claim.paper or 0
    tolerance = case.metric_tolerance(ACCURACY_MARGIN, paper)
    return Judgement(
        _against_the_paper(case, ours, (paper - tolerance, paper + tolerance), metric.limits, optimism),
        detail,
        sweep,
        sizes=[claim.size] if claim.size else [],
        chosen_on_test=is_best_of_many,
        paper_realizations=_paper_realizations(case),
    )


def judge_size(case: Case) -> Judgement:
    """Does the method stop at about the paper's size?"""
    (sweep,), paper = case.subjects, case.claim.paper or 0
    tolerance = case.tolerance(size_tolerance(paper))
    if sweep.entry.sizes and sweep.entry.sizes[-1] <= paper + tolerance:
        raise Skipped(f"the sweep of {sweep.entry.label} ends at {sweep.entry.sizes[-1]}, before it could stop")
    final_sizes = Estimate.of_splits(sweep.n_used[:, -1:].astype(float))
    found = _against_the_paper(case, final_sizes, (paper - tolerance, paper + tolerance), (0, np.inf))
    return Judgement(found, "mean final size", sweep, paper_realizations=_paper_realizations(case))


def size_tolerance(size: float) -> float:
    """Return how far from this size another may be, and still count as about the same."""
    return max(1.0, SIZE_TOLERANCE * size)


def _paper_realizations(case: Case) -> int:
    """Return how many realisations the paper ran. By default, that is as many as our figures show."""
    (sweep,) = case.subjects
    repeats = sweep.plan.config.claim_repeats if sweep.role == "claims" else 1
    return case.claim.paper_realizations or max(1, len(sweep.numbers) // repeats)


def _against_the_paper(
    case: Case, ours: Estimate, true_in: Range, limits: Range, optimism: Range = (0.0, 0.0)
) -> Measurement:
    error, margin = _our_error_and_margin(case, ours)
    with_theirs = np.sqrt(1 + len(case.subjects[0].numbers) / _paper_realizations(case))
    return measured(ours.mean[0], with_theirs * error, [with_theirs * margin], true_in, limits, optimism)


def _our_error_and_margin(case: Case, ours: Estimate) -> tuple[float, float]:
    """Return the luck of our own splits."""
    plan, numbers = case.subjects[0].plan, case.subjects[0].numbers
    of_splits = replace(Estimate.of_splits(ours.splits), floor=ours.floor)
    if not plan.resampling(numbers).one_training_set:
        return of_splits.error[0], of_splits.margin()[0]

    is_the_papers_split = plan.given_test_rows and not plan.splitter.train and not plan.dataset.population
    if is_the_papers_split:  # Only a method's random draws can differ.
        return (of_splits.error[0], of_splits.margin()[0]) if np.ptp(ours.splits) else (0.0, 0.0)

    # One random split shows only its test rows' error. Each training row is taken to add as much as a test row.
    training, test = plan.splits[numbers[0]]
    of_test_rows, with_training_rows = replace(ours, one_training_set=False), np.sqrt(1 + len(test) / len(training))
    return with_training_rows * of_test_rows.error[0], with_training_rows * of_test_rows.margin()[0]
