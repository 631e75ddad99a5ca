"""KMP's speed and memory: 400 vectors from 6,000 Adult rows, on all cores, building the kernel included.

To print only some tables, name their functions, as in `python benchmarks/kmp.py passes variants`.
"""

import sys
from functools import partial
from unittest.mock import patch

import numpy as np
from fastcan import FastCan
from measure import TARGET_HEADER, against, in_fresh_process, peak_bytes, print_table, seconds, split_of
from sklearn.linear_model import OrthogonalMatchingPursuit

from kmpsvm_cli import KMPClassifier
from kmpsvm_cli.core.kernels import Gaussian
from kmpsvm_cli.solvers.candidates import distinct_rows
from kmpsvm_cli.solvers.pursuit import kmp, squared_error
from kmpsvm_cli.solvers.pursuit.dual import fit_kmp_dual
from kmpsvm_cli.solvers.pursuit.swap import fit_kmp_swap

ROWS, VECTORS, GAMMA = 6000, 400, 2.0**-6
METHODS = {
    "KMP-SSE": ("sse", "none"),
    "KMP-SSE, free bias": ("sse", "free"),
    "KMP-LOO": ("loo", "none"),
    "KMP-LOOwb": ("loo", "constrained"),
}
MOST_PASSES = {"KMP-SSE": 0.5, "KMP-LOO": 1.3, "KMP-LOOwb": 1.3}
MOST_MEMORY = {"KMP-SSE": 0.73, "KMP-LOO": 0.96, "KMP-LOOwb": 0.88}  # those of release 0.2


def fit(name, X, y, vectors=VECTORS):
    return KMPClassifier(vectors, *METHODS[name], GAMMA).fit(X, y)


def load_compiled_code(X, y):
    for name in METHODS:
        fit(name, X[:60], y[:60], 40)
        with patch.object(kmp, "SCREENED_FROM", 0):
            fit(name, X[:60], y[:60], 5)


def memory_of(name):
    X, y, *_ = split_of("adult", ROWS)
    load_compiled_code(X, y)
    before = peak_bytes()
    fit(name, X, y)
    return (peak_bytes() - before) / (8 * ROWS**2)


def pass_timer(X):
    """Return a function that gives an action's seconds and its passes a step, and the list of each pass's seconds."""
    kernel, vector, pass_seconds = Gaussian(GAMMA).square(X), np.ones(ROWS), []

    def measure(action):
        # A shared machine's memory speed drifts, so passes are timed on either side.
        before = np.median([seconds(lambda: kernel @ vector) for _ in range(15)])
        time = seconds(action)
        pass_seconds.append((before + np.median([seconds(lambda: kernel @ vector) for _ in range(15)])) / 2)
        return time, time / VECTORS / pass_seconds[-1]

    return measure, pass_seconds


def passes():
    X, y, *_ = split_of("adult", ROWS)
    load_compiled_code(X, y)
    measure, _ = pass_timer(X)
    runs = {name: [measure(partial(fit, name, X, y))[1] for _ in range(5)] for name in MOST_PASSES}
    rows = [(name, *(f"{steps:.2f}" for steps in runs[name])) for name in runs]
    print_table("Passes a step", ("method", *(f"run {number}" for number in range(1, 6))), rows)
    rows = [against(f"{name}, worst of five", max(runs[name]), high=most) for name, most in MOST_PASSES.items()]
    print_table("Targets", TARGET_HEADER, rows)


def speed():
    X, y, *_ = split_of("adult", ROWS)
    load_compiled_code(X, y)
    measure, pass_seconds = pass_timer(X)
    rounds = [[measure(partial(fit, name, X, y)) for name in METHODS] for _ in range(5)]
    figures = dict(zip(METHODS, np.median(rounds, axis=0), strict=True))
    peer, omp = FastCan(VECTORS, verbose=0), OrthogonalMatchingPursuit(n_nonzero_coefs=VECTORS, precompute=False)
    # Given copies of a row, fastcan may pick a second one for the sake of its rounding errors.
    first_rows, _ = distinct_rows(X)
    distinct = X[first_rows]
    figures["fastcan"] = measure(lambda: peer.fit(Gaussian(GAMMA).matrix(X, distinct), y))
    figures["scikit-learn's OMP"] = measure(lambda: omp.fit(Gaussian(GAMMA).matrix(X, distinct), y))
    same = np.all(distinct[peer.indices_] == X[fit("KMP-SSE, free bias", X, y).support_], axis=1).sum()
    print_table(
        f"Ours are medians of five, and the peers fit once. A pass takes {1000 * min(pass_seconds):.1f} to "
        f"{1000 * max(pass_seconds):.1f} ms; fastcan makes the same pick at {same} of {VECTORS} steps",
        ("method", "seconds", "passes a step"),
        [(name, f"{time:.2f}", f"{steps:.2f}") for name, (time, steps) in figures.items()],
    )
    lead = figures["fastcan"][0] / figures["KMP-SSE, free bias"][0]
    print_table("Targets", TARGET_HEADER, [against("fastcan's time over KMP-SSE's (free bias)", lead, 10)])


