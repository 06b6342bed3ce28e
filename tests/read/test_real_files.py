"""Values read from the raw files by other means."""

import numpy as np
import pytest
import xarray as xr

from clinecast import InputError, convert_input, make_forecast, open_record

# File, first time, place, depth or pressure, temperature, salinity.
CHECKS = [
    ("argo/2902696_prof.nc", "2016-09-22T14:37", {}, 2.0, 29.453, 33.238),
    ("argo/D5900446_001.nc", "2004-04-30T01:01", {}, 5.5, 15.304, 34.555),
    ("argo/R13857_001.nc", "1997-07-29T20:03", {}, 11.9, 22.235, None),
    ("argo/R6903247_001.nc", "2018-10-19T05:41", {}, 2.5, 25.599, 39.681),
    ("erddap_nc/*.nc", "2010-01-04T01:00", {"station": 0}, 1, 9.1016, None),
    ("glorys/*.nc", "2022-02-06T12:00", {"lat": 4, "lon": 0}, 77.854, 14.069, 35.746),
    ("godas/*.nc", "1984-12-01T00:00", {"lat": 3, "lon": 0}, 105, 15.3383, 35.5739),
    ("imos_mooring/*.nc", "2018-12-13T08:00", {}, 30, 18.8752, None),
    ("itp/itp1grd0001.dat", "2005-08-16T06:00", {}, 10, -1.4637, 28.9558),
    ("itp/itp99grd0000.dat", "2016-10-01T22:02", {}, 524, 0.7927, 34.8209),
    ("nemo/*.nc", "0001-07-01T00:00", {"y": 11, "x": 15}, 15.096, 19.9833, 36.9948),
    ("oceansites/*.nc", "2017-01-04T00:00", {}, 21, 14.10, 37.94),
    ("pop/ocean.nc", None, {"lat": 33}, 133.195, 22.3557, None),
    ("roms/dbofs_sample.nc", "2022-06-20T18:00", {"eta_rho": 2, "xi_rho": 77}, 0, 20.2961, None),
    ("seabird_cnv/dPIRX003.cnv", "2008-04-02T18:52", {}, 161.01, 15.8635, 35.7561),
    ("seabird_cnv/sta0860.cnv", "2008-08-28T12:33", {}, 2.981, 22.5007 / 1.00024, 35.4487),
    ("tao/t0n140w_dy.cdf", "1983-04-16T12:00", {}, 1, 29.15, None),
]


@pytest.mark.parametrize(("name", "time", "place", "level", "degc", "salinity"), CHECKS)
def test_check_values(real_data, name, time, place, level, degc, salinity):
    found = convert_input(real_data / "formats" / name)
    first = found.isel(time=0, profile=0, **place, missing_dims="ignore")
    vertical = "depth" if "depth" in first.dims else "pressure"
    point = first.sel({vertical: level}, method="nearest", tolerance=0.01)
    assert point.temperature.item() == pytest.approx(degc, abs=6e-4)
    assert salinity is None or point.salinity.item() == pytest.approx(salinity, abs=6e-4)
    assert time is None or point.time.values.astype("M8[m]") == np.datetime64(time)


@pytest.mark.parametrize(
    ("name", "place", "z_m", "degc"),
    [
        ("croco/croco.south-africa.zonal.nc", (10, 0), [-3.210, -4006.366], [21.0363, 0.9812]),
        ("roms/bio_toy_ini_npzd.nc", (3, 3), [-1.020, -201.969], [3.1441, 5.9277]),
        ("roms/forcing.nc", (0, 0), [0.008, -66.989], [14.523, 8.267]),
    ],
)
def test_roms_check_values_lie_at_their_depths(real_data, name, place, z_m, degc):
    path = real_data / "formats" / name
    zeta_m = xr.load_dataset(path, decode_times=False).zeta.values[0][place]
    record = open_record(path, dated=False, levels=zeta_m - np.array(z_m))
    assert record.temperature.values[0, :, *place] == pytest.approx(degc, abs=1e-3)


def test_azmp_gives_its_first_cast_and_a_forecast(real_data):
    path = real_data / "formats/azmp"
    first = open_record(path, step="cast").sel(time="1999-01-14", station="P5", depth=0)
    # The table lists this one cast twice, under two cruise numbers.
    assert first.temperature.values == pytest.approx([3.35])
    assert first.salinity.values == pytest.approx(32.06)
    forecast = make_forecast(path, model="damped-persistence")
    assert forecast.temperature.sel(depth=[0, 50]).notnull().all()


def test_nemo_zeros_are_land(real_data):
    record = open_record(real_data / "formats/nemo")
    assert record.temperature.min() > 10 and record.temperature[0, -1].isnull().all()


@pytest.mark.parametrize(
    ("name", "lacks"),
    [("erddap_csv", "fixed places"), ("tao/iso0n140w_dy.cdf", "temperature"), ("pop", "dates")],
)
def test_refusals_say_what_is_lacking(real_data, name, lacks):
    with pytest.raises(InputError, match=f"expected[^,]*{lacks}"):
        open_record(real_data / "formats" / name)


@pytest.mark.parametrize("name", ["yellow_sea", "korea_strait", "equatorial_pacific", "black_sea"])
def test_records_are_read_unchanged(real_data, name):
    path = real_data / "records" / f"{name}.nc"
    raw = xr.load_dataset(path)
    xr.testing.assert_equal(open_record(path), raw.transpose("time", "depth", "station"))


def test_the_celtic_sea_is_ten_years_of_months(real_data):
    record = open_record(real_data / "grids/celtic_sea")
    months = record.time.values.astype("M8[M]")
    assert (months == np.arange("1980-01", "1990-01", dtype="M8[M]")).all()
    assert record.temperature.isnull().mean() == pytest.approx(0.72, abs=0.005)


def test_the_imos_file_is_read_whole_though_nearly_all_of_it_is_fill(real_data):
    (path,) = (real_data / "formats/imos_mooring").glob("*.nc")
    assert open_record(path).temperature.count() == xr.load_dataset(path).TEMP.count() == 129
