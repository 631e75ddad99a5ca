"""MATLAB's .mat and NumPy's .npz files: a matrix of features and a vector of labels, or one matrix that holds both."""

import io
import math
import warnings
from typing import Any
from zipfile import ZipFile

import numpy as np
from scipy import sparse
from scipy.io import loadmat, whosmat

from ..errors import DataError
from ..table import MAX_BYTES, Table, check_size, column_names
from .source import Source


def is_arrays(source: Source) -> bool:
    return source.suffix in (".mat", ".npz")


def read_arrays(source: Source) -> Table:
    data, suffix, options = source.data, source.suffix, source.options
    try:
        with warnings.catch_warnings(action="error"):
            variables = _load_mat(data) if suffix == ".mat" else _load_npz(data)
    except DataError:
        raise
    except NotImplementedError:
        raise DataError("MATLAB's v7.3 format is not read; save it with save(..., '-v7')") from None
    except Exception as error:  # Damage surfaces as many types.
        raise DataError(f"not a readable {suffix} file ({error})") from None
    shapes = ", ".join(f"{name} ({' × '.join(map(str, each.shape))})" for name, each in variables.items())
    unclear = DataError(f"name the matrix with --features and the labels with --target; the variables are: {shapes}")
    matrices = {name: each for name, each in variables.items() if each.ndim == 2 and each.dtype.kind in "biuf"}
    vectors = {name: each.ravel() for name, each in variables.items() if each.ndim and each.size == max(each.shape)}

    target = options.target if options.target in vectors else None
    fitting = [
        name for name, each in matrices.items() if name != target and (not target or len(vectors[target]) in each.shape)
    ]
    wide = [name for name in fitting if name not in vectors] or [name for name in fitting if name.lower() == "x"]
    chosen = [options.features] if options.features else wide or fitting
    if len(chosen) != 1 or chosen[0] not in matrices:
        raise unclear
    matrix = matrices[chosen[0]].astype(float)
    if not options.target:
        labels = [name for name in vectors if name != chosen[0] and len(vectors[name]) == len(matrix)]
        labels = labels or [name for name in vectors if name.lower() == "y" and len(vectors[name]) in matrix.shape]
        if len(labels) > 1:
            raise unclear
        target = labels[0] if labels else None
    elif not target and not options.target.isdigit():
        raise unclear
    if target and len(vectors[target]) != len(matrix):
        matrix = matrix.T
    if not matrix.size or (target and len(vectors[target]) != len(matrix)):
        raise unclear
    check_size(*matrix.shape)
    table = Table(dict(zip(column_names([""] * matrix.shape[1]), matrix.T, strict=True)), named=False, target=target)
    table.notes.append(f"the features are the variable {chosen[0]!r}")
    if target:
        table.columns[target] = _labels(vectors[target])
    return table


def _load_mat(data: bytes) -> dict[str, np.ndarray]:
    for _, shape, _ in whosmat(io.BytesIO(data)):
        check_size(math.prod(shape), 1)
    variables = loadmat(io.BytesIO(data), spmatrix=False)
    return {
        name: each.toarray() if sparse.issparse(each) else each for name, each in variables.items() if name[0] != "_"
    }


def _load_npz(data: bytes) -> dict[str, np.ndarray]:
    if sum(member.file_size for member in ZipFile(io.BytesIO(data)).infolist()) > MAX_BYTES:
        raise DataError(f"it unpacks to more than the limit of {MAX_BYTES // 2**20} MiB")
    return {name: np.asarray(each) for name, each in np.load(io.BytesIO(data), allow_pickle=False).items()}


def _labels(vector: np.ndarray) -> np.ndarray:
    def text(cell: Any) -> str:
        while isinstance(cell, np.ndarray):  # MATLAB's cells wrap their text in arrays.
            cell = cell.flat[0] if cell.size else ""
        return (cell.decode(errors="replace") if isinstance(cell, bytes) else str(cell)).strip()

    return vector.astype(float) if vector.dtype.kind in "iuf" else np.array([text(cell) for cell in vector], object)
