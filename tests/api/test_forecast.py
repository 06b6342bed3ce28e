import subprocess
import sys

import numpy as np
import pytest
import xarray as xr

from clinecast import InputError, make_forecast, open_record, run_hindcast, train_forecaster
from clinecast.nets.registry import FORECASTERS
from clinecast.simulate.sea import synthetic_sea

ENDS = ["temperature", "temperature_lower", "temperature_upper"]


@pytest.fixture(scope="module")
def sea():
    return synthetic_sea(years=9, shape=(2, 3), levels=4)


def quick(model, epochs=1):
    """Options that keep a model that trains to a moment."""
    return {"model": model} | ({"epochs": epochs} if FORECASTERS[model].takes_epochs else {})


def with_values(sea, change):
    return sea.assign(
        {
            name: change(sea[name]).transpose(*sea[name].dims).assign_attrs(sea[name].attrs)
            for name in ("temperature", "salinity")
        }
    )


@pytest.mark.parametrize("model", FORECASTERS)
@pytest.mark.parametrize(("origin", "added"), [("2006-06-15", 1.5), ("2006-11-15", np.nan)])
def test_the_future_does_not_leak(sea, model, origin, added):
    # Screening would drop much more than this, and so hide a leak.
    sea = open_record(sea)
    later = sea.time > np.datetime64(origin) + 10
    spoilt = with_values(sea, lambda field: field.where(~later, field + np.float32(added)))
    clean, changed = (
        run_hindcast(each, train_until="2006-06", **quick(model)).drop_dims("model")
        for each in (sea, spoilt)
    )
    names = [name for name in clean.data_vars if "init" in clean[name].dims]
    known = {"init": slice(origin)}
    xr.testing.assert_allclose(clean[names].sel(known), changed[names].sel(known), atol=1e-5)
    assert clean.temperature.sel(known).notnull().any()


@pytest.mark.parametrize("model", FORECASTERS)
def test_gaps_are_forecast_and_land_is_not(sea, model, tmp_path):
    holed = sea.copy(deep=True)
    holed.temperature[-1, :, 0, 0] = holed.salinity[-1, :, 0, 0] = np.nan
    holed.temperature[:3, 0, 1, 0] = np.nan
    # A network that starts from scratch has the seasons to learn first.
    options = quick(model, epochs=1 if FORECASTERS[model].portable else 10)
    trained = train_forecaster(holed, output=tmp_path / "model", **options)
    result = make_forecast(holed, model=trained)
    wet = sea.temperature.notnull().any("time")
    assert not wet.all()
    for name in ENDS:
        assert (result[name].notnull() == wet).all()
    assert not (result.temperature_lower > result.temperature_upper).any()
    assert abs(result.temperature_anomaly).max() < 8
    xr.testing.assert_equal(make_forecast(holed, model=tmp_path / "model"), result)


def test_a_forecast_is_the_first_forecast_of_the_hindcast(sea):
    hindcast = run_hindcast(sea, train_until="2006-06").isel(init=0)
    forecast = make_forecast(sea.sel(time=slice("2006-06")))
    np.testing.assert_array_equal(forecast.time, hindcast.valid_time)
    for name in ENDS:
        np.testing.assert_allclose(forecast[name], hindcast[name], atol=1e-4)


def test_a_pure_seasonal_cycle_goes_on_in_the_right_months(sea):
    cycle = with_values(sea, lambda field: 0 * field + 10 + field.time.dt.month)
    result = make_forecast(cycle.isel(time=slice(1, -3, 2)), model="climatology", horizon=4)
    assert result.time.dt.strftime("%Y-%m").values.tolist() == [
        "2008-10",
        "2008-12",
        "2009-02",
        "2009-04",
    ]
    np.testing.assert_allclose(result.temperature[:, 0, 0, 0], [20, 22, 12, 14])


@pytest.mark.parametrize(
    "cut",
    [
        {"lat": 0, "lon": 0},
        {"lat": [0], "lon": [0]},
        {"depth": [1]},
        {"lat": slice(None, None, -1)},
    ],
)
def test_results_keep_the_input_s_places_and_levels(sea, cut):
    whole = make_forecast(sea, model="damped-persistence")
    part = make_forecast(sea.isel(cut).drop_vars("salinity"), model="damped-persistence")
    xr.testing.assert_allclose(part.temperature, whole.temperature.isel(cut))


def test_members_are_whole_profiles_within_reach_of_the_interval(sea):
    result = make_forecast(sea, model="climatology", members=50)
    members = result.temperature_members
    assert members.dims == ("member", "time", "depth", "lat", "lon")
    inside = (members >= result.temperature_lower) & (members <= result.temperature_upper)
    assert inside.where(members.notnull()).mean() == pytest.approx(0.8, abs=0.06)


