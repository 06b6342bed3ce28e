import gsw
import numpy as np
import pytest
import xarray as xr

from clinecast import InputError, compute_layers, make_forecast, run_hindcast
from clinecast.simulate.sea import synthetic_sea
from clinecast.water.stability import stabilise
from clinecast.water.surface_fits import sigma_fit, sound_speed_fit

ENDS = ("", "_lower", "_upper", "_members")


def icy(coldest_degc, salinity=None):
    """Synthetic: water that is often at its coldest, and lively otherwise."""
    sea = synthetic_sea(years=8, shape=(1, 2), levels=3, land_share=0)
    noise = np.random.default_rng(0).normal(size=(2, *sea.temperature.shape))
    sea.temperature[:] = coldest_degc + (2 * noise[0] - 1).clip(min=0)
    if salinity is None:
        return sea.drop_vars("salinity")
    sea.salinity[:] = (salinity + noise[1]).clip(min=0)
    return sea


def sigma(degc, salinity, depth_m=0):
    absolute = gsw.SR_from_SP(salinity)
    return gsw.sigma0(absolute, gsw.CT_from_t(absolute, degc, depth_m))


def share_unstable(degc, salinity):
    density = sigma(degc, salinity, degc.depth).transpose(..., "depth").values
    inverted = (np.fmax.accumulate(density, -1) - density > 0.05).any(-1)
    return inverted.sum() / np.isfinite(density).any(-1).sum()


@pytest.mark.parametrize("model", ["ocean-mixer", "persistence"])
@pytest.mark.parametrize(("coldest_degc", "salinity"), [(-1.7, 33), (0.01, 0.3)])
def test_nothing_is_frozen_or_fresher_than_fresh(model, coldest_degc, salinity):
    forecast = make_forecast(icy(coldest_degc, salinity), model=model, members=30)
    for end in ENDS:
        salt = forecast["salinity_members" if end == "_members" else "salinity"]
        above_freezing = forecast[f"temperature{end}"] - gsw.t_freezing(gsw.SR_from_SP(salt), 0, 0)
        assert above_freezing.min() >= 0
        assert forecast[f"salinity{end}"].min() >= 0
    assert above_freezing.min() < 0.01
    assert (forecast.temperature_lower <= forecast.temperature).all()


@pytest.mark.parametrize(("coldest_degc", "floor_degc"), [(-1.8, -1.8), (0.2, 0)])
def test_without_salinity_the_record_tells_a_sea_from_a_lake(coldest_degc, floor_degc):
    members = make_forecast(icy(coldest_degc), members=30).temperature_members
    assert members.min() == pytest.approx(floor_degc, abs=0.005)


def stabilised(degc, salinity, deviations):
    water = np.array([degc, salinity], "f4")[..., None, None]
    deviation = np.broadcast_to(np.array(deviations, "f4").reshape(2, -1, 1), water.shape[:3])
    stabilise(water, deviation, np.ones(water.shape[1:3], bool))
    return water[..., 0, 0]


def test_the_uncertain_level_and_variable_give_way():
    degc, salinity = stabilised([20, 10, 12, 5], [35] * 4, [[1, 1, 0.01, 1], [0] * 4])
    np.testing.assert_allclose(degc, [20, 12, 12, 5], atol=0.01)
    assert (salinity == 35).all()
    degc, salinity = stabilised([10, 12], [35, 35], [[0], [1]])
    assert degc.tolist() == [10, 12]
    assert np.ptp(sigma(degc, salinity)) < 0.005


def test_a_warm_layer_that_salt_holds_down_stays():
    assert stabilised([5, 9], [32, 34], [[1], [1]]).tolist() == [[5, 9], [32, 34]]


def test_the_fits_give_teos_10_s_differences():
    rng = np.random.default_rng(0)
    water = rng.uniform([2, 2], [30, 38], (1000, 2)).T
    nearby = water + rng.uniform(-1, 1, water.shape) * [[3], [1]]
    for fit, exact, error in (
        (sigma_fit(), gsw.rho_t_exact, 0.015),
        (sound_speed_fit(), gsw.sound_speed_t_exact, 0.1),
    ):
        one, other = (exact(gsw.SR_from_SP(salt), degc, 0) for degc, salt in (water, nearby))
        np.testing.assert_allclose(fit(*nearby) - fit(*water), other - one, atol=error)


