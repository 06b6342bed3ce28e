"""Synthetic files whose date, position, unit or flags are spelt in a provider's own way."""

import numpy as np
import pytest
import xarray as xr
from numpy.testing import assert_allclose

from clinecast import InputError, convert_input

CAST = "Depth Temperature\n1.0 9.5\n2.0 8.5\n3.0 7.5\n4.0 6.5\n"


@pytest.fixture
def read(tmp_path):
    def read_text(text, **options):
        path = tmp_path / "cast.txt"
        path.write_text(text)
        return convert_input(path, **options)

    return read_text


@pytest.mark.parametrize("mark", ["   | ", ": "])
def test_a_date_in_parts_and_a_position_in_minutes(read, mark):
    stated = {"Latitude": "00 30.00 S", "Longitude": "150 15.00 W", "Year": 2018, "Month": 2}
    stated |= {"Day": 3, "Hour": 4, "Minute": 5, "Probe Manufacture Date": "01/01/2017"}
    stated |= {"Total Water Depth (meters)": -1}
    cast = read("".join(f"{key}{mark}{value}\n" for key, value in stated.items()) + CAST)
    assert_allclose([cast.lat.item(), cast.lon.item()], [-0.5, -150.25])
    assert cast.time.values[0] == np.datetime64("2018-02-03T04:05")
    assert "sea_floor_depth" not in cast


@pytest.mark.parametrize("line", ["Taken at 44 30.0 N 63 15.0 W", "Buoy 12 44.5 N 63.25 W"])
def test_minutes_in_prose_are_not_degrees(read, line):
    cast = read(f"{line}\n{CAST}")
    assert_allclose([cast.lat.item(), cast.lon.item()], [44.5, -63.25])


@pytest.mark.parametrize("time", ["2001-02-03 04:05 1820 V", "2001-02-03T06:05:00+02:00"])
def test_a_lone_unlabelled_time_dates_the_cast(read, time):
    cast = read(f"Calibrated 2000-01-01\n1234 {time}\n{CAST}")
    assert cast.time.values[0] == np.datetime64("2001-02-03T04:05")


@pytest.mark.parametrize(
    "lines", ["Erstellt 2001-02-03 04:05", "7 2001-02-03 04:05\n8 2001-03-04 04:05", "7 03/02/2001"]
)
def test_a_doubtful_date_is_noted_and_origin_gives_it(read, lines):
    cast = read(f"{lines}\n{CAST}")
    assert "time" not in cast.coords
    assert "`origin`" in cast.attrs["notes"]
    dated = read(f"{lines}\n{CAST}", origin="2001-02-03")
    assert dated.time.values[0] == np.datetime64("2001-02-03")


def test_a_calibration_date_is_neither_read_nor_noted(read):
    cast = read(f"[Calibration]\n7 2001-02-03 04:05\n{CAST}")
    assert "time" not in cast.coords
    assert "`origin`" not in cast.attrs["notes"]


@pytest.mark.parametrize(
    "attrs",
    [
        {"quality_control_conventions": "IMOS Reference Table F"},
        {
            "quality_control_flag_values": "Q, Z",
            "quality_control_flag_meanings": "Pre-flagged_as_suspect Value_passed_all_tests",
        },
    ],
)
def test_letter_flags_keep_z_though_it_is_rare(attrs):
    ship = xr.Dataset(
        {
            "TEMP": ("time", [20.0, 21, 22], {"units": "degC"}),
            "TEMP_quality_control": ("time", np.array(list("QZQ"), "S1"), attrs),
        },
        {"time": np.arange("2020-01-01", "2020-01-04", dtype="M8[D]").astype("M8[ns]")},
    )
    kept = convert_input(ship).temperature.values
    assert kept[np.isfinite(kept)].tolist() == [21]


def test_a_unit_spelt_twice_must_be_one_unit(read):
    table = "Depth,Temperature (C),Salinity ({})\n1,9.5,7.5\n2,8.5,7.75\n"
    assert_allclose(read(table.format("o/oo psu")).salinity.values.ravel(), [7.5, 7.75])
    with pytest.raises(InputError, match="kg/kg psu"):
        read(table.format("kg/kg psu"))


def test_native_world_ocean_database_is_named(read):
    lines = ["C3160512345US41234199001 2".ljust(80, "1"), "2" * 80]
    with pytest.raises(InputError, match=r"World Ocean Database.*netCDF"):
        read("\n".join(lines) + "\n")


def test_what_looks_like_one_slip_offers_year_first(read):
    days = ["29/02/01", "30/01/01", "01/01/01", "15/01/01"]
    table = "date,depth,temperature\n" + "".join(f"{day},1,9.5\n" for day in days)
    with pytest.raises(InputError, match="29/02/01") as refusal:
        read(table)
    assert refusal.value.choices == {"the year comes first": {"dates": "ymd"}}
    times = read(table, step="cast", dates="ymd").time.values
    assert np.datetime64("2015-01-01") in times


@pytest.mark.parametrize(("day", "expected"), [("03", "2021-02-03T11:20"), ("09", "2021-02-03")])
def test_a_date_with_a_clock_wins_over_the_same_date_alone(read, day, expected):
    rows = "".join(f"2021-02-{day} 11:20:00,{depth},9.5,2021-02-03\n" for depth in (1, 2))
    cast = read(f"DateTime.PT,Depth,Temp,Date\n{rows}")
    assert cast.time.values[0] == np.datetime64(expected)
