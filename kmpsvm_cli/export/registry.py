"""The export formats, by the suffix of the file to write."""

from pathlib import Path

from ..core.table_model import ModelError
from .c.header import export_header
from .format import Format
from .onnx_file import export_onnx

C_SUFFIXES = (".h", ".hh", ".hpp", ".hxx", ".inc", ".inl", ".c", ".cc", ".cpp", ".cxx", ".ino")
FORMATS: dict[str, Format] = {**dict.fromkeys(C_SUFFIXES, export_header), ".onnx": export_onnx}


def format_for(file: Path) -> Format:
    suffix = file.suffix.lower()
    if suffix in FORMATS:
        return FORMATS[suffix]
    if not suffix or (file.exists() and not file.stat().st_size):  # as for /dev/stdout, or a file from mktemp
        return export_header
    raise ModelError(f"{file}: export cannot write a {suffix} file; end the name in .h or .onnx")