def test_a_lake_keeps_its_winter_inversion_without_salinity():
    lake = icy(0)
    lake.temperature[:] = lake.temperature / 20 + xr.DataArray([0.5, 2, 3.8], dims="depth")
    members = make_forecast(lake, members=10).temperature_members
    assert members.diff("depth").min() > 1


@pytest.fixture(scope="module")
def strait(real_data):
    record = xr.load_dataset(real_data / "records/korea_strait.nc")
    return record, make_forecast(record, members=32)


def test_korean_members_are_no_more_often_unstable_than_the_casts(strait):
    record, forecast = strait
    assert share_unstable(record.temperature, record.salinity) > 0.05
    assert share_unstable(forecast.temperature_members, forecast.salinity_members) < 0.005
    assert share_unstable(forecast.temperature, forecast.salinity) == 0


def test_the_korea_strait_s_winter_mixed_layer_is_as_deep_as_usual(strait):
    record, forecast = strait
    usual, ours = (
        each.mixed_layer_depth.sel(time=each.time.dt.month == 2).median("time")
        for each in (compute_layers(record), forecast)
    )
    assert abs((ours / usual).median() - 1) < 0.1


def test_every_layer_is_the_median_of_the_saved_members():
    sea = synthetic_sea(years=14, shape=(1, 2), levels=12, land_share=0)
    forecast = make_forecast(sea, members=32)
    names = ("temperature", "salinity")
    members = [
        forecast[[*names, "sea_floor_depth"]].copy(
            data={name: drawn[f"{name}_members"] for name in names}
            | {"sea_floor_depth": forecast.sea_floor_depth}
        )
        for drawn in (forecast.isel(member=number) for number in range(32))
    ]
    found = xr.concat(map(compute_layers, members), "member", coords="minimal", compat="override")
    for name in ("mixed_layer_depth", "pycnocline_depth", "isotherm_depth", "sonic_layer_depth"):
        having = found[name].where(found[name].count("member") >= 16)
        median = having.fillna(np.inf).quantile(0.5, "member", method="lower")
        everywhere = found[name].notnull().all("member")
        assert everywhere.any()
        assert (abs(forecast[name] - median) < 0.5).where(everywhere).mean() > 0.95


def test_a_forecast_gives_both_steps_though_its_members_swap_them():
    sea = synthetic_sea(years=14, shape=(1, 1), levels=9, land_share=0).drop_vars("salinity")
    sea = sea.drop_vars("sea_floor_depth").assign_coords(depth=sea.depth.copy(data=range(0, 45, 5)))
    upper, lower = np.random.default_rng(0).normal(4, 0.3, (2, sea.sizes["time"], 1))
    depth_m = sea.depth.values
    sea.temperature[..., 0, 0] = 10 + upper * (depth_m < 12) + lower * (depth_m < 32)
    hindcast = run_hindcast(sea, horizon=2)
    steps_m = np.sort([hindcast.thermocline_depth, hindcast.second_thermocline_depth], axis=0)
    assert (steps_m[0] == 12.5).all() and (steps_m[1] == 32.5).all()


def test_layers_of_a_saved_forecast_are_its_members_own(tmp_path):
    sea = synthetic_sea(years=6, shape=(1, 2), levels=8)
    forecast = make_forecast(sea, output=tmp_path / "next.nc")
    found = compute_layers(tmp_path / "next.nc", output=tmp_path / "layers.nc")
    np.testing.assert_array_equal(found.mixed_layer_depth, forecast.mixed_layer_depth)
    assert not np.allclose(found.mixed_layer_depth, compute_layers(forecast).mixed_layer_depth)
    with pytest.raises(InputError, match="make the forecast again"):
        compute_layers(tmp_path / "next.nc", isotherm=12)
