"""Grids, models and moorings as people download them; values from the files' READMEs."""

import numpy as np
import pytest
import xarray as xr
from numpy.testing import assert_allclose, assert_array_equal

from clinecast import make_forecast, open_record


def test_ersst_months_join_across_calendars(real_data):
    record = open_record(real_data / "formats/downloads/ersst")
    point = record.temperature.sel(depth=0, lat=0, lon=220)
    assert_allclose(point, [23.682, 23.864, 24.137], atol=6e-4)


def test_an_erddap_cut_ends_when_it_says_and_forecasts(real_data):
    path = real_data / "formats/downloads/fig1.sst.nc"
    assert open_record(path).time[-1] == np.datetime64("2019-04-01")
    forecast = make_forecast(path, model="damped-persistence", region=(200, 204, 40, 44))
    assert forecast.time.values[0].astype("M8[M]") == np.datetime64("2019-05")
    assert forecast.temperature.notnull().all()


def test_the_bering_mooring_keeps_each_sensor(real_data):
    folder = real_data / "formats/downloads/bering_m2"
    record = open_record(folder).squeeze()
    assert_array_equal(record.depth, [10, 12, 14, 15, 44, 45])
    assert record.lon.item() == pytest.approx(-164.058, abs=1e-3)
    for path in folder.iterdir():
        raw = xr.load_dataset(path).squeeze()
        ours = record.temperature.sel(depth=raw.depth.item()).dropna("time")
        assert_array_equal(ours, raw.T_20[raw.T_20 < 1e30])


def test_fvcom_bottom_layers_stay_near_the_floor(real_data):
    record = open_record(real_data / "formats/downloads/test_leofs_fvcom.nc", levels=[0, 1, 17, 18])
    # This node has 17.9 m of water, and layers at 16.5 and 17.4 m.
    assert_allclose(record.temperature[0, :, 3000], [np.nan, np.nan, 9.675, np.nan], atol=1e-3)


@pytest.mark.parametrize(
    ("name", "wet_levels"),
    [("roms_packed_mask", [21, 0]), ("roms_wetdry", [3, 0]), ("sigma_zero", [17] * 4)],
)
def test_synthetic_models_have_water_where_they_should(real_data, name, wet_levels):
    record = open_record(real_data / "faults" / f"{name}.nc")
    assert record.temperature[0].count("depth").values.ravel().tolist() == wet_levels
