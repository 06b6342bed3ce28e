import numpy as np
import pandas as pd
import pytest

import clinecast
from clinecast.eddies.catalogue.background import group_medians
from clinecast.eddies.catalogue.crossings import overlaps
from clinecast.eddies.catalogue.detection import find_crossings, sight_eddies
from clinecast.eddies.catalogue.isopycnals import LEVEL_M, displacement, median
from clinecast.simulate.drift import synthetic_drift
from clinecast.simulate.drift_clutter import cluttered_drift
from clinecast.simulate.drift_lenses import Lens, lay_lenses
from clinecast.simulate.track_edits import displaced, with_water


@pytest.fixture
def calm():
    """Sixty days with no eddy, due north at 8 km a day and over the pole."""
    track, _ = synthetic_drift(seed=3, days=60, hours_apart=6, lenses=[])
    track["temperature"] = track.temperature.copy(data=track.salinity.values / 4 - 8)
    north = 90 + (np.arange(track.sizes["profile"]) - 120) * 2 / 111.195
    return track.assign_coords(
        lat=("profile", 90 - abs(90 - north)), lon=("profile", np.where(north > 90, -10.0, 170))
    )


def moved(track, shift_m):
    return with_water(track, *displaced(track, shift_m))


def test_displacement_of_a_known_heave():
    def water(depth_m):
        return np.tanh(depth_m / 150) * 6, depth_m / 100

    density, temperature = water(LEVEL_M - 12)
    shift_m, warmth = displacement(
        density[None, None], temperature[None, None] + 0.3, *(v[None] for v in water(LEVEL_M))
    )
    np.testing.assert_allclose(shift_m[0, 0, 6:40], 12, atol=0.3)
    np.testing.assert_allclose(warmth[0, 0, 6:40], 0.3, atol=0.01)


def test_the_median_passes_over_gaps():
    values = np.array([[3, np.nan, 1, 2], [np.nan] * 4])
    np.testing.assert_array_equal(median(values), [2, np.nan])


def test_the_catalogue_takes_the_same_median_as_the_warning():
    rng = np.random.default_rng(0)
    values = rng.normal(size=(50, 600)).astype("f4")
    values[rng.random(values.shape) < np.linspace(0, 1, 600)] = np.nan
    groups = rng.integers(50, size=(30, 24))
    expected = median(values[groups].swapaxes(1, 2))
    np.testing.assert_array_equal(group_medians(values, groups), expected)


def test_a_sighting_keeps_only_its_own_casts_in_memory():
    _, sightings = sight_eddies(synthetic_drift(days=60, lenses=[Lens(day=30)])[0])
    runs = [sighting.run for sighting in sightings]
    arrays = [array for run in runs for array in (run.casts, run.signal_m, *run.flanks)]
    assert arrays
    assert all(array.flags.owndata for array in arrays)


@pytest.mark.parametrize(
    ("core_m", "thickness_m", "thickening_m"),
    [(60, 50, 30), (130, 90, 40), (130, 70, -40), (245, 80, 45)],
)
def test_a_lens_on_the_pole_is_measured(calm, core_m, thickness_m, thickening_m):
    lens = Lens(30, core_m, thickness_m, thickening_m, temperature_anomaly_degc=0.4)
    track, truth = lay_lenses(calm, [lens])
    (found,), (true,) = (t.itertuples() for t in (find_crossings(track).crossings, truth))
    assert found.polarity == true.polarity
    assert abs(found.centre - true.centre) < pd.Timedelta(hours=5)
    assert found.core_depth == pytest.approx(core_m, abs=10)
    assert found.thickness == pytest.approx(thickness_m, rel=0.35)
    assert found.thickening == pytest.approx(abs(thickening_m), rel=0.25)
    assert found.chord_length == pytest.approx(12, abs=2.5)
    assert found.core_temperature_anomaly == pytest.approx(0.4, abs=0.15)
    assert found.latitude > 89.98


@pytest.mark.parametrize("kind", ["front", "heave", "wave", "mixing", "drift", "fouling", "patch"])
def test_what_is_not_an_eddy(calm, kind):
    day = np.arange(calm.sizes["profile"])[:, None] / 4 - 30
    dbar, bump = calm.pressure.values, np.exp(-(day**2))
    lobes = Lens(0, thickening_m=35).down(dbar)[0]
    track = moved(calm, 0 * day * dbar)
    if kind == "front":
        track = moved(calm, (day > 0) * lobes)
    elif kind == "heave":
        track = moved(calm, bump * 25 * np.tanh(dbar / 60))
    elif kind == "wave":
        track = moved(calm, np.cos(4 * np.pi * day) * bump * lobes * 0.6)
    elif kind == "mixing":
        track.salinity[116:126, :22] = track.salinity[116:126, :22].mean("pressure")
    elif kind == "drift":
        track["salinity"] += day * 0.01
    elif kind == "fouling":
        track["salinity"] -= bump * 0.4
    else:
        warmth = 0.8 * bump * np.exp(-(((dbar - 80) / 15) ** 2))
        track["temperature"] += warmth
        track["salinity"] += 0.05 * warmth
    # A cast of a lens-shaped wave is a lens seen once, and a front is one that was half seen.
    allowed = {"candidate"} if kind in ("front", "wave") else set()
    assert set(find_crossings(track).crossings.grade) <= allowed


