"""Running a header or an ONNX file on this computer, and asking it about rows."""

import re
import subprocess
from pathlib import Path

import numpy as np
import onnxruntime

WARNINGS = ["-pedantic", "-Wall", "-Wextra", "-Werror"]
SANITISED = ["-fsanitize=undefined,float-cast-overflow", "-fno-sanitize-recover=all"]
CALLER = r"""
#include "model.h"
#include <stdio.h>
static inline void show(const float *values, int count) { while (count--) printf(" %%.9g", *values++); }
int main(void) {
    %s x[KMPSVM_N_INPUTS];
    while (fread(x, sizeof x, 1, stdin)) {
        %s
        puts("");
    }
    return 0;
}
"""
PREDICT = 'printf(" %d", kmpsvm_predict(x));'
VALUE = 'printf(" %.9g", kmpsvm_value(x));'
UNFAMILIAR = 'printf(" %d", kmpsvm_unfamiliar(x));'
SCORES = "{ float out[KMPSVM_N_CLASSES]; kmpsvm_scores(x, out); show(out, KMPSVM_N_CLASSES); }"
PROBABILITIES = SCORES.replace("scores", "probabilities")


def run_c(source, stdin=b""):
    Path("main.c").write_text(source)
    subprocess.run(["cc", "-std=c99", *WARNINGS, *SANITISED, "main.c", "-o", "main", "-lm"], check=True)
    return subprocess.run("./main", input=stdin, stdout=subprocess.PIPE, check=True).stdout.decode()


def ask(rows, *statements):
    """What the statements print for each row `x`, which is of int16 if the rows are, and else of floats."""
    kind, rows = ("int16_t", rows) if rows.dtype == np.int16 else ("float", rows.astype(np.float32))
    return np.loadtxt(run_c(CALLER % (kind, "".join(statements)), rows.tobytes()).splitlines(), ndmin=2)


def run_onnx(rows):
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession("model.onnx", options, providers=["CPUExecutionProvider"])
    names = [output.name for output in session.get_outputs()]
    return dict(zip(names, session.run(None, {"x": rows.astype(np.float32)}), strict=True))


def macro(name):
    """The numbers in one of the header's lists."""
    (items,) = re.findall(rf"#define KMPSVM_{name} {{(.*?)}}", Path("model.h").read_text(), re.DOTALL)
    return np.array(items.replace("\\", "").split(","), dtype=float)


def multiplied(rows):
    """Rows for the integer entry, made as the header's comment says."""
    counts = np.rint((rows - macro("OFFSETS")) * macro("MULTIPLIERS"))
    return np.nan_to_num(np.clip(counts, -32767, 32767), nan=-32768).astype(np.int16)


def array_bytes(only=None):
    """Of all the header's arrays but the table of exp and the labels, by the compiler's count."""
    names = set(re.findall(r"^static const [^=(]*?(kmpsvm_\w+)\[", Path("model.h").read_text(), re.MULTILINE))
    total = " + ".join(f"sizeof {name}" for name in only or names - {"kmpsvm_exp_table", "kmpsvm_labels"})
    return int(run_c(f'#include "model.h"\n#include <stdio.h>\nint main(void) {{ printf("%zu", {total}); }}\n'))
