from playwright.sync_api import expect

import clinecast
from clinecast.report.eddies import section_viewer
from clinecast.simulate.drift import synthetic_drift
from clinecast.simulate.drift_lenses import Lens

NAME = "</script><b>$x$"
COLD = Lens(20, thickening_m=45, radius_km=9, temperature_anomaly_degc=-0.4)
TRACK = synthetic_drift(seed=3, days=40, lenses=[COLD])[0].assign_attrs(platform=NAME)
QUIET = synthetic_drift(seed=0, days=10, lenses=[])[0]
PIXEL = """(canvas, down) => [...canvas.getContext("2d").getImageData(
    0.5 * canvas.width + 13, 6 + down * (canvas.height - 28), 1, 1).data]"""


def test_a_reader_picks_a_buoy_a_month_and_a_crossing(browse, tmp_path):
    blind = QUIET.drop_vars("salinity").isel(profile=slice(9)).assign_attrs(platform="blind")
    found = clinecast.find_eddies([QUIET, TRACK, blind], report=tmp_path / "page.html")
    tab = browse(tmp_path / "page.html")
    expect(tab.locator(".summary")).to_contain_text("3 buoys made 1 clear crossing of 1 eddy.")
    expect(tab.get_by_role("row", name="blind")).to_contain_text("not searched")
    tab.get_by_label("Buoy").select_option(label=NAME)
    expect(tab.locator("optgroup").first.locator("option")).to_have_count(3)
    lens = found.query("grade == 'clear'").iloc[0]
    label = tab.locator("option", has_text=" m, clear").text_content()
    tab.get_by_label("Show").select_option(label=label)
    expect(tab.locator(".reading")).to_contain_text(f"Radius {lens.radius:.1f} km")
    down = lens.core_depth / (2 * lens.core_depth + lens.thickness)
    red, _, blue, _ = tab.locator("canvas").first.evaluate(PIXEL, down)
    assert blue > red + 20
    tab.set_viewport_size({"width": 360, "height": 700})
    assert tab.evaluate("document.documentElement.scrollWidth") == 360


def test_too_many_casts_are_thinned_and_the_page_says_so(tmp_path, monkeypatch):
    monkeypatch.setattr(section_viewer, "MOST_CELLS", 1000)
    clinecast.find_eddies(QUIET, report=tmp_path / "page.html")
    text = (tmp_path / "page.html").read_text()
    assert "it shows one cast in" in text
    assert "made no clear crossing" in text
