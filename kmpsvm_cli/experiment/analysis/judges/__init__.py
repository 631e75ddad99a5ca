"""A judge for each kind of claim. It turns the sweeps that the claim names into a finding."""

from collections.abc import Callable

from .comparisons import judge_comparison, judge_fall
from .finding import Case, Finding
from .parameters import judge_adjustment, judge_optimum
from .sizes import judge_peak, judge_selection, judge_sparsity
from .stated import judge_accuracy, judge_size

JUDGES: dict[str, Callable[[Case], Finding]] = {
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
