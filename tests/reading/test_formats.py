import datetime
import sys

import numpy as np
import pandas as pd
import pytest

from mirobust.errors import MirobustError
from mirobust.reading import options, read_table

ROWS = [["dose", "arm"], [1.5, "a"], [2, "b"], [1080.25, "a"], [4, "b"], [5, "a"]]


def workbook(path, **sheets):
    book = pytest.importorskip("openpyxl").Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(path / "book.xlsx")
    return path / "book.xlsx"


@pytest.mark.parametrize(
    "sheets",
    [
        {"data": ROWS},
        {"notes": [["Exported today"]], "data": ROWS, "blank": []},
        {"data": [[None, "Trial"], [], *([None, *row] for row in ROWS), [None, 1092.75, "Total"]]},
        {"data": [ROWS[0], ["1,5", "a"], ["2", "b"], *ROWS[3:]]},
    ],
)
def test_workbook(tmp_path, sheets):
    table = read_table(workbook(tmp_path, **sheets))
    assert [list(table), *table.to_numpy().tolist()] == ROWS


def test_two_tables_in_a_workbook_need_a_choice(tmp_path):
    path = workbook(tmp_path, First=ROWS, Second=ROWS[:4])
    with pytest.raises(MirobustError, match=r"First, Second.*--sheet"):
        read_table(path)
    with pytest.raises(MirobustError, match="Did you mean 'Second'"):
        read_table(path, sheet="Secnd")
    assert len(read_table(path, sheet="second")) == 3


def test_workbook_faults(tmp_path, monkeypatch):
    with pytest.raises(MirobustError, match="column 'dose', row 9: 'lost'"):
        read_table(workbook(tmp_path, data=[["Title"], [], *ROWS, ["lost", "a"]]))
    with pytest.raises(MirobustError, match="it is empty"):
        read_table(workbook(tmp_path, data=[]))
    monkeypatch.setitem(options.LIMITS, "cells in a workbook", 5)
    with pytest.raises(MirobustError, match="limit of 5 cells"):
        read_table(workbook(tmp_path, data=ROWS))


def test_parquet_keeps_its_types(tmp_path):
    pytest.importorskip("pyarrow")
    frame = pd.DataFrame(
        {
            "count": pd.array([1, None], dtype="Int64"),
            "ok": [True, False],
            "arm": pd.Categorical(["a", "b"]),
            "day": [datetime.date(1970, 1, 2), datetime.date(1970, 1, 5)],
            "time": pd.to_datetime(["1970-01-01 12:00", None]),
        }
    )
    frame.to_parquet(tmp_path / "t.parquet")
    table = read_table(tmp_path / "t.parquet")
    assert table.loc[1].tolist() == [1, "true", "a", 1, 0.5]
    assert table.loc[2].isna().tolist() == [True, False, False, False, True]


@pytest.mark.parametrize(
    ("array", "names", "values"),
    [
        (np.array([[1, 2], [3, 4]], dtype=">f4"), ["0", "1"], [[1, 2], [3, 4]]),
        (np.array([1, 2]), ["0"], [[1], [2]]),
        (np.array([(1.5, "a")], dtype=[("v", float), ("g", "U1")]), ["v", "g"], [[1.5, "a"]]),
    ],
)
def test_npy(tmp_path, array, names, values):
    np.save(tmp_path / "t.npy", array)
    table = read_table(tmp_path / "t.npy")
    assert (list(table), table.to_numpy().tolist()) == (names, values)


@pytest.mark.parametrize(
    ("array", "message"),
    [
        (np.array([{}], dtype=object), "NumPy array of numbers or text"),
        (np.zeros((2, 2, 2)), r"shape is \(2, 2, 2\)"),
        (np.zeros((0, 2)), "no rows"),
        (np.array([[1j]]), "complex"),
    ],
)
def test_npy_that_is_no_table(tmp_path, array, message):
    np.save(tmp_path / "t.npy", array)
    with pytest.raises(MirobustError, match=message):
        read_table(tmp_path / "t.npy")


@pytest.mark.parametrize("start", [b"\x93NUMPY", b"PAR1\x15", b"PK\x03\x04", b"\xd0\xcf\x11\xe0"])
def test_damaged_file(tmp_path, start):
    (tmp_path / "t").write_bytes(start + bytes(20))
    with pytest.raises(MirobustError, match=r"cannot be read as|old \.xls|pip install"):
        read_table(tmp_path / "t")


def test_absent_extra_is_named(tmp_path, monkeypatch):
    path = workbook(tmp_path, data=ROWS)
    monkeypatch.setitem(sys.modules, "openpyxl", None)
    with pytest.raises(MirobustError, match=r"mirobust\[excel\]"):
        read_table(path)


def test_absent_file(tmp_path):
    with pytest.raises(MirobustError, match=r"none\.csv: No such file"):
        read_table(tmp_path / "none.csv")
