"""MATLAB's .mat files, before version 7.3."""

import struct
import warnings
import zlib
from collections.abc import Iterator
from dataclasses import replace
from io import BytesIO
from typing import Any

import numpy as np
from scipy import sparse
from scipy.io import loadmat
from scipy.io.matlab import MatlabOpaque, matfile_version

from ..errors import DataError, refusal, unreadable
from ..limits import check_unpacked
from ..options import ReadOptions
from ..table import Table
from .arrays import table_of_arrays
from .source import Source

_HEADER_BYTES = 128
_COMPRESSED = 15  # the type of an element that is one zlib stream
_PIECE = 4096  # unpacks to about 4 MiB at most
_OBJECTS = (
    "MATLAB's tables and other objects cannot be read; save a table T with writetable(T, 'data.csv'), "
    "or save its numbers as a matrix and its labels as a vector"
)


def is_matlab(source: Source) -> bool:
    return source.suffix == ".mat"


def read_matlab(source: Source) -> Table:
    with unreadable(".mat file"):
        generation = matfile_version(BytesIO(source.data))[0]
        if generation == 2:
            raise DataError("MATLAB's v7.3 format is not read; save it with save(..., '-v7')")
        if generation == 1:
            check_unpacked(_unpacked_sizes(source.data))
        with warnings.catch_warnings(action="error"):
            warnings.filterwarnings("ignore", "Duplicate variable name")  # scipy calls every object 'None'.
            stored = loadmat(BytesIO(source.data), spmatrix=False)
        variables = dict(_arrays_in({name: value for name, value in stored.items() if not name.startswith("_")}))
        for matrix in filter(sparse.issparse, variables.values()):
            matrix.tocsc().check_format()
    has_objects = any(isinstance(value, MatlabOpaque) for value in stored.values())
    variables = _within_the_struct(variables, source.options)
    if has_objects and not variables:
        raise DataError(_OBJECTS)
    indices = [variables.pop(side) for side in ("train", "test")] if _has_splits(variables) else None
    try:
        table = table_of_arrays(variables, source)
    except DataError as error:
        if not has_objects:
            raise
        raise DataError(replace(error.notice, wording=f"{error.notice.wording}. {_OBJECTS}")) from None
    if has_objects and table.target is None and not (source.options.target or source.known):
        raise refusal("label", f"the label may be in an object; if it is a column, give {{--target}}. {_OBJECTS}")
    if indices:
        table.splits = _splits(indices[0], indices[1], len(table))
    return table


def _arrays_in(variables: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Yield every array with its name. The fields of a struct are named as MATLAB names them, as in `data.X`."""
    for name, value in variables.items():
        if isinstance(value, MatlabOpaque):
            continue
        if value.dtype.names and value.size == 1:
            yield from _arrays_in({field: value.flat[0][field] for field in value.dtype.names}, f"{prefix}{name}.")
        else:
            yield prefix + name, value


def _within_the_struct(variables: dict[str, Any], options: ReadOptions) -> dict[str, Any]:
    """Return the fields of the struct that was asked for or that holds everything, and otherwise all the variables."""
    if options.struct:
        return _fields_of(options.struct, variables)
    names = _structs(variables)
    if len(names) > 1 and not options.features:
        raise refusal("struct", "it holds several structs; choose one of {names} with {--struct}", names=names)
    if len(names) == 1 and all("." in name for name in variables):
        return _fields_of(names[0], variables)
    return variables


def _structs(variables: dict[str, Any]) -> list[str]:
    """Return the names of the structs that hold more than single settings."""
    fields = [name for name, array in variables.items() if "." in name and max(array.shape) > 1]
    return list(dict.fromkeys(name.partition(".")[0] for name in fields))


def _fields_of(name: str, variables: dict[str, Any]) -> dict[str, Any]:
    fields = {key.removeprefix(f"{name}."): array for key, array in variables.items() if key.startswith(f"{name}.")}
    if not fields:
        wording = "{--struct}: there is no struct {name!r}; the file has {names}"
        raise refusal("struct", wording, name=name, names=_structs(variables) or "none")
    return fields


def _has_splits(variables: dict[str, Any]) -> bool:
    """Return whether the file is like Cawley's of Rätsch's benchmarks, with rows x, labels t and listed splits."""
    return {"x", "t", "train", "test"} <= {*variables}


def _splits(training: np.ndarray, test: np.ndarray, n_rows: int) -> list[tuple[np.ndarray, np.ndarray]]:
    if len(training) != len(test):
        raise DataError(f"`train` has {len(training)} rows and `test` has {len(test)}; each needs one for each split")
    if not all(side.size and np.isin(side, np.arange(1, n_rows + 1)).all() for side in (training, test)):
        raise DataError(f"`train` and `test` must hold row numbers from 1 to {n_rows:,}")
    return list(zip(training.astype(np.intp) - 1, test.astype(np.intp) - 1, strict=True))


def _unpacked_sizes(data: bytes) -> Iterator[int]:
    """Yield the unpacked size of the file piece by piece, without keeping what is unpacked.

    After the header, each variable is an element: four bytes of type, four of length, and the contents.
    """
    order = "<" if data[_HEADER_BYTES - 2 : _HEADER_BYTES] == b"IM" else ">"
    position = _HEADER_BYTES
    while position + 8 <= len(data):
        kind, length = struct.unpack_from(f"{order}II", data, position)
        contents = memoryview(data)[position + 8 : position + 8 + length]
        if kind == _COMPRESSED:
            unpacker = zlib.decompressobj()
            for start in range(0, len(contents), _PIECE):
                yield len(unpacker.decompress(contents[start : start + _PIECE]))
        else:
            yield len(contents)
        position += 8 + length
