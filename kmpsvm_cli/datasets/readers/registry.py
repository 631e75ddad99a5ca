"""Every format, as a test of a source and its reader. The first whose test passes reads the file."""

from collections.abc import Callable

from ..table import CellGrid, Table
from .arff import is_arff, read_arff
from .arrays import is_npz, read_npz
from .delimited import read_delimited
from .edge_impulse import is_edge_impulse, read_edge_impulse
from .libsvm import is_libsvm, read_libsvm
from .matlab import is_matlab, read_matlab
from .parquet import is_parquet, read_parquet
from .serial_log import is_serial_log, read_serial_log
from .signals import is_npy, is_wav, read_npy, read_wav
from .source import Source
from .workbook import is_workbook, read_workbook

# Binary formats come first, since asking a binary source for its text refuses it.
READERS: list[tuple[Callable[[Source], bool], Callable[[Source], CellGrid | Table]]] = [
    (is_npz, read_npz),
    (is_npy, read_npy),
    (is_wav, read_wav),
    (is_matlab, read_matlab),
    (is_parquet, read_parquet),
    (is_workbook, read_workbook),
    (is_edge_impulse, read_edge_impulse),
    (is_arff, read_arff),
    (is_serial_log, read_serial_log),
    (is_libsvm, read_libsvm),
]


def read_cells(source: Source) -> CellGrid | Table:
    for recognises, read in READERS:
        if recognises(source):
            return read(source)
    return read_delimited(source)
