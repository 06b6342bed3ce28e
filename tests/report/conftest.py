import shutil

import pytest
from playwright.sync_api import sync_playwright

from clinecast.report.shared import result_page

QUIET = (
    "--disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync"
)


@pytest.fixture
def browse():
    """Opens a page offline. It must ask for nothing but itself, and raise no complaint."""
    chromium = shutil.which("chromium") or pytest.skip("needs chromium on PATH")
    complaints = []
    with sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=chromium, args=QUIET.split())

        def opened(path):
            tab = browser.new_context(offline=True).new_page()
            tab.on("request", lambda ask: ask.url == path.as_uri() or complaints.append(ask.url))
            tab.on("console", lambda line: line.type == "error" and complaints.append(line.text))
            tab.on("pageerror", lambda fault: complaints.append(str(fault)))
            tab.goto(path.as_uri())
            return tab

        yield opened
        browser.close()
    assert complaints == []


@pytest.fixture
def page(monkeypatch, tmp_path):
    """Runs a command with a report, and gives what its page would hold, undrawn."""

    def run(command, source, **options):
        held = {}
        monkeypatch.setattr(result_page, "render_page", lambda _path, **parts: held.update(parts))
        result = command(source, report=tmp_path / "page.html", **options)
        folded = [each for fold in (held["folds"] or {}).values() for each in fold]
        parts = [*held["sections"], *folded]
        texts = [text for each in parts for text in (each.heading, each.text, each.footnote)]
        for each in parts:
            texts += [] if each.table is None else list(each.table.columns)
        sections = {each.heading: each for each in parts if each.heading}
        return result, sections, " ".join([*held["summary"], *held["notes"], *texts])

    return run