def test_a_saved_model_needs_nothing_else(sea, tmp_path, cli):
    sea.to_netcdf(tmp_path / "training.nc")
    expected = make_forecast(
        sea, model=train_forecaster(tmp_path / "training.nc", output=tmp_path / "model", epochs=1)
    )
    (tmp_path / "training.nc").unlink()
    sea.to_netcdf(tmp_path / "now.nc")
    done = cli("forecast", "now.nc", "-o", "out.nc", "--model", "model", cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    # The two processes may run different numbers of threads, which moves the last bit.
    found = xr.load_dataset(tmp_path / "out.nc")
    np.testing.assert_allclose(found.salinity, expected.salinity, rtol=5e-7)


def test_a_model_is_not_scored_on_what_it_has_seen(sea):
    trained = train_forecaster(sea, train_until="2007-03", model="climatology")
    with pytest.raises(InputError, match="after its last training date, 2007-03-15"):
        run_hindcast(sea, train_until="2007-02", model=trained)
    assert run_hindcast(sea, model=trained).init[0].dt.strftime("%Y-%m") == "2007-03"
    with pytest.raises(InputError, match="no later steps"):
        run_hindcast(sea, model=train_forecaster(sea, model="climatology"))


@pytest.mark.parametrize("model", FORECASTERS)
def test_a_model_on_another_record_is_right_or_refused(sea, model):
    trained = train_forecaster(sea, **quick(model))
    other = synthetic_sea(seed=1, years=12, shape=(2, 2), levels=3, first_year=2030)
    other = other.isel(time=slice(0, None, 3)).drop_vars("salinity")
    if not FORECASTERS[model].portable:
        with pytest.raises(InputError, match="Train a model on this record"):
            make_forecast(other, model=trained)
        return
    result = make_forecast(other.isel(time=slice(-4)), model=trained)
    error = result.temperature - other.temperature
    assert error.sizes["time"] == 4
    assert abs(error).mean() < other.temperature.std("time").mean() / 2


@pytest.mark.parametrize(
    ("steps", "options", "message"),
    [
        (20, {}, "at least 2 years"),
        (None, {"horizon": 25}, "horizon of 1 to 24"),
        (None, {"horizon": 0}, "horizon of 1 to 24"),
        (None, {"model": "oracle"}, "one of ocean-mixer"),
        (None, {"model": "climatology", "epochs": 3}, "a model that trains"),
        (None, {"members": -1}, "`members`"),
        (None, {"output": "out.png"}, "ends in .nc"),
        (None, {"seed": -1}, "`seed`"),
    ],
)
def test_refusals(sea, steps, options, message):
    with pytest.raises(InputError, match=message):
        make_forecast(sea.isel(time=slice(steps)), **options)


def test_short_records_get_what_they_support(sea, tmp_path):
    page = tmp_path / "page.html"
    result = make_forecast(sea.isel(time=slice(24)), model="persistence", report=page)
    assert "too short to test" in result.attrs["notes"]
    assert (result.temperature_upper > result.temperature_lower).any()
    assert page.exists()
    assert run_hindcast(sea.isel(time=slice(36)), model="persistence").sizes["lead"] == 11
    with pytest.raises(InputError, match="shorter `horizon`"):
        run_hindcast(sea.isel(time=slice(36)), model="persistence", horizon=12)


def test_baselines_on_a_small_file_import_neither_torch_nor_matplotlib(sea, tmp_path):
    sea.to_netcdf(tmp_path / "sea.nc")
    script = (
        "import sys, clinecast; clinecast.run_hindcast('sea.nc', model='persistence')"
        "; print({'torch', 'matplotlib'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path).strip() == b"set()"


def test_months_that_were_never_surveyed_are_not_invented(sea):
    result = make_forecast(sea.sel(time=sea.time.dt.month > 2), model="damped-persistence")
    blank = result.temperature.isnull().all(["depth", "lat", "lon"])
    assert result.time.dt.month[blank].values.tolist() == [1, 2]
    assert "January, February" in result.attrs["notes"]


@pytest.mark.parametrize("run", [make_forecast, run_hindcast])
def test_layers_are_a_step_that_can_be_left_out(sea, run, tmp_path):
    page = tmp_path / "page.html"
    plain, whole = run(sea, layers=False, report=page), run(sea)
    assert "thermocline_depth" in whole and "sound_speed" in whole
    assert not [name for name in plain if "cline" in name or "sound" in name]
    xr.testing.assert_equal(plain, whole[list(plain)])
    assert "thermocline" not in page.read_text().lower()


@pytest.mark.parametrize(
    ("run", "keyword"), [(make_forecast, "horizn"), (train_forecaster, "horizon")]
)
def test_a_keyword_that_a_function_lacks_is_named(sea, run, keyword):
    with pytest.raises(TypeError, match=keyword):
        run(sea, **{keyword: 3})


@pytest.mark.parametrize("device", ["gpu", "cuda:99"])
def test_a_device_that_is_not_there_is_refused(sea, device):
    with pytest.raises(InputError, match="`device`: expected"):
        make_forecast(sea, device=device)


@pytest.mark.parametrize(
    ("run", "options", "message"),
    [
        (make_forecast, {"layers": False, "isotherm": 18}, "`isotherm` defines a layer"),
        (run_hindcast, {"model": "ridge"}, "pip install"),
        (make_forecast, {"epochs": 1}, "pip install"),
        (train_forecaster, {}, "pip install"),
    ],
)
def test_options_are_refused_before_the_input_is_opened(run, options, message, monkeypatch):
    monkeypatch.setattr("clinecast.core.extras.find_spec", lambda _name: None)
    with pytest.raises(InputError, match=message):
        run("no such file.nc", **options)
