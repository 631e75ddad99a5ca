"""Text that looks like a number is taken as typed, or refused with advice to quote it."""

import pickle
from pathlib import Path

import pytest

from kmpsvm_cli.core.errors import ConfigError
from kmpsvm_cli.experiment.config.loading import read_config
from kmpsvm_cli.experiment.config.yaml_loader import load_yaml

TEMPLATE = """
name: X
description: X
dataset: {path: X, target: X, ignore: [X]}
methods: {X: {method: kmp-sse}}
claims: [{claim: X, kind: accuracy, method: [X], paper: 0.90}]
"""


def config_of(text, *overrides):
    Path("any.yaml").write_text(text)
    return read_config(Path("any.yaml"), overrides)


@pytest.mark.parametrize("text", ["123e4567", "1e3", "007", "1.50", "2024", "0.5", "12345678901234567890", "1_000"])
def test_text_is_taken_as_typed(text):
    config = config_of(TEMPLATE.replace("X", text))
    (claim,), source = config.claims, config.dataset
    texts = [config.name, config.description, source.path, source.target, *source.ignore, *config.methods]
    assert {*texts, claim.claim, *claim.method} == {text} and claim.paper == 0.9
    assert config_of(TEMPLATE, f"name={text}").name == text


@pytest.mark.parametrize(
    "override", ["name=true", "description=false", "methods={false: {}}", "methods={1: {}, 01: {}}"]
)
def test_what_cannot_be_taken_as_typed_is_refused(override):
    with pytest.raises(ConfigError, match="put it in quotes"):
        config_of(TEMPLATE, override)


def test_a_description_may_be_empty():
    assert config_of(TEMPLATE, "description=").description == ""


def test_numbers_stay_numbers_on_their_way_to_a_worker():
    assert pickle.loads(pickle.dumps(load_yaml("[010, 1e-3]"))) == [10, 0.001]
