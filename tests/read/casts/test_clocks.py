import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import clinecast
from clinecast.read.tracks.clocks import mend_clocks
from clinecast.read.tracks.screen import screen_track
from clinecast.simulate.drift import synthetic_drift

TRACK = synthetic_drift(seed=3, days=150, lenses=[])[0].isel(pressure=slice(0, 30))
EARLY = TRACK.isel(profile=slice(80))
PLACES = [[0], [1], [40], [78], [79], [0, 1, 2], [39, 40, 41], [77, 78, 79]]


def misdated(track, casts, days):
    time = track.time.values.copy()
    time[casts] += (np.asarray(days) * 86400).astype("m8[s]")
    return track.assign_coords(time=track.time.copy(data=time)).sortby("time")


def renumbered(track):
    return track.assign_coords(profile=np.arange(track.sizes["profile"]) + 1)


@pytest.mark.parametrize("casts", PLACES, ids=str)
@pytest.mark.parametrize("days", [365, -366, 3652, 1, -1, 20, -20])
def test_a_wrong_year_or_day_is_put_right(casts, days):
    mended, (note,) = mend_clocks(misdated(EARLY, casts, days))
    assert mended.equals(EARLY)
    assert f"neighbours: {len(casts)}. Cast {casts[0] + 1} says" in note


@settings(max_examples=40)
@given(st.dictionaries(st.integers(10, 70), st.sampled_from([-731, -30, 45, 365]), max_size=4))
def test_several_clocks_may_each_be_wrong_in_their_own_way(errors):
    assert mend_clocks(misdated(EARLY, list(errors), list(errors.values())))[0].equals(EARLY)


@pytest.mark.parametrize("casts", [[0], [40], [79], [40, 41, 42]], ids=str)
@pytest.mark.parametrize("stamp", ["NaT", "1970-01-01", "2000-01-01T03:21"])
def test_a_reset_clock_gives_way_to_the_schedule(casts, stamp):
    time = EARLY.time.values.copy()
    time[casts] = np.datetime64(stamp)
    spoilt = EARLY.assign_coords(time=("profile", time)).sortby("time")
    mended = screen_track(spoilt)
    assert mended.drop_isel(profile=casts).equals(EARLY.drop_isel(profile=casts))
    assert abs(mended.time - EARLY.time).max() < np.timedelta64(18, "h")


def test_a_year_that_stays_wrong_is_put_right():
    assert mend_clocks(misdated(EARLY, slice(50, None), 365))[0].equals(EARLY)


def test_the_present_shows_that_the_latest_cast_is_misdated():
    lost = EARLY.assign_coords(lon=EARLY.lon * np.nan)
    spoilt = misdated(lost, [79], 3)
    assert mend_clocks(spoilt)[0].equals(spoilt)
    assert mend_clocks(spoilt, now=EARLY.time.values[-1] + np.timedelta64(2, "h"))[0].equals(lost)


@pytest.mark.parametrize("kept", [np.r_[:60, 260], np.r_[:60, 100:103], np.r_[0, 100:160]], ids=len)
@pytest.mark.parametrize("numbers_go_on", [True, False])
def test_a_real_silence_is_left_alone(kept, numbers_go_on):
    track = TRACK.isel(profile=kept)
    track = track if numbers_go_on else renumbered(track)
    assert mend_clocks(track)[1] == []


def test_a_pause_in_still_ice_is_left_alone():
    assert mend_clocks(misdated(EARLY, slice(60, None), 40))[1] == []


def test_a_count_that_starts_again_is_no_bad_clock():
    for first in (1, 500):
        assert mend_clocks(EARLY.assign_coords(profile=np.r_[first : first + 77, 1:4]))[1] == []


def test_a_cast_sent_again_with_the_right_year_counts_once():
    twice = misdated(EARLY.isel(profile=np.r_[:80, 40]), [80], 365)
    assert screen_track(twice).equals(EARLY)


@pytest.mark.parametrize("numbered", [True, False])
@pytest.mark.parametrize("days", [365, -366])
def test_a_wrong_year_in_a_table(numbered, days):
    table = misdated(EARLY, [40], days).to_dataframe().reset_index()
    track = clinecast.open_track(table if numbered else table.drop(columns="profile"))
    np.testing.assert_array_equal(track.time, EARLY.time)


@pytest.mark.parametrize("number", [48, 49])
def test_real_changes_of_schedule_are_left_alone(number, real_data):
    track = clinecast.open_track(real_data / f"itp/itp{number}.tar.xz", screen=False)
    assert mend_clocks(track)[1] == []


def test_a_pause_is_real_if_the_latest_cast_is_dated_just_before_now():
    paused = misdated(EARLY, [79], 3)
    mended, notes = mend_clocks(paused, now=paused.time.values[-1] + np.timedelta64(1, "h"))
    assert mended.equals(paused) and not notes
