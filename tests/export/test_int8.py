"""The int8 header equals its replay bit for bit, follows the model, and cannot overflow."""

import re
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from export import programs
from export.models import RECIPES, as_given, fitted, readings, sample, saved_estimator, stretched
from export.programs import PREDICT, SCORES, UNFAMILIAR, VALUE, ask, multiplied

from kmpsvm_cli import save_model
from kmpsvm_cli.export.expansion import expand
from kmpsvm_cli.export.int8.integer_model import integer_model
from kmpsvm_cli.export.int8.size import int8_bytes, planned_bytes

ANSWER_Q = {False: 'printf(" %d", kmpsvm_predict_q(x));', True: 'printf(" %ld", (long)kmpsvm_value_q(x));'}
UNFAMILIAR_Q = UNFAMILIAR.replace("(x)", "_q(x)")


def print_sums(locator, count):
    evaluate = f"int32_t s[{count}]; kmpsvm_evaluate(x, kmpsvm_{locator}, s);"
    return f'{{ {evaluate} for (int k = 0; k < {count}; k++) printf(" %ld", (long)s[k]); }}'


def wild_rows(width):
    generator = np.random.default_rng(0)
    corners = generator.choice([-32768, -32767, -1, 0, 1, 32767], (200, width))
    same = np.repeat([[-32767], [32767]], width, axis=1)
    return np.vstack([same, corners, generator.integers(-32768, 32768, (200, width))]).astype(np.int16)


def change(model, table, answers):
    wanted = model.problem.predictions(model.outputs(table))
    if model.problem.numeric:
        return np.sqrt(np.mean((answers - wanted) ** 2)) / max(wanted.std(), 1)
    return np.mean(answers != wanted)


@pytest.mark.parametrize("name", RECIPES)
def test_both_entries(export, name):
    model, table = sample(name)
    table, integer = stretched(table[:100] if name == "many inputs" else table), integer_model(expand(model))
    table.to_csv("rows.csv", index=False, na_rep="?")
    result, rows, outputs = (
        export(model, "rows.csv", "--precision", "int8"),
        readings(model, table),
        len(integer.biases),
    )
    numeric = model.problem.numeric
    assert "warning:" not in result.stderr
    assert any(programs.macro("OFFSETS")) == (name == "tiny spread")

    wild = wild_rows(rows.shape[1])
    floats = np.vstack([rows, wild * 1e34, wild / 1000])
    printed = ask(floats, UNFAMILIAR, VALUE if numeric else PREDICT, print_sums("locate", outputs))
    assert (printed[:, 2:] == integer.sums(floats)).all()
    far, answers = printed[: len(rows), :2].T
    assert change(model, table, answers) < 0.01
    assert np.mean(far != model.unfamiliar(table)) < 0.01
    if not numeric:
        assert f"on your {len(table):,} rows, {change(model, table, answers):.2%} of labels change" in result.stdout

    integers = np.vstack([multiplied(rows), wild])
    printed = ask(integers, UNFAMILIAR_Q, ANSWER_Q[numeric], print_sums("locate_q", outputs))
    assert (printed[:, 2:] == integer.sums(integers)).all()
    far, answers = printed[: len(rows), :2].T
    if numeric:
        assert (printed[:, 1] == integer.integer_outputs(integers)[:, 0]).all()
        answers = answers / float(re.search(r"VALUE_MULTIPLIER (\S+)", Path("model.h").read_text())[1])
    else:
        assert f"{change(model, table, answers):.2%} of labels change" in result.stdout
    assert change(model, table, answers) < 0.01
    assert np.mean(far != model.unfamiliar(table)) < 0.01


@pytest.mark.parametrize("name", RECIPES)
def test_no_sum_can_overflow_whatever_the_readings(name):
    """Unsigned sums wrap in silence, so their worst case is worked out from the arrays."""
    integer = integer_model(expand(sample(name)[0]))
    largest = [distances.max() * np.int64(step) for distances, step in integer.inputs.categories]
    for number in integer.inputs.numbers:
        centres = number.centres.astype(int) * number.step
        assert number.low <= number.fill <= number.high
        assert number.low <= number.segments[:, 1].min() <= number.segments[:, 1].max() <= number.high
        largest.append(max(number.high - centres.min(), centres.max() - number.low, centres.max()))
    assert max(largest) < 2**15
    assert np.sum(np.square(largest)) + 2**integer.inputs.grid.bits < 2**32
    for side in (np.maximum, np.minimum):
        assert np.abs(integer.biases + 32767 * side(integer.weights.astype(int), 0).sum(axis=0)).max() < 2**31


