from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from scipy.signal import lfilter
from scipy.stats import norm

from benchmarks.skill import peers, pool, scorer
from benchmarks.skill.own_forecasts import own_forecast
from benchmarks.skill.protocol import Case, box_cases, training_steps
from benchmarks.skill.scorer import LEVELS, Forecast, Truth
from benchmarks.skill.tables import Scoreboard
from clinecast import run_hindcast
from clinecast.forecast.models.ocean_mixer.model import PRETRAINED

KEPT = 0.8
ERSST_UNDER_ICE_DEGC = -1.8
LINEAR_PATH = Path(pool.__file__).parents[1] / "weights" / "linear_path.safetensors"


def red_noise(years, stations):
    """A synthetic case: seasons, and anomalies of unit spread that keep `KEPT` each month."""
    months = np.arange(12 * years)
    kicks = np.random.default_rng(0).normal(size=(len(months), stations, 1))
    values = lfilter([np.sqrt(1 - KEPT**2)], [1, -KEPT], kicks, axis=0)
    values += 15 + 4 * np.sin(np.pi * months / 6)[:, None, None]
    coords = {
        "time": pd.date_range("1900-01", periods=len(months), freq="MS") + pd.Timedelta(days=14),
        "station": [f"S{number}" for number in range(stations)],
        "depth": [0.0],
        "lat": ("station", np.linspace(30, 40, stations)),
        "lon": ("station", np.linspace(150, 160, stations)),
    }
    temperature = ("time", "station", "depth"), values.astype("f4"), {"units": "degC"}
    record = xr.Dataset({"temperature": temperature}, coords)
    return Case("synthetic", record, ("temperature",), training_steps(len(months)))


def totals(truth, forecast):
    return truth.sums_by_year(forecast)["temperature"].sum(skipna=False)


@pytest.mark.parametrize("z", [0, 0.5, -1.3, 2])
def test_crps_of_a_normal_forecast_is_near_its_closed_form(z):
    mean, deviation = np.array(10.0), 2
    ends = norm.ppf([0.1, 0.9], mean, deviation)
    quantiles = Forecast.of_interval(mean, *ends).quantiles
    exact = deviation * (z * (2 * norm.cdf(z) - 1) + 2 * norm.pdf(z) - 1 / np.sqrt(np.pi))
    assert scorer.crps(quantiles, mean + z * deviation) == pytest.approx(exact, rel=0.025)


def test_a_lopsided_interval_keeps_its_ends():
    quantiles = Forecast.of_interval(*np.array([0.0, -1, 3])).quantiles
    np.testing.assert_allclose(np.interp([0.1, 0.5, 0.9], LEVELS, quantiles), [-1, 0, 3], atol=1e-6)


def test_damped_persistence_scores_on_red_noise_what_theory_says():
    case = red_noise(years=100, stations=30)
    board = Scoreboard([case], {"damped": partial(own_forecast, "damped-persistence")})
    explained = KEPT ** (2 * np.arange(1, 13))
    for score, expected in (
        (scorer.skill, explained.mean()),
        (scorer.relative_crps, np.sqrt(1 - explained).mean()),
        (scorer.coverage, 0.8),
    ):
        assert board.value(score, "damped", board.rows) == pytest.approx(expected, abs=0.025)


def test_a_missing_forecast_counts_as_climatology_and_gaps_are_not_scored():
    case = red_noise(years=20, stations=2)
    case.record.temperature[-30:-20] = np.nan
    truth = Truth(case)
    nothing = np.full_like(truth.observed, np.nan)
    sums = totals(truth, Forecast.of_interval(nothing, nothing, nothing))
    assert (scorer.skill(sums), scorer.relative_crps(sums)) == (0, 1)
    assert sums["values"] == (len(case.starts) - 10) * 12 * 2


def test_a_warm_point_forecast_has_that_mean_error_and_no_distribution():
    case = red_noise(years=100, stations=10)
    truth = Truth(replace(case, record=2 * case.record))
    sums = totals(truth, Forecast(truth.observed + 1))
    assert scorer.mean_error(sums) == pytest.approx(0.5, abs=0.02)
    assert np.isnan([scorer.coverage(sums), scorer.relative_crps(sums)]).all()


def test_intervals_draw_the_same_years_for_every_row_and_rival():
    squares = np.random.default_rng(0).normal(0.8, 0.1, 40)
    row = pd.DataFrame({"square": squares, "reference_square": 1.0})
    alone = scorer.score_interval(scorer.skill, [row])
    textbook = 1 - squares.mean() + np.array([-2.02, 2.02]) * squares.std(ddof=1) / np.sqrt(40)
    np.testing.assert_allclose(alone, textbook, atol=0.003)
    np.testing.assert_allclose(scorer.score_interval(scorer.skill, [row, row]), alone)
    worse = row.assign(square=squares + 0.1)
    np.testing.assert_allclose(scorer.score_interval(scorer.skill, [row], [worse]), 0.1)


def test_a_file_of_weights_is_run_as_the_default_hindcast_runs_its_own():
    case = red_noise(years=12, stations=2)
    default = run_hindcast(case.record).temperature.transpose("init", "lead", "station", "depth")
    np.testing.assert_array_equal(own_forecast(PRETRAINED, case).point[..., 0], default)
    assert abs(own_forecast(LINEAR_PATH, case).point[..., 0] - default).max() > 0.01


def test_a_peer_is_kept_by_its_input_and_version(tmp_path, monkeypatch):
    tasks, versions = [], {}

    def persistence(task):
        tasks.append(task)
        return task.anomalies[task.starts][None, :, None].repeat(task.leads, 2)

    def version(package):
        if package not in versions:
            raise peers.metadata.PackageNotFoundError(package)
        return versions[package]

    monkeypatch.setattr(peers, "KEPT", tmp_path)
    monkeypatch.setattr(peers.metadata, "version", version)
    monkeypatch.setitem(peers.PEERS, "mock", peers.Peer("mock", persistence))
    case = red_noise(years=12, stations=2)
    assert peers.peer_forecast("mock", case) is None

    versions["mock"] = "1.0"
    first = peers.peer_forecast("mock", case).point
    np.testing.assert_allclose(first, own_forecast("persistence", case).point, atol=1e-4)
    peers.peer_forecast("mock", case)
    assert len(tasks) == 1
    peers.peer_forecast("mock", replace(case, record=2 * case.record))
    versions["mock"] = "1.1"
    peers.peer_forecast("mock", case)
    assert len(tasks) == 3

    versions.clear()
    np.testing.assert_array_equal(peers.peer_forecast("mock", case).point, first)


@pytest.mark.usefixtures("real_data")
def test_boxes_are_open_sea_scored_from_2001_and_training_stops_before():
    for case in box_cases():
        assert case.panel.values.shape[1:] == (25, 1, 1)
        assert case.panel.values.min() > ERSST_UNDER_ICE_DEGC
        assert case.panel.axis.date(case.targets.min()) == "2001-01-15"
        assert case.within_training().record.time.dt.year.max() == 2000


@pytest.mark.usefixtures("real_data")
def test_the_command_prints_every_table_of_a_record(capsys):
    pool.main(["--records", "cariaco", "--parts", "pool", "short", "columns", "--peers"])
    printed = capsys.readouterr().out
    # Damped persistence, as a separate implementation of the protocol scored it.
    assert "| cariaco, temperature | 0.016 (" in printed
    assert "| cariaco, salinity | 0.074 (" in printed
    assert printed.count("| cariaco, salinity |") == 7
    assert "nan" not in printed
