import numpy as np
import pytest
import xarray as xr

from clinecast.core.errors import InputError
from clinecast.read.tracks.screen import screen_track
from clinecast.simulate.drift import synthetic_drift


@pytest.fixture
def track():
    return synthetic_drift(days=20, seed=3)[0]


def test_clean_casts_pass_untouched(track):
    screened = screen_track(track)
    assert screened.equals(track)
    assert screened.dropped == ""


def test_each_fault_is_dropped_and_named(track):
    spoilt = track.copy(deep=True)
    spoilt.salinity[5, 50] += 2
    spoilt.temperature[6, 60] = 99
    spoilt.salinity[20] -= 0.5
    spoilt.temperature[30, 5:] = np.nan
    spoilt = xr.concat([spoilt, spoilt.isel(profile=[8])], "profile").sortby("time")
    screened = screen_track(spoilt)

    track.salinity[5, 50] = track.temperature[6, 60] = track.salinity[20] = np.nan
    assert screened.drop_vars("fouled_salinity").equals(track.drop_isel(profile=30))
    aside = screened.fouled_salinity.dropna("profile")
    assert aside.equals(spoilt.salinity[spoilt.profile == 21])
    for kind in ("duplicate", "impossible", "spikes", "fouled", "stubs"):
        assert sum(kind in line for line in screened.dropped.splitlines()) == 1


def test_nothing_left_is_an_error(track):
    with pytest.raises(InputError, match="impossible temperature"):
        screen_track(track.assign(temperature=track.temperature + 273.15))
