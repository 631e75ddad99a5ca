"""A method that fails with a message that quotes the data."""

from kmpsvm_cli import Method


def fit(X, y, request):
    raise ValueError(f"cannot take the value {X.max():.0f}")


METHOD = Method(fit, parameters=(), sized=False)
