"""The merged cells of an OpenDocument sheet, which the workbook library does not report."""

from io import BytesIO
from xml.etree import ElementTree
from zipfile import ZipFile, is_zipfile

Place = tuple[int, int]  # a row and a column, each counted from 0
CellRange = tuple[Place, Place]  # the first and the last cell

_CONTENT = "content.xml"
_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"


def is_opendocument(data: bytes) -> bool:
    return is_zipfile(BytesIO(data)) and _CONTENT in ZipFile(BytesIO(data)).namelist()


def merged_ranges(data: bytes, sheet_name: str) -> list[CellRange]:
    """Return the ranges of merged cells in one sheet.

    The first cell of a range states how many rows and columns it spans. A run of equal rows or cells is stored once,
    with its count.
    """
    ranges: list[CellRange] = []
    in_sheet, row = False, 0
    with ZipFile(BytesIO(data)).open(_CONTENT) as content:
        for event, element in ElementTree.iterparse(content, ("start", "end")):
            if event == "start" and element.tag == f"{_TABLE}table":
                in_sheet = element.get(f"{_TABLE}name") == sheet_name
            elif event == "end" and element.tag == f"{_TABLE}table-row":
                if in_sheet:
                    ranges += _ranges_that_begin_in(element, row)
                    row += _count(element, "rows-repeated")
                element.clear()
    return ranges


def _ranges_that_begin_in(row_element: ElementTree.Element, row: int) -> list[CellRange]:
    ranges, column = [], 0
    for cell in row_element:
        height, width = _count(cell, "rows-spanned"), _count(cell, "columns-spanned")
        if height > 1 or width > 1:
            # A row that is repeated holds each of its merged cells in every copy.
            last_row = row + height * _count(row_element, "rows-repeated") - 1
            ranges.append(((row, column), (last_row, column + width - 1)))
        column += _count(cell, "columns-repeated")
    return ranges


def _count(element: ElementTree.Element, what: str) -> int:
    return int(element.get(f"{_TABLE}number-{what}", "1"))
