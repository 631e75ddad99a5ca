"""Streams in both headers, and windows in ONNX, against `predict` on the same readings."""

from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from export.models import least_squares
from export.programs import ask, multiplied, run_c, run_onnx
from export.simulated import needs_simulators, on_board
from export.streams import STREAMS, with_windowing

from kmpsvm_cli import save_model
from kmpsvm_cli.core.stated import Stated, Step
from kmpsvm_cli.core.windowing import Windowing
from kmpsvm_cli.core.windows import Spans, Window, runs
from kmpsvm_cli.export.expansion import expand
from kmpsvm_cli.export.int8.integer_model import integer_model
from kmpsvm_cli.export.stream_plan import LONGEST_WINDOW, WindowReadings

ROWS, WINDOWS = 10, 300  # The quarters of ten rows differ in length.
CHANNELS = {
    "motion": [lambda z: z, lambda z: 9.8 + z, lambda z: np.rint(900 * z)] * 2,
    "large values": [lambda z: 101325 + z, lambda z: np.rint(8e6 + 30 * z), lambda z: 47.4 + z / 1000],
}


def recording(name, seed):
    """Windows that differ in how widely they swing, and each one's width. Floats hold the readings exactly."""
    generator = np.random.default_rng(seed)
    widths = generator.choice([0.5, 1.5, 4], WINDOWS)
    swings = {f"c{j}": np.repeat(widths, ROWS) * generator.uniform(-1, 1, WINDOWS * ROWS) for j in range(6)}
    table = pd.DataFrame({c: make(swings[c]) for c, make in zip(swings, CHANNELS[name], strict=False)})
    return table.astype(np.float32).astype(float), widths


@cache
def windowed(name="motion", classes=3, gaps=False):
    table, widths = recording(name, 0)
    if gaps:
        table.loc[::7, ["c0", "c1"]] = np.nan
    windowing = Windowing.learn(table, ROWS, runs(len(table)), {"c1": -200.0} if gaps else None)
    model = least_squares(windowing.statistics(table), widths, classes)
    return replace(model, encoding=replace(model.encoding, windowing=windowing), file_columns=[*table, "y"])


def with_window(model, window, **others):
    return with_windowing(model, model.windowing.model_copy(update={"window": window, **others}))


def pushed(table, entry, *more):
    """What `push` and `unfamiliar` give as each window ends. `push` must give -1 for every other row."""
    push = f'static kmpsvm_stream{entry} s = {{0}}; printf(" %d", kmpsvm_push{entry}(&s, x));'
    rows = multiplied(table.to_numpy()) if entry else table.to_numpy()
    printed = ask(rows, push, f'printf(" %d", kmpsvm_unfamiliar{entry}(&s));', *more)
    assert (np.delete(printed[:, 0], np.s_[ROWS - 1 :: ROWS]) == -1).all()
    return printed[ROWS - 1 :: ROWS].T


def labels(model, table):
    return model.problem.predictions(model.outputs(table))


@pytest.mark.parametrize("name", CHANNELS)
@pytest.mark.parametrize("precision, entry", STREAMS)
def test_push_agrees_with_predict(export, name, precision, entry):
    model, (table, _) = windowed(name), recording(name, 1)
    export(model, "--precision", precision)
    answers, far = pushed(table, entry)
    assert set(answers) == {0, 1, 2}
    assert np.mean(answers == labels(model, table)) >= 0.99
    assert np.mean(far == model.unfamiliar(table)) >= 0.99
    assert "kmpsvm_predict" not in Path("model.h").read_text()


def test_a_large_reading_keeps_its_small_standard_deviation(export):
    model, (table, _) = windowed("large values"), recording("large values", 1)
    wanted = table["c1"].to_numpy().reshape(-1, ROWS).std(axis=1)  # It follows three means and another std.
    export(model)
    np.testing.assert_allclose(pushed(table, "", 'printf(" %.9g", s.statistics[4]);')[2], wanted, rtol=1e-5)
    export(model, "--precision", "int8")
    scale = integer_model(expand(model)).inputs.stream.packings[4].scale
    packed = pushed(table, "_q", 'printf(" %d", s.statistics[4]);')[2]
    np.testing.assert_allclose(scale.readings(packed), wanted, atol=1 / ROWS)


