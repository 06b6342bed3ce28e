"""Anomalies that travel across a synthetic grid."""

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from scipy.ndimage import gaussian_filter

from clinecast import make_forecast, run_hindcast
from clinecast.forecast.engine.job import Job
from clinecast.forecast.engine.places import Places

MONTHS, ROWS, COLUMNS = 180, 12, 24


@pytest.fixture(scope="module")
def sea():
    """Eddies that drift east by a cell a month."""
    noise = np.random.default_rng(0).normal(size=(ROWS, COLUMNS + MONTHS))
    eddies = 4 * gaussian_filter(noise, 1.2)
    frames = [eddies[:, MONTHS - month :][:, :COLUMNS] for month in range(MONTHS)]
    coords = {
        "time": pd.date_range("2000-01", periods=MONTHS, freq="MS") + pd.Timedelta(days=14),
        "lat": ("lat", np.arange(ROWS) - 30.0, {"units": "degrees_north"}),
        "lon": ("lon", np.arange(COLUMNS) + 200.0, {"units": "degrees_east"}),
    }
    sst = ("time", "lat", "lon"), np.float32(frames) + 15, {"units": "degC"}
    return xr.Dataset({"sst": sst}, coords)


def test_the_cells_around_add_skill(sea, monkeypatch):
    def skill():
        return run_hindcast(sea, horizon=3, scores_only=True).temperature_skill[0].item()

    with_them = skill()
    monkeypatch.setattr(Places, "block_to_forecast", lambda self, places, _wet: self.block(places))
    assert with_them > skill() + 0.05


def test_blocks_and_the_way_a_grid_is_stored_change_nothing(sea, monkeypatch):
    expected = make_forecast(sea).temperature
    monkeypatch.setattr(Job, "places_per_block", 17)
    turned = sea.isel(lat=slice(None, None, -1)).transpose("time", "lon", "lat")
    found = make_forecast(turned).temperature.sortby("lat").transpose(*expected.dims)
    np.testing.assert_allclose(found, expected, atol=1e-3)


def test_a_wild_value_in_a_cell_does_not_reach_those_around(sea):
    wild, blank = sea.copy(deep=True), sea.copy(deep=True)
    wild.sst[-1, 6, 10], blank.sst[-1, 6, 10] = 39, np.nan
    found, expected = (make_forecast(each).temperature for each in (wild, blank))
    np.testing.assert_allclose(found, expected, atol=1e-4)


def test_the_cells_around_are_not_read_after_a_start(sea):
    options = {"train_until": "2013-06", "horizon": 3}
    changed = sea.copy(deep=True)
    changed.sst[-12:] += 0.5
    changed.sst[-12:, :, ::2] = np.nan
    true, other = (run_hindcast(each, **options).temperature for each in (sea, changed))
    earlier = {"init": slice("2013-12")}
    np.testing.assert_allclose(other.sel(earlier), true.sel(earlier), atol=1e-5)
    assert not np.allclose(other[-1], true[-1], atol=0.01)
