"""MATLAB's .mat files, before version 7.3."""

import struct
import warnings
import zlib
from collections.abc import Iterator
from io import BytesIO

from scipy import sparse
from scipy.io import loadmat
from scipy.io.matlab import MatlabOpaque, matfile_version

from ...core.notice import Notice
from ..errors import DataError, unreadable
from ..limits import check_unpacked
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
        for matrix in filter(sparse.issparse, stored.values()):
            matrix.tocsc().check_format()
    objects = [name for name, each in stored.items() if isinstance(each, MatlabOpaque)]
    variables = {name: each for name, each in stored.items() if not name.startswith("_") and name not in objects}
    if not objects:
        return table_of_arrays(variables, source.options)
    if not variables:
        raise DataError(_OBJECTS)
    try:
        table = table_of_arrays(variables, source.options)
    except DataError as error:
        raise DataError(f"{error}. {_OBJECTS}") from None
    if table.target is None:
        table.notices.append(
            Notice.plain(
                f"the label may be in a variable that was skipped, and --target cannot name it: {_OBJECTS}",
                warning=True,
            )
        )
    return table


def _unpacked_sizes(data: bytes) -> Iterator[int]:
    """After the header, each variable is an element: four bytes of type, four of length, and the contents."""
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
