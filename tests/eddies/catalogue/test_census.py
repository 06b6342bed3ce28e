import numpy as np
import pandas as pd
import pytest

import clinecast
from clinecast.core.track import along_track_km
from clinecast.eddies.catalogue.census import count_interval
from clinecast.eddies.catalogue.repeat_crossings import number_eddies
from clinecast.simulate.drift import synthetic_drift
from clinecast.simulate.drift_lenses import Lens

LENS = Lens(20, thickening_m=45, radius_km=9)
TRACK, OTHER = (synthetic_drift(seed=seed, days=40, lenses=[LENS])[0] for seed in (3, 0))


def census(*tracks):
    return pd.DataFrame(clinecast.find_eddies(list(tracks)).attrs["census"]).set_index("buoy")


def moored(track):
    still = {name: track[name] * 0 + track[name].values[0] for name in ("lon", "lat")}
    return track.assign_coords(still).assign_attrs(platform="mooring")


@pytest.mark.parametrize(
    ("count", "interval"), [(0, (0, 3.689)), (1, (0.0253, 5.572)), (10, (4.795, 18.39))]
)
def test_the_interval_is_that_of_garwoods_table(count, interval):
    assert count_interval(np.ones(count, int)) == pytest.approx(interval, rel=2e-3)


def test_eddies_crossed_twice_are_no_more_evidence_than_once():
    assert count_interval(np.full(10, 2)) == pytest.approx((2 * 4.795, 2 * 18.39), rel=1e-3)


def test_the_rate_is_of_the_track_that_could_be_searched(caplog):
    spoilt = TRACK.copy(deep=True)
    spoilt.salinity[60:] = np.nan
    rows = census(spoilt, OTHER)
    own, total = rows.loc["synthetic buoy 3"], rows.loc["all"]
    km = along_track_km(TRACK)
    assert (own.km, own.searchable_km) == pytest.approx((km[-1], km[59]), rel=0.03)
    assert own.encounters == pytest.approx(1000 / own.searchable_km, rel=1e-3)
    assert total.encounters == pytest.approx(2000 / rows.searchable_km[:2].sum(), rel=1e-3)
    assert "no salinity" in own.caveat
    assert f"synthetic buoy 3: {own.caveat}" in caplog.text


def test_a_mooring_is_counted_by_time_and_apart():
    rows = census(moored(TRACK), OTHER)
    assert rows.per.to_dict() == {
        "mooring": "100 days",
        "synthetic buoy 0": "1000 km",
        "all moored": "100 days",
        "all drifting": "1000 km",
    }
    assert rows.searchable_days["mooring"] == pytest.approx(40, abs=1)
    assert rows.km["all drifting"] == rows.km["synthetic buoy 0"]


@pytest.mark.parametrize(
    ("track", "reason"),
    [
        (TRACK.isel(profile=slice(None, None, 10)), r"5\.0 days apart"),
        (TRACK.isel(profile=[0]), "only one cast"),
        (TRACK.drop_vars("salinity"), "no salinity"),
        (TRACK.isel(pressure=slice(None, None, 20)), "dbar apart"),
        (TRACK.sel(pressure=slice(0, 120)), "do not span 90 to 150 dbar"),
        (TRACK.where(TRACK.pressure > 110), "do not span 90 to 150 dbar"),
    ],
)
def test_what_cannot_be_searched_is_refused_alone_and_has_no_rate_among_others(track, reason):
    with pytest.raises(clinecast.InputError, match=reason):
        clinecast.find_eddies(track)
    rows = census(track, OTHER)
    assert rows.caveat.str.contains(reason).tolist() == [True, False, False]
    assert np.isnan(rows.encounters.iloc[0])
    assert rows.encounters.iloc[1] == rows.encounters["all"]


def test_casts_two_days_apart_get_a_word(caplog):
    clinecast.find_eddies(TRACK.isel(profile=slice(None, None, 4)))
    assert "48 h" in caplog.text
    assert "likely to be too low" in caplog.text


@pytest.mark.parametrize(
    ("change", "same"),
    [
        ({}, True),
        ({"buoy": "b"}, True),
        ({"latitude": 76.3}, False),
        ({"latitude": 76.3, "centre": pd.Timestamp("2020-01-25")}, True),
        ({"centre": pd.Timestamp("2020-03-01")}, False),
        ({"polarity": "cyclone"}, False),
        ({"core_density": 26.4}, False),
        ({"core_temperature": -1.2}, False),
        ({"latitude": np.nan}, False),
    ],
)
def test_crossings_are_linked_by_place_polarity_and_core_water(change, same):
    first = {"buoy": "a", "centre": pd.Timestamp("2020-01-01"), "polarity": "anticyclone"}
    first |= {"longitude": 179.99, "latitude": 76.0, "radius": np.nan, "core_density": 26.0}
    first |= {"core_temperature": -1.6, "core_temperature_anomaly": -0.2}
    later = first | {"centre": pd.Timestamp("2020-01-06"), "longitude": -179.9} | change
    assert number_eddies(pd.DataFrame([later, first])).tolist() == [1 if same else 2, 1]


def test_a_second_buoy_over_the_same_lens_meets_the_same_eddy():
    follower = TRACK.assign(temperature=TRACK.temperature + 0.001).assign_attrs(platform="follower")
    follower["time"] = TRACK.time + np.timedelta64(4, "D")
    far = OTHER.assign_coords(lon=OTHER.lon + 40)
    found = clinecast.find_eddies([TRACK, far, follower]).query("grade == 'clear'")
    assert found.eddy.iloc[0] == found.eddy.iloc[2] != found.eddy.iloc[1]