@pytest.mark.parametrize("kernel, classes", [("gaussian", 4), ("laplacian", 2), ("gaussian", 0)])
def test_what_save_model_writes(export, kernel, classes):
    model, table = saved_estimator(kernel, classes)
    export(model, "--precision", "int8")
    printed = ask(table.to_numpy(), *([PREDICT, SCORES] if classes else [VALUE]))
    assert change(model, table, printed[:, 0]) < 0.01
    if classes:
        np.testing.assert_allclose(printed[:, 1:], model.scores(table), atol=0.05)


def test_a_multiplier_is_a_power_of_ten_and_one_for_whole_numbers_that_fit(export):
    def listed(name):
        export(sample(name)[0], "--precision", "int8")
        return re.findall(r", multiplier (\S+)", Path("model.h").read_text())

    assert listed("large offsets") == ["1", "10", "1e12"]
    assert listed("too large for int16") == ["0.001", "1e-9", "1"]
    assert "#define KMPSVM_MULTIPLIERS {0.001, 1e-9, 1}" in Path("model.h").read_text()


@pytest.mark.parametrize("name", ["plain", "unused inputs", "quantile map", "tiny spread", "regression"])
def test_the_count_of_bytes_is_the_compilers(export, name):
    model, _ = sample(name)
    printed = export(model, "--precision", "int8").stdout
    assert programs.array_bytes() == int8_bytes(model)
    assert f"size: {int8_bytes(model):,} bytes" in printed


def test_the_formula_for_bytes():
    assert 0 <= planned_bytes(12, 4, 3) - int8_bytes(sample("plain")[0]) <= 8


@pytest.mark.parametrize("level", ["-Os", "-O3"])
def test_the_integer_entry_calls_nothing_and_has_no_variables(export, level):
    export(sample("categories and gaps")[0], "--precision", "int8")
    calls = "kmpsvm_predict_q(x) + kmpsvm_unfamiliar_q(x)"
    Path("only.c").write_text(f'#include "model.h"\nint answer(const int16_t *x) {{ return {calls}; }}\n')
    subprocess.run(["cc", level, "-fno-stack-protector", "-fno-pic", "-c", "only.c"], check=True)
    assert not re.findall(r" [UBbD] .*", subprocess.check_output(["nm", "only.o"], text=True))


def test_a_column_that_no_offset_lets_an_int16_hold_is_named(refusal):
    save_model(fitted([lambda z: np.exp(6 * z), as_given], bend=True)[0], "model.json")
    message = refusal("export", "model.json", "-o", "model.h", "--precision", "int8")
    assert "an int16 cannot hold 'x0' finely enough" in message
    assert "--precision float" in message
    assert not Path("model.h").exists()


def test_export_stops_if_a_rare_class_loses_its_labels_though_few_change_in_all(refusal):
    model, table = sample("plain")
    wanted = model.predict(table)
    near = table.sample(20_000, replace=True, random_state=0) + np.random.default_rng(0).normal(0, 0.1, (20_000, 4))
    rounded = model.problem.predictions(integer_model(expand(model)).outputs(near.to_numpy()))
    lost = near[(model.predict(near) == "class 1") & (rounded != 1)][:4]
    pd.concat([table[wanted != "class 1"], lost]).to_csv("rows.csv", index=False)
    save_model(model, "model.json")
    assert "'class 1' 4 of 4" in refusal("export", "model.json", "rows.csv", "-o", "model.h", "--precision", "int8")


def test_what_int8_cannot_do_is_refused(refusal):
    for model, cause in [
        (saved_estimator("polynomial", 2)[0], "Gaussian or Laplacian"),
        (saved_estimator("linear", 0)[0], "Gaussian or Laplacian"),
        (sample("laplacian with categories")[0], "categories only with the Gaussian"),
        (fitted([as_given], widths=[1e5])[0], "too many kernel widths apart"),
    ]:
        save_model(model, "model.json")
        assert cause in refusal("export", "model.json", "-o", "model.h", "--precision", "int8")
