"""What must not move a forecast: the order of places, the seed, and empty steps at the end."""

import numpy as np
import pandas as pd
import pytest
import xarray as xr

from clinecast import make_forecast, run_hindcast, train_forecaster
from clinecast.simulate.sea import synthetic_sea

ENDS = ["temperature", "temperature_upper", "salinity_lower"]


@pytest.fixture(scope="module")
def sea():
    """More series than the model has anchors."""
    return synthetic_sea(years=7, shape=(6, 6), levels=5)


@pytest.fixture(params=["all places", "a sample"])
def _sample(request, monkeypatch):
    if request.param == "a sample":
        monkeypatch.setattr("clinecast.forecast.engine.run.SAMPLE_SERIES", 200)
        monkeypatch.setattr("clinecast.forecast.engine.plan._SAMPLE_PLACES_AT_LEAST", 1)


@pytest.mark.usefixtures("_sample")
@pytest.mark.parametrize("positions", [True, False])
def test_the_order_of_stations_moves_nothing(sea, positions):
    stations = sea.stack(station=["lat", "lon"]).reset_index("station")
    stations = stations.assign_coords(station=[f"s{number}" for number in range(36)])
    stations = stations if positions else stations.drop_vars(["lat", "lon"])
    stations.temperature[30:, 1, 7] = np.nan
    shuffled = stations.isel(station=np.random.default_rng(0).permutation(36))
    expected, found = (make_forecast(each, members=2) for each in (stations, shuffled))
    for name in [*ENDS, "temperature_members"]:
        np.testing.assert_allclose(
            found[name].sel(station=expected.station), expected[name], atol=1e-4
        )


@pytest.mark.usefixtures("_sample")
def test_the_seed_moves_only_the_members(sea):
    first, second = (make_forecast(sea, seed=seed, members=2) for seed in (0, 1))
    xr.testing.assert_equal(first[ENDS], second[ENDS])
    assert not first.temperature_members.equals(second.temperature_members)


def test_the_seed_moves_no_verdict():
    sea = synthetic_sea(years=20, shape=(1, 2), levels=2)
    first, second = (run_hindcast(sea, seed=seed, scores_only=True) for seed in (0, 1))
    assert first.temperature_gain_low.item() == second.temperature_gain_low.item()


@pytest.mark.parametrize("large", [False, True])
def test_empty_years_at_the_end_move_nothing(sea, large, monkeypatch):
    if large:
        monkeypatch.setattr("clinecast.forecast.engine.columns.BLOCK_BYTES", 10_000)
    later = pd.date_range("2007-01", periods=40, freq="MS") + pd.Timedelta(days=14)
    padded = sea.reindex(time=np.concatenate([sea.time, later.astype(sea.time.dtype)]))
    options = {"model": "damped-persistence"}
    forecast = make_forecast(padded, **options)
    xr.testing.assert_equal(forecast, make_forecast(sea, **options))
    assert "40 empty steps" in forecast.attrs["notes"]
    xr.testing.assert_equal(run_hindcast(padded, **options), run_hindcast(sea, **options))
    assert train_forecaster(padded, **options).training.last_date == "2006-12-15"


def test_wild_values_are_dropped_from_a_grid_of_many_blocks_too(sea, monkeypatch, tmp_path):
    spoilt = sea.copy(deep=True)
    wet = np.argwhere(sea.temperature[-1, 1].notnull().values)[-1]
    spoilt.temperature[-1, 1, *wet] = 44
    expected = make_forecast(spoilt)
    monkeypatch.setattr("clinecast.forecast.engine.columns.BLOCK_BYTES", 10_000)
    monkeypatch.setattr("clinecast.forecast.engine.job.Job.places_per_block", 6)
    found = make_forecast(spoilt, output=tmp_path / "out.zarr")
    xr.testing.assert_allclose(found.temperature, expected.temperature, atol=1e-4)
    assert found.attrs["wild_values"] == expected.attrs["wild_values"]
    assert found.attrs["wild_values"].startswith("temperature 44 at")
