import pandas as pd

from clinecast.write.csv_table import write_table


def test_times_are_utc_and_text_stays_text(tmp_path):
    table = pd.DataFrame({"time": pd.to_datetime(["2021-02-01 06:00"]), "t": -1.5, "buoy": "=1+1"})
    write_table(table, tmp_path / "a.csv")
    assert (tmp_path / "a.csv").read_text() == "time,t,buoy\n2021-02-01T06:00:00Z,-1.5,'=1+1\n"
