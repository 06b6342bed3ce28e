"""Quantities of one column of water, on profiles whose answers are known."""

import numpy as np
import pytest

from clinecast import InputError
from clinecast.core.nan_math import quantiles_observed
from clinecast.forecast.outlook.column import SubjectColumns
from clinecast.forecast.outlook.named_season import NamedSeason
from clinecast.forecast.outlook.question import Question

DEPTH_M = np.array([2.0, 10, 30, 50, 100])
DEGC = np.array([20, 20, 12, 4, 4], "f4")
GJ_M3_K = 1026 * 3991.868 / 1e9


def measured(profile=DEGC, usual=DEGC, **question):
    (subject,) = Question(**question).subjects(["temperature"])
    columns = SubjectColumns(subject, usual[None, None], DEPTH_M, steps_a_year=12)
    return columns.measure(profile[None], usual[None]).item()


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ({}, 20),
        ({"level": 0}, 20),
        ({"level": "20 m"}, 16),
        ({"level": "Bottom"}, 4),
        ({"level": 101}, np.nan),
        ({"quantity": "heat-content", "level": 20}, GJ_M3_K * (200 + 180)),
        ({"quantity": "heat content"}, GJ_M3_K * (200 + 320 + 160 + 200)),
        ({"quantity": "area", "level": "bottom", "below": 5}, 1),
        ({"quantity": "area", "below": 5}, 0),
        ({"quantity": "volume", "below": 8}, 60),
        ({"quantity": "volume", "above": 16}, 20),
        ({"quantity": "volume", "above": 8, "below": 16}, 20),
        ({"quantity": "volume", "below": 8, "level": 45}, 5),
    ],
)
def test_values_of_a_known_profile(question, expected):
    assert measured(**question) == pytest.approx(expected, rel=1e-5, nan_ok=True)


def test_the_bottom_is_the_deepest_usual_level_and_a_short_cast_has_none():
    shallow = np.where(DEPTH_M > 30, np.nan, DEGC).astype("f4")
    assert measured(shallow, shallow, level="bottom") == 12
    assert np.isnan(measured(shallow, level="bottom"))


def test_a_missed_level_takes_the_anomaly_of_the_others():
    gappy = np.where(DEPTH_M == 30, np.nan, DEGC + 1).astype("f4")
    whole = measured(DEGC + 1, quantity="heat-content")
    assert measured(gappy, quantity="heat-content") == pytest.approx(whole)


def test_quantiles_are_numpys():
    rng = np.random.default_rng(0)
    values = np.where(rng.random((30, 50)) < 0.3, np.nan, rng.normal(size=(30, 50)))
    shares = [0.1, 1 / 3, 0.9]
    np.testing.assert_allclose(
        quantiles_observed(values, shares, 1), np.nanquantile(values, shares, axis=0)
    )


@pytest.mark.parametrize(
    ("typed", "name"),
    [
        ("JJA", "June to August"),
        ("djf", "December to February"),
        ("JAS", "July to September"),
        ("MAM", "March to May"),
        ("Mar", "March"),
        ("Sept", "September"),
        ("Nov - march", "November to March"),
    ],
)
def test_seasons_as_users_type_them(typed, name):
    assert NamedSeason.parse(typed).name == name


@pytest.mark.parametrize(
    ("question", "cause"),
    [
        ({"season": "J"}, "initials of months"),
        ({"season": "summer"}, "initials of months"),
        ({"level": -5}, "metres down"),
        ({"level": "nan"}, "metres down"),
        ({"quantity": "oxygen"}, "heat-content"),
        ({"quantity": "area"}, "bounds the area"),
        ({"quantity": "volume", "above": 9, "below": 3}, "no water"),
        ({"quantity": "heat-content", "level": "surface"}, "base of the layer"),
        ({"quantity": "thermocline-depth", "level": 10}, "every level"),
        ({"baseline": (2020, 1991)}, "first and a last year"),
        ({"above": float("nan")}, "a number"),
    ],
)
def test_a_bad_question_is_refused(question, cause):
    with pytest.raises(InputError, match=cause):
        Question(**question)


@pytest.mark.parametrize(
    ("level_m", "alive", "expected"),
    [(30, slice(12), 12), (30, slice(-12, None), 15), (100, slice(12), 7)],
    ids=["dead between others", "new", "dead with none below"],
)
def test_a_short_lived_sensor_gives_way_only_when_dead_and_between_others(level_m, alive, expected):
    level = list(DEPTH_M).index(level_m)
    known, profile = np.tile(DEGC, (120, 1, 1)), DEGC.copy()
    known[:, :, level], profile[level] = np.nan, DEGC[level] + 3
    known[alive, :, level] = profile[level]
    (subject,) = Question(level=level_m).subjects(["temperature"])
    columns = SubjectColumns(subject, known, DEPTH_M, steps_a_year=12)
    assert columns.measure(profile[None], profile[None]).item() == expected


def test_a_limit_in_fahrenheit_is_refused_with_its_celsius():
    with pytest.raises(InputError, match=r"above=12\.8"):
        Question(above=55)
    assert Question(quantity="thermocline-depth", above=55).above == 55
