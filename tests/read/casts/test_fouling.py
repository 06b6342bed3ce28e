import numpy as np
import pytest

import clinecast
from clinecast.core.track import days_since_1970, make_track
from clinecast.read.tracks.fouling import find_fouled

DBAR = np.arange(10, 750, 5.0)
DAYS = np.arange(240) / 2


def casts(error=0.0, heave_m=0.0, warming=0.0):
    """A halocline over Atlantic water. Each argument has a value for each cast."""
    error, heave_m, warming = (np.resize(x, (len(DAYS), 1)) for x in (error, heave_m, warming))
    rng = np.random.default_rng(0)
    origin = DBAR - heave_m + rng.normal(0, 3, (len(DAYS), 1))
    return make_track(
        time=np.datetime64("2020-01-01") + (DAYS * 24).astype("m8[h]"),
        lon_deg=-140 + DAYS / 5,
        lat_deg=np.full(len(DAYS), 76.0),
        pressure_dbar=DBAR,
        values={
            "salinity": 34.87 - 6 * np.exp(-np.maximum(origin, 0) / 100) + error,
            "temperature": -1.4 + 2.2 * np.exp(-(((origin - 450) / 260) ** 2)) + warming,
        },
    )


def fault(first_day, held_days, size):
    return size * (first_day <= DAYS) * np.exp(-np.maximum(DAYS - first_day - held_days, 0) / 2)


@pytest.mark.parametrize(
    ("first_day", "held_days", "size"),
    [
        (50, 0, -0.3),
        (50, 9, -0.5),
        (50, 25, -0.15),
        (50, 9, 0.3),
        (20, 25, 0.2),
        (60, 45, -0.2),
        (0, 9, -0.5),
        (112, 9, -0.5),
    ],
)
def test_a_fault_goes_with_its_tail_and_nothing_else(first_day, held_days, size):
    error = fault(first_day, held_days, size)
    fouled = find_fouled(casts(error))
    assert fouled[np.abs(error) > 0.06].all()
    assert not fouled[np.abs(error) < 0.005].any()


@pytest.mark.parametrize("cut", [{"depth": (0, 250)}, {"period": ("2020-02-21", "2020-02-27")}])
def test_a_fault_is_judged_before_the_casts_are_cut(cut):
    track = casts(fault(50, 9, -0.5))
    whole, part = clinecast.open_track(track), clinecast.open_track(track, **cut)
    assert part.fouled_salinity.count()
    assert part.equals(whole.sel(profile=part.profile, pressure=part.pressure))


def test_real_water_is_kept():
    four_casts = (DAYS >= 50) & (DAYS < 52)
    assert not find_fouled(casts(heave_m=120 * four_casts)).any()
    assert not find_fouled(casts(-0.12 * four_casts, warming=-0.8 * four_casts)).any()
    assert not find_fouled(casts(0.06 * (DAYS > 60), warming=0.25 * (DAYS > 60))).any()
    assert not find_fouled(casts(-0.001 * DAYS)).any()


def test_shallow_casts_go_with_the_fault_that_they_lie_in():
    bad = (DAYS >= 51) & (DAYS < 61.5)
    track = casts(-0.5 * bad)
    track.salinity.values[np.ix_(np.arange(len(DAYS)) % 8 > 0, DBAR > 250)] = np.nan
    assert find_fouled(track).tolist() == bad.tolist()


def test_the_first_long_fault_of_itp_110_goes_whole(real_data):
    track = clinecast.open_track(real_data / "itp/itp110.tar.xz", screen=False)
    deep = track.salinity.sel(pressure=slice(550, 700)).mean("pressure").values
    days = days_since_1970(track.time)
    early, fouled = days < days[0] + 38, find_fouled(track)
    # Atlantic water at that depth has a salinity of about 34.85 all over the Canada Basin.
    assert (early & (deep < 34.78)).sum() > 40
    assert fouled[early & (deep < 34.78)].all()
    assert not fouled[early & (deep > 34.83)].any()
