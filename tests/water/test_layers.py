from itertools import groupby

import gsw
import numpy as np
import pytest
import xarray as xr
from hypothesis import given
from hypothesis import strategies as st

from clinecast.core.errors import InputError
from clinecast.simulate.sea import synthetic_sea
from clinecast.water.criteria import Criteria
from clinecast.water.layers import layers

NAN = np.nan
PARTS = [f"thermocline_{part}" for part in ("top", "bottom", "span", "strength", "depth")]


def cast(depth, degc, salinity=None, kind="sea_water_temperature", **others):
    variables = {"temperature": ("depth", np.asarray(degc, float), {"standard_name": kind})}
    if salinity is not None:
        variables["salinity"] = ("depth", np.broadcast_to(salinity, len(depth)).astype(float))
    return xr.Dataset(variables | others, {"depth": np.asarray(depth, float)})


def thermocline(*arguments, criteria=None, **options):
    found = layers(cast(*arguments, **options), criteria)
    return [float(found[name]) for name in PARTS]


def test_uneven_levels():
    found = thermocline([0, 10, 20, 30, 50, 75], [25, 24.9, 20, 12, 10, 9.9])
    assert found == pytest.approx([10, 50, 40, 14.9 / 40, 25])


@pytest.mark.parametrize("spacing_m", [0.05, 0.25, 1, 10])
def test_noisy_mixed_water_has_no_layers(spacing_m):
    depth = np.arange(0, 50.01, spacing_m)
    degc = 12 + 0.01 * np.random.default_rng(0).standard_normal((200, depth.size))
    found = layers(xr.Dataset({"temperature": (("time", "depth"), degc)}, {"depth": depth}))
    assert found.thermocline_depth.isnull().all() and found.inversion_top.isnull().all()
    assert (found.thermocline_present == 0).all() and (found.mixed_to_deepest_level == 1).all()


@pytest.mark.parametrize("spacing_m", [0.25, 1, 5])
@pytest.mark.parametrize("bounds", ["gradient", "curvature"])
@pytest.mark.parametrize(("upper", "lower", "top"), [(3.0, 2.9, 10), (2.9, 3.0, 60)])
def test_of_two_steps_the_larger_counts(spacing_m, bounds, upper, lower, top):
    depth = np.arange(0, 100, spacing_m)
    degc = np.interp(depth, [10, 15, 60, 65], [20, 20 - upper, 20 - upper, 20 - upper - lower])
    degc += 0.003 * np.random.default_rng(1).standard_normal(depth.size)
    found = thermocline(depth, degc, criteria=Criteria(bounds=bounds))
    assert found[:2] == pytest.approx([top, top + 5], abs=0.3)


def test_a_staircase_is_one_thermocline():
    depth = np.arange(0, 60, 0.5)
    degc = 20 - np.floor((depth.clip(18, 39) - 18) / 2)
    assert thermocline(depth, degc)[:2] == [19.5, 38]


def test_an_inversion_is_reported_apart():
    found = layers(cast([0, 10, 20, 30], [5, 5, 8, 8]))
    assert np.isnan(found.thermocline_depth)
    assert [found.inversion_top, found.inversion_bottom] == [10, 20]
    assert found.inversion_strength == pytest.approx(0.3)


def test_gaps_are_bridged_and_the_floor_cuts_the_layer():
    column = cast([0, 10, 20, 30, 50], [NAN, 20, NAN, 10, NAN])
    found = layers(column)
    assert [float(found[name]) for name in PARTS] == [10, 30, 20, 0.5, 20]
    np.testing.assert_array_equal(found.temperature_gradient, [NAN, -0.5, NAN, NAN, NAN])


@pytest.mark.parametrize(("floor_m", "critical"), [(80, 0.2), (200, 0.2), (201, 0.05), (NAN, 0.05)])
def test_the_critical_gradient_follows_the_sea_floor(floor_m, critical):
    column = cast([0, 10, 20], [15, 15, 14], sea_floor_depth=floor_m)
    found = layers(column)
    assert found.thermocline_critical_gradient == pytest.approx(critical)
    assert found.thermocline_present == (critical < 0.1)
    assert layers(column, Criteria(critical_gradient=0.1)).thermocline_present == 1


def test_curvature_points_of_a_tanh_step():
    depth = np.arange(0, 100, 0.5)
    found = thermocline(
        depth, 15 - 6 * np.tanh((depth - 40) / 10), criteria=Criteria(None, "curvature")
    )
    bend_m = 10 * np.arctanh(3**-0.5)
    assert found[:2] == pytest.approx([40 - bend_m, 40 + bend_m], abs=0.5)
    assert found[4] == pytest.approx(40, abs=0.25)


@given(st.lists(st.tuples(st.integers(5, 30), st.none() | st.integers(0, 40)), min_size=2))
def test_matches_a_plain_loop(levels):
    depth = np.cumsum([step for step, _ in levels])
    degc = np.array([NAN if value is None else value / 2 for _, value in levels])
    z, t = depth[~np.isnan(degc)], degc[~np.isnan(degc)]
    steep = groupby(range(len(z) - 1), lambda k: (t[k] - t[k + 1]) / (z[k + 1] - z[k]) >= 0.05)
    runs = [list(run) for is_steep, run in steep if is_steep]
    expected = [NAN, NAN]
    if runs:
        run = max(runs, key=lambda run: t[run[0]] - t[run[-1] + 1])
        expected = [z[run[0]], z[run[-1] + 1]]
    np.testing.assert_array_equal(thermocline(depth, degc)[:2], expected)


