"""A refusal that an option mends ends with the whole command, and that command works."""

import dataclasses
import inspect
import shlex

import numpy as np
import pytest
import xarray as xr

from clinecast import InputError, convert_input, inspect_input
from clinecast.cli.command_line import CommandLine
from clinecast.cli.main import app
from clinecast.cli.shared_options import with_reading
from clinecast.read.reading import Reading, ReadOptions
from clinecast.simulate.sea import synthetic_sea

IN_KELVIN = "date,depth,temperature\n2020-01-05,0,285.15\n2020-01-05,10,284.15\n"


def test_the_command_that_a_refusal_ends_with_gives_the_right_result(cli, tmp_path):
    (tmp_path / "my cast.csv").write_text(IN_KELVIN)
    refused = cli("convert", "my cast.csv", "-o", "out.nc", cwd=tmp_path)
    assert refused.returncode == 2
    program, *arguments = shlex.split(refused.stderr.splitlines()[-1])
    assert program == "clinecast"
    assert cli(*arguments, cwd=tmp_path).returncode == 0
    np.testing.assert_allclose(xr.load_dataset(tmp_path / "out.nc").temperature.squeeze(), [12, 11])


def test_python_gets_the_keywords(tmp_path):
    (tmp_path / "cast.csv").write_text(IN_KELVIN)
    with pytest.raises(InputError, match="Call again with units=") as refusal:
        convert_input(tmp_path / "cast.csv")
    found = convert_input(tmp_path / "cast.csv", **refusal.value.remedy)
    assert found.temperature.max().item() == pytest.approx(12)


def test_titles_stay_text_in_the_command():
    remedy = {"names": {"depth": "z; $(rm x)"}, "period": ("1990", "2000"), "levels": [0, 5]}
    assert shlex.split(CommandLine(app, ["inspect", "--", "-a.csv"]).mended(remedy)) == [
        *("clinecast", "inspect", "--name", "depth=z; $(rm x)", "--period", "1990", "2000"),
        *("--levels", "0,5", "--", "-a.csv"),
    ]


@pytest.mark.parametrize("read", [convert_input, inspect_input])
def test_a_result_with_no_values_is_refused(read, monkeypatch):
    monkeypatch.setattr("clinecast.read.opening._PROBED_VALUES", 10)
    sea = synthetic_sea(years=1, shape=(2, 2), levels=2, land_share=0)
    sea.temperature[:-1] = sea.salinity[:] = np.nan
    read(sea)
    sea.temperature[-1] = np.nan
    with pytest.raises(InputError, match="found only gaps"):
        read(sea)


def test_each_reading_of_ambiguous_dates_has_a_command_that_gives_it(cli, tmp_path):
    (tmp_path / "cast.csv").write_text("date,depth,temp\n01/02/2020,0,9\n01/02/2020,10,8\n")
    lines = cli("inspect", tmp_path / "cast.csv").stderr.splitlines()
    assert lines[-4::2] == ["If the day comes first, run:", "If the month comes first, run:"]
    for command, day in zip(lines[-3::2], ("2020-02-01", "2020-01-02"), strict=True):
        assert day in cli(*shlex.split(command)[1:]).stdout


def test_the_commands_take_every_reading_option_and_no_other():
    flags = set(inspect.signature(with_reading(lambda **_: None)).parameters)
    checked = {option.name for option in dataclasses.fields(ReadOptions) if option.metadata}
    assert flags == checked == set(Reading.__annotations__)
