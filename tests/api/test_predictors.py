"""Predictors through the public functions, on a synthetic recharge oscillator."""

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from typer.testing import CliRunner

from clinecast import InputError, make_forecast, run_hindcast
from clinecast.cli.main import app
from clinecast.forecast.engine.job import Job

TIMES = pd.date_range("1960-01", "2009-12", freq="MS") + pd.Timedelta(days=14)
LAST_YEARS = {"train_until": "2007-06", "layers": False}
WEEKS = {"step": "week", "layers": False}


@pytest.fixture(scope="module")
def indices():
    """Stored heat leads the surface by a quarter of a cycle. Only the surface shows in the sea."""
    random, state = np.random.default_rng(0), [0j]
    for _ in TIMES[1:]:
        kick = 0.15 * random.normal() + 0.4j * random.normal()
        state.append(0.95 * np.exp(2j * np.pi / 36) * state[-1] + kick)
    return pd.DataFrame({"surface": np.real(state), "heat": np.imag(state)}, TIMES)


@pytest.fixture(scope="module")
def sea(indices):
    """Temperature follows the oscillator's surface, and salinity is red noise of its own."""
    random = np.random.default_rng(1)
    noise = random.normal(size=(2, len(TIMES), 2, 6))
    for step in range(1, len(TIMES)):
        noise[:, step] += 0.7 * noise[:, step - 1]
    climate = indices.surface.to_numpy() + 3 * np.cos(2 * np.pi * TIMES.month.to_numpy() / 12)
    temperature = [[20], [12]] + climate[:, None, None] + 0.4 * noise[0]
    temperature[random.random(temperature.shape) < 0.1] = np.nan
    dims, places = ("time", "depth", "station"), np.arange(6.0)
    return (
        xr.Dataset(
            {"temperature": (dims, temperature), "salinity": (dims, 34 + 0.05 * noise[1])},
            {"time": TIMES, "depth": [0.0, 50.0], "station": [f"S{k}" for k in range(6)]},
        )
        .assign_coords(lat=("station", places), lon=("station", 200 + 3 * places))
        .sel(time=slice("1975", None))
    )


@pytest.fixture(scope="module")
def globe(indices):
    """A grid whose west shows the stored heat, and whose east the surface."""
    lat, lon = np.arange(-12.0, 13, 4), np.arange(123.0, 280, 6)
    shapes = np.exp(-(((lon - [[150], [220]]) / 30) ** 2))
    values = (indices[["heat", "surface"]].to_numpy() @ shapes)[:, None]
    values = 25 + values + 0.2 * np.random.default_rng(2).normal(size=(len(TIMES), 7, len(lon)))
    coords = {"time": TIMES, "lat": lat, "lon": lon}
    return xr.Dataset({"sst": (("time", "lat", "lon"), values)}, coords)


@pytest.fixture(scope="module")
def days(indices):
    """A logger's: temperature follows the oscillator's surface, and salinity does not."""
    times = pd.date_range("1988", "2009-11-30")
    kicks = pd.DataFrame(np.random.default_rng(5).normal(size=(len(times), 6)))
    noise = kicks.ewm(halflife=5).mean().to_numpy().T.reshape(2, 3, -1)
    surface = indices.surface.resample("D").interpolate()[times].to_numpy()
    temperature = 15 + 8 * np.cos(2 * np.pi * times.day_of_year.to_numpy() / 365.25) + surface
    temperature = temperature + noise[0]
    temperature[0, 2000:2200] = np.nan
    dims, places = ("station", "time"), np.arange(3.0)
    return xr.Dataset(
        {"temperature": (dims, temperature), "salinity": (dims, 34 + 0.2 * noise[1])},
        {"time": times, "station": ["A", "B", "C"]},
    ).assign_coords(lat=("station", places), lon=("station", 200 + 3 * places))


@pytest.fixture(scope="module")
def informed_weeks(days, indices):
    return run_hindcast(days, predictors=indices, train_until="2002", horizon=26, **WEEKS)


@pytest.fixture(scope="module")
def informed(sea, indices):
    return run_hindcast(sea, predictors=indices, train_until="1994", layers=False)


