"""A judge for each kind of claim. It turns the sweeps that the claim names into a judgement."""

from collections.abc import Callable

from .comparisons import judge_comparison, judge_fall
from .reported import judge_accuracy, judge_optimum, judge_peak, judge_size
from .sparsity import judge_adjustment, judge_selection, judge_sparsity
from .verdict import Case, Judgement

JUDGES: dict[str, Callable[[Case], Judgement]] = {
    "accuracy": judge_accuracy,
    "size": judge_size,
    "peak": judge_peak,
    "falls": judge_fall,
    "leads": judge_comparison,
    "similar": judge_comparison,
    "sparser": judge_sparsity,
    "optimum": judge_optimum,
    "selects": judge_selection,
    "adjusts": judge_adjustment,
}
