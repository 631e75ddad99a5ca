"""The rule for writing, for files that the user names: what each kind of our output looks like."""

import csv
import hashlib
import json
import re
import struct
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path
from typing import Any

from .writing import is_stream, refuse_inputs, set_aside, write_atomically


@dataclass(frozen=True)
class OutputKind:
    name: str  # ends the sentence "this file is not ..."
    recognises: Callable[[Path], bool]


def check_outputs(
    outputs: Sequence[tuple[Path | None, OutputKind]],
    inputs: Iterable[Path | None],
    force: bool,
    force_option: str = "--force",
) -> None:
    """Raises OSError unless each output may be written. Call it before the work, so that none is lost."""
    files, given = [file for file, _ in outputs if file], [path for path in inputs if path]
    folders = {path.resolve() for path in given if path.is_dir()}
    for file, kind in outputs:  # Whatever else a folder of data holds is an input too, which --force does not replace.
        if file and folders & set(file.resolve().parents) and _holds_something(file) and not kind.recognises(file):
            given.append(file)
    refuse_inputs(files, given)
    for first, second in combinations(files, 2):
        if first.resolve() == second.resolve() or (first.is_file() and second.is_file() and first.samefile(second)):
            raise FileExistsError(f"{second}: two outputs would be written to this file; choose another name")
    for file, kind in outputs:
        if file and not file.parent.is_dir():
            raise FileNotFoundError(f"{file}: there is no folder {file.parent}")
        if file and _holds_something(file) and not force and not kind.recognises(file):
            raise FileExistsError(
                f"{file}: this file exists, and is not {kind.name}; "
                f"choose another name, or give {force_option} to replace it"
            )


def write_header(file: Path, text: bytes, force: bool) -> Mapping[Path, Path]:
    """Write a C header with its checksum. One that has none may have been edited, so it is kept: returns where."""
    kept = {}
    if _holds_something(file) and not force and not _CHECKSUM.search(file.read_bytes()):
        kept[file] = set_aside(file.resolve() if file.is_symlink() else file)
    write_atomically({file: _with_checksum(text)})
    return kept


def _holds_something(file: Path) -> bool:
    return file.is_file() and not is_stream(file) and file.stat().st_size > 0


def _beginning(file: Path) -> bytes:
    """Enough to turn down most files, however large they are."""
    with file.open("rb") as stream:
        return stream.read(2**16)


def _json_object(file: Path) -> dict[str, Any]:
    """Empty if the file holds anything else."""
    try:
        return json.loads(file.read_bytes()) if _beginning(file).lstrip().startswith(b"{") else {}
    except (ValueError, RecursionError):
        return {}


def _is_model(file: Path) -> bool:
    return _json_object(file).get("format") == "kmpsvm-model"


def _is_fit_report(file: Path) -> bool:
    return _json_object(file).keys() >= {"rows", "label", "inputs", "classes", "notes", "warnings", "estimate"}


def _is_prediction_report(file: Path) -> bool:
    return _json_object(file).keys() >= {"rows", "unfamiliar", "notes", "warnings"}


def _is_predictions(file: Path) -> bool:
    """A column of any other name is the user's, as in a training table or predictions that they have annotated."""
    header = next(csv.reader(_beginning(file).decode(errors="replace").splitlines()))
    others = [name for name in header if not name.startswith("probability_")]
    ours = r"(file,(first_row,)?)?prediction(,lower,upper)?(,unfamiliar)?"
    return bool(re.fullmatch(ours, ",".join(others))) and len(header) - len(others) != 1


def _is_size_curve(file: Path) -> bool:
    """Straight from Matplotlib, in the size that `fit` draws: 6 by 3.8 inches. An editor leaves its own marks."""
    start = _beginning(file)
    if start.startswith(b"\x89PNG"):
        return start[16:24] == struct.pack(">II", 1020, 646) and b"Software\0Matplotlib" in start
    if start.startswith(b"%PDF"):
        marks = [b"/MediaBox [ 0 0 432 273.6 ]", b"/Producer (Matplotlib", b"/plusminus"]
    else:
        marks = [b'xlink" width="432pt" height="273.6pt"', b"in tuning, \xc2\xb1 standard error"]
    content = file.read_bytes()
    return all(mark in content for mark in marks)


_CHECKSUM = re.compile(rb"/\* kmpsvm checksum [0-9a-f]+: .*\n?")


def _with_checksum(text: bytes) -> bytes:
    """It stands between the opening comment and the code."""
    checksum = hashlib.sha256(text).hexdigest()[:16]
    line = f"/* kmpsvm checksum {checksum}: once this file is edited, export needs --force to replace it. */"
    return text.replace(b"\n#", f"\n{line}\n#".encode(), 1)


def _is_header(file: Path) -> bool:
    text = file.read_bytes().replace(b"\r\n", b"\n")  # Git may change the line ends.
    if _CHECKSUM.search(text):
        return text == _with_checksum(_CHECKSUM.sub(b"", text))
    return bool(re.match(rb"/\* .* exported by kmpsvm", text)) and text.endswith(b"#endif\n")


def _is_onnx(file: Path) -> bool:
    """The file's first two fields are the version of ONNX and the name of the producer."""
    return bool(re.match(rb"(?s)\x08.\x12\x06kmpsvm", _beginning(file)))


MODEL = OutputKind("a model file", _is_model)
FIT_REPORT = OutputKind("a report from `fit --json`", _is_fit_report)
SIZE_CURVE = OutputKind("a figure from `fit --plot`", _is_size_curve)
PREDICTIONS = OutputKind("a table of predictions as `predict` writes it", _is_predictions)
PREDICTION_REPORT = OutputKind("a report from `predict --json`", _is_prediction_report)
HEADER = OutputKind("an unedited header from `export`", _is_header)
ONNX = OutputKind("an ONNX file from `export`", _is_onnx)