@pytest.mark.parametrize("thickening_m", [-45, 50, 65])
def test_no_front_is_so_strong_as_to_be_clear(calm, thickening_m):
    past = np.arange(calm.sizes["profile"])[:, None] > 120
    lobes = Lens(0, thickening_m=thickening_m).down(calm.pressure.values)[0]
    assert find_crossings(moved(calm, past * lobes)).clear.empty


def best(track):
    return next(find_crossings(track).crossings.nlargest(1, "confidence").itertuples())


@pytest.fixture
def arctic(calm):
    """The same straight drift, with the Arctic's own temperatures."""
    track, _ = synthetic_drift(seed=3, days=60, hours_apart=6, lenses=[], bottom_dbar=760)
    return track.assign_coords(lat=calm.lat, lon=calm.lon)


@pytest.mark.parametrize(
    "lens",
    [
        Lens(30, 62, 16, 10, radius_km=4, temperature_anomaly_degc=-0.5),
        Lens(30, 70, 40, 20, temperature_anomaly_degc=1.5),
        Lens(30, 70, 50, 25, radius_km=9, temperature_anomaly_degc=4),
        Lens(30, 340, 240, 110, temperature_anomaly_degc=-0.3),
    ],
    ids=["thin", "warm", "very warm", "deep"],
)
def test_each_kind_of_lens_is_clear(arctic, lens):
    track, truth = lay_lenses(arctic, [lens])
    (found,) = find_crossings(track).clear.itertuples()
    assert abs(found.centre - truth.centre[0]) < pd.Timedelta(hours=6)
    assert found.core_depth == pytest.approx(lens.core_depth_m, rel=0.15)
    assert found.core_temperature_anomaly * lens.temperature_anomaly_degc > 0


def test_a_lens_that_stalls_the_profiler_is_a_candidate(arctic):
    track, truth = lay_lenses(arctic, [Lens(30, 150, 130, 75, stalls_at_m=160)])
    found = best(track)
    assert found.start < truth.centre[0] < found.end
    assert found.grade == "candidate"
    assert found.core_depth == pytest.approx(150, abs=35)
    assert np.isnan(found.thickness)


def test_a_lens_whose_rim_alone_was_seen_from_above_has_no_thickness(arctic):
    track, _ = lay_lenses(arctic, [Lens(30, 150, 110, 60, radius_km=10)])
    track.salinity[117:124, :81] = np.nan
    found = best(track)
    assert found.grade == "candidate"
    assert np.isnan(found.thickness)


def test_a_real_eddy_that_held_the_profiler_under_200_m_has_no_thickness(real_data):
    found = clinecast.find_eddies(real_data / "itp/itp110.tar.xz")
    (row,) = found[(found.start < "2018-11-13") & (found.end > "2018-11-13")].itertuples()
    assert row.grade == "candidate"
    assert np.isnan(row.thickness)


@pytest.mark.parametrize("gap_days", [3, 15])
def test_casts_beyond_a_gap_do_not_make_a_half_seen_lens_clear(arctic, gap_days):
    track, _ = lay_lenses(arctic, [Lens(30, 90, 70, 40, radius_km=8)])
    assert best(track).grade == "clear"
    assert best(track.isel(profile=np.r_[:122, 122 + 4 * gap_days : 240])).grade == "candidate"


def test_a_lens_in_fouled_casts_is_a_candidate_in_water_that_counts_as_unsearched(arctic, caplog):
    track, truth = lay_lenses(arctic, [Lens(30, 90, 70, 40)])
    track.salinity[105:135] -= 0.6
    screened = clinecast.open_track(track)
    assert screened.salinity[105:135].isnull().all()
    assert not find_crossings(screened).searchable[105:135].any()
    (found,) = clinecast.find_eddies(screened).itertuples()
    assert found.grade == "candidate"
    assert abs(found.centre - truth.centre[0]) < pd.Timedelta(hours=6)
    assert found.core_depth == pytest.approx(90, abs=10)
    assert found.thickening == pytest.approx(40, rel=0.25)
    assert np.isnan(found.core_salinity)
    assert found.vortex_fit == "fouled sensor"
    assert "'fouled sensor': 1." in caplog.text


def test_a_cut_in_depth_does_not_hide_a_fault_from_the_screen(arctic):
    track, _ = lay_lenses(arctic, [Lens(30, 90, 70, 40)])
    assert "clear" in set(clinecast.find_eddies(track, depth=(0, 250)).grade)
    track.salinity[105:135] -= 0.1
    assert "clear" not in set(clinecast.find_eddies(track, depth=(0, 250)).grade)


