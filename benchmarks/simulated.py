"""Simulated tables, each drawn twice from one source: a file to fit, and many fresh rows that tell the true score."""

import numpy as np
import pandas as pd
from scipy.signal import lfilter

FEATURES = 6


def table(X, labels, **others):
    return pd.DataFrame(X.round(3), columns=[f"x{j}" for j in range(X.shape[1])]).assign(**others, label=labels)


def signal(labels):
    """The classes differ in the first two features."""
    return np.outer(2 * labels - 1, np.arange(FEATURES) < 2) * 0.7


def plain(random, scale):
    labels = random.integers(0, 2, 200 * scale)
    return table(signal(labels) + random.normal(size=(len(labels), FEATURES)), labels)


def repeated(random, scale):
    """100 distinct rows, each up to five times, shuffled."""
    rows = plain(random, scale).iloc[: 100 * scale]
    return rows.iloc[random.permutation(np.repeat(np.arange(len(rows)), random.integers(1, 6, len(rows))))]


def recurring(random, scale):
    """Three columns of three categories, so that equal rows do come again in new data."""
    codes = random.integers(0, 3, (200 * scale, 3))
    lean = np.random.default_rng(0).choice([0.1, 0.9], (3, 3))[codes[:, 0], codes[:, 1]]
    rows = pd.DataFrame(np.array(list("abc"))[codes], columns=["p", "q", "r"])
    return rows.assign(label=(random.random(len(codes)) < lean).astype(int))


def subjects(random, scale):
    """40 subjects of one class each, with eight like rows, one subject after another."""
    subject = np.repeat(np.arange(40 * scale), 8)
    labels = random.permutation(np.arange(40 * scale) % 2)[subject]
    own = random.normal(size=(40 * scale, FEATURES))[subject]
    return table(signal(labels) + 0.9 * own + 0.4 * random.normal(size=own.shape), labels, subject=subject)


def grouped(random, scale):
    return subjects(random, scale).sample(frac=1, random_state=random)


def runs(random, scale):
    """The same, but nothing names the subjects."""
    return subjects(random, scale).drop(columns="subject")


def drifting(random, scale):
    """A log whose readings wander slowly, while the class changes every 10 to 30 rows."""
    spells = np.arange(24 * scale)
    labels = np.repeat(spells % 2, random.integers(10, 31, len(spells)))
    wander = lfilter([np.sqrt(1 - 0.9**2)], [1, -0.9], random.normal(size=(50 + len(labels), FEATURES)), axis=0)[50:]
    return table(signal(labels) + wander, labels)


def quantity(random, scale):
    """A curved target, whose noise has heavy tails and grows with the first feature."""
    X = random.uniform(-1, 1, (300 * scale, 4))
    noise = 0.15 * (1.5 + X[:, 0]) * random.standard_t(5, len(X))
    return table(X, (np.sin(2 * X[:, 0]) + X[:, 1] ** 2 + 0.5 * X[:, 2] + noise).round(4))


KINDS = {kind.__name__: kind for kind in (plain, repeated, recurring, grouped, runs, drifting)}
