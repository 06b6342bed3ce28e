"""`make_outlook`, against forecasts, plain xarray and the scores package."""

import numpy as np
import pandas as pd
import pytest
import shapely
import xarray as xr
from scores.probability import brier_score

from clinecast import InputError, make_forecast, make_outlook
from clinecast.forecast.engine import job, outlook_plan
from clinecast.simulate.sea import synthetic_sea
from tests.api.test_weeks import cycle_degc, loggers

CONTRACT = [
    *("place", "time", "variable", "mean", "lower", "upper", "p_below_normal", "p_above_normal"),
    *("p_heatwave", "p_cold_spell", "p_above", "p_below"),
]
EVERYWHERE = shapely.box(-180, -90, 180, 90)


@pytest.fixture(scope="module")
def sea():
    return synthetic_sea(years=22, shape=(4, 5), levels=5, first_year=1990)


@pytest.fixture(scope="module")
def forecast(sea):
    return make_forecast(sea)


def at_rows(field, rows):
    where = {name: xr.DataArray(rows[name].to_numpy()) for name in ("time", "lon", "lat")}
    return field.sel(where, method="nearest")


def white_noise(years, shape=(5, 5), shared=0.0):
    """A synthetic surface whose anomalies have no memory, and a spread of one degree."""
    rng, times = np.random.default_rng(1), pd.date_range("1951", periods=12 * years, freq="MS")
    own, common = rng.normal(size=(len(times), *shape)), rng.normal(size=(len(times), 1, 1))
    degc = 15 + (1 - shared) ** 0.5 * own + shared**0.5 * common
    places = {"lat": np.arange(shape[0], dtype=float), "lon": 200.0 + np.arange(shape[1])}
    field = xr.DataArray(degc, {"time": times, **places}, attrs={"units": "degC"})
    return field.to_dataset(name="temperature")


def test_rows_agree_with_the_forecast(sea, forecast):
    upper = forecast.temperature_upper.isel(time=0, depth=0).stack(cell=["lat", "lon"])[0].item()
    table = make_outlook(sea, above=upper, below=upper)
    assert list(table.columns[: len(CONTRACT)]) == CONTRACT
    for variable, rows in table.groupby("variable"):
        for column, end in {"mean": "", "lower": "_lower", "upper": "_upper"}.items():
            expected = at_rows(forecast[variable + end].isel(depth=0), rows)
            np.testing.assert_allclose(rows[column], expected, atol=1e-5)
    assert len(table) == 2 * forecast.temperature.isel(depth=0).count()
    assert table.loc[0, ["p_above", "p_below"]].tolist() == pytest.approx([0.1, 0.9], abs=1e-4)
    assert table.query("variable == 'salinity'")[["p_above", "p_heatwave"]].isna().all(axis=None)
    assert set(table["data"]) == {"synthetic"}


def test_the_thermocline_is_the_forecasts(sea, forecast):
    rows = make_outlook(sea, quantity="thermocline-depth")
    assert len(rows) == forecast.thermocline_depth.count()
    np.testing.assert_allclose(rows["mean"], at_rows(forecast.thermocline_depth, rows))
    np.testing.assert_allclose(rows["upper"], at_rows(forecast.thermocline_depth_upper, rows))


def test_thresholds_are_the_baselines_terciles_and_jacoxs_percentile(sea):
    row = make_outlook(sea, baseline=(1995, 2009)).iloc[0]
    series = sea.temperature.isel(depth=0).sel(lon=row["lon"], lat=row["lat"], method="nearest")
    months = series.sel(time=slice("1995", "2009")).groupby("time.month")
    anomaly, january = months - months.mean(), months[1]
    window = anomaly.where(anomaly.month.isin([12, 1, 2]))
    expected = {
        "normal": january.mean(),
        "below_normal_threshold": january.quantile(1 / 3),
        "above_normal_threshold": january.quantile(2 / 3),
        "heatwave_threshold": january.mean() + window.quantile(0.9),
        "cold_spell_threshold": january.mean() + window.quantile(0.1),
    }
    assert row["baseline"] == "1995-2009"
    assert row[list(expected)].tolist() == pytest.approx(list(map(float, expected.values())), 1e-5)


