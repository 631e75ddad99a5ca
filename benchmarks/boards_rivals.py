"""The small models that `boards.py` compares: kmp-compact in int8, and emlearn's forests and networks."""

import sys
import warnings
from collections.abc import Callable
from copy import copy, deepcopy
from dataclasses import dataclass
from functools import partial
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestClassifier
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier
from sklearn.preprocessing import StandardScaler

from kmpsvm_cli.datasets.dataset import Dataset
from kmpsvm_cli.evaluation.holdout import Holdout
from kmpsvm_cli.export.expansion import expand
from kmpsvm_cli.export.formats import ExportOptions, export_header
from kmpsvm_cli.export.int8.integer_model import integer_model
from kmpsvm_cli.export.int8.size import int8_bytes, planned_bytes
from kmpsvm_cli.training.trainer import FitSettings, Trainer

sys.path.append(str(Path(__file__).parent.parent / "tests"))
import simulators

with np.errstate():  # Importing emlearn turns numpy's every underflow into an exception.
    import emlearn.net

INCLUDE_EMLEARN = f"-I{emlearn.includedir}"
BOARD_NAMES = {"uno": "Uno", "m0": "Cortex-M0", "m4f": "Cortex-M4F"}
CODE = 440  # bytes, a little over what the int8 header's integer entry takes on a Cortex-M4F
MOST_VECTORS = 60
FOREST_SIZES, MOST_LEAVES = (1, 3, 4, 5, 7, 9, 12, 15, 20, 25), 1400
SPLIT = 8  # bytes at least: a load, a comparison, a branch and a result


@dataclass
class Candidate:
    name: str  # vectors × inputs, trees × leaves, or hidden units
    labels: np.ndarray  # what it predicts for every row that it was not trained on
    rows: np.ndarray  # those rows, as its C function takes them
    header: Callable[[], str]  # gives the C source
    call: str
    least_flash: int  # It cannot be smaller, which saves building most candidates.


def on_board(board, source, call, rows, answers):
    with TemporaryDirectory() as folder:
        (header := Path(folder, "model.h")).write_text(source)
        result = simulators.run(board, header, call, rows, folder, [INCLUDE_EMLEARN])
    if not result.fits or result.answers != answers.tolist():
        raise RuntimeError(f"{call} does not give Python's answers on {board}:\n{result.log}")
    return result


def trainer(X, y):
    features = pd.DataFrame(X).add_prefix("x")
    classes = tuple(map(str, range(y.max() + 1))) if y.dtype.kind == "i" else ()
    return Trainer(Dataset(features=features, labels=y, classes=classes), Holdout.of_rows(len(y)), FitSettings())


def compact_models(X, y, others, budgets):
    """For each budget, as many vectors as fit with all the inputs, and with as few as leave room for twice as many."""
    fitting, outputs = trainer(X, y), 1 if y.max() == 1 else y.max() + 1

    def room(budget, inputs):
        sizes = range(1, MOST_VECTORS + 1)
        return sum(planned_bytes(size, inputs, outputs, inputs < X.shape[1]) + CODE <= budget for size in sizes)

    shapes = set()
    for budget in budgets:
        most = room(budget, X.shape[1])
        fewer = [count for count in range(1, X.shape[1]) if room(budget, count) >= max(2 * most, outputs + 2)]
        shapes |= {(most, X.shape[1]), *((room(budget, count), count) for count in fewer[-1:])}
        if not fewer and not most:
            shapes.add((room(budget, 1), 1))
    for vectors, inputs in sorted(shape for shape in shapes if shape[0]):
        model = fitting.fit(vectors, False, inputs).model
        integer = integer_model(expand(model))
        rows = integer.inputs.multiplied(others)
        used = len(model.inputs) - len(model.unused)
        yield Candidate(
            f"{model.n_vectors} × {used}",
            model.problem.predictions(integer.outputs(rows)),
            rows,
            lambda model=model: export_header(model, ExportOptions("int8")).content.decode(),
            "kmpsvm_predict_q(x)",
            int8_bytes(model),
        )


def forests(X, y, others):
    """With int16 inputs and a majority vote, which are emlearn's smallest and quickest."""
    whole = (np.rint(X) == X).all(axis=0) & (np.abs(X).max(axis=0) < 32767)
    multipliers = np.where(whole, 1, 10 ** np.floor(np.log10(32767 / np.abs(X).max(axis=0).clip(1e-9))))
    X, others = (np.rint(np.clip(rows * multipliers, -32767, 32767)).astype(np.int16) for rows in (X, others))
    for leaves, share in product(np.geomspace(4, 700, 19).round().astype(int).tolist(), ("sqrt", 0.5, None)):
        # With every input to choose from, it is one plain tree. Otherwise, each smaller forest is a part of this one.
        most = min(max(FOREST_SIZES), MOST_LEAVES // leaves) if share else 1
        options = {"max_leaf_nodes": leaves, "max_features": share, "bootstrap": bool(share), "random_state": 0}
        forest = RandomForestClassifier(most, **options).fit(X, y)
        votes, deciding = np.zeros((len(others), y.max() + 1), int), 0
        for count, tree in enumerate(forest.estimators_, 1):
            votes[np.arange(len(others)), tree.predict(others).astype(int)] += 1
            nodes = tree.tree_
            classes, inner = nodes.value[:, 0].argmax(axis=1), nodes.children_left >= 0
            deciding += np.sum(classes[nodes.children_left[inner]] != classes[nodes.children_right[inner]])
            if count in FOREST_SIZES:
                function = "net_predict" if count > 1 else "net_tree_0"  # One tree needs no vote.
                source, call = partial(forest_source, forest, count), f"{function}(x, {X.shape[1]})"
                yield Candidate(f"{count} × {leaves}", votes.argmax(axis=1), others, source, call, SPLIT * deciding)


def forest_source(forest, count):
    part = copy(forest)
    part.estimators_ = deepcopy(forest.estimators_[:count])
    for tree in part.estimators_:  # emlearn tests x < int(threshold), where scikit-learn tests x <= threshold.
        tree.tree_.threshold[:] = np.floor(tree.tree_.threshold) + 1
    return emlearn.convert(part, method="inline").save(name="net", include_proba=False)


def networks(X, y, others, most_flash):
    """One hidden layer. They get their inputs standardised free of charge, and need no softmax."""
    scaler = StandardScaler().fit(X)
    X, others = scaler.transform(X), scaler.transform(others).astype(np.float32)
    outputs = 1 if y.max() == 1 else y.max() + 1
    for hidden, alpha in product((1, 2, 3, 4, 6, 8, 12, 16, 24, 36), (0.3, 3.0)):
        if (size := 4 * (hidden * (X.shape[1] + 1 + outputs) + outputs)) > most_flash:
            continue
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            network = MLPClassifier((hidden,), solver="lbfgs", alpha=alpha, max_iter=200, random_state=0).fit(X, y)
        biases = [network.intercepts_[0], network.intercepts_[1] + 0.5]  # emlearn compares a lone output with 0.5.
        source = emlearn.net.c_generate_net_loadable(["relu", "identity"], network.coefs_, biases, "net")
        call = f"net_predict(x, {X.shape[1]})"
        yield Candidate(str(hidden), network.predict(others), others, lambda text=source: text, call, size)
