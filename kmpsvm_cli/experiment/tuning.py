"""Scoring the cells of a grid on one realisation's training rows, for each band of sizes.

The best width for 100 vectors is not the best for 8, so sizes are tuned in bands: 1, 2, 3-4, 5-8, 9-16 and so on. A
band is scored at sizes that depend on the band alone, so adding a size to a sweep changes nothing at the others.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from ..core.arrays import Floats, Indices
from ..datasets.dataset import Dataset
from ..evaluation.cross_validation import cross_validate
from ..evaluation.metrics import METRICS, Outcome
from ..methods.fields import Axes, Parameters
from ..methods.fitted import Sizes, fit_model
from ..methods.grid_scores import LineScores, best_cell, left_out_scores, tuning_scores
from ..methods.method import Method, Request
from .row_scores import RowScores
from .splits import Encoded
from .task_results import GridResult
from .tasks import Task

WHOLLY_PROBED = 8  # Up to here accuracy changes from one size to the next.


def probes(size: int, most: int | None = None) -> Sizes:
    """Return the sizes at which the band of `size` is scored. Sizes from `most` up are scored at `most`."""
    if most and size >= most:
        return (most,)
    top = 1 << (size - 1).bit_length()  # The band ends at this power of two.
    probed = range(top // 2 + 1, top + 1) if top <= WHOLLY_PROBED else (top * 5 // 8, top * 7 // 8)
    return tuple(sorted({min(probe, most or probe) for probe in probed}))


def cells_of(axes: Axes) -> list[Parameters]:
    """Return every combination of the axes' values. The last parameter changes fastest."""
    return [dict(zip(axes, values, strict=True)) for values in product(*axes.values())]


def is_numeric_axis(values: Sequence[object]) -> bool:
    return all(type(value) in (int, float) for value in values)


@dataclass(frozen=True)
class GridTask(Task):
    """Scores some cells of a grid, for each band of sizes, on rows that are held out of the training rows."""

    stage = "grid"
    axes: Axes  # C, if it is one of them, is the last
    criterion: str | None  # a closed form's name, or None for cross-validation
    folds: int
    bands: tuple[Sizes, ...]  # the sizes that score each; one empty band for a model that has no size
    rows: int | None
    coarse_to_fine: bool = False

    @property
    def parameters(self) -> Parameters:
        return {name: values[0] for name, values in self.axes.items() if len(values) == 1}

    def compute(self, method: Method, dataset: Dataset) -> GridResult:
        search = _Search(self, method, dataset)
        if self.coarse_to_fine:
            search.coarse_to_fine()
        else:
            search.score(np.ones(search.scores.shape, dtype=bool))
        if any(search.errors):
            return GridResult(search.scores, search.losses, errors=tuple(search.errors))
        if self.coarse_to_fine or not len(search.held_out):
            return GridResult(search.scores, search.losses)
        rows = RowScores.pack(np.hstack(search.row_scores))
        return GridResult(search.scores, search.losses, held_out=search.held_out.astype(np.int32), rows=rows)


