"""Builds a C header for a microcontroller, runs it in a simulator, and measures its size and cost."""

import atexit
import re
import shutil
import subprocess
from ctypes.util import find_library
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

HERE = Path(__file__).parent
ARM = ["arm-none-eabi-gcc", "-mthumb", "-nostartfiles", "--specs=nano.specs", f"-T{HERE / 'board.ld'}"]
FLAGS = ["-std=c99", "-Os", "-ffunction-sections", "-fdata-sections", "-Wl,--gc-sections", "-I."]
QEMU = ["qemu-system-arm", "-nodefaults", "-nic", "none", "-display", "none", "-semihosting"]
QEMU += ["-icount", "shift=8,sleep=off"]  # Every instruction takes 256 ns.
MAIN_FRAME = 32  # bytes of stack above the call


@dataclass(frozen=True)
class Board:
    compiler: list[str]
    machine: str | None  # qemu's
    ticks: float  # of the timer, for a cycle on the Uno and an instruction on ARM
    ram: int


BOARDS = {
    "uno": Board(["avr-gcc", "-mmcu=atmega328p"], None, 1, 2048),
    "m0": Board([*ARM, "-mcpu=cortex-m0"], "microbit", 16 * 0.256, 16384),
    "m4f": Board([*ARM, "-mcpu=cortex-m4", "-mfloat-abi=hard", "-mfpu=fpv4-sp-d16"], "mps2-an386", 25 * 0.256, 16384),
}


@dataclass
class Result:
    """Bytes and cost are what the model adds to the same program with a predictor that does nothing."""

    linked: bool
    log: str  # what the compiler said
    flash: int = 0
    ram: int = 0  # static only
    stack: int = 0  # the deepest seen, with a timer interrupt if one came
    fits: bool = False  # It ran, and its stack stayed clear of the static data, which AVR's linker does not check.
    answers: list[int] = field(default_factory=list)
    costs: np.ndarray | None = None  # of each row: cycles on the Uno, instructions on ARM

    @property
    def cost(self):
        return round(np.median(self.costs))


_WITHOUT_A_MODEL = {}


def missing_tools():
    programs = ["cc", "avr-gcc", "arm-none-eabi-gcc", "qemu-system-arm"]
    missing = [program for program in programs if not shutil.which(program)]
    return missing if find_library("simavr") else [*missing, "simavr"]


def call(command, folder):
    pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    return subprocess.run(command, cwd=folder, text=True, errors="replace", timeout=120, check=False, **pipes)


@cache
def _simavr():
    """A folder that holds the simulator, which is built once for each process."""
    folder = TemporaryDirectory()
    atexit.register(folder.cleanup)
    subprocess.run(["cc", HERE / "simavr.c", "-l:libsimavr.so.2", "-o", "simavr"], cwd=folder.name, check=True)
    return folder


def run_on_uno(program, folder):
    """What the program writes to its serial port before it sleeps with interrupts off."""
    return call([Path(_simavr().name, "simavr"), program], folder).stdout


def run(board, header, expression, rows, folder, flags=()):
    """The whole number `expression` for each of `rows`, which it sees as `x`: int16_t for integers, else float."""
    folder = Path(folder)
    folder.mkdir(exist_ok=True)
    integers = np.issubdtype(rows.dtype, np.integer)
    cells = rows if integers else rows.astype(np.float32)
    table = ",\n".join("{" + ", ".join(map(repr, row)) + "}" for row in cells.tolist())
    table = table.replace("nan", "NAN").replace("inf", "INFINITY")
    kind = f"#define INPUT {'int16_t' if integers else 'float'}\n"
    (folder / "rows.h").write_text(f"{kind}static const INPUT rows[][{rows.shape[1]}] PROGMEM = {{\n{table}}};\n")

    # The predictor is a file of its own, so that it is not inlined into the timing.
    predictor = f"#include <stdint.h>\n{kind}int32_t answer(const INPUT *x) {{ (void)x; return %s; }}\n"
    if (board, table) not in _WITHOUT_A_MODEL:
        _WITHOUT_A_MODEL[board, table] = _measure(BOARDS[board], predictor % "0", folder, [])
    empty = _WITHOUT_A_MODEL[board, table]
    if len(empty.answers) != len(rows):
        raise RuntimeError(f"the program fails on {board} even without a model:\n{empty.log}")
    include = f'#include "{Path(header).resolve()}"\n'
    result = _measure(BOARDS[board], include + predictor % expression, folder, flags)
    result.fits = result.fits and len(result.answers) == len(rows)
    result.flash -= empty.flash
    result.ram -= empty.ram
    if result.fits:
        result.costs -= empty.cost
    return result


def _measure(board, source, folder, flags):
    (folder / "answer.c").write_text(source)
    built = call([*board.compiler, *FLAGS, *flags, HERE / "main.c", "answer.c", "-lm", "-o", "program.elf"], folder)
    if built.returncode:
        return Result(False, built.stdout)
    sizes = call([board.compiler[0].replace("gcc", "size"), "program.elf"], folder).stdout
    text, data, bss = map(int, sizes.splitlines()[1].split()[:3])
    result = Result(True, built.stdout, text + data, data + bss)
    if board.machine:
        output = call([*QEMU, "-M", board.machine, "-kernel", "program.elf"], folder).stdout
    else:
        output = run_on_uno("program.elf", folder)
    if lines := re.findall("=" + "([0-9a-f]{8}) " * 3, output):
        answers, ticks, stack = np.array([[int(word, 16) for word in line] for line in lines]).T
        result.answers, result.stack = answers.astype(np.int32).tolist(), int(stack.max())
        result.fits = result.ram + result.stack + MAIN_FRAME < board.ram
        result.costs = ticks / board.ticks
    return result
