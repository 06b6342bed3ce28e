"""The map, worked in a browser."""

import json

import cmocean
import numpy as np
import pytest
import shapely
import xarray as xr
from matplotlib.colors import to_rgb
from playwright.sync_api import expect

from clinecast.core.track import distance_km
from clinecast.report.maps.field_map import MOST_LEVELS, MapLayer, field_map
from clinecast.report.maps.map_frame import MapFrame
from clinecast.report.shared.page import Section, render_page
from clinecast.water.locate import Sites

STEPS = ["Jan 2030", "Feb 2030"]
COLOURS = "balance"
PATCH = """([x, y]) => {
    const canvas = document.querySelector("canvas"), width = canvas.width;
    return [...canvas.getContext("2d").getImageData(x * width - 8, y * width - 8, 16, 16).data];
}"""


def grid(lon, lat, depths=(0, 50)):
    """Each cell's value tells its row, column, level and step."""
    sizes = {"time": len(STEPS), "depth": len(depths), "y": lon.shape[0], "x": lon.shape[1]}
    step, level, row, column = np.indices(tuple(sizes.values()))
    coords = {"depth": list(depths), "lon": (("y", "x"), lon), "lat": (("y", "x"), lat)}
    return xr.DataArray(step - 2 * level + row / 10 + column / 100, coords, list(sizes))


def drawn(field, *more, **options):
    unskilled = xr.Variable("time", [False, True])
    layer = MapLayer("Anomaly", field, "°C", COLOURS, 2, is_anomaly=True, unskilled=unskilled)
    sites = Sites(field.to_dataset(name="temperature"))
    return field_map([layer, *more], sites, STEPS, "month", **options)


@pytest.mark.parametrize("width", [1280, 390])
def test_the_reader_picks_month_depth_and_layer(browse, tmp_path, width):
    """On a skewed grid of the open Pacific, across the date line."""
    row, column = np.indices((4, 5))
    field = grid((177 + 2 * column + row / 2 + 180) % 360 - 180, 33 + 1.5 * row + column / 4)
    flat = MapLayer("Layer depth", field.isel(depth=0, drop=True) * 100, "m", COLOURS, 0)
    area = {"<b>Box</b>": shapely.box(-179, 33, -178, 34)}
    data = drawn(field, flat, marked=13, outlines=area)
    path = tmp_path / "map.html"
    folds = {"More": [Section("Inside", "Folded words.")]}
    render_page(path, title="Map", summary=[], sections=[Section("Map", map=data)], folds=folds)
    tab = browse(path)
    tab.set_viewport_size({"width": width, "height": 900})
    canvas, reading = tab.locator("canvas"), tab.locator(".reading")
    at = np.array(data["marked"]) / data["width"]

    def point():
        x, y = at * canvas.bounding_box()["width"]
        canvas.hover(position={"x": x, "y": y})

    def colours():
        return np.reshape(tab.evaluate(PATCH, at.tolist()), (-1, 4))[:, :3] / 255

    expect(canvas).to_be_visible()
    point()
    expect(reading).to_have_text("36.75°N 176°W: +0.23 °C")
    tab.get_by_label("Depth", exact=True).select_option("50 m")
    point()
    expect(reading).to_have_text("36.75°N 176°W: -1.77 °C")
    blue = to_rgb(cmocean.cm.balance((2 - 1.77) / 4))
    assert np.median(colours(), 0) == pytest.approx(blue, abs=0.03)
    plain = colours().std(0).max()
    expect(tab.locator(".hatch")).to_be_hidden()

    tab.get_by_label("Month", exact=True).select_option("Feb 2030")
    point()
    expect(reading).to_have_text("36.75°N 176°W: -0.77 °C, no skill")
    expect(tab.locator(".title")).to_have_text("Anomaly, 50 m, Feb 2030 (°C)")
    assert colours().std(0).max() > plain + 0.05 and tab.locator(".hatch").is_visible()

    tab.get_by_label("Show", exact=True).select_option("Layer depth")
    point()
    expect(reading).to_have_text("36.75°N 176°W: 123 m")
    expect(tab.get_by_label("Depth", exact=True)).to_be_hidden()
    tab.get_by_label("Show", exact=True).select_option("Anomaly")
    expect(tab.get_by_label("Depth", exact=True)).to_have_value("50 m")

    expect(tab.get_by_text("Folded words.")).to_be_hidden()
    tab.get_by_text("More", exact=True).click()
    expect(tab.get_by_text("Folded words.")).to_be_visible()
    assert tab.evaluate("document.documentElement.scrollWidth") <= width
    assert 0 < data["areas"][0]["at"][0] < data["marked"][0] and tab.locator("b").count() == 0

    tab.emulate_media(media="print")
    expect(tab.locator(".controls")).to_be_hidden()
    expect(canvas).to_be_visible()


