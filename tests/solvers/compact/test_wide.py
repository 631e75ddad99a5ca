"""kmp-compact's shortcuts for wide tables, on tables that are made to count as wide while they are small."""

import numpy as np
import pytest

from kmpsvm_cli.core.problem import LogOdds, Regression
from kmpsvm_cli.solvers.compact import wide
from kmpsvm_cli.solvers.compact.attempts import ONE_SCALE, Setting
from kmpsvm_cli.solvers.compact.descent import descend
from kmpsvm_cli.solvers.compact.distillation import Teacher
from kmpsvm_cli.solvers.compact.fit import fit_compact
from kmpsvm_cli.solvers.compact.greedy import first_vectors
from kmpsvm_cli.solvers.compact.parameters import WeightedRows

ROWS, COLUMNS = 60, 200


@pytest.fixture(autouse=True)
def small_tables_are_wide(monkeypatch):
    monkeypatch.setattr(wide, "FEWEST_INPUTS", 0)
    monkeypatch.setattr(wide, "FEWEST_SCREENED", 0)


def shifted_classes(telling, distance):
    """The first ROWS rows are for training."""
    X, labels = np.random.default_rng(0).normal(size=(ROWS + 500, COLUMNS)), np.arange(ROWS + 500) % 2
    X[:, -telling:] += (labels[:, None] - 0.5) * distance / np.sqrt(telling)
    return X, labels


def test_the_screen_finds_a_line_and_a_square_and_keeps_their_inputs_whole():
    X = np.random.default_rng(0).normal(size=(300, COLUMNS))
    rows = WeightedRows(X, X[:, [7]] + X[:, [100]] ** 2, np.ones(300), numeric=True)
    assert list(wide.screened_features(rows, np.arange(COLUMNS) // 2, 2)) == [6, 7, 100, 101]


@pytest.mark.parametrize("with_made_up_rows", [False, True])
def test_the_span_keeps_distances_and_its_descent_ends_where_one_on_all_features_does(with_made_up_rows):
    X, labels = shifted_classes(COLUMNS, 4.0)
    rows = WeightedRows(X[:ROWS], labels[:ROWS, None] * 1.0, np.ones(ROWS), numeric=False)
    start, setting = first_vectors(rows, 2, 1.0, 0), Setting(1.0, spread=ONE_SCALE)
    if with_made_up_rows:
        rows = Teacher(1.5).extend(rows, start, 0)
    axes, turned = rows.span
    assert len(axes) == ROWS
    np.testing.assert_allclose(turned.X @ turned.X.T, rows.X @ rows.X.T, atol=1e-9)
    in_span, on_all = setting.descend(rows, start, 200), descend(rows, start, setting.penalty(rows), 200)
    moved = np.linalg.norm(on_all.outputs(X) - start.outputs(X))
    assert np.linalg.norm(in_span.outputs(X) - on_all.outputs(X)) < 0.2 * moved


def test_few_telling_columns_are_found_and_the_others_dropped():
    X, labels = shifted_classes(2, 4.0)
    model = fit_compact(X[:ROWS], labels[:ROWS], LogOdds(2), size=2, quantiles=False).model
    assert {COLUMNS - 2, COLUMNS - 1} <= set(model.transform.used)
    assert len(model.transform.used) <= ROWS
    assert np.mean((model.outputs(X[ROWS:])[:, 0] > 0) == labels[ROWS:]) > 0.92


@pytest.mark.parametrize("problem", [LogOdds(2), Regression()], ids=["classes", "number"])
def test_many_faint_columns_are_all_kept_unless_the_inputs_are_limited(problem):
    X, labels = shifted_classes(COLUMNS, 4.5)
    training = X[:ROWS], labels[:ROWS] - 0.5 if problem.numeric else labels[:ROWS], problem
    model = fit_compact(*training, size=2, quantiles=False).model
    assert len(model.transform.used) == COLUMNS
    assert np.mean((model.outputs(X[ROWS:])[:, 0] > 0) == labels[ROWS:]) > 0.92
    assert len(fit_compact(*training, size=2, quantiles=False, max_inputs=20).model.transform.used) <= 20
