"""Claims about how many vectors or features a method needs."""

import numpy as np

from ....core.arrays import Floats
from ....evaluation.estimate import ONE_SIDE, Estimate
from ..sweeps import Sweep
from .comparisons import rival_pairs
from .finding import ABOVE_ZERO, Case, Finding, Range, Skipped, best_less_best, finding, verdict_of, weakest
from .stated import ACCURACY_TOLERANCE


def judge_peak(case: Case) -> Finding:
    """The peak is near the paper's size if the best model there beats the best of all the others."""
    claim, (sweep,) = case.claim, case.subjects
    if not sweep.entry.sizes:
        raise Skipped(f"{sweep.entry.label} has no size to sweep")
    if claim.node and not sweep.has_pairs:
        raise Skipped(
            f"{sweep.entry.label} is not scored at pairs of sizes; that takes `node_sweeps` and three classes"
        )
    sizes = sweep.model_sizes[:, claim.node - 1] if claim.node else sweep.model_sizes.sum(axis=1)
    low, high = case.around_size
    near = (low <= sizes) & (sizes <= high)
    if sizes.max() < (claim.paper or 0) or near.all() or not near.any():
        raise Skipped(f"{sweep.entry.label} is not swept both near {claim.paper:g} vectors and away from there")
    models = sweep.models.times(case.metric.sign)
    luck = models.draws  # Drawn first, so that both parts share it.
    found = best_less_best(models[np.flatnonzero(near)], models[np.flatnonzero(~near)], ABOVE_ZERO, "")
    error, interval = np.nan, (np.nan, np.nan)
    if np.isfinite(found.standard_error):
        peaks = sizes[np.round(models.mean + luck, 12).argmax(axis=1)]
        error, interval = peaks.std(ddof=1), _middle(peaks, ONE_SIDE)
    where = " + ".join(map(str, sweep.model_sizes[models.best]))
    detail = (
        f"peak of {sweep.models.mean[models.best]:.4f} at {where} vectors; "
        f"the best near the paper's size leads the best elsewhere by {found.ours:.4f} ± {found.standard_error:.4f}"
    )
    return Finding(sizes[models.best], error, interval, found.verdict, detail, chosen_on_test=True)


def judge_sparsity(case: Case) -> Finding:
    pairs, findings = rival_pairs(case), []
    for subject, rival in pairs:
        if subject.entry.sizes:
            findings.append(_fewer_vectors(case, subject, rival, ONE_SIDE / len(pairs)))
        else:
            saving = rival.stacked("n_used")[:, -1] - subject.stacked("n_used")[:, -1]
            findings.append(
                of_whole_fits(saving, ABOVE_ZERO, f"size of {rival.entry.label} less that of {subject.entry.label}")
            )
    return weakest(findings)


def judge_selection(case: Case) -> Finding:
    (sweep,) = case.subjects
    return of_whole_fits(sweep.stacked("n_used")[:, -1], (-np.inf, case.claim.size or 0), "mean number kept")


def of_whole_fits(values: Floats, true_in: Range, detail: str) -> Finding:
    """For what is no mean over test rows. Realisations share rows, so their spread is not divided by their number."""
    if len(values) < 2:
        return finding(values.mean(), np.nan, np.nan, true_in, detail)
    estimates, root = Estimate.of_splits(values[:, None].astype(float)), np.sqrt(len(values))
    return finding(values.mean(), root * estimates.error[0], root * estimates.margin()[0], true_in, detail)


def _fewer_vectors(case: Case, subject: Sweep, rival: Sweep, chance: float) -> Finding:
    """How many fewer vectors the subject needs to come within the tolerance of the rival's best."""
    own, other = subject.curve.times(case.metric.sign), rival.curve.times(case.metric.sign)
    tolerance = case.metric_tolerance(ACCURACY_TOLERANCE, other.mean.max())
    own_sizes = np.array(subject.entry.sizes)
    other_sizes = np.array(rival.entry.sizes) if rival.entry.sizes else rival.stacked("n_used").mean(axis=0)
    never = 1 + max(own_sizes[-1], other_sizes[-1])

    def needed(own_curves: Floats, other_curves: Floats) -> tuple[Floats, Floats]:
        level = other_curves.max(axis=1, keepdims=True) - tolerance
        return (
            np.where(own_curves >= level, own_sizes, never).min(axis=1),
            np.where(other_curves >= level, other_sizes, never).min(axis=1),
        )

    (own_need,), (other_need,) = needed(own.mean[None], other.mean[None])
    if own_need == never and own_sizes[-1] < other_need:
        raise Skipped(f"the sweep of {subject.entry.label} ends before the {other_need:g} vectors that its rival needs")
    error, interval = np.nan, (np.nan, np.nan)
    if np.isfinite(own.error).all() and np.isfinite(other.error).all():
        # `luck` draws alike for all estimates of one run, so the two curves move together.
        drawn_own, drawn_other = needed(own.mean + own.draws, other.mean + other.draws)
        low, high = _middle(drawn_other - drawn_own, chance)
        error = float(np.std(drawn_other - drawn_own, ddof=1))
        interval = low - 0.5, high + 0.5  # Equal sizes decide nothing.
    detail = (
        f"vectors saved in coming within {tolerance:.3g} of {rival.entry.label}'s best: it needs {other_need:g}, and "
        f"{subject.entry.label} {'never does' if own_need == never else f'{own_need:g}'}"
    )
    saving, verdict = other_need - own_need, verdict_of(interval, ABOVE_ZERO)
    if own_need == never:  # Then there is no number of vectors to give.
        return Finding(np.nan, np.nan, (np.nan, np.nan), verdict, detail, saving, chosen_on_test=True)
    return Finding(saving, error, interval, verdict, detail, saving, chosen_on_test=True)


def _middle(draws: Floats, chance: float) -> Range:
    return float(np.quantile(draws, chance, method="lower")), float(np.quantile(draws, 1 - chance, method="higher"))
