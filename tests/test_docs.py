"""Runs the docs' `sh` and `python` blocks in order, beside a fresh demo, and checks their links."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from typer.main import get_command

import clinecast
from clinecast.cli.main import app

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def snippets(page):
    return re.findall(r"^```(sh|python)\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


@pytest.fixture(scope="module")
def demo(tmp_path_factory, cli):
    folder = tmp_path_factory.mktemp("docs") / "demo"
    done = cli("demo", folder)
    assert done.returncode == 0, done.stderr
    return folder


@pytest.mark.xdist_group("demo")
def test_every_demo_report_says_that_it_is_synthetic(demo):
    reports = list(demo.glob("*.html"))
    assert len(reports) == 6
    assert not any("`" in report.read_text().split("<script>")[0] for report in reports)
    assert all("Synthetic data" in report.read_text() for report in reports)


@pytest.mark.xdist_group("demo")
@pytest.mark.parametrize("page", list(filter(snippets, PAGES)), ids=lambda page: page.name)
def test_snippets_run(page, demo, tmp_path, monkeypatch):
    shutil.copytree(demo, tmp_path / "demo")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    names = {}
    for language, code in snippets(page):
        if language == "python":
            exec(compile(code, page, "exec"), names)
        else:
            done = subprocess.run(["bash", "-ec", code], capture_output=True, text=True)
            assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / name if name else page
        assert target.exists()
        assert not anchor or anchor in anchors(target), f"{name}#{anchor}"


def test_the_reference_names_every_command_and_function():
    reference = (ROOT / "docs" / "reference.md").read_text()
    commands = get_command(app).commands
    names = [*commands, *(f"eddies {name}" for name in commands["eddies"].commands)]
    public = [name for name in clinecast.__all__ if getattr(clinecast, name)]
    assert [name for name in names + public if f"`{name}" not in reference] == []
