"""Synthetic tables, and a way to run `fit` on one."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.signal import lfilter


def framed(X, labels, **others):
    names = np.array(["ok", "worn", "broken"])[labels] if labels.dtype.kind == "i" else labels.round(4)
    return pd.DataFrame(np.round(X, 3)).add_prefix("x").assign(**others, label=names)


def blobs(seed=0, rows=120, columns=3, apart=2.5, classes=2):
    """The classes differ in the first two columns."""
    random = np.random.default_rng(seed)
    labels = random.permutation(np.arange(rows) % classes)
    return framed(random.normal(size=(rows, columns)) + apart * np.outer(labels, np.arange(columns) < 2), labels)


def noise_in_runs(seed, runs=50, length=5, jitter=0.05, columns=5):
    random = np.random.default_rng(seed)
    run = np.repeat(np.arange(runs), length)
    X = random.normal(size=(runs, columns))[run] + jitter * random.normal(size=(len(run), columns))
    return framed(X, random.permutation(np.arange(runs) % 2)[run])


def wandering(seed, rows, columns=5, memory=0.95):
    return lfilter([1], [1, -memory], np.random.default_rng(seed).normal(size=(rows, columns)), axis=0)


def fit(kmpsvm, table, *options, vectors=2, folds=2):
    """The report, with what was printed. `table` is a DataFrame, or files that exist."""
    if isinstance(table, pd.DataFrame):
        table.to_csv("data.csv", index=False)
        table = ["data.csv"]
    size = ["--vectors", vectors] if vectors else []
    result = kmpsvm("fit", *table, "-o", "model.json", "--json", "report.json", *size, "--folds", folds, *options)
    return json.loads(Path("report.json").read_text()) | {"stdout": result.stdout, "stderr": result.stderr}


def recordings(seed, each, rows=120):
    """Tables and their classes, which differ only in how fast the signal moves."""
    random, speeds = np.random.default_rng(seed), {"slow": 0.15, "brisk": 0.5, "fast": 1.3}
    classes = [name for name in speeds for _ in range(each)]
    angles = (speeds[name] * np.arange(rows)[:, None] + random.uniform(0, 7, 2) for name in classes)
    signals = (np.sin(angle) + random.normal(0, 0.03, angle.shape) for angle in angles)
    return [pd.DataFrame(signal.round(3), columns=["ax", "ay"]) for signal in signals], classes
