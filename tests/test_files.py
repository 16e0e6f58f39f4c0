import pandas as pd
import pytest

from mirobust.files import csv_bytes, write_files


def test_text_stays_text_and_numbers_stay_numbers():
    table = pd.DataFrame(
        {"=a": ["=1+1", "@b", "plain"], "n": [-1, 2, 3], "mixed": [-1, "-x", None]}
    )
    assert csv_bytes(table) == b"'=a,n,mixed\n'=1+1,-1,-1\n'@b,2,'-x\nplain,3,\n"


def test_no_file_changes_unless_all_can_be_written(tmp_path):
    (tmp_path / "first").write_bytes(b"old")
    with pytest.raises(OSError):
        write_files({tmp_path / "first/below": b"impossible", tmp_path / "first": b"new"})
    assert [(path.name, path.read_bytes()) for path in tmp_path.iterdir()] == [("first", b"old")]