def test_mixed_layer_and_isotherm_are_interpolated():
    found = layers(
        cast([0, 20, 30, 40], [21, 21, 20, 18], [34, 34, 34, 34]), Criteria(isotherm_degc=19)
    )
    assert found.mixed_layer_depth_by_temperature == pytest.approx(22)
    assert found.isotherm_depth == pytest.approx(35)
    # Seawater at 20.5 degC gains about 0.266 kg/m3 for each degree of cooling.
    assert found.mixed_layer_depth == pytest.approx(20 + 10 * 0.03 / 0.266, abs=0.05)


def test_a_barrier_layer_parts_the_two_mixed_layers():
    found = layers(cast([0, 10, 20, 30, 40, 50], [28] * 5 + [24], [33, 33, 33, 35, 35, 35]))
    assert 20 < found.mixed_layer_depth < 21 < 40 < found.mixed_layer_depth_by_temperature
    assert (found.halocline_depth, found.pycnocline_depth, found.thermocline_depth) == (25, 25, 45)


def test_a_cast_that_starts_deep_has_no_surface_layers():
    found = layers(cast([100, 120, 140], [10, 10, 5], 35))
    assert np.isnan(found.mixed_layer_depth) and np.isnan(found.sonic_layer_depth)


def test_duct_of_isothermal_water():
    depth = np.arange(0, 300, 10)
    found = layers(cast(depth, np.interp(depth, [50, 150], [14, 6]), 35))
    assert (found.sonic_layer_depth, found.sound_speed_minimum_depth) == (50, 150)
    # The textbook rule for an isothermal duct of depth D: 1500 / (0.008 D^1.5).
    assert found.duct_cutoff_frequency == pytest.approx(1500 / (0.008 * 50**1.5), rel=0.05)


def test_no_cut_off_without_a_resolved_duct():
    coarse, none = (layers(cast([0, 50, 100], degc, 35)) for degc in ([14, 14, 6], [14, 10, 6]))
    assert (coarse.sonic_layer_depth, none.sonic_layer_depth) == (50, 0)
    assert np.isnan(coarse.duct_cutoff_frequency) and np.isnan(none.duct_cutoff_frequency)


def test_kinds_of_temperature_give_the_same_sound_speed():
    depth, absolute = [-gsw.z_from_p(1000, 45)], gsw.SR_from_SP(35)
    kinds = {
        "sea_water_temperature": 10,
        "sea_water_potential_temperature": 9.88,
        "sea_water_conservative_temperature": gsw.CT_from_t(absolute, 10, 1000),
    }
    speeds = [
        layers(cast(depth, [degc], 35, kind)).sound_speed.item() for kind, degc in kinds.items()
    ]
    assert speeds == pytest.approx([gsw.sound_speed_t_exact(absolute, 10, 1000)] * 3, abs=0.01)


@pytest.mark.parametrize(("lon", "lat", "salinity"), [(188, 4, 34.7), (20, 58, 7)])
def test_absolute_salinity_is_that_of_the_place(lon, lat, salinity):
    found = layers(cast([50, 2000], [4, 3], salinity, lon=lon, lat=lat))
    pressure = gsw.p_from_z([-50, -2000], lat)
    expected = gsw.rho_t_exact(gsw.SA_from_SP(salinity, pressure, lon, lat), [4, 3], pressure)
    np.testing.assert_allclose(found.density, expected, atol=2e-4, rtol=0)


def test_a_track_gives_metres():
    degc = (("profile", "pressure"), [[10, 10, 0.0]] * 2)
    coords = {"pressure": [0, 1000, 1100], "lat": ("profile", [0, 80]), "lon": ("profile", [0, 0])}
    found = layers(xr.Dataset({"temperature": degc}, coords))
    np.testing.assert_allclose(found.thermocline_top, -gsw.z_from_p(1000, [0, 80]), rtol=1e-6)


def test_chunks_and_order_change_nothing_and_land_stays_empty():
    sea = synthetic_sea(years=1, shape=(5, 6), levels=25)
    whole = layers(sea)
    turned = sea.transpose("lon", "depth", "time", "lat").chunk(time=5, depth=4, lon=2)
    assert layers(turned).sound_speed.dims == turned.temperature.dims
    xr.testing.assert_equal(layers(turned).compute().transpose(*sea.temperature.dims), whole)
    on_land = whole.where(sea.sea_floor_depth.isnull())
    assert sea.sea_floor_depth.isnull().any() and not any(on_land.count().values())
    assert not any(layers(sea * NAN).count().values())


@pytest.mark.parametrize(
    "choice", [{"critical_gradient": -0.2}, {"bounds": "x"}, {"isotherm_degc": 293}]
)
def test_impossible_criteria_are_refused(choice):
    with pytest.raises(InputError):
        Criteria(**choice)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("kind", ["", "potential_", "conservative_"])
def test_impossible_water_is_a_gap_in_sound_speed(kind):
    degc, salinity = [15, 8000, 15, 15, -8, 10], [35, 35, 35, 5000, 35, 35]
    found = layers(cast(range(0, 60, 10), degc, salinity, f"sea_water_{kind}temperature"))
    assert found.sound_speed.notnull().values.tolist() == [True, False, True, False, False, True]
    assert found.sonic_layer_depth == 20
