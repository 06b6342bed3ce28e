"""Synthetic surveys: what is one place, and what is several."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from clinecast import InputError
from clinecast.core.track import is_track

MONTHS = pd.date_range("2001-01", periods=72, freq="MS")


def visits(days=(9, 10), degc=(0, 0), seed=0):
    """A cast on each of `days` of every month, warmer by `degc`; `turn` counts them."""
    random = np.random.default_rng(seed)
    rows = [
        (
            turn,
            month + pd.Timedelta(days=day),
            depth_m,
            12 + np.sin(month.month / 2) - depth_m / 5 + warmer,
        )
        for month in MONTHS
        for turn, (day, warmer) in enumerate(zip(days, degc, strict=True))
        for depth_m in (0.0, 5.0, 10.0)
    ]
    rows = pd.DataFrame(rows, columns=["turn", "time", "depth", "temperature"])
    return rows.assign(temperature=rows.temperature + random.normal(0, 0.2, len(rows)))


def labelled(rows, title, labels):
    return rows.assign(**{f"other:{title}": np.array(labels, object)[rows.turn]})


def by_cast(rows, values):
    return np.repeat(values, 3)[: len(rows)]


@pytest.mark.parametrize("days", [(9, 9), (9, 10), (3, 22)])
@pytest.mark.parametrize("order", ["time", "depth", "turn"])
@pytest.mark.parametrize("labels", [["Nord", "Süd"], ["1", "2"]])
def test_a_recurring_column_of_any_title_names_stations(shaped, days, order, labels):
    rows = labelled(visits(days, (0, 3)), "Gewässer", labels).sort_values(order, kind="stable")
    record = shaped(rows)
    assert record.station.values.tolist() == labels
    assert record.temperature.diff("station").mean() == pytest.approx(3, abs=0.1)


def test_stations_with_like_water_stay_apart_and_within_their_lake(shaped):
    rows = labelled(visits(), "Gewässer", ["Nord", "Süd"])
    assert shaped(rows).sizes["station"] == 2
    rows = labelled(visits((9, 9, 10), (0, 2, 0)), "Becken", ["east", "west", "east"])
    rows["station"] = np.array(["A", "A", "B"])[rows.turn]
    assert shaped(rows).station.values.tolist() == ["A, east", "A, west", "B"]


@pytest.mark.parametrize("days", [(9, 9), (5, 20)])
@pytest.mark.parametrize("title", ["Observer", "instrument_id", "Replicate", "Weather"])
def test_how_a_station_was_sampled_does_not_split_it(shaped, days, title):
    assert shaped(labelled(visits(days), title, ["x", "y"])).sizes["station"] == 1


def test_numbers_that_count_or_measure_do_not_split_a_station(shaped):
    rows, random = visits((2, 9, 16, 23), (0, 0, 0, 0)), np.random.default_rng(0)
    rows["other:Fahrt"] = (rows.index // 3).astype(str)
    rows["other:Tag"] = rows.time.dt.day.astype(str)
    rows["other:Sicht"] = by_cast(rows, random.integers(2, 9, len(rows)).astype(str))
    rows["other:O2"] = random.integers(7, 11, len(rows)).astype(str)
    assert shaped(rows).sizes["station"] == 1


def test_a_doubtful_column_is_refused_with_a_remedy(shaped):
    rows = visits((2, 9, 16, 23), (0, 0, 0, 0))
    rows["other:Wer"] = by_cast(rows, np.random.default_rng(0).choice(list("abc"), len(rows)))
    far_apart = labelled(visits(degc=(0, 5)), "logger", ["a", "b"])
    for table, title in ((rows, "Wer"), (far_apart, "logger")):
        with pytest.raises(InputError, match=f"only '{title}' tells apart") as refusal:
            shaped(table)
        assert refusal.value.choices["it names places"] == {"names": {"station": title}}
    assert shaped(rows.assign(station="A")).sizes["station"] == 1


def scattered(rows, north_km, scatter_km, seed=0):
    off_km = np.random.default_rng(seed).normal(0, scatter_km, (2, len(rows)))
    return rows.assign(
        lat=(north_km + by_cast(rows, off_km[0])) / 111, lon=10 + by_cast(rows, off_km[1]) / 111
    )


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("scatter_km", [0.5, 1.5, 3])
def test_scattered_fixes_are_one_station(shaped, scatter_km, seed):
    assert shaped(scattered(visits(), 0, scatter_km, seed)).sizes["station"] == 1


def test_a_station_that_was_moved_a_little_is_one_station(shaped):
    rows = visits()
    assert shaped(scattered(rows, 5 * (rows.time > "2004"), 0.1)).sizes["station"] == 1


@pytest.mark.parametrize(("apart_km", "scatter_km"), [(0.3, 0), (1, 0.03), (4, 0.3), (30, 2)])
def test_neighbours_visited_side_by_side_stay_apart(shaped, apart_km, scatter_km):
    rows = visits(degc=(0, 3))
    record = shaped(scattered(rows, apart_km * rows.turn, scatter_km))
    assert_allclose(record.temperature.diff("station").mean(["time", "depth"]), [3], atol=0.1)


def test_casts_all_over_a_shelf_are_no_station(shaped):
    rows = visits(range(20), [0] * 20)
    found = shaped(scattered(rows, 0, 15))
    assert is_track(found) or found.sizes["station"] > 100


@pytest.mark.parametrize("names", [True, False])
def test_a_section_is_a_track(shaped, names):
    cast = np.repeat(np.arange(20), 2)
    rows = {"time": np.datetime64("2020-01-01T00") + 5 * cast, "lat": 27.0, "lon": cast / 3 - 80}
    rows |= {"pressure": np.tile([5.0, 50], 20), "temperature": 10.0 + cast}
    track = shaped(rows | ({"station": cast.astype(str)} if names else {}))
    assert_array_equal(track.temperature[:, 0], 10 + np.arange(20))
    assert ("station" in track.coords) == names


def test_a_track_keeps_the_order_of_its_file_for_the_clock_check(shaped):
    from clinecast.read.tracks.screen import screen_track

    true = np.datetime64("2020-01-01T00") + 12 * np.arange(40)
    said = np.where(np.arange(40) == 20, true - 24 * 7, true)
    rows = {"time": said.repeat(2), "lat": 75 + np.arange(80) // 2 / 30, "lon": -150.0}
    track = shaped(rows | {"pressure": np.tile([10.0, 90], 40), "temperature": -1.0})
    assert_array_equal(screen_track(track).time, true)


def test_a_title_counts_by_its_last_known_word(shaped):
    assert shaped(labelled(visits(), "Sample point", ["x", "y"])).sizes["station"] == 2
    assert shaped(labelled(visits(), "Site observer", ["x", "y"])).sizes["station"] == 1
