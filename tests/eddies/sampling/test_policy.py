from itertools import groupby

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import clinecast
from clinecast.eddies.sampling.policy import HOLD_HOURS, Budget, decide
from clinecast.eddies.sampling.replay import oracle_schedule, run_policy
from clinecast.eddies.warning.screened_casts import ScreenedCasts
from clinecast.simulate.drift import synthetic_drift
from clinecast.simulate.drift_lenses import Lens

LENS = Lens(day=20, thickening_m=40, radius_km=8)
TRACK, TRUTH = synthetic_drift(seed=3, days=40, hours_apart=1, lenses=[LENS], bottom_dbar=700)
CASTS = ScreenedCasts.of(TRACK)


def budget(per_day=2, unit="casts", days=40, shortest=1, delay=1):
    longest = 48 * (1 if unit == "casts" else 692) / per_day
    return Budget(per_day, unit, days, 8, 700, shortest, longest, delay)


def saying(chances):
    chances = iter(chances)
    return lambda inputs: np.array([[0, next(chances), 0]])


def gaps_hours(taken):
    return np.diff(taken.index)


@settings(max_examples=12)
@given(
    st.sampled_from([(1, "casts"), (3, "casts"), (1500, "metres")]),
    st.integers(1, 4),
    st.sampled_from([0, 1, 9]),
    st.floats(0, 3),
)
def test_whatever_the_warning_says_the_limits_hold(rate, shortest, delay, calm):
    plan = budget(*rate, days=20, shortest=shortest, delay=delay)
    taken = run_policy(CASTS, saying(np.random.default_rng(0).random(999) ** calm), plan)
    assert sum(map(plan.cost, taken.from_dbar, taken.to_dbar)) <= plan.total
    assert shortest <= gaps_hours(taken).min() <= gaps_hours(taken).max() <= plan.longest_hours + 1
    assert taken.index[-1] >= 24 * 20 - 2 * plan.longest_hours
    assert taken.from_dbar.tolist()[1:] == taken.to_dbar.tolist()[:-1]


def test_a_flickering_warning_does_not_make_the_schedule_chatter():
    taken = run_policy(CASTS, saying([0.9, 0.0] * 500), budget(4))
    bursts = [len(list(run)) for mode, run in groupby(taken["mode"]) if mode == "burst"]
    assert len(bursts) > 2
    assert min(bursts[:-1]) >= HOLD_HOURS


def test_a_burst_waits_for_its_order_to_arrive():
    taken = run_policy(CASTS, saying([0] * 10 + [1] * 999), budget(delay=5))
    assert gaps_hours(taken)[10:12].tolist() == [5, 1]


def test_bad_casts_mean_the_fixed_schedule_and_an_empty_battery_a_stop():
    order = decide(None, 10, 20, "no salinity", budget())
    assert (order.mode, order.interval_hours, order.turn_dbar) == ("fixed", 12, 700)
    assert decide(None, 10, 79.5, 0.99, budget()).mode == "stop"


def test_the_oracle_shares_its_casts_among_crossings():
    inside = np.zeros((100, 2), bool)
    inside[10:50, 0] = inside[70:74, 1] = True
    assert inside[oracle_schedule(inside, 10)].sum(0).tolist() == [6, 4]
    assert len(set(oracle_schedule(inside, 60))) == 60


@pytest.fixture(scope="module")
def replayed():
    return clinecast.replay_schedule(TRACK, casts_per_day=2, labels=TRUTH)


def test_bursts_land_in_the_eddy_and_stay_shallow(replayed):
    policy, fixed, oracle = replayed.attrs["comparison"].values()
    assert policy["casts"] == fixed["casts"] == len(replayed) <= 81
    assert 2.5 < policy["gain"] <= oracle["gain"]
    assert replayed.query("mode == 'burst'").to_dbar.max() == 300


def test_a_replay_sees_only_the_casts_that_it_took(replayed):
    skipped = ~TRACK.profile.isin(replayed.profile.values)
    spoilt = TRACK.assign(salinity=TRACK.salinity.where(~skipped, 31.0))
    again = clinecast.replay_schedule(spoilt, casts_per_day=2, labels=TRUTH)
    assert again.equals(replayed)


def test_the_shore_side_gives_the_orders_of_the_replay(replayed):
    mission = {"casts_per_day": 2, "mission_days": 40 + 1 / 24, "top": 8, "bottom": 700}
    first_burst = replayed.index[replayed["mode"] == "burst"][0]
    for count in (10, first_burst, first_burst + 8):
        order = clinecast.next_schedule(
            TRACK.sel(profile=replayed.profile[:count].values), **mission
        )
        assert order["mode"] == replayed["mode"][count]
        late = np.datetime64(order["next_time"][:-1]) - replayed.time[count]
        assert abs(late) <= np.timedelta64(30, "m")
