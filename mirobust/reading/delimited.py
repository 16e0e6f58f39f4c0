"""Text with a separator between its cells: CSV, TSV and their relatives."""

import csv
import io
import re
from collections import Counter
from itertools import islice

import pandas as pd

from mirobust.errors import MirobustError
from mirobust.reading.cells import decimal_mark, is_number, refuse_two_readings
from mirobust.reading.layout import HEAD_ROWS, Row, find_layout
from mirobust.reading.options import ReadOptions, check_shape
from mirobust.reading.table import Table

_SEPARATORS = "\t;|, "  # in order of preference: a comma may be a decimal mark
_SPELLED = {"tab": "\t", "\\t": "\t", "space": " "}


def read_delimited(data: bytes, name: str, options: ReadOptions) -> Table:
    try:
        return _read(data, name, options)
    except UnicodeError as error:
        raise MirobustError(
            f"it is not {options.encoding} text. Save it as CSV UTF-8, or name its encoding, "
            "as in --encoding cp1252 or --encoding utf-16."
        ) from error
    except csv.Error as error:
        raise MirobustError(f"a quote may be left open near the top ({error}).") from error


def _read(data: bytes, name: str, options: ReadOptions) -> Table:
    text = _as_text(data, options.encoding)
    lines = list(islice(text, HEAD_ROWS + (options.header or 0)))
    if lines:
        lines[0] = lines[0].removeprefix("\ufeff")
    separator = _separator(lines, options.separator)
    head = _split(lines, separator)
    layout = find_layout(head, options.header)
    body = head[layout.start :]
    check_shape(max(data.count(b"\n"), data.count(b"\r")) - layout.start, layout.width)

    marked = [
        (at, cell)
        for at, row in enumerate(body, layout.start + 1)
        for cell in row[:100]
        if "." in cell or "," in cell
    ]
    decimal = options.decimal or decimal_mark(cell for _, cell in marked)
    if decimal is None and separator == ";":
        # Where semicolons separate cells, 1.200 is as likely to be twelve hundred.
        for at, cell in marked:
            if "." in cell and is_number(cell):
                refuse_two_readings(cell, f"row {at}")
    decimal = decimal or {",": ".", ";": ","}.get(separator)

    text.seek(0)
    for _ in islice(csv.reader(text, delimiter=separator, skipinitialspace=True), layout.start):
        pass
    try:
        cells = pd.read_csv(
            text,
            sep=separator,
            decimal="," if decimal == "," != separator else ".",
            header=None,
            names=range(max(layout.width, *map(len, body), 0) + 1),
            skipinitialspace=True,
            skip_blank_lines=False,  # so that rows keep their numbers
            keep_default_na=False,
            na_values=[""],
            low_memory=False,
        )
    except pd.errors.ParserError as error:
        raise MirobustError(_explain(str(error), layout.start, layout.width)) from error
    cells.index = pd.RangeIndex(len(cells)) + layout.start + 1

    overflowing = cells.iloc[:, layout.width :].notna().any(axis=1)
    if overflowing.any():
        raise MirobustError(_too_long(overflowing.idxmax(), layout.width))
    return Table.of(cells.iloc[:, : layout.width], layout, name, options, decimal)


def _as_text(data: bytes, encoding: str) -> io.TextIOWrapper:
    try:
        return io.TextIOWrapper(io.BytesIO(data), encoding=encoding)
    except LookupError as error:
        raise MirobustError(f"there is no encoding called {encoding!r}.") from error


def _split(lines: list[str], separator: str) -> list[Row]:
    rows = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    return [[cell.strip() for cell in row] for row in rows]


def _separator(lines: list[str], given: str | None) -> str:
    if given is None:
        return max(_SEPARATORS, key=lambda separator: _tidiness(lines, separator))
    separator = _SPELLED.get(given, given)
    if len(separator) != 1 or not separator.isascii() or separator in '"\r\n':
        raise MirobustError(f"the separator must be one character, tab or space, not {given!r}.")
    return separator


def _tidiness(lines: list[str], separator: str) -> float:
    """How well a separator cuts the lines into rows of one length, with one value to a cell."""
    try:
        rows = [row for row in _split([line[:2000] for line in lines], separator) if any(row)]
    except csv.Error:
        return 0
    cells = [cell for row in rows[-20:] for cell in row[:20] if cell]
    split = sum(len(row) > 1 for row in rows)
    if split <= len(rows) / 2:
        return 0.01 * (separator == ",")  # a single column
    worth = [1 if is_number(c) else 0.05 if re.search("[\t;|,]", c) else 0.5 for c in cells]
    widths = Counter(min(len(row), 20) for row in rows)
    # Spaces also stand inside cells, so they must do clearly better.
    handicap = 0.85 if separator == " " else 1
    return handicap * max(widths.values()) / len(rows) * sum(worth) / len(worth)


def _explain(fault: str, start: int, width: int) -> str:
    if long_row := re.search(r"fields in line (\d+)", fault):
        return _too_long(int(long_row[1]) + start, width)
    if open_quote := re.search(r"inside string starting at row (\d+)", fault):
        return f"the quote that opens in row {int(open_quote[1]) + start + 1} is never closed."
    return f"it cannot be read as a table ({fault.strip()})."


def _too_long(row: int, width: int) -> str:
    return (
        f"row {row} has more cells than the table's {width} columns. A cell that holds the "
        "separator, such as a decimal comma between commas, must be in quotes."
    )
