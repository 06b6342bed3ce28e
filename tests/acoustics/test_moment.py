"""Months between two surveys."""

import numpy as np
import pytest

from clinecast import InputError, make_forecast, write_bellhop
from clinecast.acoustics.moment import at_time
from clinecast.simulate.sea import synthetic_sea

LINK = {"at": (122, 34), "frequency": 3000, "source_depth": 8, "receiver_depth": 30}


@pytest.fixture(scope="module")
def surveys():
    return synthetic_sea(years=4, shape=(3, 3)).isel(time=slice(1, None, 2))


def test_bellhop_answers_between_two_surveys(surveys, tmp_path):
    june, july, august = (
        write_bellhop(surveys, output=tmp_path / "a.env", time=f"2001-0{month}", **LINK)
        for month in (6, 7, 8)
    )
    np.testing.assert_allclose(july.sound_speed, (june + august).sound_speed / 2, atol=0.6)
    assert "interpolated" in july.notes and "interpolated" not in june.notes
    assert "2001-07-15" in july.title


def test_a_season_without_a_survey_is_refused(surveys, tmp_path):
    with pytest.raises(InputError, match="at most four months apart"):
        write_bellhop(surveys.isel(time=[0, 4]), output=tmp_path / "a.env", time="2000-06", **LINK)


def test_a_saved_forecast_answers_for_the_month_before_its_first_step(surveys, tmp_path):
    make_forecast(surveys, output=tmp_path / "next.nc", model="climatology", layers=False)
    request = {"output": tmp_path / "a.env", **LINK}
    assert "2004-01-15" in write_bellhop(tmp_path / "next.nc", time="2004-01", **request).title
    with pytest.raises(InputError, match="`time`"):
        write_bellhop(tmp_path / "next.nc", time="2003-11", **request)


def test_members_are_no_closer_together_between_surveys(surveys):
    two = surveys.isel(time=[2, 3], lat=0, lon=0).expand_dims(member=200)
    errors = np.random.default_rng(0).normal(size=two.temperature.shape)
    between = at_time(two.assign(temperature=two.temperature + errors), "2000-07").water
    np.testing.assert_allclose(between.temperature.std("member"), 1, atol=0.12)
