import numpy as np
import pandas as pd
import pytest
import xarray as xr
from scipy.signal import lfilter

from benchmarks.skill import weeks
from benchmarks.weights import ocean_mixer_weeks as pretraining
from clinecast.forecast.models.ocean_mixer import OceanMixer
from clinecast.forecast.models.ocean_mixer.model import PRETRAINED_FOR_WEEKS
from clinecast.nets.model_file import load_model_file


def red_noise(first, last, kept=0.97):
    times = pd.date_range(first, last)
    kicks = np.random.default_rng(0).normal(size=(len(times), 6, 1))
    values = lfilter([np.sqrt(1 - kept**2)], [1, -kept], kicks, axis=0)
    return xr.DataArray(values, {"time": times}, ("time", "station", "depth"), "temperature")


def test_simulations_give_a_network_of_the_shipped_shape(tmp_path, monkeypatch):
    monkeypatch.setattr(pretraining, "MOST_RECORDS_A_BATCH", 4)
    monkeypatch.setattr(pretraining, "REAL_BATCH_SHARE", 0)
    file = tmp_path / "weights"
    monkeypatch.setattr("sys.argv", ["", "--examples=300", "--epochs=2", f"--output={file}"])
    pretraining.main()
    rebuilt, shipped = (load_model_file(path, "forecast") for path in (file, PRETRAINED_FOR_WEEKS))
    assert OceanMixer.from_state(rebuilt.description, rebuilt.arrays).network.unit == "week"
    assert rebuilt.description == shipped.description


@pytest.mark.parametrize(("first", "last_learnt"), [("1990", "2000-12-31"), ("1930", "1992-12-31")])
def test_weights_learn_from_no_day_after_2000_or_training(
    first, last_learnt, tmp_path, monkeypatch
):
    days = red_noise(first, "2019-12-31")
    days = days.where(days.time <= np.datetime64(last_learnt))
    xr.Dataset({"temperature": days, "salinity": days}).to_netcdf(tmp_path / "sea.nc")
    monkeypatch.setattr(pretraining, "daily_path", tmp_path.joinpath)
    learnt = pretraining.observed_days.__wrapped__("sea.nc")
    assert np.isfinite(learnt).all() and len(learnt) > 3650


def test_the_five_means_reach_the_known_skill_on_red_noise():
    days = red_noise("1960", "2019-12-31")
    starts = days.time.values[16000:-60:28]
    ends = starts[:, None] + np.timedelta64(7, "D") * np.array([1, 4])
    last_days = xr.DataArray(ends, {"lead": [1, 4]}, ("init", "lead"))
    truth = weeks.Truth(days)
    forecast = truth.five_means(last_days)
    lags = np.arange(7)
    variance = (0.97 ** abs(lags - lags[:, None])).mean()
    for lead in (1, 4):
        best = (0.97 ** (7 * lead - lags)).mean() ** 2 / variance
        skill = truth.skill(forecast.sel(lead=lead), last_days.sel(lead=lead))
        assert skill == pytest.approx(best, abs=0.05)
    assert truth.skill(forecast * np.nan, last_days) == pytest.approx(0, abs=1e-12)
