"""Verdicts on a paper's claims, all by one rule.

A claim names the interval of a quantity within which it is true. It holds if our estimate, give or take two standard
errors, lies inside that interval; it does not hold if it lies outside; otherwise it is inconclusive.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np
import pandas as pd

from ...core.arrays import Floats
from ..config.schema import Claim
from .sweeps import Sweep

ACCURACY_TOLERANCE = 0.005
SIMILARITY_TOLERANCE = 0.01
SIZE_TOLERANCE = 0.1  # of the paper's size, and at least one vector
BOOTSTRAP_SAMPLES = 1000


class _LeftOut(Exception):
    """The run lacks a method or a size that the claim is about."""


@dataclass(frozen=True)
class Finding:
    ours: float
    standard_error: float  # NaN from a single realisation
    low: float
    high: float
    detail: str
    chosen_on_test: bool = False

    @property
    def verdict(self) -> str:
        margin = 2 * np.nan_to_num(self.standard_error)
        if self.low <= self.ours - margin and self.ours + margin <= self.high:
            return "holds"
        return "does not hold" if self.ours + margin < self.low or self.ours - margin > self.high else "inconclusive"


def judge_claims(claims: Sequence[Claim], sweeps: Sequence[Sweep]) -> pd.DataFrame:
    rows = []
    for claim in claims:
        row = {"claim": claim.claim, "kind": claim.kind, "paper": claim.paper}
        if claim.kind == "benchmark":
            rows.append(
                row | {"verdict": "see benchmark", "chosen_on_test": False, "detail": "`make bench` measures this"}
            )
            continue
        try:
            subjects = [_sweep_of(label, claim, sweeps) for label in claim.method]
            rivals = [_sweep_of(label, claim, sweeps) for label in claim.against]
            finding = _JUDGES[claim.kind](claim, subjects, rivals)
        except _LeftOut:
            continue
        reported = ("ours", "standard_error", "verdict", "chosen_on_test", "detail")
        rows.append(row | {name: getattr(finding, name) for name in reported})
    return pd.DataFrame(rows)


def _sweep_of(label: str, claim: Claim, sweeps: Sequence[Sweep]) -> Sweep:
    """Fixed sweeps come first, so by default a method is judged at the paper's own values."""
    for sweep in sweeps:
        if sweep.entry.label == label and claim.setting in (None, sweep.setting):
            return sweep
    raise _LeftOut


def _mean(samples: Floats) -> tuple[float, float]:
    return samples.mean(), samples.std(ddof=1) / np.sqrt(len(samples)) if len(samples) > 1 else np.nan


def _at(sweep: Sweep, sizes: Sequence[int]) -> Floats:
    """Accuracy, (realisations, sizes). A method without a size has the same at all."""
    if sweep.entry.sizes and not set(sizes) <= set(sweep.entry.sizes):
        raise _LeftOut
    return sweep.stacked("accuracy")[:, np.searchsorted(sweep.entry.sizes, sizes)]


def _shared_sizes(wanted: Sequence[int], *sweeps: Sweep) -> list[int]:
    """The wanted sizes that all these sweeps have. Each must span the range, though it may be thinned."""
    swept = [sweep.entry.sizes for sweep in sweeps if sweep.entry.sizes]
    shared = sorted(set(wanted).intersection(*swept))
    if not shared or any(sizes[0] > wanted[0] or sizes[-1] < wanted[-1] for sizes in swept):
        raise _LeftOut
    return shared


def _all_models(sweep: Sweep) -> tuple[Floats, list[tuple[int, ...]]]:
    """Accuracy, (realisations, models), and each model's sizes: one, or a pair."""
    if "pairs" in sweep.results[0]:
        return sweep.stacked("pairs").reshape(len(sweep.tasks), -1), list(product(*sweep.entry.node_sizes))
    return sweep.stacked("accuracy"), [(size,) for size in sweep.entry.sizes]


def _first_best(means: Floats) -> int:
    """Equal counts of errors must tie, whatever order they were summed in, as they do in the tables."""
    return int(np.argmax(means >= means.max() - 1e-12))


def _best(sweep: Sweep) -> Floats:
    accuracy, _ = _all_models(sweep)
    return accuracy[:, _first_best(accuracy.mean(axis=0))]


def _around(claim: Claim, tolerance: float) -> tuple[float, float]:
    tolerance = tolerance if claim.tolerance is None else claim.tolerance
    return (claim.paper or 0) - tolerance, (claim.paper or 0) + tolerance


