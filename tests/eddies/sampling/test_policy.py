from dataclasses import replace
from itertools import groupby

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import clinecast
from clinecast.eddies.sampling.comparison import oracle_schedule
from clinecast.eddies.sampling.mission import plan_for
from clinecast.eddies.sampling.mission_plan import most_debt
from clinecast.eddies.sampling.orders import Mode
from clinecast.eddies.sampling.policy import HOLD_HOURS, NO_MEMORY, Observation, decide
from clinecast.eddies.sampling.replay import run_policies, run_policy
from clinecast.eddies.warning.classifier import load_model
from clinecast.eddies.warning.screened_casts import ScreenedCasts
from clinecast.simulate.drift import synthetic_drift
from clinecast.simulate.drift_lenses import Lens

LENS = Lens(day=20, thickening_m=40, radius_km=8)
TRACK, TRUTH = synthetic_drift(seed=3, days=40, hours_apart=1, lenses=[LENS], bottom_dbar=700)
CASTS = ScreenedCasts.of(TRACK)


def budget(per_day=2, unit="casts", days=40, shortest=1, delay=1, **more):
    limits = {"mission_days": days, "shortest_hours": shortest, "delay_hours": delay}
    return plan_for(TRACK, {f"{unit}_per_day": per_day} | limits | more)


def look(day, spent, *, north_km=0.0, chance=0.0, usable=True, bottom=700):
    numbers = np.array([day, spent, -150, 75 + north_km / 111.195, 8, bottom], float)
    return Observation(*numbers, np.bool_(usable), np.True_, np.float64(chance))


def orders_after(looks, plan):
    memory, orders = NO_MEMORY, []
    for one in looks:
        memory, order = decide(plan, memory, one)
        orders.append(order)
    return orders


def steady(km_per_day, casts=200):
    return [look(n / 2, n + 1, north_km=km_per_day * n / 2) for n in range(casts)]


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
    spent = plan.cost(taken.from_dbar, taken.to_dbar).cumsum()
    assert spent.max() <= plan.total
    assert (spent - plan.per_day * taken.index / 24).max() <= most_debt(plan)
    assert shortest <= gaps_hours(taken).min() <= gaps_hours(taken).max() <= plan.longest_hours + 1
    assert taken.index[-1] >= 24 * 20 - 2 * plan.longest_hours
    assert taken.from_dbar.tolist()[1:] == taken.to_dbar.tolist()[:-1]


def test_a_flickering_warning_does_not_make_the_schedule_chatter():
    taken = run_policy(CASTS, saying([0.9, 0.0] * 500), budget(4))
    bursts = [len(list(run)) for mode, run in groupby(taken["mode"]) if mode == "burst"]
    assert len(bursts) > 2
    assert min(bursts[:-1]) >= HOLD_HOURS


def test_a_burst_waits_for_its_order_to_arrive():
    taken = run_policy(CASTS, saying([0] * 10 + [1] * 999), budget(delay=5, days=400))
    assert gaps_hours(taken)[10:12].tolist() == [5, 1]


def test_bad_casts_mean_the_fixed_schedule_and_an_empty_battery_a_stop():
    _, order = decide(budget(), NO_MEMORY, look(10, 20, usable=False))
    assert (order.mode, order.interval_hours, order.turn_dbar) == (Mode.FIXED, 12, 700)
    assert decide(budget(), NO_MEMORY, look(10, 79.5, chance=0.99))[1].mode == Mode.STOP


def test_the_cruise_is_spaced_by_distance():
    # 60% of two casts a day is one in 20 h, which is 5 km at 6 km a day.
    plan, looks = budget(days=999, resolve=0.6), steady(6)
    calm = orders_after(looks, plan)[-1]
    assert (calm.drift_km, calm.interval_hours) == pytest.approx((5, 20), rel=0.01)
    storm = orders_after([*looks, look(100, 201, north_km=597 + 15)], plan)[-1]
    assert storm.drift_km == pytest.approx(5, rel=0.05)
    assert storm.interval_hours < 10


def test_a_mooring_cruises_by_its_timer():
    order = orders_after(steady(0), budget(days=999))[-1]
    assert order.drift_km == np.inf
    assert order.latest_hours == order.interval_hours < 24


