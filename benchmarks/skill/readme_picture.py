"""Draw the README's picture: the last year of the Yellow Sea record, forecast from the year before.

Needs CLINECAST_DATA and chromium. Year and station follow fixed rules, and are not chosen for
accuracy.
"""

import io
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image
from playwright.sync_api import sync_playwright

import clinecast
from benchmarks.skill.protocol import record_path
from clinecast.report.shared.depth_time import depth_time_chart
from clinecast.report.shared.page import Section, render_page
from clinecast.report.shared.shown_place import shown_place
from clinecast.water.locate import Sites

PICTURE = Path(__file__).parents[2] / "docs" / "images" / "yellow_sea.png"

record = clinecast.open_record(record_path("yellow_sea"))
forecast = clinecast.make_forecast(record.sel(time=slice("2022")))
observed = record.sel(time=forecast.time)
observed = observed.assign(clinecast.compute_layers(observed))
sites = Sites(record)
place = shown_place(sites, observed.temperature, None)

panels = {
    f"Yellow Sea, {sites.name(place)}: forecast made in December 2022": forecast,
    "Observed afterwards (data: NIFS, Korea Oceanographic Data Center)": observed,
}
columns = {title: water.isel(sites.index(place)) for title, water in panels.items()}
section = Section("", chart=depth_time_chart("temperature", columns))
with TemporaryDirectory() as folder, sync_playwright() as driver:
    page = Path(folder, "page.html")
    render_page(page, title="", summary=[], sections=[section])
    browser = driver.chromium.launch(executable_path=shutil.which("chromium"))
    tab = browser.new_page(device_scale_factor=1.25)
    tab.goto(page.as_uri())
    drawn = io.BytesIO(tab.locator(".chart").screenshot())
PICTURE.parent.mkdir(parents=True, exist_ok=True)
Image.open(drawn).convert("RGB").save(PICTURE, optimize=True)
print(f"{PICTURE.name}: {PICTURE.stat().st_size / 1000:.0f} kB")
