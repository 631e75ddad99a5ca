"""NumPy's .npz, and any named arrays: a matrix of features and a vector of labels, or one matrix that holds both."""

import math
from dataclasses import replace
from io import BytesIO
from typing import Any
from zipfile import ZipFile

import numpy as np
from scipy import sparse

from ..errors import refusal, unreadable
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
        variables = {name: np.asarray(each) for name, each in np.load(BytesIO(source.data), allow_pickle=False).items()}
    return table_of_arrays(variables, source)


def table_of_arrays(variables: dict[str, Any], source: Source) -> Table:
    """Each variable is an array, dense or sparse."""
    options = source.options
    if (signal := _lone_signal(variables, source)) is not None:
        table = replace(table_of_channels(signal.reshape(-1, 1)), recordings=True)
        for name, rate in variables.items():
            if is_named(name, RATE) and rate.size == 1 and rate.dtype.kind in "iuf" and rate.item() > 0:
                table.clock = StatedClock.at_intervals(1 / rate.item(), len(table))
        return table
    vectors = [each for each in variables.values() if math.prod(each.shape) == max(each.shape, default=0) > 1]
    if len(vectors) == len(variables) > 2 and len({each.size for each in vectors}) == 1 and not options.features:
        return Table({name: _column(_dense(each).ravel()) for name, each in variables.items()})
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
        table.columns[target] = _column(labels)
    return table


def _lone_signal(variables: dict[str, Any], source: Source) -> np.ndarray | None:
    """Return the one vector of numbers, if the other variables are only settings. It may also be a row to predict."""
    numbers = [array for array in variables.values() if math.prod(array.shape) > 1 and array.dtype.kind != "U"]
    if len(numbers) != 1 or len(source.known) > 2 or source.options.target:
        return None
    is_vector = math.prod(numbers[0].shape) == max(numbers[0].shape) > 2
    return _dense(numbers[0]) if is_vector and numbers[0].dtype.kind in "iuf" else None


def _column(vector: np.ndarray) -> np.ndarray:
    return vector.astype(float) if vector.dtype.kind in "iuf" else np.array([*map(_text, vector)], dtype=object)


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
        across = [name for name in lengths if name not in (features, *labels) and lengths[name] == shapes[features][1]]
        # With samples in columns, a vector that fits the columns is the label. It might also describe the features.
        likely = [name for name in (*labels, *across) if _is_like_labels(name, variables[name])]
        doubtful = not labels and any(variables[name].dtype.kind in "iuf" for name in across if lengths[name] > 1)
        labels = likely or labels
        if len(labels) > 1 or (doubtful and not labels):
            raise unclear
        target = labels[0] if labels else None
    if target and lengths[target] not in shapes[features]:
        raise unclear
    return features, target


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
