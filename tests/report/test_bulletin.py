"""The bulletin says what its table holds, and claims only what its proof allows."""

from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from playwright.sync_api import expect

from clinecast import make_outlook
from clinecast.forecast.outlook.events import SPELLS
from clinecast.forecast.outlook.question import AREA, TEMPERATURE, VOLUME, Subject
from clinecast.report.outlook.bulletin_opening import proof_paragraph
from clinecast.report.outlook.subject_words import SubjectWords
from clinecast.report.words.phrases import percent
from clinecast.simulate.sea import synthetic_sea

BASELINE = {"model": "damped-persistence"}
TESTED = {"first_year": 2001, "last_year": 2020, "baseline": "1971-2000"}
HOSTILE = '</script><img src=x onerror="window.ran=1"> $\\frac{$'


@pytest.fixture(scope="module")
def sea():
    return synthetic_sea(years=20, shape=(3, 4)).isel(depth=[0, 3, 6])


def polygons(boxes):
    features = [
        {
            "type": "Feature",
            "properties": {"name": name},
            "geometry": {
                "type": "Polygon",
                "coordinates": [[[w, s], [e, s], [e, n], [w, n], [w, s]]],
            },
        }
        for name, (w, e, s, n) in boxes.items()
    ]
    return {"type": "FeatureCollection", "features": features}


def words_for(subject):
    question, axis = SimpleNamespace(season=None), SimpleNamespace(unit="month", step_units=1)
    return SubjectWords(
        SimpleNamespace(areas=[], baseline="1991-2020", question=question, axis=axis), subject
    )


def test_a_browser_works_the_bulletin_of_two_areas(browse, sea, tmp_path):
    middle, path = float(sea.lat[1]), tmp_path / "page.html"
    west, east = float(sea.lon[0]) - 0.1, float(sea.lon[-1]) + 0.1
    boxes = {"North": (west, east, middle + 0.1, 40), HOSTILE: (west, east, 30, middle + 0.1)}
    at = float(sea.lon[1]), float(sea.lat[0])
    options = {"area": polygons(boxes), "above": 20, "at": at, "horizon": 3}
    table = make_outlook(sea[["temperature"]], report=path, **options, **BASELINE)
    first = table[table.place == HOSTILE].iloc[0]

    tab = browse(path)
    opening = tab.locator(".summary p").first.inner_text()
    assert opening.startswith(f"In {HOSTILE}, the temperature at the surface in Jan 2020")
    assert f"{first['mean']:.1f} °C" in opening and f"{first.upper:.1f} °C" in opening
    for width, step in (1280, "Feb 2020"), (390, "Mar 2020"):
        tab.set_viewport_size({"width": width, "height": 800})
        tab.get_by_label("Show", exact=True).select_option("Chance: above 20 °C")
        tab.get_by_label("Month", exact=True).select_option(step)
        tab.get_by_label("Depth", exact=True).select_option("Bottom")
        expect(tab.locator(".title")).to_have_text(f"Chance: above 20 °C, bottom, {step} (%)")
        diagram = tab.get_by_label("Reliability")
        expect(diagram).to_be_hidden()
        tab.get_by_text("Skill in detail").click()
        expect(diagram).to_be_visible()
        assert tab.evaluate("document.documentElement.scrollWidth") <= width
        tab.get_by_text("Skill in detail").click()
    assert tab.evaluate("window.ran") is None and "Synthetic data" in tab.inner_text("body")


def test_a_loggers_weeks_lead_with_its_limit_and_tell_of_a_heatwave(page):
    days = pd.date_range("2001-01-01", "2008-06-30")
    degc = 10 + np.random.default_rng(0).normal(0, 0.5, len(days))
    degc[-12:-9], degc[-9:] = 9, 13
    logger = xr.Dataset(
        {"temperature": (("time", "depth"), degc[:, None])}, {"time": days, "depth": [5.0]}
    )
    table, sections, text = page(make_outlook, logger, step="week", above=10.5, **BASELINE)
    assert "A marine heatwave has been under way for 9 days." in text
    limit = f"week's mean above 10.5 °C is {percent(table.p_above[0])} for 1 to 7 Jul 2008"
    assert 0 < text.index(limit) < text.index("warmest third") and "Map" not in sections
    odds = sections["The odds"].table
    assert list(odds)[:3] == ["Week", "Above 10.5 °C", "Any day above 10.5 °C"]
    assert list(odds["Marine heatwave"]) == [percent(p, in_table=True) for p in table.p_heatwave]