def test_only_what_follows_the_climate_draws_on_it(informed):
    assert informed.temperature_predictor_gain_low > 0
    assert informed.temperature_predictor_gain > 0.05
    assert abs(informed.salinity_predictor_gain) < 0.005
    assert 0.74 < informed.temperature_coverage[0] < 0.86


def test_the_result_holds_the_forecast_without_them_too(sea, informed):
    alone = run_hindcast(sea, train_until="1994", layers=False)
    without = informed.temperature - informed.temperature_from_predictors
    np.testing.assert_allclose(without, alone.temperature, atol=1e-4)
    np.testing.assert_allclose(
        informed.temperature_skill_without_predictors_by_lead, alone.temperature_skill_by_lead[0]
    )
    assert informed.attrs["predictors"] == "the predictors (2 indices, 1960-01 to 2009-12)"
    assert not [name for name in (*alone.variables, *alone.attrs) if "predictor" in name]


def test_a_delayed_response_is_foreseen_with_honest_intervals(sea):
    """Weather that reaches the sea after five months: nothing but the index can foresee it."""
    random = np.random.default_rng(4)
    weather = pd.DataFrame(random.normal(size=(len(TIMES), 4)), TIMES).add_prefix("index")
    arrived = weather.index2.shift(5)["1975":].to_numpy()[:, None, None]
    record = xr.Dataset({"temperature": 10 * (sea.salinity - 33) + 2 * arrived})
    scores = run_hindcast(record, predictors=weather, train_until="1999", layers=False)
    gain = scores.temperature_predictor_gain_by_lead
    assert gain[:5].min() > 0.6
    assert abs(gain[5:]).max() < 0.03
    assert 0.72 < scores.temperature_coverage_by_lead[0, :5].mean() < 0.88


def test_a_wild_index_value_is_a_gap(sea, indices):
    wild, gap = (indices.mask(indices == indices.heat.iloc[-1], mark) for mark in (-888, np.nan))
    found, expected = (make_forecast(sea, predictors=each, layers=False) for each in (wild, gap))
    np.testing.assert_allclose(found.temperature, expected.temperature, atol=1e-3)


def test_noise_costs_nothing(sea):
    noise = pd.DataFrame(np.random.default_rng(3).normal(size=(len(TIMES), 8)), TIMES)
    slow = noise.ewm(halflife=6).mean().add_prefix("index")
    scores = run_hindcast(sea, predictors=slow, train_until="1999", layers=False, scores_only=True)
    assert scores.temperature_predictor_gain > -0.005
    assert scores.salinity_predictor_gain > -0.005


@pytest.mark.parametrize("step", [1, 2, 3])
def test_nothing_after_a_start_is_read(sea, indices, globe, step):
    options = LAST_YEARS | {"members": 3, "step": step}
    late = indices.surface["1990":].shift(2).rename("late")
    true = run_hindcast(sea, predictors=[globe, indices, late], **options)
    start = true.init_time.values[-3]
    changed = [
        globe.where(globe.time <= start, 2 + globe.where(globe.lon > 200)),
        indices[:start],
        late.where(late.index <= start, -5 * late),
    ]
    other_sea = sea.where(sea.time < start + np.timedelta64(45 * (step > 1) + 1, "D"), sea + 0.5)
    other = run_hindcast(other_sea, predictors=changed, **options)
    for name in ("temperature", "temperature_lower", "salinity_upper", "temperature_members"):
        before, after = (each[name].sel(init=slice(start)) for each in (true, other))
        np.testing.assert_allclose(after, before, atol=1e-5)
    assert abs(true.temperature_from_predictors).mean() > 0.03
    assert not np.allclose(*(each.temperature_from_predictors[-1] for each in (true, other)))


