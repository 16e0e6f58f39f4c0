"""Columns that name a row and measure nothing.

In a file sorted by the target, a row number alone gives the target away.
"""

import re

import numpy as np
import pandas as pd

_NAME = re.compile(
    r"(?i:|#|id|idx|index|row|row[ _.]?(?:num(?:ber)?|names?)|unnamed: \d+"
    r"|__index_level_\d+__|[ug]uid|.*[ _.-](?:id|uuid)|id[ _.-].*)|.*[a-z](?:Id|ID)"
)
# A spreadsheet may write its dates as serial numbers.
_DATE_NAME = re.compile(r"date|date[ _]?time|time[ _]?stamp", re.IGNORECASE)
_FEWEST = 20  # fewer values than this can all differ, or be in order, by chance


def why_identifier(column: pd.Series, written_name: str | None) -> str | None:
    """Why a column of floats or classes looks like an identifier, or None if it does not."""
    values = column.dropna()
    is_text = column.dtype == "category"
    if not is_text and _DATE_NAME.fullmatch(written_name or ""):
        return "it holds dates"
    if not is_text and (values % 1 != 0).any():
        return None
    if written_name is not None and _NAME.fullmatch(written_name):
        return "it is named like an identifier" if written_name else "it is an unnamed index"
    count, distinct = len(values), values.nunique()
    if is_text:
        return "most rows have a value of their own" if distinct > max(count / 2, 10) else None
    if count < _FEWEST or distinct < count:
        return None
    # Measurements this close together would repeat: the expected number of equal pairs.
    crowded = count**2 / (2 * (np.ptp(values) + 1)) >= _FEWEST / 2
    return "it numbers the rows" if crowded or values.is_monotonic_increasing else None
