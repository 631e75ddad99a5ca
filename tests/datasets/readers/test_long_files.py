"""The middle of a long file is parsed by pandas. That must give just what reading it row by row gives."""

from pathlib import Path

import numpy as np
import pytest
from data_files import notes, warned
from hypothesis import given, settings
from hypothesis import strategies as st

from kmpsvm_cli.datasets.errors import DataError
from kmpsvm_cli.datasets.options import ReadOptions
from kmpsvm_cli.datasets.readers import delimited
from kmpsvm_cli.datasets.training import read_dataset

_GENERATOR = np.random.default_rng(0)
LINES = ["x,zip,count,site,label"] + [
    f"{_GENERATOR.normal():.3f},0{k % 3},{_GENERATOR.integers(-50, 50)},{'ab'[k % 2]},{['01', '1'][k % 5 % 2]}"
    for k in range(300)
]
FORMS = {
    "plain": lambda text: text,
    "no header": lambda text: text.partition("\n")[2],
    "decimal commas": lambda text: text.replace(",", ";").replace(".", ","),
    "spaces": lambda text: text.replace(",", "  "),
    "padded": lambda text: text.replace(",", " , "),
    "trailing commas": lambda text: text.replace("\n", ",\n"),
    "surrounded": lambda text: f"A title\n\n{text}\nA remark\n",
    "quoted": lambda text: text.replace(",a,", ',"a",'),
}
ODD_LINES = ["", ",,,,", "# a comment", LINES[0], "1,2", "1,01,3,a,1,9", '1,01,3,"a\nb",1', '1,01,3,"a,1', "1,01,3,a,"]
ODD_LINES += [f"{cell},01,3,a,1" for cell in ("", "?", "NA", "-", "inf", "oops", "True", "1_0", "$5", "1e5", '"1,5"')]


def outcome(long_file):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(delimited, "LONG_FILE", long_file)
        patch.setattr(delimited, "CHUNK_CELLS", 5 * 249)
        try:
            dataset, _ = read_dataset(Path("long.csv"), ReadOptions(categorical=["2"], target="5"))
        except DataError as error:
            return str(error)
    return dataset.digest, notes(dataset), warned(dataset)


@pytest.mark.parametrize("form", FORMS)
def test_a_regular_middle_is_never_split_into_rows(form, monkeypatch):
    Path("long.csv").write_text(FORMS[form]("\n".join(LINES) + "\n"))
    wanted = outcome(10**9)
    monkeypatch.delattr(delimited._LongText, "rows")
    assert outcome(100) == wanted and not isinstance(wanted, str)


@pytest.mark.parametrize("form", ["plain", "decimal commas"])
def test_a_long_file_keeps_the_digits_of_small_numbers(form, monkeypatch):
    monkeypatch.delattr(delimited._LongText, "rows")
    lines = [f"{x},{y},{'ab'[int(y > 0)]}\n" for x, y in np.random.default_rng(0).normal(size=(4000, 2))]
    lines[2001] = "0.0000000000000000077554,0.5,b\n"
    Path("long.csv").write_text(FORMS[form]("x,y,label\n" + "".join(lines)))
    dataset, _ = read_dataset(Path("long.csv"), ReadOptions())
    assert dataset.features["x"][2001] == 7.7554e-18


@settings(max_examples=40)
@given(st.sampled_from(sorted(FORMS)), st.sampled_from(ODD_LINES), st.sampled_from([219, 220, 250, 251, 288, 289, 290]))
def test_an_odd_line_is_treated_alike_wherever_it_is(form, line, position):
    Path("long.csv").write_text(FORMS[form]("\n".join([*LINES[:position], line, *LINES[position:]]) + "\n"))
    assert outcome(100) == outcome(10**9)
