"""Recognising dates and times of day. They are never parsed, since they are never used as numbers."""

import re

import numpy as np
import pandas as pd

from ..table import GAPS, as_text
from .names import DAY_NAME, has_bookkeeping_name, is_named

_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DAY = (
    r"(19|20)\d\d[-/.]\d\d?[-/.]\d\d?|(19|20)\d\d-[01]\d|\d\d?[-/.]\d\d?[-/.](19|20)\d\d|\d\d?/\d\d?/\d\d"
    rf"|[0-3]\d[-.][01]\d[-.]\d\d|\d\d?[-. ]+{_MONTH}[-, ]+\d{{2,4}}|{_MONTH} \d\d?(st|nd|rd|th)?,? \d{{4}}"
)
_TIME = r"\d\d?:[0-5]\d(:[0-5]\d)?([.,]\d+)? ?([ap]m)?( ?(z|utc|gmt|[-+]\d\d:?\d\d))?"
_DATE = re.compile(rf"([a-z]{{3,9}},? )?({_DAY})(,?[ t_]+{_TIME})?|{_TIME}", re.IGNORECASE)
_DAY_NUMBER = re.compile(r"[34]\d{4}([.,]\d+)?")  # 1982 to 2036
_RATIO = re.compile(r"\d\d?:\d\d")


def holds_dates(name: str, column: np.ndarray) -> bool:
    """As text, or as the day numbers that a spreadsheet shows when a date loses its format."""
    if is_named(name, DAY_NAME) and all(map(_DAY_NUMBER.fullmatch, as_text(column[:50]))):
        return True
    if column.dtype != object:
        return False
    sample = [text for text in pd.unique(column[:1000])[:50] if text not in GAPS]
    if not sample or not any(map(_DATE.fullmatch, sample[:3])):
        return False
    may_be_ratios = len(sample) <= 12 and all(map(_RATIO.fullmatch, sample)) and not has_bookkeeping_name(name)
    return sum(bool(_DATE.fullmatch(text)) for text in sample) >= 0.9 * len(sample) and not may_be_ratios
