"""Scoring a line of a tuning grid by a closed form, and choosing the best cell. `run` and the estimators share both."""

from dataclasses import dataclass, replace

import numpy as np

from ..core.arrays import Floats, Indices
from ..core.problem import OneVsRest, Regression
from ..core.ties import first_largest, ties_with_largest
from ..evaluation.metrics import METRICS, Outcome
from .fitted import divided, node_outcome, problem_of
from .method import Request, Tuner


@dataclass(frozen=True)
class LineScores:
    """The held-out scores of the cells that differ only in C."""

    rows: Indices  # that were held out
    scores: Floats  # (rows, Cs, sizes)
    losses: Floats  # (Cs, sizes), which break ties


def tuning_scores(metric: str, outcome: Outcome) -> Floats:
    """Return row scores by the metric, or by accuracy where the method cannot give it, so that it can be tuned."""
    wanted = METRICS[metric]
    if wanted.needs_scores and outcome.scores is None:
        hits = outcome.hits if wanted.higher_is_better else ~outcome.hits
        return hits.astype(float)
    return wanted.row_scores(outcome)


def left_out_scores(
    tuner: Tuner, X: Floats, labels: np.ndarray, request: Request, Cs: Floats, scale: str = "none"
) -> LineScores:
    """Return each row's leave-one-out score at each C. Outputs are scored alone, so a row comes once for each."""
    problem = problem_of(labels, request.numeric, scale)
    units = problem if isinstance(problem, Regression) else Regression()
    parts = problem.parts(labels)
    node_sizes = divided(request.sizes, len(parts))
    if request.shares_vectors and len(parts) > 1:
        classes, numbers = np.unique(labels, return_inverse=True)
        parts, node_sizes = OneVsRest(len(classes)).parts(numbers), [request.sizes] * len(classes)
    scores, losses = [], []
    for (rows, targets), sizes in zip(parts, node_sizes, strict=True):
        requests = [replace(request, sizes=(max(1, size),)) for size in sizes] or [request]
        left_out = [tuner.left_out(X[rows], targets, of_size, Cs) for of_size in requests]
        outcomes = (node_outcome(outputs, targets, request, units) for outputs, _ in left_out)
        scores.append(np.stack([tuning_scores(request.metric, outcome) for outcome in outcomes], axis=2))
        losses.append(np.column_stack([loss for _, loss in left_out]))
    held_out = np.concatenate([rows for rows, _ in parts])
    return LineScores(held_out, np.vstack(scores), np.average(losses, axis=0, weights=list(map(len, scores))))


def best_cell(scores: Floats, losses: Floats, metric: str) -> int | None:
    """Return the cell with the best score, of those the one with the least loss, and of those the first.

    A cell that was not scored has NaN for its loss. The result is None if none was scored.
    """
    scored = np.flatnonzero(~np.isnan(losses))
    if not len(scored):
        return None
    merits = np.nan_to_num(METRICS[metric].sign * scores[scored], nan=-np.inf, neginf=-np.inf)
    tied = scored[ties_with_largest(merits)]
    return int(tied[first_largest(-losses[tied])])