@pytest.mark.parametrize(
    ("years", "options", "baseline"),
    [
        (72, {}, "1991-2020"),
        (60, {}, "1991-2010"),
        (50, {}, "1971-2000"),
        (12, {}, "1951-1962"),
        (72, {"train_until": "2012"}, "1991-2012"),
        (72, {"train_until": "2012", "baseline": (2001, 2020)}, "2001-2012"),
    ],
)
def test_the_baseline_is_standard_where_it_can_be_and_ends_by_the_start(years, options, baseline):
    assert set(make_outlook(white_noise(years, (1, 1)), **options)["baseline"]) == {baseline}


def test_an_areas_mean_weighs_cells_by_size(sea, forecast):
    box = shapely.box(sea.lon[0].item() - 360, -90, sea.lon[2].item() - 359.99, 90)
    rows = make_outlook(sea, area=box, quantity="temperature")
    inside = forecast.temperature.isel(depth=0, lon=slice(3))
    expected = inside.weighted(np.cos(np.radians(sea.lat))).mean(["lat", "lon"])
    np.testing.assert_allclose(rows["mean"], expected, atol=1e-3)


@pytest.mark.parametrize(("shared", "season"), [(0.3, None), (0.9, None), (0.9, "JJA")])
def test_an_areas_interval_follows_how_errors_move_together(shared, season):
    record = white_noise(70, shared=shared)
    rows = make_outlook(record, area=EVERYWHERE, season=season, model="climatology")
    deviation = ((shared + (1 - shared) / 25) / (3 if season else 1)) ** 0.5
    width = (rows["upper"] - rows["lower"]).mean()
    assert width == pytest.approx(2 * 1.2816 * deviation, rel=0.25)


def test_a_missed_station_does_not_move_an_areas_observed_mean():
    record = white_noise(30, (1, 3), shared=1.0) + xr.DataArray([0, 0, 9.0], dims="lon")
    gappy = record.copy(deep=True)
    gappy.temperature[-3:, 0, 2] = np.nan
    whole, missed = (
        make_outlook(each, area=EVERYWHERE, train_until="1979", horizon=1)["observed"]
        for each in (record, gappy)
    )
    np.testing.assert_allclose(missed, whole, atol=1e-4)


def test_extents_are_in_square_and_cubic_kilometres():
    record = white_noise(12).expand_dims(depth=[0.0, 40], axis=1)
    km2 = 6371**2 * np.radians(5) * (np.sin(np.radians(4.5)) + np.sin(np.radians(0.5)))
    area, volume = (make_outlook(record, quantity=name, below=30) for name in ("area", "volume"))
    np.testing.assert_allclose(area["mean"], km2, rtol=1e-3)
    np.testing.assert_allclose(volume["mean"], 0.04 * km2, rtol=1e-3)
    half = make_outlook(record, quantity="area", below=15)["mean"].mean()
    assert half == pytest.approx(km2 / 2, rel=0.15)

    stations = record.stack(station=["lat", "lon"]).reset_index("station")
    outlined = make_outlook(stations, quantity="area", below=30)
    np.testing.assert_allclose(outlined["mean"], km2 * 16 / 25, rtol=1e-2)


def test_a_lease_inside_one_cell_gets_that_cell_and_dry_land_is_refused(sea):
    lon, lat = sea.lon[0].item() + 0.01, sea.lat[0].item() + 0.01
    lease = make_outlook(sea, area=shapely.box(lon, lat, lon + 0.01, lat + 0.01))
    np.testing.assert_allclose(lease["mean"][:12], make_outlook(sea)["mean"][:12], atol=1e-4)
    with pytest.raises(InputError, match="found none in 'area 1'"):
        make_outlook(sea, area=shapely.box(0, 0, 1, 1))


def test_a_season_that_has_begun_keeps_its_observed_months(sea):
    record = sea.sel(time=slice("2011-01"))
    months, season = make_outlook(record), make_outlook(record, season="DJF", horizon=13)
    first = record.temperature.isel(depth=0, lat=0, lon=0)
    assert season["mean"][0] == pytest.approx(
        (first[-2:].sum().item() + months["mean"][0]) / 3, 1e-5
    )
    assert season["mean"][1] == pytest.approx(
        make_outlook(record, horizon=13)["mean"][10:13].mean(), 1e-5
    )
    assert [str(season[day][0].date()) for day in ("first_day", "last_day")] == [
        "2010-12-01",
        "2011-02-28",
    ]
    assert "observed" not in season
    width = season["upper"] - season["lower"]
    assert width[0] < width[1] / 2