@pytest.mark.parametrize("precision, entry", STREAMS)
def test_a_gap_repeats_the_last_reading_and_a_new_kind_of_gap_is_unfamiliar(export, precision, entry):
    model, (table, _) = windowed(classes=0, gaps=True), recording("motion", 1)
    table.loc[::5, "c0"], table.loc[::3, "c1"], table.loc[[15, 49], "c2"] = np.nan, -200, np.nan
    export(model, "--precision", precision)
    _, far, values = pushed(table, entry, 'printf(" %.9g", kmpsvm_value(&s));')
    np.testing.assert_allclose(values, model.predict(table), atol=0.03 if precision == "int8" else 1e-4)
    assert far[:6].tolist() == model.unfamiliar(table)[:6].tolist() == [0, 1, 0, 0, 1, 0]


@pytest.mark.parametrize("name, classes, gaps", [("motion", 0, True), ("large values", 3, False)])
def test_onnx_takes_the_readings_of_whole_windows(export, name, classes, gaps):
    model, (table, _) = windowed(name, classes, gaps), recording(name, 1)
    if gaps:
        table.loc[::5, "c0"], table.loc[::3, "c1"] = np.nan, -200
    export(model, to="model.onnx")
    results = run_onnx(table.to_numpy().reshape(WINDOWS, ROWS, -1))
    if classes:
        assert np.mean(results["label"] == model.predict(table)) >= 0.99
    else:
        np.testing.assert_allclose(results["value"], model.predict(table), atol=1e-4)


@pytest.mark.parametrize("precision, entry", STREAMS)
def test_the_state_is_small_however_long_the_window(export, precision, entry):
    export(with_window(windowed(), Window(LONGEST_WINDOW)), "--precision", precision)
    size = f'int main(void) {{ printf("%zu", sizeof(kmpsvm_stream{entry})); }}\n'
    assert int(run_c(f'#include "model.h"\n#include <stdio.h>\n{size}')) < (350 if precision == "int8" else 500)


def test_windows_that_a_header_cannot_have_are_refused(export, refusal):
    for window, cause in [(Window(None, whole=True), "fit it again"), (Window(LONGEST_WINDOW + 1), "too long")]:
        save_model(with_window(windowed(), window, usual_rows=None), "model.json")
        assert cause in refusal("export", "model.json", "-o", "model.h")
    export(with_window(windowed(), Window(ROWS, whole=True)))
    assert f"#define KMPSVM_WINDOW {ROWS}\n" in Path("model.h").read_text()


def test_no_window_of_the_users_spans_two_files(export):
    table, _ = recording("motion", 1)
    table[:25].to_csv("a.csv", index=False)
    table[25:60].to_csv("b.csv", index=False)
    assert "on your 5 windows, 0.00% of labels" in export(windowed(), "a.csv", "b.csv", "--precision", "int8").stdout


@needs_simulators
@pytest.mark.parametrize("board", ["uno", "m0"])
@pytest.mark.parametrize("precision, entry", STREAMS)
def test_push_on_a_board(export, board, precision, entry):
    model, table = windowed(), recording("motion", 1)[0][: 12 * ROWS]
    export(model, "--precision", precision, "--self-test")
    with Path("model.h").open("a") as header:
        header.write(f"kmpsvm_stream{entry} s;\n")
    rows = multiplied(table.to_numpy()) if entry else table.to_numpy()
    result = on_board(board, f"kmpsvm_push{entry}(&s, x)", rows)
    assert result.answers[ROWS - 1 :: ROWS] == labels(model, table).tolist()
    if entry:
        two_windows = WindowReadings(rows, Spans.end_to_end(np.full(2, ROWS)))
        statistics = integer_model(expand(model)).inputs.received(two_windows)
        alone = on_board(board, "kmpsvm_push_q(&s, x) < 0 ? kmpsvm_self_test_q() : s.statistics[1]", rows[: 2 * ROWS])
        assert alone.answers == [0] * (ROWS - 1) + [statistics[0, 1]] + [0] * (ROWS - 1) + [statistics[1, 1]]


def test_the_header_states_the_step_and_the_units_as_text(export):
    model = windowed()
    channel = next(name for name in model.inputs if name not in model.unused)
    stated = Stated(step=Step(size=250, in_seconds=False, column="t */ #error"), units={channel: "m/s2 */"})
    export(replace(model, stated=stated))
    comment = Path("model.h").read_text().split("*/")[0]
    assert "a row every 250 in their clock" in comment and 'number in "m/s2' in comment
    assert "KMPSVM_STEP" not in Path("model.h").read_text()  # The clock's unit is not known.
