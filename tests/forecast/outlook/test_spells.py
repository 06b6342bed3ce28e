"""Heatwaves in daily values."""

import numpy as np
import pytest
import xarray as xr
from hypothesis import given
from hypothesis import strategies as st

from clinecast.forecast.outlook.spells import bridged, daily_thresholds, days_under_way, in_spell
from clinecast.forecast.panel import Days


def spell_of(text):
    days = in_spell(np.array([day == "#" for day in text], bool))
    return "".join(".#"[day] for day in days.astype(int))


@pytest.mark.parametrize(
    ("hot", "spell"),
    [
        ("####.", "....."),
        (".#####", ".#####"),
        ("#####..#####", "############"),
        ("#####...#####", "#####...#####"),
        ("#####.####", "#####....."),
        ("##", ".."),
    ],
)
def test_a_spell_lasts_five_days_and_survives_a_break_of_two(hot, spell):
    assert spell_of(hot) == spell


@given(st.text("#.", min_size=1, max_size=40))
def test_spells_are_the_same_backwards(hot):
    assert spell_of(hot[::-1]) == spell_of(hot)[::-1]


def test_only_short_gaps_are_bridged():
    gap = np.nan
    values = np.array([gap, 0, gap, 2, gap, gap, 5, gap, gap, gap, 9, gap])
    expected = [gap, 0, 1, 2, 3, 4, 5, gap, gap, gap, 9, gap]
    np.testing.assert_allclose(bridged(values[:, None])[:, 0], expected)


@pytest.mark.parametrize(
    ("excess", "days"),
    [
        ([-1, 1, 1, 1, 1, 1, 1], 6),
        ([-1, -1, -1, 1, 1, 1, 1], 0),
        ([1, 1, 1, 1, 1, 1, -1], 0),
        ([1, 1, 1, 1, 1, 1, np.nan], 7),
        ([1, 1, 1, 1, 1, np.nan, np.nan, np.nan], np.nan),
    ],
)
def test_a_spell_is_under_way_if_the_last_day_is_in_it(excess, days):
    np.testing.assert_equal(days_under_way(np.array(excess, float)[:, None]), [days])


# From marineHeatWaves 0.28 (Oliver), with climatologyPeriod=[1991, 2020] and maxPadLength=2.
@pytest.mark.parametrize(
    ("station", "days", "heatwaves", "longest"),
    [
        ("Chrome Island", 513, 62, ("1992-03-15", "1992-04-02")),
        ("Race Rocks", 758, 63, ("1998-03-08", "1998-05-10")),
        ("Amphitrite Point", 832, 77, ("1997-08-28", "1997-10-23")),
    ],
)
def test_heatwaves_are_those_of_the_published_code(real_data, station, days, heatwaves, longest):
    degc = xr.load_dataset(real_data / "daily/bc_lighthouses.nc").temperature.sel(station=station)
    record = Days(degc.values.astype("f4"), degc.time.values[0].astype("M8[D]"))
    in_baseline = degc.time.dt.year.isin(range(1991, 2021)).values
    threshold = daily_thresholds(record, in_baseline, record.dates)[0]
    hot = in_spell(bridged(record.values) > threshold)[:, 0]
    runs = np.flatnonzero(np.diff(hot, prepend=False, append=False)).reshape(-1, 2)
    first, after = runs[np.diff(runs).argmax()]
    assert (hot.sum(), len(runs)) == (days, heatwaves)
    assert (str(record.dates[first]), str(record.dates[after - 1])) == longest