def test_the_cruise_is_closer_on_the_way_back_to_an_eddy():
    def spacing_km(last_km):
        path = [(100, 600, 0.9), (101, 606, 0), (102, 612, 0), (103, last_km, 0)]
        looks = [look(day, 2 * day, north_km=km, chance=chance) for day, km, chance in path]
        return orders_after(steady(6) + looks, budget(days=999))[-1].drift_km

    assert spacing_km(606) < 0.85 * spacing_km(618)


def test_a_budget_in_metres_buys_shallow_looks_between_full_casts():
    plan = budget(1484, "metres")
    assert (plan.full_cast, plan.shallow_cast, plan.fixed_hours) == (742, 342, 12)
    taken = run_policy(CASTS, saying([0] * 999), plan)
    deep = taken.index[taken.to_dbar == 700]
    assert len(taken) > 1.3 * 80
    assert (taken.to_dbar == 300).sum() > len(deep) >= 10
    assert np.diff(deep).max() <= 4 * plan.longest_hours


def test_resolve_slides_from_looking_to_bursts():
    def bursts(resolve):
        taken = run_policy(CASTS, saying([0] * 9 + [1] * 999), budget(resolve=resolve))
        return (taken["mode"] == "burst").sum()

    assert 0 == bursts(0) < bursts(0.5) < bursts(1)


def test_a_timer_alone_reads_no_position_between_casts():
    taken = run_policy(CASTS, saying([0] * 999), budget(), timer_only=True)
    moved = replace(CASTS, lat_deg=np.where(np.isin(range(961), taken.index), CASTS.lat_deg, 60))
    assert run_policy(moved, saying([0] * 999), budget(), timer_only=True).equals(taken)
    assert not run_policy(CASTS, saying([0] * 999), budget()).equals(taken)


def test_missions_run_side_by_side_take_the_casts_that_each_takes_alone():
    answer = load_model().classifier.answer
    plans = [budget(1, resolve=0), budget(2, resolve=1, delay=5), budget(1500, "metres", days=25)]
    for plan, together in zip(plans, run_policies(CASTS, answer, plans), strict=True):
        pd.testing.assert_frame_equal(together, run_policy(CASTS, answer, plan), atol=1e-5)


def test_the_oracle_shares_its_casts_among_crossings():
    inside = np.zeros((100, 2), bool)
    inside[10:50, 0] = inside[70:74, 1] = True
    assert inside[oracle_schedule(inside, 10)].sum(0).tolist() == [6, 4]
    assert len(set(oracle_schedule(inside, 60))) == 60


@pytest.fixture(scope="module")
def replayed():
    return clinecast.replay_schedule(TRACK, casts_per_day=2, resolve=0.8, labels=TRUTH)


def test_bursts_land_in_the_eddy_and_stay_shallow(replayed):
    policy, fixed, oracle = replayed.attrs["comparison"].values()
    assert policy["casts"] == fixed["casts"] == len(replayed) <= 81
    assert 2.5 < policy["gain"] <= oracle["gain"]
    assert replayed.query("mode == 'burst'").to_dbar.max() == 300


def test_a_replay_sees_only_the_casts_that_it_took(replayed):
    skipped = ~TRACK.profile.isin(replayed.profile.values)
    spoilt = TRACK.assign(salinity=TRACK.salinity.where(~skipped, 31.0))
    again = clinecast.replay_schedule(spoilt, casts_per_day=2, resolve=0.8, labels=TRUTH)
    assert again.equals(replayed)


def test_the_shore_side_gives_the_orders_of_the_replay():
    replayed = clinecast.replay_schedule(TRACK, casts_per_day=2, labels=TRUTH, timer_only=True)
    mission = {"casts_per_day": 2, "mission_days": 40 + 1 / 24, "top": 8, "bottom": 700}
    first_burst = replayed.index[replayed["mode"] == "burst"][0]
    for count in (10, first_burst, first_burst + 8):
        order = clinecast.next_schedule(
            TRACK.sel(profile=replayed.profile[:count].values), **mission
        )
        assert order["mode"] == replayed["mode"][count]
        late = np.datetime64(order["next_time"][:-1]) - replayed.time[count]
        assert abs(late) <= np.timedelta64(30, "m")
