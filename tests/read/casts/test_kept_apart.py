"""Synthetic inputs whose rows must not be averaged, or counted twice."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from clinecast import InputError, convert_input

DATES = pd.date_range("2019-01", periods=24, freq="MS") + pd.Timedelta(days=14)


def survey(degc, **labels):
    rows = [(date, depth_m, degc - depth_m / 5) for date in DATES for depth_m in (0, 5, 10)]
    return pd.DataFrame(rows, columns=["date", "depth", "temp"]).assign(**labels)


def saved(tmp_path, *surveys):
    pd.concat(surveys).sort_values("date", kind="stable").to_csv(tmp_path / "a.csv", index=False)
    return tmp_path / "a.csv"


def surface(record):
    return record.temperature.isel(depth=0).mean("time").to_series().to_dict()


@pytest.mark.parametrize(
    "path", ["{}/data", "{}/{:%Y}", "{}/{:%F}", "{}_{:%Y}", "{}_{:%Y%m%d}", "{1:%Y}/{0}"]
)
def test_files_are_told_by_their_paths_without_dates(tmp_path, path):
    for place, degc in (("north", 10), ("south", 20)):
        rows = survey(degc)
        for name, own in rows.groupby(rows.date.map(lambda d, p=place: path.format(p, d))):
            (tmp_path / name).parent.mkdir(exist_ok=True)
            own.to_csv(tmp_path / f"{name}.csv", index=False)
    assert surface(convert_input(tmp_path)) == {"north": 10, "south": 20}


@pytest.mark.parametrize(
    ("title", "one", "other"),
    [
        ("Line", "76.7", "93.3"),
        ("grp", "NA", "SA"),
        ("grp", "", "B"),
        ("Tide gauge", "A", "B"),
        ("Notes", "Loch A", "Loch B"),
    ],
)
def test_unlikely_labels_name_stations(tmp_path, title, one, other):
    path = saved(tmp_path, survey(10, **{title: one}), survey(20, **{title: other}))
    assert surface(convert_input(path)) == {one or "unnamed": 10, other: 20}


def test_different_water_is_refused_and_replicates_are_averaged(tmp_path):
    with pytest.raises(InputError, match=r"10\.0 degC apart"):
        convert_input(saved(tmp_path, survey(10), survey(20)))
    assert surface(convert_input(saved(tmp_path, survey(10), survey(10.5)))) == {"1": 10.25}


def test_the_refusal_names_the_column_that_separates(tmp_path):
    path = saved(tmp_path, survey(10, station="A", probe="x"), survey(20, station="A", probe="y"))
    with pytest.raises(InputError, match="'probe' tells apart"):
        convert_input(path)
    assert surface(convert_input(path, names={"station": "probe"})) == {"x": 10, "y": 20}
    assert surface(convert_input(path, names={"cast": "probe"})) == {"A": 15}


def test_a_cast_under_two_cruise_numbers_counts_once(tmp_path):
    later = survey(13, cruise="C").assign(date=lambda rows: rows.date + pd.Timedelta(days=3))
    casts = survey(10, cruise="A"), survey(10.01, cruise="B"), later
    path = saved(tmp_path, *(rows.assign(station="P5") for rows in casts))
    assert surface(convert_input(path)) == {"P5": 11.5}


@pytest.mark.parametrize("climbs", [False, True])
def test_sparse_glider_samples_are_a_cast_a_leg(shaped, climbs):
    depth_m = np.tile([5.0, 15, 25, 35, 45, 55, 45, 35, 25, 15], 60)
    time_s = np.arange(len(depth_m)) * 60
    rows = pd.DataFrame({"time": time_s + 1_500_000_000, "depth": depth_m, "lon": 115.0})
    rows = rows.assign(lat=-32 + time_s * 5e-6, temperature=20 - depth_m / 10)
    track = shaped(rows[climbs | (rows.index % 10 < 6)], feature="trajectory")
    assert_allclose(track.sizes["profile"], 120 if climbs else 60)