def memory():
    rows = [against(name, in_fresh_process(memory_of, name), high=most) for name, most in MOST_MEMORY.items()]
    print_table("Peak memory above the imports, in kernel matrices", TARGET_HEADER, rows)


def shortcuts():
    """The forecast is for long paths, such as DNA's first node at the paper's largest size."""
    adult, (X, y, *_) = split_of("adult", ROWS)[:2], split_of("dna", 2548)
    load_compiled_code(*adult)
    no_screen, no_forecast = (kmp, "SCREENED_FROM", np.inf), (squared_error, "FORECAST_UP_TO", 0)
    rows = []
    for shortcut, arguments, switch in (
        ("KMP-SSE's screen", ("KMP-SSE", *adult), no_screen),
        ("KMP-LOO's screen", ("KMP-LOO", *adult), no_screen),
        (
            "KMP-SSE's forecast, 2,265 vectors from 2,548 rows of DNA",
            ("KMP-SSE", X, y == np.median(y), 2265),
            no_forecast,
        ),
    ):
        time, picks = time_and_picks(*arguments)
        with patch.object(*switch):
            plain_time, plain_picks = time_and_picks(*arguments)
        rows.append((shortcut, f"{time:.2f}", f"{plain_time:.2f}", np.sum(picks != plain_picks)))
    print_table("Shortcuts", ("shortcut", "seconds with it", "without it", "picks changed"), rows)


def time_and_picks(*arguments):
    models = []
    return seconds(lambda: models.append(fit(*arguments)), 2), models[0].support_


def variants():
    X, y, *_ = split_of("adult", 3000)
    kernel = Gaussian(GAMMA)
    fits = {
        "KMP-SSE": lambda size: fit("KMP-SSE", X, y, size),
        "KMP-dual": lambda size: fit_kmp_dual(X, y, kernel, 4.0, [size]),
        "KMP-swap": lambda size: fit_kmp_swap(X, y, kernel, [size]),
    }
    for action in fits.values():
        action(20)  # loads the compiled code
    times = {name: [seconds(partial(action, size)) for size in (100, VECTORS)] for name, action in fits.items()}
    rows = [(name, *(f"{time:.2f}" for time in times[name])) for name in times]
    print_table("Seconds on 3,000 rows", ("method", "100 vectors", f"{VECTORS} vectors"), rows)
    rows = [
        against(f"{name}'s time over KMP-SSE's", times[name][1] / times["KMP-SSE"][1], high=most)
        for name, most in (("KMP-dual", 10), ("KMP-swap", 15))
    ]
    print_table("Targets", TARGET_HEADER, rows)


def growth():
    X, y, *_ = split_of("adult", 12_000)
    order = np.random.default_rng(0).permutation(len(X))
    rows = []
    for name in ("KMP-SSE", "KMP-LOO"):
        for varied, points in (
            ("rows", [(count, 100) for count in (3000, 6000, 12_000)]),
            ("vectors", [(ROWS, count) for count in (100, 200, 400)]),
        ):
            times = [seconds(partial(fit, name, X[order[:n]], y[order[:n]], m), 2) for n, m in points]
            counts = [point[varied == "vectors"] for point in points]
            exponent = np.polyfit(np.log(counts), np.log(times), 1)[0]
            listed = " / ".join(f"{count:,}" for count in counts), " / ".join(f"{time:.2f}" for time in times)
            rows.append((name, f"{listed[0]} {varied}", listed[1], f"{exponent:.2f}"))
    print_table("Growth, at 100 vectors or 6,000 rows", ("method", "sizes", "seconds", "exponent"), rows)


if __name__ == "__main__":
    sections = (speed, passes, memory, shortcuts, variants, growth)
    for section in [section for section in sections if section.__name__ in sys.argv] or sections:
        section()
