import gsw
import numpy as np
import pandas as pd
import pelagic
import pytest
import xarray as xr

from clinecast import InputError, make_forecast, write_bellhop

LINK = {"frequency": 300, "source_depth": 10, "receiver_depth": 20}
UPPER_M = [0, 25, 50, 100, 150, 200]
FULL_M = [*UPPER_M, 300, 500, 750, 1000, 1500, 2000, 3000, 4000]
BOTH_WAYS = "`deep_water`.*`extend=True`"


def ocean_degc(depth_m):
    return 2 + 22 * np.exp(-np.asarray(depth_m) / 400)


def ocean_speed(depth_m):
    dbar = gsw.p_from_z(-np.asarray(depth_m, float), 20)
    return gsw.sound_speed_t_exact(gsw.SA_from_SP(35, dbar, -40, 20), ocean_degc(depth_m), dbar)


def sea(depth_m, warmer=0.0, ends_m=(np.inf,), times=("2020-08-15",), lon=-40.0):
    """Stations A, B, ... 0.1 degrees apart, each sampled down to one of `ends_m`."""
    depth_m, dims = np.array(depth_m, float), ("time", "depth", "station")
    degc = np.where(depth_m[:, None] <= ends_m, ocean_degc(depth_m)[:, None], np.nan)
    degc = np.broadcast_to(degc + warmer, (len(times), *degc.shape))
    return xr.Dataset(
        {"temperature": (dims, degc, {"units": "degC"}), "salinity": (dims, 35 + 0 * degc)},
        {
            "time": pd.to_datetime(list(times)),
            "depth": ("depth", depth_m, {"units": "m", "positive": "down"}),
            "station": list("ABC"[: len(ends_m)]),
            "lon": ("station", lon + 0.1 * np.arange(len(ends_m))),
            "lat": ("station", np.full(len(ends_m), 20.0)),
        },
    )


@pytest.fixture
def write(tmp_path):
    return lambda water, **more: write_bellhop(water, output=tmp_path / "a.env", **LINK, **more)


@pytest.mark.parametrize(
    ("depth_m", "floor_m", "missing"),
    [
        (UPPER_M, 3900, "none from 200 to 3900"),
        (UPPER_M, 301, "none from 200 to 301"),
        ([0], 40, "one level, at 0"),
        (FULL_M[3:], 3900, "none from 0 to 100"),
        ([*UPPER_M, 3800], 3900, "none from 200 to 3800"),
    ],
)
def test_water_far_from_any_sample_is_refused_supplied_or_asked_for(
    write, tmp_path, depth_m, floor_m, missing
):
    with pytest.raises(InputError, match=f"found {missing} m.*{BOTH_WAYS}"):
        write(sea(depth_m), sea_floor=floor_m)
    assert not list(tmp_path.iterdir())
    assert write(sea(depth_m), sea_floor=floor_m, extend=True).depth[-1] == floor_m
    speed = write(sea(depth_m), sea_floor=floor_m, deep_water=sea(FULL_M)).sound_speed[:, 0]
    levels_m = [level for level in FULL_M if level <= floor_m]
    np.testing.assert_allclose(speed.sel(depth=levels_m), ocean_speed(levels_m), atol=0.05)


def test_half_its_own_depth_is_allowed_and_gaps_under_the_floor_do_not_count(write):
    assert write(sea(UPPER_M), sea_floor=300).extended[-1]
    assert not write(sea([*UPPER_M, 3800]), sea_floor=250).extended.any()


