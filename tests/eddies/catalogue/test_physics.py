"""The fitted vortex, against closed forms and lenses whose swirl is prescribed."""

import gsw
import numpy as np
import pandas as pd
import pytest

import clinecast
from clinecast.core.track import distance_km, make_track, time_from_days
from clinecast.eddies.catalogue.physics import PHYSICS_COLUMNS, with_physics
from clinecast.eddies.catalogue.vortex import VortexShapes
from clinecast.simulate.balanced_lenses import BalancedLens, lay_balanced_lenses

F = 1.4e-4
KM_PER_DEGREE = 111.195
DAY = 18_000
VORTEX = ["radius", "swirl_speed", "rossby_number", "heat_anomaly", "centre_latitude"]


def calm_track(hours=3, km_per_day=8.0, latitude=75.0, bend=0.0):
    """Northwards through even stratification. From day 10 on, `bend` adds an eastward drift."""
    days, dbar = np.arange(0, 20, hours / 24), np.arange(8.0, 400, 2)
    rng = np.random.default_rng(0)
    level = dbar + rng.normal(0, 0.5, (len(days), 1))
    east_km = bend * km_per_day * np.maximum(days - 10, 0)
    return make_track(
        time=time_from_days(DAY + days),
        lon_deg=east_km / KM_PER_DEGREE / np.cos(np.radians(latitude)),
        lat_deg=latitude + km_per_day * (days - 10) / KM_PER_DEGREE,
        pressure_dbar=dbar,
        values={
            "temperature": rng.normal(0, 0.002, level.shape),
            "salinity": 29 + 0.02 * level + rng.normal(0, 0.001, level.shape),
        },
    )


def crossing(half_days=0.8, polarity="anticyclone", **changes):
    start, centre, end = time_from_days(DAY + 10 + np.array([-half_days, 0, half_days]))
    row = {"start": start, "centre": centre, "end": end, "core_depth": 120.0, "thickness": 70.0}
    return pd.DataFrame([row | {"polarity": polarity} | changes])


def fit(track=None, listed=None, **lens):
    laid, truth = lay_balanced_lenses(track or calm_track(), [BalancedLens(day=10, **lens)])
    return with_physics(laid, crossing() if listed is None else listed).iloc[0], truth.iloc[0]


def holds(row, truth, name):
    return row[f"{name}_lower"] <= truth[name] <= row[f"{name}_upper"]


GAUSSIAN, RANKINE = np.array([0]), np.array([1])
SHAPES = VortexShapes(peak=np.array([2.0, 300]), decay=np.array([2000.0, 3]))


@pytest.mark.parametrize("rossby", [0.01, 0.25, -0.6])
def test_a_gaussian_eddy_balances_its_closed_form_pressure(rossby):
    radii = np.array([0, 0.5, 1, 2])
    pressure = rossby * np.exp((1 - radii**2) / 2) - rossby**2 / 2 * np.exp(1 - radii**2)
    found, _ = SHAPES.rossby(GAUSSIAN, pressure[:1])
    assert found == pytest.approx(rossby, rel=2e-3)
    assert SHAPES.strength(GAUSSIAN, found, radii)[0] == pytest.approx(pressure / pressure[0], 0.01)


def test_a_solid_core_turning_at_half_of_f_is_just_stable():
    """With a skirt of r^-3, the axis holds (1/2 + 1/2) f V R - (1/2 + 1/6) V^2."""
    rossby, _ = SHAPES.rossby(RANKINE, np.array([0.5 - 0.25 * 2 / 3]))
    assert rossby == pytest.approx(0.5, rel=0.03)
    assert SHAPES.stability(RANKINE, rossby) == pytest.approx(0, abs=0.03)


def test_the_mean_of_a_gaussian_within_its_radius():
    mean = SHAPES.mean_strength(GAUSSIAN, np.zeros(1))
    assert mean == pytest.approx(2 * (1 - np.exp(-0.5)), rel=3e-3)


def test_a_simulated_lens_has_the_closed_form_pressure():
    """For v = V r/R exp((1 - r^2/R^2) / 2), the axis holds f V R sqrt(e) - V^2 e / 2."""
    depth_m = np.arange(120.0, 400, 0.5)
    mass = np.trapezoid(BalancedLens(day=0).density_anomaly(depth_m, F)[0], depth_m)
    expected = F * 0.15 * 6000 * np.e**0.5 - 0.15**2 * np.e / 2
    assert -9.82 / 1027 * mass == pytest.approx(expected, rel=2e-3)


@pytest.mark.parametrize(
    ("latitude", "polarity"), [(75, "anticyclone"), (-65, "anticyclone"), (75, "cyclone")]
)
def test_a_pass_through_the_middle_gives_the_lens_back(latitude, polarity):
    row, truth = fit(
        calm_track(latitude=latitude), crossing(polarity=polarity), cyclone=polarity == "cyclone"
    )
    assert row.vortex_fit == "fitted"
    assert row.radius == pytest.approx(6, rel=0.25)
    assert row.swirl_speed == pytest.approx(0.15, rel=0.25)
    assert row.rossby_number == pytest.approx(0.15 / abs(gsw.f(latitude)) / 6000, rel=0.3)
    assert row.swirl_depth == pytest.approx(120, abs=4)
    for name in ("radius", "swirl_speed", "core_salinity", "core_density"):
        assert holds(row, truth, name), name
    for name in ("heat_anomaly", "freshwater_anomaly"):
        assert row[name] == pytest.approx(truth[name], rel=0.45), name
    assert row.heat_anomaly < 0 < row.freshwater_anomaly


