import numpy as np
import pandas as pd
from hypothesis import given
from hypothesis import strategies as st

from clinecast.core.time_axis import MonthAxis

axes = st.builds(MonthAxis, st.integers(1900 * 12, 2100 * 12), st.integers(1, 3))
STEPS = np.arange(-5, 40)


@given(axes)
def test_years_seasons_and_phases_are_those_of_the_stamps(axis):
    stamps = pd.DatetimeIndex(axis.stamps(STEPS))
    assert (stamps.day == 15).all()
    np.testing.assert_array_equal(axis.year(STEPS), stamps.year)
    np.testing.assert_array_equal(axis.season(STEPS), (stamps.month - 1) // axis.step_months)
    np.testing.assert_allclose(np.degrees(axis.phase(STEPS)), 30 * (stamps.month - 1))


@given(axes, st.integers(-10, 10))
def test_a_step_holds_the_days_around_its_stamp(axis, days):
    stamps = axis.stamps(STEPS) + np.timedelta64(days, "D")
    assert [axis.holding(stamp) for stamp in stamps] == STEPS.tolist()


@given(axes, st.integers(0, 30))
def test_a_later_start_keeps_the_stamps(axis, step):
    np.testing.assert_array_equal(axis.starting_at(step).stamps(STEPS), axis.stamps(STEPS + step))


def test_steps_either_side_of_a_month_that_has_none():
    axis = MonthAxis(2000 * 12 + 1, 2)
    march = 2000 * 12 + 2
    assert axis.date(axis.last_in(march)) == "2000-02-15"
    assert axis.date(axis.first_from(march)) == "2000-04-15"


def test_leads_may_outlast_a_year():
    axis = MonthAxis(2000 * 12, 3)
    targets = axis.targets(np.array([3]), 8)[0]
    assert axis.year(targets).tolist() == [2001] * 4 + [2002] * 4
    assert axis.season(targets).tolist() == [0, 1, 2, 3] * 2
