"""kmp-compact: select, swap, move. Width, C and size are tuned on held-out folds, with the selection inside each."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ...core.arrays import Floats, Indices
from ...core.model import Model
from ..candidates import candidate_rows
from ..compiled import ThreadTeam
from ..folds import stratified_folds, stratified_sample
from .calibration import Calibration, calibrate, class_scores
from .descent import Map, move_vectors
from .selection import candidate_moments, greedy_picks, swapped

MAX_VECTORS = 1000
CANDIDATES = 300
TUNING_ROWS = 6000
SELECTION_ROWS = 20_000  # The vectors then move on all rows.
SIZES = (1, 2, 4, 8, 16, 32, 64)
THREADED_ABOVE = 50_000  # entries a fit; smaller ones spend their time in Python, where threads only get in the way


class Setting(NamedTuple):
    """A point of the lattice that tuning walks on."""

    width: int = 0  # gamma is 4^width over the features' total variance
    cost: int = 1  # C is 8^cost

    def neighbours(self) -> list["Setting"]:
        steps = [(1, 0), (-1, 0), (0, 1), (0, -1)]
        near = (Setting(self.width + width, self.cost + cost) for width, cost in steps)
        return [setting for setting in near if -2 <= setting.width <= 4 and -1 <= setting.cost <= 4]


class SizeScore(NamedTuple):
    size: int
    score: float  # held-out accuracy or R², a little optimistic as the settings were chosen on the same rows
    standard_error: float


@dataclass(frozen=True)
class Trial:
    size: int
    setting: Setting
    accuracy: float  # held out, but optimistic once it has been used to choose
    standard_error: float
    calibration: Calibration


class _Sample:
    """Training rows, with the selections made on them kept for other values of C."""

    def __init__(self, X: Floats, targets: Floats, weights: Floats, unit_gamma: float, seed: int) -> None:
        self.X, self.targets, self.weights, self.unit_gamma, self.seed = X, targets, weights, unit_gamma, seed
        self._centres: dict[tuple[int, int], Floats] = {}

    def fit(self, size: int, setting: Setting, each: Map = map) -> Model:
        gamma = self.unit_gamma * 4.0**setting.width
        if (size, setting.width) not in self._centres:
            rows = stratified_sample(class_scores(self.targets).argmax(axis=1), SELECTION_ROWS, self.seed)
            X = self.X[rows]
            pool = candidate_rows(X, max(CANDIDATES, 2 * size), self.seed)
            moments = candidate_moments(X, self.targets[rows], self.weights[rows], pool, gamma)
            self._centres[size, setting.width] = X[pool[swapped(*moments, greedy_picks(*moments, size))]]
        centres = self._centres[size, setting.width]
        return move_vectors(self.X, self.targets, self.weights, centres, gamma, 8.0**setting.cost, each)


class _Search:
    def __init__(self, whole: _Sample, classes: Indices, groups: Indices | None, team: ThreadTeam) -> None:
        self.team = team
        self.trials: list[Trial] = []
        rows = stratified_sample(classes, TUNING_ROWS, whole.seed)
        # With one row in each class nothing can be held out, and the rows have to score themselves.
        folds = stratified_folds(classes[rows], 5 if len(rows) <= 2000 else 3, whole.seed) or [(rows, rows)]
        if groups is not None and len(np.unique(groups[rows])) > 1:
            fold_of = np.unique(groups[rows], return_inverse=True)[1] % 5
            folds = [(np.flatnonzero(fold_of != fold), np.flatnonzero(fold_of == fold)) for fold in np.unique(fold_of)]
        self.folds = [
            (_Sample(whole.X[fit], whole.targets[fit], whole.weights[fit], whole.unit_gamma, whole.seed), whole.X[held])
            for fit, held in ((rows[fit], rows[held]) for fit, held in folds)
        ]
        held_out = np.concatenate([rows[held] for _, held in folds])
        self.targets = whole.targets[held_out]
        self.classes, self.weights = classes[held_out], whole.weights[held_out]

    def trial(self, size: int, setting: Setting) -> Trial:
        rows, features = self.folds[0][0].X.shape
        each: Map = self.team.map if rows * (size + features) > THREADED_ABOVE else map
        outputs = np.vstack(list(each(lambda fold: fold[0].fit(size, setting).outputs(fold[1]), self.folds)))
        if not self.classes.any():
            errors = (outputs - self.targets)[:, 0] ** 2
            error, spread = np.average(errors, weights=self.weights), errors.std() / np.sqrt(len(errors))
            return Trial(size, setting, 1 - error, spread, Calibration(1.0, np.zeros(1), error))
        calibration = calibrate(outputs, self.classes, self.weights)
        right = class_scores(calibration.slope * outputs + calibration.offsets).argmax(axis=1) == self.classes
        shares = self.weights / self.weights.sum()
        accuracy = shares @ right
        return Trial(size, setting, accuracy, float(np.linalg.norm(shares * (right - accuracy))), calibration)

    def climb(self, size: int, start: Setting) -> Trial:
        """Step to any neighbour with a lower held-out log loss, which is much less noisy than accuracy."""
        best, seen = self.trial(size, start), {start}
        while untried := [setting for setting in best.setting.neighbours() if setting not in seen]:
            seen.add(untried[0])
            best = min(best, self.trial(size, untried[0]), key=lambda trial: trial.calibration.log_loss)
        return best

    def smallest_good(self, sizes: Iterable[int]) -> Trial:
        """The smallest size within one standard error of the best. The search ends once two doublings gain nothing."""
        trials = self.trials
        for size in sizes:
            trials.append(self.climb(size, trials[-1].setting if trials else Setting()))
            best = max(trials, key=lambda trial: trial.accuracy)
            chosen = next(trial for trial in trials if trial.accuracy >= best.accuracy - best.standard_error)
            if size >= max(4 * chosen.size, 16) or best.accuracy > 1 - 1e-12:
                break
        return chosen


def tuned_model(
    X: Floats, labels: np.ndarray, numeric: bool, weights: Floats, groups: Indices | None, size: int | None, seed: int
) -> tuple[Model, list[SizeScore]]:
    """A model of scaled rows, and the score of each size tried."""
    if numeric:
        offset, scale = labels.mean(), labels.std() or 1.0
        classes, targets = np.zeros(len(X), dtype=int), (labels[:, None] - offset) / scale
    else:
        offset, scale = 0.0, 1.0
        classes, targets = labels, 2 * np.eye(labels.max() + 1)[labels][:, int(labels.max() == 1) :] - 1
    whole = _Sample(X, targets, weights / weights.mean(), 1 / (X.var(axis=0).sum() or 1.0), seed)
    with ThreadTeam() as team:
        search = _Search(whole, classes, groups, team)
        trial = search.smallest_good([size] if size else SIZES)
        model = whole.fit(trial.size, trial.setting, team.map)
    slope, offsets = scale * trial.calibration.slope, offset + trial.calibration.offsets
    curve = [SizeScore(tried.size, float(tried.accuracy), tried.standard_error) for tried in search.trials]
    return replace(model, weights=slope * model.weights, biases=slope * model.biases + offsets), curve
