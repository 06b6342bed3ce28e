"""Orders stay right with a bad clock or a stalled profiler, and can always be flown."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import clinecast
from clinecast.simulate.drift import synthetic_drift
from clinecast.simulate.drift_lenses import Lens

LENS = Lens(day=20, thickening_m=45, radius_km=9)
TRACK, TRUTH = synthetic_drift(seed=3, days=40, lenses=[LENS], bottom_dbar=760)
CENTRE = int(np.searchsorted(TRACK.time, TRUTH.centre[0].to_datetime64()))
MISSION = {"casts_per_day": 2, "mission_days": 365}
DBAR_PER_HOUR = 0.25 * 3600


def misdated(track, cast, days):
    time = track.time.values.copy()
    time[cast] += np.timedelta64(days, "D")
    return track.assign_coords(time=("profile", time))


def cut(track, casts, top=290, bottom=9999):
    track = track.copy(deep=True)
    missed = (track.pressure.values < top) | (track.pressure.values > bottom)
    for name in ("temperature", "salinity"):
        track[name].values[np.ix_(casts, missed)] = np.nan
    return track


def order_after(track, cast, **options):
    return clinecast.next_schedule(track.isel(profile=slice(cast + 1)), **MISSION | options)


@pytest.mark.parametrize("cast", [0, CENTRE, 80])
@pytest.mark.parametrize("days", [365, -366, 2, -2])
def test_one_bad_clock_changes_no_order(cast, days):
    for mission in (MISSION, {}):
        order = clinecast.next_schedule(misdated(TRACK, cast, days), **mission)
        assert order == clinecast.next_schedule(TRACK, **mission)


@pytest.mark.parametrize("job", ["find_eddies", "warn_eddies", "replay_schedule"])
def test_one_bad_clock_changes_no_table(job, caplog):
    run = getattr(clinecast, job)
    pd.testing.assert_frame_equal(run(misdated(TRACK, CENTRE, 365)), run(TRACK))
    assert caplog.text.count("Redated") == 1


def test_the_warning_does_not_borrow_from_the_cast_that_shows_up_a_bad_clock():
    # With no positions, a leap of three days is a silence until time steps back again.
    lost = TRACK.assign_coords(lon=TRACK.lon * np.nan)
    spoilt, chances = misdated(lost, CENTRE, 3), ["p_inside", "p_soon", "p_near"]
    whole = clinecast.warn_eddies(spoilt)[chances]
    at_sea = clinecast.warn_eddies(spoilt.isel(profile=slice(CENTRE + 1)))[chances]
    np.testing.assert_allclose(whole[: CENTRE + 1], at_sea, atol=1e-6)
    differs = (whole - clinecast.warn_eddies(lost)[chances]).abs().max(axis=1) > 1e-6
    assert np.flatnonzero(differs).tolist() == [CENTRE]


def test_a_real_buoy_with_a_wrong_year(real_data):
    track = clinecast.open_track(real_data / "itp/itp110.tar.xz", screen=False)
    assert order_after(misdated(track, 150, 365), 199) == order_after(track, 199)


def test_a_real_silence_counts_towards_the_mission():
    order = clinecast.next_schedule(TRACK.isel(profile=np.r_[:30, 80]), **MISSION)
    assert order["last_cast"] == "2020-11-10T00:00:00Z"
    assert "casts are missing" in order["reason"].lower()


@pytest.mark.parametrize(("top", "bottom"), [(290, 760), (290, 300), (200, 760), (700, 760)])
def test_a_stall_in_an_eddy_keeps_the_burst(top, bottom):
    whole = order_after(TRACK, CENTRE)
    order = order_after(cut(TRACK, [CENTRE], top, bottom), CENTRE)
    assert order["mode"] == whole["mode"] == "burst"
    assert f"no water above {top} dbar, as if an eddy had stalled it" in order["reason"]
    assert (order["next_time"], order["budget"]) == (whole["next_time"], whole["budget"])


@pytest.mark.parametrize(("km_per_day", "mode"), [(5, "burst"), (30, "fixed")])
def test_a_stall_starts_a_burst_unless_fast_ice_explains_it(km_per_day, mode):
    days = (TRACK.time - TRACK.time[0]).values / np.timedelta64(1, "D")
    north = {"lon": TRACK.lon * 0 - 150, "lat": ("profile", 75 + days * km_per_day / 111.2)}
    track = TRACK.assign_coords(north)
    assert order_after(track, 70)["mode"] == "cruise"
    assert order_after(cut(track, [70]), 70)["mode"] == mode


def test_a_jammed_profiler_bursts_for_two_days_at_most():
    jammed = cut(TRACK, np.r_[CENTRE:81], top=740)
    modes = [order_after(jammed, CENTRE + later)["mode"] for later in (4, 5, 20)]
    assert modes == ["burst", "fixed", "fixed"]


@pytest.mark.parametrize("dbar", [8, 760])
def test_parked_samples_start_no_burst_and_cost_nothing(dbar):
    order = order_after(cut(TRACK, [70], dbar, dbar), 70)
    assert (order["mode"], order["budget"]["spent"]) == ("fixed", 70)


def test_the_replay_stays_in_a_burst_through_stalls():
    hourly, truth = synthetic_drift(seed=3, days=25, hours_apart=1, lenses=[LENS])
    mission = {"casts_per_day": 4, "mission_days": 200}
    taken = clinecast.replay_schedule(hourly, labels=truth, **mission)
    numbers = taken.profile[(taken["mode"] == "burst") & (taken.time > truth.start[0])][8:16]
    stalled = cut(hourly, numbers - 1, 290, 300)
    again = clinecast.replay_schedule(stalled, labels=truth, **mission).set_index("profile")
    assert again["mode"][numbers + 1].tolist() == ["burst"] * 8


@pytest.mark.parametrize("job", ["next_schedule", "replay_schedule"])
@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"shortest_hours": 0.1}, "`shortest_hours`: expected at least 0.33"),
        ({"casts_per_day": 30, "shortest_hours": 0.5}, "`casts_per_day`: expected at most 28.5"),
        ({"metres_per_day": 24_000, "longest_hours": 2}, "`metres_per_day`: expected at most"),
        ({"bottom": 2000}, "`bottom`: .* 0 to 800 dbar"),
    ],
)
def test_options_that_cannot_be_flown_are_refused(job, options, message):
    with pytest.raises(clinecast.InputError, match=message):
        getattr(clinecast, job)(TRACK, **options)


def test_a_profiler_off_its_wire_is_refused():
    with pytest.raises(clinecast.InputError, match="`at`"):
        clinecast.next_schedule(TRACK, at=5000)


@settings(max_examples=25)
@given(
    st.sampled_from([CENTRE - 1, CENTRE, 70, 71]),
    st.sampled_from([0.33, 0.5]),
    st.sampled_from([2, 28]),
    st.sampled_from([8, 400]),
    st.sampled_from([41, 365]),
)
def test_every_order_can_be_flown(cast, shortest, rate, top, days):
    options = {"casts_per_day": rate, "mission_days": days, "top": top, "delay_hours": 0}
    order = order_after(TRACK, cast, shortest_hours=shortest, **options)
    first_leg = abs(order["to_dbar"] - order["from_dbar"])
    assert 0 < first_leg <= DBAR_PER_HOUR * order["interval_hours"]
    assert order["bottom_dbar"] - order["top_dbar"] <= DBAR_PER_HOUR * order["interval_hours"]
    wait = pd.Timestamp(order["next_time"]) - pd.Timestamp(order["last_cast"])
    assert wait / pd.Timedelta(hours=1) >= 752 / DBAR_PER_HOUR


def test_a_replay_takes_no_cast_before_the_last_has_ended():
    quick = TRACK.assign_coords(time=TRACK.time[0].values + (TRACK.time - TRACK.time[0]) / 48)
    taken = clinecast.replay_schedule(quick, casts_per_day=28, shortest_hours=0.33, delay_hours=0)
    hours = np.diff(taken.time) / np.timedelta64(1, "h")
    assert len(hours) > 10
    assert (hours * DBAR_PER_HOUR >= (taken.to_dbar - taken.from_dbar).abs()[:-1]).all()
