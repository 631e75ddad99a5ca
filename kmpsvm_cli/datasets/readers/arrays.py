"""NumPy's .npz, and any named arrays: a matrix of features and a vector of labels, or one matrix that holds both."""

import math
from dataclasses import replace
from io import BytesIO
from typing import Any
from zipfile import ZipFile

import numpy as np
from scipy import sparse

from ..errors import DataError, refusal, unreadable
from ..limits import check_size, check_unpacked
from ..names import LABEL, OUTCOME, RATE, is_named
from ..options import ReadOptions
from ..table import StatedClock, Table, column_names
from .signals import check_npy_shape, table_of_channels
from .source import Source


def is_npz(source: Source) -> bool:
    return source.suffix == ".npz"


def read_npz(source: Source) -> Table:
    with unreadable(".npz file"):
        archive = ZipFile(BytesIO(source.data))
        check_unpacked(member.file_size for member in archive.infolist())
        for name in archive.namelist():
            if name.endswith(".npy"):
                check_npy_shape(archive.open(name))
        stored = np.load(BytesIO(source.data), allow_pickle=False)
        variables = {name: np.asarray(array) for name, array in stored.items()}
    return table_of_arrays(variables, source)


def table_of_arrays(variables: dict[str, Any], source: Source) -> Table:
    """Return the table that named arrays hold, each of which is dense or sparse.

    They may be one signal, a vector for each column, or a matrix with or without a vector of labels.
    """
    if (signal := _lone_signal(variables, source)) is not None:
        return _table_of_signal(signal, variables)
    if _are_columns(variables) and not source.options.features:
        return Table({name: _column(_dense(array).ravel()) for name, array in variables.items()})

    features, target = _roles(variables, source.options)
    matrix = variables[features]
    labels = _dense(variables[target]).ravel() if target else None
    if labels is not None and len(labels) != matrix.shape[0]:
        matrix = matrix.T
    check_size(*matrix.shape)
    columns = _dense(matrix).astype(float, copy=False).T
    table = Table(dict(zip(column_names([""] * len(columns)), columns, strict=True)), named=False, target=target)
    table.note("variables", "the features are the variable {name!r}", name=features)
    if target and labels is not None:
        table.columns[target] = _column(labels)
    return table


def _is_vector(array: Any) -> bool:
    """Return whether all of an array's values lie along one axis. MATLAB stores a vector as a matrix."""
    return math.prod(array.shape) == max(array.shape, default=0)


def _are_columns(variables: dict[str, Any]) -> bool:
    """Return whether the variables are three or more vectors of one length."""
    are_vectors = all(_is_vector(array) and max(array.shape) > 1 for array in variables.values())
    return are_vectors and len(variables) > 2 and len({array.size for array in variables.values()}) == 1


def _table_of_signal(signal: np.ndarray, variables: dict[str, Any]) -> Table:
    """Return a recording of one channel, with a clock if a variable such as `fs` gives its rate."""
    table = replace(table_of_channels(signal.reshape(-1, 1)), recordings=True)
    for name, rate in variables.items():
        is_one_number = rate.size == 1 and rate.dtype.kind in "iuf"
        if is_named(name, RATE) and is_one_number and rate.item() > 0:
            table.clock = StatedClock.at_intervals(1 / rate.item(), len(table))
    return table


def _lone_signal(variables: dict[str, Any], source: Source) -> np.ndarray | None:
    """Return the one vector of numbers, if the other variables are only settings. It may also be a row to predict."""
    numbers = [array for array in variables.values() if math.prod(array.shape) > 1 and array.dtype.kind != "U"]
    if len(numbers) != 1 or len(source.known) > 2 or source.options.target:
        return None
    (array,) = numbers
    is_signal = _is_vector(array) and max(array.shape) > 2 and array.dtype.kind in "iuf"
    return _dense(array) if is_signal else None


def _column(vector: np.ndarray) -> np.ndarray:
    return vector.astype(float) if vector.dtype.kind in "iuf" else np.array([*map(_text, vector)], dtype=object)


def _roles(variables: dict[str, Any], options: ReadOptions) -> tuple[str, str | None]:
    """Return the variable that holds the features, and the one that holds the labels if they are apart."""
    filled = {name: array for name, array in variables.items() if array.ndim and min(array.shape)}
    shapes = {name: array.shape for name, array in filled.items() if array.ndim == 2 and array.dtype.kind in "biuf"}
    lengths = {name: max(array.shape) for name, array in filled.items() if _is_vector(array)}

    target = options.target if options.target in lengths else None
    if options.target and not target and not options.target.isdigit():  # A number is a column of the matrix.
        raise _unclear(variables)

    chosen = [options.features] if options.features else _possible_features(shapes, lengths, target)
    if len(chosen) != 1 or chosen[0] not in shapes:
        raise _unclear(variables)
    (features,) = chosen

    if not options.target:
        target = _labels_of(features, variables, lengths)
    if target and lengths[target] not in shapes[features]:
        raise _unclear(variables)
    return features, target


def _possible_features(shapes: dict[str, tuple[int, ...]], lengths: dict[str, int], target: str | None) -> list[str]:
    """Return the likeliest of the arrays that could hold the features: true matrices, or else a vector named x."""
    fitting = list(shapes)
    if target:
        fitting = [name for name in shapes if name != target and lengths[target] in shapes[name]]
    matrices = [name for name in fitting if name not in lengths]
    named_x = [name for name in fitting if name.lower() == "x"]
    return matrices or named_x or fitting


def _labels_of(features: str, variables: dict[str, Any], lengths: dict[str, int]) -> str | None:
    """Return the vector that labels the matrix `features`, if there is one. `lengths` has every vector's length."""
    n_rows, n_columns = variables[features].shape
    fit_the_rows = [name for name in lengths if name != features and lengths[name] == n_rows]
    fit_the_columns = [name for name in lengths if name not in (features, *fit_the_rows) and lengths[name] == n_columns]
    like_labels = [name for name in (*fit_the_rows, *fit_the_columns) if _is_like_labels(name, variables[name])]
    found = like_labels or fit_the_rows
    if len(found) == 1:
        return found[0]
    # With samples in columns, a vector that fits the columns is the label. It might also describe the features.
    is_doubtful = n_columns > 1 and any(variables[name].dtype.kind in "iuf" for name in fit_the_columns)
    if found or is_doubtful:
        raise _unclear(variables)
    return None


def _unclear(variables: dict[str, Any]) -> DataError:
    listing = ", ".join(f"{name} ({' × '.join(map(str, array.shape))})" for name, array in variables.items())
    wording = "name the matrix with {--features} and the labels with {--target}; the variables are: {variables}"
    return refusal("variables", wording, variables=listing)


def _is_like_labels(name: str, vector: Any) -> bool:
    values = set(_column(_dense(vector).ravel()).tolist())
    return is_named(name.rpartition(".")[2], LABEL, OUTCOME) or 2 <= len(values) <= max(vector.shape) / 2


def _dense(array: Any) -> np.ndarray:
    check_size(math.prod(array.shape), 1)
    return array.toarray() if sparse.issparse(array) else array


def _text(cell: Any) -> str:
    while isinstance(cell, np.ndarray):  # MATLAB's cells wrap their text in arrays.
        cell = cell.flat[0] if cell.size else ""
    return (cell.decode(errors="replace") if isinstance(cell, bytes) else str(cell)).strip()
