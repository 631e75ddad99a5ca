"""Both headers on a simulated Uno, Cortex-M0 and Cortex-M4F."""

from pathlib import Path

import numpy as np
import pytest
import simulators
from export.models import as_given, fitted, readings, sample, saved_estimator, stretched
from export.programs import PREDICT, WARNINGS, ask, multiplied
from export.simulated import needs_simulators

from kmpsvm_cli import load_model
from kmpsvm_cli.export.expansion import expand
from kmpsvm_cli.export.int8.integer_model import integer_model

HERE = Path(__file__).parent
pytestmark = needs_simulators


def run(board, expression, rows, *flags):
    result = simulators.run(board, "model.h", expression, rows, "board", [*WARNINGS, *flags])
    assert result.linked, result.log
    assert result.fits
    return result


def labels(model, outputs):
    return model.problem.predictions(outputs).tolist()


@pytest.mark.parametrize(
    "board, precision, entry, flash, cost",
    [
        ("uno", "float", "", 6500, 400_000),
        ("uno", "int8", "_q", 2200, 60_000),
        ("m0", "int8", "_q", 2000, 10_000),
        ("m4f", "float", "", 5000, 10_000),
        ("m4f", "int8", "", 2300, 7000),
    ],
)
def test_the_targets_for_16_vectors_36_inputs_and_6_classes(export, board, precision, entry, flash, cost):
    """The simulators count exactly, so this does not depend on the computer's speed."""
    model, table = fitted([as_given] * 36, classes=6, vectors=16)
    export(model, "--precision", precision)
    rows = multiplied(table[:10].to_numpy()) if entry else table[:10].to_numpy()
    result = run(board, f"kmpsvm_predict{entry}(x)", rows)
    outputs = integer_model(expand(model)).outputs(rows) if precision == "int8" else model.outputs(rows)
    assert result.answers == labels(model, outputs)
    assert result.flash <= flash
    assert result.cost <= cost
    if precision == "int8" or board == "uno":  # newlib's expf keeps an errno.
        assert result.ram == 0


CASES = [(board, "categories and gaps") for board in simulators.BOARDS]
CASES += [("uno", name) for name in ("quantile map", "unused inputs", "tiny spread", "many vectors", "many inputs")]
CASES += [("uno", "laplacian"), ("m4f", "tiny spread")]


@pytest.mark.parametrize("board, name", CASES)
def test_the_float_header(export, board, name):
    model, table = sample(name)
    export(model, "--self-test")
    table = stretched(table)[: 4 if name == "many inputs" else 20]
    tested = "0" if name == "many inputs" else "kmpsvm_self_test()"  # An Uno has no room for two such rows.
    result = run(board, f"kmpsvm_predict(x) + 10 * kmpsvm_unfamiliar(x) + 100 * {tested}", readings(model, table))
    assert result.answers == (labels(model, model.outputs(table)) + 10 * model.unfamiliar(table)).tolist()


@pytest.mark.parametrize("board, name", [*CASES, ("uno", "regression"), ("uno", "too large for int16")])
def test_the_int8_header_bit_for_bit(export, board, name):
    model, table = sample(name)
    export(model, "--precision", "int8", "--self-test")
    integer, rows = (
        integer_model(expand(model)),
        readings(model, stretched(table))[: 2 if name == "many inputs" else 15],
    )
    wild = np.random.default_rng(0).choice([-32768, -32767, -20000, 20000, 32767], rows.shape).astype(np.int16)
    with Path("model.h").open("a") as header:
        header.write(f"""static inline int32_t mixed(const void *x, kmpsvm_locator locate) {{
            int32_t sums[{len(integer.biases)}], all = 0;
            kmpsvm_evaluate(x, locate, sums);
            for (int k = 0; k < {len(integer.biases)}; k++) all ^= sums[k];
            return all;
        }}\n""")
    for given, expression in [
        (np.vstack([multiplied(rows), wild]), "mixed(x, kmpsvm_locate_q) + kmpsvm_self_test_q()"),
        (rows, "mixed(x, kmpsvm_locate)"),
    ]:
        result = run(board, expression, given, "-ffp-contract=fast")
        assert result.answers == np.bitwise_xor.reduce(integer.sums(given), axis=1).tolist()
        assert result.ram == 0


def test_the_integer_entry_links_no_floating_point_and_no_library(export):
    export(sample("regression")[0], "--precision", "int8")
    Path("only.c").write_text('#include "model.h"\nlong f(const int16_t *x) { return kmpsvm_value_q(x); }\n')
    build = ["arm-none-eabi-gcc", "-mcpu=cortex-m0", "-Os", "-ffreestanding", "-nostdlib", "-Wl,-ef", "only.c"]
    built = simulators.call(build, Path())
    assert built.returncode == 0, built.stdout


