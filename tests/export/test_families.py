"""Every family of statistics in both headers and in ONNX, against Python, on ordinary and on extreme readings."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import simulators
from export import programs
from export.programs import WARNINGS, ask, run_onnx
from export.simulated import needs_simulators, on_board
from export.streams import (
    EVERY_FAMILY,
    ROWS,
    as_pushed,
    burst_model,
    bursts,
    statistics_in_c,
    with_windowing,
    write_header,
)

from kmpsvm_cli.core.bands import SHORTEST_WINDOW, resonators
from kmpsvm_cli.core.statistics import CHOICES
from kmpsvm_cli.core.windows import Spans, Window
from kmpsvm_cli.export.expansion import expand
from kmpsvm_cli.export.int8.integer_inputs import IntegerInputs
from kmpsvm_cli.export.int8.size import int8_bytes, planned_bytes, stream_code
from kmpsvm_cli.export.stream_plan import LONGEST_WINDOW, WindowReadings

TOP = 32767
SOME_OF_EVERY_KIND = ("a.mean", "a.std", "a.min", "c.max", "b.step", "c.q2", "a.corr.b", "b.corr.c", "a.band1")
SOME_OF_EVERY_KIND += ("c.band10", "b.q1.band2", "b.q4.loudness")


def worst_readings(resonator, rows):
    """The int16 readings that drive a resonator furthest: they have the signs of its impulse response, backwards."""
    response = resonator.outputs(np.eye(1, rows)[0])
    return TOP * np.where(response[::-1] < 0, -1, 1)


def extreme_readings(model, rows):
    signals = [worst_readings(resonator, rows) for resonator in model.windowing.resonators[::9]]
    signals += [np.full(rows, TOP), TOP * (-1) ** np.arange(rows)]
    signals.append(np.random.default_rng(0).integers(-TOP, TOP, rows))
    return np.vstack([np.column_stack([one, -one, signals[k - 1]]) for k, one in enumerate(signals)]).astype(float)


def in_windows(values, rows):
    return WindowReadings(values, Spans.end_to_end(np.full(len(values) // rows, rows)))


def check_both_headers(model, readings, start=""):
    """The int8 header must give its replay's statistics exactly, and both must be close to Python's."""
    expansion = expand(model)
    exact = expansion.plan.exact_statistics(readings)
    write_header(model, "float")
    # A float's long sums lose a few parts in 100,000 of the readings' range. The other families have no unit.
    lost = 2e-5 * np.ptp(readings.values[:, expansion.plan.read], axis=0).max()
    allowed = [lost if statistic.family == "basic" else 0 for statistic in expansion.plan.statistics]
    errors = np.abs(statistics_in_c(readings.values, "", start) - exact)
    assert np.max(errors - 1e-3 * np.abs(exact) - allowed) < 5e-3

    write_header(model, "int8")
    inputs, found = IntegerInputs.of(expansion), statistics_in_c(readings.values, "_q", start)
    np.testing.assert_array_equal(found, inputs.multiplied(readings))
    for statistic, packing, ours, wanted in zip(
        expansion.plan.statistics, inputs.stream.packings, found.T, exact.T, strict=True
    ):
        held = np.clip(wanted, *packing.scale.readings(np.array([-TOP, TOP])))
        tolerance = {"basic": 0.1 + 1 / packing.scale.multiplier, "correlations": 0.03}.get(statistic.family, 0.1)
        np.testing.assert_allclose(packing.scale.readings(ours), held, atol=tolerance, err_msg=str(statistic))


def test_both_headers_compute_every_statistic_of_ordinary_and_of_extreme_readings():
    model, (table, _, _) = burst_model(EVERY_FAMILY), bursts(30, 1)
    check_both_headers(model, in_windows(np.vstack([table, extreme_readings(model, ROWS)]), ROWS))


def test_no_reading_overflows_a_sum_or_a_resonator_in_the_longest_window():
    """The program is built to stop at any overflow of a signed number."""
    model = burst_model(EVERY_FAMILY, only=SOME_OF_EVERY_KIND)
    model = with_windowing(model, model.windowing.model_copy(update={"window": Window(LONGEST_WINDOW)}))
    check_both_headers(model, in_windows(extreme_readings(model, LONGEST_WINDOW), LONGEST_WINDOW))


def test_no_resonator_of_any_window_can_reach_the_limit_of_its_word():
    for rows in range(SHORTEST_WINDOW, 130):  # Longer windows all have the bands of the last.
        for resonator in resonators(rows):
            assert np.abs(resonator.outputs(np.eye(1, 4000)[0])).sum() < 2
            assert max(resonator.gain, abs(resonator.feedback), resonator.damping) * 2**14 <= TOP
    assert resonators(129) == resonators(LONGEST_WINDOW)


@pytest.mark.parametrize("precision, only", [("float", None), ("double", SOME_OF_EVERY_KIND)])
def test_onnx_agrees_on_ordinary_and_extreme_readings(export, precision, only):
    model, (table, _, _) = burst_model(EVERY_FAMILY, only=only), bursts(30, 1)
    table = pd.DataFrame(np.vstack([table, extreme_readings(model, ROWS)]), columns=table.columns)
    export(model, "--precision", precision, to="model.onnx")
    results = run_onnx(table.to_numpy().reshape(-1, ROWS, 3))
    np.testing.assert_allclose(results["probabilities"], model.predict_proba(table), atol=1e-4)


def test_clips_of_any_length_run_in_both_headers_and_in_onnx(export):
    model = burst_model(EVERY_FAMILY, of_clips=True, lengths=(40, 63, 70, 101), only=SOME_OF_EVERY_KIND)
    table, recordings, _ = bursts(12, 1, lengths=(33, 70, 81, 142))
    lengths = ", ".join(map(str, recordings.lengths))
    start = f"static int lengths[] = {{{lengths}}}, clip, left;"
    start += "if (!left) kmpsvm_start(&s, left = lengths[clip++]); left--;"
    check_both_headers(model, WindowReadings(table.to_numpy(), recordings), start)
    refused = 'kmpsvm_stream s; printf("%d %d", kmpsvm_start(&s, 3), kmpsvm_start(&s, 32768));'
    assert ask(np.zeros((1, 3)), refused).tolist() == [[0, 0]]

    export(model, to="model.onnx")
    for clip in np.split(table.to_numpy(), recordings.firsts[1:])[:4]:
        np.testing.assert_allclose(run_onnx(clip[None])["probabilities"], model.predict_proba(clip), atol=1e-4)


@pytest.mark.parametrize(
    "only, absent",
    [
        (("c.q2",), ("squares", "_filters", "products", "least[", "steps")),
        (("b.band3", "c.band7"), ("squares", "products", "levels", "quarters[")),
        (("a.corr.c", "a.max"), ("_filters", "steps")),
        (("b.q2.band4", "b.q3.loudness"), ("squares", "bands[")),
    ],
)
def test_a_header_keeps_only_the_sums_that_its_model_uses(only, absent):
    model, (table, recordings, _) = burst_model(EVERY_FAMILY, only=only), bursts(6, 1)
    readings = table.to_numpy().copy()
    readings[:, [name in model.unused for name in table]] = 1e9
    check_both_headers(model, WindowReadings(readings, recordings))
    source = Path("model.h").read_text()
    stream = source[source.index("} kmpsvm_wide;") : source.index("typedef kmpsvm_stream_q")]
    assert [word for word in absent if word in (source if word == "_filters" else stream)] == []
    assert len(model.unused) == 3 - len({part for name in only for part in name.split(".")} & set(table))


@pytest.mark.parametrize("families", CHOICES)
def test_a_budget_counts_the_arrays_and_the_code(families):
    model = burst_model(families, of_clips=True)
    assert write_header(model, "int8").facts["size"].startswith(f"{int8_bytes(model):,} bytes")
    assert int8_bytes(model) == programs.array_bytes() + stream_code(expand(model).plan)
    planned = planned_bytes(model.n_vectors, len(model.columns), 3, windowing=model.windowing)
    assert planned == pytest.approx(int8_bytes(model), abs=20)


@pytest.mark.parametrize("precision", ["float", "int8"])
def test_a_header_with_every_family_is_clean_c99_and_cpp(precision):
    write_header(burst_model(EVERY_FAMILY, of_clips=True), precision)
    Path("main.c").write_text('#include "model.h"\nkmpsvm_spotter a = {0};\nkmpsvm_stream b = {0};\n')
    for compiler in (["cc", "-std=c99", "-Wconversion", "-Wshadow"], ["c++", "-std=c++11", "-xc++"]):
        built = simulators.call([*compiler, *WARNINGS, "-fsyntax-only", "main.c"], Path())
        assert built.returncode == 0, built.stdout


@needs_simulators
@pytest.mark.parametrize("board", ["uno", "m0"])
def test_a_board_gives_the_replays_statistics_at_extreme_readings(board):
    model, (table, _, _) = burst_model(EVERY_FAMILY, only=SOME_OF_EVERY_KIND), bursts(2, 1)
    values, count = np.vstack([extreme_readings(model, ROWS), table]), len(SOME_OF_EVERY_KIND)
    write_header(model, "int8")
    with Path("model.h").open("a") as header:
        header.write("kmpsvm_stream_q s;\nunsigned row;\n")
    # The rows of each window show the statistics of the window before, one at a time.
    shown = on_board(board, f"(kmpsvm_push_q(&s, x), s.statistics[row++ % {ROWS} % {count}])", as_pushed(values, "_q"))
    found = np.reshape(shown.answers, (-1, ROWS))[1:, :count]
    np.testing.assert_array_equal(found, IntegerInputs.of(expand(model)).multiplied(in_windows(values, ROWS))[:-1])


@needs_simulators
@pytest.mark.parametrize("of_clips", [False, True])
@pytest.mark.parametrize("families", CHOICES)
def test_the_streaming_code_is_no_larger_than_a_budget_counts(families, of_clips):
    model = burst_model(families, of_clips=of_clips)
    write_header(model, "int8")
    with Path("model.h").open("a") as header:
        header.write("""static inline int predict(const int16_t *statistics) {
            int32_t outputs[3];
            kmpsvm_evaluate(statistics, kmpsvm_locate_q, outputs);
            return kmpsvm_decide(outputs);
        }\n""")
    streaming = "kmpsvm_spot_q((kmpsvm_spotter_q *)s, x)" if of_clips else "kmpsvm_push_q((kmpsvm_stream_q *)s, x)"
    arrays = sum(table.values.nbytes for table in IntegerInputs.of(expand(model)).stream.tables())
    uno = ["avr-gcc", "-mmcu=atmega328p"]  # Its code is over twice as large as a Cortex-M0's.
    added = linked_size(uno, streaming, "-lgcc") - linked_size(uno, "predict(x)", "-lgcc")
    assert added - arrays <= stream_code(expand(model).plan)


@needs_simulators
def test_the_integer_spotter_links_no_library():
    write_header(burst_model(EVERY_FAMILY, of_clips=True), "int8")
    assert linked_size(["arm-none-eabi-gcc", "-mcpu=cortex-m0"], "kmpsvm_spot_q((kmpsvm_spotter_q *)s, x)") > 0


def linked_size(compiler, expression, *libraries):
    Path("only.c").write_text(f'#include "model.h"\nint f(void *s, const int16_t *x) {{ return {expression}; }}\n')
    built = simulators.call([*compiler, "-Os", "-ffreestanding", "-nostdlib", "-Wl,-ef", "only.c", *libraries], Path())
    assert built.returncode == 0, built.stdout
    return int(simulators.call([compiler[0].replace("gcc", "size"), "a.out"], Path()).stdout.split()[6])
