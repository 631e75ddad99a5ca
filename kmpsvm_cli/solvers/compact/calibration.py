"""Turning held-out outputs into log-odds: one positive slope for all classes, and an offset for each."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax

from ...core.arrays import Floats, Indices
from ...core.problem import OneVsRest


def class_scores(outputs: Floats) -> Floats:
    """(rows, classes). A single output is the second class's log-odds against the first."""
    return OneVsRest(max(2, outputs.shape[1])).scores(outputs)


@dataclass(frozen=True)
class Calibration:
    slope: float
    offsets: Floats  # (outputs,)
    log_loss: float  # on the rows that it was fitted to


def calibrate(outputs: Floats, classes: Indices, weights: Floats) -> Calibration:
    """Maximum likelihood with a weak prior, which keeps the slope finite when a few rows separate perfectly."""
    truth = np.eye(max(2, outputs.shape[1]))[classes]
    typical_slope = np.log(2.0)  # A squared loss estimates 2p - 1, whose log-odds rise by 2 near p = 1/2.

    def objective(parameters: Floats) -> tuple[float, Floats]:
        slope = np.exp(typical_slope + parameters[0])
        logs = log_softmax(class_scores(slope * outputs + parameters[1:]), axis=1)
        excess = (weights[:, None] * (np.exp(logs) - truth))[:, -outputs.shape[1] :]
        gradient = np.append(slope * np.vdot(excess, outputs), excess.sum(axis=0))
        return 2 * parameters @ parameters - weights @ (logs * truth).sum(axis=1), gradient + 4 * parameters

    bounds = [(-10, 10)] + [(None, None)] * outputs.shape[1]
    found = minimize(objective, np.zeros(len(bounds)), jac=True, method="L-BFGS-B", bounds=bounds).x
    log_loss = (objective(found)[0] - 2 * found @ found) / weights.sum()
    return Calibration(np.exp(typical_slope + found[0]), found[1:], log_loss)