@pytest.mark.parametrize("last_day", ["2008-12-30", "2008-12-31", "2009-01-02", "2009-03-17"])
def test_weeks_read_no_later_day_and_no_month_that_is_not_over(days, indices, globe, last_day):
    end = pd.Timestamp(last_day)
    options = WEEKS | {"train_until": str(end - pd.Timedelta(weeks=2))[:10], "members": 3}
    days = days.sel(time=slice("1999", end + pd.Timedelta(weeks=14)))
    unknown = (end + pd.Timedelta(days=1)).replace(day=1)
    changed = [
        globe.where(globe.time < unknown, 2 + globe.where(globe.lon > 200)),
        indices.mul(np.where(indices.index < unknown, 1, -2), axis=0),
    ]
    true = run_hindcast(days, predictors=[globe, indices], **options)
    other = run_hindcast(days.where(days.time <= end, days + 0.5), predictors=changed, **options)
    for name in ("temperature", "temperature_lower", "salinity_upper", "temperature_members"):
        before, after = (each[name].sel(init=slice(end)) for each in (true, other))
        assert before.sizes["init"] == 3
        np.testing.assert_allclose(after, before, atol=1e-5)
    assert abs(true.temperature_from_predictors.sel(init=slice(end))).mean() > 0.01
    assert not np.allclose(*(each.temperature_from_predictors[-1] for each in (true, other)))


def test_weeks_gain_more_the_further_ahead_they_lie(informed_weeks):
    gain = informed_weeks.temperature_predictor_gain_by_lead
    assert -0.002 < gain[0] < gain[7] < gain[25]
    assert informed_weeks.temperature_predictor_gain > 0.03
    assert abs(informed_weeks.salinity_predictor_gain) < 0.005
    assert 0.74 < informed_weeks.temperature_coverage[0] < 0.88
    change = abs(informed_weeks.temperature_from_predictors).mean(["init", "station"])
    assert change[0] < 0.2 * change[-1]


def test_a_delayed_response_shows_in_the_weeks_that_it_is_due(days):
    """Each month's weather arrives three months later, and warms that month by its own size."""
    weather = pd.DataFrame(np.random.default_rng(6).normal(size=(len(TIMES), 4)), TIMES)
    due = weather[2].shift(3).to_period("M")[days.time.to_index().to_period("M")]
    due = xr.DataArray(due.to_numpy(), {"time": days.time})
    record = xr.Dataset({"temperature": 5 * (days.salinity - 32) + due})
    options = WEEKS | {"train_until": "2005", "horizon": 26}
    result = run_hindcast(record, predictors=weather.add_prefix("index"), **options)
    match = xr.corr(result.temperature_from_predictors, due.sel(time=result.valid_time), "init")
    assert match.sel(lead=slice(6, 9)).min() > 0.7
    assert result.temperature_predictor_gain_by_lead.sel(lead=slice(6, 9)).min() > 0.4
    # No start can know the weather that is due so late.
    assert abs(match.sel(lead=slice(18, None)).mean()) < 0.25


def test_weeks_do_not_depend_on_blocks_or_horizon(days, indices, informed_weeks, monkeypatch):
    monkeypatch.setattr(Job, "places_per_block", 1)
    found = run_hindcast(days, predictors=indices, train_until="2002", horizon=4, **WEEKS)
    for name in ("temperature_from_predictors", "temperature_upper"):
        pair = xr.align(found[name], informed_weeks[name])
        np.testing.assert_allclose(*pair, atol=2e-3)


def test_weeks_let_predictors_fade_and_report_them(days, indices, informed_weeks, tmp_path):
    ended = run_hindcast(days, predictors=indices[:"2003-06"], train_until="2002", **WEEKS)
    change, whole = xr.align(*(abs(r.temperature_from_predictors) for r in (ended, informed_weeks)))
    assert change.sel(init="2003-08").mean() > 0.3 * whole.sel(init="2003-08").mean()
    assert change.sel(init="2006").mean() < 0.3 * whole.sel(init="2006").mean()
    assert change.sel(init=slice("2007-01-07", None)).max() == 0
    assert "ends in 2003-06" in ended.attrs["notes"]

    page, mid_month = tmp_path / "weeks.html", days.sel(time=slice("2009-06-20"))
    forecast = make_forecast(mid_month, predictors=indices[:"2009-05"], report=page, **WEEKS)
    assert "ends in" not in forecast.attrs.get("notes", "")
    assert "they raised the skill for temperature" in page.read_text()


def test_a_forecast_is_a_hindcasts_start_at_any_horizon(sea, indices, informed):
    forecast = make_forecast(sea.sel(time=slice("2003-05")), predictors=indices, horizon=24)
    expected = informed.temperature_from_predictors.sel(init="2003-05-01")
    np.testing.assert_allclose(forecast.temperature_from_predictors[:12], expected, atol=0.02)
    assert forecast.temperature.notnull().all()


