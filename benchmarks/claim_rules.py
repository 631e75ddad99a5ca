"""The rules for a best size or cell, for a lead over a range, and for a crossover, on scores whose truth is known.

benchmarks/verdicts.py fits real models, and so knows only which of them are equal. Here the true curves are given, and
each realisation adds noise to them. `peak` and `optimum` share one rule, so one table serves both.
"""

from itertools import product

import numpy as np
from measure import TARGET_HEADER, against, print_table
from scipy.signal import lfilter
from scipy.stats import norm
from verdicts import claim, fake_sweep

from kmpsvm_cli.evaluation.claims import FAILS, HOLDS, IN_PART, INCONCLUSIVE, THIS_TABLE
from kmpsvm_cli.evaluation.estimate import Estimate
from kmpsvm_cli.evaluation.resampling import Resampling
from kmpsvm_cli.experiment.analysis.judges import judge
from kmpsvm_cli.experiment.analysis.judges.case import Case
from kmpsvm_cli.experiment.analysis.judges.crossover import find_crossover
from kmpsvm_cli.experiment.analysis.judges.shortfall import held_out_lead, shortfall

MARGIN, LEVEL = 0.01, 0.8
SIZES = np.arange(1, 61)
CROSSOVER = 30
# The share of the shortfall by which each candidate beats the paper's, which is the first.
SHAPES = {
    "one better": lambda count: np.arange(count) == count // 2,
    "all better": lambda count: np.arange(count) > 0,
    "a hill": lambda count: np.sin(np.pi * np.arange(count) / count) ** 2,
}


def noisy(truth, realizations, spread, generator, memory=0.0):
    """Return scores on one table. With `memory`, neighbouring sizes or cells have that correlation."""
    noise = generator.standard_normal((realizations, 50 + len(truth)))
    return Estimate.of_splits(truth + spread * lfilter([np.sqrt(1 - memory**2)], [1, -memory], noise)[:, 50:])