def test_a_test_on_the_past_shows_what_came_and_the_scores(page, sea):
    column = sea[["temperature"]].isel(lat=[1], lon=[1])
    table, sections, text = page(
        make_outlook, column, train_until="2011-12", season="JJA", **BASELINE
    )
    came = float(column.temperature.sel(time=slice("2012-06", "2012-08")).isel(depth=0).mean())
    assert "up to Dec 2011" in text and f"What came was {came:.1f} °C." in text
    assert "Jun to Aug 2012" in text and "2000-2011 average" in text
    shown = sections["The scores of all the outlooks"].table.set_index("Event")
    cases = table[table.p_above_normal.notna() & (pd.to_datetime(table.time).dt.year < 2020)]
    assert shown.loc["Warmest third", "Cases"] == str(len(cases))
    drawn = {mark.label: mark.y for mark in sections["The track record"].chart.plots[0].marks}
    from_december = table[table.lead == 8]
    np.testing.assert_allclose(drawn["forecast"], from_december["mean"])
    np.testing.assert_allclose(drawn["observed"], from_december["observed"])


def test_an_area_that_went_unobserved_says_why_it_has_no_scores(page, sea):
    abandoned = sea[["temperature"]].where((sea.time.dt.year < 2011) | (sea.lon == sea.lon[0]))
    area = polygons({"all": (100, 140, 20, 50)})
    _table, _sections, text = page(
        make_outlook, abandoned, area=area, train_until="2011-12", season="JJA", **BASELINE
    )
    assert "No outlook could be scored: over half of each area went unobserved" in text


def test_a_level_between_sensors_is_called_an_estimate(page, sea):
    column, (upper_m, lower_m) = sea.isel(lat=[1], lon=[1]), sea.depth.values[:2]
    for level_m, is_estimate in (lower_m, False), ((upper_m + lower_m) / 2, True):
        _table, _sections, text = page(make_outlook, column, level=float(level_m), **BASELINE)
        assert ("estimates from the levels above and below" in text) == is_estimate


def test_a_pool_opens_on_the_map_of_where_it_lies(page, sea):
    pool = {"quantity": "area", "level": "bottom", "below": 15, "season": "Aug"}
    _table, sections, text = page(make_outlook, sea, **pool, **BASELINE)
    assert "the area of bottom water below 15 °C in Aug 2020" in text and "heatwave" not in text
    drawn = sections["Map"].map
    assert (drawn["layers"][0]["title"], drawn["firstLevel"]) == ("Chance: below 15 °C", "Bottom")


@pytest.mark.parametrize(
    ("lows", "claim"),
    [
        ((0.1, 0.01), "beat both guesses"),
        ((0.1, -0.01), "beat the first guess, but are not shown to beat the second"),
        ((-0.1, 0.01), "beat the second guess, but are not shown to beat the first"),
        ((-0.1, -0.1), "are not shown to beat either guess"),
        ((0.1, -0.5), "do worse than the second guess"),
    ],
)
def test_odds_are_praised_only_where_their_interval_excludes_zero(lows, claim):
    by_reference = xr.DataArray(
        [list(lows)], {"event": ["heatwave"], "reference": ["fixed", "recent"]}
    )
    scores = {"skill_low": -0.1, "skill_high": 0.3, "coverage": 0.6, "count": 500}
    scores |= {"cases": 500, "frequency": 0.2}
    scores |= {"brier_skill_low": by_reference, "brier_skill_high": by_reference + 0.3}
    proof = xr.Dataset(scores, attrs=TESTED)
    text = proof_paragraph(words_for(Subject(TEMPERATURE, "surface")), proof, [SPELLS[0]], "")
    assert f"The odds of a marine heatwave {claim}." in text and "too narrow" in text
    assert text.startswith("Treat this outlook with care") == (claim != "beat both guesses")


def test_leads_without_skill_are_named_beside_a_win():
    scores = {"skill_low": 0.1, "skill_high": 0.3, "coverage": 0.8, "count": 500}
    scores["skill_by_lead"] = "lead", [0.6, 0.2, 0, -0.1]
    proof = xr.Dataset(scores, {"lead": [1, 2, 3, 4]}, TESTED)
    text = proof_paragraph(words_for(Subject(TEMPERATURE, "surface")), proof, [], "")
    assert "beat the seasonal average, though not at 3 to 4 months" in text
    assert text.endswith("it took 1971-2000 as normal, not 1991-2020.")


def test_subjects_and_amounts_in_words():
    assert words_for(Subject(VOLUME, 50, 2, 8)).name == (
        "volume of water above 2 °C and below 8 °C in the top 50 m"
    )
    area = words_for(Subject(AREA, "bottom", below=10))
    assert [area.number(km2) for km2 in (0, 0.1234, 12.34, 14_812)] == [
        "0",
        "0.123",
        "12.3",
        "14,800",
    ]
    degc = words_for(Subject(TEMPERATURE, 5))
    assert degc.beside_average(9.76, 9.44) == "0.4 °C above the 1991-2020 average of 9.4 °C"
    assert [percent(chance) for chance in (0, 0.334, 0.999)] == ["under 1%", "33%", "over 99%"]
