"""ARFF files, and KEEL's dialect of them."""

import re

import arff
import numpy as np

from ..errors import DataError
from ..table import Table, check_size, column_names
from .source import Source

_FLAGS = re.IGNORECASE | re.MULTILINE
_ATTRIBUTE = r"""^[ \t]*@attribute[ \t]+('[^'\n]*'|"[^"\n]*"|[^\s{]+)[ \t]*"""
# Types are rewritten to those that the library knows. It would also cut an `integer` of 1.5 down to 1.
_REWRITES = {
    _ATTRIBUTE + r"(?<=[ \t])(integer|real|numeric)\b.*": r"@attribute \1 numeric",
    _ATTRIBUTE + r"(?<=[ \t])date\b.*": r"@attribute \1 string",
    _ATTRIBUTE + r"\{": r"@attribute \1 {",
    r"^[ \t]*@relation\b.*": "@relation data",
    r"^[ \t]*@(in|out)puts?\b.*": "",
    r"<null>": "?",
}


def is_arff(source: Source) -> bool:
    return bool(re.search(r"^[ \t]*@relation\b", source.text[:100_000], _FLAGS))


def read_arff(source: Source) -> Table:
    text = source.text
    check_size(text.count("\n"), len(re.findall(r"^[ \t]*@attribute", text, _FLAGS)))
    output = re.search(r"^[ \t]*@outputs?[ \t]+(.*)", text, _FLAGS)
    for pattern, replacement in _REWRITES.items():
        text = re.sub(pattern, replacement, text, flags=_FLAGS)
    try:
        document = arff.loads(text)
    except arff.ArffException as error:  # Its own message fails on data that holds a percent sign.
        cause = " ".join(re.findall("[A-Z][a-z]+", type(error).__name__)).lower()
        raise DataError(f"line {error.line}: not valid ARFF ({cause})") from None
    except (ValueError, LookupError, TypeError) as error:
        raise DataError(f"not valid ARFF ({error})") from None
    if not document["data"]:
        raise DataError("there are no rows after @data")
    kinds = [kind for _, kind in document["attributes"]]
    names = column_names([name for name, _ in document["attributes"]])
    table = Table({}, categorical={name for name, kind in zip(names, kinds, strict=True) if isinstance(kind, list)})
    for name, kind, cells in zip(names, kinds, zip(*document["data"], strict=True), strict=True):
        numeric = kind == "NUMERIC"
        table.columns[name] = (
            np.array(cells, float) if numeric else np.array([(c or "").strip() for c in cells], object)
        )
    table.target = table.find(output[1].strip()) if output else None
    return table
