"""Every format, as a test of a source and its reader. The first whose test passes reads the file."""

from collections.abc import Callable

from ..table import Grid, Table
from .arff import is_arff, read_arff
from .arrays import is_arrays, read_arrays
from .delimited import read_delimited
from .libsvm import is_libsvm, read_libsvm
from .source import Source

READERS: list[tuple[Callable[[Source], bool], Callable[[Source], Grid | Table]]] = [
    (is_arrays, read_arrays),
    (is_arff, read_arff),
    (is_libsvm, read_libsvm),
]


def read_cells(source: Source) -> Grid | Table:
    return next((read for recognises, read in READERS if recognises(source)), read_delimited)(source)
