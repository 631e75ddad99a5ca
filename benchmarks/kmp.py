"""KMP's speed and memory: 400 vectors from 6,000 Adult rows, on all cores, building the kernel included."""

from functools import partial
from unittest.mock import patch

import numpy as np
from fastcan import FastCan
from measure import TARGET_HEADER, against, in_fresh_process, peak_bytes, print_table, seconds, split_of
from sklearn.linear_model import OrthogonalMatchingPursuit

from kmpsvm_cli import KMPClassifier
from kmpsvm_cli.core.kernels import Gaussian
from kmpsvm_cli.solvers.pursuit import kmp

ROWS, VECTORS, GAMMA = 6000, 400, 2.0**-6
METHODS = {
    "KMP-SSE": ("sse", "none"),
    "KMP-SSE, free bias": ("sse", "free"),
    "KMP-LOO": ("loo", "none"),
    "KMP-LOOwb": ("loo", "constrained"),
}


def fit(name, X, y, vectors=VECTORS):
    return KMPClassifier(vectors, *METHODS[name], GAMMA).fit(X, y)


def fit_unscreened(X, y):
    with patch.object(kmp, "SCREENED_FROM", np.inf):
        return fit("KMP-LOO", X, y)


def load_compiled_code(name, X, y):
    with patch.object(kmp, "SCREENED_FROM", 0):
        for vectors in (5, 20):
            fit(name, X[:60], y[:60], vectors)


def memory_of(name):
    X, y, *_ = split_of("adult", ROWS)
    load_compiled_code(name, X, y)
    before = peak_bytes()
    fit(name, X, y)
    return (peak_bytes() - before) / (8 * ROWS**2)


def speed():
    X, y, *_ = split_of("adult", ROWS)
    load_compiled_code("KMP-LOO", X, y)
    kernel, vector, passes = Gaussian(GAMMA).square(X), np.ones(ROWS), []

    def measure(action):
        """Seconds, and passes a step. A shared machine's memory speed drifts, so passes are timed on either side."""
        before = np.median([seconds(lambda: kernel @ vector) for _ in range(50)])
        time = seconds(action)
        passes.append((before + np.median([seconds(lambda: kernel @ vector) for _ in range(50)])) / 2)
        return time, time / VECTORS / passes[-1]

    fits = {name: partial(fit, name, X, y) for name in METHODS}
    fits["KMP-LOO without its screen"] = partial(fit_unscreened, X, y)
    rounds = [[measure(action) for action in fits.values()] for _ in range(5)]
    figures = dict(zip(fits, np.median(rounds, axis=0), strict=True))
    screened, plain = fit("KMP-LOO", X, y), fit_unscreened(X, y)
    peer, omp = FastCan(VECTORS, verbose=0), OrthogonalMatchingPursuit(n_nonzero_coefs=VECTORS, precompute=False)
    figures["fastcan"] = measure(lambda: peer.fit(Gaussian(GAMMA).square(X), y))
    figures["scikit-learn's OMP"] = measure(lambda: omp.fit(Gaussian(GAMMA).square(X), y))
    same = np.all(X[peer.indices_] == X[fit("KMP-SSE, free bias", X, y).support_], axis=1).sum()
    print_table(
        f"A pass takes {1000 * min(passes):.1f} to {1000 * max(passes):.1f} ms; "
        f"fastcan makes the same pick at {same} of {VECTORS} steps",
        ("method", "seconds", "passes a step"),
        [(name, f"{time:.2f}", f"{steps:.2f}") for name, (time, steps) in figures.items()],
    )
    lead = figures["fastcan"][0] / figures["KMP-SSE, free bias"][0]
    rows = [against("fastcan's time over KMP-SSE's (free bias)", lead, 10)]
    rows.append(against("picks that the screen changes", np.sum(screened.support_ != plain.support_), high=0))
    for name, most, memory in (("KMP-SSE", 0.7, 0.97), ("KMP-LOO", 1.3, 1.18), ("KMP-LOOwb", 1.3, 1.18)):
        rows.append(against(f"{name}, passes a step", figures[name][1], high=most))
        rows.append(against(f"{name}, peak memory in kernel matrices", in_fresh_process(memory_of, name), high=memory))
    print_table("Targets", TARGET_HEADER, rows)


def near_the_rank():
    """DNA's first node at the paper's largest size."""
    X, y, *_ = split_of("dna", 2548)
    y = y == np.median(y)
    names = ("KMP-SSE", "KMP-LOO")
    times = np.median([[seconds(partial(fit, name, X, y, 2265)) for name in names] for _ in range(3)], axis=0)
    print_table("2,265 vectors from 2,548 rows of DNA", names, [[f"{time:.2f} s" for time in times]])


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
    speed()
    near_the_rank()
    growth()