def test_a_straight_track_does_not_guess_the_side():
    (left, truth), (right, _) = fit(offset_km=4), fit(offset_km=-4)
    assert left.centre_side == right.centre_side == "unknown"
    assert distance_km(left.centre_longitude, left.centre_latitude, 0, 75) < 0.5
    assert left.centre_error > 4
    assert left.swirl_speed == pytest.approx(right.swirl_speed, rel=0.02)
    assert holds(left, truth, "swirl_speed")


@pytest.mark.parametrize(("offset_km", "side"), [(4, "left"), (-4, "right")])
def test_a_bent_track_tells_the_side(offset_km, side):
    row, truth = fit(calm_track(km_per_day=12, bend=2), crossing(0.5), offset_km=offset_km)
    x, y, z = truth.axis_km
    true_place = np.degrees([np.arctan2(y, x), np.arctan2(z, np.hypot(x, y))])
    assert row.centre_side == side
    assert distance_km(row.centre_longitude, row.centre_latitude, *true_place) < 2.5


def test_a_rough_listed_core_is_put_right():
    row, truth = fit(listed=crossing(core_depth=135.0, thickness=50.0))
    assert row.swirl_depth == pytest.approx(120, abs=4)
    assert holds(row, truth, "swirl_speed")


def test_a_slow_buoy_is_less_sure_of_the_radius():
    """The eddy's own drift is then a larger part of the passage."""
    fast, _ = fit(calm_track(hours=1.5, km_per_day=16), crossing(0.4), swirl_m_s=0.06)
    slow, _ = fit(calm_track(hours=6, km_per_day=2.5), crossing(2.5), swirl_m_s=0.06)
    assert slow.radius_upper / slow.radius_lower > 1.2 * fast.radius_upper / fast.radius_lower


def _laid(track=None, **lens):
    return lay_balanced_lenses(track or calm_track(), [BalancedLens(day=10, **lens)])[0]


def _without(track, unsampled):
    return track.assign(salinity=track.salinity.where(~unsampled(track)))


def _moored():
    track = _laid()
    return track.assign_coords(lat=track.lat * 0 + 75)


def _unplaced():
    track = _laid()
    return track.assign_coords(lat=track.lat * np.nan)


@pytest.mark.parametrize(
    ("reason", "make"),
    [
        ("few casts", lambda: _laid(calm_track(hours=24))),
        ("platform at rest", _moored),
        ("no positions", _unplaced),
        ("top unsampled", lambda: _without(_laid(), lambda track: track.pressure < 100)),
        ("bottom unsampled", lambda: _without(_laid(), lambda track: track.pressure > 145)),
        ("one side unseen", lambda: _laid().isel(profile=slice(0, 84))),
        ("weak signal", calm_track),
        ("near the equator", lambda: _laid().assign_coords(lat=calm_track(latitude=1).lat)),
    ],
)
def test_what_the_track_cannot_fix_is_empty_and_the_core_is_still_read(reason, make):
    row = with_physics(make(), crossing()).iloc[0]
    assert row.vortex_fit == reason
    assert row[VORTEX].isna().all()
    assert row.core_salinity_lower < 29 + 0.02 * 121.3 < row.core_salinity_upper


def test_no_crossings_give_the_columns_and_no_rows():
    table = with_physics(calm_track(), crossing().iloc[:0])
    assert table.empty
    assert set(PHYSICS_COLUMNS) <= set(table)


def test_any_listed_crossing_gives_ordered_intervals_or_a_reason():
    rng, track = np.random.default_rng(1), _laid()
    track = track.assign(salinity=track.salinity.where(rng.random(track.salinity.shape) > 0.1))
    for _ in range(25):
        listed = crossing(
            rng.choice([0, 0.2, 1, 4, 15]),
            rng.choice(["anticyclone", "cyclone"]),
            core_depth=rng.choice([10, 100, 130, 390, 900]),
            thickness=rng.choice([np.nan, 0, 1, 12, 70, 500]),
        )
        row = with_physics(track, listed).iloc[0]
        assert (row.vortex_fit == "fitted") == row[VORTEX].notna().all()
        for name in ("radius", "swirl_speed", "heat_anomaly", "core_density"):
            assert np.isnan(row[name]) or holds(row, row, name)


def test_find_eddies_gives_the_same_physics_each_time():
    track = _laid(swirl_m_s=0.2, radius_km=8)
    found = clinecast.find_eddies(track)
    assert found.radius.item() == pytest.approx(8, rel=0.2)
    pd.testing.assert_frame_equal(found, clinecast.find_eddies(track))
