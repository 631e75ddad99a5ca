"""How large a data file may be. Readers check these before they allocate."""

from collections.abc import Iterable

from .errors import DataError

MAX_BYTES = 2**29
MAX_COLUMNS = 100_000
MAX_CELLS = 50_000_000


def check_size(rows: int, columns: int) -> None:
    if columns > MAX_COLUMNS or rows * columns > MAX_CELLS:
        raise DataError(
            f"{rows:,} rows of {columns:,} columns are past the limits of {MAX_COLUMNS:,} columns and "
            f"{MAX_CELLS:,} values"
        )


def check_bytes(size: int) -> None:
    if size > MAX_BYTES:
        raise DataError(f"larger than the limit of {MAX_BYTES // 2**20} MiB")


def check_unpacked(sizes: Iterable[int]) -> None:
    """Refuse pieces that add up to more than the limit. They may be unpacked one by one, as no more are read."""
    total = 0
    for size in sizes:
        total += size
        if total > MAX_BYTES:
            raise DataError(f"it unpacks to more than the limit of {MAX_BYTES // 2**20} MiB")
