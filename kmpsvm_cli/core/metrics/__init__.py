"""The measures of a prediction's quality, by the names that configs and tables use."""

from .auc import AreaUnderCurve
from .counting import Accuracy, BalancedAccuracy, MacroF1, Matthews
from .metric import Metric, Outcome
from .numeric import MeanAbsoluteError, RootMeanSquaredError, RSquared

__all__ = ["METRICS", "Metric", "Outcome"]

METRICS: dict[str, Metric] = {
    "accuracy": Accuracy(),
    "balanced_accuracy": BalancedAccuracy(),
    "macro_f1": MacroF1(),
    "mcc": Matthews(),
    "auc": AreaUnderCurve(),
    "rmse": RootMeanSquaredError(),
    "mae": MeanAbsoluteError(),
    "r2": RSquared(),
}