def test_predictors_fade_once_they_end(sea, indices, informed):
    ended = run_hindcast(sea, predictors=indices[:"2000-06"], train_until="1999", layers=False)
    change, whole = (abs(each.temperature_from_predictors) for each in (ended, informed))
    assert change.sel(init="2000-07").mean() > 0.3 * whole.sel(init="2000-07").mean()
    assert change.sel(init="2003").mean() < 0.1 * whole.sel(init="2003").mean()
    assert change.sel(init=slice("2004", None)).max() == 0
    assert "ends in 2000-06" in ended.attrs["notes"]


def test_a_predictor_that_starts_late_waits_for_enough_years(sea, indices):
    result = run_hindcast(sea, predictors=indices["1999":], train_until="2004", layers=False)
    change = abs(result.temperature_from_predictors)
    assert change.sel(init=slice("2006-11")).max() == 0 < change.sel(init="2007").mean()
    assert "at 24 of 49 starts" in result.attrs["notes"]


def test_predictors_of_different_spans_are_used_together(sea, indices):
    apart = [indices.surface, indices.heat["1982":], indices.heat[:"1970"]]
    scores = run_hindcast(sea, predictors=apart, train_until="1994", layers=False, scores_only=True)
    assert scores.temperature_predictor_gain > 0.05


def test_units_cycles_and_blocks_change_nothing(sea, indices, globe, monkeypatch):
    expected = run_hindcast(sea, predictors=[globe, indices], **LAST_YEARS)
    raw = 1e14 * (indices.add(TIMES.month.to_numpy(), axis=0) + 25)
    kelvin = (globe + 273.15).assign_coords(lon=(globe.lon + 180) % 360 - 180).sortby("lon")
    monkeypatch.setattr(Job, "places_per_block", 2)
    found = run_hindcast(sea, predictors=[raw, kelvin.rename(sst="tos")], **LAST_YEARS)
    for name in ("temperature", "temperature_upper", "temperature_predictor_gain"):
        np.testing.assert_allclose(found[name], expected[name], atol=2e-3)


def test_the_commands_report_them_and_never_replace_them(sea, indices, globe, tmp_path):
    record, table, grid, page = (tmp_path / n for n in ("sea.nc", "<b>.csv", "sst.nc", "a.html"))
    sea.isel(station=[0], depth=[0]).to_netcdf(record)
    indices.to_csv(table)
    globe.to_netcdf(grid)
    given = [str(record), "--predictors", str(table), "--predictors", str(grid)]

    def run(command, *more):
        return CliRunner().invoke(app, [command, *given, *map(str, more)], catch_exceptions=False)

    run("forecast", "-o", tmp_path / "next.nc", "--report", page)
    assert "The predictors were &lt;b&gt;.csv (2 indices" in page.read_text()
    assert "they raised the skill for temperature" in page.read_text()
    assert "Skill without the predictors" in run("hindcast", "--train-until", "2005").output
    with xr.open_dataset(grid) as opened:
        for predictors in (grid, opened):
            with pytest.raises(InputError, match="input"):
                make_forecast(sea, predictors=predictors, output=grid)


def test_baselines_are_refused(sea, indices):
    with pytest.raises(InputError, match="baseline"):
        make_forecast(sea, predictors=indices, model="climatology")


def test_real_predictors_foresee_the_end_of_the_1997_el_nino(real_data):
    """Nino 3.4 fell from 2.4 degC above normal in December 1997 to 1.3 below in October 1998."""
    files = [real_data / "climate" / name for name in ("godas_ssh.nc", "oras5_indices.csv")]
    box = {"region": (190, 240, -1, 1), "period": ("1950", "1998-02")}
    forecast = make_forecast(real_data / "climate" / "ersst5.nc", predictors=files, **box)
    assert forecast.temperature_anomaly.sel(time="1998-10").mean() < -0.3


def test_a_gap_at_the_start_is_named(sea, indices, caplog):
    month = indices.index.to_period("M") == pd.Period(sea.time.values[-25], "M")
    make_forecast(sea.isel(time=slice(-24)), predictors=indices[~month])
    assert "has a gap in" in caplog.text