def test_constants_that_would_fill_the_unos_ram_stay_in_flash(kmpsvm):
    kmpsvm("export", HERE / "too-big-for-uno-ram.json", "-o", "model.h")
    model = load_model(HERE / "too-big-for-uno-ram.json")
    rows = model.model.transform.offsets + model.model.centres / model.model.transform.factors
    result = run("uno", "kmpsvm_predict(x)", rows)
    assert result.answers == labels(model, model.outputs(rows))
    assert len(set(result.answers)) > 1
    assert result.ram == 0


def test_a_header_that_needs_a_real_double_compiles_only_where_there_is_one(kmpsvm, export):
    assert "64-bit double" in kmpsvm("export", HERE / "needs-double.json", "-o", "model.h").stderr
    model, rows = load_model(HERE / "needs-double.json"), np.arange(-12, 12).reshape(2, -1).T / 8
    refused = simulators.run("uno", "model.h", "kmpsvm_predict(x)", rows, "board")
    assert not refused.linked
    assert "needs a 64-bit double" in refused.log
    assert run("m0", "kmpsvm_predict(x)", rows).answers == labels(model, model.outputs(rows))

    model, table = sample("plain")
    export(model, "--precision", "double")  # Asked for, but not needed.
    assert run("uno", "kmpsvm_predict(x)", table[:10].to_numpy()).answers == labels(model, model.outputs(table[:10]))


@pytest.mark.parametrize("vectors, precision", [(130, "float"), (130, "int8"), (260, "float")])
def test_a_large_model_compiles_for_an_atmega2560_or_says_why_not(export, vectors, precision):
    model, table = fitted([as_given] * 64, vectors=vectors)
    said = export(model, "--precision", precision).stderr
    Path("mega.c").write_text('#include "model.h"\nfloat x[64];\nint main(void) { return kmpsvm_predict(x); }\n')
    built = simulators.call(["avr-gcc", "-mmcu=atmega2560", "-std=c99", "-Os", *WARNINGS, "mega.c", "-lm"], Path())
    if vectors == 260:
        assert "only the first 64 KB" in said
        assert "too large for an AVR" in built.stdout
    else:
        assert built.returncode == 0, built.stdout
        assert np.mean(ask(table.to_numpy(), PREDICT)[:, 0] != labels(model, model.outputs(table))) < 0.01


def test_one_array_that_is_too_large_for_avr_gcc_is_named(export):
    model, _ = fitted([as_given] * 2, classes=80, vectors=110)
    assert "an array of 35,200 bytes" in export(model, "--precision", "float").stderr
    built = simulators.call(["avr-gcc", "-mmcu=atmega2560", "-std=c99", "-fsyntax-only", "-xc", "model.h"], Path())
    assert "avr-gcc takes none of over 32,767" in built.stdout


ESP8266_STAND_IN = """
#include <string.h>
#define PROGMEM __attribute__((section(".irom.text")))
#define PSTR(text) (text)
#define memcpy_P memcpy
#define pgm_read_byte(address) (*(address))
#define pgm_read_word pgm_read_byte
#define pgm_read_dword pgm_read_byte
#define pgm_read_float pgm_read_byte
"""


@pytest.mark.parametrize("precision", ["double", "int8"])
def test_on_an_esp8266_every_array_is_marked_for_flash(export, precision):
    """There is no simulator of it, so a stand-in has the macros of Arduino's pgmspace.h."""
    export(sample("plain")[0], "--precision", precision)
    Path("pgmspace.h").write_text(ESP8266_STAND_IN)
    built = simulators.call(["cc", "-DESP8266", "-I.", "-xc", "-c", "model.h", "-o", "model.o"], Path())
    assert built.returncode == 0, built.stdout
    arrays = [
        line for line in simulators.call(["objdump", "-t", "model.o"], Path()).stdout.splitlines() if " O " in line
    ]
    assert len(arrays) > 4
    assert [line.split()[-1] for line in arrays if ".irom.text" not in line] == ["kmpsvm_labels"]


@pytest.mark.parametrize("kernel, classes", [("gaussian", 3), ("laplacian", 2)])
def test_an_int8_header_with_no_bias_on_the_uno(export, kernel, classes):
    model, table = saved_estimator(kernel, classes)
    export(model, "--precision", "int8", "--self-test")
    rows = multiplied(2 * table[:15].to_numpy())
    result = run("uno", "kmpsvm_predict_q(x) + 10 * kmpsvm_self_test_q()", rows)
    assert result.answers == labels(model, integer_model(expand(model)).outputs(rows))