@pytest.mark.parametrize(
    "options",
    [
        {"above": 12},
        {"season": "DJF", "area": EVERYWHERE},
        {"quantity": "volume", "below": 9},
        {"quantity": "heat-content", "level": 30},
        {"quantity": "thermocline-depth"},
    ],
    ids=str,
)
def test_no_row_depends_on_what_came_after_its_start(sea, options):
    changed = sea.copy(deep=True)
    changed.temperature.loc["2010-03":] += 1.5
    rows, others = (
        make_outlook(each, train_until="2009-09", **options)
        .query("init < '2010-03'")
        .drop(columns="observed")
        for each in (sea, changed)
    )
    assert rows["init"].nunique() == 6
    pd.testing.assert_frame_equal(rows, others, atol=1e-4)


def test_no_week_depends_on_what_came_after_its_start():
    record = loggers()
    changed = record.copy(deep=True)
    changed.temperature.loc["2009-06-17":] += 3
    options = {"step": "week", "above": 15, "train_until": "2009-03-03"}
    rows, others = (
        make_outlook(each, **options).query("init < '2009-06-17'").drop(columns="observed")
        for each in (record, changed)
    )
    assert rows["init"].nunique() == 16
    pd.testing.assert_frame_equal(rows, others, atol=1e-4)


@pytest.mark.parametrize("options", [{}, {"area": EVERYWHERE}, {"quantity": "area", "below": 12}])
def test_blocks_do_not_matter(sea, options, monkeypatch):
    whole = make_outlook(sea, **options)
    monkeypatch.setattr(job.Job, "places_with", lambda self, members: 3)
    pd.testing.assert_frame_equal(make_outlook(sea, **options), whole, atol=1e-3, rtol=1e-4)


def test_brier_scores_agree_with_the_scores_package(sea):
    table = make_outlook(sea, train_until="2004", quantity="temperature", above=12)
    scores = pd.DataFrame(table.attrs["scores"]).set_index("probability")
    rows = table.dropna(subset="observed").to_xarray()
    for event, threshold in {"above_normal": None, "heatwave": None, "above": 12}.items():
        came = rows.observed > (threshold or rows[f"{event}_threshold"])
        brier = brier_score(rows[f"p_{event}"], came.astype(float)).item()
        assert scores.loc[f"p_{event}", "brier"] == pytest.approx(brier, 1e-5)

    came = (rows.observed > rows.above_normal_threshold).astype(float)
    thresholds = table.groupby(["lat", "lon", table["time"].dt.month.rename("month")])
    by_month = thresholds["above_normal_threshold"].first().to_xarray()
    past = sea.temperature.isel(depth=0).sel(lat=by_month.lat, lon=by_month.lon, method="nearest")
    warm = past > by_month.sel(month=past.time.dt.month).values.transpose(2, 0, 1)
    recent = (
        warm.rolling(time=120)
        .mean()
        .sel(time=rows.init, lat=rows.lat, lon=rows.lon, method="nearest")
    )
    own = scores.loc["p_above_normal"]
    for name, odds in {"fixed": 0 * came + 1 / 3, "recent": recent}.items():
        skill = 1 - own["brier"] / brier_score(odds, came).item()
        assert own[f"brier_skill_{name}"] == pytest.approx(skill, abs=1e-4)


def test_odds_of_pure_noise_have_no_skill():
    scores = make_outlook(white_noise(70), train_until="2000").attrs["scores"]
    assert all(abs(score["brier_skill_fixed"]) < 0.08 for score in scores)
    assert scores[0]["coverage"] == pytest.approx(0.8, abs=0.03)


