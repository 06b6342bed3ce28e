"""Saved hindcasts open in climpred, and it and the scores package find our scores in them."""

import numpy as np
import pandas as pd
import pytest
import xarray as xr

from clinecast import convert_input, run_hindcast

pytestmark = pytest.mark.xdist_group("climpred")


@pytest.fixture
def climpred(monkeypatch):
    import cf_xarray.accessor
    import climpred

    # It would download CF's table of standard names, only to fill in attributes.
    monkeypatch.setattr(
        cf_xarray.accessor.CFAccessor, "add_canonical_attributes", lambda cf, **_: cf._obj
    )
    return climpred


def logger(years=9):
    days = pd.date_range("2000-01-01", f"{1999 + years}-12-31")
    weather = np.random.default_rng(0).normal(0, 0.1, (len(days), 2)).cumsum(0) / 4
    values = 12 + 4 * np.sin(2 * np.pi * days.day_of_year.values / 365.25)[:, None] + weather
    return xr.Dataset(
        {"temperature": (("time", "depth"), values, {"units": "degC"})},
        {"time": days, "depth": [0.0, 10.0]},
    )


@pytest.mark.parametrize("step", [1, 2, 3, "week"])
def test_climpred_finds_our_rmse_by_lead(climpred, step, tmp_path):
    options = {"model": "persistence", "horizon": 2, "layers": False}
    run_hindcast(logger(), step=step, output=tmp_path / "past.nc", **options)
    convert_input(logger(), step=step, output=tmp_path / "observed.nc")
    past, observed = (xr.load_dataset(tmp_path / name) for name in ("past.nc", "observed.nc"))
    if step != "week":
        observed = observed.resample(time="MS").mean()
    if step == 2:
        past = past.assign_coords(lead=past.lead_months)

    ensemble = climpred.HindcastEnsemble(past.temperature).add_observations(observed)
    theirs = ensemble.verify(
        metric="rmse", comparison="e2o", dim=["init", "depth"], alignment="same_inits"
    )
    np.testing.assert_allclose(theirs.temperature, past.temperature_rmse_by_lead[0], rtol=1e-4)


def test_the_scores_package_finds_our_scores():
    from scores.continuous import mae, mse, rmse

    record = convert_input(logger(), step=1)
    record["temperature"][-7, 0] = np.nan
    past = run_hindcast(record, train_until="2005-12", horizon=3, layers=False)
    normal = record.temperature.sel(time=slice("2005")).groupby("time.month").mean()
    normal = normal.sel(month=past.valid_time.dt.month)
    observed = record.temperature.sel(time=past.valid_time)

    for ending, kept in {"": None, "_by_lead": ["lead"], "_by_depth": ["depth"]}.items():
        ours, seasonal = (
            mse(each, observed, preserve_dims=kept) for each in (past.temperature, normal)
        )
        theirs = {
            "rmse": rmse(past.temperature, observed, preserve_dims=kept),
            "mae": mae(past.temperature, observed, preserve_dims=kept),
            "skill": 1 - ours / seasonal,
        }
        for name, score in theirs.items():
            np.testing.assert_allclose(past[f"temperature_{name}{ending}"][0], score, rtol=1e-4)
    np.testing.assert_allclose(past.temperature_anomaly, past.temperature - normal, atol=1e-4)
    assert past.temperature_anomaly.baseline == "2000-2005"
    assert past.temperature_anomaly.long_name.endswith("2000-2005")