def test_a_deep_cast_joins_without_a_jump_and_gives_the_sound_channel(cli, tmp_path):
    depth_m, path = np.arange(0, 4001, 10), tmp_path / "deep.env"
    cast = pd.DataFrame({"depth": depth_m, "temperature": ocean_degc(depth_m), "salinity": 35})
    cast.to_csv(tmp_path / "cast.csv", index=False)
    sea(UPPER_M, warmer=2).to_netcdf(tmp_path / "upper.nc")
    link = "--frequency 300 --source-depth 100 --receiver-depth 1000 --sea-floor 3900"
    done = cli(
        "bellhop",
        tmp_path / "upper.nc",
        "-o",
        path,
        *link.split(),
        "--deep-water",
        tmp_path / "cast.csv",
    )
    assert done.returncode == 0 and "Deep water: " in done.stderr
    lines = path.read_text().splitlines()
    z, speed = np.array([line.split()[:2] for line in lines[6:382]], float).T
    excess = speed - ocean_speed(z)
    assert z[-1] == 3900 and excess[z == 200] > 5 and abs(np.diff(excess[z >= 200])).max() < 0.4
    assert abs(excess[z >= 400]).max() < 0.2
    assert z[speed.argmin()] == pytest.approx(z[ocean_speed(z).argmin()], abs=20)
    # Absorption is that of the whole column: 2 + 22 x 400 / 3900, and 0.15 for the warm top.
    assert float(lines[4].split()[0]) == pytest.approx(4.4, abs=0.1)
    assert np.isfinite(pelagic.bellhop.load(path).run().field.transmission_loss()[..., -1]).all()


def test_a_climatology_gives_its_month_at_the_nearest_place_that_is_deep_enough(write):
    times = pd.date_range("2000-01", periods=12, freq="MS")
    warmer = np.where(times.month == 8, 0, 1)[:, None, None] + np.array([3, 0, 3])
    climatology = sea(FULL_M, warmer, (500, 4000, 4000), times)
    speed = write(sea(UPPER_M), sea_floor=3900, deep_water=climatology).sound_speed
    assert speed.sel(depth=1000).item() == pytest.approx(ocean_speed(1000), abs=0.01)


@pytest.mark.parametrize(
    ("deep", "message"),
    [
        (sea(FULL_M, ends_m=(1000,)), f"1000 to 3900 m.*{BOTH_WAYS}"),
        (sea(FULL_M[-3:]), "200 to 2000 m"),
        (sea(FULL_M, ends_m=(4000, 4000), lon=150), "within 500 km"),
        (sea(FULL_M).drop_vars("salinity"), "`salinity`"),
    ],
)
def test_deep_water_that_does_not_serve_is_refused(write, deep, message):
    with pytest.raises(InputError, match=message):
        write(sea(UPPER_M), sea_floor=3900, deep_water=deep)


@pytest.mark.parametrize(
    ("ends_m", "floor_m"),
    [((4000, 200, 4000), [3900]), ((200, 200), [200, 3900]), ((200, 200), [200, 3900, 200])],
)
def test_every_profile_and_hollow_of_a_path_counts(write, ends_m, floor_m):
    water = sea(FULL_M, ends_m=ends_m)
    path = {"at": "A", "to": water.station.values[-1], "sea_floor": floor_m}
    with pytest.raises(InputError, match=BOTH_WAYS):
        write(water, **path)
    speed = write(water, **path, deep_water=sea(FULL_M)).sound_speed
    np.testing.assert_allclose(speed.sel(depth=1000), ocean_speed(1000), atol=0.01)


def test_shelf_water_does_not_leak_down_the_slope(write):
    water = sea(FULL_M, np.array([1, 0]), (100, 4000))
    speed = write(water, at="A", to="B", sea_floor=[100, 3900]).sound_speed
    np.testing.assert_allclose(speed.sel(depth=1000), ocean_speed(1000), atol=0.01)
    assert speed.sel(depth=100)[0] > ocean_speed(100) + 2


def test_members_are_refused_and_deepened_too(write):
    times = pd.date_range("2000-01", periods=72, freq="MS")
    past = sea(UPPER_M, np.random.default_rng(0).normal(0, 0.5, (72, 1, 1)), times=times)
    forecast = make_forecast(past, model="climatology", members=2)
    request = {"time": "2006-08", "sea_floor": 3900, "member": 2}
    with pytest.raises(InputError, match=BOTH_WAYS):
        write(forecast, **request)
    deepened = write(forecast, **request, deep_water=sea(FULL_M)).sound_speed
    extended = write(forecast, **request, extend=True).sound_speed
    xr.testing.assert_equal(deepened.sel(depth=UPPER_M), extended.sel(depth=UPPER_M))
    assert deepened.sel(depth=1000).item() == pytest.approx(ocean_speed(1000), abs=0.01)
