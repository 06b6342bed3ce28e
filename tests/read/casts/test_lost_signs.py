"""Synthetic casts whose positions have no sign."""

import pandas as pd
import pytest

from clinecast import InputError, convert_input


def cast(lat, lon, salinity):
    rows = {"depth": [0.0, 50.0], "temperature": [20.0, 18.0]}
    return pd.DataFrame(rows).assign(time="2020-01-05", lat=lat, lon=lon, salinity=salinity)


def test_ocean_water_in_afghanistan_is_offered_each_hemisphere():
    bermuda = cast(31.7, 64.2, 36.6)
    with pytest.raises(InputError, match="far inland") as refusal:
        convert_input(bermuda)
    results = [convert_input(bermuda, **remedy) for remedy in refusal.value.choices.values()]
    places = [(one.lat.item(), one.lon.item()) for one in results]
    assert places == [(31.7, -64.2), (-31.7, 64.2), (31.7, 64.2)]


@pytest.mark.parametrize(
    ("lat", "lon", "salinity"),
    [
        pytest.param(53.5, 108.2, 0.1, id="Baikal"),
        pytest.param(42.4, 77.3, 6.0, id="Issyk-Kul"),
        pytest.param(39.0, 51.0, 12.8, id="Caspian"),
        pytest.param(29.5, 34.9, 40.6, id="Gulf of Aqaba"),
        pytest.param(29.3, 48.2, 41.0, id="Kuwait Bay"),
        pytest.param(59.8, 10.6, 32.0, id="Oslofjord"),
        pytest.param(39.0, 119.0, 31.0, id="Bohai"),
    ],
)
def test_lakes_and_enclosed_seas_stay_where_they_are(lat, lon, salinity):
    assert convert_input(cast(lat, lon, salinity)).lon.item() == lon


def test_a_grid_does_not_ignore_a_hemisphere(grid):
    with pytest.raises(InputError, match="signs of its own"):
        convert_input(grid(), units={"lat": "S"})
