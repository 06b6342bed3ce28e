"""Draw the README's picture: the last year of the Yellow Sea record, forecast from the year before.

Needs CLINECAST_DATA. Year and station follow fixed rules, and are not chosen for accuracy.
"""

import io
from pathlib import Path

from PIL import Image

import clinecast
from benchmarks.skill.protocol import record_path
from clinecast.report.shared.depth_time import section_figure
from clinecast.report.shared.page import figure_style
from clinecast.report.shared.result_page import shown_place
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
with figure_style():
    columns = {title: water.isel(sites.index(place)) for title, water in panels.items()}
    figure = section_figure("temperature", columns)
    figure.set_figheight(5.2)
    figure.savefig(drawn := io.BytesIO(), dpi=130)
PICTURE.parent.mkdir(parents=True, exist_ok=True)
Image.open(drawn).convert("RGB").save(PICTURE, optimize=True)
print(f"{PICTURE.name}: {PICTURE.stat().st_size / 1000:.0f} kB")
