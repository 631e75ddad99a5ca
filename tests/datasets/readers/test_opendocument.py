"""OpenDocument sheets, whose merged cells fill their ranges as Excel's do."""

from io import BytesIO
from zipfile import ZipFile

import numpy as np
from samples import ROOT

from kmpsvm_cli.datasets.options import ReadOptions
from kmpsvm_cli.datasets.readers.opendocument import merged_ranges
from kmpsvm_cli.datasets.training import read_dataset

FILES = ROOT / "tests" / "cases" / "files"


def test_a_plain_sheet_is_read():
    dataset = read_dataset(FILES / "plain.ods", ReadOptions())[0]
    assert dataset.features.shape == (80, 2) and len(dataset.classes) == 2


def test_a_merged_label_belongs_to_each_of_its_rows():
    dataset = read_dataset(FILES / "merged.ods", ReadOptions())[0]
    assert len(dataset.labels) == 80
    assert np.array_equal(dataset.labels, np.repeat(dataset.labels[::4], 4))


def test_ranges_are_placed_past_repeated_rows_and_cells_in_the_named_sheet():
    sheets = """
        <t:table t:name="Other"><t:table-row><t:table-cell t:number-rows-spanned="9"/></t:table-row></t:table>
        <t:table t:name="Data">
          <t:table-row t:number-rows-repeated="3"><t:table-cell/></t:table-row>
          <t:table-row>
            <t:table-cell t:number-columns-repeated="2"/>
            <t:table-cell t:number-columns-spanned="2" t:number-rows-spanned="1"/><t:covered-table-cell/>
            <t:table-cell t:number-rows-spanned="5"/>
          </t:table-row>
        </t:table>"""
    data = BytesIO()
    with ZipFile(data, "w") as archive:
        archive.writestr("content.xml", f'<d xmlns:t="urn:oasis:names:tc:opendocument:xmlns:table:1.0">{sheets}</d>')
    assert merged_ranges(data.getvalue(), "Data") == [((3, 2), (3, 3)), ((3, 4), (7, 4))]
