"""One sheet of an Excel or OpenDocument workbook."""

import re
from io import BytesIO
from typing import Any
from zipfile import ZipFile, is_zipfile

from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from ...core.columns import folded
from ...core.notice import Notice, listed
from ..errors import DataError, refusal, unreadable
from ..limits import check_size, check_unpacked
from ..numbers import is_number
from ..table import CellGrid, Row, number_as_text
from .opendocument import is_opendocument, merged_ranges
from .source import Source

_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")  # of a zip archive, and of Office's older container
_FILLED_CELL = re.compile(rb"""<(?:\w+:)?c\s[^>]*?\br=["']([A-Z]{1,3})(\d+)["'][^>/]*>""")


def is_workbook(source: Source) -> bool:
    """Return whether both the suffix and the first bytes are a workbook's. Programs also name plain text so."""
    return source.suffix in (".xlsx", ".xlsm", ".xls", ".ods") and source.data.startswith(_SIGNATURES)


def read_workbook(source: Source) -> CellGrid:
    with unreadable("workbook"):
        if is_zipfile(BytesIO(source.data)):
            _check_archive(ZipFile(BytesIO(source.data)))
        book = CalamineWorkbook.from_filelike(BytesIO(source.data))
        name = _chosen_sheet(book, source)
        is_excel = not is_opendocument(source.data)
        sheet = book.get_sheet_by_name(name, load_merged_cells=is_excel)
        if not sheet.height:
            raise DataError("the workbook is empty" if len(book.sheet_names) == 1 else f"the sheet {name!r} is empty")
        check_size(sheet.height, sheet.width)
        top, left = sheet.start or (0, 0)
        cells = [[_text(cell) for cell in row] for row in sheet.to_python()]
        merged = sheet.merged_cell_ranges if is_excel else merged_ranges(source.data, name)
        for (row, column), (last_row, last_column) in merged:
            if 0 <= row - top < sheet.height and 0 <= column - left < sheet.width:
                _fill(cells[row - top : last_row - top + 1], column - left, last_column - left + 1)
    return CellGrid([Row(line, row) for line, row in enumerate(cells, top + 1)])


def _fill(rows: list[list[str]], start: int, stop: int) -> None:
    """Copy the value of a range's first cell to its other cells. A title, with no number beside it, is not widened."""
    value = rows[0][start]
    is_data = any(map(is_number, rows[0][:start] + rows[0][stop:]))
    for row in rows:
        for column in range(start, min(stop, len(row)) if is_data else start + 1):
            row[column] = value


def _check_archive(archive: ZipFile) -> None:
    """Refuse a workbook past the limits. The library allocates the whole rectangle around a sheet's cells."""
    check_unpacked(member.file_size for member in archive.infolist())
    for name in archive.namelist():
        if "worksheets/" in name:
            last_row, columns = 0, {b"A"}
            with archive.open(name) as stream:
                while piece := stream.read(2**22):
                    cells = _FILLED_CELL.findall(piece)
                    columns.update(column for column, _ in cells)
                    last_row = max([last_row, *(int(row) for _, row in cells)])
                    check_size(last_row, max(map(_column_number, columns)))


def _column_number(letters: bytes) -> int:
    return sum(26**place * (letter - ord("A") + 1) for place, letter in enumerate(reversed(letters)))


def _chosen_sheet(book: CalamineWorkbook, source: Source) -> str:
    """Return the name of the sheet that was asked for, or else of the only visible one that holds a table."""
    sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    names = [sheet.name for sheet in sheets]
    if wanted := source.options.sheet:
        by_number = {str(position): name for position, name in enumerate(names, 1)}
        if name := (by_number | {folded(name): name for name in names}).get(folded(wanted)):
            return name
        raise DataError(f"there is no sheet {wanted!r}; the sheets are {listed(names)}")

    if len(names) == 1:
        return names[0]
    sizes = {}
    for described in sheets:
        if described.visible == SheetVisibleEnum.Visible:
            sheet = book.get_sheet_by_name(described.name, load_merged_cells=False)
            if sheet.height:
                sizes[described.name] = (sheet.height, sheet.width)
    if not sizes:
        raise DataError("the workbook is empty")
    if len(sizes) == 1:
        return next(iter(sizes))
    tables = [name for name, size in sizes.items() if min(size) > 1]  # not a cover, or a column of remarks
    if len(tables) != 1:
        raise refusal(
            "sheet", "several sheets hold data; choose one of {names} with {--sheet}", names=tables or [*sizes]
        )
    wording = "the sheet is {name!r}, the only one with a table; {--sheet} chooses another"
    source.notices.append(Notice("sheet", wording, {"name": tables[0]}))
    return tables[0]


def _text(cell: Any) -> str:
    if isinstance(cell, bool):
        return "TRUE" if cell else "FALSE"  # as the sheet shows it, and saves it in CSV
    return number_as_text(cell) if isinstance(cell, float) else str(cell).strip()
