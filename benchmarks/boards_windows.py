"""The streaming header on simulated boards, beside emlearn's forests on the same statistics.

The recordings come with seglearn: six channels at 50 Hz from a smartwatch, during seven shoulder exercises
(Burns and others, arXiv:1802.01489). Seven people's train, and the other three's are the test.
"""

import re
from dataclasses import replace
from importlib.metadata import distribution

import numpy as np
import pandas as pd
from boards_rivals import BOARD_NAMES, forest_source, on_board
from measure import print_table
from sklearn.ensemble import RandomForestClassifier

from kmpsvm_cli.core.model import Model
from kmpsvm_cli.core.scaling import robust_scaling
from kmpsvm_cli.core.table_model import Familiar
from kmpsvm_cli.core.windows import runs
from kmpsvm_cli.datasets.dataset import Dataset
from kmpsvm_cli.datasets.windowed import windowed
from kmpsvm_cli.evaluation.holdout import Holdout
from kmpsvm_cli.export.c_float import replay
from kmpsvm_cli.export.expansion import expand
from kmpsvm_cli.export.formats import ExportOptions, export_header
from kmpsvm_cli.export.int8.integer_model import integer_model
from kmpsvm_cli.export.trial_rows import UserTable, users_rows, window_statistics
from kmpsvm_cli.fitting.trainer import FitSettings, Trainer

WINDOW, VECTORS, LAST_TRAINING_SUBJECT = 100, 16, 7
FORESTS = [(5, 16), (20, 32)]  # trees and leaves
BOARD_WINDOWS = 7
HEADER = "model", "accuracy", "board", "flash", "RAM", "cost of a row", "cost of a window's last row"


def recordings(training):
    file = distribution("seglearn").locate_file("seglearn/data/watch_dataset.npy")
    watch = np.load(file, allow_pickle=True).item()
    chosen = np.flatnonzero((watch["subject"] <= LAST_TRAINING_SUBJECT) == training)
    lengths = [len(watch["X"][k]) for k in chosen]
    features = pd.DataFrame(np.vstack([watch["X"][k] for k in chosen]), columns=watch["X_labels"])
    files = np.repeat(np.arange(len(chosen)), lengths)
    return Dataset(features, np.repeat(watch["y"][chosen], lengths), tuple(watch["y_labels"]), groups=files)


def signals_of(model, dataset):
    """(windows, rows, channels), and each window's class."""
    table = UserTable(dataset.features, dataset.labels, runs(len(dataset.labels), dataset.groups))
    rows = users_rows(expand(model), table)
    return rows.readings, rows.truth


def measured(name, source, entry, signals, labels, truth):
    """A line for each board, on which a few of the windows are pushed and must get `labels`."""
    shown = np.linspace(0, len(labels) - 1, BOARD_WINDOWS).astype(int)
    answers = np.full((BOARD_WINDOWS, WINDOW), -1)
    answers[:, -1] = labels[shown]
    source += f"static kmpsvm_stream{entry} stream;\n"
    for board in ("uno", "m0"):
        result = on_board(board, source, f"kmpsvm_push{entry}(&stream, x)", np.vstack(signals[shown]), answers.ravel())
        sizes = (
            result.flash,
            result.ram + result.stack,
            result.cost,
            round(np.median(result.costs[WINDOW - 1 :: WINDOW])),
        )
        yield name, f"{np.mean(labels == truth):.3f}", BOARD_NAMES[board], *(f"{size:,}" for size in sizes)


def compact_lines(model, signals, truth):
    integer = integer_model(expand(model))
    counts = integer.inputs.multiplied(signals)
    statistics = window_statistics(signals)
    wanted = model.problem.predictions(model.of_statistics.outputs(statistics))
    for precision, entry, given, outputs in [
        ("int8", "_q", counts, integer.outputs(counts)),
        ("float", "", signals, replay(expand(model), statistics, "float")),
    ]:
        labels = model.problem.predictions(outputs)
        print(f"{precision} agrees with predict on {np.mean(labels == wanted):.2%} of {len(labels):,} windows")
        source = export_header(model, ExportOptions(precision)).content.decode()
        yield from measured(f"{model.n_vectors} vectors, {precision}", source, entry, given, labels, truth)


def forest_lines(model, training, test):
    """A forest takes the place of the vectors in an int8 header that works out every statistic."""
    (signals, labels), (others, truth) = training, test
    X, classes = window_statistics(signals), len(model.classes)
    blank = Model(model.model.kernel, 0 * X[:1], np.ones((1, classes)), np.arange(classes) / 2, robust_scaling(X))
    host = replace(model, model=blank, familiar=Familiar())
    inputs, source = integer_model(expand(host)).inputs, export_header(host, ExportOptions("int8")).content.decode()
    ending = r"int32_t outputs\[\d+\];\s+kmpsvm_evaluate\(.*\s+return kmpsvm_decide\(outputs\);"
    source = re.sub(ending, f"return net_predict(s->statistics, {X.shape[1]});", source)
    counts = inputs.multiplied(others)
    X, statistics = inputs.received(inputs.multiplied(signals)), inputs.received(counts)
    for trees, leaves in FORESTS:
        forest = RandomForestClassifier(trees, max_leaf_nodes=leaves, random_state=0).fit(X, labels)
        votes = sum(np.eye(classes)[tree.predict(statistics).astype(int)] for tree in forest.estimators_)
        name, both = f"emlearn, {trees} trees of {leaves} leaves", forest_source(forest, trees) + source
        yield from measured(name, both, "_q", counts, votes.argmax(axis=1), truth)
    full = RandomForestClassifier(100, random_state=0).fit(X, labels)
    print(f"100 full trees score {full.score(statistics, truth):.3f}")


def print_windows():
    training = recordings(training=True)
    table, windowing = windowed(training, WINDOW)
    holdout = Holdout("groups", table.groups, "recordings")
    model = Trainer(table, holdout, FitSettings(windowing=windowing)).fit(VECTORS, quantiles=False).model
    test = signals_of(model, recordings(training=False))
    lines = [*compact_lines(model, *test), *forest_lines(model, signals_of(model, training), test)]
    print_table(f"Windows of {WINDOW} rows of six channels", HEADER, lines)


if __name__ == "__main__":
    print_windows()