def _around_size(claim: Claim) -> tuple[float, float]:
    return _around(claim, max(1.0, SIZE_TOLERANCE * (claim.paper or 0)))


def _accuracy(claim: Claim, subjects: list[Sweep], _: list[Sweep]) -> Finding:
    (sweep,) = subjects
    samples = _at(sweep, [claim.size])[:, 0] if claim.size else _best(sweep)
    chosen = not claim.size and bool(sweep.entry.sizes)
    detail = (
        f"mean accuracy at {claim.size} vectors" if claim.size else "best mean accuracy" if chosen else "mean accuracy"
    )
    return Finding(*_mean(samples), *_around(claim, ACCURACY_TOLERANCE), detail, chosen)


def _size(claim: Claim, subjects: list[Sweep], _: list[Sweep]) -> Finding:
    (sweep,) = subjects
    low, high = _around_size(claim)
    if sweep.entry.sizes and sweep.entry.sizes[-1] <= high:
        raise _LeftOut
    return Finding(*_mean(sweep.stacked("n_used")[:, -1]), low, high, "mean final size")


def _peak(claim: Claim, subjects: list[Sweep], _: list[Sweep]) -> Finding:
    """The size of the best mean accuracy. Its standard error comes from resampling the realisations."""
    accuracy, sizes = _all_models(subjects[0])
    totals = np.array([sum(each) for each in sizes])
    if totals.max(initial=0) < (claim.paper or 0) or not sizes:
        raise _LeftOut
    count, best = len(accuracy), _first_best(accuracy.mean(axis=0))
    resamples = np.random.default_rng(0).multinomial(count, np.full(count, 1 / count), BOOTSTRAP_SAMPLES)
    peaks = [totals[_first_best(np.einsum("r,rm->m", repeats, accuracy) / count)] for repeats in resamples]
    detail = f"peak of {accuracy[:, best].mean():.4f} at {' + '.join(map(str, sizes[best]))} vectors"
    return Finding(totals[best], np.std(peaks, ddof=1) if count > 1 else np.nan, *_around_size(claim), detail, True)


def _falls(claim: Claim, subjects: list[Sweep], _: list[Sweep]) -> Finding:
    (sweep,) = subjects
    later = _shared_sizes(claim.sizes or (), sweep)
    fall = _at(sweep, [claim.size or 0])[:, 0] - _at(sweep, later).mean(axis=1)
    detail = f"accuracy at {claim.size} less its mean over {later[0]} to {later[-1]}"
    return Finding(*_mean(fall), claim.tolerance or np.finfo(float).eps, np.inf, detail)


def _differences(claim: Claim, subjects: list[Sweep], rivals: list[Sweep]) -> Iterator[tuple[Floats, str]]:
    """Paired differences in accuracy for each method and rival: over the range, at each size, or at their best."""
    for subject, rival in product(subjects, rivals):
        pair = f"{subject.entry.label} less {rival.entry.label}"
        if claim.sizes is None:
            yield _best(subject) - _best(rival), f"{pair}, each at its best size"
            continue
        shared = _shared_sizes(claim.sizes, subject, rival)
        for sizes in [[size] for size in shared] if claim.every_size else [shared]:
            where = f"at {sizes[0]}" if len(sizes) == 1 else f"over {sizes[0]} to {sizes[-1]}"
            yield (_at(subject, sizes) - _at(rival, sizes)).mean(axis=1), f"{pair} {where}"


def _comparison(claim: Claim, subjects: list[Sweep], rivals: list[Sweep]) -> Finding:
    """Every difference must bear the claim out, so the one that speaks most against it is reported."""
    low, high = claim.tolerance or np.finfo(float).eps, np.inf
    if claim.kind == "similar":
        high = SIMILARITY_TOLERANCE if claim.tolerance is None else claim.tolerance
        low = -high
    findings = [
        Finding(*_mean(samples), low, high, detail, claim.sizes is None)
        for samples, detail in _differences(claim, subjects, rivals)
    ]
    severity = ["does not hold", "inconclusive", "holds"]
    return min(findings, key=lambda each: (severity.index(each.verdict), min(each.ours - low, high - each.ours)))


_JUDGES: dict[str, Callable[[Claim, list[Sweep], list[Sweep]], Finding]] = {
    "accuracy": _accuracy,
    "size": _size,
    "peak": _peak,
    "falls": _falls,
    "leads": _comparison,
    "similar": _comparison,
}