def on_a_new_table(truth, realizations, generator, rows=600):
    """Return scores on half of a fresh table's rows. A row's luck is partly shared, partly one candidate's for good."""
    lasting = 0.97 * generator.standard_normal((rows, 1)) + 0.2 * generator.standard_normal((rows, len(truth)))
    orders = [generator.permutation(rows) for _ in range(realizations)]
    trained, tested = [order[: rows // 2] for order in orders], [order[rows // 2 :] for order in orders]
    passing = np.sqrt(1 - 0.97**2 - 0.2**2) * generator.standard_normal((realizations, rows // 2, len(truth)))
    right = list(lasting[np.array(tested)] + passing < norm.ppf(truth))
    return Resampling(tested, None, trained=trained).estimates(np.mean(right, axis=1), right, counted=True)


def shortfall_verdicts(draw, shape, count, margin, times_the_margin, trials):
    """Return the shares that hold and that fail, by our rule and then by the plain interval of the held-out lead."""
    truth, is_papers = LEVEL + times_the_margin * margin * SHAPES[shape](count), np.arange(count) == 0
    generator, found = np.random.default_rng(0), []
    for _ in range(trials):
        scores = draw(truth, generator)
        verdict = shortfall(scores, is_papers, margin, (-1, 1)).verdict
        plain = held_out_lead(scores[np.arange(1, count)], scores[[0]])
        (mean,), (reach,) = plain.mean, plain.margin()
        found.append([verdict == HOLDS, verdict == FAILS, mean + reach <= margin, mean - reach > margin])
    return np.mean(found, axis=0)


def shortfall_rates(draw, shape, count, margin, trials):
    """Return the six rates that SHORTFALL_HEADER names."""
    one = shortfall_verdicts(draw, shape, count, margin, 1, trials)
    none, two = (shortfall_verdicts(draw, shape, count, margin, times, trials // 4) for times in (0, 2))
    return [none[0], none[1], one[0] + one[1], two[0], two[1], one[2] + one[3]]


SHORTFALL_HEADER = (
    *("none: holds", "none: fails", "one margin: decisive", "two margins: holds", "two margins: fails"),
    "plain interval at one margin: decisive",
)


def shortfalls_on_this_table(realizations, shape, count, spread, trials):
    def draw(truth, generator):
        return noisy(truth, realizations, spread, generator, memory=0.9 if shape == "a hill" else 0.0)

    return shortfall_rates(draw, shape, count, MARGIN, trials)


def shortfalls_on_new_data(realizations, shape, trials):
    def draw(truth, generator):
        return on_a_new_table(truth, realizations, generator)

    return shortfall_rates(draw, shape, 20, 4 * MARGIN, trials)  # So few rows can decide only a wide margin.


def range_cases(claimed, lead, realizations, trials, rivals=1):
    """Yield cases in which the subject truly leads each rival by `lead`, size by size."""
    generator = np.random.default_rng(0)
    for _ in range(trials):
        truths = [LEVEL + lead, *[np.full(len(SIZES), LEVEL)] * rivals]
        subject, *others = (fake_sweep(noisy(truth, realizations, 0.005, generator, 0.8), SIZES) for truth in truths)
        yield Case(claimed, [subject], others, about=THIS_TABLE, verdict_only=True)


def range_rates(realizations, trials):
    """Return the five rates that RANGE_HEADER names."""
    everywhere = claim("leads", sizes=SIZES.tolist(), every_size=True)

    def verdicts(claimed, lead, trials):
        return np.array([judge(case).verdict for case in range_cases(claimed, lead, realizations, trials)])

    level = np.zeros(len(SIZES))
    behind_at_first = verdicts(everywhere, np.where(SIZES <= 5, -0.02, 0.02), trials // 4)
    return [
        np.mean(verdicts(everywhere, level, trials) != INCONCLUSIVE),
        np.mean(np.isin(verdicts(everywhere, np.where(SIZES <= CROSSOVER, 0.02, 0), trials), [IN_PART, FAILS])),
        np.mean(behind_at_first == HOLDS),
        np.mean(behind_at_first == IN_PART),
        np.mean(verdicts(claim("similar", sizes=SIZES.tolist()), level + 2 * MARGIN, trials // 4) == HOLDS),
    ]


RANGE_HEADER = (
    *("equals: decisive", "ahead, then level: said to be behind", "behind at five sizes: holds"),
    *("behind at five sizes: holds in part", "two margins apart: alike"),
)


def crossover_coverage(realizations, slope, rivals, trials):
    """Return how often the interval covers the true crossover. An open end covers all beyond it."""
    claimed = claim("leads", sizes=list(range(1, CROSSOVER + 1)), crossover=CROSSOVER)
    cases = range_cases(claimed, slope * (CROSSOVER + 0.5 - SIZES), realizations, trials, rivals)
    return np.mean([not (found.low > CROSSOVER or found.high < CROSSOVER) for found in map(find_crossover, cases)])


def percents(shares):
    return [f"{100 * share:.1f}" for share in shares]


def shortfall_targets():
    """Print the table of shortfalls, and return the rows of its targets."""
    found = {}
    for realizations, shape in product((3, 5, 20), SHAPES):
        designs = [(20, 0.002), (20, 0.01), (200, 0.005)]
        found["this table", realizations, shape] = [
            shortfalls_on_this_table(realizations, shape, count, spread, 400) for count, spread in designs
        ]
    for realizations, shape in product((3, 10), SHAPES):
        found["new data", realizations, shape] = [shortfalls_on_new_data(realizations, shape, 200)]
    print_table(
        "A best size or cell: percent of verdicts, by the true shortfall; the greatest over candidates and noise",
        ("about", "realisations", "shape", *SHORTFALL_HEADER),
        [(*design, *percents(np.max(rates, axis=0))) for design, rates in found.items()],
    )
    worst = np.vstack(list(found.values())).max(axis=0)
    return [
        against("a choice as good as any fails, worst design", worst[1], high=0.07),
        against("a shortfall of exactly the margin is decided, worst design", worst[2], high=0.07),
        against("a shortfall of twice the margin holds, worst design", worst[3], high=0.05),
    ]


def range_targets():
    """Print the tables of ranges and crossovers, and return the rows of their targets."""
    ranges = {count: range_rates(count, 400) for count in (3, 5, 20)}
    rows = [(count, *percents(rates)) for count, rates in ranges.items()]
    print_table("A range of 60 sizes on this table: percent of verdicts", ("realisations", *RANGE_HEADER), rows)
    designs = product((5, 20), (0.0002, 0.001), (1, 3))
    covered = {design: crossover_coverage(*design, 200) for design in designs}
    header = "realisations", "fall of the lead at each size", "equal rivals", "percent covered"
    print_table("A crossover's interval", header, [(*design, *percents([share])) for design, share in covered.items()])
    worst = np.max(list(ranges.values()), axis=0)
    return [
        against("a range between equals is decided, worst design", worst[0], high=0.07),
        against("a method that is never behind is said to be, worst design", worst[1], high=0.07),
        against("methods twice the margin apart are alike, worst design", worst[4], high=0.05),
        against("crossovers covered, worst design", min(covered.values()), low=0.9),
    ]


if __name__ == "__main__":
    print_table("Targets", TARGET_HEADER, [*shortfall_targets(), *range_targets()])
