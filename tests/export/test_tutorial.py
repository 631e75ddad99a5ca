"""The tutorials' commands run, and their sketches say on a simulated Uno what the pages show."""

import contextlib
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
import simulators
from export.simulated import needs_simulators
from manual import blocks, not_printed
from samples import ROOT
from scipy.io import wavfile

ARDUINO = Path("/usr/share/arduino/hardware/arduino/avr")  # Debian's arduino-core-avr
CORE = ARDUINO / "cores" / "arduino"
CORE_FILES = ["main.cpp", "wiring.c", "hooks.c", "abi.cpp", "Print.cpp", "HardwareSerial.cpp", "HardwareSerial0.cpp"]
needs_arduino = pytest.mark.skipif(
    not CORE.exists() and not os.environ.get("KMPSVM_NEED_BOARDS"), reason="it needs arduino-core-avr"
)
SENSORS = """
#include <Arduino.h>
int analogRead(uint8_t) {
    static const int readings[] PROGMEM = {%s};
    static unsigned next;
    if (next == sizeof readings / sizeof *readings) {
        Serial.flush();
        SMCR = 1;
        __asm__ volatile("cli\\nsleep"); /* This ends the simulation. */
    }
    return pgm_read_word(readings + next++);
}
"""
LISTENER = """
#include <stdio.h>
int main(void) {
    static const int16_t samples[] = {%s};
    for (unsigned i = 0; i < sizeof samples / sizeof *samples; i++) {
        const char *state = on_reading(samples[i]);
        if (state) puts(state);
    }
}
"""


@pytest.fixture(scope="module")
def followed(tmp_path_factory, kmpsvm):
    """The folder in which the page's commands ran, and what they printed."""
    folder = tmp_path_factory.mktemp("tutorial")
    shutil.copytree(ROOT / "examples", folder / "examples")
    (folder / "check.c").write_text(*blocks("tutorial.md", "c"))
    printed = ""
    with contextlib.chdir(folder):
        for line in "".join(blocks("tutorial.md", "sh")).splitlines():
            if line.startswith("kmpsvm "):
                printed += kmpsvm(*line.split()[1:]).output
            else:
                printed += subprocess.check_output(line.split(), text=True)
    return folder, printed


def test_serial_logs_become_a_prediction_in_c_and_python(followed, capsys):
    folder, printed = followed
    beginning, *of_commands, _ = blocks("tutorial.md", "text")
    assert (ROOT / "examples" / "fan" / "healthy.txt").read_text().startswith(beginning)
    assert not_printed("".join(of_commands), printed) == []
    assert printed.endswith("\nloose\n")
    assert "cross-validated accuracy" not in printed
    with contextlib.chdir(folder):
        exec(*blocks("tutorial.md", "python"), {})
    assert capsys.readouterr().out == "loose\n"


def run_sketch(sketch, readings):
    """Built with Arduino's own core, but for `analogRead`."""
    Path("sketch.cpp").write_text(f'#include <Arduino.h>\n#include "{sketch}"\n')
    Path("sensors.cpp").write_text(SENSORS % ", ".join(readings))
    build = ["avr-gcc", "-mmcu=atmega328p", "-DF_CPU=16000000L", "-Os", "-ffunction-sections", "-fdata-sections"]
    build += ["-I", CORE, "-I", ARDUINO / "variants" / "standard", "-std=gnu++11", "-Wl,--gc-sections"]
    for command in (
        [*build, "-Wall", "-Wextra", "-Werror", "-c", "sketch.cpp"],
        [*build, "sketch.o", "sensors.cpp", *(CORE / name for name in CORE_FILES), "-o", "sketch.elf"],
    ):
        built = simulators.call(command, Path())
        assert built.returncode == 0, built.stdout
    return simulators.run_on_uno("sketch.elf", Path())


@needs_simulators
@needs_arduino
def test_the_sketch_records_without_a_model_and_predicts_with_one(followed):
    shown = blocks("tutorial.md", "text")[-1].splitlines()
    readings = re.findall(r":(\d+)", "".join(shown))
    printed = run_sketch(followed[0] / "examples" / "fan" / "fan.ino", readings)
    assert [line for line in shown if line not in printed] == []

    printed = run_sketch(shutil.copy(ROOT / "examples" / "fan" / "fan.ino", "."), readings)
    assert "current:402,vibration:211,airflow:513" in printed
    assert "healthy" not in printed


@needs_simulators
@needs_arduino
def test_clips_become_a_sketch_that_spots_gestures(kmpsvm):
    shutil.copytree(ROOT / "examples", "examples")
    results = [kmpsvm(*command.split()[1:]) for command in blocks("gestures.md", "sh")]
    assert not any("warning" in result.stderr for result in results)
    beginning, of_fit, of_predict, shown = blocks("gestures.md", "text")
    assert Path("examples/gestures/wave_1.csv").read_text().startswith(beginning)
    assert not_printed(of_fit, results[0].stdout) == []
    assert results[1].stdout == of_predict
    assert "#define KMPSVM_STEP_US 20000UL" in Path("gestures.h").read_text()

    Path("gestures.ino").write_text(*blocks("gestures.md", "cpp"))
    rows = Path("examples/gesture-stream.csv").read_text().splitlines()[1:]
    printed = run_sketch("gestures.ino", [reading for row in rows for reading in row.split(",")[1:]])
    assert re.findall("rest|shake|wave|unfamiliar", printed) == shown.split()


def test_vibration_becomes_a_header_that_hears_the_fault(kmpsvm):
    shutil.copytree(ROOT / "examples" / "vibration", "examples/vibration")
    fit, export = (command.split()[1:] for command in blocks("vibration.md", "sh"))
    assert "measures: the nine basic statistics and frequency bands" in kmpsvm(*fit, "--folds", 0).stdout
    kmpsvm(*export)
    samples = ", ".join(map(str, wavfile.read("examples/vibration/gear_1.wav")[1]))
    Path("main.c").write_text(blocks("vibration.md", "c")[0] + LISTENER % samples)
    subprocess.check_call(["cc", "-Wall", "-Werror", "main.c", "-o", "listen"])
    assert set(subprocess.check_output(["./listen"], text=True).split()) == {"gear"}
