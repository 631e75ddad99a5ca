"""The export formats, by the suffix of the file to write."""

from pathlib import Path

from ..core.table_model import ModelError
from .c.header import export_header
from .format import Format
from .onnx_file import export_onnx

FORMATS: dict[str, Format] = {
    ".h": export_header,
    ".onnx": export_onnx,
}

# Suffixes that promise something else. Any that is in neither list, such as .hpp or .inc, gets the C header.
FOREIGN = """
.tflite .lite .pb .keras .h5 .hdf5 .ort .pt .pth .pte .safetensors .gguf .mlmodel .mlpackage .pmml .pfa .engine
.pkl .pickle .joblib .skops .npy .npz .mat .rds .json .yaml .yml .toml .xml .csv .tsv .xlsx .parquet .html .pdf
.py .js .ts .java .kt .cs .go .rs .swift .m .r .jl .lua .rb .php .sql .v .vhd .wasm
.bin .hex .elf .uf2 .o .a .so .dll .exe .zip .tar .gz .bz2 .xz
"""


def format_for(file: Path) -> Format:
    suffix = file.suffix.lower()
    if suffix in FORMATS:
        return FORMATS[suffix]
    if suffix in FOREIGN.split():
        raise ModelError(f"{file}: export cannot write a {suffix} file; end the name in {' or '.join(FORMATS)}")
    return FORMATS[".h"]