def test_a_large_grid_is_thinned_to_a_small_page():
    field = grid(*np.meshgrid(np.linspace(-40, -30, 400), np.linspace(20, 30, 300)), range(20))
    data = drawn(field.copy(data=np.random.default_rng(0).normal(size=field.shape)))
    assert data["thinning"] == 3 and len(json.dumps(data)) < 1e6
    levels = data["layers"][0]["levels"]
    assert len(levels) == MOST_LEVELS and (levels[0], levels[-1]) == ("Surface", "19 m")


def test_places_without_values_give_no_map():
    assert drawn(grid(*np.meshgrid([0.0, 1], [0.0, 1])) * np.nan) is None


def test_cells_round_the_pole_keep_their_shape():
    x, y = np.meshgrid(*[np.arange(-9.0, 10, 2)] * 2)
    lon, lat = np.degrees(np.arctan2(x, -y)), 90 - np.hypot(x, y)
    frame = MapFrame(lon.ravel(), lat.ravel(), margin=0.1)
    np.testing.assert_allclose(shapely.area(shapely.polygons(frame.cells(lon, lat))), 4)
    greenland, pole = frame.project(np.array([-40, 0]), np.array([81, 90])).T
    assert frame.land().contains(shapely.Point(greenland))
    assert not frame.land().contains(shapely.Point(pole))


@pytest.mark.parametrize("first_deg", [1, -179, 21])
def test_a_global_grids_cells_tile_the_globe(first_deg):
    lon, lat = np.meshgrid((first_deg + np.arange(0.0, 360, 2)) % 360, np.arange(-89.0, 90, 2))
    frame = MapFrame(lon.ravel(), lat.ravel(), margin=0.03)
    cells = frame.cells(lon, lat)
    assert shapely.area(shapely.polygons(cells)).sum() == pytest.approx(360 * 180)
    assert (cells[..., 0].min(), cells[..., 0].max()) == pytest.approx((frame.left, frame.right))


@pytest.mark.parametrize(
    ("lon", "lat", "ashore", "afloat"),
    [
        ([10, 22], [77, 79], (17, 78.8), (10, 77)),
        ([165, -170], [-72, -76], (165, -72), (-175, -74)),
    ],
)
def test_places_near_a_pole_keep_their_distance_and_north_is_up(lon, lat, ashore, afloat):
    frame = MapFrame(np.array(lon, float), np.array(lat, float), margin=0.1)
    first, second = frame.points(lon, lat).T
    true_deg = distance_km(lon[0], lat[0], lon[1], lat[1]) / distance_km(0, 0, 0, 1)
    assert np.linalg.norm(second - first) == pytest.approx(true_deg, rel=0.02)
    east, north = second - first
    assert east > 0 and np.sign(north) == np.sign(lat[1] - lat[0])
    assert frame.land().contains(shapely.Point(frame.points(*ashore)))
    assert not frame.land().contains(shapely.Point(frame.points(*afloat)))