def test_eddies_at_two_depths_that_follow_one_another_are_both_listed(arctic):
    lenses = [Lens(30, 140, 80, 40, radius_km=8), Lens(31.7, 60, 25, 15, radius_km=7)]
    track, truth = lay_lenses(arctic, lenses)
    assert truth.start[1] < truth.end[0]
    found = find_crossings(track).clear
    np.testing.assert_allclose(found.core_depth, [140, 60], atol=12)


def test_fouled_casts_whose_offset_is_unknown_are_not_searched(arctic):
    track, truth = lay_lenses(arctic.sel(pressure=slice(0, 500)), [Lens(30, 90, 70, 40)])
    track.salinity[105:135] -= 0.6
    assert not overlaps(clinecast.find_eddies(track), truth).any()


def test_casts_two_days_apart_give_a_candidate_of_one_cast(arctic):
    track, _ = lay_lenses(arctic, [Lens(30, 90, 70, 40)])
    found = best(track.isel(profile=slice(0, None, 8)))
    assert (found.casts, found.grade, found.profile) == (1, "candidate", 121)


def test_a_mooring_has_crossings_but_no_chord(arctic):
    track, truth = lay_lenses(arctic, [Lens(30, 90, 70, 40, radius_km=15)])
    catalogue = find_crossings(track.assign_coords(lat=0 * track.lat + 75, lon=0 * track.lon - 150))
    (found,) = catalogue.clear.itertuples()
    assert abs(found.centre - truth.centre[0]) < pd.Timedelta(hours=12)
    assert np.isnan(found.chord_length)
    assert (found.longitude, found.latitude) == (-150, 75)
    assert catalogue.searchable.all()


def test_a_glider_with_an_up_and_down_bias_lists_a_lens_once():
    track, _ = synthetic_drift(seed=3, days=15, hours_apart=1, lenses=[])
    hour = np.arange(track.sizes["profile"])
    zigzag_km = 10 * np.abs(hour / 24 % 2 - 1)
    track = track.assign_coords(
        lat=("profile", 72 + hour * 0.8 / 111.2), lon=("profile", -150 + zigzag_km / 33)
    )
    track, truth = lay_lenses(track, [Lens(7.5, 90, 70, 35)])
    track = moved(track, 2.0 * (-1) ** hour[:, None] * np.ones(track.sizes["pressure"]))
    (found,) = find_crossings(track).clear.itertuples()
    assert found.chord_length == pytest.approx(truth.chord_length[0], rel=0.25)


def test_a_thicker_layer_is_less_likely_where_the_buoy_turned_back(arctic):
    """Out over a front and back again, the casts are just those of a lens."""
    straight, _ = lay_lenses(arctic, [Lens(30, 90, 70, 20)])
    turned = straight.assign_coords(lon=0 * straight.lon)
    assert best(turned).confidence < best(straight).confidence - 0.1


def test_decoys_are_seldom_clear():
    drifts = [cluttered_drift(seed=seed, lens_every_km=1e9) for seed in range(100, 105)]
    assert sum(len(drift.decoys) for drift in drifts) > 30
    assert sum(len(find_crossings(drift.track).clear) for drift in drifts) <= 1


def test_casts_that_could_show_no_lens_are_not_searchable(arctic):
    arctic.salinity[20:30] = np.nan
    arctic.salinity[60:70, :90] = np.nan
    assert np.flatnonzero(~find_crossings(arctic).searchable).tolist() == [
        *range(20, 30),
        *range(60, 70),
    ]
    assert not find_crossings(arctic.isel(profile=slice(0, None, 20))).searchable.any()
    assert not find_crossings(arctic.isel(profile=slice(0, 4))).searchable.any()


def test_most_simulated_lenses_are_found_and_little_else():
    found_lenses, false_finds = [], 0
    for seed in range(100, 112):
        track, truth = synthetic_drift(seed=seed, days=200, hours_apart=6)
        shared = overlaps(found := find_crossings(track).crossings, truth)
        plain = truth.lens[truth.thickening_over_three_casts >= 20].unique()
        found_lenses += [lens in set(truth.lens[shared.any(0)]) for lens in plain]
        false_finds += (~shared.any(1) & (found.grade == "clear")).sum()
    assert len(found_lenses) > 30
    assert np.mean(found_lenses) >= 0.9
    assert false_finds <= 12


@pytest.mark.parametrize("buoy", [1, 48, 86, 91])
def test_the_plain_real_lenses_are_found(real_data, buoy):
    found = clinecast.find_eddies(real_data / f"itp/itp{buoy}.tar.xz")
    listed = pd.read_csv(real_data / "itp/clear_crossings.csv").query("itp == @buoy")
    assert len(listed)
    for time, core_m in zip(listed.time.str[:-1], listed.core_depth, strict=True):
        (row,) = found[(found.start <= time) & (found.end >= time)].itertuples()
        assert row.polarity == "anticyclone"
        assert row.core_depth == pytest.approx(core_m, abs=40)
