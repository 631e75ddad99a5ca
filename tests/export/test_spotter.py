"""`kmpsvm_spot` in both headers, against Python's spotter on long streams."""

from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import simulators
from export.programs import WARNINGS, ask
from export.simulated import needs_simulators
from export.streams import EVERY_FAMILY, ROWS, STREAMS, as_pushed, burst_model, bursts, write_header

from kmpsvm_cli.core.clips import Clips
from kmpsvm_cli.core.events import spot
from kmpsvm_cli.export.expansion import expand


@cache
def long_stream(n_clips):
    """Its readings, and the classes of its events in order."""
    table, recordings, labels = bursts(n_clips, 1)
    stream = Clips(table.to_numpy(), recordings, ROWS).stream(0)
    in_order = labels[np.argsort(stream.clips.firsts)]
    return pd.DataFrame(np.rint(stream.readings), columns=table.columns), in_order[in_order > 0]


def wanted_answers(model, table):
    """A board gives an event's label three quarters after its window, and -1 for every other row."""
    events, answers = spot(model, table), np.full(len(table), -1)
    answers[events.windows.firsts + 7 * model.windowing.spotter.quarter_rows - 1] = events.labels
    return answers


def spotted(table, entry, *more):
    call = f'static kmpsvm_spotter{entry} s = {{0}}; printf(" %d", kmpsvm_spot{entry}(&s, x));'
    return ask(as_pushed(table, entry), call, *more)


@pytest.mark.parametrize("precision, entry", STREAMS)
def test_each_event_of_a_long_stream_is_given_once(precision, entry):
    model, (table, truth) = burst_model(EVERY_FAMILY, of_clips=True), long_stream(450)
    assert len(table) > 2**16
    write_header(model, precision)
    answers = spotted(table, entry)[:, 0]
    np.testing.assert_array_equal(answers[answers >= 0], truth)
    np.testing.assert_array_equal(answers, wanted_answers(model, table))


def test_a_window_that_is_merged_from_quarters_has_pythons_statistics():
    model, (table, _) = burst_model(EVERY_FAMILY, of_clips=True), long_stream(9)
    write_header(model)
    columns = expand(model).plan.columns
    printed = spotted(table, "", f"show(s.window.statistics, {len(columns)});")
    wanted = spot(model, table).statistics.iloc[:, columns]
    np.testing.assert_allclose(printed[printed[:, 0] >= 0, 1:], wanted, rtol=1e-3, atol=5e-3)


@pytest.mark.parametrize("precision, entry", STREAMS)
def test_a_spotter_recovers_from_wild_readings_and_gaps(precision, entry):
    model, (table, truth) = burst_model(EVERY_FAMILY, of_clips=True), long_stream(9)
    wild = np.random.default_rng(0).choice([-3e38, 3e38, np.nan, 0], (300, 3))
    calm = np.tile(table[:1], (60 * ROWS, 1))  # The lowest band takes this long to forget such readings.
    write_header(model, precision)
    printed = spotted(np.vstack([wild, calm, table]), entry, f'printf(" %d", kmpsvm_unfamiliar{entry}(&s.window));')
    during, after = printed[:600], printed[-len(table) :]
    assert during[ROWS:, 1].all()
    assert after[after[:, 0] >= 0].tolist() == [[label, 0] for label in truth]


def test_a_model_of_steady_signals_has_no_spotter():
    write_header(burst_model(("basic",)))
    assert "kmpsvm_spot" not in Path("model.h").read_text()


@needs_simulators
@pytest.mark.parametrize("board, precision, entry", [("uno", "int8", "_q"), ("uno", "float", ""), ("m0", "int8", "_q")])
def test_spot_on_a_board(board, precision, entry):
    model, (table, truth) = burst_model(("basic", "correlations"), of_clips=True), long_stream(3)
    write_header(model, precision)
    with Path("model.h").open("a") as header:
        header.write(f"kmpsvm_spotter{entry} s;\n")
    result = simulators.run(board, "model.h", f"kmpsvm_spot{entry}(&s, x)", as_pushed(table, entry), "board", WARNINGS)
    assert result.fits, result.log
    assert result.answers == wanted_answers(model, table).tolist()
    assert [answer for answer in result.answers if answer >= 0] == truth.tolist()
