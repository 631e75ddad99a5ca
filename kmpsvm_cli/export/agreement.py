"""How closely an export's outputs follow the model's."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..core.arrays import Floats
from ..core.table_model import TableModel
from .rows import Rows

MOST_CHANGE = 0.01  # of the labels, or of a predicted value's standard deviation
MOST_POINTS = 0.3  # of accuracy
RUINED = 0.1  # a change past which the export is another model


@dataclass(frozen=True)
class Agreement:
    change: float  # the share of labels that differ; or the values' RMS difference over their standard deviation
    points_lost: float  # of accuracy, or 0 if that is not known
    text: str

    @property
    def good(self) -> bool:
        return self.change < MOST_CHANGE and self.points_lost <= MOST_POINTS

    @property
    def ruined(self) -> bool:
        return not self.change <= RUINED


def compare(model: TableModel, rows: Rows, outputs: Floats) -> Agreement:
    wanted, given = model.problem.predictions(rows.outputs), model.problem.predictions(outputs)
    truth = np.full(len(wanted), None) if rows.truth is None else rows.truth
    known = ~pd.isna(truth)

    if model.problem.numeric:
        difference = _rms(given - wanted)
        change = difference / spread(wanted)
        text = f"on {rows}, values move by {difference:.2g} (RMS), which is {change:.2%} of their spread"
        if known.any():
            before, after = (_rms(values[known] - truth[known]) for values in (wanted, given))
            text += f", and the RMSE goes from {before:.5g} to {after:.5g}"
        return Agreement(change, 0.0, text)

    changed, points_lost = wanted != given, 0.0
    text = f"on {rows}, {changed.mean():.2%} of labels change ({changed.sum():,})"
    if known.any():
        names = np.array(model.classes, dtype=object)
        before, after = (float(np.mean(names[labels[known]] == truth[known])) for labels in (wanted, given))
        text += f", and the accuracy goes from {before:.4f} to {after:.4f}"
        points_lost = round(100 * (before - after), 9)
    return Agreement(float(changed.mean()), points_lost, text)


def spread(values: Floats) -> float:
    """Their standard deviation or, if they are all alike, their size."""
    varied = np.ptp(values) > 1e-12 * np.abs(values).max()
    return float(values.std() if varied else np.abs(values).max() or 1.0)


def _rms(values: Floats) -> float:
    return float(np.sqrt(np.mean(values**2)))
