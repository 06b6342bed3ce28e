from datetime import datetime

import numpy as np
import openpyxl
import pandas as pd
import pytest

from clinecast import InputError
from clinecast.write.table import check_rows, write_table

NAMES = ["=1+1", "{=A1}", "007", "3-10", "http://a.example", "<r>&</r>", "Île 동해", "a\x01b"]


def test_times_are_utc_and_text_stays_text(tmp_path):
    table = pd.DataFrame({"time": pd.to_datetime(["2021-02-01 06:00"]), "t": -1.5, "buoy": "=1+1"})
    write_table(table, tmp_path / "a.csv")
    assert (tmp_path / "a.csv").read_text() == "time,t,buoy\n2021-02-01T06:00:00Z,-1.5,'=1+1\n"


def test_a_csv_beyond_ascii_tells_excel_its_encoding(tmp_path):
    names = pd.Categorical(["Race Rocks", "Île 동해"])
    write_table((pd.DataFrame({"place": names[[row]]}) for row in (0, 1)), tmp_path / "a.csv")
    assert (tmp_path / "a.csv").read_bytes() == "place\nRace Rocks\nÎle 동해\n".encode("utf-8-sig")


def test_text_stays_text_in_excel(tmp_path):
    write_table(pd.DataFrame({"place": NAMES}), tmp_path / "a.xlsx")
    cells = openpyxl.load_workbook(tmp_path / "a.xlsx").active["A"][1:]
    assert {(cell.data_type, cell.hyperlink) for cell in cells} == {("s", None)}
    read = pd.read_excel(tmp_path / "a.xlsx", engine="calamine", dtype=object)
    assert read["place"].tolist() == NAMES


def test_excel_has_real_dates_true_digits_and_further_sheets(tmp_path):
    times = np.array(["2021-02-01T06:00", "1854-01-15", "NaT"], "M8[s]")
    table = pd.DataFrame({"time": times, "t": np.float32([12.3, np.nan, np.inf]), "n": [1, 2, 3]})
    write_table(table, tmp_path / "a.xlsx", {"About": pd.DataFrame({"made": [True]})})
    book = openpyxl.load_workbook(tmp_path / "a.xlsx")
    assert list(book["Table"].values)[1:] == [
        (datetime(2021, 2, 1, 6), 12.3, 1),
        ("1854-01-15T00:00:00Z", None, 2),
        (None, "inf", 3),
    ]
    assert list(book["About"].values) == [("made",), (True,)]


def test_more_rows_than_excel_holds_are_refused(tmp_path):
    check_rows(tmp_path / "a.xlsx", 1_048_575)
    check_rows(tmp_path / "a.csv", 1_048_576)
    with pytest.raises(InputError, match="found 1,048,576"):
        write_table(pd.DataFrame({"t": np.zeros(1_048_576)}), tmp_path / "a.xlsx")
    assert list(tmp_path.iterdir()) == []
