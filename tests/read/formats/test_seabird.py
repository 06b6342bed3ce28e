import contextlib
import re

import gsw
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from clinecast import InputError, convert_input, open_record

PRESSURE, TEMPERATURE = "prDM: Pressure, Digiquartz [db]", "t090C: Temperature [ITS-90, deg C]"


def cnv(titles, rows, line_end="\n"):
    lines = [
        "* Sea-Bird SBE 9 Data File:",
        "* NMEA Latitude = 30 00.00 S",
        "* NMEA Longitude = 044 15.00 W",
        *(f"# name {number} = {title}" for number, title in enumerate(titles)),
        "# start_time = Aug 28 2008 12:33:46 [Instrument's time stamp, header]",
        "# bad_flag = -9.990e-29",
        "*END*",
        *("".join(f"{v:11.4f}" if v is not None else " -9.990e-29" for v in row) for row in rows),
    ]
    return line_end.join([*lines, ""])


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("cnv") / "cast.cnv"


@given(st.lists(st.integers(100, 700), min_size=1, max_size=9), st.sampled_from(["\n", "\r\n"]))
def test_a_cast_keeps_its_values(path, hundredths, line_end):
    degc = np.array(hundredths) / 100
    rows = [(10.0 * (i + 1), 99.0, value, 123456.0) for i, value in enumerate(degc)]
    titles = [PRESSURE, "t190C: Temperature, 2 [ITS-90, deg C]", TEMPERATURE, "scan: Scan Count"]
    path.write_bytes(cnv(titles, rows, line_end).encode())
    record = open_record(path)
    assert_allclose(record.temperature.values.ravel(), degc, atol=1e-6)
    assert_allclose(record.depth, -gsw.z_from_p([row[0] for row in rows], -30), atol=1e-3)
    assert (record.lat.item(), record.lon.item()) == (-30, -44.25)
    assert record.time[0] == np.datetime64("2008-08-28T12:33:46")


def test_salinity_comes_from_conductivity_and_ipts_68_is_converted(path):
    titles = [PRESSURE, "t068C: Temperature [ITS-68, deg C]", "c0S/m: Conductivity [S/m]"]
    path.write_text(cnv(titles, [(0, 15, 4.2914)]))
    record = open_record(path)
    assert record.temperature.item() == pytest.approx(14.9964, abs=1e-4)
    assert record.salinity.item() == pytest.approx(35, abs=1e-4)  # The definition of PSS-78.


def test_flagged_scans_and_the_upcast_are_dropped(path):
    rows = [(10, 9, 0), (20, 8, None), (30, None, 0), (40, 6, 0), (10, 5, 0)]
    path.write_text(cnv([PRESSURE, TEMPERATURE, "flag: flag"], rows))
    assert_allclose(open_record(path).temperature.values.ravel(), [9, 6])


def test_raw_scans_are_binned_and_a_half_written_line_is_dropped(path):
    rows = [(dbar, 20 - dbar / 10) for dbar in np.arange(0.525, 4.5, 0.05)]
    path.write_text(cnv([PRESSURE, TEMPERATURE], rows) + "     5.0000    1")
    assert_allclose(open_record(path).temperature.values.ravel(), [19.9, 19.8, 19.7, 19.6], 1e-5)


@settings(max_examples=100)
@given(st.integers(0, 380), st.integers(0, 40), st.sampled_from([*"\n=:[* -.9e\x00", "", "nan"]))
def test_a_damaged_file_is_read_or_refused_clearly(path, start, length, scrap):
    text = cnv([PRESSURE, TEMPERATURE], [(10, 9), (20, 8), (30, 7)])
    path.write_text(text[:start] + scrap + text[start + length :])
    with contextlib.suppress(InputError):
        assert np.nanmax(convert_input(path).temperature) <= 40


@pytest.mark.parametrize(
    "typed",
    [
        "** Latitude: 44 30.00 N\n** Longitude: 063 15.00 W",
        "** Latitude:  N44 30.0\n** Longitude: w63 15.0",
        "** Lat = 44.5\n** Long = -63.25",
        "** Latitude (N): 44.5\n** Longitude (W): 63.25",
        "** Lat: 44°30.0' North  Lon: 63°15.0' West",
        "** Position: 44 30.0 N 63 15.0 W",
        "** LAT 44-30.0N\n** LON 63-15.0W",
        "** NMEA Latitude = 44 30.00 N\n** NMEA Longitude = 063 15.00 W",
    ],
)
def test_a_typed_position_is_read_in_any_spelling(path, typed):
    text = cnv([PRESSURE, TEMPERATURE], [(10, 9)])
    path.write_text(re.sub(r"\* NMEA.*\n.*", typed, text), encoding="utf-8")
    record = open_record(path)
    assert (record.lat.item(), record.lon.item()) == (44.5, -63.25)


@pytest.mark.parametrize(
    ("clock", "first", "day"),
    [
        ("timeJ: Julian Days", 365.5, 1),
        ("timeJV2: Time, Instrument [julian days]", 365.5, 1),
        ("timeK: Time, Instrument [seconds]", 283953600, 86400),
        ("timeY: Time, System [seconds]", 1230638400, 86400),
        ("timeS: Time, Elapsed [seconds]", 0, 86400),
        ("timeH: Time, Elapsed [hours]", 0, 24),
    ],
)
def test_a_moored_instrument_keeps_its_clock_into_the_new_year(path, clock, first, day):
    ticks = first + day * np.arange(20)
    ticks = np.where(ticks >= 367, ticks - 366, ticks) if clock.startswith("timeJ:") else ticks
    header = cnv([clock, PRESSURE, TEMPERATURE], [])
    rows = "".join(f"{tick} 30.0 5.0\n" for tick in ticks)
    path.write_text(header.replace("Aug 28 2008 12:33:46", "Dec 30 2008 12:00:00") + rows)
    right = np.datetime64("2008-12-30T12") + np.arange(20).astype("m8[D]")
    assert (open_record(path).time.values == right).all()


def test_julian_days_far_from_the_header_are_refused_until_their_year_is_given(path):
    path.write_text(cnv(["timeJ: Days", TEMPERATURE], [(60 + day, 5) for day in range(9)]))
    with pytest.raises(InputError, match="Julian days near"):
        open_record(path)
    record = open_record(path, origin="2009-03-01")
    assert (record.time.values[0], record.depth.item()) == (np.datetime64("2009-03-01"), 0)


def test_bottles_are_the_means_of_their_scans(tmp_path):
    header = cnv([], []).replace("*END*\n", "")
    (tmp_path / "cast.btl").write_text(f"""{header}\
    Bottle        Date       PrDM      T090F      Sal00
  Position        Time
      1    Aug 28 2008     50.000    41.0000    35.1000 (avg)
              12:40:00      0.400     0.0014            (sdev)
      2    Aug 28 2008     10.000    50.0000    35.0000 (avg)
              12:45:00      0.400     0.0014            (sdev)
""")
    assert_allclose(open_record(tmp_path / "cast.btl").temperature.values.ravel(), [10, 5], 1e-6)


def test_degrees_and_minutes_with_no_hemisphere_are_no_position(path):
    text = cnv([PRESSURE, TEMPERATURE], [(10, 9)])
    path.write_text(re.sub(r"\* NMEA.*\n.*", "** LAT: 43 51.57\n** LON: 58 54.60", text))
    assert "lon" not in open_record(path).coords
