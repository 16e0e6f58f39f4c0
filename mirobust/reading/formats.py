"""Open a table. Its first bytes tell its format, so a pipe works as well as a file."""

import gzip
import importlib
import io
import os
import sys
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np
import pandas as pd

from mirobust.errors import MirobustError, suggest
from mirobust.reading.cells import decimal_mark
from mirobust.reading.delimited import read_delimited
from mirobust.reading.layout import HEAD_ROWS, Layout, find_layout
from mirobust.reading.options import LIMITS, ReadOptions, check_shape, check_size
from mirobust.reading.table import Choice, Table

STANDARD_INPUT = "-"


def read_table(
    path: str | os.PathLike[str],
    columns: Choice | None = None,
    *,
    labels: Choice | None = None,
    **options: Any,
) -> pd.DataFrame:
    """Read a CSV, TSV, Excel, Parquet or .npy file as the commands do.

    Each column comes back as floats or, for class labels, as a categorical; missing values are
    NaN. The index is the row's number in the file. `columns` and `labels` take names or positions.
    The options are `header`, `separator`, `decimal`, `sheet`, `encoding` and `missing`.
    """
    table = open_table(path, ReadOptions(**options))
    names = table.names if columns is None else table.locate(columns)
    declared = table.locate(labels)
    return pd.DataFrame({name: table.column(name, label=name in declared) for name in names})


def open_table(path: str | os.PathLike[str], options: ReadOptions) -> Table:
    name = "standard input" if path == STANDARD_INPUT else os.fspath(path)
    try:
        data = _read_bytes(path)
        reader = next((r for magic, r in _READERS if data.startswith(magic)), read_delimited)
        return reader(data, name, options)
    except MirobustError as error:
        raise MirobustError(f"{name}: {error}") from error


def _read_bytes(path: str | os.PathLike[str]) -> bytes:
    most = LIMITS["bytes"] + 1
    if path == STANDARD_INPUT:
        data = sys.stdin.buffer.read(most)
    else:
        try:
            check_size(Path(path).stat().st_size, "bytes")
            with Path(path).open("rb") as file:
                data = file.read(most)
        except OSError as error:
            raise MirobustError(f"{error.strerror}.") from error
    if data.startswith(b"\x1f\x8b"):
        try:
            data = gzip.open(io.BytesIO(data)).read(most)  # noqa: SIM115
        except (OSError, EOFError, zlib.error) as error:
            raise MirobustError(f"it is a damaged or cut-off gzip file ({error}).") from error
    check_size(len(data), "bytes")
    return data


def _read_npy(data: bytes, name: str, options: ReadOptions) -> Table:
    with _blaming_the_file("a NumPy array of numbers or text"):
        array = np.load(io.BytesIO(data), allow_pickle=False)
    if array.ndim not in (1, 2):
        raise MirobustError(f"a table has rows and columns, but its shape is {array.shape}.")
    check_shape(len(array), array[:1].size)
    with _blaming_the_file("a table"):
        frame = pd.DataFrame(array.astype(array.dtype.newbyteorder("="), copy=False))
    return _typed_table(frame, array.dtype.names, name, options)


def _read_parquet(data: bytes, name: str, options: ReadOptions) -> Table:
    parquet = _extra("pyarrow.parquet", "parquet")
    with _blaming_the_file("a Parquet file"):
        file = parquet.ParquetFile(io.BytesIO(data))
        check_shape(file.metadata.num_rows, file.metadata.num_columns)
        frame = file.read().to_pandas(ignore_metadata=True)
    return _typed_table(frame, list(frame.columns), name, options)


def _typed_table(
    frame: pd.DataFrame, names: Sequence[str] | None, name: str, options: ReadOptions
) -> Table:
    frame.index = pd.RangeIndex(1, len(frame) + 1)
    layout = Layout(list(names) if names else None, 0, frame.shape[1])
    return Table.of(frame, layout, name, options, options.decimal, tidy=False)


def _read_workbook(data: bytes, name: str, options: ReadOptions) -> Table:
    with _blaming_the_file("an .xlsx workbook"), zipfile.ZipFile(io.BytesIO(data)) as archive:
        if "xl/workbook.xml" not in archive.namelist():
            raise MirobustError("it is an archive, not an .xlsx workbook. Unpack or convert it.")
        check_size(sum(member.file_size for member in archive.infolist()), "bytes")
    openpyxl = _extra("openpyxl", "excel")
    with _blaming_the_file("an .xlsx workbook"):
        book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
        sheets = {sheet.title: sheet for sheet in book.worksheets}
        if options.sheet is not None:
            wanted = options.sheet.strip().casefold()
            named = {title: s for title, s in sheets.items() if title.strip().casefold() == wanted}
            if not named:
                raise MirobustError(f"no sheet {options.sheet!r}. {suggest(options.sheet, sheets)}")
            sheets = named
        grids = {title: _grid(sheet) for title, sheet in sheets.items()}

    # Notes and code books are small beside the data. Two tables of like size need a choice.
    sizes = {title: grid.count().sum() for title, grid in grids.items()}
    large = [title for title, size in sizes.items() if size * 5 >= max(sizes.values())]
    if len(large) > 1 and any(sizes.values()):
        raise MirobustError(f"several sheets hold tables: {', '.join(large)}. Choose with --sheet.")
    grid = grids[large[0]].dropna(axis=1, how="all")
    top = grid.head(HEAD_ROWS + (options.header or 0)).to_numpy()
    head = [["" if cell is None else str(cell).strip() for cell in row] for row in top]
    layout = find_layout(head, options.header)
    cells = grid.iloc[layout.start :].infer_objects()
    typed = (cell.strip() for cell in top[layout.start :].flat if isinstance(cell, str))
    return Table.of(cells, layout, name, options, options.decimal or decimal_mark(typed))


def _grid(sheet: Any) -> pd.DataFrame:
    sheet.reset_dimensions()  # the size that a sheet states is often wrong
    rows, width = [], 1
    for row in sheet.iter_rows(values_only=True):
        width = max(width, len(row))
        rows.append(row)
        check_size(len(rows) * width, "cells in a workbook")
    padded = [(*row, *[None] * (width - len(row))) for row in rows]
    return pd.DataFrame(padded, index=pd.RangeIndex(1, len(rows) + 1), dtype=object)


def _refuse_xls(data: bytes, name: str, options: ReadOptions) -> Table:
    raise MirobustError("it is an old .xls or a locked workbook. Save it as .xlsx or CSV.")


def _extra(module: str, extra: str) -> ModuleType:
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise MirobustError(f"to read it, run: pip install 'mirobust[{extra}]'") from error


@contextmanager
def _blaming_the_file(expected: str) -> Iterator[None]:
    """The libraries raise errors of every type on a damaged file."""
    try:
        yield
    except MirobustError:
        raise
    except Exception as error:
        raise MirobustError(f"it cannot be read as {expected} ({error}).") from error


_READERS = (
    (b"\x93NUMPY", _read_npy),
    (b"PAR1\x15", _read_parquet),
    (b"PK\x03\x04", _read_workbook),
    (b"\xd0\xcf\x11\xe0", _refuse_xls),
)
