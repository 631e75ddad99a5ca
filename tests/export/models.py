"""Models of every kind that export must take, each with new rows. They are fitted by least squares, to be quick."""

from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd

from kmpsvm_cli import KMPClassifier, KMPRegressor, load_model, save_model
from kmpsvm_cli.core.encoding import Encoding
from kmpsvm_cli.core.kernels import make_kernel
from kmpsvm_cli.core.model import Model
from kmpsvm_cli.core.problem import OneVsRest, Regression
from kmpsvm_cli.core.scaling import quantile_scaling, robust_scaling
from kmpsvm_cli.core.table_model import Familiar, TableModel

TRAINING, NEW = 400, 1000
ROWS = TRAINING + NEW


def as_given(z):
    return z


def category(z):
    names = np.array(["low", "mid", "high"], dtype=object)[np.digitize(z, [-0.5, 0.5])]
    names[::17] = None
    names[TRAINING + 1 :: 50] = "never seen"
    return pd.Series(names, dtype="str")


def with_gaps(z):
    return np.where(np.arange(len(z)) % 11 == 0, np.nan, z)


# How each column is made from a normal variable, and how the model differs from the usual.
RECIPES = {
    "plain": ([as_given] * 4, {}),
    "categories and gaps": ([category, with_gaps, category, as_given], {"classes": 2}),
    "only categories": ([category] * 3, {}),
    "quantile map": ([np.exp, as_given, lambda z: np.rint(np.exp(z + 2)), lambda z: 1.0 * (z > 0)], {"bend": True}),
    "unused inputs": ([as_given, category, as_given, category, as_given], {"widths": [1, 0, -1, 1, 0]}),
    "large offsets": ([lambda z: np.rint(30000 + 20 * z), lambda z: -1000 + 30 * z, lambda z: 1e-9 * z], {}),
    "too large for int16": ([lambda z: np.rint(1e6 * z), lambda z: 3e12 + 1e12 * z, lambda z: np.rint(4000 * z)], {}),
    "tiny spread": ([lambda z: 500 + 0.05 * z, category, lambda z: np.rint(101325 + 9 * z)], {"bend": True}),
    "many vectors": ([as_given] * 3, {"vectors": 71}),
    "many inputs": ([as_given] * 260, {"vectors": 4}),
    "regression": ([as_given, with_gaps, category], {"classes": 0}),
    "laplacian": ([as_given] * 3, {"kernel": "laplacian"}),
    "only a bias": ([category, as_given], {"vectors": 0, "widths": [0, 0]}),
    "only a mean": ([as_given], {"vectors": 0, "classes": 0}),
}
NO_INT8 = {"laplacian with categories": ([category, as_given], {"kernel": "laplacian"})}


@cache
def sample(name):
    """A model, and a table of new rows that floats hold exactly."""
    makers, options = (RECIPES | NO_INT8)[name]
    return fitted(makers, **options)


def fitted(makers, classes=3, **options):
    generator = np.random.default_rng(0)
    causes = generator.standard_normal((ROWS, 3))
    noise = 0.3 * generator.standard_normal((len(makers), ROWS))
    table = pd.DataFrame({f"x{j}": make(causes[:, j % 3] + noise[j]) for j, make in enumerate(makers)})
    table = table.apply(lambda values: values if values.dtype == "str" else values.astype(np.float32).astype(float))
    signal = (causes[:, 0] + np.sin(causes[:, 1]) + 0.5 * causes[:, 2] ** 2)[:TRAINING]
    model = least_squares(table[:TRAINING], signal if classes else 2000 + 50 * signal, classes, **options)
    return model, table[TRAINING:].reset_index(drop=True)


def least_squares(table, signal, classes, vectors=12, bend=False, widths=None, kernel="gaussian"):
    """A model of the signal or, with classes, of equal bands of it."""
    if classes:
        problem, labels = OneVsRest(classes), np.argsort(np.argsort(signal)) * classes // len(signal)
    else:
        problem, labels = Regression(), signal
    encoding = Encoding.learn(table)
    X = encoding.apply(table)
    transform = (quantile_scaling if bend else robust_scaling)(X)
    if widths:
        transform = transform.rescaled(np.array(widths)[encoding.owners])
    kernel, Z = make_kernel(kernel, {"gamma": 0.5 / table.shape[1]}), transform.apply(X)
    design = np.c_[kernel.matrix(Z, Z[:vectors]), np.ones(len(X))]
    targets = np.column_stack([values for _, values in problem.parts(labels)])
    solution = np.linalg.solve(design.T @ design + np.diag([0.01] * vectors + [0]), design.T @ targets)
    model = Model(kernel, Z[:vectors], solution[:-1], solution[-1], transform)
    names = [f"class {k}" for k in range(classes)]
    named = TableModel(model, problem, "y", names, encoding, [*table, "y"], True)
    return replace(named, familiar=Familiar.learn(model, X))


def saved_estimator(kernel, classes):
    """As `sample`, from KMPClassifier or, with no classes, KMPRegressor."""
    X = np.random.default_rng(1).standard_normal((ROWS, 3)).astype(np.float32).astype(float)
    signal = X[:, 0] + np.sin(2 * X[:, 1]) + X[:, 2] ** 2
    if classes:
        estimator, y = KMPClassifier(8, kernel=kernel), np.digitize(signal, [-0.5, 0.2, 2][: classes - 1])
    else:
        estimator, y = KMPRegressor(8, kernel=kernel), signal
    save_model(estimator.fit(X[:200], y[:200]), "saved.json")
    model = load_model("saved.json")
    return model, pd.DataFrame(X[TRAINING:], columns=model.inputs)


def stretched(table):
    """The rows, with some readings moved far out."""
    table = table.copy()
    for j, name in enumerate(table.select_dtypes("number")[:3]):
        moved = table[name].mean() + 4 * (table[name] - table[name].mean())
        table[name] = table[name].mask(table.index % 13 == j, moved.astype(np.float32).astype(float))
    return table


def readings(model, table):
    """Rows as C and ONNX take them, made as the header's comment says."""
    rows = table[model.inputs].copy()
    for column in model.columns:
        if column.kind == "category":
            rows[column.name] = pd.Index(column.categories).get_indexer(rows[column.name].fillna("?"))
    return rows.where(table[model.inputs].notna()).to_numpy(float)
