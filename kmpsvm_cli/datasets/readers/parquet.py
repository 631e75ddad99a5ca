"""Parquet files, through the optional pyarrow."""

from io import BytesIO
from typing import Any

import numpy as np

from ..errors import DataError, unreadable
from ..limits import check_size, check_unpacked
from ..table import AS_DATES, Table, column_names
from .source import Source


def is_parquet(source: Source) -> bool:
    return source.suffix in (".parquet", ".pq") or (source.data.startswith(b"PAR1") and source.data.endswith(b"PAR1"))


def read_parquet(source: Source) -> Table:
    try:
        from pyarrow import parquet, types
    except ImportError:
        raise DataError("reading Parquet needs the extra kmpsvm[parquet]: run `pip install pyarrow`") from None
    with unreadable("Parquet file"):
        file = parquet.ParquetFile(BytesIO(source.data))
        metadata = file.metadata
        check_size(metadata.num_rows, metadata.num_columns)
        check_unpacked(metadata.row_group(group).total_byte_size for group in range(metadata.num_row_groups))
        for field in file.schema_arrow:
            if types.is_nested(field.type):
                raise DataError(f"the column {field.name!r} holds lists or records; save one value to a column")
        # Repeated text is stored once, and stays so until its whole size is known.
        file = parquet.ParquetFile(BytesIO(source.data), read_dictionary=file.schema_arrow.names)
        stored = file.read(use_threads=False)
        if not stored.num_rows or not stored.num_columns:
            raise DataError("there are no rows")
        # pandas stores its index after the columns, where in CSV it comes first.
        index = (stored.schema.pandas_metadata or {}).get("index_columns", [])
        columns = dict(zip(column_names(stored.column_names), stored.columns, strict=True))
        table = Table({})
        for name in sorted(columns, key=lambda name: name not in index):
            column = columns[name]
            is_number = types.is_integer(column.type) or types.is_floating(column.type) or types.is_decimal(column.type)
            table.columns[name] = column.cast("float64", safe=False).to_numpy() if is_number else _texts(column)
            if name.startswith("__index_level_"):
                table.set_aside[name] = "as pandas' index"
            elif types.is_date(column.type) or types.is_time(column.type) or types.is_timestamp(column.type):
                table.set_aside[name] = AS_DATES
    return table


def _texts(column: Any) -> np.ndarray:
    if hasattr(column.type, "storage_type"):  # Extension types, such as UUID, have no dictionary form.
        return np.array([*map(_text, column.to_pylist())], dtype=object)
    pieces, sizes = [], []
    for chunk in column.dictionary_encode().chunks:
        texts = [_text(value) for value in chunk.dictionary.to_pandas()]
        codes = chunk.indices.cast("int64").fill_null(len(texts)).to_numpy()
        sizes.append(int(np.array([*map(len, texts), 0])[codes].sum()))
        pieces.append(np.array([*texts, ""], dtype=object)[codes])
    check_unpacked(sizes)
    return np.concatenate(pieces)


def _text(value: Any) -> str:
    if isinstance(value, bytes):
        return value.decode(errors="replace").strip()
    return "" if value is None else str(value).strip()
