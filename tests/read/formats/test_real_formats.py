"""The right values are those in the data folder's READMEs, or were read from the raw text."""

import numpy as np
import pytest

from clinecast import convert_input

DOWNLOADS = "formats/downloads/"


def cast_at(dataset, time):
    """Temperature and salinity from the top down, of the one cast or time that is nearest."""
    along = dataset.time.dims[0]
    apart = abs(dataset.time.values - np.datetime64(time))
    assert apart.min() < np.timedelta64(5, "m")
    cast = dataset.isel({along: apart.argmin()})
    if "station" in cast.dims:
        cast = cast.isel(station=cast.temperature.count("depth").argmax("station"))
    cast = cast.squeeze()
    return cast.dropna(cast.temperature.dims[0], subset=["temperature"])


# File, time, latitude, and the top's temperature and salinity.
@pytest.mark.parametrize(
    ("file", "time", "lat", "degc", "salinity"),
    [
        ("faults/woce", "2019-03-05T09:30", 40, 11.9, 35.1),
        ("faults/woce", "2019-03-20T09:30", 45, 5.9, 35.1),
        ("faults/woce_zonal_hy1.csv", "2020-01-25T09:00", 27, 20, 36),
        ("faults/odv_units.txt", "2020-06-01T10:00", 55, 12, None),
        ("faults/ndbc.ocean.txt", "2024-07-01T12:00", None, 19.8, 31),
        ("faults/after.cnv", "2021-07-10T12:00", 44.5, 14.6, 31),
        (DOWNLOADS + "woce_cruise", "1997-08-21T06:13", 17.962, 28.7797, 35.4352),
        (DOWNLOADS + "woce_cruise", "2003-10-24T09:09", 11.3358, 28.9156, 36.7195),
        (DOWNLOADS + "a03_hy1.csv", "1993-09-23T22:22", 36.8758, 16.5035 / 1.00024, 36.1384),
        (DOWNLOADS + "odv02.txt", "2006-05-24T14:28", 38.4333, 16.512, 36.198),
        (DOWNLOADS + "t0n140w_mon.ascii", "1983-04-16T12:00", 0, 29.263, None),
    ],
)
def test_the_top_of_a_cast(real_data, file, time, lat, degc, salinity):
    cast = cast_at(convert_input(real_data / file), time)
    assert cast.temperature[0].item() == pytest.approx(degc, abs=1e-3)
    if lat is not None:
        assert cast.lat.item() == pytest.approx(lat, abs=1e-3)
    if salinity is not None:
        assert cast.salinity[0].item() == pytest.approx(salinity, abs=1e-3)


@pytest.mark.parametrize("file", ["odv_flags.txt", "ices_new.csv"])
def test_a_flagged_level_is_empty(real_data, file):
    cast = convert_input(real_data / "faults" / file).squeeze()
    assert cast.depth[cast.temperature.isnull()].values.tolist() == [20]


def test_ctd_salinity_does_not_take_the_flag_of_the_bottle_beside_it(real_data):
    cast = convert_input(real_data / "faults/bottle_flag_hy1.csv")
    assert cast.salinity.values.ravel() == pytest.approx([36, 35.9, 35.8])


@pytest.mark.parametrize(
    ("file", "count"),
    [
        ("faults/woce_zonal_hy1.csv", 5),
        ("faults/moored.cnv", 240),
        (DOWNLOADS + "a03_hy1.csv", 124),
    ],
)
def test_no_casts_are_merged(real_data, file, count):
    assert convert_input(real_data / file, step="cast").time.size == count


def test_raw_scans_average_to_near_the_first(real_data):
    record = convert_input(real_data / "formats/seabird_cnv/PIRA001.cnv")
    assert record.temperature.mean().item() == pytest.approx(27.0505, abs=0.005)
    assert record.lat.item() == pytest.approx(-(2 + 0.07 / 60))
    assert "cut short" in record.notes


def test_twelve_seconds_at_the_surface_are_one_cast(real_data):
    assert convert_input(real_data / "formats/seabird_cnv/PIRA001.cnv").time.size == 1
