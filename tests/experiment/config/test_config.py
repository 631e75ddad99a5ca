from pathlib import Path

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st
from projects import SMALL, make_plan, write_config
from samples import ROOT

from kmpsvm_cli.core.errors import ConfigError
from kmpsvm_cli.experiment.config.loading import read_config
from kmpsvm_cli.experiment.config.yaml_loader import load_yaml

TEXT = yaml.safe_dump(SMALL, sort_keys=False)
BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{k}: &a{k} [{', '.join([f'*a{k - 1}'] * 9)}]\n" for k in range(1, 12))


def test_scalars_mean_what_people_mean():
    assert load_yaml("[1e-3, 1.0e3, 010, -10:10, no, 2024-01-01]") == [0.001, 1000, 10, "-10:10", "no", "2024-01-01"]
    assert yaml.safe_load("1e-3") == "1e-3"  # Other users of PyYAML are not affected.


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_config_saved_on_windows_is_the_same(encoding):
    Path("windows.yaml").write_bytes(TEXT.replace("\n", "\r\n").encode(encoding))
    assert read_config(Path("windows.yaml")) == read_config(Path(write_config()))


def test_set_replaces_whole_values():
    overrides = ["split.train=1.0e2", "grid=null", "sweep={from: 1, to: 7, step: 3}"]
    config = read_config(Path(write_config()), overrides)
    assert (config.split.train, config.split.realizations, config.grid, config.sweep) == (100, 2, None, (1, 4, 7))


@pytest.mark.parametrize(
    "text, cause",
    [
        ("", "is empty"),
        (TEXT + "methods: {}\n", "'methods' appears twice"),
        (TEXT.replace("sweep", "swep"), "did you mean 'sweep'"),
        (TEXT.replace("kmp-sse", "kmp_sse"), "did you mean 'kmp-sse'"),
        (TEXT.replace("fixed", "fixd"), "did you mean 'fixed'"),
        (TEXT.replace("banana", "bananas"), "did you mean 'banana'"),
        (TEXT.replace("name: small", "name: ../x"), "cannot name a results folder"),
        (TEXT + "description: !!python/object/apply:os.mkdir [made]\n", "tags such as"),
        (TEXT + "description: &loop [*loop]\n", "contains itself"),
        (TEXT + "description: " + "[" * 5000, "nested more than 20 deep"),
        (TEXT + "#" * 2**17, "limit of 128 KiB"),
        (BOMB, "more than 50,000 values"),
    ],
    ids=lambda value: value[-25:],
)
def test_a_bad_file_is_refused(refusal, text, cause):
    Path("bad.yaml").write_text(text)
    message = refusal("run", "bad.yaml")
    assert "bad.yaml" in message and cause in message


@pytest.mark.parametrize(
    "override, cause",
    [
        ("grid.log2_C=-10:10", "grid.log2_C: '-10:10' is not a range; write it as {from: -10, to: 10}"),
        ("split.train=5300", "5300 training rows are too many"),
        ("split={train: 2, realizations: 20}", "only one class"),
        ("split.realizations=true", "expected a number"),
        ("sweep={from: 1, to: 1e12}", "at most 10,000 values"),
        ("sweep=[0, 1]", "sweep.0"),
        ("sweep=null", "needs sizes"),
        (
            "grid={log2_lambda: {from: -10, to: 10, step: 0.01}, log2_C: {from: -10, to: 10, step: 0.01}}",
            "the limits are 100,000",
        ),
        ("methods={svm: {fixed: {log2_C: 1}}}", "also needs log2_lambda"),
        ("methods.kmp-sse.bias=fre", "methods.kmp-sse.bias"),
        ("methods={own: {method: 'absent:METHOD'}}", "cannot import"),
        ("dataset={path: absent.csv}", "absent.csv: No such file"),
        ("split", "expected KEY=VALUE"),
    ],
)
def test_a_bad_value_is_refused(refusal, override, cause):
    assert cause in refusal("run", write_config(), "--set", override)


def test_every_config_is_checked_before_any_runs(refusal):
    assert "did you mean 'banana'" in refusal("run", write_config(), "bananna")
    assert "one folder" in refusal("run", write_config(), write_config("same-name.yaml"))


EXPERIMENTS = [
    file for file in sorted((ROOT / "configs").glob("*.yaml")) if file.stem not in ("study", "family", "demo")
]


@pytest.mark.parametrize("file", EXPERIMENTS, ids=lambda file: file.stem)
def test_a_shipped_config_plans_by_name_and_has_a_reduced_twin(file):
    plan, reduced = make_plan(file.stem), make_plan(f"smoke/{file.stem}")
    labels = [entry.label for entry in plan.entries]
    assert plan.n_realizations == 20 and set(labels) == {entry.label for entry in reduced.entries}
    assert {label for claim in plan.config.claims for label in claim.method + claim.against} <= set(labels)


WORDS = st.sampled_from(
    "name dataset split grid sweep methods claims node_sweeps regions train folds realizations seed stratify rows "  # noqa: SIM905
    "from to step log2_lambda log2_C q fixed vary method tune_by bias path kmp-sse svm lq-lssvm banana each".split()
)
VALUES = st.recursive(
    WORDS | st.none() | st.booleans() | st.integers(-3, 70) | st.integers() | st.floats() | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(WORDS | st.integers(0, 2), inner, max_size=3),
    max_leaves=6,
)
PLACES = st.sampled_from(["", "split.", "grid.", "dataset.", "methods.", "methods.kmp-sse.", "methods.kmp-sse.fixed."])


def planned_or_refused(*overrides):
    try:
        assert make_plan("any.yaml", overrides).entries
    except ConfigError as error:
        assert str(error).startswith("any.yaml: ")


@settings(max_examples=500)
@given(PLACES, WORDS, VALUES)
def test_any_value_gives_a_plan_or_a_refusal(place, key, value):
    write_config("any.yaml")
    planned_or_refused(f"{place}{key}={yaml.safe_dump(value, sort_keys=False)}")


@settings(max_examples=400)
@given(
    st.integers(0, len(TEXT)), st.integers(0, 20), st.binary(max_size=6) | st.text("&*<:-?[]{}|>'\"\n a1%", max_size=6)
)
def test_any_damage_gives_a_plan_or_a_refusal(start, length, patch):
    data = TEXT.encode()
    Path("any.yaml").write_bytes(
        data[:start] + (patch.encode() if isinstance(patch, str) else patch) + data[start + length :]
    )
    planned_or_refused()
