"""Find the table in a grid of cells: below any title, above any totals."""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise, zip_longest

import numpy as np
import pandas as pd

from mirobust.errors import MirobustError
from mirobust.reading.cells import MISSING_NUMBER, is_quantity, parse_number

Row = list[str]

HEAD_ROWS = 200  # the layout is judged on this many rows

_UNIT = re.compile(r"[-–%]|[(\[].*[)\]]|°.|[kcmµμn]?[mgslVAWK]|[^\W\d]{1,4}/\w{1,3}")
_SUMMARY = re.compile(r"(grand )?(totals?|sum|summe|gesamt|mean|average):?", re.IGNORECASE)
_REMARK = ("#", "```")


@dataclass(frozen=True)
class Layout:
    names: Row | None
    start: int  # how many rows lie above the data
    width: int
    notes: tuple[str, ...] = ()


def find_layout(head: list[Row], header: int | None) -> Layout:
    """Where the names and the data are, from the first rows of a file.

    A doubtful row below the header is left among the data, where its words are an error that
    names it. It is never dropped.
    """
    rows = {at: row for at, row in enumerate(head) if any(row)}
    if not rows:
        raise MirobustError("it is empty.")
    later = list(rows.values())[len(rows) // 2 :][:25]
    columns = list(zip_longest(*later, fillvalue=""))
    numeric = {i for i, column in enumerate(columns) if _holds_quantities(column)}
    width = Counter(_filled_width(row) for row in later).most_common(1)[0][0]

    if header is None:
        found = _find_header(rows, numeric, width)
    elif header and header - 1 not in rows:
        raise MirobustError(f"row {header} is empty or too far down to be the header.")
    else:
        found = header - 1 if header else None

    if found is None:
        start = next((at for at, row in rows.items() if not _is_title(row, width)), 0)
        title = (f"The rows above row {start + 1} were read as a title.",)
        length = Counter(map(len, later)).most_common(1)[0][0]
        return Layout(None, start, length, title if start > min(rows) else ())

    names = [rows[found][0].removeprefix("#").strip() or rows[found][0], *rows[found][1:]]
    if len(names) == width - 1 and _has_row_names([row for at, row in rows.items() if at > found]):
        names.insert(0, "")  # R writes no name above its row names
    below = next((at for at in rows if at > found), None)
    if below is not None and _is_units(rows[below], numeric):
        return Layout(names, below + 1, len(names), (f"Row {below + 1} was read as units.",))
    return Layout(names, found + 1, len(names))


def without_footer(cells: pd.DataFrame) -> tuple[pd.DataFrame, list[str]]:
    """The rows above any closing remarks and totals, and a note for each row of totals."""
    notes = []
    for _ in range(min(len(cells) - 1, HEAD_ROWS)):
        last, above = cells.iloc[-1].dropna(), cells.iloc[:-1]
        if _sums_up(last, above):
            notes.append(f"Row {last.name} was left out: it sums up the rows above it.")
        elif not (len(last) == 1 < cells.shape[1] and str(last.iloc[0]).startswith(_REMARK)):
            break
        cells = above
    return cells, notes


def _sums_up(last: pd.Series, above: pd.DataFrame) -> bool:
    words = {at: cell for at, cell in last.items() if isinstance(cell, str)}
    if any(_SUMMARY.fullmatch(w.strip()) and not above[at].eq(w).any() for at, w in words.items()):
        return True
    numbers = above[last.index].select_dtypes("number")
    totals = last[numbers.columns].to_numpy(float)
    # Many rows, or two columns, rule out a sum that matches by chance.
    telling = np.count_nonzero(totals) >= 2 and len(above) >= 3
    return bool(telling and (numbers != 0).sum().max() >= 3 and np.allclose(numbers.sum(), totals))


def _find_header(rows: dict[int, Row], numeric: set[int], width: int) -> int | None:
    table = {at: row for at, row in rows.items() if not _is_title(row, width)}
    above_data: dict[int, Row] = {}
    for at, row in table.items():
        below = [other for later, other in table.items() if later > at]
        if _could_be_names(row, below, numeric):
            above_data[at] = row
            if numeric:
                continue
        # A short row such as "Samples,1000" may still lie above the header.
        if above_data or _filled_width(row) >= width or is_quantity(row[0]):
            break

    # np.savetxt and gnuplot keep the names in a comment; any other comment is a remark.
    first = next(iter(table), 0)
    comment = rows.get(first - 1, [""])
    if not above_data:
        return first - 1 if comment[0].startswith("#") and _filled_width(comment) == width else None

    named = {at: row for at, row in above_data.items() if not _is_units(row, numeric)} or above_data
    found = max(named, key=lambda at: (min(_filled(named[at]), width), at))
    # With one numeric column, a first row with a stray word looks just like a header.
    while len(numeric) < 2 and _filled(named.get(found - 1, [])) >= _filled(named[found]):
        found -= 1
    return found


def _could_be_names(row: Row, below: list[Row], numeric: set[int]) -> bool:
    if not numeric:
        columns = zip(row, zip_longest(*below, fillvalue=""), strict=False)
        return sum(cell in column for cell, column in columns if cell) <= _filled(row) / 2
    cells = {i: c for i, c in enumerate(row) if i in numeric and c.casefold() not in MISSING_NUMBER}
    numbers = {i: cell for i, cell in cells.items() if is_quantity(cell)}
    if len(cells) > 2 * len(numbers) or _is_units(row, numeric):
        return True
    # Names such as 0, 1, 2 or 2019, 2020 count up, above numbers that are not whole.
    steps = list(pairwise(numbers.values()))
    if not steps or not all(a.isdecimal() and b.isdecimal() and int(a) < int(b) for a, b in steps):
        return False
    under = [other[i] for other in below[:20] for i in numbers if i < len(other)]
    return len(cells) > len(numbers) or sum(map(_is_whole, under)) < len(under) / 4


def _is_title(row: Row, width: int) -> bool:
    """A comment, or a few cells that start with a word."""
    if row[0].startswith(("# ", "##", "```")):
        return True
    first = next(cell for cell in row if cell)
    is_word = not is_quantity(first) and first.casefold() not in MISSING_NUMBER
    return is_word and (_filled(row) < width / 2 or _filled(row) == 1 < width)


def _is_units(row: Row, numeric: set[int]) -> bool:
    """Units, well known or in brackets, under the numeric columns and no others."""
    return all(
        i in numeric and _UNIT.fullmatch(cell) and not is_quantity(cell)
        for i, cell in enumerate(row)
        if cell
    )


def _holds_quantities(column: tuple[str, ...]) -> bool:
    filled = [cell for cell in column if cell.casefold() not in MISSING_NUMBER]
    return sum(map(is_quantity, filled)) > len(filled) / 2


def _has_row_names(rows: list[Row]) -> bool:
    first = [row[0] for row in rows]
    counted = first == [str(i + 1) for i in range(len(first))]
    return counted or (len(set(first)) == len(first) and not any(map(is_quantity, first)))


def _is_whole(text: str) -> bool:
    number = parse_number(text, ".")
    return number is not None and number.is_integer()


def _filled(row: Row) -> int:
    return sum(map(bool, row))


def _filled_width(row: Row) -> int:
    return max((i + 1 for i, cell in enumerate(row) if cell), default=0)
