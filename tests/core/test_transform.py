"""Clipping, bending and unused features, in the transform and through the model file."""

import numpy as np
import pandas as pd
import pytest

from kmpsvm_cli import load_model, save_model
from kmpsvm_cli.core.encoding import Encoding
from kmpsvm_cli.core.kernels import Gaussian
from kmpsvm_cli.core.model import Model
from kmpsvm_cli.core.problem import Regression
from kmpsvm_cli.core.scaling import quantile_scaling, robust_scaling, standard_scaling
from kmpsvm_cli.core.table_model import Familiar, TableModel


def mixed(n, seed=0):
    random = np.random.default_rng(seed)
    sparse = random.exponential(size=n) * (random.random(n) < 0.1)
    return np.column_stack([random.normal(size=n), random.integers(0, 5, n), random.integers(0, 2, n), sparse])


def test_ordinary_values_are_scaled_as_usual():
    X = mixed(300)
    np.testing.assert_allclose(robust_scaling(X).apply(X), standard_scaling(X).apply(X), atol=1e-12)


@pytest.mark.parametrize("learn", [robust_scaling, quantile_scaling])
@pytest.mark.parametrize("wild", [65535, -9999, 1e300])
def test_two_wild_rows_at_most_halve_the_others_spread(learn, wild):
    X = mixed(300)
    spoilt = np.vstack([X, np.full(4, wild), np.full(4, wild / 2)])
    spreads = learn(spoilt).apply(X).std(axis=0)
    assert np.all(spreads > 0.5 * learn(X).apply(X).std(axis=0))


def test_the_quantile_map_keeps_order_lessens_skew_and_ignores_units():
    X = np.random.default_rng(0).lognormal(size=(500, 2))
    bent = quantile_scaling(X).apply(X)
    assert np.all(np.diff(bent[np.argsort(X[:, 0]), 0]) >= 0)
    assert np.mean(bent**3) < 0.7 * np.mean(robust_scaling(X).apply(X) ** 3)
    np.testing.assert_allclose(quantile_scaling(500 + X / 1000).apply(500 + X / 1000), bent, atol=1e-6)


def test_a_saved_model_keeps_its_transform_and_ignores_unused_inputs(tmp_path):
    table = pd.DataFrame(mixed(300), columns=list("abcd")).assign(e=["u", "v", None] * 100)
    encoding = Encoding.learn(table)
    assert encoding.columns[-1].categories == ["u", "v", ""]
    X = encoding.apply(table)
    transform = quantile_scaling(X).rescaled(np.array([1, 0, 1, 1, 1, 1, 1]))
    fitted = Model(Gaussian(0.2), transform.apply(X[:6]), np.arange(6.0)[:, None], np.ones(1), transform)
    named = TableModel(fitted, Regression(), "y", [], encoding, [*"abcde", "y"], True, Familiar.learn(fitted, X))
    save_model(named, tmp_path / "m.json")
    model = load_model(tmp_path / "m.json")
    assert (model.unused, model.inputs) == (["b"], list("abcde"))
    for rows in (table.assign(b="text"), table.assign(b=np.inf), table.drop(columns="b")):
        np.testing.assert_array_equal(model.predict(rows), fitted.outputs(X)[:, 0])
    assert model.unfamiliar(table.assign(b=1e9)).mean() < 0.02
    assert model.unfamiliar(table.assign(a=30.0)).all()
    assert model.unfamiliar(table.assign(e="w")).all()


@pytest.mark.parametrize("scale", ["standard", "range"])
def test_a_column_that_only_rounding_varies_is_constant(scale):
    shares = np.random.default_rng(0).dirichlet(np.ones(7), 200)
    table = pd.DataFrame({"total": 1e6 * shares.sum(axis=1), "latitude": 51.5 + shares[:, 0] / 1e6})
    assert table["total"].nunique() > 1
    X = Encoding.learn(table, scale).apply(table)
    assert not X[:, 0].any() and X[:, 1].std() > 0.3


def test_a_code_for_no_reading_is_a_gap():
    encoding = Encoding.learn(pd.DataFrame({"a": [1.0, np.nan, 3.0]}), missing={"a": -200})
    assert encoding.apply(pd.DataFrame({"a": [-200, 5, np.nan]})).ravel().tolist() == [2, 5, 2]
