"""Charts put each value where their axes say that it is."""

import io
import subprocess
import sys
from itertools import pairwise

import cmocean
import numpy as np
import pytest
from matplotlib.colors import to_rgb
from PIL import Image

from clinecast.report.charts.chart import Chart, ChartAxis, Plot, depth_axis, time_axis
from clinecast.report.charts.colours import BLUE, NO_DATA, RED, WHITE, ColourScale, shades
from clinecast.report.charts.layout import ChartLayout
from clinecast.report.charts.marks import LineMark, PointMark, TextMark, columns_image, extremes
from clinecast.report.charts.svg_path import svg_path
from clinecast.report.charts.ticks import date_ticks, number_ticks, time_positions
from clinecast.report.shared.page import Section, render_page

MARKUP = '"><b onclick="window.ran=1">&amp;</b>'


def shown(browse, path, chart, width):
    render_page(path, title="Chart", summary=[], sections=[Section(MARKUP, chart=chart)])
    tab = browse(path)
    tab.set_viewport_size({"width": width, "height": 800})
    return tab


@pytest.mark.parametrize("width", [1280, 375])
def test_marks_are_painted_where_the_ticks_say(browse, tmp_path, width):
    scale = ColourScale("Degrees", "thermal", 0, 10)
    spans = np.array([0, 6]), np.array([4, 10])
    image = columns_image(spans, (0, 100), np.array([[0, np.nan], [0, 10]]), scale)
    marks = [image, LineMark((0, 3), 20, BLUE, width=8), PointMark(2, 80, RED, size=12)]
    plot = Plot(ChartAxis("", 0, 10), depth_axis(100), marks, ground=WHITE)
    tab = shown(browse, tmp_path / "page.html", Chart([plot]), width)
    picture = Image.open(io.BytesIO(tab.screenshot())).convert("RGB")

    def middle(axis, label):
        box = tab.locator(f".{axis}-ticks").get_by_text(str(label), exact=True).bounding_box()
        return box[axis] + box["width" if axis == "x" else "height"] / 2

    def colour(x, depth_m):
        left, right = middle("x", 0), middle("x", 10)
        pixel = round(left + (right - left) * x / 10), round(middle("y", depth_m))
        return "#" + bytes(picture.getpixel(pixel)).hex()

    coldest, warmest = shades("thermal", 2)
    assert (colour(2, 20), colour(2, 80), colour(3.5, 20)) == (BLUE, RED, coldest)
    assert (colour(5, 80), colour(8, 20), colour(8, 80)) == (NO_DATA, NO_DATA, warmest)


def test_labels_stay_text_and_apart_on_a_phone(browse, tmp_path):
    times = np.arange("2024-01", "2025-02", dtype="M8[M]").astype("M8[s]")
    x = time_positions(times)
    marks = [LineMark(x, x, label=MARKUP), TextMark(x[6], x[6], text=MARKUP)]
    chart = Chart([Plot(time_axis(times), ChartAxis(MARKUP), marks, MARKUP)])
    tab = shown(browse, tmp_path / "page.html", chart, 1280)
    assert tab.locator("b").count() == 0 and tab.get_by_text(MARKUP).count() == 5
    for width, count in (1280, 13), (375, 4):
        tab.set_viewport_size({"width": width, "height": 800})
        years = tab.locator(".x-ticks text:visible", has_text="202").all()
        boxes = [year.bounding_box() for year in years]
        assert len(boxes) == count
        assert all(left["x"] + left["width"] < right["x"] for left, right in pairwise(boxes))


@pytest.mark.parametrize("name", ["thermal", "balance", "deep", "ice_r"])
def test_shades_are_those_of_cmocean(name):
    ours = [to_rgb(shade) for shade in shades(name, 9)]
    theirs = getattr(cmocean.cm, name)(np.linspace(0, 1, 9))[:, :3]
    np.testing.assert_allclose(ours, theirs, atol=0.015)


@pytest.mark.parametrize(
    ("ends", "labels"),
    [
        ((-0.25, 0.1), ["-0.2", "-0.1", "0.0", "0.1"]),
        ((1499.9, 1501.6), ["1500.0", "1500.5", "1501.0", "1501.5"]),
        ((0, 70_000), ["0", "20,000", "40,000", "60,000"]),
    ],
)
def test_numbers_are_round(ends, labels):
    assert list(number_ticks(*ends, 4).values()) == labels


@pytest.mark.parametrize(
    ("ends", "labels"),
    [
        (("0001-02", "0004-06"), ["0002", "0003", "0004"]),
        (("1951", "2020"), ["1960", "1980", "2000", "2020"]),
        (("2023-10-15", "2024-08"), ["Jan\n2024", "Apr\n2024", "Jul\n2024"]),
        (("2024-02-27T12", "2024-03-01T12"), ["28 Feb\n2024", "29 Feb\n2024", "1 Mar\n2024"]),
        (("2024-02-28T09:10", "2024-02-28T11:50"), ["2024-02-28\n10:00", "2024-02-28\n11:00"]),
    ],
)
def test_dates_are_round_in_any_year(ends, labels):
    ticks = date_ticks(*time_positions(np.array(ends, "M8[s]")), 4)
    assert list(ticks.values()) == labels


@pytest.mark.parametrize("values", [[np.nan, np.nan], [0, 0], [35, 35 + 1e-12]])
def test_a_flat_or_empty_series_still_has_an_axis(values):
    plot = Plot(ChartAxis(), ChartAxis(), [LineMark((0, 1), values)])
    labels = [tick.lines[0] for tick in ChartLayout(Chart([plot])).plots[0].y_ticks]
    assert len(labels) > 2 and max(map(len, labels)) <= 4


def test_a_path_breaks_at_a_gap():
    x, y = np.arange(6.0), np.array([0, 1, np.nan, 3, 5, 4])
    assert svg_path(x, y) == "M0 0l1 1M3 3l1 2 1 -1"


def test_a_long_series_keeps_its_spikes_and_gaps():
    values = np.zeros(100_000)
    values[[12_345, 99_999]], values[50_000:60_000] = (9, -7), np.nan
    x, y = extremes(np.arange(100_000.0), values)
    assert len(x) <= 2000 and (np.nanmin(y), np.nanmax(y)) == (-7, 9)
    assert x[np.nanargmax(y)] == pytest.approx(12_345, abs=101)
    assert np.isnan(y[(x > 50_000) & (x < 59_800)]).all()


def test_a_report_does_not_load_matplotlib(tmp_path):
    script = (
        "import sys, clinecast; from clinecast.simulate.sea import synthetic_sea; "
        "sea = synthetic_sea(years=3, shape=(2, 3)); "
        "clinecast.make_forecast(sea, model='climatology', report='page.html'); "
        "assert 'matplotlib' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)
    assert "<image" in (tmp_path / "page.html").read_text()
