import pandas as pd
import pytest

from clinecast import plan_links
from clinecast.simulate.sea import synthetic_sea

NODES = pd.DataFrame(
    {
        "name": ["<b>$G$</b>", "B", "C"],
        "lon": [122, 122.04, 122.08],
        "lat": 34.0,
        "depth": [10, 60, 60],
    }
)
REQUEST = {"nodes": NODES, "frequency": 10_000, "source_level": 170}


@pytest.fixture(scope="module")
def sea():
    return synthetic_sea(years=1, shape=(4, 5))


def texts_of(plot):
    return [mark.text for mark in plot.marks if mark.kind == "text"]


def test_the_page_draws_each_month_and_the_thermocline(sea, page):
    table, sections, text = page(plan_links, sea, time="2000", gateway=NODES.name[0], **REQUEST)
    assert all(sentence in text for sentence in table.attrs["summary"])
    months = sections["The network over time"].chart.plots
    assert len(months) == 12
    (hardest,) = next(iter(sections.values())).chart.plots
    assert {"122°E", "122.04°E", "34°N", "2 km"} <= set(texts_of(hardest))
    assert {"1", "<b>$G$</b>, 10 m", "3", "C, 60 m"} <= set(texts_of(hardest))
    assert "2: B, at 60 m." in text
    summer, winter = sections["Loss by depth and range"].chart.plots
    top_m, bottom_m = (mark.y[0] for mark in summer.marks if mark.label == "thermocline")
    assert 5 < top_m < bottom_m < 60 and "no thermocline" in winter.title
    assert len(sections["The weakest link that the network needs"].table) == 12


def test_long_names_stay_apart_on_the_map(sea, page):
    nodes = NODES.assign(name=[f"Hydrophone mooring on the outer bank, {end}" for end in "ABC"])
    _table, sections, _text = page(plan_links, sea, time="2000-08", **REQUEST | {"nodes": nodes})
    labels = texts_of(next(iter(sections.values())).chart.plots[0])
    ends = [label.split(", ")[1] for label in labels if label.startswith("Hydrophone")]
    assert ends == ["A", "B", "C"]


def test_the_page_fits_a_phone_and_keeps_names_as_text(sea, browse, tmp_path):
    plan_links(sea, time="2000-08", report=tmp_path / "plan.html", **REQUEST)
    tab = browse(tmp_path / "plan.html")
    tab.set_viewport_size({"width": 390, "height": 800})
    assert tab.evaluate("document.documentElement.scrollWidth") == 390
    assert NODES.name[0] in tab.inner_text(".summary") and tab.locator("b").count() == 0
