import pytest

from kmpsvm_cli import save_model


@pytest.fixture
def export(kmpsvm):
    """Save a model as model.json, and export it."""

    def invoke(model, *options, to="model.h"):
        save_model(model, "model.json")
        return kmpsvm("export", "model.json", "-o", to, *options)

    return invoke
