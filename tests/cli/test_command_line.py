"""Messages name Python keywords, and the command line shows them as its own flags."""

import pytest

from clinecast import InputError
from clinecast.cli.command_line import CommandLine
from clinecast.cli.main import app


@pytest.mark.parametrize(
    ("command", "written", "shown"),
    [
        ("hindcast", "`train_until`: give `horizon`.", "--train-until: give --horizon."),
        ("forecast", "Try `model='ridge'`.", "Try --model ridge."),
        ("inspect", "`names={'depth': 'z', 'lat': 'y 2'}`", "--name depth=z --name 'lat=y 2'"),
        ("inspect", "(`period=('1990', '2000')`)", "(--period 1990 2000)"),
        ("inspect", "`levels=[0, 5]`, `names`", "--levels 0,5, --name"),
        ("bellhop", "`extend=True` or `range`", "--extend or --range"),
        ("bellhop", "`sea_floor=[40, 50]`", "--sea-floor 40 --sea-floor 50"),
        ("eddies next", "`casts_per_day=4` to `output`", "--casts-per-day 4 to --output"),
    ],
)
def test_keywords_become_flags(command, written, shown):
    assert CommandLine(app, [*command.split(), "a.csv"]).with_flags(written) == shown


@pytest.mark.parametrize(
    "text",
    [
        "It suits `layers`, with `train_until` or `inputs`.",
        "`depth=the sea floor` and `depth={[1]}`",
        "found the title '`depth`' in data/`step`/`units`.csv",
        "my `region` 2.csv: expected a table",
    ],
)
def test_other_text_stays(text):
    assert CommandLine(app, ["inspect", "my `region` 2.csv"]).with_flags(text) == text


def test_no_command_is_offered_with_a_flag_that_it_lacks():
    fault = InputError("Found two columns.", remedy={"names": {"depth": "z"}})
    assert CommandLine(app, ["demo"]).message(fault) == "Found two columns."
    assert CommandLine(app, ["inspect"]).message(fault).endswith("inspect --name depth=z")


def test_errors_notes_and_pages_show_flags(cli, tmp_path):
    (tmp_path / "cast.csv").write_text("depth,temperature\n0,20\n10,19\n20,12\n30,11\n")
    done = cli("layers", "cast.csv", "-o", "out.nc", "--report", "out.html", cwd=tmp_path)
    assert "give --critical-gradient 0.2." in done.stderr
    assert "give --critical-gradient 0.2." in (tmp_path / "out.html").read_text("utf-8")
    link = ("--frequency", 100, "--source-depth", 5, "--receiver-depth", 5)
    refused = cli("bellhop", "cast.csv", "-o", "a.env", *link, "--to", "B", "--range", 3)
    assert "Expected --to or --range, found both" in refused.stderr
