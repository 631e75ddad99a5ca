"""NumPy's .npz, and any named arrays: a matrix of features and a vector of labels, or one matrix that holds both."""

import math
from io import BytesIO
from typing import Any
from zipfile import ZipFile

import numpy as np
from scipy import sparse

from ..errors import refusal, unreadable
from ..limits import check_size, check_unpacked
from ..options import ReadOptions
from ..table import Table, column_names
from .source import Source


def is_npz(source: Source) -> bool:
    return source.suffix == ".npz"


def read_npz(source: Source) -> Table:
    with unreadable(".npz file"):
        archive = ZipFile(BytesIO(source.data))
        check_unpacked(member.file_size for member in archive.infolist())
        for name in archive.namelist():
            if name.endswith(".npy"):
                _check_shape(archive.open(name))
        variables = {name: np.asarray(each) for name, each in np.load(BytesIO(source.data), allow_pickle=False).items()}
    return table_of_arrays(variables, source.options)


def _check_shape(stream: Any) -> None:
    is_first_version = np.lib.format.read_magic(stream) == (1, 0)
    read_header = np.lib.format.read_array_header_1_0 if is_first_version else np.lib.format.read_array_header_2_0
    shape = read_header(stream)[0]
    check_size(math.prod(shape), 1)


def table_of_arrays(variables: dict[str, Any], options: ReadOptions) -> Table:
    """Each variable is an array, dense or sparse."""
    features, target = _roles(variables, options)
    matrix = variables[features]
    labels = _dense(variables[target]).ravel() if target else None
    if labels is not None and len(labels) != matrix.shape[0]:
        matrix = matrix.T
    check_size(*matrix.shape)
    columns = _dense(matrix).astype(float, copy=False).T
    table = Table(dict(zip(column_names([""] * len(columns)), columns, strict=True)), named=False, target=target)
    table.note("variables", "the features are the variable {name!r}", name=features)
    if target and labels is not None:
        is_numeric = labels.dtype.kind in "iuf"
        table.columns[target] = labels.astype(float) if is_numeric else np.array([*map(_text, labels)], dtype=object)
    return table


def _roles(variables: dict[str, Any], options: ReadOptions) -> tuple[str, str | None]:
    """The variable that holds the features, and the one that holds the labels if they are apart."""
    listing = ", ".join(f"{name} ({' × '.join(map(str, each.shape))})" for name, each in variables.items())
    wording = "name the matrix with {--features} and the labels with {--target}; the variables are: {variables}"
    unclear = refusal("variables", wording, variables=listing)
    filled = {name: each for name, each in variables.items() if each.ndim and min(each.shape)}
    shapes = {name: each.shape for name, each in filled.items() if each.ndim == 2 and each.dtype.kind in "biuf"}
    lengths = {name: max(each.shape) for name, each in filled.items() if math.prod(each.shape) == max(each.shape)}

    target = options.target if options.target in lengths else None
    if options.target and not target and not options.target.isdigit():
        raise unclear
    fitting = [name for name in shapes if name != target and (not target or lengths[target] in shapes[name])]
    wide = [name for name in fitting if name not in lengths] or [name for name in fitting if name.lower() == "x"]
    chosen = [options.features] if options.features else wide or fitting
    if len(chosen) != 1 or chosen[0] not in shapes:
        raise unclear
    features = chosen[0]
    if not options.target:
        labels = [name for name in lengths if name != features and lengths[name] == shapes[features][0]]
        labels = labels or [name for name in lengths if name.lower() == "y" and lengths[name] in shapes[features]]
        if len(labels) > 1:
            raise unclear
        target = labels[0] if labels else None
    if target and lengths[target] not in shapes[features]:
        raise unclear
    return features, target


def _dense(array: Any) -> np.ndarray:
    check_size(math.prod(array.shape), 1)
    return array.toarray() if sparse.issparse(array) else array


def _text(cell: Any) -> str:
    while isinstance(cell, np.ndarray):  # MATLAB's cells wrap their text in arrays.
        cell = cell.flat[0] if cell.size else ""
    return (cell.decode(errors="replace") if isinstance(cell, bytes) else str(cell)).strip()
