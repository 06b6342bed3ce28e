"""Synthetic tables whose columns are lined up with blanks."""

import numpy as np
import pytest

from clinecast import InputError, convert_input

SHORT_UNITS = """002 GPS003 013  N  DiStn Ident  0.0  1.0
; Datasets    Druck    Temp.    Leitf     IntDT     IntDT
;            [dBar ]  [degF ]  [mS/cm]   [Time ]   [Time ]
          1     1.00    50.00     9.10 19.04.2021 05:49:05
          2     5.00    48.20     9.14 19.04.2021 05:49:05
          3     9.00    46.40     9.16 19.04.2021 05:49:05
"""


def test_units_belong_to_the_titles_above_them(table):
    cast = convert_input(table(SHORT_UNITS))
    np.testing.assert_allclose(cast.temperature.squeeze(), [10, 9, 8], atol=1e-4)
    assert cast.time.values == np.datetime64("2021-04-19T05:49:05")
    assert cast.station.item() != "Ident"


def test_a_position_before_the_time_needs_no_label(table):
    head = "20003084  50 30.00 -049 15.00 1999-11-26 08:36 1820 S0277\n"
    head += "02 AT 1999-11-27 13:34\nscan pres temp\n"
    cast = convert_input(table(head + "4 1.8 3.2\n10 5.9 3.3\n16 9.0 3.4\n"))
    assert (cast.lat.item(), cast.lon.item()) == (50.5, -49.25)
    assert cast.time.values == np.datetime64("1999-11-26T08:36")


def lakes(titles, heading="Surf. Water Temp. (degrees C)", sign=1):
    rows = [f"1995 {day:03} {4 + day / 10:6.2f} {6 + sign * day / 10:6.2f}" for day in range(1, 21)]
    return "\n".join([heading, "", f"Year Day {titles}", "-" * 20, *rows])


def test_a_column_for_each_lake_is_a_station_each(table):
    record = convert_input(table(lakes("Huron  Erie")))
    assert record.temperature.sel(station=["Huron", "Erie"])[0, 0].values == pytest.approx(
        [4.1, 6.1]
    )


@pytest.mark.parametrize(
    "text",
    [
        lakes("Min  Max"),
        lakes("Top  Deep"),
        lakes("Huron  Erie", heading="Air temperature (degrees C)"),
        lakes("Huron  DO", sign=-1),
    ],
)
def test_other_columns_are_not_taken_for_places(table, text):
    with pytest.raises(InputError, match="water temperature"):
        convert_input(table(text))


@pytest.mark.parametrize(
    "head",
    [
        "  Position :  Lat.:  054° 30.00' N      Lon.:  011° 15.00' W",
        "LAT ( ddmm.mmm,N):  5430.000,N\nLON (dddmm.mmm,E): 01115.000,W",
    ],
)
def test_a_position_under_a_nested_or_bracketed_key(table, head):
    cast = convert_input(table(f"{head}\ndepth,POTM,TE90\n1,9.1,9\n5,8.1,8\n9,7.1,7\n"))
    assert (cast.lat.item(), cast.lon.item()) == (54.5, -11.25)
    assert cast.temperature.max() == 9


def test_commas_in_titles_do_not_split_a_table_of_tabs(table):
    titles = "#\tDate Time, GMT+00:00\tTemp, °C (LGR S/N: 1, SEN S/N: 1)\tStopped\n"
    rows = "".join(f"{k}\t2019-05-30 1{k}:00\t{k}.5\t\n" for k in (1, 2, 3))
    assert convert_input(table(titles + rows)).temperature.values.ravel().tolist() == [
        1.5,
        2.5,
        3.5,
    ]


@pytest.mark.parametrize(("highest", "rows"), [("30,20,33", 30), ("31,5,33.1", 32)])
def test_opening_rows_are_left_out_only_if_they_sum_up_the_rest(table, highest, rows):
    body = "".join(f"{k},{20.5 - k / 2},{30 + k / 10}\n" for k in range(1, 31))
    cast = convert_input(table(f"depth,temp,sal\n{highest}\n15.5,12.75,31.55\n\n{body}"))
    assert cast.sizes["depth"] == rows
