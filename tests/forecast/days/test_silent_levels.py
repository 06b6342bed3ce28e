"""A synthetic mooring whose water cools suddenly after one of its sensors has stopped."""

import pytest
import xarray as xr

from clinecast import make_forecast


def cooling_in_july(record):
    record = record.sel(time=slice("2015-06-25"))
    cooled = record.copy(deep=True)
    cooled.temperature[-16:] -= 4
    plain, moved = (make_forecast(each, horizon=2).temperature[1] for each in (record, cooled))
    return (plain - moved).values.ravel()


def mooring(*levels):
    return xr.concat(levels, "depth").assign_coords(depth=[1.0, 10, 20][: len(levels)])


@pytest.mark.parametrize("level", [0, 1])
@pytest.mark.parametrize("silent_since", ["2004", "2014-10", "2015-06-05"])
def test_a_silent_level_moves_with_the_live_ones(logger, level, silent_since):
    water = logger(places=1)
    record = mooring(water, water - 0.2, water - 0.4)
    record.temperature.loc[silent_since:][:, level] = float("nan")
    cooling = cooling_in_july(record)
    assert cooling == pytest.approx(cooling_in_july(water).item(), rel=0.15)


def test_a_silent_level_that_never_followed_them_stays(logger):
    both = logger(places=2, amplitude=1).drop_vars(["lat", "lon"])
    record = mooring(both.isel(station=0), both.isel(station=1) - 10)
    record.temperature.loc["2014-10":][:, 1] = float("nan")
    top, deep = cooling_in_july(record)
    assert abs(deep) < 0.15 * top
