"""Real and made-up files, against the values that their READMEs take from the raw text."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from clinecast import convert_input, make_forecast, open_record, open_track


@pytest.fixture
def faults(real_data):
    return real_data / "faults"


@pytest.fixture
def downloads(real_data):
    return real_data / "formats/downloads"


def test_two_lakes_are_two_stations(faults):
    assert (open_record(faults / "two_lakes.csv").temperature.sel(depth=0) == [12, 22]).all()


def test_a_section_keeps_its_casts_and_their_salinity(faults, downloads):
    casts = convert_input(faults / "woce_zonal_hy1.csv")
    assert_array_equal(casts.temperature[:, 0], [20, 23, 26, 24, 24])
    assert_allclose(convert_input(faults / "woce").temperature[:, 0], [11.9, 5.9])
    assert open_track(faults / "section.csv").salinity.notnull().all()
    assert convert_input(downloads / "a03_hy1.csv").sizes["profile"] == 124


def test_raw_casts_lose_deck_and_soak(faults, downloads):
    top = open_record(faults / "soak.cnv").isel(depth=0)
    assert_allclose([top.temperature.item(), top.salinity.item()], [15, 31], atol=0.01)
    legs = open_record(faults / "three_legs.cnv").temperature.squeeze()
    assert_array_equal([legs.min("depth"), legs.max("depth")], [[15, 10]] * 2)
    salinity = open_record(downloads / "g01mcan04c.cnv.gz").salinity.squeeze()
    assert salinity[0] == pytest.approx(31.7, abs=0.05)
    assert salinity.diff("depth").idxmax() == pytest.approx(10, abs=1.5)


def test_an_instrument_that_hangs_or_is_moored_makes_no_descents(faults, real_data):
    moored = open_record(faults / "moored.cnv")
    assert moored.sizes["time"] == 240 and moored.depth.item() == pytest.approx(30, abs=0.5)
    assert open_record(real_data / "formats/seabird_cnv/PIRA001.cnv").sizes["time"] == 1


def test_gliders_are_tracks(faults, downloads):
    assert_allclose(convert_input(faults / "glider.nc").lon, [-123, -123, -123, -123.2, -123.4])
    spray = convert_input(downloads / "sp028_20230202T1637_R.nc")
    assert spray.lon.min() == pytest.approx(-123.37, abs=0.005)


def test_whole_casts_fail_their_flag(downloads):
    casts = convert_input(downloads / "wod_osd.nc")
    assert casts.temperature.sel(profile=[67022, 67078, 67096]).isnull().all()
    assert casts.temperature.sel(profile=67017).max() == 27.5


def test_archives_give_their_first_values(downloads):
    for name, degc in (("cchdo_cf.nc", 27.689), ("sdn_ctd.nc", 16.512)):
        first = convert_input(downloads / name).temperature[0].dropna("pressure")
        assert first[0] == pytest.approx(degc)
    assert first.time.values.astype("datetime64[m]") == np.datetime64("2006-05-24T14:28")
    bottle = open_record(downloads / "niskin.csv", step="cast").temperature.sel(depth=1.5)
    assert bottle.sel(time="1995-11-08").item() == pytest.approx(27.49)


def test_a_day_of_descents_in_one_array_is_split(downloads):
    casts = open_record(downloads / "nc810300_pan.nc").temperature
    assert casts.sizes["time"] == 15 and (casts.count("depth") >= 25).all()


@pytest.mark.parametrize(
    ("name", "stations"),
    [
        ("PH100_TEMP_1953-2020_aggregated_v1.nc", 1),
        ("niskin.csv", 1),
        ("NTL-LTER_Lake_ChemistryPhysics_Raw.csv", 9),
    ],
)
def test_long_surveys_have_their_stations_and_a_forecast(downloads, name, stations):
    forecast = make_forecast(downloads / name, model="damped-persistence")
    assert forecast.sizes["station"] == stations
    assert forecast.temperature.isel(station=0, depth=0).notnull().any()