def test_a_heatwave_under_way_is_told_and_likely_to_go_on():
    record = loggers(noise_degc=0.4)
    last_days = record.time[-12:].values
    for station, anomaly in enumerate([1.2, 0]):
        record.temperature[-12:, 0, station] = cycle_degc(last_days) + anomaly
    record.temperature[-16:-12, 0] = cycle_degc(record.time[-16:-12].values)[:, None]
    hot, usual = (
        row
        for _, row in make_outlook(record, step="week", quantity="temperature")
        .query("lead == 1")
        .iterrows()
    )
    assert (hot["heatwave_under_way"], hot["heatwave_days"]) == (True, 12)
    assert not usual["heatwave_under_way"]
    assert hot["p_heatwave"] > 0.9 > 0.1 > usual["p_heatwave"]
    assert make_outlook(record)["heatwave_days"][0] == 12


def test_odds_of_days_are_as_often_right_as_they_say():
    record = loggers(first="1985-01-01", stations=3)
    table = make_outlook(record, step="week", quantity="temperature", above=15, train_until="2001")
    for score in table.attrs["scores"]:
        assert score["brier_skill_fixed"] > 0
        assert table[score["probability"]].mean() == pytest.approx(score["frequency"], abs=0.05)
    assert (table["p_any_day_above"] >= table["p_above"]).all()


def test_two_years_of_a_logger_give_the_odds_of_a_limit_but_no_terciles(caplog):
    table = make_outlook(loggers(first="2007-10-15"), step="week", quantity="temperature", above=13)
    assert table[["p_above", "p_any_day_above"]].notna().all(axis=None)
    assert table[["p_above_normal", "p_heatwave", "heatwave_under_way"]].isna().all(axis=None)
    assert "need 3 years" in caplog.text


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"level": 500}, "levels are at 0"),
        ({"baseline": (1951, 1980)}, "1990 to 2011"),
        ({"season": "JJA", "horizon": 3}, "horizon=8"),
        ({"train_until": "2030"}, "ends"),
        ({"output": "odds.nc"}, r"\.csv or \.xlsx"),
    ],
)
def test_refusals_name_the_cause(sea, options, cause):
    with pytest.raises(InputError, match=cause):
        make_outlook(sea, **options)


def test_a_season_is_not_scored_until_all_of_it_was_observed(sea):
    rows = make_outlook(sea.sel(time=slice("2011-07")), season="JJA", train_until="2010-05")
    by_year = rows.groupby(rows["time"].dt.year)["observed"].count()
    assert by_year[2010] > 0 == by_year[2011]


def test_a_deep_top_level_is_not_called_the_surface(sea, tmp_path, caplog):
    deep, page = sea.isel(depth=slice(2, None)), tmp_path / "page.html"
    top_m = deep.depth[0].item()
    rows = make_outlook(deep, area=EVERYWHERE, horizon=1)
    assert (rows["level"][0], rows["depth"][0]) == ("top level", pytest.approx(top_m))
    rows = make_outlook(deep, area=EVERYWHERE, quantity="heat-content", horizon=1, report=page)
    assert rows["level"][0] == f"{top_m:g} m to bottom"
    assert "The water above it is left out" in caplog.text
    assert "surface" not in page.read_text().split("<script")[0].casefold()
    assert '"Surface"' not in page.read_text()


def test_blank_last_days_are_told(caplog):
    record = loggers()
    make_outlook(record.where(record.time < np.datetime64("2009-08-01")), step="week")
    assert "runs to 2009-10-20, but its values end on 2009-07-31" in caplog.text


def test_too_many_rows_are_refused(sea, monkeypatch):
    monkeypatch.setattr(outlook_plan, "MOST_ROWS", 100)
    with pytest.raises(InputError, match="at most 100 rows"):
        make_outlook(sea)


def test_the_command_prints_scores_and_keeps_names_as_text(cli, tmp_path):
    names = ["=1+1", "007"]
    loggers().assign_coords(station=names).to_netcdf(tmp_path / "loggers.nc")
    arguments = ["--level", 10, "--above", 12, "--train-until", "2007-06", "-o", "odds.xlsx"]
    done = cli("outlook", "loggers.nc", *arguments, cwd=tmp_path)
    assert "against the last ten years" in done.stdout, done.stderr
    sheets = pd.read_excel(tmp_path / "odds.xlsx", None, dtype={"place": str}, engine="calamine")
    assert list(sheets) == ["Outlook", "Scores", "About"]
    assert list(sheets["Outlook"]["place"].unique()) == names