class _Search:
    """The scores of one task's cells, which fill in as they are asked for."""

    def __init__(self, task: GridTask, method: Method, dataset: Dataset) -> None:
        self.task, self.method, self.dataset = task, method, dataset
        self.cells = cells_of(task.axes)
        self.scores, self.losses = np.full((2, len(self.cells), len(task.bands)), np.nan)
        self.errors = [""] * len(self.cells)
        self.held_out = np.arange(0)
        self.row_scores: list[Floats] = []  # for each line, (rows, its cells × bands)
        if task.criterion:
            self.training = task.realization.encoded_training(dataset, task.rows)
        else:
            self.folds = task.realization.encoded_folds(dataset, task.folds, task.rows)

    def coarse_to_fine(self) -> None:
        """Score every fourth value of a long axis, and then ever nearer neighbours of each band's best cell."""
        lengths = np.array([len(values) for values in self.task.axes.values()])
        ordered = [is_numeric_axis(values) for values in self.task.axes.values()]
        strides = np.where(ordered, np.select([lengths > 12, lengths > 6], [4, 2], 1), 1)
        places = np.array(list(np.ndindex(*lengths)))
        coarse = ((places % strides == 0) | (places == lengths - 1)).all(axis=1)
        tried = np.repeat(coarse[:, None], len(self.task.bands), axis=1)
        self.score(tried)
        while strides.max() > 1:
            strides, wanted = strides // 2, np.zeros_like(tried)
            for band in range(len(self.task.bands)):
                best = best_cell(self.scores[:, band], self.losses[:, band], self.task.metrics[0])
                if best is not None:
                    steps = np.abs(places - places[best])
                    wanted[:, band] = ((steps == 0) | (steps == strides)).all(axis=1)
            self.score(wanted & ~tried)
            tried |= wanted

    def score(self, wanted: np.ndarray) -> None:
        """Score the cells and bands that are flagged in `wanted`, which has the shape (cells, bands).

        The cells of a line differ only in C, so their fits share work. If a line fails, its cells are tried one by one.
        """
        line_length = len(self.task.axes.get("log2_C", [None]))
        for line in np.arange(len(self.cells)).reshape(-1, line_length):
            cells, bands = line[wanted[line].any(axis=1)], np.flatnonzero(wanted[line].any(axis=0))
            if not len(cells):
                continue
            line_error = self._attempt(cells, bands, wanted)
            if not line_error:
                continue
            for place, band in zip(*np.nonzero(wanted[line]), strict=True):
                if error := self._attempt(line[[place]], np.array([band]), wanted):
                    self.errors[line[place]] = error

    def _attempt(self, cells: Indices, bands: Indices, wanted: np.ndarray) -> str:
        """Score these cells of one line at these bands. Return the error's message, or "" if there was none."""
        sizes = tuple(sorted({size for band in bands for size in self.task.bands[band]}))
        request = self.task.request(self.method, self.dataset, self.cells[cells[0]], sizes)
        log2_Cs = [self.cells[cell]["log2_C"] for cell in cells if "log2_C" in self.task.axes]
        try:
            found = self._left_out(request, log2_Cs) if self.task.criterion else self._by_folds(request, log2_Cs)
        except MemoryError:
            raise  # That is the machine's fault, and not the cell's.
        except Exception as error:
            return f"{type(error).__name__}: {error}"
        columns = [np.searchsorted(sizes, self.task.bands[band]) if sizes else [0] for band in bands]
        row_scores = np.stack([found.scores[..., of_band].mean(axis=2) for of_band in columns], axis=2)
        losses = np.column_stack([found.losses[:, of_band].mean(axis=1) for of_band in columns])
        block = np.ix_(cells, bands)
        # A band keeps only the cells that its own search asked for.
        self.scores[block] = np.where(
            wanted[block], row_scores.sum(axis=0) / max(1, len(row_scores)), self.scores[block]
        )
        self.losses[block] = np.where(wanted[block], losses, self.losses[block])
        if not self.task.coarse_to_fine:
            self.held_out = found.rows
            self.row_scores.append(row_scores.reshape(len(row_scores), losses.size))
        return ""

    def _by_folds(self, request: Request, log2_Cs: Sequence[float]) -> LineScores:
        shape = max(1, len(log2_Cs)), max(1, len(request.sizes))
        if not self.folds:  # Nothing can be held out, so all cells tie.
            return LineScores(np.arange(0), np.zeros((0, *shape)), np.zeros(shape))

        def answer(fold: Encoded, _: Indices) -> Outcome:
            asked = replace(request, sizes=tuple(min(size, len(fold.training.X)) for size in request.sizes))
            fitted = fit_model(self.method, fold.training, asked, self.task.realization.scale, log2_Cs=log2_Cs)
            outcome = fitted.outcome(fold.test, METRICS[request.metric].needs_scores, with_losses=True)
            if self.method.linear:  # Of equals, the one with the fewest features wins.
                n_used = sum(np.array([path.n_used[-1] for path in node.paths]) for node in fitted.nodes)
                outcome = replace(outcome, losses=np.broadcast_to(n_used, outcome.predicted.shape))
            return outcome

        held = cross_validate(answer, self.folds)
        losses = np.zeros(math.prod(shape)) if held.outcome.losses is None else held.outcome.losses.mean(axis=0)
        scores = tuning_scores(request.metric, held.outcome)
        return LineScores(held.rows, scores.reshape(-1, *shape), losses.reshape(shape))

    def _left_out(self, request: Request, log2_Cs: Sequence[float]) -> LineScores:
        tuner = next(tuner for tuner in self.method.tuners if tuner.criterion == self.task.criterion)
        (rows, training), Cs = self.training, 2.0 ** np.array(log2_Cs or [0.0])
        found = left_out_scores(tuner, training.X, training.labels, request, Cs, self.task.realization.scale)
        return replace(found, rows=rows[found.rows])
